import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.file.Path;

/** What the scenes share, in the part of the API that is the same in 21 and 25. The arguments are a library and scenes. */
class Native {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static Path library;
    static SymbolLookup own;

    static void play(Class<?> scenes, String[] args) throws Exception {
        library = Path.of(args[0]);
        for (int i = 1; i < args.length; i++) scenes.getDeclaredMethod(args[i]).invoke(null);
    }

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        if (own == null) own = SymbolLookup.libraryLookup(library, ARENA);
        return LINKER.downcallHandle(LINKER.defaultLookup().or(own).find(name).get(), descriptor, options);
    }

    static MemorySegment stub(Class<?> holder, String name, FunctionDescriptor descriptor) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(holder, name, descriptor.toMethodType()), descriptor, ARENA);
    }

    static MemorySegment text(String text) {
        return ARENA.allocate(text.length() + 1).copyFrom(MemorySegment.ofArray(text.getBytes()));
    }

    static String text(MemorySegment start) {
        StringBuilder text = new StringBuilder();
        start = start.reinterpret(Long.MAX_VALUE);
        for (byte next; (next = start.get(JAVA_BYTE, text.length())) != 0; ) text.append((char) next);
        return text.toString();
    }

    static void print(Object... values) {
        System.out.println(java.util.Arrays.deepToString(values));
    }
}
