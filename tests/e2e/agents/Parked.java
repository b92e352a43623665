// An agent changes a method in which a virtual thread is parked, and its transformer sleeps on a virtual thread.
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.concurrent.Semaphore;

public class Parked implements ClassFileTransformer {
    static final Semaphore GATE = new Semaphore(0);
    static Instrumentation instrumentation;

    public static void premain(String arguments, Instrumentation given) {
        instrumentation = given;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!name.equals("Waiter") && !name.equals("Late"))
            return null;
        try {
            Thread.sleep(2);
        } catch (InterruptedException e) {
            return null;
        }
        System.out.println(name + " " + Thread.currentThread().isVirtual());
        return new String(bytes, StandardCharsets.ISO_8859_1).replace("before", "after!")
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void main(String[] args) throws Exception {
        Thread parked = Thread.startVirtualThread(() -> System.out.println(Waiter.pass() + Waiter.pass() + Late.text()));
        while (!GATE.hasQueuedThreads() || parked.getState() != Thread.State.WAITING)
            Thread.sleep(1);
        instrumentation.addTransformer(new Parked(), true);
        instrumentation.retransformClasses(Waiter.class);
        System.gc();
        GATE.release(2);
        parked.join();
    }
}

class Waiter {
    static String pass() {
        Parked.GATE.acquireUninterruptibly();
        return "before";
    }
}

class Late {
    static String text() {
        return "before";
    }
}
