/* Every operation of the interpreter, each with its properties.
 *
 * The order of the rows means nothing. Code asks `op_properties` what an operation is, and an `op_for_` function for
 * the member of a family. See instruction.h for the operands. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Probes and the compiler choose by this. */
enum op_kind {
    KIND_MOVE,
    KIND_CONSTANT,
    KIND_INTEGER,
    KIND_FLOAT,
    KIND_NEGATION,
    KIND_CONVERSION,
    KIND_COMPARISON, /* gives -1, 0 or 1 */
    KIND_BRANCH,
    KIND_JUMP,
    KIND_SWITCH,
    KIND_READ,
    KIND_WRITE,
    KIND_FIXED_READ, /* of what the program cannot change, so it is no access */
    KIND_ALLOCATION,
    KIND_TYPE_TEST,
    KIND_THROW,
    KIND_LOCKING,
    KIND_CALL,
    KIND_RETURN,
    KIND_SHORTCUT, /* returns at once if the struct shortcut in x is done */
    KIND_INTERNAL, /* stands in for another operation */
    KIND_STUB,     /* the whole code of a method that has no translation */
};

// clang-format off
#define INTEGER_ARITHMETIC(X, ...)                                                                      \
    FLOAT_ARITHMETIC(X, __VA_ARGS__) X(shl, __VA_ARGS__) X(shr, __VA_ARGS__) X(ushr, __VA_ARGS__)       \
    X(and, __VA_ARGS__) X(or, __VA_ARGS__) X(xor, __VA_ARGS__)
#define FLOAT_ARITHMETIC(X, ...)                                                                        \
    X(add, __VA_ARGS__) X(sub, __VA_ARGS__) X(mul, __VA_ARGS__) X(div, __VA_ARGS__) X(rem, __VA_ARGS__)
/* In the order of the bytecodes from ifeq to ifle. */
#define CONDITIONS(X, ...)                                                                              \
    X(eq, ==, __VA_ARGS__) X(ne, !=, __VA_ARGS__) X(lt, <, __VA_ARGS__)                                 \
    X(ge, >=, __VA_ARGS__) X(gt, >, __VA_ARGS__) X(le, <=, __VA_ARGS__)

#define ARITHMETIC_ENUMERATOR(name, unused) ARITHMETIC_##name,
#define TEST_ENUMERATOR(name, symbol, unused) TEST_##name,
enum op_arithmetic { INTEGER_ARITHMETIC(ARITHMETIC_ENUMERATOR, ) };
enum op_test { CONDITIONS(TEST_ENUMERATOR, ) };
#undef ARITHMETIC_ENUMERATOR
#undef TEST_ENUMERATOR
// clang-format on

enum op_location { IN_nothing, IN_field, IN_static, IN_element };

/* How a call finds its callee. A linked one passes an appendix after the arguments. */
enum op_dispatch { BY_static, BY_direct, BY_virtual, BY_interface, BY_linked };

/* The slots of arguments that fit in a call's own operands, and the arity of a call that has more. */
enum { CALL_DIRECT_ARGUMENTS = 4, ARITY_LISTED };

/* A property that a row does not name is zero. */
struct op_properties {
    enum op_kind kind : 8;
    enum op_arithmetic arithmetic : 8;
    enum op_test test : 8;         /* of a branch */
    enum op_location location : 8; /* of a read or a write */
    enum op_dispatch dispatch : 8;
    uint8_t arity;
    /* The descriptor letter of the inputs, or of what is in memory. There I and J stand for F and D too, L for every
     * reference, and a write's S for C. */
    char type;
    char converts_to;
    bool with_constant;  /* the second input is in the instruction */
    bool nan_is_greater; /* in a comparison */
    bool changes_owner;  /* of a monitor */
    bool never_compiled;
};

