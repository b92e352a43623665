import java.lang.ref.WeakReference;

/** Makes 40 weak referents of a megabyte each, and reads each once: at once, or all at the end. */
public class LastRead {
    static WeakReference<byte[]> make() {
        return new WeakReference<>(new byte[1 << 20]);
    }

    public static void main(String[] arguments) {
        boolean late = arguments[0].equals("late");
        WeakReference<?>[] references = new WeakReference<?>[40];
        int present = 0;
        for (int i = 0; i < references.length; i++) {
            references[i] = make();
            if (!late && references[i].get() != null) present++;
        }
        for (WeakReference<?> reference : references)
            if (late ? reference.get() != null : !reference.refersTo(null)) present++;
        System.out.println(present);
    }
}
