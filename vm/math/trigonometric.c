/* Sine, cosine and tangent: minimax polynomials within pi/4 of zero, after a reduction.
 *
 * The method and the coefficients are those of fdlibm 5.3 (Sun Microsystems): its sin, cos and tan, with their
 * kernels. */
#include "vm/math/angle.h"
#include "vm/math/strict_math.h"

/* sin x = x + SINE_CUBIC x^3 + x^5 sine_series(x^2) */
#define SINE_CUBIC (-1.66666666666666324348e-01)
static const double sine_series[] = {8.33333333332248946124e-03, -1.98412698298579493134e-04,
                                     2.75573137070700676789e-06, -2.50507602534068634195e-08,
                                     1.58969099521155010221e-10};

/* cos x = 1 - x^2/2 + x^4 cosine_series(x^2) */
static const double cosine_series[] = {4.16666666666666019037e-02, -1.38888888888741095749e-03,
                                       2.48015872894767294178e-05, -2.75573143513906633035e-07,
                                       2.08757232129817482790e-09, -1.13596475577881948265e-11};

/* tan x = x + TANGENT_CUBIC x^3 + x^5 tangent_even(x^4) + x^7 tangent_odd(x^4) */
#define TANGENT_CUBIC 3.33333333333334091986e-01
static const double tangent_even[] = {1.33333333333201242699e-01, 2.18694882948595424599e-02,
                                      3.59207910759131235356e-03, 5.88041240820264096874e-04,
                                      7.81794442939557092300e-05, -1.85586374855275456654e-05};
static const double tangent_odd[] = {5.39682539762260521377e-02, 8.86323982359930005737e-03,
                                     1.45620945432529025516e-03, 2.46463134818469906812e-04,
                                     7.14072491382608190305e-05, 2.59073051863633712884e-05};

static double sine_of_exact(double x)
{
    if (fabs(x) < 0x1p-27)
        return x;
    double square = x * x;
    return x + square * x * (SINE_CUBIC + square * POLYNOMIAL(square, sine_series));
}

static double sine_of_pair(struct double_pair x)
{
    if (fabs(x.head) < 0x1p-27)
        return x.head;
    double square = x.head * x.head, cube = square * x.head;
    double higher = square * (0.5 * x.tail - cube * POLYNOMIAL(square, sine_series));
    return x.head - ((higher - x.tail) - cube * SINE_CUBIC);
}

static double cosine_of_pair(struct double_pair x)
{
    double size = fabs(x.head);
    if (size < 0x1p-27)
        return 1;
    double square = size * size;
    double higher = square * (square * POLYNOMIAL(square, cosine_series)) - x.head * x.tail;
    /* From about 0.3 on, a short number near x^2/2 is taken from both that and 1, exactly, so that less is rounded. */
    double pivot = 0;
    if (high_word(size) > 0x3fe90000)
        pivot = 0.28125;
    else if (high_word(size) >= 0x3fd33333)
        pivot = shortened(size) / 4;
    return (1 - pivot) - ((0.5 * square - pivot) - higher);
}

/* tan x - x.head */
static double tangent_excess(struct double_pair x)
{
    double square = x.head * x.head, fourth = square * square, cube = square * x.head;
    double series = POLYNOMIAL(fourth, tangent_even) + square * POLYNOMIAL(fourth, tangent_odd);
    return x.tail + square * (cube * series + x.tail) + TANGENT_CUBIC * cube;
}

/* -1 / (head + tail), with one step of refinement. */
static double negative_reciprocal(double head, double tail)
{
    double sum = head + tail, short_sum = shortened(sum), lost = tail - (short_sum - head);
    double estimate = -1 / sum, short_estimate = shortened(estimate);
    return short_estimate + estimate * ((1 + short_estimate * short_sum) + short_estimate * lost);
}

/* tan x, or if `turned` tan(x + pi/2), which is -1 / tan x. */
static double tangent_of_pair(struct double_pair x, bool turned)
{
    if (fabs(x.head) < 0x1p-28)
        return turned ? negative_reciprocal(x.head, x.tail) : x.head;
    if (high_word(x.head) < 0x3fe59428) {
        double excess = tangent_excess(x);
        return turned ? negative_reciprocal(x.head, excess) : x.head + excess;
    }
    /* The series converges too slowly above 0.6744, so use tan(pi/4 - d) = (1 - tan d) / (1 + tan d). */
    double sign = x.head < 0 ? -1 : 1, unit = turned ? -1 : 1;
    double distance = (HALF_PI_HEAD / 2 - sign * x.head) + (HALF_PI_TAIL / 2 - sign * x.tail);
    double excess = tangent_excess((struct double_pair){distance, 0}), tangent = distance + excess;
    return sign * (unit - 2 * (distance - (tangent * tangent / (tangent + unit) - excess)));
}

static double sine_in_quadrant(struct double_pair rest, unsigned quadrant)
{
    double value = quadrant & 1 ? cosine_of_pair(rest) : sine_of_pair(rest);
    return quadrant & 2 ? -value : value;
}

double strict_sin(double x)
{
    if (high_word(x) <= QUARTER_PI_WORD)
        return sine_of_exact(x);
    if (!isfinite(x))
        return not_a_number(x);
    struct reduced_angle angle = angle_reduce(x);
    return sine_in_quadrant(angle.rest, angle.quadrant);
}

double strict_cos(double x)
{
    if (high_word(x) <= QUARTER_PI_WORD)
        return cosine_of_pair((struct double_pair){x, 0});
    if (!isfinite(x))
        return not_a_number(x);
    struct reduced_angle angle = angle_reduce(x);
    return sine_in_quadrant(angle.rest, angle.quadrant + 1);
}

double strict_tan(double x)
{
    if (high_word(x) <= QUARTER_PI_WORD)
        return tangent_of_pair((struct double_pair){x, 0}, false);
    if (!isfinite(x))
        return not_a_number(x);
    struct reduced_angle angle = angle_reduce(x);
    return tangent_of_pair(angle.rest, angle.quadrant & 1);
}
