/** tableswitch and lookupswitch at the ends of their ranges, and what javac builds on them. */
public class Switches {
    enum Colour { RED, GREEN, BLUE }

    static int low(int key) {
        switch (key) {
            case Integer.MIN_VALUE: return 1;
            case Integer.MIN_VALUE + 1: return 2;
            case Integer.MIN_VALUE + 2: return 3;
            default: return 0;
        }
    }

    static int high(int key) {
        return switch (key) {
            case Integer.MAX_VALUE - 3 -> 1;
            case Integer.MAX_VALUE - 1 -> 2;
            case Integer.MAX_VALUE -> 3;
            default -> 0;
        };
    }

    static int sparse(int key) {
        int sum = 0;
        switch (key) {
            case Integer.MIN_VALUE: sum += 1;
            case -1000: sum += 2;
            default: sum += 4;
            case 0: sum += 8; break;
            case 1000: sum += 16;
            case Integer.MAX_VALUE: sum += 32;
        }
        switch (key) {
            default: sum += 64;
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int around : new int[] {Integer.MIN_VALUE, -1000, 0, 1000}) {
            for (int step = -5; step < 4; step++) {
                int key = around + step;
                System.out.println(key + " " + low(key) + " " + high(key) + " " + sparse(key));
            }
        }
        for (String word : new String[] {"Aa", "BB", "C#", null}) {
            Show.value("equal hashes", () -> 10L + switch (word) { case "Aa" -> 1; case "BB" -> 2; default -> 3; });
        }
        for (Colour colour : Colour.values()) {
            System.out.println(switch (colour) { case RED, BLUE -> "edge"; case GREEN -> "middle"; });
        }
    }
}
