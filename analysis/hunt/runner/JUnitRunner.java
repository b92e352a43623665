package reprise;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/**
 * The main class of a hunt of tests: runs those that its arguments name, in order, and throws the first failure. Without
 * arguments it does what a {@link Request} says.
 *
 * <p>The boot loader defines this package, so it reaches the user's frameworks by reflection alone.
 */
public final class JUnitRunner {
    /** As analysis/hunt/junit.h has it: the test could not be run, which is no failure of the test. */
    private static final int REFUSED = 125;

    private JUnitRunner() {}

    public static void main(String[] arguments) throws Throwable {
        List<Framework> frameworks = List.of(new Platform(), new JUnit4(), new TestNG());
        Request request = arguments.length > 0 ? new Request("run", List.of(arguments)) : Gate.pass();
        if (request.verb().equals("list")) list(frameworks, request.names());
        else run(frameworks, request);
        // As build tools do, since tests often leave threads behind.
        System.exit(0);
    }

    private static void list(List<Framework> frameworks, List<String> classes) {
        for (String name : classes) {
            Reports.send("class", name, "");
            try {
                Class<?> type = Reflect.find(name);
                if (type == null) Reports.send("broken", name, "the class path has no such class");
                else for (Framework framework : frameworks) framework.list(type);
            } catch (Exception | LinkageError trouble) {
                Reports.send("broken", name, explain(trouble));
            }
        }
        Reports.send("end", "", "");
    }

    /** Neighbours of one class run together, between one setting up and tearing down of that class. */
    private static void run(List<Framework> frameworks, Request request) throws Throwable {
        Outcomes outcomes = new Outcomes(request.verb().equals("report"));
        List<Selection> group = new ArrayList<>();
        for (String name : request.names()) {
            try {
                Selection selection = Selection.of(name);
                if (!group.isEmpty() && group.get(0).root() != selection.root()) runGroup(frameworks, group, outcomes);
                group.add(selection);
            } catch (ClassNotFoundException absent) {
                refuse("the class path has no class " + absent.getMessage());
            } catch (LinkageError trouble) {
                refuse(explain(trouble));
            }
        }
        runGroup(frameworks, group, outcomes);
        outcomes.end();
        if (outcomes.failure() != null) {
            initialise(request.names().get(0));
            throw firstOf(outcomes.failure());
        }
        if (!outcomes.hasTested()) refuse("JUnit ran no test for " + String.join(", ", request.names()) + ", or skipped all" + Platform.advice());
    }

    /** A trial starts as its test's class is initialised, and a framework may fail that class without doing so. */
    private static void initialise(String test) throws ClassNotFoundException {
        try {
            Class.forName(Selection.of(test).root().getName(), true, Reflect.LOADER);
        } catch (LinkageError second) {
            // The first failure is the one to show.
        }
    }

    private static void runGroup(List<Framework> frameworks, List<Selection> group, Outcomes outcomes) {
        outcomes.beginGroup(group);
        try {
            List<Framework> knowing = new ArrayList<>();
            for (Framework framework : frameworks)
                if (framework.mayKnow(group.get(0).root())) knowing.add(framework);
            for (Framework framework : knowing) framework.run(group, outcomes);
        } catch (Exception | LinkageError trouble) {
            refuse(explain(trouble));
        }
        outcomes.endGroup();
        group.clear();
    }

    private static String explain(Throwable trouble) {
        if (trouble instanceof Framework.Refusal) return trouble.getMessage();
        if (!(trouble instanceof InvocationTargetException)) return "a part of JUnit or of the test is missing: " + trouble;
        Throwable cause = trouble.getCause();
        return "JUnit failed: " + cause + (cause.getCause() == null ? "" : ", from " + cause.getCause());
    }

    /** What assertAll throws has neither a message of its own nor the line of an assertion. */
    private static Throwable firstOf(Throwable failure) throws ReflectiveOperationException {
        if (!failure.getClass().getName().equals("org.opentest4j.MultipleFailuresError")) return failure;
        List<?> parts = (List<?>) Reflect.call(failure, "getFailures");
        return parts.isEmpty() ? failure : firstOf((Throwable) parts.get(0));
    }

    private static void refuse(String reason) {
        System.err.println(reason);
        Runtime.getRuntime().halt(REFUSED);
    }
}
