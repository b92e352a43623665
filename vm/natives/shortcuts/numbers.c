/* Functions of a number or two that take a processor one instruction. vm/compiler/optimiser/functions.c has optimised
 * code do the same in place. */
#include "vm/interp/shortcut.h"

#include <math.h>

#define INTEGER "java/lang/Integer"
#define LONG "java/lang/Long"
#define MATH "java/lang/Math"
#define STRICT_MATH "java/lang/StrictMath"

#define ALWAYS_DONE(name, class_name, method, result)  \
    static struct leaf_attempt name(union value *args) \
    {                                                  \
        return ATTEMPT_DONE(result);                   \
    }                                                  \
    SHORTCUT(class_name, method, name, 0)

ALWAYS_DONE(count_int_bits, INTEGER, "bitCount(I)I", int_value(__builtin_popcount((uint32_t)args[0].i)));
ALWAYS_DONE(count_long_bits, LONG, "bitCount(J)I", int_value(__builtin_popcountl(args[0].bits)));
ALWAYS_DONE(count_int_lead, INTEGER, "numberOfLeadingZeros(I)I",
            int_value(args[0].i ? __builtin_clz((uint32_t)args[0].i) : 32));
ALWAYS_DONE(count_long_lead, LONG, "numberOfLeadingZeros(J)I",
            int_value(args[0].j ? __builtin_clzl(args[0].bits) : 64));
ALWAYS_DONE(count_int_trail, INTEGER, "numberOfTrailingZeros(I)I",
            int_value(args[0].i ? __builtin_ctz((uint32_t)args[0].i) : 32));
ALWAYS_DONE(count_long_trail, LONG, "numberOfTrailingZeros(J)I",
            int_value(args[0].j ? __builtin_ctzl(args[0].bits) : 64));
ALWAYS_DONE(reverse_int, INTEGER, "reverseBytes(I)I", int_value((int32_t)__builtin_bswap32((uint32_t)args[0].i)));
ALWAYS_DONE(reverse_long, LONG, "reverseBytes(J)J", long_value((int64_t)__builtin_bswap64(args[0].bits)));
ALWAYS_DONE(multiply_high, MATH, "multiplyHigh(JJ)J", long_value((int64_t)((__int128)args[0].j *args[2].j >> 64)));
ALWAYS_DONE(multiply_high_unsigned, MATH, "unsignedMultiplyHigh(JJ)J",
            long_value((int64_t)((unsigned __int128)args[0].bits *args[2].bits >> 64)));

/* A signalling NaN becomes quiet, as by the instruction, whichever way the C library goes. */
static union value rounded(double (*to_whole)(double), double number)
{
    return double_value(isnan(number) ? number + number : to_whole(number));
}

ALWAYS_DONE(round_down, STRICT_MATH, "floor(D)D", rounded(floor, args[0].d));
ALWAYS_DONE(round_up, STRICT_MATH, "ceil(D)D", rounded(ceil, args[0].d));
ALWAYS_DONE(round_to_even, STRICT_MATH, "rint(D)D", rounded(rint, args[0].d));

static struct leaf_attempt square(union value *args)
{
    return args[2].d == 2 ? ATTEMPT_DONE(double_value(args[0].d * args[0].d)) : ATTEMPT_FAILED;
}
SHORTCUT(STRICT_MATH, "pow(DD)D", square, 0);

/* The bytecode counts for HotSpot's compiler, in each test that a method handle makes. */
ALWAYS_DONE(pass_boolean, "java/lang/invoke/MethodHandleImpl", "profileBoolean(Z[I)Z", args[0]);
