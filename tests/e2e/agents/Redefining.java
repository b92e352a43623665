import com.sun.tools.attach.VirtualMachine;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Attaches itself from agent.jar, and changes classes that are in use. */
public class Redefining {
    static Instrumentation instrumentation;

    public static void agentmain(String arguments, Instrumentation given) {
        if (arguments.equals("fail")) throw new IllegalStateException();
        instrumentation = given;
    }

    static class Subject implements Supplier<String> {
        static String word() { return "aaaa"; }

        @Override
        public synchronized String get() {
            try {
                return String.valueOf(((Supplier<Integer>) () -> Integer.parseInt("aaaa")).get());
            } catch (NumberFormatException failure) {
                return failure.getMessage() + " aaaa " + 1e100 + " " + failure.getStackTrace()[3];
            }
        }

        /** Its frame outlives its code. */
        static String around(Callable<?> change) throws Exception {
            String before = word();
            change.call();
            int sum = 0;
            for (int i = 0; i < 50_000; i++) sum += word().charAt(0);
            return before + " aaaa " + sum;
        }
    }

    static class Bystander {
        static String word() { return "aaaa"; }
    }

    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER})
    @interface Tag {
        String[] value();
        Retention nested() default @Retention(RetentionPolicy.CLASS);
    }

    @Tag(value = {"aaaa", "x"}, nested = @Retention(RetentionPolicy.SOURCE))
    static class Tagged<@Tag("aaaa bound") T> implements @Tag("aaaa super") Cloneable {
        @Tag("aaaa field") Supplier<@Tag("aaaa argument") T> field;

        @Tag("aaaa method")
        void method(int plain, @Tag("aaaa parameter") T tagged) throws java.io.@Tag("aaaa thrown") IOException {}
    }

    static class Heir extends Tagged<String> {}

    static void showTags() throws Exception {
        Method method = Tagged.class.getDeclaredMethod("method", int.class, Object.class);
        System.out.println(Arrays.deepToString(new Object[] {
            Heir.class.getAnnotations(), Tagged.class.getAnnotatedInterfaces(), method.getAnnotations(),
            Tagged.class.getTypeParameters()[0].getAnnotations(), method.getParameterAnnotations(),
            method.getAnnotatedExceptionTypes(), method.toGenericString(), method.getParameters(),
            Tagged.class.getDeclaredField("field").getAnnotations(), Tagged.class.getDeclaredField("field").getAnnotatedType(),
            Tag.class.getMethod("nested").getDefaultValue()}));
    }

    static void tags() throws Exception {
        showTags();
        instrumentation.redefineClasses(saying(Tagged.class, "bbbb"));
        showTags();
        retransform((old, bytes) -> rewritten(replace(replace(bytes, "bbbb", "cccc"), "java/io/IOException", "java/lang/Throwable"),
                                              node -> node.methods.forEach(each -> each.visibleAnnotations = null)),
                    Tagged.class, Tag.class);
        showTags();
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static byte[] bytesOf(Class<?> subject) throws Exception {
        return subject.getResourceAsStream(subject.getName() + ".class").readAllBytes();
    }

    static ClassDefinition saying(Class<?> subject, String word) throws Exception {
        return new ClassDefinition(subject, replace(bytesOf(subject), "aaaa", word));
    }

    static Object retransform(BiFunction<Class<?>, byte[], byte[]> change, Class<?>... classes) throws Exception {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return old == null ? null : change.apply(old, bytes);
            }
        };
        instrumentation.addTransformer(transformer, true);
        instrumentation.retransformClasses(classes);
        return instrumentation.removeTransformer(transformer);
    }

    /** The constants come out in another order. */
    static byte[] rewritten(byte[] bytes, Consumer<ClassNode> change) {
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, 0);
        ClassWriter writer = new ClassWriter(0);
        change.accept(node);
        node.accept(writer);
        return writer.toByteArray();
    }

    static void showCalls(Supplier<String> subject, MethodHandle handle) throws Throwable {
        int sum = 0;
        for (int i = 0; i < 50_000; i++) sum += Subject.word().charAt(0);
        System.out.println(sum + " " + subject.get() + " " + (String) handle.invokeExact() + " "
                           + Subject.class.getDeclaredMethod("word").invoke(null));
    }

    static void changes() throws Throwable {
        Subject subject = new Subject();
        MethodHandle handle = MethodHandles.lookup().findStatic(Subject.class, "word", MethodType.methodType(String.class));
        showCalls(subject, handle);
        System.out.println(Subject.around(() -> retransform((old, bytes) -> replace(bytes, "aaaa", "bbbb"), Subject.class)));
        showCalls(subject, handle);
        System.out.println(Subject.around(() -> retransform((old, bytes) -> null, Subject.class)));
        instrumentation.redefineClasses(saying(Subject.class, "cccc"));
        showCalls(subject, handle);
        instrumentation.redefineClasses(saying(Bystander.class, "cccc"));
        retransform((old, bytes) -> replace(bytes, "cccc", "dddd"), Bystander.class);
        System.out.println(Bystander.word());
    }

    static void refuse(Class<?> subject, byte[] bytes) throws Exception {
        try {
            instrumentation.redefineClasses(saying(Bystander.class, "zzzz"), new ClassDefinition(subject, bytes));
        } catch (UnsupportedOperationException refusal) {
            System.out.println(refusal.getMessage() + " " + Bystander.word());
        } catch (Exception | LinkageError refusal) {
            System.out.println(refusal.getClass() + " " + Bystander.word());
        }
    }

    static void refuse(Consumer<ClassNode> change) throws Exception {
        refuse(Subject.class, rewritten(bytesOf(Subject.class), change));
    }

    static void refusals() throws Exception {
        refuse(node -> node.interfaces.clear());
        refuse(node -> node.access |= Opcodes.ACC_FINAL);
        refuse(node -> node.nestHostClass = null);
        refuse(node -> node.fields.add(new FieldNode(0, "more", "I", null, null)));
        refuse(node -> node.methods.add(new MethodNode(Opcodes.ACC_NATIVE, "more", "()V", null, null)));
        refuse(node -> node.methods.remove(1));
        refuse(node -> node.methods.get(1).access |= Opcodes.ACC_PUBLIC);
        refuse(node -> node.methods.get(1).instructions.insert(new InsnNode(Opcodes.POP)));
        refuse(Subject.class, bytesOf(Bystander.class));
        refuse(Subject.class, new byte[9]);
        refuse(int[].class, bytesOf(Subject.class));
        System.out.println(instrumentation.isModifiableClass(((Runnable) () -> {}).getClass()));
    }

    /** Object and Thread too, while other threads wait in them. */
    static void everything() throws Exception {
        Class<?>[] classes = Arrays.stream(instrumentation.getAllLoadedClasses()).filter(instrumentation::isModifiableClass)
            .filter(each -> each.getName().matches("java\\.(lang|util)\\.[^.]*|Redefining")).toArray(Class<?>[]::new);
        retransform((old, bytes) -> rewritten(bytes, node -> {}), classes);
        System.out.println(CompletableFuture.supplyAsync(() -> String.format("%,d %s", 1L << 40,
            IntStream.range(0, 20_000).mapToObj(Integer::toHexString).sorted().toList().hashCode())).get());
        Supplier<Object> here = () -> StackWalker.getInstance().walk(frames -> frames.findFirst());
        System.out.println(here.get());
        try {
            System.out.println(System.getProperty("absent").length());
        } catch (NullPointerException failure) {
            System.out.println(failure.getMessage());
        }
    }

    public static void main(String[] arguments) throws Throwable {
        VirtualMachine self = VirtualMachine.attach(String.valueOf(ProcessHandle.current().pid()));
        for (String[] agent : new String[][] {{"absent.jar", ""}, {"agent.jar", "fail"}, {"agent.jar", "go"}}) {
            try {
                self.loadAgent(agent[0], agent[1]);
            } catch (Exception failure) {
                System.out.println(failure.getClass());
            }
        }
        self.detach();
        changes();
        tags();
        refusals();
        everything();
    }
}
