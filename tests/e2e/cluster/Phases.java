/** Builds a list of 8 MB and drops it, by turns through a field and through a local, and makes points that stay local. */
public class Phases {
    record Link(Link next, byte[] load) {}

    record Point(long x, long y) {}

    static Link kept;

    static Link build() {
        Link list = null;
        for (int i = 0; i < 8000; i++) list = new Link(list, new byte[1000]);
        return list;
    }

    static long wander() {
        Point point = new Point(0, 0);
        for (int i = 0; i < 256_000; i++) point = new Point(point.y() + 1, point.x());
        return point.x();
    }

    public static void main(String[] arguments) {
        for (int round = 0; round < 6; round++) {
            if (round % 2 == 0) kept = build();
            else build();
            kept = null;
            wander();
        }
    }
}
