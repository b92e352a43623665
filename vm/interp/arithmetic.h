/* Java's arithmetic, where it differs from C's. The handlers use these by name. */
#pragma once

#include <stdint.h>

#define DEFINE_INTEGER_ARITHMETIC(prefix, type, bits)       \
    static inline type java_##prefix##add(type l, type r)   \
    {                                                       \
        return (type)((u##type)l + (u##type)r);             \
    }                                                       \
    static inline type java_##prefix##sub(type l, type r)   \
    {                                                       \
        return (type)((u##type)l - (u##type)r);             \
    }                                                       \
    static inline type java_##prefix##mul(type l, type r)   \
    {                                                       \
        return (type)((u##type)l * (u##type)r);             \
    }                                                       \
    static inline type java_##prefix##div(type l, type r)   \
    {                                                       \
        return r == -1 ? java_##prefix##sub(0, l) : l / r;  \
    }                                                       \
    static inline type java_##prefix##rem(type l, type r)   \
    {                                                       \
        return r == -1 ? 0 : l % r;                         \
    }                                                       \
    static inline type java_##prefix##shl(type l, type r)   \
    {                                                       \
        return (type)((u##type)l << (r & ((bits)-1)));      \
    }                                                       \
    static inline type java_##prefix##shr(type l, type r)   \
    {                                                       \
        return l >> (r & ((bits)-1));                       \
    }                                                       \
    static inline type java_##prefix##ushr(type l, type r)  \
    {                                                       \
        return (type)((u##type)l >> (r & ((bits)-1)));      \
    }                                                       \
    static inline type java_##prefix## and (type l, type r) \
    {                                                       \
        return l & r;                                       \
    }                                                       \
    static inline type java_##prefix## or (type l, type r)  \
    {                                                       \
        return l | r;                                       \
    }                                                       \
    static inline type java_##prefix## xor (type l, type r) { return l ^ r; }

DEFINE_INTEGER_ARITHMETIC(i, int32_t, 32)
DEFINE_INTEGER_ARITHMETIC(l, int64_t, 64)

/* Of two NaNs the processor keeps the first, and a compiler may swap the operands of + and *. Raw bits would then
 * differ between builds, so the instruction is spelt out. HotSpot's interpreter has the right operand first. */
#define DEFINE_COMMUTATIVE(name, type, instruction)         \
    static inline type name(type l, type r)                 \
    {                                                       \
        __asm__(instruction " %1, %0" : "+x"(r) : "xm"(l)); \
        return r;                                           \
    }

DEFINE_COMMUTATIVE(java_fadd, float, "addss")
DEFINE_COMMUTATIVE(java_fmul, float, "mulss")
DEFINE_COMMUTATIVE(java_dadd, double, "addsd")
DEFINE_COMMUTATIVE(java_dmul, double, "mulsd")

/* Interpreters of other languages mostly bring whole numbers, for which fmod is slow. */
static inline double java_drem(double l, double r)
{
    if (l >= 1 && l < 0x1p63 && r >= 1 && r < 0x1p63 && (double)(int64_t)l == l && (double)(int64_t)r == r)
        return (double)((int64_t)l % (int64_t)r);
    return __builtin_fmod(l, r);
}

static inline int32_t java_d2i(double value)
{
    if (value > INT32_MIN && value < INT32_MAX)
        return (int32_t)value;
    return value > 0 ? INT32_MAX : value < 0 ? INT32_MIN : 0;
}

static inline int64_t java_d2l(double value)
{
    if (value > -0x1p63 && value < 0x1p63)
        return (int64_t)value;
    return value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0;
}

static inline int32_t java_compare(double l, double r, int32_t unordered)
{
    return l < r ? -1 : l > r ? 1 : l == r ? 0 : unordered;
}
