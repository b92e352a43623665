import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;

/** Prints everything that a collector can make visible, so that what it prints depends on the collector. */
public class ReferenceStorm {
    static final Object[] strong = new Object[64];
    static int finalized;

    static class Mortal {
        final byte[] payload = new byte[500];
        final Reference<Object> friend = new WeakReference<>(strong[0]);

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            if (++finalized % 7 == 0 && friend.get() != null) strong[1] = this;
        }
    }

    public static void main(String[] arguments) {
        Random random = new Random(1);
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<?>[] references = new Reference<?>[500];
        Map<Object, Object> map = new WeakHashMap<>();
        int present = 0, cleared = 0, queued = 0;
        for (int step = 1; step <= 12_000; step++) {
            Object object = random.nextInt(10) == 0 ? new Mortal() : new byte[random.nextInt(2000)];
            strong[random.nextInt(strong.length)] = object;
            references[random.nextInt(references.length)] = switch (random.nextInt(3)) {
                case 0 -> new SoftReference<>(object, queue);
                case 1 -> new WeakReference<>(object, queue);
                default -> new PhantomReference<>(object, queue);
            };
            if (step % 5 == 0) map.put(object, new int[8]);
            Reference<?> read = references[random.nextInt(references.length)];
            Reference<?> probed = references[random.nextInt(references.length)];
            if (read != null && read.get() != null) present++;
            if (probed != null && probed.refersTo(null)) cleared++;
            while (queue.poll() != null) queued++;
            if (step % 5000 == 0) System.gc();
            if (step % 500 == 0) Thread.yield();
            if (step % 2000 == 0)
                for (long figure : new long[] {present, cleared, queued, finalized, map.size(), Runtime.getRuntime().freeMemory()})
                    System.out.println(figure);
        }
    }
}
