// jdk: 21+
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** The beans write the stacks and locks of virtual threads into files, and count what ended threads allocated. */
public class ThreadFiles {
    static final Object MONITOR = new StringBuilder();
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile Object kept;

    static void hold() {
        synchronized (MONITOR) {
            while (true) LockSupport.park(LOCK);
        }
    }

    static void enter() {
        synchronized (MONITOR) { kept = null; } // one line, since HotSpot's interpreter reports the next instruction
    }

    static void start(Thread.Builder builder, Runnable code, Thread.State state) throws InterruptedException {
        Thread thread = builder.start(code);
        while (thread.getState() != state) Thread.sleep(1);
    }

    /** The lines about each of this program's threads, without numbers and the library's frames. */
    static void print(String dump, String separator) {
        for (String name : new String[] {"holding", "locking", "entering"}) {
            for (String thread : dump.split(separator)) {
                if (!thread.contains('"' + name + '"')) continue;
                thread.lines().filter(line -> line.matches("#.*|.*(ThreadFiles\\.|\\w@|\"state\"|\"virtual\").*"))
                        .filter(line -> !line.contains("\"container\""))
                        .forEach(line -> System.out.println(line.strip().replaceAll("@\\w+|#\\d+|\\d{4}-.*Z", "")));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        LOCK.lock();
        start(Thread.ofVirtual().name("holding"), ThreadFiles::hold, Thread.State.WAITING);
        start(Thread.ofVirtual().name("locking"), () -> LOCK.lock(), Thread.State.WAITING);
        start(Thread.ofPlatform().daemon().name("entering"), ThreadFiles::enter, Thread.State.BLOCKED);
        for (ThreadDumpFormat format : ThreadDumpFormat.values()) {
            Path file = Path.of(format.name()).toAbsolutePath();
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(file.toString(), format);
            print(Files.readString(file), format == ThreadDumpFormat.JSON ? "\"tid\"" : "\n\n");
        }

        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        for (Thread.Builder builder : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
            long before = threads.getTotalThreadAllocatedBytes();
            builder.start(() -> kept = new byte[8 << 20]).join();
            System.out.println(threads.getTotalThreadAllocatedBytes() - before + (1 << 20) >> 22);
        }
    }
}
