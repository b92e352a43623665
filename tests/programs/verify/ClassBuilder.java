import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes class files, however wrong, and tells what the VM makes of them. */
final class ClassBuilder {
    static final int PUBLIC = 0x1, PRIVATE = 0x2, STATIC = 0x8, FINAL = 0x10, NATIVE = 0x100, INTERFACE = 0x200,
        ABSTRACT = 0x400;

    int magic = 0xcafebabe, minor, major, access = PUBLIC | 0x20, thisClass, superClass;
    final List<byte[]> interfaces = new ArrayList<>(), fields = new ArrayList<>(), methods = new ArrayList<>(),
        attributes = new ArrayList<>();
    private final ByteArrayOutputStream pool = new ByteArrayOutputStream();
    private final Map<String, Integer> texts = new HashMap<>();
    private int constantCount = 1;

    ClassBuilder(int major, String superName) {
        this.major = major;
        thisClass = type("T");
        superClass = type(superName);
    }

    ClassBuilder(int major) {
        this(major, "java/lang/Object");
    }

    /** An Integer takes two bytes, a Byte one and a Long four. A List is its size and its elements. */
    static byte[] pack(Object... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (Object part : parts) {
            if (part instanceof byte[] bytes) {
                out.writeBytes(bytes);
            } else if (part instanceof List<?> list) {
                out.writeBytes(pack(list.size(), pack(list.toArray())));
            } else {
                for (int i = part instanceof Long ? 3 : part instanceof Integer ? 1 : 0; i >= 0; i--)
                    out.write(((Number) part).intValue() >> 8 * i);
            }
        }
        return out.toByteArray();
    }

    int constant(int tag, Object... parts) {
        pool.writeBytes(pack((byte) tag, pack(parts)));
        int index = constantCount;
        constantCount += tag == 5 || tag == 6 ? 2 : 1;
        return index;
    }

    /** Each char is one byte, so that a text can be malformed. */
    int text(String text) {
        if (!texts.containsKey(text))
            texts.put(text, constant(1, text.length(), text.getBytes(StandardCharsets.ISO_8859_1)));
        return texts.get(text);
    }

    int type(String name) {
        return constant(7, text(name));
    }

    int nameAndType(String name, String descriptor) {
        return constant(12, text(name), text(descriptor));
    }

    int member(int tag, String holder, String name, String descriptor) {
        return constant(tag, type(holder), nameAndType(name, descriptor));
    }

    byte[] attribute(String name, Object... parts) {
        byte[] body = pack(parts);
        return pack(text(name), (long) body.length, body);
    }

    void add(byte[]... classAttributes) {
        attributes.addAll(List.of(classAttributes));
    }

    void field(int flags, String name, String descriptor, byte[]... fieldAttributes) {
        fields.add(pack(flags, text(name), text(descriptor), List.of(fieldAttributes)));
    }

    void method(int flags, String name, String descriptor, byte[]... methodAttributes) {
        methods.add(pack(flags, text(name), text(descriptor), List.of(methodAttributes)));
    }

    /** A Code attribute; see Assembler for the notation. */
    byte[] code(String source, byte[]... codeAttributes) {
        return new Assembler(this).assemble(source, codeAttributes);
    }

    byte[] bytes() {
        return pack((long) magic, minor, major, constantCount, pool.toByteArray(), access, thisClass, superClass,
                    interfaces, fields, methods, attributes);
    }

    /** Defines, verifies and initialises a class in a loader of its own. */
    static Class<?> link(String name, byte[] bytes) throws ClassNotFoundException {
        var loader = new ClassLoader(ClassBuilder.class.getClassLoader()) {
            Class<?> define() {
                return defineClass(name, bytes, 0, bytes.length);
            }
        };
        return Class.forName(loader.define().getName(), true, loader);
    }

    static String verdict(String name, byte[] bytes) {
        try {
            link(name, bytes);
            return "accepted";
        } catch (LinkageError | ClassNotFoundException | SecurityException refusal) {
            /* Updates of HotSpot differ in how they word a jump that leads further than any method reaches. */
            String farJump = "(?s).*(Illegal target of jump or branch \\(|at branch target -?\\d{5,}\\s).*";
            return refusal.toString().matches(farJump) ? "a jump too far" : printable(refusal.toString());
        }
    }

    private static String printable(String message) {
        char[] chars = message.toCharArray();
        for (int i = 0; i < chars.length; i++)
            if (chars[i] > '~' || (chars[i] < ' ' && chars[i] != '\n'))
                chars[i] = '?';
        return new String(chars);
    }
}
