// options: -Xmx16m
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.Semaphore;

/** The order of the four strengths: weak before finalization, phantom after it, soft only when memory runs out. */
public class Reachability {
    static final Semaphore signals = new Semaphore(0);
    static final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    static Object held;
    static int finalized;

    static class Phoenix {
        final WeakReference<Object> inner = new WeakReference<>(queue);

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            finalized++;
            held = this;
            signals.release();
        }
    }

    static void say(String label, Object value) {
        System.out.print(label);
        System.out.println(value);
    }

    static void resurrection() throws InterruptedException {
        held = new Phoenix();
        Reference<Object> weak = new WeakReference<>(held, queue), phantom = new PhantomReference<>(held, queue);
        System.gc();
        say("held: ", weak.get() == held && phantom.refersTo(held) && queue.poll() == null);
        held = null;
        System.gc();
        signals.acquire();
        say("weak is cleared first: ", queue.remove() == weak && weak.get() == null);
        say("phantom waits: ", phantom.refersTo(held));
        say("its own references are intact: ", ((Phoenix) held).inner.get() == queue);
        held = null;
        // The finalizer's frame may hold it a little longer.
        do System.gc();
        while (queue.remove(5) != phantom);
        say("phantom is cleared: ", phantom.refersTo(null));
        say("finalized: ", finalized);
    }

    static void softness() {
        Reference<Object> soft = new SoftReference<>(new SoftReference<>(new byte[1 << 20]));
        Reference<Object> weak = new WeakReference<>(((Reference<?>) soft.get()).get());
        System.gc();
        say("soft keeps weak: ", weak.get() != null);
        try {
            held = new byte[64 << 20];
        } catch (OutOfMemoryError error) {
            say(error.getMessage(), soft.get() == null && weak.get() == null ? ": cleared" : ": kept");
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        resurrection();
        softness();
        Cleaner.create().register(new Object(), new Runnable() {
            public void run() {
                signals.release();
            }
        });
        new WeakReference<>(new Object(), queue).clear();
        System.gc();
        signals.acquire();
        say("cleaned, and nothing else queued: ", queue.poll() == null);
    }
}
