import java.util.Arrays;
import java.util.List;

/** Class files that break one rule of the format each, in an old and in the newest version. */
public class Malformed {
    static final int STATIC = ClassBuilder.STATIC, NATIVE = ClassBuilder.NATIVE;
    static final int AN_INTERFACE = ClassBuilder.INTERFACE | ClassBuilder.ABSTRACT;
    static int version;
    static ClassBuilder b;

    /** Prints the verdict on the class built so far, and starts another. */
    static void judge(String title) {
        System.out.println(version + " " + title + ": " + ClassBuilder.verdict("T", b.bytes()));
        b = new ClassBuilder(version);
    }

    static void header() {
        b.magic = 0x504b0304;
        judge("magic");
        for (int[] numbers : new int[][] {{44, 0}, {62, 0}, {55, 3}, {56, 3}, {60, 65535}, {61, 65535}}) {
            b.major = numbers[0];
            b.minor = numbers[1];
            judge("version");
        }
        for (int access : new int[] {0x410, 0x200, 0x620, 0x2000, 0x8000}) {
            b.access = access;
            judge("access");
        }
        for (String name : List.of("Other", "[LT;", "a//b", "a.b", "a-b", "")) {
            b.thisClass = b.type(name);
            judge("name");
        }
        b.thisClass = b.text("T");
        judge("this class");
        b.superClass = 0;
        judge("no superclass");
        b.superClass = b.type("[I");
        judge("array superclass");
        b.access = AN_INTERFACE;
        b.superClass = b.type("java/lang/Number");
        judge("interface's superclass");
        for (int i = 0; i < 2; i++)
            b.interfaces.add(ClassBuilder.pack(b.type("java/lang/Runnable")));
        judge("interface twice");
        byte[] whole = b.bytes();
        for (int length : new int[] {0, 9, whole.length - 1, whole.length + 1})
            System.out.println(ClassBuilder.verdict(null, Arrays.copyOf(whole, length)));
    }

    static void constants() {
        for (int tag : new int[] {0, 2, 7, 8, 16, 19, 21}) {
            b.constant(tag, 2);
            judge("tag");
        }
        for (String text : List.of("\0", "\200", "\300\200", "\301\201", "\340\200\200", "\342\202", "\360\237\230\200")) {
            b.text("eight or more " + text);
            judge("text");
        }
        for (int kind = 0; kind <= 10; kind++) {
            b.constant(15, (byte) kind, b.member(10, "T", "<init>", "()V"));
            judge("method handle");
        }
        for (String member : List.of("9 f ()V", "10 m I", "10 <clinit> ()V", "11 <init> ()I", "10 a<b ()V", "9 a;b I")) {
            String[] parts = member.split(" ");
            b.member(Integer.parseInt(parts[0]), "T", parts[1], parts[2]);
            judge("member");
        }
        b.nameAndType("", "I");
        judge("empty name");
        b.constant(18, 0, b.nameAndType("m", "()V"));
        judge("no bootstrap methods");
        b.constant(17, 0, b.nameAndType("c", "I"));
        b.add(b.attribute("BootstrapMethods", 0));
        judge("too few bootstrap methods");
    }

    static void members() {
        for (String type : List.of("V", "L;", "La.b;", "La", "II", "[", "[".repeat(256) + "I")) {
            b.field(0, "f", type);
            judge("field type");
        }
        for (String type : List.of("(V)V", "()", "()VV", "(", "(" + "J".repeat(128) + ")V")) {
            b.method(NATIVE, "m", type);
            judge("method type");
        }
        for (int access : new int[] {0x3, 0x50, 0x9, 0x408, 0x421, 0xc01, 0x402}) {
            for (int classAccess : new int[] {ClassBuilder.ABSTRACT, AN_INTERFACE}) {
                b.access = classAccess;
                b.field(access, "f", "I");
                judge("field access");
                b.access = classAccess;
                b.method(access, "m", "()V");
                judge("method access");
            }
        }
        for (String type : List.of("J", "Ljava/lang/Object;", "[I")) {
            b.field(STATIC, "f", type, b.attribute("ConstantValue", b.constant(3, 1L)));
            judge("constant value");
        }
        for (int i = 0; i < 2; i++)
            b.method(NATIVE, "m", "(Ljava/lang/String;)V");
        judge("method twice");
        b.method(0, "<clinit>", "()V", b.code("return"));
        judge("<clinit>");
        b.method(NATIVE, "m", "()V", b.code("return"));
        judge("native with code");
        b.method(0, "m", "(J)V", b.code("locals:2 return"));
        judge("few locals");
        b.method(0, "m", "()V", b.code("stack:0"));
        judge("empty code");
        b.method(0, "m", "()V", b.code("a: return try:a,a,a"));
        judge("empty try");
    }

    static void attributes() {
        String names = "Code Exceptions MethodParameters Signature Synthetic Deprecated ConstantValue SourceFile "
            + "InnerClasses EnclosingMethod NestHost NestMembers Record PermittedSubclasses BootstrapMethods "
            + "RuntimeVisibleAnnotations AnnotationDefault LineNumberTable LocalVariableTable StackMapTable";
        for (String name : names.split(" ")) {
            for (Object[] body : new Object[][] {{0}, {1, 1}}) {
                b.add(b.attribute(name, body), b.attribute(name, body));
                judge(name + " of a class");
                b.field(STATIC, "f", "I", b.attribute(name, body), b.attribute(name, body));
                judge(name + " of a field");
                b.method(0, "m", "()V", b.code("return"), b.attribute(name, body), b.attribute(name, body));
                judge(name + " of a method");
                b.method(0, "m", "()V", b.code("return", b.attribute(name, body), b.attribute(name, body)));
                judge(name + " of code");
            }
        }
        for (int[] local : new int[][] {{0, 4, 0}, {4, 0, 0}, {0, 5, 0}, {1, 3, 0}, {0, 2, 0}, {0, 4, 5}}) {
            byte[] entry = ClassBuilder.pack(local[0], local[1], b.text("x"), b.text("J"), local[2]);
            b.method(0, "m", "()V", b.code("sipush s:0 return", b.attribute("LocalVariableTable", 1, entry)));
            judge("local variable");
        }
        byte[] inner = ClassBuilder.pack(b.type("T$A"), b.thisClass, b.text("A"), 0);
        b.add(b.attribute("InnerClasses", 2, inner, inner));
        judge("inner class twice");
    }

    public static void main(String[] args) {
        for (int each : new int[] {46, 61}) {
            version = each;
            b = new ClassBuilder(version);
            header();
            constants();
            members();
            attributes();
        }
    }
}
