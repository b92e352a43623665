// Writes java.lang.ref.Reference into a folder, changed as in the newest updates: get calls a native method.
import java.nio.file.Files;
import java.nio.file.Path;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

public class NativeGet implements Opcodes {
    static final String NAME = "java/lang/ref/Reference";

    public static void main(String[] args) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(NAME).accept(new ClassVisitor(ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                if (name.equals("get0"))
                    return null;
                MethodVisitor method = super.visitMethod(access, name, type, generic, thrown);
                if (!name.equals("get"))
                    return method;
                method.visitVarInsn(ALOAD, 0);
                method.visitMethodInsn(INVOKEVIRTUAL, NAME, "get0", type, false);
                method.visitInsn(ARETURN);
                method.visitMaxs(0, 0);
                super.visitMethod(ACC_PRIVATE | ACC_NATIVE, "get0", type, null, null);
                return null;
            }
        }, 0);
        Path file = Path.of(args[0], NAME + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, writer.toByteArray());
    }
}
