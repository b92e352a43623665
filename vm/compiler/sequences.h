/* The sequences of instructions that both compilers use on objects. Each may change the scratch registers and the
 * flags, unless it says less; no operand is one of those. `exit` is where to go, with nothing changed, for the rare
 * cases. */
#pragma once

#include "vm/compiler/crossing.h"

/* A reference is its object's address divided by 8, which the addressing mode undoes for nothing. */
static inline struct place_operand in_object(enum reg object, int64_t offset)
{
    return at_index(NO_REGISTER, object, 3, offset);
}

static inline struct place_operand class_word(enum reg object)
{
    return in_object(object, offsetof(struct object, class));
}

static inline struct place_operand length_of(enum reg array)
{
    return in_object(array, offsetof(struct array, length));
}

static inline struct place_operand vtable_entry(enum reg class, uint32_t index)
{
    return at_offset(class, (int64_t)(offsetof(struct class, vtable) + index * sizeof(void *)));
}

/* Changes only RAX, which the place may use. */
struct place_operand sequence_element(enum reg array, enum reg index, uint32_t shift);
void sequence_running_thread(enum reg result);

/* `place` may use RAX and RCX, but not `result`. They change only RAX, unless the collector has a barrier that calls C.
 */
void sequence_reference_load(enum reg result, struct place_operand place);
void sequence_reference_store(enum reg holder, struct place_operand place, enum reg value);

/* These set the flags to "equal" if the object is an instance, or if the array may hold the value. The first changes
 * only RAX for a type that is in the display. */
void sequence_class_test(enum reg object, const struct class *type);
void sequence_store_test(enum reg array, enum reg value);

/* An array's length is not negative. It is `fixed_length` if there is no register for it. */
void sequence_allocation(enum reg result, const struct class *class, enum reg length, int32_t fixed_length,
                         const void *exit);

/* Leaves in RAX the address that Unsafe is to read or write. `type` is as in struct op_properties. */
void sequence_unsafe_place(enum reg base, enum reg offset, char type, bool writes, const void *exit);
/* Compares and sets. `place` uses no scratch register. */
void sequence_swap(enum reg result, char type, enum reg holder, struct place_operand place, enum reg expected,
                   enum reg value);
