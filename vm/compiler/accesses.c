/* Generates accesses to fields and elements, and allocation.
 *
 * Every access is made, in the program's order, and one OS thread runs them all, so no mode needs a fence. A reference
 * is its object's address divided by 8, which the addressing mode undoes for nothing. */
#include "vm/compiler/generator.h"

#include "vm/classes/loader.h"
#include "vm/gc/heap.h"

/* By the type of an operation. */
static const struct {
    uint32_t load, store, shift;
} accesses[] = {['Z'] = {X86_LOAD_SIGNED_8, X86_STORE_8, 0},
                ['B'] = {X86_LOAD_SIGNED_8, X86_STORE_8, 0},
                ['C'] = {X86_LOAD_UNSIGNED_16, X86_STORE | X86_WORDS, 1},
                ['S'] = {X86_LOAD_SIGNED_16, X86_STORE | X86_WORDS, 1},
                ['I'] = {X86_LOAD, X86_STORE, 2},
                ['J'] = {X86_LOAD | X86_WIDE, X86_STORE | X86_WIDE, 3},
                ['L'] = {.shift = 2}};

static struct place_operand length_of(enum reg array)
{
    return in_object(array, offsetof(struct array, length));
}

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
    if (op->kind == KIND_WRITE && op->type == 'L')
        generate_store_check(generator, *holder, value);
    uint32_t shift = accesses[(uint8_t)op->type].shift;
    if (shift == 0)
        return at_index(index, *holder, 3, ARRAY_HEADER_BYTES);
    x86(X86_LEA | X86_WIDE, RAX, in_object(*holder, 0));
    return at_index(RAX, index, shift, ARRAY_HEADER_BYTES);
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
        generate_reference_load(value, place);
    else
        x86(accesses[(uint8_t)op->type].load, value, place);
    generator_define(generator, at->a, value);
}

void generate_write(struct generator *generator)
{
    const struct op_properties *op = properties_of(generator);
    enum reg holder, value = generator_use(generator, generator->step->at->a);
    struct place_operand place = locate(generator, value, &holder);
    if (op->type == 'L')
        generate_reference_store(holder, place, value);
    else
        x86(accesses[(uint8_t)op->type].store, narrow_byte(generator, holder, value), place);
}

/* As heap_try_allocate. */
void generate_allocation(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    struct class *class = wide_pointer((uint32_t)at->x);
    enum reg length = class_is_array(class) ? generator_use(generator, at->b) : NO_REGISTER;
    enum reg result = generator_spare(generator);
    x86(X86_LOAD | X86_WIDE, result, at_address(&heap_buffer.top));
    if (length == NO_REGISTER) {
        x86(X86_LEA | X86_WIDE, RDX, at_offset(result, class->instance_bytes));
    } else {
        x86(X86_TEST, length, in_register(length));
        generator_exit_if(generator, IF_NEGATIVE);
        x86(X86_LEA | X86_WIDE, RDX,
            at_index(result, length, class->element_shift, ARRAY_HEADER_BYTES + OBJECT_ALIGNMENT - 1));
        x86_with_constant(X86_AND | X86_WIDE, in_register(RDX), -OBJECT_ALIGNMENT);
    }
    x86(X86_CMP | X86_WIDE, RDX, at_address(&heap_buffer.limit));
    generator_exit_if(generator, IF_ABOVE);
    x86(X86_LOAD | X86_WIDE, RAX, at_address(&heap_buffer.count));
    x86(X86_CMP | X86_WIDE, RAX, at_address(&heap_buffer.last_fast));
    generator_exit_if(generator, IF_NOT_BELOW);
    x86_with_constant(X86_ADD | X86_WIDE, in_register(RAX), 1);
    x86(X86_STORE | X86_WIDE, RAX, at_address(&heap_buffer.count));
    x86(X86_STORE, RAX, at_offset(result, offsetof(struct object, number)));
    x86(X86_STORE | X86_WIDE, RDX, at_address(&heap_buffer.top));
    x86_store_constant(0, at_offset(result, offsetof(struct object, class)), at->x);
    if (length != NO_REGISTER)
        x86(X86_STORE, length, at_offset(result, offsetof(struct array, length)));
    x86_shift(X86_SHIFT_RIGHT | X86_WIDE, result, 3);
    generate_allocation_probe(generator, result);
    generator_define(generator, at->a, result);
    values_learn(&generator->values, result, class);
}
