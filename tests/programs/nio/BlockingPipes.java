import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.Callable;

/** A thread that blocks on a pipe lets others run, and is freed by data, a close or an interrupt. */
public class BlockingPipes extends Outcome {
    static Thread blocked(String label, Callable<?> action) throws Exception {
        Thread thread = new Thread(() -> show(label, action));
        thread.start();
        // Inside the native method it has passed the channel's own checks for a close.
        while (!isTransferring(thread.getStackTrace()))
            Thread.sleep(1);
        return thread;
    }

    static boolean isTransferring(StackTraceElement[] frames) {
        return frames.length > 0 && frames[0].getMethodName().matches("(read|write)0");
    }

    public static void main(String[] arguments) throws Exception {
        Pipe full = Pipe.open();
        Thread writer = blocked("one write", () -> full.sink().write(ByteBuffer.allocateDirect(1 << 20)));
        ByteBuffer all = ByteBuffer.allocateDirect(1 << 20);
        while (all.hasRemaining())
            full.source().read(all);
        writer.join();
        Thread reader = blocked("writer closed", () -> full.source().read(all.clear()));
        full.sink().close();
        reader.join();

        Pipe closed = Pipe.open();
        reader = blocked("closed", () -> closed.source().read(all));
        closed.source().close();
        reader.join();
        show("no reader", () -> closed.sink().write(all));

        Pipe interrupted = Pipe.open();
        reader = blocked("interrupted", () -> interrupted.source().read(all));
        reader.interrupt();
        reader.join();

        Pipe polled = Pipe.open();
        polled.source().configureBlocking(false);
        polled.sink().configureBlocking(false);
        show("not blocking", () -> polled.source().read(all) + " " + (polled.sink().write(all) < all.capacity())
                + " " + polled.sink().write(all));
    }
}
