import java.util.concurrent.SynchronousQueue;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** A program's own signal handlers, and the hooks and status of an end by SIGTERM. */
public class Signals {
    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"HUP", "USR1", "WINCH", "SYS", "SIGINT", "int", ""})
            Show.value(name, () -> new Signal(name).getNumber());
        for (String name : new String[] {"KILL", "STOP", "QUIT", "SEGV", "FPE"})
            Show.value("handle " + name, () -> Signal.handle(new Signal(name), signal -> {}));

        SynchronousQueue<String> seen = new SynchronousQueue<>();
        SignalHandler handler = signal -> Show.start("reporter", () -> seen.put(signal.toString()));
        Signal window = new Signal("WINCH");
        Show.action("no handler", () -> Signal.raise(window));
        System.out.println(Signal.handle(window, handler) == SignalHandler.SIG_DFL);
        for (int round = 0; round < 3; round++) {
            Signal.raise(window);
            System.out.println(seen.take());
        }
        System.out.println(Signal.handle(window, SignalHandler.SIG_IGN) == handler);
        System.out.println(Signal.handle(window, SignalHandler.SIG_DFL) == SignalHandler.SIG_IGN);

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        ProcessHandle self = ProcessHandle.current();
        new ProcessBuilder("sh", "-c", "kill -TERM " + self.pid()).start();
        Thread.sleep(600_000);
    }
}
