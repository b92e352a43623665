// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.Random;
import jdk.internal.org.objectweb.asm.*;

/**
 * Seeded, well-typed methods of shapes that javac never writes: every stack shuffle, locals that change under the
 * values loaded from them, branches, loops and subroutines under a deep stack, and wide indexes.
 * The optional arguments are the first seed and the number of classes.
 */
public class RandomBytecode {
    /** The kinds of value, in the order of their load instructions. A is an Integer. */
    static final String KINDS = "IJFDA";
    static final String[] DESCRIPTORS = {"I", "J", "F", "D", "Ljava/lang/Integer;"};
    static final int METHODS = 12, LOCALS_OF_A_KIND = 3, COUNTERS = 400, RETURN_ADDRESSES = 410;
    static long digest;

    final Random random;
    final MethodVisitor code;
    final boolean old;
    /** Kinds from the bottom up. A block leaves alone what lay there when it began. */
    final StringBuilder stack = new StringBuilder();

    RandomBytecode(Random random, MethodVisitor code, boolean old) {
        this.random = random;
        this.code = code;
        this.old = old;
    }

    static void take(int value) { take((long) value); }
    static void take(long value) { digest = Long.rotateLeft(digest * 31, 5) + value; }
    static void take(float value) { take(Float.floatToIntBits(value)); }
    static void take(double value) { take(Double.doubleToLongBits(value)); }
    static void take(Integer value) { take(value == null ? -7 : value.intValue()); }

    static int slots(CharSequence kinds) {
        return kinds.chars().map(kind -> kind == 'J' || kind == 'D' ? 2 : 1).sum();
    }

    static int local(int kind, int which) {
        return (which == LOCALS_OF_A_KIND - 1 ? 300 : which * 10) + kind * 2;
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
        if (random.nextInt(3) == 0) constant(kind);
        else code.visitVarInsn(ILOAD + kind, local(kind, random.nextInt(LOCALS_OF_A_KIND)));
        stack.append(KINDS.charAt(kind));
    }

    void consume() {
        int kind = pop();
        if (random.nextBoolean()) code.visitVarInsn(ISTORE + kind, local(kind, random.nextInt(LOCALS_OF_A_KIND)));
        else code.visitMethodInsn(INVOKESTATIC, "RandomBytecode", "take", "(" + DESCRIPTORS[kind] + ")V", false);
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
        } else {
            if (stack.length() == floor || stack.charAt(stack.length() - 1) != KINDS.charAt(kind)) push(kind);
            pop();
            if (kind > 0 && random.nextInt(6) == 0) {
                code.visitInsn(kind == 1 ? LCMP : pick(FCMPL, FCMPG) + (kind - 2) * 2);
                kind = 0;
            } else if (kind < 2) {
                code.visitInsn(
                    (random.nextInt(25) == 0 ? pick(IDIV, IREM) : pick(IADD, ISUB, IMUL, IAND, IOR, IXOR)) + kind);
            } else {
                code.visitInsn(pick(IADD, ISUB, IMUL, IDIV, IREM) + kind);
            }
        }
        stack.append(KINDS.charAt(kind));
    }

    void branch(int depth, int floor) {
        Label other = new Label(), end = new Label();
        if (stack.length() == floor || stack.charAt(stack.length() - 1) != 'I') push(0);
        pop();
        switch (random.nextInt(4)) {
            case 0 -> code.visitJumpInsn(IFEQ + random.nextInt(6), other);
            case 1 -> { push(0); pop(); code.visitJumpInsn(IF_ICMPEQ + random.nextInt(6), other); }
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
        for (int steps = depth == 0 ? 60 : random.nextInt(12); steps > 0; steps--) {
            int choice = random.nextInt(depth < 2 ? 24 : 20);
            if (choice < 6 || stack.length() == floor) push(random.nextInt(KINDS.length()));
            else if (choice < 11) shuffle(floor);
            else if (choice < 15) compute(floor);
            else if (choice < 18) consume();
            else if (choice < 20) code.visitIincInsn(local(0, random.nextInt(LOCALS_OF_A_KIND)), pick(1, -1, 3000));
            else if (choice < 22) branch(depth, floor);
            else if (choice < 23) loop(depth);
            else if (old) subroutine(depth);
            else code.visitInsn(NOP);
        }
        while (stack.length() > floor) consume();
    }

    void method() {
        Label start = new Label(), end = new Label(), handler = new Label(), report = new Label();
        code.visitTryCatchBlock(start, end, handler, "java/lang/ArithmeticException");
        for (int i = 0; i < KINDS.length() * LOCALS_OF_A_KIND; i++) {
            constant(i % 5);
            code.visitVarInsn(ISTORE + i % 5, local(i % 5, i / 5));
        }
        code.visitLabel(start);
        block(0);
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, report);
        code.visitLabel(handler);
        code.visitInsn(POP);
        code.visitLabel(report);
        for (int i = 0; i < KINDS.length() * LOCALS_OF_A_KIND; i++) {
            code.visitVarInsn(ILOAD + i % 5, local(i % 5, i / 5));
            code.visitMethodInsn(INVOKESTATIC, "RandomBytecode", "take", "(" + DESCRIPTORS[i % 5] + ")V", false);
        }
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        for (int seed = first; seed < first + (args.length > 1 ? Integer.parseInt(args[1]) : 6); seed++) {
            boolean old = seed % 2 == 0;
            ClassWriter writer = new ClassWriter(old ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES);
            writer.visit(old ? V1_4 : V11, ACC_SUPER, "Generated" + seed, null, "java/lang/Object", null);
            Random random = new Random(seed * 7919L);
            for (int i = 0; i < METHODS; i++) {
                new RandomBytecode(random, writer.visitMethod(ACC_STATIC, "m" + i, "()V", null, null), old).method();
            }
            Class<?> generated = MethodHandles.lookup().defineClass(writer.toByteArray());
            for (int i = 0; i < METHODS; i++) {
                digest = 0;
                generated.getDeclaredMethod("m" + i).invoke(null);
                System.out.println(seed + " m" + i + " " + digest);
            }
        }
    }
}
