// A selector over non-blocking channels: connecting, accepting, a full buffer, waking up, cancelling.
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

public class Selecting extends Loopback {
    static Selector selector;

    static void await(String label, SelectionKey key, int interest) throws Exception {
        key.interestOps(interest);
        while (!selector.selectedKeys().remove(key))
            selector.select();
        System.out.println(label + ": ready for " + key.readyOps());
        key.interestOps(0);
    }

    static void fillAndDrain(SocketChannel client, SelectionKey key, SocketChannel server) throws Exception {
        ByteBuffer block = ByteBuffer.allocate(50_000);
        long unread = 0;
        for (int count; (count = client.write(block.clear())) > 0;)
            unread += count;
        while (unread > 0)
            unread -= server.read(block.clear());
        await("drained", key, SelectionKey.OP_WRITE);
    }

    public static void main(String[] args) throws Exception {
        selector = Selector.open();
        ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT);
        SelectionKey listening = listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        show("idle", () -> selector.selectNow() + " " + selector.select(10) + " " + listener.accept());

        SocketChannel client = SocketChannel.open().setOption(StandardSocketOptions.SO_SNDBUF, 16384);
        SelectionKey key = client.configureBlocking(false).register(selector, 0);
        if (!client.connect(listener.getLocalAddress()))
            await("connecting", key, SelectionKey.OP_CONNECT);
        show("connected", client::finishConnect);
        await("listening", listening, SelectionKey.OP_ACCEPT);
        SocketChannel server = listener.accept();
        show("nothing to read", () -> client.read(ByteBuffer.allocate(1)));
        show("gathered", () -> server.write(new ByteBuffer[] {bytes("one "), bytes(""), bytes("two")}));
        await("reading", key, SelectionKey.OP_READ);
        ByteBuffer[] parts = {ByteBuffer.allocate(2), ByteBuffer.allocateDirect(20)};
        show("scattered", () -> client.read(parts) + " " + text(parts[0]) + "|" + text(parts[1]));
        fillAndDrain(client, key, server);

        client.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77).setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 3);
        client.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 9).setOption(ExtendedSocketOptions.TCP_QUICKACK, true);
        client.supportedOptions().stream().filter(option -> !option.name().equals("SO_RCVBUF"))
            .map(option -> option + "=" + outcome(() -> client.getOption(option))).sorted()
            .forEach(System.out::println);
        show("out of range", () -> client.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 1000));
        server.close();
        await("closed by the peer", key, SelectionKey.OP_READ);
        show("end", () -> client.read(ByteBuffer.allocate(1)));

        SocketChannel deaf = SocketChannel.open().bind(ANY_PORT), refused = SocketChannel.open();
        SelectionKey refusal = refused.configureBlocking(false).register(selector, 0);
        if (!refused.connect(deaf.getLocalAddress()))
            await("being refused", refusal, SelectionKey.OP_CONNECT);
        show("refused", refused::finishConnect);

        Pipe pipe = Pipe.open();
        SelectionKey piped = pipe.source().configureBlocking(false).register(selector, 0);
        new Thread(() -> outcome(() -> pipe.sink().write(bytes("x")))).start();
        await("pipe", piped, SelectionKey.OP_READ);
        new Thread(selector::wakeup).start();
        client.close();
        show("woken", () -> selector.select() + " " + selector.keys().size());
    }
}
