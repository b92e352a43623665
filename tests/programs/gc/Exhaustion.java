// options: -Xmx8m
/** OutOfMemoryError can be caught again and again, with objects of any size, and the heap is usable after it. */
public class Exhaustion {
    static Object[] chain;

    static long fill(int length) {
        long bytes = 0;
        try {
            for (; ; bytes += 4L * length + 16) {
                Object[] link = new Object[length];
                link[0] = chain;
                chain = link;
            }
        } catch (OutOfMemoryError error) {
            chain = null;
            System.out.println(error.getMessage());
            return bytes;
        }
    }

    public static void main(String[] arguments) {
        for (int length : new int[] {60, 3000, 70_000}) System.out.println(fill(length) > 2 << 20);
        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.freeMemory() <= runtime.totalMemory() && runtime.totalMemory() <= runtime.maxMemory());
    }
}
