package reprise;

import static reprise.Reflect.annotation;
import static reprise.Reflect.call;
import static reprise.Reflect.load;

import java.io.Serializable;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * JUnit 4, and JUnit 3 through it. Its filters and listeners are classes, which this package cannot extend. So it
 * filters by an id that equals several, and learns the outcomes afterwards from the result.
 */
final class JUnit4 implements Framework {
    private static final String RUNNER = "org.junit.runner.";

    private record Test(Object description, String name, TreeSet<String> tags) {}

    private static boolean hasTests(Class<?> type) throws ReflectiveOperationException {
        Annotation runWith = annotation(type, RUNNER + "RunWith");
        if (runWith != null) return !((Class<?>) call(runWith, "value")).getSimpleName().equals("JUnitPlatform");
        Class<?> oldStyle = Reflect.find("junit.framework.TestCase");
        if (oldStyle == null) return false;
        for (Method method : type.getMethods()) {
            boolean isOld = Modifier.isStatic(method.getModifiers())
                    ? method.getName().equals("suite") && method.getReturnType().getName().startsWith("junit.")
                    : method.getName().startsWith("test") && oldStyle.isAssignableFrom(type);
            if (isOld || annotation(method, "org.junit.Test") != null) return true;
        }
        return false;
    }

    private static void addCategories(Collection<?> annotations, TreeSet<String> tags) throws ReflectiveOperationException {
        for (Object annotation : annotations)
            if (((Annotation) annotation).annotationType().getName().equals("org.junit.experimental.categories.Category"))
                for (Class<?> category : (Class<?>[]) call(annotation, "value")) addCategory(category, tags);
    }

    private static void addCategory(Class<?> category, TreeSet<String> tags) {
        if (category == null || category == Object.class) return;
        tags.add(category.getName());
        addCategory(category.getSuperclass(), tags);
        for (Class<?> wider : category.getInterfaces()) addCategory(wider, tags);
    }

    /** With `tags` null it gathers none. */
    private static void visit(Class<?> root, Object description, TreeSet<String> tags, List<Test> tests) throws Exception {
        String method = (String) call(description, "getMethodName");
        if (tags != null) addCategories((Collection<?>) call(description, "getAnnotations"), tags = new TreeSet<>(tags));
        if (method != null) tests.add(new Test(description, root.getName() + "#" + Reports.plain(method), tags));
        for (Object child : (Collection<?>) call(description, "getChildren")) visit(root, child, tags, tests);
    }

    private static Object requestFor(Class<?> type) throws ReflectiveOperationException {
        return call(load(RUNNER + "Request"), "aClass", type);
    }

    private static List<Test> testsOf(Class<?> type, Object runner, TreeSet<String> tags) throws Exception {
        List<Test> tests = new ArrayList<>();
        visit(type, call(runner, "getDescription"), tags, tests);
        if (tests.isEmpty() || !tests.get(0).name.endsWith("#initializationError")) return tests;
        List<?> failures = (List<?>) call(call(Reflect.create(RUNNER + "JUnitCore"), "run", call(load(RUNNER + "Request"), "runner", runner)), "getFailures");
        throw new Refusal("JUnit cannot run " + type.getName() + ": " + call(failures.get(0), "getException"));
    }

    /** A suite's member that has the test by itself is listed in its place, and so only once. */
    private static String listedName(Class<?> root, Test test) throws ReflectiveOperationException {
        Class<?> member = Reflect.find((String) call(test.description, "getClassName"));
        String method = test.name.substring(root.getName().length() + 1);
        if (member == null || member == root || Reflect.isAbstract(member) || !hasTests(member)) return test.name;
        if (annotation(member, RUNNER + "RunWith") != null) return member.getName() + "#" + method;
        for (Method each : member.getMethods())
            if (each.getName().equals(method)) return member.getName() + "#" + method;
        return test.name;
    }

    @Override
    public void list(Class<?> type) throws Exception {
        if (!Framework.standsAlone(type) || !hasTests(type)) return;
        boolean fixesOrder = annotation(type, "org.junit.FixMethodOrder") != null;
        for (Test test : testsOf(type, call(requestFor(type), "getRunner"), new TreeSet<>()))
            Framework.found(fixesOrder ? type.getName() : listedName(type, test), test.tags);
    }

