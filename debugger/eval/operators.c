/* Computes in long or in double, and narrows: for these operators that gives what int and float would. */
#include "debugger/eval/operators.h"

#include <math.h>
#include <string.h>

static bool is_number(struct datum datum)
{
    return datum_is_primitive(datum) && datum.type != 'Z';
}

static char promoted(char first, char second)
{
    for (const char *type = "DFJ"; *type; type++)
        if (first == *type || second == *type)
            return *type;
    return 'I';
}

static int64_t as_long(struct datum datum)
{
    return datum_convert(datum, 'J').value.j;
}

static double as_double(struct datum datum, char type)
{
    return datum_convert(datum_convert(datum, type), 'D').value.d;
}

static bool give_whole(uint64_t bits, char type, struct datum *result)
{
    *result = datum_convert(datum_of('J', long_value((int64_t)bits)), type);
    return true;
}

static bool give_real(double real, char type, struct datum *result)
{
    *result = datum_convert(datum_of('D', double_value(real)), type);
    return true;
}

static bool refuse(const char *name, struct problem *problem)
{
    return problem_set(problem, "the operator %s does not apply to such values", name);
}

bool operators_unary(char name, struct datum operand, struct datum *result, struct problem *problem)
{
    char type = promoted(operand.type, 'I');
    if (name == '!' && operand.type == 'Z')
        return give_whole(!operand.value.i, 'Z', result);
    if (name == '!' || !is_number(operand) || (name == '~' && strchr("FD", type)))
        return refuse((char[]){name, 0}, problem);
    if (strchr("FD", type))
        return give_real(name == '-' ? -as_double(operand, type) : as_double(operand, type), type, result);
    uint64_t bits = (uint64_t)as_long(operand);
    return give_whole(name == '-' ? -bits : name == '~' ? ~bits : bits, type, result);
}

static bool compare(const char *name, bool is_less, bool is_equal, bool is_greater, struct datum *result)
{
    bool holds = name[0] == '!'
                     ? !is_equal
                     : (name[0] == '<' && is_less) || (name[0] == '>' && is_greater) || (name[1] && is_equal);
    return give_whole(holds, 'Z', result);
}

static bool shift(const char *name, struct datum left, int64_t distance, struct datum *result)
{
    char type = promoted(left.type, 'I');
    int64_t value = as_long(left);
    distance &= type == 'J' ? 63 : 31;
    if (name[0] == '<')
        return give_whole((uint64_t)value << distance, type, result);
    uint64_t unsigned_value = type == 'J' ? (uint64_t)value : (uint32_t)value;
    return give_whole(name[2] ? unsigned_value >> distance : (uint64_t)(value >> distance), type, result);
}

static bool compute_whole(char name, int64_t a, int64_t b, char type, struct datum *result, struct problem *problem)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    if ((name == '/' || name == '%') && b == 0)
        return problem_set(problem, "division by zero");
    if (name == '/')
        return give_whole(b == -1 ? -x : (uint64_t)(a / b), type, result);
    if (name == '%')
        return give_whole(b == -1 ? 0 : (uint64_t)(a % b), type, result);
    uint64_t bits = name == '+'   ? x + y
                    : name == '-' ? x - y
                    : name == '*' ? x * y
                    : name == '&' ? x & y
                    : name == '|' ? x | y
                                  : x ^ y;
    return give_whole(bits, type, result);
}

bool operators_binary(const char *name, struct datum left, struct datum right, struct datum *result,
                      struct problem *problem)
{
    bool is_shift = strchr("<>", name[0]) && name[1] == name[0], is_comparison = !is_shift && strchr("<>=!", name[0]);
    bool are_booleans = left.type == 'Z' && right.type == 'Z' && strchr("&|^=!", name[0]);
    if (!are_booleans && (!is_number(left) || !is_number(right)))
        return refuse(name, problem);
    char type = (char)(are_booleans ? 'Z' : promoted(left.type, right.type));
    if (!strchr("FD", type)) {
        int64_t a = as_long(left), b = as_long(right);
        return is_shift        ? shift(name, left, b, result)
               : is_comparison ? compare(name, a<b, a == b, a> b, result)
                               : compute_whole(name[0], a, b, type, result, problem);
    }
    double a = as_double(left, type), b = as_double(right, type);
    if (is_comparison)
        return compare(name, a<b, a == b, a> b, result);
    if (is_shift || strchr("&|^", name[0]))
        return refuse(name, problem);
    double real = *name == '+'   ? a + b
                  : *name == '-' ? a - b
                  : *name == '*' ? a * b
                  : *name == '/' ? a / b
                                 : fmod(a, b);
    return give_real(real, type, result);
}
