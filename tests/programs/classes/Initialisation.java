// When a class is initialised and when it is not, in which order, and what a failed initialiser leaves behind.
public class Initialisation {
    static int note(String name) {
        System.out.println("  " + name);
        return 1;
    }

    interface Plain { int X = note("Plain"); }
    interface WithDefault extends Plain { int Y = note("WithDefault"); default void m() {} }
    interface Between extends WithDefault { int Z = note("Between"); }
    static class Base { static int inherited = note("Base"); }
    static class Derived extends Base implements Between {
        static final String CONSTANT = "constant";
        static int own = note("Derived");
    }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Throws { static int value = Integer.parseInt("x"); }
    static class BelowThrows extends Throws {}
    static class ThrowsError {
        static {
            if (note("ThrowsError") > 0) {
                throw new AssertionError();
            }
        }
    }

    static void step(String label, java.util.concurrent.Callable<?> action) {
        System.out.println(label);
        try {
            System.out.println("  = " + action.call());
        } catch (Throwable thrown) {
            Throwable cause = thrown.getCause();
            System.out.println("  " + thrown + ", cause " + cause + (cause == null ? "" : " at " + cause.getStackTrace()[0]));
        }
    }

    public static void main(String[] arguments) {
        ClassLoader loader = Initialisation.class.getClassLoader();
        step("constant", () -> Derived.CONSTANT);
        step("array", () -> new Derived[1][1].length);
        step("literal", () -> Derived.class.getDeclaredFields().length);
        step("instanceof", () -> (Object) loader instanceof Derived);
        step("forName", () -> Class.forName("Initialisation$Derived", false, loader));
        step("inherited field", () -> Derived.inherited);
        step("own field", () -> Derived.own);
        step("interface field", () -> Between.Z);
        step("inherited interface field", () -> Derived.X);
        step("cycle", () -> Ping.value + " " + Pong.value);
        for (int i = 0; i < 2; i++) {
            step("subclass of a failure", () -> new BelowThrows());
            step("failure", () -> Throws.value);
            step("error", () -> new ThrowsError());
        }
    }
}
