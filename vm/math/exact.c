/* The functions whose results IEEE 754 fixes, so that every host agrees on all but their NaNs. */
#include "vm/math/double_bits.h"
#include "vm/math/strict_math.h"

double strict_sqrt(double x)
{
    return x >= 0 ? sqrt(x) : not_a_number(x);
}

double strict_fma(double left, double right, double addend)
{
    double result = fma(left, right, addend);
    return isnan(result) ? NAN : result;
}

float strict_float_fma(float left, float right, float addend)
{
    float result = fmaf(left, right, addend);
    return isnan(result) ? NAN : result;
}

double strict_remainder(double dividend, double divisor)
{
    if (isnan(dividend) || isnan(divisor))
        return quieted(isnan(divisor) ? divisor : dividend);
    if (isinf(dividend) || divisor == 0)
        return domain_error();
    /* Taking out an even multiple first leaves a quotient that rounds to 0, 1 or 2; ties go to the even ones. Every
     * step is exact, or overflows to an infinity that gives the same decision. */
    double step = fabs(divisor), rest = fmod(fabs(dividend), 2 * step);
    if (2 * rest > step) {
        rest -= step;
        if (2 * rest >= step)
            rest -= step;
    }
    return signbit(dividend) ? -rest : rest;
}