    /** As a description's id, makes it equal to all that are wanted. As a comparator, puts them in their order. */
    private static final class Wanted implements Serializable, Comparator<Object> {
        private final Map<Object, Integer> places = new HashMap<>();
        private final Map<Object, Boolean> ids = new HashMap<>();

        @Override
        public boolean equals(Object id) {
            try {
                if (!ids.containsKey(id)) ids.put(id, places.containsKey(describe(id)));
                return ids.get(id);
            } catch (ReflectiveOperationException missing) {
                throw new IllegalStateException(missing);
            }
        }

        @Override
        public int hashCode() {
            return 0;
        }

        @Override
        public int compare(Object left, Object right) {
            return Integer.compare(places.getOrDefault(left, 0), places.getOrDefault(right, 0));
        }
    }

    private static Object describe(Object id) throws ReflectiveOperationException {
        return load(RUNNER + "Description").getMethod("createTestDescription", String.class, String.class, Serializable.class)
                .invoke(null, "any", "any", id);
    }

    private static boolean isOldStyleMethod(Class<?> type, String name) {
        try {
            Method method = type.getMethod(name);
            return name.startsWith("test") && method.getReturnType() == void.class && !Modifier.isStatic(method.getModifiers());
        } catch (NoSuchMethodException absent) {
            return false;
        }
    }

    /** JUnit 3 makes and describes an object for every method of the class, which each trial would have to repeat. */
    private static Object runnerFor(List<Selection> group) throws ReflectiveOperationException {
        Class<?> root = group.get(0).root(), oldStyle = load("junit.framework.TestCase");
        boolean isPlain = oldStyle.isAssignableFrom(root) && annotation(root, RUNNER + "RunWith") == null
                && annotation(root, "org.junit.Ignore") == null;
        for (Method method : root.getMethods()) isPlain &= !method.getName().equals("suite");
        for (Selection selection : group)
            isPlain &= selection.type() == root && selection.method() != null && isOldStyleMethod(root, selection.method());
        if (!isPlain) return call(requestFor(root), "getRunner");
        Object suite = Reflect.create("junit.framework.TestSuite", root.getName());
        for (Selection selection : group) call(suite, "addTest", call(suite.getClass(), "createTest", root, selection.method()));
        return Reflect.create("org.junit.internal.runners.JUnit38ClassRunner", suite);
    }

    @Override
    public boolean mayKnow(Class<?> root) throws ReflectiveOperationException {
        return hasTests(root);
    }

    @Override
    public void run(List<Selection> group, Outcomes outcomes) throws Exception {
        Class<?> root = group.get(0).root();
        Object runner = runnerFor(group);
        List<Test> all = testsOf(root, runner, null);
        Wanted wanted = new Wanted();
        for (Selection selection : group)
            for (Test test : all)
                if (selection.covers(test.name)) wanted.places.putIfAbsent(test.description, wanted.places.size());
        if (wanted.places.isEmpty()) return;
        Object request = call(load(RUNNER + "Request"), "runner", runner);
        if (wanted.places.size() < all.size()) request = call(request, "filterWith", describe(wanted));
        if (group.size() > 1) request = call(request, "sortWith", wanted);
        runner = call(request, "getRunner");
        List<Test> chosen = new ArrayList<>();
        if (outcomes.reports()) visit(root, call(runner, "getDescription"), null, chosen);
        for (Test test : chosen) outcomes.started(test.name);
        judge(root, call(Reflect.create(RUNNER + "JUnitCore"), "run", call(load(RUNNER + "Request"), "runner", runner)), chosen, outcomes);
    }

    private static int skippedIn(Object result) throws ReflectiveOperationException {
        try {
            return (Integer) call(result, "getAssumptionFailureCount");
        } catch (NoSuchMethodException beforeJUnit413) {
            return 0;
        }
    }

    private static void judge(Class<?> root, Object result, List<Test> chosen, Outcomes outcomes) throws ReflectiveOperationException {
        for (Object failure : (List<?>) call(result, "getFailures")) {
            String method = (String) call(call(failure, "getDescription"), "getMethodName");
            outcomes.failed(method == null ? "" : root.getName() + "#" + Reports.plain(method), (Throwable) call(failure, "getException"));
        }
        if ((Integer) call(result, "getRunCount") <= skippedIn(result)) return;
        outcomes.passed("");
        // A failure that was reported stands.
        for (Test test : chosen) outcomes.passed(test.name);
    }
}
