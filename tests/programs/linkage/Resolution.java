// Symbolic references that do not resolve. Each is tried twice, since a failure must repeat.
// jars: asm
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

public class Resolution extends Sandbox {
    void attempt(String label, Consumer<MethodVisitor> body) {
        Action action = script(body);
        show(label, action);
        show(label, action);
    }

    void classes() {
        type(0, "p/Secret", OBJECT);
        type(ACC_PUBLIC | ACC_ABSTRACT, "Abstract", OBJECT);
        for (String name : new String[] {"Absent", "[[LAbsent;", "p/Secret", "[Lp/Secret;", "java/lang/StringLatin1",
                 "jdk/internal/misc/VM"}) {
            attempt(name, code -> {
                code.visitLdcInsn("");
                code.visitTypeInsn(INSTANCEOF, name);
            });
        }
        attempt("abstract", code -> code.visitTypeInsn(NEW, "Abstract"));
        attempt("cast", code -> {
            code.visitLdcInsn("");
            code.visitTypeInsn(CHECKCAST, "[LAbstract;");
        });
        Action late = script(code -> construct(code, "Late"));
        show("before it exists", late);
        type("Late");
        show("after it exists", late);
    }

    void fields() {
        ClassWriter holder = type("p/Fields");
        int[] kinds = {ACC_PUBLIC, ACC_PROTECTED, 0, ACC_PRIVATE, ACC_PUBLIC | ACC_FINAL};
        for (int i = 0; i < kinds.length; i++) {
            holder.visitField(kinds[i] | ACC_STATIC, "s" + i, "I", null, null);
        }
        holder.visitField(ACC_PUBLIC, "instance", "I", null, null);
        method(holder, ACC_PUBLIC | ACC_STATIC, "set", "()V", code -> {
            code.visitInsn(ICONST_1);
            code.visitFieldInsn(PUTSTATIC, "p/Fields", "s4", "I");
        });
        for (String name : new String[] {"s0", "s1", "s2", "s3", "s4", "instance", "absent"}) {
            attempt(name, code -> {
                code.visitInsn(ICONST_1);
                code.visitFieldInsn(PUTSTATIC, "p/Fields", name, "I");
            });
        }
        attempt("other type", code -> code.visitFieldInsn(GETSTATIC, "p/Fields", "s0", "J"));
        attempt("static as instance", code -> {
            construct(code, "p/Fields");
            code.visitFieldInsn(GETFIELD, "p/Fields", "s0", "I");
        });
        attempt("final later", code -> code.visitMethodInsn(INVOKESTATIC, "p/Fields", "set", "()V", false));
        attempt("injected", code -> {
            code.visitInsn(ACONST_NULL);
            code.visitFieldInsn(GETFIELD, "java/lang/ClassLoader", "loader_data", "J");
        });
    }

    void call(int opcode, String receiver, String named, boolean asInterface) {
        attempt(opcode + " " + named + " on " + receiver, code -> {
            construct(code, receiver);
            code.visitMethodInsn(opcode, named, "m", TO_STRING, asInterface);
        });
    }

    void methods() {
        type("None");
        answer(type("Instance"), ACC_PUBLIC, "");
        answer(type("Static"), ACC_PUBLIC | ACC_STATIC, "");
        answer(type("Private"), ACC_PRIVATE, "");
        answer(type("p/Protected"), ACC_PROTECTED, "");
        answer(type(INTERFACE, "Declares", OBJECT), ACC_PUBLIC | ACC_ABSTRACT, "");
        answer(type(INTERFACE, "Utility", OBJECT), ACC_PUBLIC | ACC_STATIC, "");
        answer(type(INTERFACE, "Left", OBJECT), ACC_PUBLIC, "");
        answer(type(INTERFACE, "Right", OBJECT), ACC_PUBLIC, "");
        answer(type(ACC_PUBLIC | ACC_ABSTRACT, "Partial", OBJECT), ACC_PUBLIC | ACC_ABSTRACT, "");
        type(ACC_PUBLIC, "Unfinished", "Partial");
        type(ACC_PUBLIC, "Lacks", OBJECT, "Declares");
        type(ACC_PUBLIC, "Both", OBJECT, "Left", "Right");
        answer(type(ACC_PUBLIC, "Shy", OBJECT, "Declares"), 0, "");
        for (String name : new String[] {"None", "Instance", "Static", "Private", "p/Protected", "Lacks", "Both"}) {
            call(INVOKEVIRTUAL, name, name, false);
        }
        call(INVOKEVIRTUAL, "Unfinished", "Partial", false);
        call(INVOKEVIRTUAL, "Lacks", "Declares", false);
        call(INVOKESTATIC, "None", "Instance", false);
        call(INVOKESTATIC, "None", "Static", true);
        call(INVOKESTATIC, "None", "Utility", false);
        call(INVOKEINTERFACE, "Instance", "Instance", true);
        call(INVOKEINTERFACE, "None", "Utility", true);
        call(INVOKEINTERFACE, "Instance", "Declares", true);
        call(INVOKEINTERFACE, "Lacks", "Declares", true);
        call(INVOKEINTERFACE, "Shy", "Declares", true);
        call(INVOKEINTERFACE, "Both", "Left", true);
    }

    /** The nearest method is out of sight, but one that it overrides is not. */
    void transitiveOverriding() {
        answer(type("p/Top"), ACC_PUBLIC, "top");
        answer(type(ACC_PUBLIC, "q/Middle", "p/Top"), 0, "middle");
        for (int each : new int[] {V1_6, V17}) {
            version = each;
            String name = "Bottom" + each;
            answer(type(ACC_PUBLIC, name, "q/Middle"), ACC_PUBLIC, "bottom");
            show(name, () -> loadClass("p.Top").getMethod("m").invoke(loadClass(name).getConstructor().newInstance()));
        }
    }

    void nests() {
        ClassWriter host = type("Host");
        host.visitNestMember("Member");
        answer(host, ACC_PRIVATE | ACC_STATIC, "secret");
        String[][] claims = {{"Member", "Host"}, {"Intruder", "Host"}, {"Orphan", "Absent"}, {"p/Foreigner", "Host"}};
        for (String[] claim : claims) {
            ClassWriter member = type(claim[0]);
            member.visitNestHost(claim[1]);
            method(member, ACC_PUBLIC | ACC_STATIC, "run", TO_STRING,
                code -> code.visitMethodInsn(INVOKESTATIC, "Host", "m", TO_STRING, false));
            String name = claim[0].replace('/', '.');
            show(name, () -> loadClass(name).getMethod("run").invoke(null));
            show(name, () -> loadClass(name).getNestHost());
        }
    }

    public static void main(String[] arguments) {
        Resolution resolution = new Resolution();
        resolution.classes();
        resolution.fields();
        resolution.methods();
        resolution.transitiveOverriding();
        resolution.nests();
    }
}
