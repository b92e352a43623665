// ProcessHandle: relations, information, waiting and destroying.
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;

public class Handles {
    public static void main(String[] args) throws Exception {
        Process child = new ProcessBuilder("cat", "-u", "-").start();
        child.getOutputStream().write('x');
        child.getOutputStream().flush();
        System.out.println("echo " + child.getInputStream().read());

        ProcessHandle self = ProcessHandle.current(), handle = child.toHandle();
        System.out.println("parent " + handle.parent().get().equals(self) + " " + self.parent().isPresent());
        System.out.println("children " + self.children().toList().equals(List.of(handle)));
        ProcessHandle.Info info = handle.info();
        System.out.println(List.of(info.command(), info.commandLine(), List.of(info.arguments().get()), info.user()));
        System.out.println("young " + (Duration.between(info.startInstant().get(), Instant.now()).toMinutes() < 5)
            + " " + info.totalCpuDuration().isPresent());
        System.out.println("alive " + child.isAlive() + " " + child.waitFor(10, TimeUnit.MILLISECONDS));
        Thread.currentThread().interrupt();
        try {
            child.waitFor();
        } catch (InterruptedException e) {
            System.out.println("interrupted");
        }
        System.out.println("terminated " + handle.destroy() + " " + child.onExit().get().exitValue());
        System.out.println("gone " + handle.isAlive() + " " + handle.destroy() + " " + handle.info().command());

        Process other = new ProcessBuilder("cat").start();
        System.out.println("killed " + other.toHandle().destroyForcibly() + " " + other.waitFor());
    }
}
