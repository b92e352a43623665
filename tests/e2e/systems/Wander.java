import static java.nio.file.StandardOpenOption.*;

import java.io.IOException;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;

/** Takes random steps on sockets or on open files, and prints what each answers. Arguments: which, a seed and how many.
 *  It exits with 1, so that a hunt records it. */
public class Wander {
    static final SocketChannel[] ends = new SocketChannel[4];
    static final FileChannel[] files = new FileChannel[3];
    static ServerSocketChannel door;
    static Random random;

    static ByteBuffer some() {
        return ByteBuffer.wrap(Integer.toString(random.nextInt(100_000)).getBytes());
    }

    static String shown(long count, ByteBuffer room) {
        return count + " " + Arrays.toString(Arrays.copyOf(room.array(), room.position()));
    }

    static Object readiness(SocketChannel end) throws IOException {
        try (Selector selector = Selector.open()) {
            SelectionKey key = end.register(selector, SelectionKey.OP_READ | SelectionKey.OP_WRITE);
            selector.selectNow();
            return key.readyOps();
        }
    }

    static Object onSockets(int step, int which) throws Exception {
        Thread.sleep(3);
        SocketChannel end = ends[which];
        ByteBuffer room = ByteBuffer.allocate(1 + random.nextInt(8));
        if (end == null || !end.isOpen() && step < 8) {
            if (ends[which ^ 1] != null)
                ends[which ^ 1].close();
            (ends[which] = SocketChannel.open(door.getLocalAddress())).configureBlocking(false);
            (ends[which ^ 1] = door.accept()).configureBlocking(false);
            for (int each : List.of(which, which ^ 1))
                ends[each].setOption(StandardSocketOptions.TCP_NODELAY, true); // or the kernel holds bytes back for a while
            return "connected";
        }
        switch (step) {
            case 0 -> end.close();
            case 1 -> end.setOption(StandardSocketOptions.SO_LINGER, random.nextInt(2) - 1);
            case 2 -> end.shutdownOutput();
            case 3, 4, 5 -> { return readiness(end); }
            case 6, 7, 8, 9, 10 -> { return end.write(some()); }
            case 11 -> { return end.socket().getInputStream().available(); }
            default -> { return shown(end.read(room), room); }
        }
        return "done";
    }

    static Path name() {
        return Path.of("tree", List.of("a", "b", "c", "a", "b", "d", "d/a").get(random.nextInt(7)));
    }

    static Object links(Path path) throws IOException {
        return Files.isDirectory(path) ? "folder" : Files.getAttribute(path, "unix:nlink");
    }

    static Object onFiles(int step, int which) throws Exception {
        FileChannel file = files[which];
        ByteBuffer room = ByteBuffer.allocate(1 + random.nextInt(8));
        List<Set<StandardOpenOption>> ways = List.of(Set.of(READ), Set.of(READ, WRITE, CREATE), Set.of(APPEND, CREATE),
            Set.of(READ, WRITE, CREATE_NEW), Set.of(READ, WRITE, CREATE, TRUNCATE_EXISTING));
        switch (file == null ? 0 : step) {
            case 0, 1 -> files[which] = FileChannel.open(name(), ways.get(random.nextInt(ways.size())));
            case 2 -> Files.delete(name());
            case 3 -> Files.move(name(), name(), StandardCopyOption.ATOMIC_MOVE);
            case 4 -> Files.move(name(), name());
            case 5 -> Files.createDirectory(name());
            case 6 -> Files.copy(name(), name(), StandardCopyOption.REPLACE_EXISTING);
            case 7 -> file.truncate(random.nextInt(20));
            case 8 -> file.position(random.nextInt(30));
            case 9 -> file.force(false);
            case 10, 11 -> { return file.write(some()) + " to " + file.position() + " of " + file.size(); }
            case 12 -> { return file.write(some(), random.nextInt(30)); }
            case 13 -> { return Arrays.toString(Files.readAllBytes(name())); }
            case 14 -> { return Files.createLink(name(), name()) + " " + links(name()); }
            default -> { return shown(file.read(room), room); }
        }
        return "done";
    }

    public static void main(String[] args) throws Exception {
        boolean usesSockets = args[0].equals("sockets");
        random = new Random(Long.parseLong(args[1]));
        door = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Files.createDirectories(Path.of("tree"));
        for (int left = Integer.parseInt(args[2]); left > 0; left--) {
            int step = random.nextInt(16), which = random.nextInt(usesSockets ? ends.length : files.length);
            System.out.print("step " + step + " on " + which + ": ");
            try {
                System.out.println(usesSockets ? onSockets(step, which) : onFiles(step, which));
            } catch (IOException | IllegalStateException refused) {
                System.out.println(refused);
            }
        }
        System.exit(1);
    }
}
