import static java.nio.file.StandardOpenOption.*;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;

/** Nodes that use their disks. The first argument names the method. */
public class Disks {
    static void sync(String path) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of(path))) {
            file.force(true);
        }
    }

    static void change(Random random) throws IOException {
        String[] names = {"a", "b", "old", "d", "d/a", "d/e", "d/e/b", "f", "f/a"};
        Path one = Path.of("tree", names[random.nextInt(names.length)]), other = Path.of("tree", names[random.nextInt(names.length)]);
        int kind = random.nextInt(9), place = random.nextInt(40);
        if (kind < 4)
            try (FileChannel file = FileChannel.open(one, CREATE, READ, WRITE)) {
                if (kind == 0)
                    file.truncate(place);
                else if (kind == 1)
                    file.map(FileChannel.MapMode.READ_WRITE, place, 8).putLong(random.nextLong());
                else
                    file.write(ByteBuffer.wrap(Long.toString(random.nextLong()).getBytes()), place);
            }
        else if (kind == 4)
            Files.createDirectory(one);
        else if (kind == 5)
            Files.delete(one);
        else if (kind == 6)
            Files.move(one, other, StandardCopyOption.ATOMIC_MOVE);
        else if (kind == 7)
            Files.createLink(one, other);
        else
            sync(one.toString());
    }

    /** Each of four lives shows what it finds, and changes it at random. */
    static void lives() throws IOException {
        long life = Files.size(Files.writeString(Path.of("count"), "x", CREATE, APPEND));
        for (Path path : Files.walk(Path.of("tree")).sorted().toList())
            System.out.println(path + (Files.isDirectory(path) ? "/" : " " + Arrays.toString(Files.readAllBytes(path))));
        Random random = new Random(life);
        for (int i = 0; i < 150; i++)
            try {
                change(random);
            } catch (IOException refused) {
                System.out.println(i + " refused");
            }
        if (life == 4)
            throw new IllegalStateException("the last life");
    }

    /** Replaces a file again and again, with the named syncs, and must never find it damaged or older than it promised. */
    static void replace(List<String> syncs) throws Exception {
        Path value = Path.of("value"), promised = Path.of("promises/value");
        String found = Files.exists(value) ? Files.readString(value) : "0;";
        if (!found.matches("\\d;"))
            throw new AssertionError("damaged");
        if (found.compareTo(Files.readString(promised).trim()) < 0)
            throw new AssertionError("older");
        for (int i = found.charAt(0) - '0' + 1; i < 4; i++) {
            Files.writeString(Path.of("next"), i + ";");
            if (syncs.contains("file"))
                sync("next");
            Files.move(Path.of("next"), value, StandardCopyOption.ATOMIC_MOVE);
            if (syncs.contains("folder"))
                sync(".");
            Files.writeString(promised, i + ";", WRITE, DSYNC);
        }
        Thread.sleep(Long.MAX_VALUE);
    }

    static void quit() {
        System.exit(3);
    }

    static void refuse() {
        try {
            Files.readString(Path.of("epoch"));
        } catch (java.io.IOException missing) {
            RuntimeException fatal = new IllegalStateException("cannot start", missing);
            quit();
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "lives" -> lives();
            case "replace" -> replace(List.of(args));
            case "log" -> Files.writeString(Path.of("log"), "entry");
            case "refuse" -> refuse();
            case "show" -> throw new AssertionError(java.net.InetAddress.getLocalHost() + " " + System.getenv("ROLE") + " "
                + Files.readAllLines(Path.of("conf/id")) + Files.readAllLines(Path.of("seeded")) + " " + List.of(args));
            default -> Thread.sleep(Long.parseLong(args[1]));
        }
    }
}
