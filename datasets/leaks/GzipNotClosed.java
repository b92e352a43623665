import java.io.*;
import java.util.zip.*;

/** Each record is unpacked by a GZIPInputStream that is never closed. Only a collection frees its zlib stream. */
public class GzipNotClosed {
    static int firstByte(byte[] packed) throws IOException {
        return new GZIPInputStream(new ByteArrayInputStream(packed)).read(); // the line
    }

    public static void main(String[] args) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(new byte[5000]);
        }
        for (int i = 0; i < 3000; i++) firstByte(bytes.toByteArray());
    }
}
