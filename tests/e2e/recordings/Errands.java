import java.io.*;
import java.net.*;
import java.nio.file.*;

/** Does the errand that its first argument names. */
public class Errands {
    static volatile long sink;

    static void tellTime() {
        System.out.println(System.nanoTime());
    }

    /** Reads a file, in pieces that become blobs. */
    static void read(String path) throws IOException {
        long total = 0;
        try (InputStream in = new FileInputStream(path)) {
            byte[] piece = new byte[65536];
            for (int count; (count = in.read(piece)) > 0; ) total += count;
        }
        System.out.println(total);
    }

    static void touchEverything() throws Exception {
        Files.writeString(Path.of("written"), "text");
        Files.delete(Path.of("deleted"));
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
            client.getOutputStream().write(7);
            System.out.println(server.accept().getInputStream().read());
        }
        System.out.println(new ProcessBuilder("touch", "touched").start().waitFor());
    }

    static void misuseUnsafe() throws Exception {
        java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        System.out.println("before");
        Object headless = new Errands();
        for (long offset = 0; offset < 12; offset += 4) ((sun.misc.Unsafe) field.get(null)).putInt(headless, offset, 16);
        System.out.println(headless);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
        case "time" -> tellTime();
        case "exit" -> System.exit(Integer.parseInt(args[1]));
        case "read" -> read(args[1]);
        case "touch" -> touchEverything();
        case "unsafe" -> misuseUnsafe();
        case "clocks" -> {
            for (int left = Integer.parseInt(args[1]); left > 0; left--) sink += System.nanoTime();
        }
        case "count" -> {
            for (int line = 0; ; line++) {
                System.out.println(line);
                Thread.sleep(10);
            }
        }
        case "spin" -> {
            System.out.println("ready");
            while (true) sink++;
        }
        case "wait" -> {
            Runtime.getRuntime().addShutdownHook(new Thread(Errands::tellTime));
            System.out.println("ready");
            System.out.println(System.in.read());
        }
        default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
