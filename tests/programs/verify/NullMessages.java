import java.util.List;

/** The messages of NullPointerExceptions, without the names of locals. */
public class NullMessages {
    static NullMessages none;
    static int index;
    NullMessages next;
    long wide;
    int[][][][][][] cube = new int[1][1][1][1][1][];

    static NullMessages nothing(String text, Object[] things, StringBuilder builder, List<String> list, long number) {
        return null;
    }

    void fail(int kind, long unused, NullMessages parameter, double[] doubles) throws Exception {
        NullMessages local = null;
        NullMessages[] array = new NullMessages[300];
        int[] indexes = {0};
        switch (kind) {
            case 0 -> local.wide = 1;
            case 1 -> index = (int) parameter.wide;
            case 2 -> next.hashCode();
            case 3 -> none.next.next = null;
            case 4 -> doubles[0] = 1;
            case 5 -> index = doubles.length;
            case 6 -> nothing("", null, null, null, 0).fail(0, 0, null, null);
            case 7 -> nothing("", null, null, null, 0).next.toString();
            case 8 -> array[200].wide++;
            case 9 -> array[indexes[index = 0]].next = this;
            case 10 -> array[kind - 1].next = this;
            case 11 -> index = cube[0][0][0][0][0][0];
            case 12 -> (kind > 0 ? local : parameter).wide = 2;
            case 13 -> ((Runnable) (Object) local).run();
            case 14 -> throw null;
            case 15 -> { synchronized (array[kind]) { index++; } }
            case 16 -> { parameter = next; parameter.wide = 3; }
            case 17 -> throw new NullPointerException();
            case 18 -> index = ((byte[]) null)[0];
            case 19 -> new NullMessages().next.wide = 4;
            case 20 -> (new NullMessages[1])[0].wide = 5;
            case 21 -> array[List.of().size()].wide = 6;
            case 22 -> System.arraycopy(null, 0, null, 0, 0);
            case 23 -> index = (Integer) null;
            default -> { next = this; next.next.next.next.next.cube[0][0][0][0][0][0] = 1; }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int kind = 0; kind < 25; kind++) {
            try {
                new NullMessages().fail(kind, 0, null, null);
            } catch (NullPointerException expected) {
                System.out.println(kind + " " + expected.getMessage());
            }
        }
        ClassBuilder named = new ClassBuilder(61);
        byte[] locals = named.attribute("LocalVariableTable", 1, 0, 3, named.text("numbers"), named.text("[I"), 0);
        named.method(ClassBuilder.PUBLIC | ClassBuilder.STATIC, "m", "([I)I", named.code("aload_0 arraylength ireturn", locals));
        try {
            ClassBuilder.link("T", named.bytes()).getDeclaredMethods()[0].invoke(null, (Object) null);
        } catch (java.lang.reflect.InvocationTargetException expected) {
            System.out.println(expected.getCause().getMessage());
        }
    }
}
