// options: -Xmx8m
/** An interned string stays the same object while it is held, and leaves the heap when it is not. */
public class Interning {
    public static void main(String[] args) {
        String held = new StringBuilder("held ").append(1).toString(), early = "early ".concat("literal");
        System.out.println((held.intern() == held) + " " + (early.intern() == early));
        System.out.println(early == "early literal");
        int identity = System.identityHashCode(early);
        early = null;
        long length = 0;
        for (int i = 0; i < 200_000; i++) length += "a key that is soon forgotten, number ".concat("" + i).intern().length();
        System.gc();
        System.out.println(length + " " + ("held ".concat("1").intern() == held));
        System.out.println(System.identityHashCode("early ".concat("literal").intern()) == identity);
        String again = "a key that is soon forgotten, number ".concat("0");
        System.out.println(again.intern() == again);
    }
}
