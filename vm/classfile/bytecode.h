/* The class file's instruction set, stated once. */
#pragma once

#include <stdint.h>

/* In opcode order: name, length (0 if it varies), types popped (deepest first), type pushed.
 * A is a reference, R a return address, and ? an effect that depends on the operands or on the stack. */
#define BYTECODES(X)                \
    X(nop, 1, "", "")               \
    X(aconst_null, 1, "", "A")      \
    X(iconst_m1, 1, "", "I")        \
    X(iconst_0, 1, "", "I")         \
    X(iconst_1, 1, "", "I")         \
    X(iconst_2, 1, "", "I")         \
    X(iconst_3, 1, "", "I")         \
    X(iconst_4, 1, "", "I")         \
    X(iconst_5, 1, "", "I")         \
    X(lconst_0, 1, "", "J")         \
    X(lconst_1, 1, "", "J")         \
    X(fconst_0, 1, "", "F")         \
    X(fconst_1, 1, "", "F")         \
    X(fconst_2, 1, "", "F")         \
    X(dconst_0, 1, "", "D")         \
    X(dconst_1, 1, "", "D")         \
    X(bipush, 2, "", "I")           \
    X(sipush, 3, "", "I")           \
    X(ldc, 2, "?", "?")             \
    X(ldc_w, 3, "?", "?")           \
    X(ldc2_w, 3, "?", "?")          \
    X(iload, 2, "", "I")            \
    X(lload, 2, "", "J")            \
    X(fload, 2, "", "F")            \
    X(dload, 2, "", "D")            \
    X(aload, 2, "", "A")            \
    X(iload_0, 1, "", "I")          \
    X(iload_1, 1, "", "I")          \
    X(iload_2, 1, "", "I")          \
    X(iload_3, 1, "", "I")          \
    X(lload_0, 1, "", "J")          \
    X(lload_1, 1, "", "J")          \
    X(lload_2, 1, "", "J")          \
    X(lload_3, 1, "", "J")          \
    X(fload_0, 1, "", "F")          \
    X(fload_1, 1, "", "F")          \
    X(fload_2, 1, "", "F")          \
    X(fload_3, 1, "", "F")          \
    X(dload_0, 1, "", "D")          \
    X(dload_1, 1, "", "D")          \
    X(dload_2, 1, "", "D")          \
    X(dload_3, 1, "", "D")          \
    X(aload_0, 1, "", "A")          \
    X(aload_1, 1, "", "A")          \
    X(aload_2, 1, "", "A")          \
    X(aload_3, 1, "", "A")          \
    X(iaload, 1, "AI", "I")         \
    X(laload, 1, "AI", "J")         \
    X(faload, 1, "AI", "F")         \
    X(daload, 1, "AI", "D")         \
    X(aaload, 1, "AI", "A")         \
    X(baload, 1, "AI", "I")         \
    X(caload, 1, "AI", "I")         \
    X(saload, 1, "AI", "I")         \
    X(istore, 2, "I", "")           \
    X(lstore, 2, "J", "")           \
    X(fstore, 2, "F", "")           \
    X(dstore, 2, "D", "")           \
    X(astore, 2, "A", "")           \
    X(istore_0, 1, "I", "")         \
    X(istore_1, 1, "I", "")         \
    X(istore_2, 1, "I", "")         \
    X(istore_3, 1, "I", "")         \
    X(lstore_0, 1, "J", "")         \
    X(lstore_1, 1, "J", "")         \
    X(lstore_2, 1, "J", "")         \
    X(lstore_3, 1, "J", "")         \
    X(fstore_0, 1, "F", "")         \
    X(fstore_1, 1, "F", "")         \
    X(fstore_2, 1, "F", "")         \
    X(fstore_3, 1, "F", "")         \
    X(dstore_0, 1, "D", "")         \
    X(dstore_1, 1, "D", "")         \
    X(dstore_2, 1, "D", "")         \
    X(dstore_3, 1, "D", "")         \
    X(astore_0, 1, "A", "")         \
    X(astore_1, 1, "A", "")         \
    X(astore_2, 1, "A", "")         \
    X(astore_3, 1, "A", "")         \
    X(iastore, 1, "AII", "")        \
    X(lastore, 1, "AIJ", "")        \
    X(fastore, 1, "AIF", "")        \
    X(dastore, 1, "AID", "")        \
    X(aastore, 1, "AIA", "")        \
    X(bastore, 1, "AII", "")        \
    X(castore, 1, "AII", "")        \
    X(sastore, 1, "AII", "")        \
    X(pop, 1, "?", "?")             \
    X(pop2, 1, "?", "?")            \
    X(dup, 1, "?", "?")             \
    X(dup_x1, 1, "?", "?")          \
    X(dup_x2, 1, "?", "?")          \
    X(dup2, 1, "?", "?")            \
    X(dup2_x1, 1, "?", "?")         \
    X(dup2_x2, 1, "?", "?")         \
    X(swap, 1, "?", "?")            \
    X(iadd, 1, "II", "I")           \
    X(ladd, 1, "JJ", "J")           \
    X(fadd, 1, "FF", "F")           \
    X(dadd, 1, "DD", "D")           \
    X(isub, 1, "II", "I")           \
    X(lsub, 1, "JJ", "J")           \
    X(fsub, 1, "FF", "F")           \
    X(dsub, 1, "DD", "D")           \
    X(imul, 1, "II", "I")           \
    X(lmul, 1, "JJ", "J")           \
    X(fmul, 1, "FF", "F")           \
    X(dmul, 1, "DD", "D")           \
    X(idiv, 1, "II", "I")           \
    X(ldiv, 1, "JJ", "J")           \
    X(fdiv, 1, "FF", "F")           \
    X(ddiv, 1, "DD", "D")           \
    X(irem, 1, "II", "I")           \
    X(lrem, 1, "JJ", "J")           \
    X(frem, 1, "FF", "F")           \
    X(drem, 1, "DD", "D")           \
    X(ineg, 1, "I", "I")            \
    X(lneg, 1, "J", "J")            \
    X(fneg, 1, "F", "F")            \
    X(dneg, 1, "D", "D")            \
    X(ishl, 1, "II", "I")           \
    X(lshl, 1, "JI", "J")           \
    X(ishr, 1, "II", "I")           \
    X(lshr, 1, "JI", "J")           \
    X(iushr, 1, "II", "I")          \
    X(lushr, 1, "JI", "J")          \
    X(iand, 1, "II", "I")           \
    X(land, 1, "JJ", "J")           \
    X(ior, 1, "II", "I")            \
    X(lor, 1, "JJ", "J")            \
    X(ixor, 1, "II", "I")           \
    X(lxor, 1, "JJ", "J")           \
    X(iinc, 3, "", "")              \
    X(i2l, 1, "I", "J")             \
    X(i2f, 1, "I", "F")             \
    X(i2d, 1, "I", "D")             \
    X(l2i, 1, "J", "I")             \
    X(l2f, 1, "J", "F")             \
    X(l2d, 1, "J", "D")             \
    X(f2i, 1, "F", "I")             \
    X(f2l, 1, "F", "J")             \
    X(f2d, 1, "F", "D")             \
    X(d2i, 1, "D", "I")             \
    X(d2l, 1, "D", "J")             \
    X(d2f, 1, "D", "F")             \
    X(i2b, 1, "I", "I")             \
    X(i2c, 1, "I", "I")             \
    X(i2s, 1, "I", "I")             \
    X(lcmp, 1, "JJ", "I")           \
    X(fcmpl, 1, "FF", "I")          \
    X(fcmpg, 1, "FF", "I")          \
    X(dcmpl, 1, "DD", "I")          \
    X(dcmpg, 1, "DD", "I")          \
    X(ifeq, 3, "I", "")             \
    X(ifne, 3, "I", "")             \
    X(iflt, 3, "I", "")             \
    X(ifge, 3, "I", "")             \
    X(ifgt, 3, "I", "")             \
    X(ifle, 3, "I", "")             \
    X(if_icmpeq, 3, "II", "")       \
    X(if_icmpne, 3, "II", "")       \
    X(if_icmplt, 3, "II", "")       \
    X(if_icmpge, 3, "II", "")       \
    X(if_icmpgt, 3, "II", "")       \
    X(if_icmple, 3, "II", "")       \
    X(if_acmpeq, 3, "AA", "")       \
    X(if_acmpne, 3, "AA", "")       \
    X(goto, 3, "", "")              \
    X(jsr, 3, "", "R")              \
    X(ret, 2, "", "")               \
    X(tableswitch, 0, "I", "")      \
    X(lookupswitch, 0, "I", "")     \
    X(ireturn, 1, "I", "")          \
    X(lreturn, 1, "J", "")          \
    X(freturn, 1, "F", "")          \
    X(dreturn, 1, "D", "")          \
    X(areturn, 1, "A", "")          \
    X(return, 1, "", "")            \
    X(getstatic, 3, "?", "?")       \
    X(putstatic, 3, "?", "?")       \
    X(getfield, 3, "?", "?")        \
    X(putfield, 3, "?", "?")        \
    X(invokevirtual, 3, "?", "?")   \
    X(invokespecial, 3, "?", "?")   \
    X(invokestatic, 3, "?", "?")    \
    X(invokeinterface, 5, "?", "?") \
    X(invokedynamic, 5, "?", "?")   \
    X(new, 3, "", "A")              \
    X(newarray, 2, "I", "A")        \
    X(anewarray, 3, "I", "A")       \
    X(arraylength, 1, "A", "I")     \
    X(athrow, 1, "A", "")           \
    X(checkcast, 3, "A", "A")       \
    X(instanceof, 3, "A", "I")      \
    X(monitorenter, 1, "A", "")     \
    X(monitorexit, 1, "A", "")      \
    X(wide, 0, "?", "?")            \
    X(multianewarray, 4, "?", "?")  \
    X(ifnull, 3, "A", "")           \
    X(ifnonnull, 3, "A", "")        \
    X(goto_w, 5, "", "")            \
    X(jsr_w, 5, "", "R")

#define BYTECODE_ENUMERATOR(name, length, pops, pushes) BC_##name,
enum bytecode { BYTECODES(BYTECODE_ENUMERATOR) BYTECODE_COUNT };
#undef BYTECODE_ENUMERATOR

struct bytecode_info {
    const char *name;
    uint8_t length;
    char pops[4];
    char pushes[2];
};

extern const struct bytecode_info bytecode_info[BYTECODE_COUNT];

/* The length of the instruction at `offset`, or 0 if it is unknown, malformed or runs past the end. */
uint32_t bytecode_length(const uint8_t *code, uint32_t code_length, uint32_t offset);

static inline uint16_t read_u2(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t read_u4(const uint8_t *bytes)
{
    return (uint32_t)read_u2(bytes) << 16 | read_u2(bytes + 2);
}
