// Classes that must not be defined, and the errors that say why.
// jars: asm
import org.objectweb.asm.ClassWriter;

public class Definitions extends Sandbox {
    void load(String name) {
        show(name, () -> Class.forName(name, true, this));
    }

    void supertypes() {
        type(ACC_PUBLIC | ACC_FINAL, "Final", OBJECT);
        type(INTERFACE, "Interface", OBJECT);
        type(ACC_ABSTRACT, "p/Hidden", OBJECT);
        type(INTERFACE & ~ACC_PUBLIC, "p/HiddenInterface", OBJECT);
        String[] superclasses = {"Final", "Interface", "p/Hidden", "Absent", "java/lang/AbstractStringBuilder",
            "jdk/internal/reflect/MagicAccessorImpl", "sun/nio/ch/SelectorImpl"};
        for (int i = 0; i < superclasses.length; i++) {
            type(ACC_PUBLIC, "Extends" + i, superclasses[i]);
            load("Extends" + i);
        }
        String[] interfaces = {"Final", "p/HiddenInterface", "Absent", "sun/nio/ch/Interruptible"};
        for (int i = 0; i < interfaces.length; i++) {
            type(ACC_PUBLIC, "Implements" + i, OBJECT, interfaces[i]);
            load("Implements" + i);
        }
    }

    void cycles() {
        type(ACC_PUBLIC, "Hen", "Egg");
        type(ACC_PUBLIC, "Egg", "Hen");
        type(INTERFACE, "Itself", OBJECT, "Itself");
        load("Hen");
        load("Egg");
        load("Itself");
    }

    void sealed() {
        ClassWriter base = type("s/Base"), shape = type(INTERFACE, "s/Shape", OBJECT);
        base.visitPermittedSubclass("s/Listed");
        base.visitPermittedSubclass("t/Elsewhere");
        shape.visitPermittedSubclass("s/Listed");
        type(ACC_PUBLIC, "s/Listed", "s/Base", "s/Shape");
        type(ACC_PUBLIC, "s/Unlisted", "s/Base");
        type(0, "t/Elsewhere", "s/Base");
        type(ACC_PUBLIC, "s/Circle", OBJECT, "s/Shape");
        type(INTERFACE, "s/Round", OBJECT, "s/Shape");
        for (String name : new String[] {"s.Listed", "s.Unlisted", "t.Elsewhere", "s.Circle", "s.Round"}) {
            load(name);
        }
    }

    void finalMethods() {
        answer(type("f/Open"), ACC_PUBLIC | ACC_FINAL, "");
        answer(type("f/Local"), ACC_FINAL, "");
        answer(type(ACC_PUBLIC, "g/Overrides", "f/Open"), ACC_PUBLIC, "");
        answer(type(ACC_PUBLIC, "g/Hides", "f/Open"), ACC_PRIVATE, "");
        answer(type(ACC_PUBLIC, "g/Unrelated", "f/Local"), ACC_PUBLIC, "");
        answer(type(ACC_PUBLIC, "f/Neighbour", "f/Local"), ACC_PUBLIC, "");
        for (String name : new String[] {"g.Overrides", "g.Hides", "g.Unrelated", "f.Neighbour"}) {
            load(name);
        }
    }

    void names() {
        type("Twice");
        type("java/lang/Mine");
        load("Twice");
        show("again", () -> define("Twice", bytes("Twice")));
        show("misnamed", () -> define("Other", bytes("Twice")));
        show("prohibited", () -> define(null, bytes("java.lang.Mine")));
        show("range", () -> defineClass("Twice", new byte[4], 2, 3));
        for (String name : new String[] {"[[LTwice;", "[LAbsent;", "[[I", "[V", "[", "[L;", "[LTwice", "int", "", "a..b",
                 "java/lang/String", "LTwice;", "a.Absent", "[".repeat(256) + "I"}) {
            load(name);
        }
    }

    public static void main(String[] arguments) {
        Definitions definitions = new Definitions();
        definitions.supertypes();
        definitions.cycles();
        definitions.sealed();
        definitions.finalMethods();
        definitions.names();
    }
}