/* A row is X(name, kind, properties...). */
// clang-format off
#define INTEGER_OPS(name, X)                                                                            \
    X(i##name,     KIND_INTEGER, .arithmetic = ARITHMETIC_##name, .type = 'I')                          \
    X(i##name##_k, KIND_INTEGER, .arithmetic = ARITHMETIC_##name, .type = 'I', .with_constant = true)   \
    X(l##name,     KIND_INTEGER, .arithmetic = ARITHMETIC_##name, .type = 'J')                          \
    X(l##name##_k, KIND_INTEGER, .arithmetic = ARITHMETIC_##name, .type = 'J', .with_constant = true)

#define FLOAT_OPS(name, X)                                                                              \
    X(f##name, KIND_FLOAT, .arithmetic = ARITHMETIC_##name, .type = 'F')                                \
    X(d##name, KIND_FLOAT, .arithmetic = ARITHMETIC_##name, .type = 'D')

#define CONVERSION_OP(X, name, from, to) X(name, KIND_CONVERSION, .type = (from), .converts_to = (to))

/* Each of these is the one translation of the bytecode of its name. */
#define SIMPLE_OPS(X)                                                                                   \
    FLOAT_ARITHMETIC(FLOAT_OPS, X)                                                                      \
    X(ineg, KIND_NEGATION, .type = 'I') X(lneg, KIND_NEGATION, .type = 'J')                             \
    X(fneg, KIND_NEGATION, .type = 'F') X(dneg, KIND_NEGATION, .type = 'D')                             \
    CONVERSION_OP(X, i2l, 'I', 'J') CONVERSION_OP(X, i2f, 'I', 'F') CONVERSION_OP(X, i2d, 'I', 'D')     \
    CONVERSION_OP(X, l2i, 'J', 'I') CONVERSION_OP(X, l2f, 'J', 'F') CONVERSION_OP(X, l2d, 'J', 'D')     \
    CONVERSION_OP(X, f2i, 'F', 'I') CONVERSION_OP(X, f2l, 'F', 'J') CONVERSION_OP(X, f2d, 'F', 'D')     \
    CONVERSION_OP(X, d2i, 'D', 'I') CONVERSION_OP(X, d2l, 'D', 'J') CONVERSION_OP(X, d2f, 'D', 'F')     \
    CONVERSION_OP(X, i2b, 'I', 'B') CONVERSION_OP(X, i2c, 'I', 'C') CONVERSION_OP(X, i2s, 'I', 'S')     \
    X(lcmp,  KIND_COMPARISON, .type = 'J')                                                              \
    X(fcmpl, KIND_COMPARISON, .type = 'F') X(fcmpg, KIND_COMPARISON, .type = 'F', .nan_is_greater = true) \
    X(dcmpl, KIND_COMPARISON, .type = 'D') X(dcmpg, KIND_COMPARISON, .type = 'D', .nan_is_greater = true)

#define BRANCH_OPS(name, symbol, X)                                                                     \
    X(if_i##name,     KIND_BRANCH, .test = TEST_##name, .type = 'I')                                    \
    X(if_i##name##_k, KIND_BRANCH, .test = TEST_##name, .type = 'I', .with_constant = true)             \
    X(if_l##name,     KIND_BRANCH, .test = TEST_##name, .type = 'J')                                    \
    X(if_l##name##_k, KIND_BRANCH, .test = TEST_##name, .type = 'J', .with_constant = true)

/* A reference has a read and a write of its own, for the barriers to go in. */
#define ACCESS_OPS(X, where)                                                                            \
    X(get_##where##_byte,      KIND_READ,  .location = IN_##where, .type = 'B')                         \
    X(get_##where##_char,      KIND_READ,  .location = IN_##where, .type = 'C')                         \
    X(get_##where##_short,     KIND_READ,  .location = IN_##where, .type = 'S')                         \
    X(get_##where##_32,        KIND_READ,  .location = IN_##where, .type = 'I')                         \
    X(get_##where##_64,        KIND_READ,  .location = IN_##where, .type = 'J')                         \
    X(get_##where##_ref,       KIND_READ,  .location = IN_##where, .type = 'L')                         \
    X(put_##where##_boolean,   KIND_WRITE, .location = IN_##where, .type = 'Z')                         \
    X(put_##where##_8,         KIND_WRITE, .location = IN_##where, .type = 'B')                         \
    X(put_##where##_16,        KIND_WRITE, .location = IN_##where, .type = 'S')                         \
    X(put_##where##_32,        KIND_WRITE, .location = IN_##where, .type = 'I')                         \
    X(put_##where##_64,        KIND_WRITE, .location = IN_##where, .type = 'J')                         \
    X(put_##where##_ref,       KIND_WRITE, .location = IN_##where, .type = 'L')

#define CALL_OP(X, how, suffix, slots) X(call_##how##_##suffix, KIND_CALL, .dispatch = BY_##how, .arity = (slots))
#define CALL_OPS(X, how)                                                                                \
    CALL_OP(X, how, 0, 0) CALL_OP(X, how, 1, 1) CALL_OP(X, how, 2, 2) CALL_OP(X, how, 3, 3)             \
    CALL_OP(X, how, 4, 4) CALL_OP(X, how, n, ARITY_LISTED)

#define OPS(X)                                                                                          \
    X(move,                 KIND_MOVE)                                                                  \
    X(constant,             KIND_CONSTANT)                                                              \
    INTEGER_ARITHMETIC(INTEGER_OPS, X)                                                                  \
    SIMPLE_OPS(X)                                                                                       \
    CONDITIONS(BRANCH_OPS, X)                                                                           \
    X(jump,                 KIND_JUMP)                                                                  \
    X(table_switch,         KIND_SWITCH)                                                                \
    X(lookup_switch,        KIND_SWITCH)                                                                \
    ACCESS_OPS(X, field) ACCESS_OPS(X, static) ACCESS_OPS(X, element)                                   \
    X(get_referent,         KIND_READ, .location = IN_field, .type = 'L')                               \
    X(load_cell,            KIND_FIXED_READ, .type = 'L')                                               \
    X(array_length,         KIND_FIXED_READ, .type = 'I')                                               \
    X(new_object,           KIND_ALLOCATION)                                                            \
    X(new_reference,        KIND_ALLOCATION, .never_compiled = true)                                    \
    X(new_array,            KIND_ALLOCATION)                                                            \
    X(new_array_slowly,     KIND_ALLOCATION, .never_compiled = true)                                    \
    X(new_old_object,       KIND_ALLOCATION, .never_compiled = true)                                    \
    X(new_old_array,        KIND_ALLOCATION, .never_compiled = true)                                    \
    X(new_nested_array,     KIND_ALLOCATION, .never_compiled = true)                                    \
    X(check_cast,           KIND_TYPE_TEST)                                                             \
    X(instance_of,          KIND_TYPE_TEST)                                                             \
    X(unresolved_type_test, KIND_TYPE_TEST)                                                             \
    X(register_finalizer,   KIND_TYPE_TEST)                                                             \
    X(throw,                KIND_THROW)                                                                 \
    X(monitor_enter,        KIND_LOCKING, .changes_owner = true)                                        \
    X(monitor_exit,         KIND_LOCKING, .changes_owner = true)                                        \
    X(lock_method,          KIND_LOCKING, .changes_owner = true)                                        \
    CALL_OPS(X, static) CALL_OPS(X, direct) CALL_OPS(X, virtual) CALL_OPS(X, interface)                 \
    CALL_OPS(X, linked)                                                                                 \
    X(return_value,         KIND_RETURN)                                                                \
    X(return_void,          KIND_RETURN)                                                                \
    X(return_unlocking,     KIND_RETURN, .changes_owner = true)                                         \
    X(shortcut,             KIND_SHORTCUT)                                                              \
    X(unresolved, KIND_INTERNAL) X(trap, KIND_INTERNAL) X(probe, KIND_INTERNAL)                         \
    X(warm, KIND_INTERNAL) X(compiled, KIND_INTERNAL) X(operands, KIND_INTERNAL) X(skip, KIND_INTERNAL) \
    X(translate, KIND_STUB) X(bind_native, KIND_STUB) X(native, KIND_STUB)                              \
    X(synchronized_native, KIND_STUB) X(abstract, KIND_STUB) X(forward, KIND_STUB)                      \
    X(invoke_basic, KIND_STUB) X(link_to_direct, KIND_STUB) X(link_to_dispatched, KIND_STUB)            \
    X(leave, KIND_STUB)
// clang-format on

#define OP_NAMED(name, ...) OP_##name,
enum op { OPS(OP_NAMED) OP_COUNT };

extern const struct op_properties op_properties[OP_COUNT];

static inline bool op_is(enum op op, enum op_kind kind)
{
    return op_properties[op].kind == kind;
}

/* Whether x is an instruction that it may go to. */
static inline bool op_has_target(enum op op)
{
    return op_is(op, KIND_BRANCH) || op_is(op, KIND_JUMP);
}

/* Whether the next instruction can follow it. */
static inline bool op_falls_through(enum op op)
{
    return !op_is(op, KIND_JUMP) && !op_is(op, KIND_SWITCH) && !op_is(op, KIND_THROW) && !op_is(op, KIND_RETURN);
}

/* Whether it is a call whose callee depends on the receiver's class. */
static inline bool op_selects_callee(enum op op)
{
    return op_properties[op].dispatch == BY_virtual || op_properties[op].dispatch == BY_interface;
}

/* Whether it is a call that always has a receiver. A linked call says so in its `cached_class`. */
static inline bool op_has_receiver(enum op op)
{
    return op_properties[op].dispatch == BY_direct || op_selects_callee(op);
}

/* For a bytecode from iadd to dcmpg, but for iinc. Only those on integers have a form with a constant. */
enum op op_for_arithmetic(uint8_t opcode, bool with_constant);
enum op op_for_branch(enum op_test test, bool is_long, bool with_constant);
/* `type` is a descriptor's first letter. */
enum op op_for_read(enum op_location location, char type);
enum op op_for_write(enum op_location location, char type);
enum op op_for_call(enum op_dispatch dispatch, uint32_t argument_slots);
