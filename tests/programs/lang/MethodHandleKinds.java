import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.List;

/** A handle of each reference kind, the combinators, call sites, and the failures. */
public class MethodHandleKinds {
    static long total = 1;
    double weight = 2;

    static long sum(int a, long b, double c) {
        return a + b + (long) c;
    }

    static String caught(ArithmeticException e) {
        return e.getMessage();
    }

    @Override
    public String toString() {
        return "overridden";
    }

    static void show(String label, MethodHandle handle, Object... arguments) {
        Show.action(label + handle.type(), () -> System.out.print(handle.invokeWithArguments(arguments)));
    }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = lookup();
        Class<?> self = MethodHandleKinds.class;
        Object instance = lookup.findConstructor(self, methodType(void.class)).invoke();
        MethodHandle sum = lookup.findStatic(self, "sum", methodType(long.class, int.class, long.class, double.class));
        MethodHandle text = lookup.findVirtual(Object.class, "toString", methodType(String.class));
        MethodHandle size = lookup.findVirtual(List.class, "size", methodType(int.class));
        long total = 0;
        // Past 127 calls the library compiles a form for this one handle.
        for (int i = 0; i < 300; i++) total += (long) sum.invokeExact(i, 1L << 33, 0.5 * i);
        System.out.println(total + " " + sum.invoke((byte) 1, 2, Float.valueOf(3)));
        Show.action("inexact", () -> System.out.print((int) sum.invokeExact(1, 2L, 3.0)));
        Show.action("null handle", () -> ((MethodHandle) null).invokeExact());
        show("virtual", text, instance);
        show("null receiver", text, (Object) null);
        show("interface", size, List.of(1, 2));
        show("wrong receiver", size, "text");
        show("special", lookup.findSpecial(Object.class, "equals", methodType(boolean.class, Object.class), self),
            instance, 1);
        show("array clone", filterReturnValue(lookup.findVirtual(int[].class, "clone", methodType(Object.class))
            .asType(methodType(int[].class, int[].class)), arrayLength(int[].class)), new int[3]);
        show("put", lookup.findSetter(self, "weight", double.class), instance, 4.5);
        show("get", lookup.findGetter(self, "weight", double.class), instance);
        show("put static", lookup.findStaticSetter(self, "total", long.class), 9);
        show("get static", lookup.unreflectGetter(self.getDeclaredField("total")));
        show("bound", insertArguments(sum, 1, 10L, 20.0), 1);
        show("guard", guardWithTest(constant(boolean.class, false), constant(int.class, 1), constant(int.class, 2)));
        show("catch",
            catchException(throwException(String.class, ArithmeticException.class), ArithmeticException.class,
                lookup.unreflect(self.getDeclaredMethod("caught", ArithmeticException.class))),
            new ArithmeticException("thrown"));
        show("varargs", lookup.findStatic(List.class, "of", methodType(List.class, Object[].class)), 1, 2, 3);
        for (CallSite site :
            List.of(new MutableCallSite(constant(int.class, 1)), new VolatileCallSite(constant(int.class, 1)))) {
            MethodHandle invoker = site.dynamicInvoker();
            int before = (int) invoker.invokeExact();
            site.setTarget(constant(int.class, 2));
            System.out.println(before + " " + (int) invoker.invokeExact());
        }
        System.out.println(lookup.revealDirect(size) + " " + reflectAs(java.lang.reflect.Method.class, sum));
        show("caller", lookup.findStatic(Class.class, "forName", methodType(Class.class, String.class)), "Show");
        Show.value("missing", () -> lookup.findStatic(self, "sum", methodType(void.class)));
        Show.value("not static", () -> lookup.findStatic(self, "toString", methodType(String.class)));
        Show.value("no field", () -> lookup.findGetter(self, "weight", int.class));
        Show.value("private", () -> publicLookup().findGetter(String.class, "hash", int.class));
    }
}
