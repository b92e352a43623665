// A class loader whose classes are assembled on the spot, since javac refuses to make classes that do not link.
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

class Sandbox extends ClassLoader implements Opcodes {
    static final String OBJECT = "java/lang/Object";
    static final String TO_STRING = "()Ljava/lang/String;";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    interface Action {
        Object run() throws Throwable;
    }

    private final Map<String, ClassWriter> classes = new HashMap<>();
    private int scripts;
    int version = V17;

    Sandbox(String name, ClassLoader parent) {
        super(name, parent);
    }

    Sandbox() {
        this("sandbox", null);
    }

    /** Starts a class, with a public constructor unless it is an interface. */
    ClassWriter type(int access, String name, String superclass, String... interfaces) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(version, access, name, null, superclass, interfaces);
        classes.put(name.replace('/', '.'), writer);
        if ((access & ACC_INTERFACE) == 0) {
            method(writer, ACC_PUBLIC, "<init>", "()V", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, superclass, "<init>", "()V", false);
            });
        }
        return writer;
    }

    ClassWriter type(String name) {
        return type(ACC_PUBLIC, name, OBJECT);
    }

    static void method(ClassWriter writer, int access, String name, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
        if ((access & ACC_ABSTRACT) == 0) {
            body.accept(code);
            code.visitInsn(descriptor.endsWith("V") ? RETURN : ARETURN);
            code.visitMaxs(0, 0);
        }
    }

    /** Adds `String m()`. */
    static void answer(ClassWriter writer, int access, String text) {
        method(writer, access, "m", TO_STRING, code -> code.visitLdcInsn(text));
    }

    static void construct(MethodVisitor code, String name) {
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    /** A static method in a class of its own. */
    Action script(Consumer<MethodVisitor> body) {
        String name = "Script" + scripts++;
        method(type(name), ACC_PUBLIC | ACC_STATIC, "run", "()V", body);
        return () -> loadClass(name).getMethod("run").invoke(null);
    }

    byte[] bytes(String name) {
        return classes.get(name).toByteArray();
    }

    Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** Its own classes hide its parent's. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        return classes.containsKey(name) ? define(name, bytes(name)) : super.loadClass(name, resolve);
    }

    static Object outcome(Action action) {
        try {
            return action.run();
        } catch (InvocationTargetException wrapper) {
            return wrapper.getCause();
        } catch (Throwable thrown) {
            return thrown;
        }
    }

    static void show(String label, Action action) {
        Object outcome = outcome(action);
        String cause = outcome instanceof Throwable thrown ? ", cause " + thrown.getCause() : "";
        System.out.println(label + ": " + (outcome + cause).replaceAll("@(0x)?[0-9a-f]{3,}", "@"));
    }
}
