/* Generates accesses to fields and elements, and allocation. */
#include "vm/compiler/generator.h"

#include "vm/classes/loader.h"
#include "vm/gc/heap.h"

/* The members of a GET_OPS family, then those of a PUT_OPS family. */
enum access_kind {
    GET_BYTE,
    GET_CHAR,
    GET_SHORT,
    GET_32,
    GET_64,
    PUT_BOOLEAN,
    PUT_8,
    PUT_16,
    PUT_32,
    PUT_64,
    PUT_REFERENCE
};

static const struct {
    uint32_t opcode, shift;
} accesses[] = {[GET_BYTE] = {X86_LOAD_SIGNED_8, 0},
                [GET_CHAR] = {X86_LOAD_UNSIGNED_16, 1},
                [GET_SHORT] = {X86_LOAD_SIGNED_16, 1},
                [GET_32] = {X86_LOAD, 2},
                [GET_64] = {X86_LOAD | X86_WIDE, 3},
                [PUT_BOOLEAN] = {X86_STORE_8, 0},
                [PUT_8] = {X86_STORE_8, 0},
                [PUT_16] = {X86_STORE | X86_WORDS, 1},
                [PUT_32] = {X86_STORE, 2},
                [PUT_64] = {X86_STORE | X86_WIDE, 3},
                [PUT_REFERENCE] = {X86_STORE, 2}};

static enum access_kind kind_of(enum op op)
{
    uint32_t kind = op >= OP_get_element_byte  ? op - OP_get_element_byte
                    : op >= OP_get_static_byte ? op - OP_get_static_byte
                                               : op - OP_get_field_byte - (op > OP_get_referent);
    return kind < PUT_REFERENCE ? kind : PUT_REFERENCE;
}

static void store_by_call(uint64_t holder_and_value, jref *slot)
{
    heap_store_by_call((jref)holder_and_value, slot, (jref)(holder_and_value >> 32));
}

void generate_reference_store(enum reg holder, struct place_operand place, enum reg value)
{
    if (heap_barrier == BARRIER_NONE) {
        x86(X86_STORE, value, place);
        return;
    }
    x86(X86_LEA | X86_WIDE, RDX, place);
    if (heap_barrier == BARRIER_CARDS) {
        x86(X86_STORE, value, at_offset(RDX, 0));
        x86_shift(X86_SHIFT_RIGHT | X86_WIDE, RDX, CARD_SHIFT);
        x86_store_constant(X86_BYTES, at_offset(RDX, ARENA_CARDS_START), CARD_DIRTY);
    } else {
        x86_move(RAX, value);
        x86_shift(X86_SHIFT_LEFT | X86_WIDE, RAX, 32);
        x86(X86_OR | X86_WIDE, RAX, in_register(holder));
        crossing_emit_help(store_by_call);
    }
}

static struct place_operand length_of(enum reg array)
{
    return in_object(array, offsetof(struct array, length));
}

/* Makes the checks. The place may use RAX, and the holder of a static field is RCX. */
static struct place_operand locate(struct generator *generator, enum access_kind kind, enum reg value, enum reg *holder)
{
    const struct instruction *at = generator->step->at;
    enum op op = generator->step->op;
    if (op < OP_get_static_byte) {
        *holder = generator_use_object(generator, at->b);
        return in_object(*holder, (uint32_t)at->x);
    }
    if (op < OP_get_element_byte) {
        *holder = RCX;
        x86(X86_LOAD, RCX, at_offset(NO_REGISTER, at->y));
        return in_object(RCX, (uint32_t)at->x);
    }
    enum reg index = generator_use(generator, at->c);
    *holder = generator_use_object(generator, at->b);
    x86(X86_CMP, index, length_of(*holder));
    generator_exit_if(generator, IF_NOT_BELOW);
    if (kind == PUT_REFERENCE)
        generate_store_check(generator, *holder, value);
    if (accesses[kind].shift == 0)
        return at_index(index, *holder, 3, ARRAY_HEADER_BYTES);
    x86(X86_LEA | X86_WIDE, RAX, in_object(*holder, 0));
    return at_index(RAX, index, accesses[kind].shift, ARRAY_HEADER_BYTES);
}

/* Returns a register with the lowest bit alone if the place is a boolean's. bastore serves boolean arrays too. */
static enum reg narrow_byte(struct generator *generator, enum access_kind kind, enum reg holder, enum reg value)
{
    int32_t constant;
    bool is_bit = generator_constant(generator, generator->step->at->a, 0, &constant) && (uint32_t)constant <= 1;
    if (is_bit || (kind != PUT_BOOLEAN && generator->step->op != OP_put_element_8))
        return value;
    x86_move(RDX, value);
    x86_with_constant(X86_AND, in_register(RDX), 1);
    if (kind != PUT_BOOLEAN) {
        x86_with_constant(X86_CMP, class_word(holder), (int32_t)narrow_pointer(class_primitive_array('Z')));
        x86(X86_MOVE_IF + IF_NOT_EQUAL, RDX, in_register(value));
    }
    return RDX;
}

/* What has no place of its own in the families. */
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

void generate_access(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    enum op op = generator->step->op;
    if (op == OP_load_cell || op == OP_array_length || op == OP_get_referent) {
        generator_define(generator, at->a, read_special(generator));
        return;
    }
    enum access_kind kind = kind_of(op);
    enum reg holder, value = kind <= GET_64 ? generator_spare(generator) : generator_use(generator, at->a);
    struct place_operand place = locate(generator, kind, value, &holder);
    if (kind == PUT_REFERENCE)
        generate_reference_store(holder, place, value);
    else
        x86(accesses[kind].opcode, narrow_byte(generator, kind, holder, value), place);
    if (kind <= GET_64)
        generator_define(generator, at->a, value);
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
    generator_define(generator, at->a, result);
    values_learn(&generator->values, result, class);
}
