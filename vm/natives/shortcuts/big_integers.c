/* BigInteger's products, by GMP. A magnitude has its highest int first, and GMP its lowest limb. These arrays are never
 * the program's own. */
#include "vm/natives/shortcuts/operands.h"

#include <gmp.h>

#define BIG_INTEGER "java/math/BigInteger"

/* The library itself goes another way above 512 ints. GMP needs nothing but the stack for such numbers. */
enum { MOST_INTS = 512, MOST_LIMBS = MOST_INTS / 2 };

/* Returns how many limbs, or 0 if the array does not have the ints. */
static mp_size_t read_limbs(mp_limb_t *limbs, jref array, int32_t count)
{
    const uint32_t *ints = count <= MOST_INTS ? elements_within(array, 0, count, sizeof *ints) : NULL;
    for (int32_t i = count - 1; ints && i >= 0; i -= 2)
        *limbs++ = ints[i] | (i ? (mp_limb_t)ints[i - 1] << 32 : 0);
    return ints ? (count + 1) / 2 : 0;
}

static struct leaf_attempt write_limbs(union value array, int32_t count, const mp_limb_t *limbs)
{
    uint32_t *ints = elements_within(array.ref, 0, count, sizeof *ints);
    for (int32_t i = 0; ints && i < count; i++)
        ints[count - 1 - i] = (uint32_t)(limbs[i / 2] >> i % 2 * 32);
    return ints ? ATTEMPT_DONE(array) : ATTEMPT_FAILED;
}

/* Before JDK 25 this method may have to make the array, which a shortcut cannot. */
static struct leaf_attempt multiply(union value *args)
{
    mp_limb_t left[MOST_LIMBS], right[MOST_LIMBS], product[2 * MOST_LIMBS];
    mp_size_t size = args[4].ref ? read_limbs(left, args[0].ref, args[1].i) : 0;
    mp_size_t other_size = size ? read_limbs(right, args[2].ref, args[3].i) : 0;
    if (!other_size)
        return ATTEMPT_FAILED;
    if (size >= other_size)
        mpn_mul(product, left, size, right, other_size);
    else
        mpn_mul(product, right, other_size, left, size);
    return write_limbs(args[4], args[1].i + args[3].i, product);
}
SHORTCUT(BIG_INTEGER, "implMultiplyToLen([II[II[I)[I", multiply, SHORTCUT_WRITES);

static struct leaf_attempt square(union value *args)
{
    mp_limb_t limbs[MOST_LIMBS], product[2 * MOST_LIMBS];
    mp_size_t size = read_limbs(limbs, args[0].ref, args[1].i);
    if (!size || args[3].i != 2 * args[1].i)
        return ATTEMPT_FAILED;
    mpn_sqr(product, limbs, size);
    return write_limbs(args[2], args[3].i, product);
}
SHORTCUT(BIG_INTEGER, "implSquareToLen([II[II)[I", square, SHORTCUT_WRITES);

/* `rest` is the modulus, its length, minus its inverse modulo 2^64, and the array for the result. Each round clears the
 * product's lowest limb, which then keeps that round's carry. */
static struct leaf_attempt multiply_by_montgomery(jref first, jref second, const union value *rest)
{
    mp_limb_t left[MOST_LIMBS], right[MOST_LIMBS], modulus[MOST_LIMBS], product[2 * MOST_LIMBS];
    int32_t count = rest[1].i;
    mp_size_t size = read_limbs(modulus, rest[0].ref, count);
    if (!size || count % 2 || !read_limbs(left, first, count) || (second != first && !read_limbs(right, second, count)))
        return ATTEMPT_FAILED;
    if (second == first)
        mpn_sqr(product, left, size);
    else
        mpn_mul_n(product, left, right, size);
    for (mp_size_t i = 0; i < size; i++)
        product[i] = mpn_addmul_1(product + i, modulus, size, product[i] * rest[2].bits);
    if (mpn_add_n(product, product, product + size, size) || mpn_cmp(product, modulus, size) >= 0)
        mpn_sub_n(product, product, modulus, size);
    return write_limbs(rest[4], count, product);
}

static struct leaf_attempt montgomery_product(union value *args)
{
    return multiply_by_montgomery(args[0].ref, args[1].ref, args + 2);
}
SHORTCUT(BIG_INTEGER, "implMontgomeryMultiply([I[I[IIJ[I)[I", montgomery_product, SHORTCUT_WRITES);

static struct leaf_attempt montgomery_square(union value *args)
{
    return multiply_by_montgomery(args[0].ref, args[0].ref, args + 1);
}
SHORTCUT(BIG_INTEGER, "implMontgomerySquare([I[IIJ[I)[I", montgomery_square, SHORTCUT_WRITES);
