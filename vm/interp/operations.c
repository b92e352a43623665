/* The table of properties, and the ways back from properties to an operation. */
#include "vm/interp/operations.h"

#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"

// clang-format off
#define PROPERTIES(name, ...) [OP_##name] = {.kind = __VA_ARGS__},
const struct op_properties op_properties[OP_COUNT] = {OPS(PROPERTIES)};

#define SIMPLE_CHOICE(name, ...) [BC_##name] = {OP_##name},
#define INTEGER_CHOICES(name, unused)                                                                   \
    [BC_i##name] = {OP_i##name, OP_i##name##_k}, [BC_l##name] = {OP_l##name, OP_l##name##_k},
static const uint16_t arithmetic[][2] = {SIMPLE_OPS(SIMPLE_CHOICE) INTEGER_ARITHMETIC(INTEGER_CHOICES, )};

#define BRANCH_CHOICES(name, symbol, unused)                                                            \
    [TEST_##name] = {{OP_if_i##name, OP_if_i##name##_k}, {OP_if_l##name, OP_if_l##name##_k}},
static const uint16_t branches[][2][2] = {CONDITIONS(BRANCH_CHOICES, )};

#define ACCESS_CHOICES(where) [IN_##where] = {                                                          \
    .primitives = {['Z'] = {OP_get_##where##_byte,  OP_put_##where##_boolean},                          \
                   ['B'] = {OP_get_##where##_byte,  OP_put_##where##_8},                                \
                   ['C'] = {OP_get_##where##_char,  OP_put_##where##_16},                               \
                   ['S'] = {OP_get_##where##_short, OP_put_##where##_16},                               \
                   ['I'] = {OP_get_##where##_32,    OP_put_##where##_32},                               \
                   ['F'] = {OP_get_##where##_32,    OP_put_##where##_32},                               \
                   ['J'] = {OP_get_##where##_64,    OP_put_##where##_64},                               \
                   ['D'] = {OP_get_##where##_64,    OP_put_##where##_64}},                              \
    .reference = {OP_get_##where##_ref, OP_put_##where##_ref}}
static const struct {
    struct {
        uint16_t read, write;
    } primitives['Z' + 1], reference;
} accesses[] = {ACCESS_CHOICES(field), ACCESS_CHOICES(static), ACCESS_CHOICES(element)};

#define CALL_CHOICES(how) [BY_##how] = {CALL_OPS(OP_NAMED, how)}
static const uint16_t calls[][ARITY_LISTED + 1] = {
    CALL_CHOICES(static), CALL_CHOICES(direct), CALL_CHOICES(virtual), CALL_CHOICES(interface), CALL_CHOICES(linked)};
// clang-format on

enum op op_for_arithmetic(uint8_t opcode, bool with_constant)
{
    return arithmetic[opcode][with_constant];
}

enum op op_for_branch(enum op_test test, bool is_long, bool with_constant)
{
    return branches[test][is_long][with_constant];
}

enum op op_for_read(enum op_location location, char type)
{
    return descriptor_is_reference(type) ? accesses[location].reference.read
                                         : accesses[location].primitives[(uint8_t)type].read;
}

enum op op_for_write(enum op_location location, char type)
{
    return descriptor_is_reference(type) ? accesses[location].reference.write
                                         : accesses[location].primitives[(uint8_t)type].write;
}

enum op op_for_call(enum op_dispatch dispatch, uint32_t argument_slots)
{
    return calls[dispatch][argument_slots <= CALL_DIRECT_ARGUMENTS ? argument_slots : ARITY_LISTED];
}
