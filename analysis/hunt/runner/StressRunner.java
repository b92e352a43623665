package reprise;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * The main class of a hunt of jcstress tests: runs the one that its argument names, once, and prints the outcome for
 * analysis/suite/stress_tally.c. Without an argument it does what a {@link Request} says.
 */
public final class StressRunner {
    /** An actor that still runs after the first is stuck. One that waits for a time gets the second. */
    private static final int RUNNING_MILLIS = 500, WAITING_MILLIS = 30_000;
    private static final int LONGEST_OUTCOME = 400;
    private static final FileOutputStream OUTPUT = new FileOutputStream(FileDescriptor.out);

    private final StressTest test;
    private final Object instance, state, result;
    private volatile Throwable thrown;
    private volatile boolean hasStarted;

    public static void main(String[] arguments) throws Exception {
        // Later JDKs would generate code for a reflective call in each trial.
        System.setProperty("jdk.reflect.useNativeAccessorOnly", "true");
        // What reading annotations loads is then loaded once for all tests.
        Runnable.class.getAnnotations();
        Request request = arguments.length > 0 ? new Request("run", List.of(arguments)) : Gate.pass();
        if (request.verb().equals("list")) {
            for (String name : request.names()) list(name);
            Reports.send("end", "", "");
        } else {
            new StressRunner(new StressTest(Reflect.find(request.names().get(0)))).run();
        }
        Runtime.getRuntime().halt(0);
    }

    /** jcstress writes a nested class with a dot. */
    private static Class<?> find(String name) {
        Class<?> type = Reflect.find(name);
        int dot = name.lastIndexOf('.');
        return type != null || dot < 0 ? type : find(name.substring(0, dot) + '$' + name.substring(dot + 1));
    }

    private static void list(String name) {
        try {
            Class<?> type = find(name);
            if (type == null) Reports.send("broken", name, "the class path has no such class");
            else if (!list(type))
                Reports.send("broken", name, "neither it nor a class in it is a @JCStressTest; is jcstress-core on the class path?");
        } catch (Exception | LinkageError trouble) {
            Reports.send("broken", name, trouble.toString());
        }
    }

    private static boolean list(Class<?> type) throws ReflectiveOperationException {
        boolean hasTests = StressTest.isTest(type);
        try {
            if (hasTests) {
                List<StressTest.Case> cases = new StressTest(type).cases;
                Reports.send("test", type.getName(), "");
                for (StressTest.Case each : cases) Reports.send(each.expect(), each.id(), each.description());
            }
        } catch (IllegalArgumentException malformed) {
            Reports.send("broken", type.getName(), malformed.getMessage());
        }
        Class<?>[] nested = type.getDeclaredClasses();
        Arrays.sort(nested, Comparator.comparing(Class::getName));
        for (Class<?> each : nested) hasTests |= list(each);
        return hasTests;
    }

    private StressRunner(StressTest test) throws ReflectiveOperationException {
        this.test = test;
        result = create(test.result);
        instance = create(test.type);
        state = test.state == test.type ? instance : create(test.state);
    }

    private static Object create(Class<?> type) throws ReflectiveOperationException {
        if (type == null) return null;
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    private final class Actor extends Thread {
        private final StressTest.Part part;

        Actor(StressTest.Part part) {
            super(part.method().getName());
            this.part = part;
        }

        @Override
        public void run() {
            if (test.signal != null) hasStarted = true;
            call(part, this);
        }
    }

    private void call(StressTest.Part part, Thread actor) {
        Object[] arguments = new Object[part.roles().length];
        for (int i = 0; i < arguments.length; i++) {
            StressTest.Role role = part.roles()[i];
            arguments[i] = role == StressTest.Role.STATE ? state : role == StressTest.Role.RESULT ? result : actor;
        }
        try {
            part.method().invoke(instance, arguments);
        } catch (InvocationTargetException wrapped) {
            thrown = wrapped.getCause();
        } catch (IllegalAccessException refused) {
            thrown = refused;
        }
    }

    private void run() throws InterruptedException, IOException {
        Actor[] actors = new Actor[test.actors.size()];
        for (int i = 0; i < actors.length; i++) actors[i] = new Actor(test.actors.get(i));
        for (Actor actor : actors) actor.start();
        String outcome = test.signal == null ? awaitResult(actors) : awaitTermination(actors[0]);
        if (thrown != null) outcome = test.signal == null ? "throws " + thrown.getClass().getName() : "ERROR";
        int grade = thrown != null && test.signal == null ? -2 : test.grade(outcome);
        if (thrown != null) thrown.printStackTrace();
        String shown = Reports.plain(outcome.substring(0, Math.min(outcome.length(), LONGEST_OUTCOME)));
        OUTPUT.write(("\noutcome (case " + grade + "): " + shown + "\n").getBytes(StandardCharsets.UTF_8));
    }

    private String awaitResult(Actor[] actors) throws InterruptedException {
        for (Actor actor : actors) actor.join();
        if (test.arbiter != null && thrown == null) call(test.arbiter, null);
        return result.toString();
    }

    private String awaitTermination(Actor actor) throws InterruptedException {
        while (!hasStarted) Thread.yield();
        call(test.signal, actor);
        actor.join(RUNNING_MILLIS);
        if (actor.getState() != Thread.State.RUNNABLE) actor.join(WAITING_MILLIS);
        return actor.isAlive() ? "STALE" : "TERMINATED";
    }
}
