import java.io.*;
import java.util.Arrays;
import java.util.Random;

/** The three file streams, with their failures. */
public class FileStreams extends Outcome {
    public static void main(String[] arguments) throws Exception {
        new File("folder").mkdir();
        show("missing", () -> new FileInputStream("missing"));
        show("folder", () -> new FileInputStream("folder"));
        show("folder, writing", () -> new FileOutputStream("folder"));
        show("long name", () -> new FileOutputStream("x".repeat(300)).toString().length());
        attempt("full", () -> new FileOutputStream("/dev/full").write(1));

        try (FileOutputStream out = new FileOutputStream("data")) {
            out.write(new byte[] {1, 2, 3, 4, 5}, 1, 3);
            out.write(0x1ff);
            attempt("past the end", () -> out.write(new byte[2], 1, 2));
            attempt("overflow", () -> out.write(new byte[2], 1, Integer.MAX_VALUE));
            out.getFD().sync();
        }
        try (FileOutputStream out = new FileOutputStream("data", true)) {
            out.write(9);
        }
        FileInputStream in = new FileInputStream("data");
        show("available", in::available);
        show("skip", () -> in.skip(3));
        show("byte", in::read);
        show("nothing", () -> in.read(new byte[0]));
        show("rest", () -> Arrays.toString(in.readAllBytes()));
        show("end", () -> in.read() + " " + in.read(new byte[1]));
        show("skip past the end", () -> in.skip(100) + " " + in.available());
        show("skip before the start", () -> in.skip(-1000));
        in.close();
        show("closed", in::read);
        show("closed, nothing", () -> in.read(new byte[0]));
        attempt("closed, sync", () -> in.getFD().sync());

        try (RandomAccessFile file = new RandomAccessFile("data", "rwd")) {
            file.seek(20);
            file.writeInt(7);
            show("grown", () -> file.length() + " " + file.getFilePointer());
            file.setLength(2);
            show("shrunk", () -> file.length() + " " + file.getFilePointer());
            attempt("negative length", () -> file.setLength(-1));
        }
        attempt("read only", () -> new RandomAccessFile("data", "r").write(1));

        // More than the world hands over in one call.
        byte[] large = new byte[(17 << 20) + 3], copy = new byte[large.length + 9];
        Random random = new Random(1);
        for (int i = 0; i < large.length; i += 4099)
            large[i] = (byte) random.nextInt();
        try (RandomAccessFile file = new RandomAccessFile("large", "rw")) {
            file.write(large);
            file.seek(0);
            show("large", () -> file.read(copy, 5, large.length + 4));
        }
        for (int i = 0; i < large.length; i += 4099)
            if (copy[i + 5] != large[i])
                System.out.println("differs at " + i);
    }
}
