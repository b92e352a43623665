// Prints "MODULE LOADER CLASS NAME DESCRIPTOR KIND" for each native method of the JDK that runs it, and for each other
// method of the classes that its arguments name. It reads class files, so that nothing has to be loaded.
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;

public class ListNatives {
    static final int VARARGS = 0x80;
    static final Set<String> HANDLES = Set.of("java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle");

    static String[] readTexts(DataInputStream in) throws IOException {
        String[] texts = new String[in.readUnsignedShort()];
        for (int i = 1; i < texts.length; i++) {
            switch (in.readByte()) {
                case 1 -> texts[i] = in.readUTF();
                case 7, 8, 16, 19, 20 -> in.skipBytes(2);
                case 15 -> in.skipBytes(3);
                case 5, 6 -> {
                    in.skipBytes(8);
                    i++;
                }
                default -> in.skipBytes(4);
            }
        }
        return texts;
    }

    static void list(String place, String holder, DataInputStream in, boolean wantsAll) throws IOException {
        in.skipBytes(8);
        String[] texts = readTexts(in);
        in.skipBytes(6);
        in.skipBytes(2 * in.readUnsignedShort());
        for (boolean areMethods : List.of(false, true)) {
            for (int members = in.readUnsignedShort(); members > 0; members--) {
                int access = in.readUnsignedShort();
                String name = texts[in.readUnsignedShort()], descriptor = texts[in.readUnsignedShort()];
                for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                    in.skipBytes(2);
                    in.skipBytes(in.readInt());
                }
                // The VM links a signature-polymorphic method at each call site.
                String kind = !Modifier.isNative(access) ? "bytecode"
                        : HANDLES.contains(holder) && (access & VARARGS) != 0 ? "polymorphic" : "native";
                if (areMethods && (wantsAll || Modifier.isNative(access)))
                    System.out.println(String.join(" ", place, holder, name, descriptor, kind));
            }
        }
    }

    static String loaderOf(String module) {
        ClassLoader loader = ModuleLayer.boot().findLoader(module);
        return loader == null ? "boot" : loader.getName();
    }

    public static void main(String[] args) throws IOException {
        Set<String> wanted = Set.of(args);
        for (ModuleReference module : ModuleFinder.ofSystem().findAll()) {
            String name = module.descriptor().name(), place = name + " " + loaderOf(name);
            try (ModuleReader reader = module.open()) {
                for (String file : reader.list().filter(each -> each.endsWith(".class")).toList()) {
                    String holder = file.substring(0, file.length() - ".class".length());
                    try (InputStream in = reader.open(file).orElseThrow()) {
                        list(place, holder, new DataInputStream(new ByteArrayInputStream(in.readAllBytes())),
                             wanted.contains(holder));
                    }
                }
            }
        }
    }
}
