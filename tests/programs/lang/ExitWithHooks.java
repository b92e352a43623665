/** System.exit from another thread runs the hooks but no finally block, and halt in a hook has the last word. */
public class ExitWithHooks {
    public static void main(String[] args) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        Thread removed = new Thread(() -> System.out.println("removed"));
        runtime.addShutdownHook(removed);
        System.out.println(runtime.removeShutdownHook(removed));
        runtime.addShutdownHook(new Thread(() -> {
            Show.action("late hook", () -> runtime.addShutdownHook(removed));
            runtime.halt(256 + 7);
        }));
        try {
            Show.start("leaver", () -> System.exit(3)).join();
        } finally {
            System.out.println("finally");
        }
    }
}
