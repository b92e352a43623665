import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.*;

/** A Netty handler forgets to release one pooled buffer in eight. The pool's chunks lie outside the heap. */
public class UnreleasedBuffers {
    static final class Handler extends ChannelInboundHandlerAdapter {
        @Override public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf in = (ByteBuf) message;
            ByteBuf out = context.alloc().directBuffer(8192).writeByte(1);
            ByteBuf audit = context.alloc().directBuffer(4096).writeBytes(in); // the line
            if (audit.getByte(0) != 7) audit.release();
            in.release();
            context.writeAndFlush(out);
        }
        @SuppressWarnings("deprecation")
        @Override public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
            System.err.println(error);
            System.exit(3);
        }
    }

    public static void main(String[] args) throws Exception {
        Channel server = new ServerBootstrap().group(new NioEventLoopGroup(1)).channel(NioServerSocketChannel.class)
            .childHandler(new Handler()).bind("127.0.0.1", 0).sync().channel();
        try (Socket client = new Socket("127.0.0.1", ((InetSocketAddress) server.localAddress()).getPort())) {
            client.setTcpNoDelay(true);
            for (int i = 0; ; i++) {
                client.getOutputStream().write(new byte[] {(byte) (i % 8), 1, 2, 3});
                if (client.getInputStream().read() < 0) break;
            }
        }
    }
}
