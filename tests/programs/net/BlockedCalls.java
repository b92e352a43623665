// A blocked call parks its own thread alone, and ends as on HotSpot when another thread closes or interrupts.
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

public class BlockedCalls extends Loopback {
    interface Disturbance {
        void apply(Thread blocked) throws Exception;
    }

    static boolean isInNativeCall(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && stack[0].isNativeMethod()
            && stack[0].getMethodName().matches("(?i).*(accept|read0|write0|receive|poll|wait).*");
    }

    static void disturb(String label, Action call, Disturbance disturbance) throws Exception {
        Thread thread = new Thread(() -> show(label, call));
        thread.start();
        while (thread.isAlive() && !isInNativeCall(thread))
            Thread.sleep(1);
        System.out.println(thread.getState());
        disturbance.apply(thread);
        thread.join();
    }

    static void sockets() throws Exception {
        ServerSocket listener = new ServerSocket(0, 5, HOST);
        Socket client = new Socket(HOST, listener.getLocalPort()), server = listener.accept();
        disturb("accept, closed", listener::accept, thread -> listener.close());
        disturb("read, interrupted in vain", () -> client.getInputStream().read() + " " + Thread.interrupted(),
            thread -> {
                thread.interrupt();
                Thread.sleep(5);
                server.getOutputStream().write(42);
            });
        disturb("read, closed", () -> client.getInputStream().read(), thread -> client.close());
        DatagramSocket receiver = new DatagramSocket(ANY_PORT);
        disturb("receive, closed", () -> {
            receiver.receive(new DatagramPacket(new byte[1], 1));
            return "received";
        }, thread -> receiver.close());
    }

    static void channels(boolean interrupting) throws Exception {
        String how = interrupting ? ", interrupted" : ", closed";
        ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT);
        disturb("channel accept" + how, listener::accept, interrupting ? Thread::interrupt : t -> listener.close());
        SocketChannel[] ends = pair();
        disturb("channel read" + how, () -> ends[0].read(ByteBuffer.allocate(1)),
            interrupting ? Thread::interrupt : t -> ends[0].close());
        show("its peer", () -> ends[1].read(ByteBuffer.allocate(1)));
        SocketChannel[] full = pair();
        ByteBuffer block = ByteBuffer.allocateDirect(1 << 20);
        disturb("channel write" + how, () -> {
            try {
                while (true)
                    full[0].write(block.clear());
            } catch (java.nio.channels.ClosedChannelException e) {
                return "open " + full[0].isOpen() + ", interrupted " + Thread.interrupted();
            }
        }, interrupting ? Thread::interrupt : t -> full[0].close());
        DatagramChannel receiver = DatagramChannel.open().bind(ANY_PORT);
        disturb("channel receive" + how, () -> receiver.receive(ByteBuffer.allocate(1)),
            interrupting ? Thread::interrupt : t -> receiver.close());
        Selector selector = Selector.open();
        disturb("select" + how, selector::select, interrupting ? Thread::interrupt : t -> selector.close());
    }

    public static void main(String[] args) throws Exception {
        sockets();
        channels(false);
        channels(true);
    }
}
