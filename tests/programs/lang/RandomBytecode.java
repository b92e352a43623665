// options: -XX:-OmitStackTraceInFastThrow
// jars: asm
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.objectweb.asm.*;

/**
 * Seeded, well-typed methods of shapes that javac never writes: every stack shuffle, locals that change under the
 * values loaded from them, branches, loops and subroutines under a deep stack, and wide indexes. They call small
 * generated methods, use fields, arrays and casts that fail now and then, and run often enough to be compiled.
 * Another thread looks at their stack wherever a time slice ends.
 * The optional arguments are the first seed and the number of classes.
 */
public class RandomBytecode {
    /** The kinds of value, in the order of their load instructions. A is an Integer. */
    static final String KINDS = "IJFDA";
    static final String[] DESCRIPTORS = {"I", "J", "F", "D", "Ljava/lang/Integer;"};
    static final int METHODS = 12, COUNTERS = 400, RETURN_ADDRESSES = 410;
    static final int HELPERS = 10, ROUNDS = 60, LENGTH = 63;
    /** The types of fields and elements, in the order of the array instructions, and the kind of value of each. */
    static final String TYPES = "IJFDABCSZ";
    static final int[] KIND_OF_TYPE = {0, 1, 2, 3, 4, 0, 0, 0, 0};
    static long digest;

    interface Mixer { int mix(int value); }

    static class Cell implements Mixer {
        int I; long J; float F; double D; Integer A = 1; byte B; char C; short S; boolean Z;
        static int sI; static long sJ; static float sF; static double sD; static Integer sA = 2;
        static byte sB; static char sC; static short sS; static boolean sZ;
        static int[] aI = new int[LENGTH]; static long[] aJ = new long[LENGTH]; static float[] aF = new float[LENGTH];
        static double[] aD = new double[LENGTH]; static Integer[] aA = new Integer[LENGTH];
        static byte[] aB = new byte[LENGTH]; static char[] aC = new char[LENGTH]; static short[] aS = new short[LENGTH];
        static boolean[] aZ = new boolean[LENGTH];
        static { java.util.Arrays.setAll(aA, i -> i); }

        public int mix(int value) { return I += value; }
    }

    static class Locked extends Cell { public synchronized int mix(int value) { return value ^ B++; } }
    static class Picky extends Cell { public int mix(int value) { return 1000 / (value & 15); } }

    static final Cell[] CELLS = {new Cell(), new Cell(), new Locked(), new Picky()};
    /** Grows, so that calls meet new receivers after they have been compiled. */
    static int variety;

    static Cell cell(int which) { return (which & 255) == 77 ? null : CELLS[which & variety]; }
    static Object boxed(int value) { return (value & 63) == 9 ? "text" : (Object) new int[] {value}[0]; }
    static int anyI() { return (int) (digest >> 20) >> (int) digest; }
    static long anyJ() { return digest * digest >> digest; }
    static float anyF() { return anyI() / 8f; }
    static double anyD() { return anyJ() / 8d; }
    static Integer anyA() { return anyI(); }

    final Random random;
    final MethodVisitor code;
    final boolean old;
    final String owner;
    /** The descriptors of the small methods made so far. */
    final List<String> helpers;
    /** By kind. */
    final int[][] locals = new int[KINDS.length()][0];
    /** Kinds from the bottom up. A block leaves alone what lay there when it began. */
    final StringBuilder stack = new StringBuilder();

    RandomBytecode(Random random, MethodVisitor code, boolean old, String owner, List<String> helpers) {
        this.owner = owner;
        this.helpers = helpers;
        this.random = random;
        this.code = code;
        this.old = old;
    }

    static void take(int value) { take((long) value); }
    static void take(long value) { digest = Long.rotateLeft(digest * 31, 5) + value; }
    static void take(float value) { take(Float.floatToIntBits(value)); }
    static void take(double value) { take(Double.doubleToLongBits(value)); }
    static void take(Integer value) { take(value == null ? -7 : value.intValue()); }

    static void take(RuntimeException caught) {
        take(caught.getClass().getName().hashCode());
        for (StackTraceElement frame : caught.getStackTrace()) {
            if (frame.getClassName().startsWith("Generated")) take(frame.getLineNumber());
        }
    }

    static int slots(CharSequence kinds) {
        return kinds.chars().map(kind -> kind == 'J' || kind == 'D' ? 2 : 1).sum();
    }

    void call(String name, String descriptor) {
        code.visitMethodInsn(INVOKESTATIC, "RandomBytecode", name, descriptor, false);
    }

