/* Each gives just what its native or its shortcut does, for every NaN too. */
#include "vm/compiler/optimiser/functions.h"

#include "vm/classfile/descriptor.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/optimiser/emission.h"
#include "vm/compiler/optimiser/parser.h"
#include "vm/inspect/loaders.h"
#include "vm/launch/option_syntax.h"

#include <math.h>
#include <string.h>

#define INTEGERS "java/lang/Integer java/lang/Long"
#define MATH "java/lang/Math"
#define STRICT_MATH "java/lang/StrictMath"

static const struct {
    const char *classes, *name;
    enum ir_kind kind;
    uint8_t operation;
} functions[] = {
    {INTEGERS, "reverseBytes", IR_function, FUNCTION_REVERSE_BYTES},
    {INTEGERS, "bitCount", IR_function, FUNCTION_BIT_COUNT},
    {INTEGERS, "numberOfLeadingZeros", IR_function, FUNCTION_LEADING_ZEROS},
    {INTEGERS, "numberOfTrailingZeros", IR_function, FUNCTION_TRAILING_ZEROS},
    {MATH, "multiplyHigh", IR_high_product, false},
    {MATH, "unsignedMultiplyHigh", IR_high_product, true},
    {MATH, "fma", IR_function, FUNCTION_MULTIPLY_ADD},
    {STRICT_MATH, "sqrt", IR_function, FUNCTION_ROOT},
    {STRICT_MATH, "rint", IR_function, FUNCTION_ROUND_TO_EVEN},
    {STRICT_MATH, "floor", IR_function, FUNCTION_ROUND_DOWN},
    {STRICT_MATH, "ceil", IR_function, FUNCTION_ROUND_UP},
};

static bool is_method(const struct method *method, const char *classes, const char *name)
{
    return strcmp(method->name->text, name) == 0 && option_is_among(method->holder->name->text, classes);
}

struct ir_node *functions_parse(struct parser *parser, const struct method *callee, struct ir_node *const *arguments)
{
    if (callee->holder->loader != loader_boot())
        return NULL;
    if (is_method(callee, "java/lang/invoke/MethodHandleImpl", "profileBoolean"))
        return arguments[0];
    if (is_method(callee, STRICT_MATH, "pow") && ir_is_constant(arguments[2], double_value(2).j))
        return ADD(parser, IR_INPUTS(arguments[0], arguments[0]), .kind = IR_floating, .value = PRIMITIVE, .type = 'D',
                   .operation = ARITHMETIC_mul);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (!is_method(callee, functions[i].classes, functions[i].name) ||
            (functions[i].operation >= FUNCTION_BIT_COUNT && !compiler_settings.has_vectors))
            continue;
        char type = callee->descriptor->text[1];
        struct ir_node *inputs[4] = {0};
        for (uint32_t slot = 0, count = 0; slot < callee->argument_slots; slot += descriptor_slots(type))
            inputs[count++] = arguments[slot];
        return ADD(parser, inputs, .kind = functions[i].kind, .value = PRIMITIVE, .type = type,
                   .operation = functions[i].operation);
    }
    return NULL;
}

static void multiply_widely(const struct ir_node *node)
{
    x86_move(RAX, operand_of(node, 0));
    x86_unary((node->operation ? X86_MULTIPLY_UNSIGNED : X86_MULTIPLY_WIDELY) | X86_WIDE,
              in_register(operand_of(node, 1)));
    x86_move(result_of(node), RDX);
}

static void multiply_and_add(const struct ir_node *node)
{
    emit_move(SPARE_VECTOR, node->operands[2]);
    x86_vector(X86_FUSED_MULTIPLY_ADD | size_of(node->type), SPARE_XMM, operand_of(node, 0),
               in_register(operand_of(node, 1)));
    emit_float_comparison(node->type, SPARE_XMM, SPARE_XMM);
    uint8_t *is_number = x86_jump(IF_UNORDERED ^ 1, NULL);
    x86_load_constant(RAX, (node->type == 'D' ? double_value(NAN) : float_value(NAN)).bits);
    emit_move(SPARE_VECTOR, RAX);
    x86_aim_here(is_number);
    emit_move(node->result, SPARE_VECTOR);
}

void functions_emit(const struct ir_node *node)
{
    static const uint32_t counts[] = {[FUNCTION_BIT_COUNT] = X86_BIT_COUNT,
                                      [FUNCTION_LEADING_ZEROS] = X86_LEADING_ZEROS,
                                      [FUNCTION_TRAILING_ZEROS] = X86_TRAILING_ZEROS};
    enum reg result = result_of(node), input = operand_of(node, 0);
    uint32_t size = size_of(node->type);
    if (node->kind == IR_high_product) {
        multiply_widely(node);
    } else if (node->operation == FUNCTION_ROOT) {
        emit_fresh_float(node, X86_FLOAT_ROOT | X86_DOUBLE);
    } else if (node->operation == FUNCTION_ROTATE_LEFT) {
        x86_move(result, input);
        x86_shift(X86_ROTATE_LEFT | size, result, (uint8_t)node->number);
    } else if (node->operation == FUNCTION_REVERSE_BYTES) {
        x86_move(result, input);
        x86_reverse_bytes(size, result);
    } else if (node->operation == FUNCTION_MULTIPLY_ADD) {
        multiply_and_add(node);
    } else if (node->operation >= FUNCTION_ROUND_TO_EVEN) {
        x86_round(result, input, node->operation - FUNCTION_ROUND_TO_EVEN);
    } else {
        x86(counts[node->operation] | size, result, in_register(input));
    }
}
