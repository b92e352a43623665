/* Generates accesses to fields and elements, and allocation.
 *
 * Every access is made, in the program's order, and one OS thread runs them all, so no mode needs a fence. */
#include "vm/compiler/generator.h"

#include "vm/classes/layout.h"
#include "vm/classes/loader.h"
#include "vm/gc/heap.h"

/* Makes the checks. The place may use RAX, and the holder of a static field is RCX. */
static struct place_operand locate(struct generator *generator, enum reg value, enum reg *holder)
{
    const struct instruction *at = generator->step->at;
    const struct op_properties *op = properties_of(generator);
    if (op->location == IN_field) {
        *holder = generator_use_object(generator, at->b);
        return in_object(*holder, (uint32_t)at->x);
    }
    if (op->location == IN_static) {
        *holder = RCX;
        x86(X86_LOAD, RCX, at_offset(NO_REGISTER, at->y));
        return in_object(RCX, (uint32_t)at->x);
    }
    enum reg index = generator_use(generator, at->c);
    *holder = generator_use_object(generator, at->b);
    x86(X86_CMP, index, length_of(*holder));
    generator_exit_if(generator, IF_NOT_BELOW);
    if (op->kind == KIND_WRITE && op->type == 'L') {
        sequence_store_test(*holder, value);
        generator_exit_if(generator, IF_NOT_EQUAL);
    }
    return sequence_element(*holder, index, layout_type_shift(op->type));
}

/* Returns a register with the lowest bit alone if the place is a boolean's. bastore serves boolean arrays too. */
static enum reg narrow_byte(struct generator *generator, enum reg holder, enum reg value)
{
    bool is_boolean = properties_of(generator)->type == 'Z';
    int32_t constant;
    bool is_bit = generator_constant(generator, generator->step->at->a, 0, &constant) && (uint32_t)constant <= 1;
    if (is_bit || (!is_boolean && generator->step->op != OP_put_element_8))
        return value;
    x86_move(RDX, value);
    x86_with_constant(X86_AND, in_register(RDX), 1);
    if (!is_boolean) {
        x86_with_constant(X86_CMP, class_word(holder), (int32_t)narrow_pointer(class_primitive_array('Z')));
        x86(X86_MOVE_IF + IF_NOT_EQUAL, RDX, in_register(value));
    }
    return RDX;
}

/* A constant's cell, an array's length or a referent. */
static enum reg read_special(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    enum reg result = generator_spare(generator);
    if (generator->step->op == OP_load_cell) {
        x86(X86_LOAD, result, at_offset(NO_REGISTER, at->x));
    } else if (generator->step->op == OP_array_length) {
        x86(X86_LOAD, result, length_of(generator_use_object(generator, at->b)));
    } else {
        x86_move(RAX, generator_use_object(generator, at->b));
        crossing_emit_help(heap_read_referent);
        x86(X86_LOAD, result, in_register(RAX));
    }
    return result;
}

void generate_read(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    const struct op_properties *op = properties_of(generator);
    if (op->kind == KIND_FIXED_READ || generator->step->op == OP_get_referent) {
        generator_define(generator, at->a, read_special(generator));
        return;
    }
    enum reg holder, value = generator_spare(generator);
    struct place_operand place = locate(generator, value, &holder);
    if (op->type == 'L')
        sequence_reference_load(value, place);
    else
        x86(x86_load_opcode(op->type), value, place);
    generator_define(generator, at->a, value);
}

void generate_write(struct generator *generator)
{
    const struct op_properties *op = properties_of(generator);
    enum reg holder, value = generator_use(generator, generator->step->at->a);
    struct place_operand place = locate(generator, value, &holder);
    if (op->type == 'L')
        sequence_reference_store(holder, place, value);
    else
        x86(x86_store_opcode(op->type), narrow_byte(generator, holder, value), place);
}

void generate_allocation(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    struct class *class = wide_pointer((uint32_t)at->x);
    enum reg length = class_is_array(class) ? generator_use(generator, at->b) : NO_REGISTER;
    enum reg result = generator_spare(generator);
    if (length != NO_REGISTER) {
        x86(X86_TEST, length, in_register(length));
        generator_exit_if(generator, IF_NEGATIVE);
    }
    sequence_allocation(result, class, length, 0, generator_exit(generator));
    generator_define(generator, at->a, result);
    values_learn(&generator->values, result, class);
}
