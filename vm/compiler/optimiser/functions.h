/* Functions of the class library that are one instruction of the processor's. */
#pragma once

#include "vm/compiler/optimiser/graph.h"

/* The `operation` of an IR_function, whose `type` is that of its arguments. */
enum ir_function {
    FUNCTION_ROOT,
    FUNCTION_ROTATE_LEFT, /* by `number` */
    FUNCTION_REVERSE_BYTES,
    /* These need what a processor with AVX2 has. */
    FUNCTION_BIT_COUNT,
    FUNCTION_LEADING_ZEROS,
    FUNCTION_TRAILING_ZEROS,
    FUNCTION_MULTIPLY_ADD,
    FUNCTION_ROUND_TO_EVEN, /* in the order of the processor's modes */
    FUNCTION_ROUND_DOWN,
    FUNCTION_ROUND_UP,
};

struct parser;

/* For a native, or a method with a shortcut. NULL if it is no such function. */
struct ir_node *functions_parse(struct parser *parser, const struct method *callee, struct ir_node *const *arguments);
void functions_emit(const struct ir_node *node);
