import static java.lang.foreign.FunctionDescriptor.of;
import static java.lang.foreign.FunctionDescriptor.ofVoid;
import static java.lang.foreign.MemoryLayout.*;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;

/** Downcalls, upcalls and symbols. */
public class Calls extends Native {
    public static void main(String[] args) throws Exception {
        play(Calls.class, args);
    }

    static void symbols() {
        print(LINKER.defaultLookup().find("strlen").isPresent(), LINKER.defaultLookup().find("keep").isPresent());
        print(SymbolLookup.loaderLookup().find("keep").isPresent());
        SymbolLookup closed;
        try (Arena arena = Arena.ofConfined()) {
            closed = SymbolLookup.libraryLookup(library, arena);
            print(closed.find("keep").isPresent(), closed.find("absent").isPresent());
            SymbolLookup.libraryLookup("libabsent.so", arena);
        } catch (IllegalArgumentException e) {
            print(e);
        }
        System.load(library.toString());
        print(SymbolLookup.loaderLookup().find("keep").isPresent());
    }

    static void variadic() throws Throwable {
        Random random = new Random(1);
        for (int count : new int[] {0, 3, 30}) {
            MemorySegment line = ARENA.allocate(1000);
            StringBuilder format = new StringBuilder("=");
            FunctionDescriptor descriptor = of(JAVA_INT, ADDRESS, ADDRESS);
            List<Object> values = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                int kind = random.nextInt(5) % 4;
                format.append(List.of(" %g", " %d", " %ld", " %s").get(kind));
                descriptor = descriptor.appendArgumentLayouts(List.of(JAVA_DOUBLE, JAVA_INT, JAVA_LONG, ADDRESS).get(kind));
                values.add(List.of(random.nextDouble(), random.nextInt(), random.nextLong(), text("s" + i)).get(kind));
            }
            values.addAll(0, List.of(line, text(format.toString())));
            print(function("sprintf", descriptor, Linker.Option.firstVariadicArg(2)).invokeWithArguments(values), text(line));
        }
    }

    static MemorySegment echo(MemorySegment struct) {
        print(struct.asSlice(0, 12).toArray(JAVA_INT));
        return struct;
    }

    static void structs() throws Throwable {
        Map<String, MemoryLayout> layouts = new TreeMap<>(Map.of(
                "integers", structLayout(JAVA_LONG, JAVA_LONG),
                "vectors", structLayout(JAVA_DOUBLE, JAVA_FLOAT, JAVA_FLOAT),
                "mixed", structLayout(JAVA_DOUBLE, JAVA_INT, paddingLayout(4)),
                "large", structLayout(sequenceLayout(5, JAVA_LONG))));
        for (String name : layouts.keySet()) {
            MemoryLayout layout = layouts.get(name);
            MemorySegment struct = ARENA.allocate(layout);
            for (int i = 0; i < layout.byteSize() / 4; i++) struct.setAtIndex(JAVA_FLOAT, i, i + 1);
            MemorySegment result = (MemorySegment) function("relay_" + name, of(layout, ADDRESS, layout))
                    .invoke(ARENA, stub(Calls.class, "echo", of(layout, layout)), struct);
            print(name, result.asSlice(0, layout.byteSize() - (name.equals("mixed") ? 4 : 0)).toArray(JAVA_INT));
        }
    }

    static double show(Object... values) {
        print(values);
        return -0.25;
    }

    static void many() throws Throwable {
        FunctionDescriptor descriptor = of(JAVA_DOUBLE);
        MemoryLayout[] integers = {JAVA_BYTE, JAVA_SHORT, JAVA_CHAR, JAVA_INT, JAVA_LONG, JAVA_BOOLEAN, JAVA_BYTE,
            JAVA_LONG, JAVA_INT, JAVA_SHORT};
        for (int i = 0; i < integers.length; i++)
            descriptor = descriptor.appendArgumentLayouts(integers[i], i % 2 == 0 ? JAVA_FLOAT : JAVA_DOUBLE);
        MethodHandle show = MethodHandles.lookup().findStatic(Calls.class, "show", MethodType.methodType(double.class, Object[].class));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stub = LINKER.upcallStub(show.asType(descriptor.toMethodType()), descriptor, arena);
            print(function("relay_many", of(JAVA_DOUBLE, ADDRESS)).invoke(stub));
        }
    }

    static void errno() throws Throwable {
        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        MethodHandle chdir = function("chdir", of(JAVA_INT, ADDRESS), Linker.Option.captureCallState("errno"));
        for (String path : List.of("absent", library.toString())) {
            print(chdir.invoke(state, text(path)), state.get(JAVA_INT, 0));
            print(text((MemorySegment) function("strerror", of(ADDRESS, JAVA_INT)).invoke(state.get(JAVA_INT, 0))));
        }
    }

    static MethodHandle abs;
    static List<String> callers;

    static int compare(MemorySegment left, MemorySegment right) throws Throwable {
        if (callers == null) {
            callers = Arrays.stream(new Error().getStackTrace()).limit(2).map(StackTraceElement::getMethodName).toList();
            System.gc();
        }
        return (int) abs.invokeExact(left.get(JAVA_INT, 0)) - (int) abs.invokeExact(right.get(JAVA_INT, 0));
    }

    static void sorting() throws Throwable {
        abs = function("abs", of(JAVA_INT, JAVA_INT));
        AddressLayout pointer = ADDRESS.withTargetLayout(JAVA_INT);
        FunctionDescriptor descriptor = of(JAVA_INT, pointer, pointer);
        MethodHandle compare = MethodHandles.lookup().findStatic(Calls.class, "compare", descriptor.toMethodType());
        MemorySegment numbers = ARENA.allocate(400, 4).copyFrom(MemorySegment.ofArray(new Random(2).ints(100, -999, 999).toArray()));
        function("qsort", ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                .invoke(numbers, 100, 4, LINKER.upcallStub(MethodHandles.catchException(compare, Throwable.class,
                        MethodHandles.empty(MethodType.methodType(int.class, Throwable.class))), descriptor, ARENA));
        print(callers, numbers.toArray(JAVA_INT));
    }

    /** From JDK 22 on. */
    static void critical() throws Throwable {
        Linker.Option critical = (Linker.Option) Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true);
        MethodHandle move = function("memmove", ofVoid(ADDRESS, ADDRESS, JAVA_LONG), critical);
        short[] numbers = {1, 2, 3, 4, 5, 6};
        MemorySegment heap = MemorySegment.ofArray(numbers);
        move.invoke(heap.asSlice(4), heap.asSlice(2), 6);
        move.invoke(heap, text("a"), 2);
        int[] state = {0};
        function("close", of(JAVA_INT, JAVA_INT), critical, Linker.Option.captureCallState("errno")).invoke(MemorySegment.ofArray(state), -1);
        print(numbers, state);
    }

    /** With one carrier, whose thread all of them see. */
    static void virtual() throws Throwable {
        MethodHandle id = function("gettid", of(JAVA_INT)), sleep = function("usleep", of(JAVA_INT, JAVA_INT));
        Set<Object> ids = new HashSet<>(Set.of(id.invoke()));
        for (int i = 0; i < 5; i++)
            Thread.startVirtualThread(() -> {
                try {
                    sleep.invoke(3000);
                    Thread.yield();
                    ids.add(id.invoke());
                } catch (Throwable e) {
                    throw new Error(e);
                }
            }).join();
        print(ids.size());
    }

    static void nothing() {}

    static void stranger() throws Throwable {
        function("call_from_own_thread", ofVoid(ADDRESS)).invoke(stub(Calls.class, "nothing", ofVoid()));
    }

    static void fail() {
        throw new IllegalStateException("in an upcall");
    }

    static void throwing() throws Throwable {
        LINKER.downcallHandle(stub(Calls.class, "fail", ofVoid()), ofVoid()).invoke();
    }
}
