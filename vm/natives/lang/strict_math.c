/* java.lang.StrictMath, which java.lang.Math calls too. */
#include "vm/math/strict_math.h"
#include "vm/classlib/versions.h"
#include "vm/compiler/leaf.h"
#include "vm/natives/native.h"

#define UNARY(name)                                           \
    NATIVE(math_##name, "java/lang/StrictMath." #name "(D)D") \
    {                                                         \
        return double_value(strict_##name(args[0].d));        \
    }                                                         \
    LEAF(math_##name);

UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(asin)
UNARY(acos)
UNARY(atan)
UNARY(log)
UNARY(log10)
UNARY(expm1)
UNARY(sinh)
UNARY(cosh)
UNARY(tanh)
UNARY(sqrt)

/* Outside its domain, the Java code of later JDKs gives another NaN than the processor. */
NATIVE(math_log1p, "java/lang/StrictMath.log1p(D)D")
{
    bool is_outside = __builtin_signbit(args[0].d) && !(args[0].d >= -1);
    return double_value(is_outside && library_version() >= 21 ? __builtin_nan("") : strict_log1p(args[0].d));
}
LEAF(math_log1p);

NATIVE(math_atan2, "java/lang/StrictMath.atan2(DD)D")
{
    return double_value(strict_atan2(args[0].d, args[2].d));
}
LEAF(math_atan2);

NATIVE(math_fma, "java/lang/Math.fma(DDD)D")
{
    return double_value(strict_fma(args[0].d, args[2].d, args[4].d));
}
LEAF(math_fma);

NATIVE(math_float_fma, "java/lang/Math.fma(FFF)F")
{
    return float_value(strict_float_fma(args[0].f, args[1].f, args[2].f));
}
LEAF(math_float_fma);

NATIVE(math_remainder, "java/lang/StrictMath.IEEEremainder(DD)D")
{
    return double_value(strict_remainder(args[0].d, args[2].d));
}
LEAF(math_remainder);
