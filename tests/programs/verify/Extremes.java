import java.lang.reflect.InvocationTargetException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Methods that pass verification, at the limits of the class file format or with what verification does not check. */
public class Extremes {
    static final String NEW_OBJECT = "new class:java/lang/Object dup invokespecial method:java/lang/Object.<init>.()V ";

    static String each(int count, IntFunction<String> words) {
        return String.join("", IntStream.range(0, count).mapToObj(words).toList());
    }

    static String outcome(int version, String source) throws ReflectiveOperationException {
        ClassBuilder builder = new ClassBuilder(version);
        builder.method(ClassBuilder.PUBLIC | ClassBuilder.STATIC, "m", "(I)I", builder.code(source));
        builder.method(ClassBuilder.STATIC, "wide", "(" + "I".repeat(255) + ")I", builder.code("locals:255 iload 254 ireturn"));
        try {
            return "returned " + ClassBuilder.link("T", builder.bytes()).getMethod("m", int.class).invoke(null, 3);
        } catch (InvocationTargetException thrown) {
            return thrown.getCause().getClass().getName();
        }
    }

    static void show(String what, int version, String source) throws ReflectiveOperationException {
        System.out.println(what + ": " + outcome(version, source));
    }

    /** For what lies beyond a limit of reprise's own, which must be refused in good order. */
    static void mayBeRefused(String what, String source) throws ReflectiveOperationException {
        System.out.println(what + ": " + outcome(49, source).matches("returned 3|java.lang.VerifyError"));
    }

    /** Each subroutine calls the next twice, but only if the argument is zero. */
    static String nestedSubroutines(int depth) {
        return "locals:99 jsr to:s0 iload_0 ireturn "
            + each(depth, i -> "s%d: astore %d iload_0 ifne to:r%d jsr to:s%d jsr to:s%d r%d: ret %d ".formatted(i, i + 1, i, i + 1, i + 1, i, i + 1))
            + "s" + depth + ": astore 98 ret 98";
    }

    static void sizes() throws ReflectiveOperationException {
        show("declared limits", 49, "stack:30000 locals:30000 iload_0 ireturn");
        show("a high local", 52, "locals:60001 " + NEW_OBJECT + "wide astore s:60000 invokestatic method:java/lang/System.gc.()V "
            + "wide aload s:60000 instanceof class:java/lang/Object ireturn");
        show("a deep stack", 52, "stack:2000 " + "iload_0 ".repeat(2000) + "iadd ".repeat(1999) + "ireturn");
        show("255 arguments", 52, "stack:255 " + each(255, i -> "sipush s:" + i + " ")
            + "invokestatic method:T.wide.(" + "I".repeat(255) + ")I ireturn");
        show("255 dimensions", 52, "stack:255 " + "iconst_1 ".repeat(255) + "multianewarray class:" + "[".repeat(255) + "I 255 arraylength ireturn");
        show("many handlers", 49, "a: iload_0 iconst_0 idiv ireturn b: pop iload_0 ireturn " + "try:a,b,b,java/lang/Error ".repeat(500) + "try:a,b,b");
        show("the last keys", 49, "iload_0 tableswitch pad far:a w:2147483646 w:2147483647 far:b far:b a: iconst_1 ireturn b: iconst_2 ireturn");
        show("no keys", 49, "iload_0 lookupswitch pad far:a w:0 a: iconst_1 ireturn");
        show("nested subroutines", 49, nestedSubroutines(7));
        mayBeRefused("the highest local", "locals:65535 iload_0 wide istore s:65534 wide iload s:65534 ireturn");
        mayBeRefused("deeply nested subroutines", nestedSubroutines(30));
        mayBeRefused("subroutines with many handlers", nestedSubroutines(10) + " x: aconst_null y: athrow" + " try:x,y,y".repeat(3000));
    }

    static void subroutines() throws ReflectiveOperationException {
        show("the next instruction", 49, "jsr to:a a: pop iload_0 ireturn");
        show("one after a jsr that never returns", 49, "jsr to:a b: astore_1 iinc 0 1 ret 1 a: pop jsr to:b iload_0 ireturn");
        show("two levels at once", 49, "jsr to:a iload_0 ireturn a: astore_1 jsr to:b iconst_0 ireturn b: astore_2 ret 1");
        show("left by a loop", 49, "l: iinc 0 255 jsr to:a iload_0 ireturn a: astore_1 iload_0 ifgt to:l ret 1");
        show("left by a handler", 49, "s: jsr to:a iload_0 ireturn a: astore_1 aconst_null athrow e: pop bipush 9 ireturn try:s,e,e");
    }

    static void unchecked() throws ReflectiveOperationException {
        for (int version : new int[] {49, 52}) {
            show("a lock that is kept", version, NEW_OBJECT + "monitorenter iload_0 ireturn");
            show("a lock that was not taken", version, NEW_OBJECT + "monitorexit iload_0 ireturn");
            show("locks left out of order", version, NEW_OBJECT + "dup monitorenter " + NEW_OBJECT + "dup monitorenter swap monitorexit monitorexit iload_0 ireturn");
            show("not the interface", version, NEW_OBJECT + "invokeinterface imethod:java/util/List.size.()I 1 0 ireturn");
            show("an array as an interface", version, "iload_0 newarray 10 invokeinterface imethod:java/lang/Cloneable.hashCode.()I 1 0 pop iload_0 ireturn");
            show("an interface as an argument", version, NEW_OBJECT + "invokestatic method:java/util/Collections.max.(Ljava/util/Collection;)Ljava/lang/Object; pop iload_0 ireturn");
            show("an array of an interface", version, "iconst_1 anewarray class:java/lang/Runnable iconst_0 " + NEW_OBJECT + "aastore iload_0 ireturn");
            show("null as any array", version, "aconst_null iconst_0 aaload iconst_0 baload ireturn");
            show("an abstract class", version, "new class:java/lang/Number pop iload_0 ireturn");
            show("a class without a constructor", version, "new class:java/lang/Class pop iload_0 ireturn");
            show("a field as a static one", version, "getstatic field:java/awt/Point.x.I ireturn");
            show("a static method on an object", version, "ldc_w text:x iload_0 invokevirtual method:java/lang/String.valueOf.(I)Ljava/lang/String; pop iload_0 ireturn");
            show("negative inner lengths", version, "iconst_0 iconst_m1 multianewarray class:[[I 2 arraylength ireturn");
        }
        show("a lock on an unfinished object", 52, "new class:java/lang/Object dup monitorenter monitorexit iload_0 ireturn");
        show("a reference that a stack map forgets", 52, NEW_OBJECT + "iload_0 ifeq to:a pop iload_0 a: map:I|- invokestatic method:java/lang/System.gc.()V iload_0 ireturn");
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        sizes();
        subroutines();
        unchecked();
    }
}
