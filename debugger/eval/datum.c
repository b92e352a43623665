/* Java's conversions between primitives. */
#include "debugger/eval/datum.h"

#include "vm/control/evaluation.h"
#include "vm/inspect/objects.h"

#include <string.h>

struct class *datum_class(struct datum datum)
{
    jref object = datum_object(datum);
    return datum.type == DATUM_TEXT ? KNOWN_CLASS("java/lang/String") : object ? class_of(object) : NULL;
}

bool datum_is_string(struct datum datum)
{
    return datum_class(datum) == KNOWN_CLASS("java/lang/String");
}

struct datum datum_unboxed(struct datum datum)
{
    union value value;
    char type = object_unbox(datum_object(datum), &value);
    return type ? datum_of(type, value) : datum;
}

static int64_t saturated(double real, int64_t least, int64_t most)
{
    return real != real ? 0 : real <= (double)least ? least : real >= (double)most ? most : (int64_t)real;
}

struct datum datum_convert(struct datum datum, char type)
{
    bool is_real = datum.type == 'F' || datum.type == 'D';
    double real = datum.type == 'F' ? datum.value.f : datum.value.d;
    int64_t whole = datum.type == 'J' ? datum.value.j : datum.value.i;
    if (type == 'F')
        return datum_of(type, float_value(is_real ? (float)real : (float)whole));
    if (type == 'D')
        return datum_of(type, double_value(is_real ? real : (double)whole));
    if (is_real)
        whole = type == 'J' ? saturated(real, INT64_MIN, INT64_MAX) : saturated(real, INT32_MIN, INT32_MAX);
    if (type == 'J')
        return datum_of(type, long_value(whole));
    return datum_of(type, int_value(type == 'B'   ? (int8_t)whole
                                    : type == 'S' ? (int16_t)whole
                                    : type == 'C' ? (uint16_t)whole
                                                  : (int32_t)whole));
}

int datum_widening(char from, char to)
{
    const char *order = from == 'C' ? "CIJFD" : from == 'Z' ? "Z" : "BSIJFD";
    const char *start = strchr(order, from), *end = start ? strchr(start, to) : NULL;
    return end ? (int)(end - start) : -1;
}
