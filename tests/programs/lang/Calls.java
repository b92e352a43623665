/** The four invoke instructions and field access, with call sites that see one class and then many. */
public class Calls {
    interface Named {
        default String name() { return "Named" + secret(); }
        private String secret() { return "!"; }
        static String make() { return "static"; }
        String toString();
    }

    interface Renamed extends Named {
        default String name() { return "Renamed/" + Named.super.name(); }
    }

    abstract static class Base implements Named {
        static int shared = 1;
        String field = "base";
        private String own() { return "Base.own"; }
        Object made() { return "object"; }
        public String toString() { return getClass().getSimpleName(); }
    }

    static class Plain extends Base {}

    static class Mixed extends Base implements Renamed {
        String field = "mixed";
        String own() { return "Mixed.own"; }
        String made() { return "string/" + super.made(); }
    }

    static class Deep extends Mixed {
        public String name() { return "Deep/" + super.name(); }
    }

    static class Fields implements Cloneable {
        static boolean sz; static byte sb; static char sc; static short ss; static long sj; static volatile double sd;
        boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; Object o;

        Fields bumped() throws CloneNotSupportedException {
            z = sz = !z; b = sb -= 100; c = --sc; s = ss -= 30000; i--; j = sj += 1L << 40; f += 0.5f; d = sd -= 0.25;
            o = this.i;
            return (Fields) clone();
        }

        public String toString() {
            return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + o;
        }
    }

    static double many(byte a, long b, char c, double d, short e, float f, Object g, long h, boolean i, int... rest) {
        return a + b * 2 + c * 3 + d * 5 + e * 7 + f * 11 + g.hashCode() + h * 13 + (i ? 17 : 0) + rest.length;
    }

    record Point(int x, long y, String label) {}

    public static void main(String[] args) throws Exception {
        for (Base each :
            new Base[] {new Plain(), new Plain(), new Mixed(), new Deep(), new Plain(), new Deep(), null}) {
            Named named = each;
            Show.value("virtual", () -> each.name() + " " + each.made() + " " + each.own() + " " + each.field);
            Show.value("interface", () -> named.name() + " " + named.toString() + " " + named.equals(each));
            Show.value("static through an instance", () -> each.shared++ + Plain.shared + Named.make());
            Show.value("cast", () -> ((Mixed) each).field + ((Renamed) named).name());
        }
        Fields fields = new Fields();
        for (int round = 0; round < 3; round++) {
            System.out.println(fields = fields.bumped());
        }
        System.out.println(many((byte) -1, 1L << 40, '\uffff', 0.5, (short) -2, 1.5f, "g", -3, true, 1, 2));
        Point point = new Point(1, 2, "p");
        System.out.println(point + " " + point.hashCode() + " " + point.equals(new Point(1, 2, "p")));
        Show.value("clone", () -> new Object() { Object copy() throws Exception { return clone(); } }.copy());
    }
}
