// jars: asm
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.*;
import java.util.function.Consumer;
import org.objectweb.asm.*;

/** What only other compilers write: far jumps, dynamic constants, narrowing stores and returns, unpaired monitors. */
public class RareBytecode {
    static final String SELF = "RareBytecode";
    static final String BOOTSTRAP = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;"
        + "[Ljava/lang/Object;)Ljava/lang/Object;";
    static boolean flag;
    static byte small;
    static int classes, links;

    static Object link(MethodHandles.Lookup lookup, String name, Object type, Object... arguments) {
        links++;
        return switch (name) {
            case "wide" -> 1L << 40;
            case "none" -> null;
            case "site" -> new ConstantCallSite(MethodHandles.constant(Object.class, java.util.Arrays.toString(arguments)));
            default -> throw new IllegalStateException(name);
        };
    }

    /** Defines a method with this body and return type, and calls it twice. */
    static void run(String label, int version, String returns, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_SUPER, "Rare" + classes++, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "run", "()" + returns, null, null);
        body.accept(code);
        code.visitInsn(Type.getType(returns).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
        var method = MethodHandles.lookup().defineClass(writer.toByteArray()).getDeclaredMethod("run");
        for (int call = 0; call < 2; call++) {
            try {
                System.out.println(label + ": " + method.invoke(null) + " " + links);
            } catch (java.lang.reflect.InvocationTargetException e) {
                System.out.println(label + ": " + e.getCause().getClass() + " " + links);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        String object = "Ljava/lang/Object;";
        Handle link = new Handle(H_INVOKESTATIC, SELF, "link", BOOTSTRAP, false);
        for (int jump : new int[] {GOTO, JSR}) {
            run("far jump", V1_4, "I", code -> {
                Label far = new Label();
                code.visitJumpInsn(jump, far);
                for (int i = 0; i < 33_000; i++) code.visitInsn(NOP);
                code.visitInsn(ICONST_1);
                code.visitInsn(IRETURN);
                code.visitLabel(far);
                if (jump == GOTO) {
                    code.visitInsn(ICONST_2);
                } else {
                    code.visitVarInsn(ASTORE, 0);
                    code.visitVarInsn(RET, 0);
                }
            });
                }
        for (String narrow : new String[] {"Z", "B", "C", "S"}) {
            run("return " + narrow, V11, narrow, code -> code.visitLdcInsn(0x10042 | (narrow == "C" ? 0 : 0x8080)));
        }
        for (String[] field : new String[][] {{"flag", "Z"}, {"small", "B"}}) {
            run("store " + field[1], V11, "I", code -> {
                code.visitIntInsn(SIPUSH, 0x182);
                code.visitFieldInsn(PUTSTATIC, SELF, field[0], field[1]);
                code.visitFieldInsn(GETSTATIC, SELF, field[0], field[1]);
            });
        }
        run("boolean element", V11, "I", code -> {
            code.visitInsn(ICONST_1);
            code.visitIntInsn(NEWARRAY, T_BOOLEAN);
            for (int each : new int[] {ICONST_0, DUP2, ICONST_3, BASTORE, BALOAD}) code.visitInsn(each);
        });
        for (int monitor : new int[] {MONITORENTER, MONITOREXIT}) {
            run("unpaired monitor", V11, "V", code -> {
                code.visitLdcInsn("lock" + monitor);
                code.visitInsn(monitor);
            });
        }
        run("monitors out of order", V11, "V", code -> {
            for (int monitor : new int[] {MONITORENTER, MONITOREXIT}) {
                for (String lock : new String[] {"first", "second"}) {
                    code.visitLdcInsn(lock);
                    code.visitInsn(monitor);
                }
            }
        });
        run("method type", V11, object, code -> code.visitLdcInsn(Type.getMethodType("(IJ)[Ljava/lang/String;")));
        run("method handle", V11, object,
            code -> code.visitLdcInsn(new Handle(H_GETSTATIC, SELF, "small", "B", false)));
        run("missing handle", V11, object,
            code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, SELF, "no", "()V", false)));
        run("wide constant", V11, "J", code -> code.visitLdcInsn(new ConstantDynamic("wide", "J", link)));
        run("null constant", V11, object, code -> code.visitLdcInsn(new ConstantDynamic("none", object, link)));
        run("failing constant", V11, object, code -> code.visitLdcInsn(new ConstantDynamic("fails", object, link)));
        run("call site", V11, object,
            code
            -> code.visitInvokeDynamicInsn("site", "()" + object, link, 1, 2L, 3f, 4.0, "five", Type.getType("[I"),
                new ConstantDynamic("wide", "J", link)));
        run("failing site", V11, object, code -> code.visitInvokeDynamicInsn("fails", "()" + object, link));
        run("site of the wrong type", V11, "I", code -> code.visitInvokeDynamicInsn("site", "()I", link));
    }
}
