import io.netty.buffer.*;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.*;
import java.util.*;

/** Netty decodes uploads into a queue, whose consumer falls behind and catches up twice. */
public class Main {
    public static void main(String[] args) {
        System.setProperty("io.netty.leakDetection.level", "disabled");
        EmbeddedChannel channel = new EmbeddedChannel(new HttpRequestDecoder(), new HttpObjectAggregator(1 << 20));
        channel.config().setAllocator(new UnpooledByteBufAllocator(false));
        byte[] head = "POST /upload HTTP/1.1\r\nHost: files\r\nContent-Length: 10000\r\n\r\n".getBytes();
        Deque<FullHttpRequest> queue = new ArrayDeque<>();
        long consumed = 0;
        for (int i = 0; i < 56_000; i++) {
            channel.writeInbound(Unpooled.wrappedBuffer(Arrays.copyOf(head, head.length + 10000)));
            queue.add(channel.readInbound());
            for (int due = i / 14_000 % 2 == 0 ? i % 4 / 3 : 2; due > 0 && !queue.isEmpty(); due--) {
                consumed += queue.peek().content().readableBytes();
                queue.remove().release();
            }
        }
        System.out.println(consumed + " bytes");
    }
}
