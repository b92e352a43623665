// Two loaders that each have a class Token, and the ways in which the VM keeps them from mixing the two up.
// jars: asm
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

public class Constraints implements Opcodes {
    static final String TAKES_TOKENS = "(I[LToken;)V";

    static Sandbox.Action use(String way, Sandbox child) {
        switch (way) {
            case "field":
                return child.script(code -> code.visitFieldInsn(GETSTATIC, "Service", "token", "LToken;"));
            case "method":
                return child.script(code -> code.visitMethodInsn(INVOKESTATIC, "Service", "make", "()LToken;", false));
            case "override":
                Sandbox.method(child.type(ACC_PUBLIC, "User", "Service"), ACC_PUBLIC, "take", TAKES_TOKENS, code -> {});
                return () -> Class.forName("User", true, child);
            default:
                ClassWriter user = child.type(ACC_PUBLIC, "User", Sandbox.OBJECT, "Taker");
                Sandbox.method(user, ACC_PUBLIC, "take", TAKES_TOKENS, code -> {});
                return () -> Class.forName("User", true, child);
        }
    }

    public static void main(String[] arguments) {
        for (String way : new String[] {"field", "method", "override", "interface"}) {
            for (String order : new String[] {"pcu", "puc", "cup", "upc"}) {
                Sandbox parent = new Sandbox("parent", null), child = new Sandbox("child", parent);
                parent.type("Token");
                child.type("Token");
                ClassWriter service = parent.type("Service");
                service.visitField(ACC_PUBLIC | ACC_STATIC, "token", "LToken;", null, null);
                Sandbox.method(service, ACC_PUBLIC | ACC_STATIC, "make", "()LToken;", code -> code.visitInsn(ACONST_NULL));
                Sandbox.method(service, ACC_PUBLIC, "take", TAKES_TOKENS, code -> {});
                Sandbox.method(parent.type(Sandbox.INTERFACE, "Taker", Sandbox.OBJECT), ACC_PUBLIC | ACC_ABSTRACT, "take",
                    TAKES_TOKENS, null);
                for (char step : order.toCharArray()) {
                    Sandbox.show(way + " " + order + " " + step,
                        step == 'u' ? use(way, child) : () -> Class.forName("Token", false, step == 'p' ? parent : child));
                }
            }
        }
    }
}
