import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** Lock-free code that is right on every interleaving, but one edge short. Arguments: CASE buggy|fixed. */
public class LockFree {
    static boolean fixed;

    static void check(boolean holds, String otherwise) {
        if (!holds) throw new IllegalStateException(otherwise);
    }

    /** A ring for one producer and one consumer. An opaque store of the tail does not take the slot with it. */
    static class Ring {
        final Integer[] slots = new Integer[2];
        final AtomicInteger head = new AtomicInteger(), tail = new AtomicInteger();

        void produce() {
            for (int next = 0; next < 4; next++) {
                while (next - head.getAcquire() == slots.length) Thread.onSpinWait();
                slots[next % slots.length] = next;
                if (fixed) tail.setRelease(next + 1);
                else tail.setOpaque(next + 1);
            }
        }

        void consume() {
            for (int next = 0; next < 4; next++) {
                while (tail.getAcquire() == next) Thread.onSpinWait();
                Integer item = slots[next % slots.length];
                head.setRelease(next + 1);
                check(item != null && item == next, "a slot was taken before it was filled");
            }
        }
    }

    /** A sequence lock. Without a fence the reader's check of the version may come before its reads of the data. */
    static class SequenceLock {
        final AtomicInteger version = new AtomicInteger();
        int low, high;

        void write() {
            version.setOpaque(1);
            VarHandle.storeStoreFence();
            low = 1;
            high = 1;
            version.setRelease(2);
        }

        void read() {
            int before = version.getAcquire(), first = low, second = high;
            if (fixed) VarHandle.loadLoadFence();
            if (before % 2 == 0 && version.getAcquire() == before) check(first == second, "a torn pair passed the check");
        }
    }

    /** The sender's look at the sleeper may overtake its lazySet, and then each misses what the other wrote. */
    static class Mailbox {
        final AtomicReference<String> letter = new AtomicReference<>();
        volatile Thread sleeper;

        void send() {
            if (fixed) letter.set("hello");
            else letter.lazySet("hello");
            Thread waiting = sleeper;
            if (waiting != null) LockSupport.unpark(waiting);
        }

        void receive() {
            sleeper = Thread.currentThread();
            while (letter.get() == null) LockSupport.park(this);
        }
    }

    /** A weak compare-and-set may fail though nobody else is there. */
    static class Ticket {
        final AtomicInteger owner = new AtomicInteger();

        void claim(int me) {
            boolean won = fixed ? owner.compareAndSet(0, me) : owner.weakCompareAndSetVolatile(0, me);
            check(won || owner.get() != 0, "nobody has the ticket");
        }
    }

    /** The two halves of a plain long may be stored apart. */
    static class Gauge {
        long plain;
        volatile long safe;

        void set() {
            safe = plain = -1;
        }

        void get() {
            long value = fixed ? safe : plain;
            check(value == 0 || value == -1, "half a value was seen");
        }
    }

    public static void main(String[] args) throws Exception {
        fixed = args[1].equals("fixed");
        switch (args[0]) {
            case "queue" -> {
                Ring ring = new Ring();
                Reorderings.together(ring::produce, ring::consume);
            }
            case "sequence-lock" -> {
                SequenceLock lock = new SequenceLock();
                Reorderings.together(lock::write, lock::read);
            }
            case "wake-up" -> {
                Mailbox box = new Mailbox();
                Reorderings.together(box::send, box::receive);
            }
            case "weak-update" -> {
                Ticket ticket = new Ticket();
                Reorderings.together(() -> ticket.claim(1), () -> ticket.claim(2));
            }
            case "torn-long" -> {
                Gauge gauge = new Gauge();
                Reorderings.together(gauge::set, gauge::get);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println("ok");
    }
}
