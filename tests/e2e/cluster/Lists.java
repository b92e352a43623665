import java.util.ArrayDeque;

/** Keeps about as many kilobytes alive as its first argument says, while it allocates as many as the second. */
public class Lists {
    public static void main(String[] arguments) {
        int kept = Integer.parseInt(arguments[0]), allocated = Integer.parseInt(arguments[1]);
        ArrayDeque<byte[]> window = new ArrayDeque<>();
        for (int i = 0; i < allocated; i++) {
            window.add(new byte[1000]);
            if (window.size() > kept)
                window.remove();
        }
        System.out.println(window.size());
    }
}
