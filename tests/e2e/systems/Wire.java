import java.io.IOException;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;

/** Prints what sockets answer at the edges of a connection's life, and exits with 1 so that a hunt records it. */
public class Wire {
    interface Step {
        Object take() throws Exception;
    }

    static final InetAddress HERE = InetAddress.getLoopbackAddress();
    static ServerSocket listener;
    static Socket near, far;

    static void show(String what, Step step) throws InterruptedException {
        try {
            System.out.println(what + ": " + step.take());
        } catch (Exception e) {
            System.out.println(what + ": " + e);
        }
        Thread.sleep(20);
    }

    static void pair(String title) throws IOException {
        System.out.println("-- " + title);
        near = new Socket(HERE, listener.getLocalPort());
        far = listener.accept();
    }

    static Object write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes());
        return "done";
    }

    static Object read(Socket socket) throws IOException {
        byte[] room = new byte[100];
        int count = socket.getInputStream().read(room);
        return count < 0 ? "end" : new String(room, 0, count);
    }

    static Object close(AutoCloseable socket) throws Exception {
        socket.close();
        return "done";
    }

    static void streams() throws Exception {
        pair("an orderly close");
        show("ends agree", () -> near.getLocalSocketAddress().equals(far.getRemoteSocketAddress()));
        show("write", () -> write(near, "one") + " " + write(near, "two"));
        show("close", () -> close(near));
        show("available", () -> far.getInputStream().available());
        show("read", () -> read(far) + " " + read(far));
        show("first write", () -> write(far, "a"));
        show("read", () -> read(far));
        show("second write", () -> write(far, "b"));
        pair("a close with unread bytes");
        show("write", () -> write(near, "unread") + " " + write(far, "sent"));
        show("close", () -> close(far));
        for (int i = 0; i < 2; i++)
            show("read", () -> read(near));
        show("write", () -> write(near, "a"));
        pair("no lingering");
        far.setSoLinger(true, 0);
        show("close", () -> close(far));
        for (int i = 0; i < 2; i++)
            show("write", () -> write(near, "a"));
        pair("half a close");
        near.shutdownOutput();
        show("read", () -> read(far));
        show("write", () -> write(far, "back"));
        show("read", () -> read(near));
        near.setSoTimeout(30);
        show("read", () -> read(near));
    }

    static void connecting() throws Exception {
        System.out.println("-- connecting");
        show("reachable", () -> HERE.isReachable(1000));
        show("bind twice", () -> new ServerSocket(listener.getLocalPort(), 5, HERE));
        show("bind elsewhere", () -> new ServerSocket(0, 5, InetAddress.getByName("192.0.2.1")));
        near = new Socket(HERE, listener.getLocalPort());
        show("close the listener", () -> close(listener));
        show("read unaccepted", () -> read(near));
        show("connect", () -> new Socket(HERE, listener.getLocalPort()));
    }

    static void flow() throws Exception {
        System.out.println("-- flow");
        ServerSocketChannel door = ServerSocketChannel.open().bind(new InetSocketAddress(HERE, 0));
        SocketChannel sender = SocketChannel.open(door.getLocalAddress()), receiver = door.accept();
        Selector selector = Selector.open();
        sender.configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
        long sent = 0, received = 0;
        while (selector.select(100) > 0) {
            selector.selectedKeys().clear();
            sent += sender.write(ByteBuffer.allocate(50000));
        }
        while (received < sent)
            received += receiver.read(ByteBuffer.allocate(70000));
        System.out.println("blocked, and then all arrived: " + (sent > 0 && received == sent));
        show("writable again", () -> selector.select(1000));
    }

    static void datagrams() throws Exception {
        System.out.println("-- datagrams");
        DatagramSocket a = new DatagramSocket(0, HERE), b = new DatagramSocket(0, HERE), c = new DatagramSocket(0, HERE);
        b.connect(a.getLocalSocketAddress());
        b.setSoTimeout(50);
        c.send(new DatagramPacket(new byte[1], 1, b.getLocalSocketAddress()));
        a.send(new DatagramPacket("abcdef".getBytes(), 6, b.getLocalSocketAddress()));
        DatagramPacket got = new DatagramPacket(new byte[4], 4);
        for (int i = 0; i < 2; i++)
            show("receive", () -> {
                b.receive(got);
                return new String(got.getData()) + " " + got.getSocketAddress().equals(a.getLocalSocketAddress());
            });
    }

    public static void main(String[] args) throws Exception {
        listener = new ServerSocket(0, 5, HERE);
        streams();
        connecting();
        flow();
        datagrams();
        System.exit(1);
    }
}
