/* e^x - 1 and the hyperbolic functions.
 *
 * The method and the coefficients are those of fdlibm 5.3 (Sun Microsystems): its exp, expm1, sinh, cosh and tanh. */
#include "vm/math/double_bits.h"
#include "vm/math/strict_math.h"

/* The high words of ln 2 / 2, of 3 ln 2 / 2, and of the logarithm of the largest double. */
enum { HALF_LN2_WORD = 0x3fd62e42, THREE_HALVES_LN2_WORD = 0x3ff0a2b2, OVERFLOW_WORD = 0x40862e42 };

#define LARGEST_EXPONENTIAL_ARGUMENT 7.09782712893383973096e+02
#define LARGEST_HYPERBOLIC_ARGUMENT 0x1.633ce8fb9f87dp+9
/* From here on e^-x is too small to change e^x. */
#define ONE_SIDED_ARGUMENT 22

static const double exponential_series[] = {1.66666666666666019037e-01, -2.77777777770155933842e-03,
                                            6.61375632143793436117e-05, -1.65339022054652515390e-06,
                                            4.13813679705723846039e-08};
static const double expm1_series[] = {1,
                                      -3.33333333333331316428e-02,
                                      1.58730158725481460165e-03,
                                      -7.93650757867487942473e-05,
                                      4.00821782732936239552e-06,
                                      -2.01099218183624371326e-07};

/* x = doublings * ln 2 + (rest - owed), with the bracket within ln 2 / 2 of zero. */
struct reduced_power {
    int doublings;
    double rest, owed;
};

static struct reduced_power reduce(double x)
{
    int doublings = 0;
    if (high_word(x) >= THREE_HALVES_LN2_WORD)
        doublings = (int)(1.44269504088896338700e+00 * x + copysign(0.5, x));
    else if (high_word(x) > HALF_LN2_WORD)
        doublings = x < 0 ? -1 : 1;
    return (struct reduced_power){doublings, x - doublings * LN2_HEAD, doublings * LN2_TAIL};
}

/* e^x for x from ln 2 / 2 to the edge of overflow; the library has StrictMath.exp itself. */
static double exponential(double x)
{
    struct reduced_power power = reduce(x);
    double r = power.rest - power.owed, square = r * r;
    double c = r - square * POLYNOMIAL(square, exponential_series);
    return scaled(1 - ((power.owed - r * c / (2 - c)) - power.rest), power.doublings);
}

/* 2^k (1 + r - shortfall) - 1. Where the 1 is best taken away depends on k. */
static double undo_reduction(int k, double r, double shortfall)
{
    if (k == -1)
        return 0.5 * (r - shortfall) - 0.5;
    if (k == 1)
        return r < -0.25 ? -2 * (shortfall - (r + 0.5)) : 1 + 2 * (r - shortfall);
    if (k < 0 || k > 56)
        return scaled(1 - (shortfall - r), k) - 1;
    if (k < 20)
        return scaled((1 - power_of_two(-k)) - (shortfall - r), k);
    return scaled((r - (shortfall + power_of_two(-k))) + 1, k);
}

double strict_expm1(double x)
{
    if (isnan(x))
        return quieted(x);
    if (x > LARGEST_EXPONENTIAL_ARGUMENT)
        return INFINITY;
    if (x < 0 && high_word(x) >= 0x4043687a) /* 56 ln 2 */
        return -1;
    if (fabs(x) < 0x1p-54)
        return x;

    struct reduced_power power = reduce(x);
    double r = power.rest - power.owed, half = 0.5 * r, half_square = r * half;
    double series = POLYNOMIAL(half_square, expm1_series), complement = 3 - series * half;
    double correction = half_square * ((series - complement) / (6 - r * complement));
    if (power.doublings == 0)
        return r - (r * correction - half_square);
    double lost = (power.rest - r) - power.owed;
    return undo_reduction(power.doublings, r, (r * (correction - lost) - lost) - half_square);
}

/* e^x / 2, which is finite a little longer than e^x. */
static double half_exponential(double x)
{
    if (high_word(x) < OVERFLOW_WORD)
        return 0.5 * exponential(x);
    if (x > LARGEST_HYPERBOLIC_ARGUMENT)
        return INFINITY;
    double root = exponential(0.5 * x);
    return 0.5 * root * root;
}

double strict_sinh(double x)
{
    double size = fabs(x);
    if (isnan(x))
        return quieted(x);
    if (size < 0x1p-28)
        return x;
    if (size >= ONE_SIDED_ARGUMENT)
        return copysign(half_exponential(size), x);
    double growth = strict_expm1(size);
    double twice = size < 1 ? 2 * growth - growth * growth / (growth + 1) : growth + growth / (growth + 1);
    return copysign(0.5 * twice, x);
}

double strict_cosh(double x)
{
    double size = fabs(x);
    if (isnan(x))
        return quieted(x);
    if (size >= ONE_SIDED_ARGUMENT)
        return half_exponential(size);
    if (high_word(size) > HALF_LN2_WORD) {
        double power = exponential(size);
        return 0.5 * power + 0.5 / power;
    }
    double growth = strict_expm1(size);
    return 1 + growth * growth / (2 * (1 + growth));
}

double strict_tanh(double x)
{
    double size = fabs(x);
    if (isnan(x))
        return quieted(x);
    if (size < 0x1p-55)
        return x;
    if (size >= ONE_SIDED_ARGUMENT)
        return copysign(1, x);
    if (size >= 1)
        return copysign(1 - 2 / (strict_expm1(2 * size) + 2), x);
    double decay = strict_expm1(-2 * size);
    return copysign(decay / (decay + 2), x);
}
