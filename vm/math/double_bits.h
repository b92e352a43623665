/* A double seen as bits, and the small pieces of arithmetic that the strict functions share. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXPONENT_BIAS = 1023, FRACTION_BITS = 52, HIGH_FRACTION_MASK = 0xfffff };

/* ln 2 in two parts; the head is short enough for its product with any exponent to be exact. */
#define LN2_HEAD 6.93147180369123816490e-01
#define LN2_TAIL 1.90821492927058770002e-10
/* pi/2 rounded to a double, and what that rounding lost. */
#define HALF_PI_HEAD 1.57079632679489655800e+00
#define HALF_PI_TAIL 6.12323399573676603587e-17

/* A number with more precision than a double has: head + tail, where the tail is far smaller. */
struct double_pair {
    double head, tail;
};

union double_bits {
    double value;
    uint64_t bits;
};

static inline uint64_t bits_of(double x)
{
    return (union double_bits){.value = x}.bits;
}

static inline double double_of(uint64_t bits)
{
    return (union double_bits){.bits = bits}.value;
}

/* The exponent and first 20 fraction bits of |x|. The published algorithms choose their ranges by it, so a boundary
 * written as a full double would put some arguments on the wrong side. */
static inline uint32_t high_word(double x)
{
    return (uint32_t)(bits_of(x) >> 32) & 0x7fffffff;
}

/* Of a normal number: floor(log2 |x|). */
static inline int exponent_of(double x)
{
    return (int)(high_word(x) >> 20) - EXPONENT_BIAS;
}

/* For exponents of normal numbers. */
static inline double power_of_two(int exponent)
{
    return double_of((uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

/* x * 2^exponent, where x and the result are both normal. */
static inline double scaled(double x, int exponent)
{
    return double_of(bits_of(x) + ((uint64_t)exponent << FRACTION_BITS));
}

/* x cut to 21 significant bits, so that the product of two such numbers is exact. */
static inline double shortened(double x)
{
    return double_of(bits_of(x) & 0xffffffff00000000);
}

/* NaNs are made from bits, since compilers disagree on the sign and payload of computed ones. */
static inline double domain_error(void)
{
    return double_of(0xfff8000000000000);
}

static inline double quieted(double nan)
{
    return double_of(bits_of(nan) | 0x0008000000000000);
}

/* The answer for an argument that is a NaN or outside the function's domain. */
static inline double not_a_number(double argument)
{
    return isnan(argument) ? quieted(argument) : domain_error();
}

static inline double horner(double x, const double *coefficients, size_t count)
{
    double sum = coefficients[count - 1];
#pragma GCC unroll 8
    for (size_t power = count - 1; power > 0; power--)
        sum = coefficients[power - 1] + x * sum;
    return sum;
}

/* Evaluates an array of coefficients, the constant term first. */
#define POLYNOMIAL(x, coefficients) horner(x, coefficients, sizeof(coefficients) / sizeof(double))
