import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.*;
import java.net.InetAddress;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import java.util.zip.CRC32;

/** Netty's event loops serve compressed HTTP to three of its own clients on 127.0.0.1, in pooled direct buffers. */
public class Main {
    static class Tables extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            int factor = Integer.parseInt(new QueryStringDecoder(request.uri()).parameters().get("of").get(0));
            ByteBuf table = context.alloc().directBuffer();
            for (int i = 0; i < 200; i++) table.writeInt(i * factor);
            FullHttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, table);
            HttpUtil.setContentLength(response, table.readableBytes());
            context.writeAndFlush(response);
        }
    }

    static class Client extends SimpleChannelInboundHandler<FullHttpResponse> {
        final CompletableFuture<Long> result = new CompletableFuture<>();
        final CRC32 crc = new CRC32();
        final Random random;
        int remaining;

        Client(int id, int requests) {
            random = new Random(id);
            remaining = requests;
        }

        @Override public void channelActive(ChannelHandlerContext context) {
            String uri = "/table?of=" + random.nextInt(1000);
            HttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, uri);
            request.headers().set(HttpHeaderNames.ACCEPT_ENCODING, HttpHeaderValues.GZIP);
            context.writeAndFlush(request);
        }

        @Override protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
            crc.update(response.content().nioBuffer());
            if (--remaining > 0) channelActive(context);
            else result.complete(crc.getValue());
        }

        @Override public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            result.completeExceptionally(cause);
        }
    }

    static ChannelInitializer<Channel> pipeline(Supplier<ChannelHandler[]> handlers) {
        return new ChannelInitializer<>() {
            @Override protected void initChannel(Channel channel) { channel.pipeline().addLast(handlers.get()); }
        };
    }

    public static void main(String[] args) throws Exception {
        int requests = 100 * (args.length > 0 ? Integer.parseInt(args[0]) : 1);
        LogManager.getLogManager().reset();
        EventLoopGroup loops = new NioEventLoopGroup(3);
        try {
            Channel server = new ServerBootstrap().group(loops).channel(NioServerSocketChannel.class)
                .childHandler(pipeline(() -> new ChannelHandler[] {new HttpServerCodec(),
                    new HttpObjectAggregator(1 << 16), new HttpContentCompressor(), new Tables()}))
                .bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
            List<Client> clients = List.of(new Client(1, requests), new Client(2, requests), new Client(3, requests));
            for (Client client : clients)
                new Bootstrap().group(loops).channel(NioSocketChannel.class)
                    .handler(pipeline(() -> new ChannelHandler[] {new HttpClientCodec(), new HttpContentDecompressor(),
                        new HttpObjectAggregator(1 << 16), client}))
                    .connect(server.localAddress()).sync();
            for (Client client : clients) System.out.printf("%d responses, crc %08x%n", requests, client.result.get());
        } finally {
            loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
    }
}
