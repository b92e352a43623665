import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.*;
import java.net.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.LogManager;

/** A handler that hands out tickets is called sharable, though the channels that share it are on two event loops. */
public class NettySharedHandler {
    static boolean buggy;

    @ChannelHandler.Sharable
    static class Tickets extends SimpleChannelInboundHandler<ByteBuf> {
        final AtomicInteger counter = new AtomicInteger();
        int next;

        @Override protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
            int ticket = buggy ? next++ : counter.getAndIncrement();
            context.writeAndFlush(context.alloc().buffer(1).writeByte(ticket));
        }
    }

    static int draw(SocketAddress server) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(server);
            socket.getOutputStream().write('?');
            return socket.getInputStream().read();
        }
    }

    public static void main(String[] args) throws Exception {
        buggy = args[0].equals("buggy");
        LogManager.getLogManager().reset();
        SocketAddress server = new ServerBootstrap().group(new NioEventLoopGroup(1), new NioEventLoopGroup(2))
            .channel(NioServerSocketChannel.class).childHandler(new Tickets())
            .bind(InetAddress.getLoopbackAddress(), 0).sync().channel().localAddress();
        ExecutorService clients = Executors.newFixedThreadPool(2);
        Future<Integer> one = clients.submit(() -> draw(server)), other = clients.submit(() -> draw(server));
        if (one.get().equals(other.get())) throw new AssertionError("ticket " + one.get() + " was drawn twice");
        System.exit(0);
    }
}
