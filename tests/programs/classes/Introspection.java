// What reflection tells of every kind of class and member.
// javac: -parameters
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

public class Introspection {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Values {
        long big() default 1L << 40;
        double real() default 0.5;
        float small() default 1.5f;
        String[] words() default {"\u00e9", "\ud83d\ude00"};
        Class<?> type() default int[].class;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Use { int value(); }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Mark { ElementType value(); }

    sealed interface Shape permits Point, Colour {}
    record Point<T>(@Mark(ElementType.FIELD) int x, List<@Use(1) T> rest) implements Shape {}
    enum Colour implements Shape { RED {}, GREEN }

    @Mark(ElementType.TYPE)
    protected abstract class Member<N extends Number> extends @Use(2) Object implements Serializable {
        private transient volatile @Use(3) N field;
        static final Object INITIALISED = new Object();

        Member(final int first, String... rest) throws IOException {}

        abstract <E extends Exception> @Use(4) N method(@Mark(ElementType.PARAMETER) List<? super N> list) throws E;
    }

    static <T> void print(String label, T[] items, Function<T, Object> describe) {
        if (items != null && items.length > 0) {
            System.out.println("  " + label + " " + Arrays.stream(items).map(describe).map(String::valueOf).sorted().toList());
        }
    }

    static String describe(Executable member) {
        return member.toGenericString() + member.getModifiers() + Arrays.toString(member.getParameters())
            + Arrays.deepToString(member.getParameterAnnotations()) + member.getAnnotatedReturnType();
    }

    public static void main(String[] arguments) throws Exception {
        class Local {}
        for (Class<?> type : new Class<?>[] {void.class, int[][].class, Member[].class, Member.class, Shape.class,
                 Point.class, Colour.class, Colour.RED.getClass(), Use.class, Local.class, new Object() {}.getClass()}) {
            System.out.println(Arrays.asList(type.toGenericString(), type.getModifiers(), type.getSimpleName(),
                type.getCanonicalName(), type.getAnnotatedSuperclass(), type.getDeclaringClass(), type.getEnclosingMethod(),
                type.getNestHost(), type.isRecord(), type.isSealed(), type.getSigners()));
            print("interfaces", type.getInterfaces(), each -> each);
            print("permits", type.getPermittedSubclasses(), each -> each);
            print("annotations", type.getAnnotations(), each -> each);
            print("fields", type.getDeclaredFields(), each -> each.toGenericString() + each.getAnnotatedType());
            print("methods", type.getDeclaredMethods(), Introspection::describe);
            print("constructors", type.getDeclaredConstructors(), Introspection::describe);
            print("components", type.getRecordComponents(),
                each -> each.getAccessor() + " " + each.getAnnotatedType() + Arrays.toString(each.getAnnotations()));
        }
        print("defaults", Values.class.getDeclaredMethods(), each -> Arrays.deepToString(new Object[] {each.getDefaultValue()}));
        print("classes", Introspection.class.getDeclaredClasses(), each -> each);
        print("nest", Local.class.getNestMembers(), each -> each);
        System.out.println(ObjectStreamClass.lookup(Member.class).getSerialVersionUID());
    }
}
