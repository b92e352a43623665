/** A scripting bridge probes for classes by made-up names. The JDK's loader keeps a lock for every name. */
public class MissingClasses {
    static boolean exists(String name) {
        try {
            return ClassLoader.getSystemClassLoader().loadClass(name) != null; // the line
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 4000; i++) exists("script".repeat(100).concat(Integer.toString(i)));
    }
}
