// Field offsets in seeded chains of classes, and in the JDK's classes that are padded or have injected fields.
// jars: asm
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Random;
import org.objectweb.asm.ClassWriter;
import sun.misc.Unsafe;

public class RandomLayouts extends Sandbox {
    static final String[] TYPES = {"Z", "B", "C", "S", "I", "F", "J", "D", "Ljava/lang/Object;", "[I"};

    static class AfterThread extends Thread {
        byte small;
        long large;
    }

    static class Empty extends AfterThread {}

    static class AfterEmpty extends Empty {
        int last;
    }

    static class AfterLoader extends ClassLoader {
        long first;
    }

    static void print(Unsafe unsafe, Class<?> type) {
        StringBuilder line = new StringBuilder(type.getName());
        for (Field field : type.getDeclaredFields()) {
            boolean isStatic = Modifier.isStatic(field.getModifiers());
            line.append(' ').append(field.getName()).append('@');
            line.append(isStatic ? unsafe.staticFieldOffset(field) : unsafe.objectFieldOffset(field));
        }
        System.out.println(line);
    }

    public static void main(String[] arguments) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Random random = new Random(1);
        Sandbox sandbox = new Sandbox();
        for (int i = 0; i < 300; i++) {
            ClassWriter writer = sandbox.type(ACC_PUBLIC, "C" + i, i % 6 == 0 ? OBJECT : "C" + (i - 1));
            for (int count = random.nextInt(6); count > 0; count--) {
                int access = random.nextInt(4) == 0 ? ACC_STATIC : 0;
                writer.visitField(access, "f" + count, TYPES[random.nextInt(TYPES.length)], null, null);
            }
            print(unsafe, sandbox.loadClass("C" + i));
        }
        for (Class<?> type : new Class<?>[] {String.class, Thread.class, AfterThread.class, AfterEmpty.class,
                 AfterLoader.class, java.util.concurrent.ForkJoinPool.class,
                 Class.forName("java.util.concurrent.atomic.Striped64$Cell"),
                 Class.forName("java.util.concurrent.SubmissionPublisher$BufferedSubscription")}) {
            print(unsafe, type);
        }
    }
}
