// Uses what differs between the updates of the class library: a file's times, keep-alive options, a thread's liveness.
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import jdk.net.ExtendedSocketOptions;

public class Updates {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("java.version"));

        Path file = Files.writeString(Path.of("dated"), "text");
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_234_567_890_123L));
        // Some updates give the time of its birth, which differs between two runs.
        FileTime created = Files.readAttributes(file, BasicFileAttributes.class).creationTime();
        System.out.println(Math.abs(created.toMillis() - System.currentTimeMillis()) < 600_000 ? "just now" : created);
        Files.delete(file);

        try (Socket socket = new Socket()) {
            socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 7);
            System.out.println(socket.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT));
        }

        Thread thread = new Thread(() -> System.out.println(Thread.currentThread().isAlive()));
        thread.start();
        thread.join();
        System.out.println(thread.isAlive());
        System.out.println(ManagementFactory.getOperatingSystemMXBean().getArch());
    }
}
