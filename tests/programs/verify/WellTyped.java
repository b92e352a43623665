import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/**
 * Runs random methods that pass verification but that no compiler would write: operands stay on the stack across jumps,
 * loops and subroutines, and locals change their types. Arguments: how many, the seed, and how often to call each.
 */
public class WellTyped {
    /* What it pops, what it pushes, and the code. L is a string or null, and # a small number. */
    static final List<String[]> OPERATIONS = Arrays.stream("""
        II I iadd|II I isub|II I imul|II I iand|II I ior|II I ixor|II I ishl|II I ishr|II I iushr|I I ineg|II I idiv
        II I iconst_1 ior idiv|II I iconst_1 ior irem|I I bipush # irem|I I iconst_m1 idiv|JJ J lrem|JJ J ladd|JJ J lsub
        JJ J lmul|JJ J land|JJ J lor|JJ J lxor|JI J lshl|JI J lshr|JI J lushr|J J lneg|JJ J lconst_1 lor ldiv|JJ I lcmp
        FF F fadd|FF F fsub|FF F fmul|FF F fdiv|FF F frem|F F fneg|FF I fcmpl|FF I fcmpg|DD D dadd|DD D dsub|DD D dmul
        DD D ddiv|DD D drem|D D dneg|DD I dcmpl|DD I dcmpg|I J i2l|I F i2f|I D i2d|J I l2i|J F l2f|J D l2d|F I f2i|F J f2l
        F D f2d|D I d2i|D J d2l|D F d2f|I I i2b|I I i2c|I I i2s|L I instanceof class:java/lang/String
        L L checkcast class:java/lang/String|L I invokevirtual method:java/lang/String.length.()I
        I L invokestatic method:java/lang/Integer.toString.(I)Ljava/lang/String;
        L L new class:java/lang/String dup_x1 swap invokespecial method:java/lang/String.<init>.(Ljava/lang/String;)V
        L L iconst_1 anewarray class:java/lang/String dup_x1 iconst_0 dup2_x1 pop2 aastore iconst_0 aaload
        I I iconst_2 newarray 4 dup_x1 iconst_1 dup2_x1 pop2 bastore iconst_1 baload
        I I iconst_2 newarray 8 dup_x1 iconst_1 dup2_x1 pop2 bastore iconst_1 baload
        I I iconst_2 newarray 5 dup_x1 iconst_1 dup2_x1 pop2 castore iconst_1 caload
        I I iconst_2 newarray 9 dup_x1 iconst_1 dup2_x1 pop2 sastore iconst_1 saload
        J J iconst_2 newarray 11 dup_x2 iconst_1 dup2_x2 pop2 lastore iconst_1 laload
        D D iconst_2 newarray 7 dup_x2 iconst_1 dup2_x2 pop2 dastore iconst_1 daload
        I F bipush 7 iand bipush 7 newarray 6 swap faload|I I iconst_3 iand iconst_2 multianewarray class:[[I 2 arraylength
        I I getstatic field:WellTyped.b.B swap putstatic field:WellTyped.b.B|I I putstatic field:T.z.Z getstatic field:T.z.Z
        J J getstatic field:WellTyped.j.J dup2_x2 pop2 putstatic field:WellTyped.j.J
        I I getstatic field:WellTyped.it.LWellTyped; dup_x1 swap putfield field:WellTyped.c.C getfield field:WellTyped.c.C
        IJLDFI J invokestatic method:WellTyped.mix.(IJLjava/lang/String;DFI)J|I I invokestatic method:T.narrow.(I)B
        L L dup dup dup monitorenter monitorexit pop""".split("[|\n]")).map(row -> row.split(" ", 3)).toList();
    /* The categories on the stack, and the positions that they are copied from. */
    static final String[] SHUFFLES = {
        "pop 1 ", "pop2 11 ", "pop2 2 ", "swap 11 10", "dup 1 00", "dup_x1 11 101", "dup_x2 111 2012", "dup_x2 21 101",
        "dup2 11 0101", "dup2 2 00", "dup2_x1 111 12012", "dup2_x1 12 101", "dup2_x2 1111 230123", "dup2_x2 112 2012",
        "dup2_x2 211 12012", "dup2_x2 22 101"};
    static final long[] NUMBERS = {0, 1, -1, 7, 31, 64, 32767, 32768, -32769, Integer.MAX_VALUE, Integer.MIN_VALUE,
                                   1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    static final String TYPES = "IJFDL", PREFIXES = "ilfda", CONDITIONS = "eq ne lt ge gt le";
    static final int LOCALS = 10, FIRST_COUNTER = 12;

    public static WellTyped it;
    public static byte b;
    public static long j, digest;
    public char c;

    public static void sink(int value) { sink((long) value); }
    public static void sink(long value) { digest = digest * 31 + value + (digest >>> 40); }
    public static void sink(float value) { sink(Float.floatToIntBits(value)); }
    public static void sink(double value) { sink(Double.doubleToLongBits(value)); }
    public static void sink(String value) { sink(value == null ? 5 : value.hashCode()); }

    public static long mix(int i, long j, String l, double d, float f, int last) {
        sink(l);
        return i + 3 * j + 5 * (long) d + 7 * (long) f + 11L * last;
    }

    Random random;
    final StringBuilder source = new StringBuilder();
    String stack = "";
    char[] locals = "-I---------".toCharArray();
    int labels;

    void emit(String code) { source.append(code).append(' '); }
    static int slots(char type) { return type == 'J' || type == 'D' ? 2 : 1; }
    static char prefix(char type) { return PREFIXES.charAt(TYPES.indexOf(type)); }
    char top() { return stack.charAt(stack.length() - 1); }
    void drop(int count) { stack = stack.substring(0, stack.length() - count); }

    void push(char type) {
        int local = random.nextInt(LOCALS);
        for (int tries = 0; tries < 8 && locals[local] != type; tries++)
            local = random.nextInt(LOCALS);
        String wide = "ldc2_w long:" + NUMBERS[random.nextInt(NUMBERS.length)];
        emit(locals[local] == type ? prefix(type) + "load " + local : switch (type) {
            case 'I' -> random.nextInt(3) == 0 ? wide + " l2i" : "sipush s:" + (random.nextInt(70) - 4);
            case 'J' -> wide;
            case 'F' -> random.nextBoolean() ? wide + " l2f" : "fconst_" + random.nextInt(3);
            case 'D' -> random.nextBoolean() ? wide + " l2d" : "dconst_" + random.nextInt(2);
            default -> random.nextInt(12) == 0 ? "aconst_null" : "ldc_w text:t" + random.nextInt(20);
        });
        stack += type;
    }

    /** Uses as many of the operands that are there as suit. */
    void consume(String types) {
        int present = types.length();
        while (!stack.endsWith(types.substring(0, present)))
            present--;
        types.substring(present).chars().forEach(type -> push((char) type));
        drop(types.length());
    }

    void store(int local) {
        emit(random.nextInt(9) == 0 ? "wide " + prefix(top()) + "store s:" + local : prefix(top()) + "store " + local);
        if (local > 0 && slots(locals[local - 1]) == 2)
            locals[local - 1] = '-';
        if (slots(top()) == 2)
            locals[local + 1] = '-';
        locals[local] = top();
        drop(1);
    }

    void sinkTop() {
        emit("invokestatic method:WellTyped.sink.(" + (top() == 'L' ? "Ljava/lang/String;" : top()) + ")V");
        drop(1);
    }

    void shuffle() {
        String[] parts = SHUFFLES[random.nextInt(SHUFFLES.length)].split(" ", -1);
        String taken = stack.substring(Math.max(0, stack.length() - parts[1].length()));
        if (!taken.replaceAll("[IFL]", "1").replaceAll("[JD]", "2").equals(parts[1]))
            return;
        emit(parts[0]);
        drop(taken.length());
        parts[2].chars().forEach(position -> stack += taken.charAt(position - '0'));
    }

    /** Brings the stack and the locals to what another path has, so that the two can meet. */
    void conform(String wantedStack, char[] wantedLocals) {
        while (!wantedStack.startsWith(stack))
            sinkTop();
        for (int local = 0; local < LOCALS; local++) {
            if (wantedLocals[local] != '-' && locals[local] != wantedLocals[local]) {
                push(wantedLocals[local]);
                store(local);
            }
        }
        wantedStack.substring(stack.length()).chars().forEach(type -> push((char) type));
        locals = wantedLocals.clone();
    }

    /** Code that ends with the types that it began with. */
    void detour(int depth) {
        String before = stack;
        char[] localsBefore = locals.clone();
        statements(depth + 1);
        conform(before, localsBefore);
    }

    void branch(String label) {
        String condition = CONDITIONS.split(" ")[random.nextInt(6)];
        String[] forms = {"I if" + condition, "II if_icmp" + condition, "JJ lcmp if" + condition, "L ifnull",
                          "FF fcmpl if" + condition, "DD dcmpg if" + condition, "LL if_acmpne"};
        String[] form = forms[random.nextInt(forms.length)].split(" ", 2);
        consume(form[0]);
        emit(form[1] + " to:" + label);
    }

    void structure(int depth) {
        String start = "s" + labels++, middle = "m" + labels++, end = "e" + labels++;
        int own = FIRST_COUNTER + depth;
        switch (random.nextInt(6)) {
            case 0, 1 -> {
                branch(end);
                detour(depth);
            }
            case 2 -> {
                emit("iconst_3 istore " + own + " " + start + ":");
                detour(depth);
                emit("iinc " + own + " 255 iload " + own + " ifgt to:" + start);
            }
            case 3 -> {
                consume("I");
                emit(random.nextBoolean() ? "iconst_3 iand tableswitch pad far:" + end + " w:1 w:2 far:" + start + " far:" + middle
                    : "lookupswitch pad far:" + start + " w:2 w:-1 far:" + end + " w:1 far:" + middle);
                emit(start + ":");
                detour(depth);
                emit(middle + ":");
                detour(depth);
            }
            case 4 -> {
                emit("jsr to:" + start + " jsr to:" + start + " goto_w far:" + end + " " + start + ": astore " + own);
                detour(depth);
                emit("ret " + own);
            }
            default -> {
                String before = stack;
                char[] localsBefore = locals.clone();
                emit(start + ": nop");
                int from = source.length();
                detour(depth);
                emit("goto to:" + end + " " + middle + ": pop try:" + start + "," + middle + "," + middle);
                stack = "";
                /* A local that the range stores into may have any type when it throws. */
                String range = source.substring(from);
                for (int local = 0; local < LOCALS; local++)
                    if (range.matches(".*store (s:)?(" + (local - 1) + "|" + local + "|" + (local + 1) + ") .*"))
                        locals[local] = '-';
                conform(before, localsBefore);
            }
        }
        emit(end + ":");
    }

    void operation() {
        String[] chosen = OPERATIONS.get(random.nextInt(OPERATIONS.size()));
        for (int tries = 0; tries < 4 && !stack.endsWith(chosen[0].substring(0, 1)); tries++)
            chosen = OPERATIONS.get(random.nextInt(OPERATIONS.size()));
        consume(chosen[0]);
        emit(chosen[2].replace("#", String.valueOf(1 + random.nextInt(9))));
        stack += chosen[1];
    }

    void statements(int depth) {
        for (int i = 2 + random.nextInt(depth == 0 ? 60 : 14); i > 0; i--) {
            int choice = random.nextInt(20), local = random.nextInt(LOCALS);
            if (stack.length() > 14)
                sinkTop();
            else if (stack.isEmpty() || choice < 3)
                push(TYPES.charAt(random.nextInt(TYPES.length())));
            else if (choice < 6)
                store(local);
            else if (choice < 12)
                shuffle();
            else if (choice < 13 && locals[local] == 'I')
                emit("wide iinc s:" + local + " s:" + (random.nextInt(600) - 300));
            else if (choice < 15 && depth < 3)
                structure(depth);
            else
                operation();
        }
    }

    String method() {
        emit("stack:60 locals:16");
        statements(0);
        for (int local = 0; local < LOCALS; local++) {
            if (locals[local] != '-') {
                emit(prefix(locals[local]) + "load " + local);
                stack += locals[local];
                sinkTop();
            }
        }
        conform("I", locals);
        return source + "ireturn";
    }

    static IntUnaryOperator define(String method, boolean synchronize) throws ReflectiveOperationException {
        ClassBuilder builder = new ClassBuilder(49);
        builder.interfaces.add(ClassBuilder.pack(builder.type("java/util/function/IntUnaryOperator")));
        builder.field(ClassBuilder.STATIC, "z", "Z");
        builder.method(ClassBuilder.PUBLIC, "<init>", "()V",
                       builder.code("aload_0 invokespecial method:java/lang/Object.<init>.()V return"));
        builder.method(ClassBuilder.STATIC, "narrow", "(I)B", builder.code("iload_0 ireturn"));
        builder.method(ClassBuilder.PUBLIC | (synchronize ? 0x20 : 0), "applyAsInt", "(I)I", builder.code(method));
        return (IntUnaryOperator) ClassBuilder.link("T", builder.bytes()).getConstructor().newInstance();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 40, calls = args.length > 2 ? Integer.parseInt(args[2]) : 100;
        long seed = args.length > 1 ? Long.parseLong(args[1]) : 1;
        for (int i = 0; i < count; i++) {
            it = new WellTyped();
            it.random = new Random((seed + i) * 0x9e3779b97f4a7c15L);
            IntUnaryOperator method = define(it.method(), i % 4 == 0);
            int thrown = 0;
            digest = j = b = 0;
            for (int argument = 0; argument < calls; argument++) {
                try {
                    sink(method.applyAsInt(argument - 2));
                } catch (ArithmeticException | NullPointerException | ArrayIndexOutOfBoundsException expected) {
                    sink(expected.getClass().getName());
                    thrown++;
                }
            }
            System.out.println(seed + i + ": " + Long.toHexString(digest) + ", " + thrown + " threw");
        }
    }
}
