/* Logarithms. An argument is written as 2^k (1 + f) with 1 + f between sqrt(2)/2 and sqrt(2); then, with s = f / (2
 * + f), log(1 + f) = 2s + s^3 series(s^2).
 *
 * The method and the coefficients are those of fdlibm 5.3 (Sun Microsystems): its log, log10 and log1p. */
#include "vm/math/double_bits.h"
#include "vm/math/strict_math.h"

#define SERIES_0 6.666666666666735130e-01
#define SERIES_1 3.999999999940941908e-01
#define SERIES_2 2.857142874366239149e-01
#define SERIES_3 2.222219843214978396e-01
#define SERIES_4 1.818357216161805012e-01
#define SERIES_5 1.531383769920937332e-01
#define SERIES_6 1.479819860511658591e-01

/* log1p sums the series in one run and log in two, and each must round as it does. */
static const double whole_series[] = {SERIES_0, SERIES_1, SERIES_2, SERIES_3, SERIES_4, SERIES_5, SERIES_6};
static const double even_series[] = {SERIES_0, SERIES_2, SERIES_4, SERIES_6};
static const double odd_series[] = {SERIES_1, SERIES_3, SERIES_5};

struct scientific {
    double significand; /* from 1 up to 2 */
    int exponent;
    uint32_t leading_fraction; /* the significand's first 20 bits after the point */
};

/* `x` is positive and finite. */
static struct scientific scientific_of(double x)
{
    int shift = x < 0x1p-1022 ? 54 : 0;
    x *= power_of_two(shift);
    return (struct scientific){scaled(x, -exponent_of(x)), exponent_of(x) - shift, high_word(x) & HIGH_FRACTION_MASK};
}

/* Moves the significand to between 1/2 and 1 if `wanted`. */
static void halve_if(struct scientific *number, bool wanted)
{
    number->significand *= wanted ? 0.5 : 1;
    number->exponent += wanted;
}

static bool is_ordinary(double x)
{
    return x > 0 && x < INFINITY;
}

static double logarithm_of_special(double x)
{
    if (x == 0)
        return -INFINITY;
    return x == INFINITY ? x : not_a_number(x);
}

/* k ln 2 + f - shortfall, where the shortfall already allows for the tail of k ln 2. */
static double assemble(int k, double f, double shortfall)
{
    return k * LN2_HEAD - (shortfall - f);
}

double strict_log(double x)
{
    if (!is_ordinary(x))
        return logarithm_of_special(x);
    struct scientific number = scientific_of(x);
    uint32_t leading = number.leading_fraction;
    halve_if(&number, leading >= 0x6a09c);
    int k = number.exponent;
    double f = number.significand - 1, tail = k * LN2_TAIL;
    if (leading == 0 || leading >= HIGH_FRACTION_MASK - 1)
        return assemble(k, f, f * f * (0.5 - (1.0 / 3) * f) - tail);

    double s = f / (2 + f), square = s * s, fourth = square * square;
    double series = square * POLYNOMIAL(fourth, even_series) + fourth * POLYNOMIAL(fourth, odd_series);
    if (leading < 0x6147a || leading > 0x6b851)
        return assemble(k, f, s * (f - series) - tail);
    /* Between 1.38 and 1.42 f is at its largest, and this longer form rounds less. */
    double half_square = 0.5 * f * f;
    return assemble(k, f, half_square - (s * (half_square + series) + tail));
}

double strict_log10(double x)
{
    if (!is_ordinary(x))
        return logarithm_of_special(x);
    struct scientific number = scientific_of(x);
    /* With both terms of one sign, nothing cancels. */
    halve_if(&number, number.exponent < 0);
    double small_part =
        number.exponent * 3.69423907715893078616e-13 + 4.34294481903251816668e-01 * strict_log(number.significand);
    return small_part + number.exponent * 3.01029995663611771306e-01;
}

/* k ln 2 + log(1 + f), where `tail` stands for the tail of k ln 2 and any other small addend. */
static double log1p_by_series(int k, double f, double tail)
{
    double s = f / (2 + f), square = s * s, half_square = 0.5 * f * f;
    return assemble(k, f, half_square - (s * (half_square + square * POLYNOMIAL(square, whole_series)) + tail));
}

double strict_log1p(double x)
{
    if (!is_ordinary(1 + x))
        return isnan(x) ? quieted(x) : logarithm_of_special(1 + x);
    if (fabs(x) < 0x1p-29)
        return fabs(x) < 0x1p-54 ? x : x - x * x * 0.5;
    /* Between about sqrt(2)/2 - 1 and sqrt(2) - 1, x is f already. */
    if (x > 0 ? high_word(x) < 0x3fda827a : high_word(x) <= 0x3fd2bec3)
        return log1p_by_series(0, x, 0);

    double sum = x, lost = 0;
    if (x < 0x1p53) {
        sum = 1 + x;
        lost = (sum >= 2 ? 1 - (sum - x) : x - (sum - 1)) / sum;
    }
    struct scientific number = scientific_of(sum);
    uint32_t leading = number.leading_fraction;
    halve_if(&number, leading >= 0x6a09e);
    int k = number.exponent;
    double f = number.significand - 1, tail = k == 0 ? 0 : k * LN2_TAIL + lost;
    if (leading == 0 || leading >= HIGH_FRACTION_MASK - 2)
        return assemble(k, f, 0.5 * f * f * (1 - (2.0 / 3) * f) - tail);
    return log1p_by_series(k, f, tail);
}
