package reprise;

import java.util.Collection;
import java.util.List;

/** One way of writing tests. A class may have tests of several, and each passes over what is not its own. */
interface Framework {
    /** Reports each test that can run by itself. A class that fixes the order of its tests is one test. */
    void list(Class<?> type) throws Exception;

    /** Whether it may know any test of the class. All are asked before a test runs, so no trial repeats the question. */
    boolean mayKnow(Class<?> root) throws Exception;

    /** Runs those of the selections that it knows, in their order as far as the class allows. All have one root. */
    void run(List<Selection> group, Outcomes outcomes) throws Exception;

    static void found(String test, Collection<String> tags) {
        Reports.send("test", test, String.join(",", tags));
    }

    /** A nested class of another name is most likely a fixture, which its outer class runs and may expect to fail. */
    static boolean standsAlone(Class<?> type) {
        String name = type.getName();
        boolean isNamedSo = name.endsWith("Test") || name.endsWith("Tests");
        return !Reflect.isAbstract(type) && !Reflect.isInner(type) && (type.getEnclosingClass() == null || isNamedSo);
    }

    /** The class is no valid test. */
    final class Refusal extends Exception {
        Refusal(String reason) {
            super(reason);
        }
    }
}