    int pick(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    int pop() {
        int kind = KINDS.indexOf(stack.charAt(stack.length() - 1));
        stack.setLength(stack.length() - 1);
        return kind;
    }

    void constant(int kind) {
        int small = random.nextInt(7) - 1;
        boolean shortForm = random.nextBoolean();
        if (kind == 4) {
            code.visitIntInsn(SIPUSH, random.nextInt(30000));
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
        } else if (shortForm) {
            int[] instructions = {ICONST_0 + small, pick(LCONST_0, LCONST_1), pick(FCONST_0, FCONST_1, FCONST_2),
                pick(DCONST_0, DCONST_1)};
            code.visitInsn(instructions[kind]);
        } else {
            Object[] values = {random.nextInt() >> small * 6, random.nextLong() >> small * 12, random.nextFloat() * 99,
                random.nextGaussian()};
            code.visitLdcInsn(values[kind]);
        }
    }

    void push(int kind) {
        if (random.nextInt(3) == 0 || locals[kind].length == 0) constant(kind);
        else code.visitVarInsn(ILOAD + kind, pick(locals[kind]));
        stack.append(KINDS.charAt(kind));
    }

    void consume() {
        int kind = pop();
        if (random.nextBoolean() && locals[kind].length > 0) code.visitVarInsn(ISTORE + kind, pick(locals[kind]));
        else call("take", "(" + DESCRIPTORS[kind] + ")V");
    }

    /** Has a value of this kind on top, and takes it off the model of the stack. */
    void operand(int kind, int floor) {
        if (stack.length() <= floor || stack.charAt(stack.length() - 1) != KINDS.charAt(kind)) push(kind);
        pop();
    }

    void fresh(int kind) {
        operand(kind, stack.length());
    }

    /** Where the values begin that fill `count` slots below `end`; -1 if no whole values do. */
    int below(int end, int count, int floor) {
        for (int start = end; start >= floor; start--) {
            if (slots(stack.subSequence(start, end)) == count) return start;
        }
        return -1;
    }

    void shuffle(int floor) {
        int width = pick(1, 2), under = pick(0, 1, 2);
        int top = below(stack.length(), width, floor);
        int place = top < 0 ? -1 : below(top, under, floor);
        if (place < 0) return;
        String moved = stack.substring(top);
        if (under == 0 && random.nextInt(3) == 0) {
            code.visitInsn(width == 1 ? POP : POP2);
            stack.setLength(top);
        } else if (width == 1 && under == 1 && random.nextBoolean()) {
            code.visitInsn(SWAP);
            stack.insert(place, moved).setLength(stack.length() - 1);
        } else {
            code.visitInsn((width == 1 ? DUP : DUP2) + under);
            stack.insert(place, moved);
        }
    }

    void compute(int floor) {
        int kind = pop();
        if (kind == 4) {
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Integer", "intValue", "()I", false);
            kind = 0;
        } else if (random.nextInt(4) == 0) {
            int other = random.nextInt(3);
            code.visitInsn(I2L + kind * 3 + other);
            kind = other < kind ? other : other + 1;
        } else if (random.nextInt(8) == 0) {
            code.visitInsn(kind == 0 ? pick(INEG, I2B, I2C, I2S) : INEG + kind);
        } else if (kind < 2 && random.nextInt(5) == 0) {
            operand(0, stack.length());
            code.visitInsn(pick(ISHL, ISHR, IUSHR) + kind);
        } else {
            operand(kind, floor);
            if (kind > 0 && random.nextInt(6) == 0) {
                code.visitInsn(kind == 1 ? LCMP : pick(FCMPL, FCMPG) + (kind - 2) * 2);
                kind = 0;
            } else if (kind < 2) {
                code.visitInsn(
                    (random.nextInt(8) == 0 ? pick(IDIV, IREM) : pick(IADD, ISUB, IMUL, IAND, IOR, IXOR)) + kind);
            } else {
                code.visitInsn(pick(IADD, ISUB, IMUL, IDIV, IREM) + kind);
            }
        }
        stack.append(KINDS.charAt(kind));
    }

    void access(int floor) {
        int type = random.nextInt(TYPES.length()), kind = KIND_OF_TYPE[type], place = random.nextInt(3);
        String letter = TYPES.substring(type, type + 1), cell = "RandomBytecode$Cell";
        String descriptor = type == 4 ? DESCRIPTORS[4] : letter;
        if (place == 1) {
            operand(0, floor);
            call("cell", "(I)L" + cell + ";");
        } else if (place == 2) {
            code.visitFieldInsn(GETSTATIC, cell, "a" + letter, "[" + descriptor);
            fresh(0);
            code.visitIntInsn(BIPUSH, LENGTH);
            code.visitInsn(IAND);
        }
        boolean writes = random.nextBoolean();
        if (writes) fresh(kind);
        else stack.append(KINDS.charAt(kind));
        if (place == 0) code.visitFieldInsn(writes ? PUTSTATIC : GETSTATIC, cell, "s" + letter, descriptor);
        else if (place == 1) code.visitFieldInsn(writes ? PUTFIELD : GETFIELD, cell, letter, descriptor);
        else code.visitInsn((writes ? IASTORE : IALOAD) + (letter.equals("Z") ? 5 : type));
    }

    void invoke(int floor) {
        int choice = random.nextInt(helpers.isEmpty() ? 4 : 9);
        if (choice < 2) {
            operand(0, floor);
            call("cell", "(I)LRandomBytecode$Cell;");
            fresh(0);
            code.visitMethodInsn(choice == 0 ? INVOKEVIRTUAL : INVOKEINTERFACE,
                "RandomBytecode$" + (choice == 0 ? "Cell" : "Mixer"), "mix", "(I)I", choice == 1);
            stack.append('I');
        } else if (choice < 4) {
            operand(0, floor);
            call("boxed", "(I)Ljava/lang/Object;");
            code.visitTypeInsn(choice == 2 ? CHECKCAST : INSTANCEOF, "java/lang/Integer");
            stack.append(choice == 2 ? 'A' : 'I');
        } else {
            int helper = random.nextInt(helpers.size());
            Type[] parameters = Type.getArgumentTypes(helpers.get(helper));
            for (int i = 0; i < parameters.length; i++) operand(kindOf(parameters[i]), i == 0 ? floor : stack.length());
            code.visitMethodInsn(INVOKESTATIC, owner, "h" + helper, helpers.get(helper), false);
            stack.append(KINDS.charAt(kindOf(Type.getReturnType(helpers.get(helper)))));
        }
    }

    static int kindOf(Type type) {
        return type.getOpcode(ILOAD) - ILOAD;
    }

    void branch(int depth, int floor) {
        Label other = new Label(), end = new Label();
        operand(0, floor);
        switch (random.nextInt(5)) {
            case 0 -> code.visitJumpInsn(IFEQ + random.nextInt(6), other);
            case 1 -> { fresh(0); code.visitJumpInsn(IF_ICMPEQ + random.nextInt(6), other); }
            case 2 -> { code.visitInsn(POP); fresh(4); code.visitJumpInsn(pick(IFNULL, IFNONNULL), other); }
            default -> {
                Label first = new Label();
                if (random.nextBoolean()) code.visitTableSwitchInsn(-1, 1, other, first, other, first);
                else code.visitLookupSwitchInsn(first, new int[] {0, 3}, new Label[] {other, other});
                code.visitLabel(first);
            }
        }
        int result = random.nextInt(KINDS.length());
        block(depth + 1);
        push(result);
        pop();
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(other);
        block(depth + 1);
        push(result);
        code.visitLabel(end);
    }

    void loop(int depth) {
        Label again = new Label();
        code.visitInsn(ICONST_3);
        code.visitVarInsn(ISTORE, COUNTERS + depth);
        code.visitLabel(again);
        block(depth + 1);
        code.visitIincInsn(COUNTERS + depth, -1);
        code.visitVarInsn(ILOAD, COUNTERS + depth);
        code.visitJumpInsn(IFGT, again);
    }

    void subroutine(int depth) {
        Label body = new Label(), end = new Label();
        code.visitJumpInsn(JSR, body);
        code.visitJumpInsn(JSR, body);
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(body);
        code.visitVarInsn(ASTORE, RETURN_ADDRESSES + depth);
        block(depth + 1);
        code.visitVarInsn(RET, RETURN_ADDRESSES + depth);
        code.visitLabel(end);
    }

    void block(int depth) {
        int floor = stack.length();
        for (int steps = depth == 0 ? 25 : random.nextInt(depth < 3 ? 12 : 4); steps > 0; steps--) {
            Label line = new Label();
            code.visitLabel(line);
            code.visitLineNumber(random.nextInt(9999), line);
            int choice = random.nextInt(depth < 2 ? 28 : depth == 3 ? 26 : 24);
            if (choice < 6 || stack.length() == floor) push(random.nextInt(KINDS.length()));
            else if (choice < 11) shuffle(floor);
            else if (choice < 15) compute(floor);
            else if (choice < 18) consume();
            else if (choice < 20 && locals[0].length > 0) code.visitIincInsn(pick(locals[0]), pick(1, -1, 3000));
            else if (choice < 22) access(floor);
            else if (choice < 24) invoke(floor);
            else if (choice < 26) branch(depth, floor);
            else if (choice < 27) loop(depth);
            else if (old) subroutine(depth);
            else code.visitInsn(NOP);
        }
        while (stack.length() > floor) consume();
    }

    void guardedBlock() {
        Label start = new Label(), end = new Label(), handler = new Label(), after = new Label();
        code.visitTryCatchBlock(start, end, handler, "java/lang/RuntimeException");
        code.visitLabel(start);
        block(0);
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(handler);
        call("take", "(Ljava/lang/RuntimeException;)V");
        code.visitLabel(after);
    }

    void method() {
        for (int kind = 0; kind < locals.length; kind++) {
            locals[kind] = new int[] {kind * 2, 10 + kind * 2, 300 + kind * 2};
            for (int local : locals[kind]) {
                if (random.nextInt(4) == 0) constant(kind);
                else call("any" + KINDS.charAt(kind), "()" + DESCRIPTORS[kind]);
                code.visitVarInsn(ISTORE + kind, local);
            }
        }
        for (int i = 0; i < 3; i++) guardedBlock();
        for (int kind = 0; kind < locals.length; kind++) {
            for (int local : locals[kind]) {
                code.visitVarInsn(ILOAD + kind, local);
                call("take", "(" + DESCRIPTORS[kind] + ")V");
            }
        }
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
    }

    /** Small enough to be inlined, most of the time. */
    void helper(String descriptor) {
        int next = 0, result = kindOf(Type.getReturnType(descriptor));
        for (Type parameter : Type.getArgumentTypes(descriptor)) {
            locals[kindOf(parameter)] = new int[] {next};
            next += parameter.getSize();
        }
        block(3);
        if (random.nextBoolean()) branch(3, 0);
        while (stack.length() > 1) consume();
        operand(result, 0);
        code.visitInsn(IRETURN + result);
        code.visitMaxs(0, 0);
    }

    static Class<?> generate(int seed) throws Exception {
        boolean old = seed % 2 == 0;
        String name = "Generated" + seed;
        ClassWriter writer = new ClassWriter(old ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES);
        writer.visit(old ? V1_4 : V11, ACC_SUPER, name, null, "java/lang/Object", null);
        Random random = new Random(seed * 7919L);
        List<String> helpers = new ArrayList<>();
        for (int i = 0; i < HELPERS; i++) {
            String descriptor = ")" + DESCRIPTORS[random.nextInt(5)];
            for (int left = random.nextInt(7); left > 0; left--) descriptor = DESCRIPTORS[random.nextInt(5)] + descriptor;
            descriptor = "(" + descriptor;
            MethodVisitor code = writer.visitMethod(ACC_STATIC, "h" + i, descriptor, null, null);
            new RandomBytecode(random, code, old, name, helpers).helper(descriptor);
            helpers.add(descriptor);
        }
        for (int i = 0; i < METHODS; i++) {
            MethodVisitor code = writer.visitMethod(ACC_STATIC, "m" + i, "()V", null, null);
            new RandomBytecode(random, code, old, name, helpers).method();
        }
        return MethodHandles.lookup().defineClass(writer.toByteArray());
    }

    /** What it sees decides how much it allocates, so a replay that stops anywhere else diverges. */
    static Thread startOnlooker(Thread worker) {
        Thread onlooker = new Thread(() -> {
            for (int looks = 0; looks < 30 && !Thread.interrupted(); looks++) {
                int lines = worker.getStackTrace()[0].getLineNumber();
                for (int i = 0; i < (lines & 15); i++) new Object().hashCode();
                Thread.yield();
            }
        });
        onlooker.start();
        return onlooker;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        for (int seed = first; seed < first + (args.length > 1 ? Integer.parseInt(args[1]) : 4); seed++) {
            Class<?> generated = generate(seed);
            for (int i = 0; i < METHODS; i++) {
                Method method = generated.getDeclaredMethod("m" + i);
                Thread onlooker = startOnlooker(Thread.currentThread());
                for (int round = 0; round < ROUNDS; round++) {
                    variety = round < ROUNDS / 2 ? 1 : 3;
                    take(round);
                    method.invoke(null);
                }
                onlooker.interrupt();
                onlooker.join();
                System.out.println(seed + " m" + i + " " + digest);
            }
        }
    }
}
