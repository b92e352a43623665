/** One thread that neither allocates nor asks the world anything. */
public class Computing {
    public static void main(String[] arguments) {
        long steps = 0;
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--)
            for (long start = 1; start < 1_000_000; start++)
                for (long value = start; value != 1; steps++)
                    value = (value & 1) == 0 ? value >> 1 : 3 * value + 1;
        System.out.println(steps);
    }
}
