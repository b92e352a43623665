// options: -esa --add-modules jdk.incubator.vector
// javac: --add-modules jdk.incubator.vector
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import jdk.incubator.vector.IntVector;

/** The library's own assertions hold of what the VM tells it. The Vector API works without vector registers. */
public class LibraryAssertions {
    static int shared;
    long own = 3;

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        List<String> list = new ArrayList<>(List.of("a", "b"));
        for (Class<?> type : new Class<?>[] {List.class, ArrayList.class}) {
            System.out.println(lookup.findVirtual(type, "size", MethodType.methodType(int.class)).invoke(list));
            System.out.println(lookup.findVirtual(type, "toString", MethodType.methodType(String.class)).invoke(list));
            System.out.println(lookup.findVirtual(type, "getClass", MethodType.methodType(Class.class)).invoke(list));
            System.out.println(lookup.unreflect(type.getMethod("stream")).type());
        }
        System.out.println(lookup.findConstructor(ArrayList.class, MethodType.methodType(void.class)).invoke());
        lookup.findStaticSetter(LibraryAssertions.class, "shared", int.class).invoke(5);
        System.out.println(lookup.findVarHandle(LibraryAssertions.class, "own", long.class).get(new LibraryAssertions()));
        list.stream().map(each -> each + shared).forEach(System.out::println);
        IntVector vector = IntVector.fromArray(IntVector.SPECIES_128, new int[] {1, 2, 3, 4}, 0);
        System.out.println(vector.mul(vector).add(1));
    }
}
