import java.util.zip.Deflater;

/** Each message gets a Deflater that is never ended. The heap is nearly idle, so a quarter of a megabyte each piles up outside it. */
public class DeflaterNotEnded {
    static int pack(byte[] message, byte[] out) {
        Deflater deflater = new Deflater(); // the line
        deflater.setInput(message);
        deflater.finish();
        return deflater.deflate(out);
    }

    public static void main(String[] args) {
        byte[] message = new byte[100], out = new byte[200];
        long total = 0;
        for (int i = 0; i < 400; i++) total += pack(message, out);
        System.out.println(total);
    }
}
