// Prints the fields and methods of the class library, one a line: kind, class, name and descriptor.
// It reads the class files, since reflection hides the fields that matter most to a VM.
import java.io.PrintWriter;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

public class ListMembers {
    static final PrintWriter out = new PrintWriter(System.out);

    static void skip(ByteBuffer file, int bytes) {
        file.position(file.position() + bytes);
    }

    /** The texts of the constant pool, by index. */
    static String[] readTexts(ByteBuffer file) {
        String[] texts = new String[file.getChar()];
        for (int index = 1; index < texts.length; index++) {
            switch (file.get()) {
                case 1 -> {
                    byte[] text = new byte[file.getChar()];
                    file.get(text);
                    texts[index] = new String(text, StandardCharsets.ISO_8859_1);
                }
                case 5, 6 -> {
                    skip(file, 8);
                    index++;
                }
                case 7, 8, 16, 19, 20 -> skip(file, 2);
                case 15 -> skip(file, 3);
                default -> skip(file, 4);
            }
        }
        return texts;
    }

    static void list(String name, ByteBuffer file) {
        skip(file, 8);
        String[] texts = readTexts(file);
        skip(file, 6);
        skip(file, 2 * file.getChar());
        for (String kind : new String[] {"field", "method"}) {
            for (int members = file.getChar(); members > 0; members--) {
                out.println(String.join(" ", Modifier.isNative(file.getChar()) ? "native" : kind, name,
                                        texts[file.getChar()], texts[file.getChar()]));
                for (int attributes = file.getChar(); attributes > 0; attributes--) {
                    skip(file, 2);
                    skip(file, file.getInt());
                }
            }
        }
    }

    public static void main(String[] modules) throws Exception {
        for (String module : modules) {
            try (ModuleReader reader = ModuleFinder.ofSystem().find(module).orElseThrow().open()) {
                for (String file : reader.list().filter(each -> each.endsWith(".class")).toList())
                    list(file.substring(0, file.lastIndexOf('.')), reader.read(file).orElseThrow());
            }
        }
        out.flush();
    }
}
