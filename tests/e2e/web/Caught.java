import java.util.ArrayList;
import java.util.List;

/** Fills the heap, catches the error and lets go. With an argument it keeps a little, and waits for its input. */
public final class Caught {
    static List<byte[]> hoard = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        try {
            while (arguments.length == 0 || hoard.size() < 500) {
                hoard.add(new byte[4096]);
            }
            System.out.println("waiting");
            while (System.in.available() == 0) {
                Thread.sleep(50);
            }
        } catch (OutOfMemoryError error) {
            hoard = null;
        }
    }
}
