// Prints the sizes of objects of the classes to which HotSpot adds fields or padding, and of their common subclasses.
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class Sizes {
    static final String CLASSES = """
            java.lang.String java.lang.Thread java.lang.VirtualThread java.lang.Thread$FieldHolder java.lang.ThreadGroup
            java.lang.Module java.lang.InternalError java.lang.Throwable java.lang.StackFrameInfo java.net.URLClassLoader
            java.lang.invoke.MemberName java.lang.invoke.MutableCallSite
            java.lang.invoke.ConstantCallSite java.lang.invoke.MethodHandleNatives$CallSiteContext
            java.lang.ref.SoftReference java.lang.ref.Finalizer java.lang.reflect.Method java.lang.reflect.Field
            java.lang.VirtualThread$VThreadContinuation jdk.internal.misc.CarrierThread
            jdk.internal.loader.ClassLoaders$AppClassLoader java.util.concurrent.ForkJoinPool
            java.util.concurrent.ForkJoinPool$WorkQueue java.util.concurrent.ForkJoinWorkerThread
            java.util.concurrent.ConcurrentHashMap$CounterCell java.util.concurrent.atomic.Striped64$Cell
            java.util.concurrent.Exchanger$Node java.util.concurrent.Exchanger$Slot
            java.util.concurrent.SubmissionPublisher$BufferedSubscription java.util.LinkedHashMap
            java.util.concurrent.ConcurrentHashMap java.util.HashMap$TreeNode java.nio.DirectByteBuffer""";

    static class NoStatics {}

    static class Statics {
        static Object one, two, three;
        static long wide;
        static byte narrow;
    }

    static Instrumentation instrumentation;

    public static void premain(String arguments, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        for (String name : CLASSES.split("\\s+")) {
            try {
                Object instance = unsafe.allocateInstance(Class.forName(name));
                System.out.println(name + " " + instrumentation.getObjectSize(instance));
            } catch (ClassNotFoundException e) {
                System.out.println(name + " is not in this JDK");
            }
        }
        for (Class<?> each : new Class<?>[] {NoStatics.class, Statics.class, int.class, Statics[].class})
            System.out.println(each + " " + instrumentation.getObjectSize(each));
    }
}
