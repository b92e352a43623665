/* Arc sine, arc cosine and arc tangent.
 *
 * The method and the coefficients are those of fdlibm 5.3 (Sun Microsystems): its asin, acos, atan and atan2. */
#include "vm/math/double_bits.h"
#include "vm/math/strict_math.h"

#define PI_HEAD (2 * HALF_PI_HEAD)
#define PI_TAIL (2 * HALF_PI_TAIL)

static const double arc_sine_numerator[] = {1.66666666666666657415e-01, -3.25565818622400915405e-01,
                                            2.01212532134862925881e-01, -4.00555345006794114027e-02,
                                            7.91534994289814532176e-04, 3.47933107596021167570e-05};
static const double arc_sine_denominator[] = {1, -2.40339491173441421878e+00, 2.02094576023350569471e+00,
                                              -6.88283971605453293030e-01, 7.70381505559019352791e-02};

/* asin(x) / x - 1, given x^2 <= 1/4. */
static double arc_sine_ratio(double square)
{
    return square * POLYNOMIAL(square, arc_sine_numerator) / POLYNOMIAL(square, arc_sine_denominator);
}

/* Beyond 1/2 both functions use acos x = 2 asin(sine), where sine = sqrt((1 - x) / 2). */
struct half_angle {
    double sine, ratio;
    struct double_pair precise_sine;
};

static struct half_angle half_angle_of(double cosine)
{
    double square = (1 - cosine) * 0.5, sine = sqrt(square), head = shortened(sine);
    return (struct half_angle){sine, arc_sine_ratio(square), {head, (square - head * head) / (sine + head)}};
}

double strict_asin(double x)
{
    double size = fabs(x);
    if (!(size <= 1))
        return not_a_number(x);
    if (size < 0x1p-27)
        return x;
    if (size < 0.5)
        return x + x * arc_sine_ratio(x * x);
    if (size == 1)
        return copysign(HALF_PI_HEAD, x);
    struct half_angle half = half_angle_of(size);
    if (high_word(size) >= 0x3fef3333) /* 0.975 */
        return copysign(HALF_PI_HEAD - (2 * (half.sine + half.sine * half.ratio) - HALF_PI_TAIL), x);
    double small_part = 2 * half.sine * half.ratio - (HALF_PI_TAIL - 2 * half.precise_sine.tail);
    double large_part = HALF_PI_HEAD / 2 - 2 * half.precise_sine.head;
    return copysign(HALF_PI_HEAD / 2 - (small_part - large_part), x);
}

double strict_acos(double x)
{
    double size = fabs(x);
    if (!(size <= 1))
        return not_a_number(x);
    if (size < 0.5)
        return HALF_PI_HEAD - (x - (HALF_PI_TAIL - x * arc_sine_ratio(x * x)));
    if (size == 1)
        return x > 0 ? 0 : PI_HEAD;
    struct half_angle half = half_angle_of(size);
    if (x < 0)
        return PI_HEAD - 2 * (half.sine + (half.ratio * half.sine - HALF_PI_TAIL));
    return 2 * (half.precise_sine.head + (half.ratio * half.sine + half.precise_sine.tail));
}

static const double arc_tangent_even[] = {3.33333333333329318027e-01, 1.42857142725034663711e-01,
                                          9.09088713343650656196e-02, 6.66107313738753120669e-02,
                                          4.97687799461593236017e-02, 1.62858201153657823623e-02};
static const double arc_tangent_odd[] = {-1.99999999998764832476e-01, -1.11111104054623557880e-01,
                                         -7.69187620504482999495e-02, -5.83357013379057348645e-02,
                                         -3.65315727442169155270e-02};

/* x - atan x, for |x| < 7/16. */
static double arc_tangent_shortfall(double x)
{
    double square = x * x, fourth = square * square;
    return x * (square * POLYNOMIAL(fourth, arc_tangent_even) + fourth * POLYNOMIAL(fourth, arc_tangent_odd));
}

/* A known angle, head + tail, plus atan(offset). */
static double angle_plus_arc_tangent(double head, double tail, double offset)
{
    return head - ((arc_tangent_shortfall(offset) - tail) - offset);
}

/* Uses atan x = atan c + atan((x - c) / (1 + cx)) with the nearest c of 1/2, 1, 3/2 and infinity. */
static double arc_tangent_of_large(double x)
{
    if (x < 11.0 / 16)
        return angle_plus_arc_tangent(4.63647609000806093515e-01, 2.26987774529616870924e-17, (2 * x - 1) / (2 + x));
    if (x < 19.0 / 16)
        return angle_plus_arc_tangent(HALF_PI_HEAD / 2, HALF_PI_TAIL / 2, (x - 1) / (x + 1));
    if (x < 39.0 / 16)
        return angle_plus_arc_tangent(9.82793723247329054082e-01, 1.39033110312309984516e-17,
                                      (x - 1.5) / (1 + 1.5 * x));
    return angle_plus_arc_tangent(HALF_PI_HEAD, HALF_PI_TAIL, -1 / x);
}

double strict_atan(double x)
{
    double size = fabs(x);
    if (isnan(x))
        return quieted(x);
    if (size < 0x1p-29)
        return x;
    if (size < 7.0 / 16)
        return x - arc_tangent_shortfall(x);
    return copysign(arc_tangent_of_large(size), x);
}

/* The direction of the point (x, height), where height >= 0. */
static double direction_in_upper_half(double height, double x)
{
    bool leftward = signbit(x);
    if (isinf(x) && isinf(height))
        return (leftward ? 3 : 1) * (HALF_PI_HEAD / 2);
    if (height == 0 || isinf(x))
        return leftward ? PI_HEAD : 0;
    if (x == 0 || isinf(height))
        return HALF_PI_HEAD;
    int steepness = ((int32_t)high_word(height) - (int32_t)high_word(x)) >> 20;
    double angle = steepness > 60 ? HALF_PI_HEAD : strict_atan(height / fabs(x));
    if (!leftward)
        return angle;
    return steepness < -60 ? PI_HEAD : PI_HEAD - (angle - PI_TAIL);
}

double strict_atan2(double y, double x)
{
    if (isnan(x) || isnan(y))
        return quieted(isnan(x) ? x : y);
    return copysign(direction_in_upper_half(fabs(y), x), y);
}
