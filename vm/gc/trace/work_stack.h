/* The stacks of objects that tracers have yet to scan. They lie in the COLLECTOR arena, where none can overflow. */
#pragma once

#include "vm/gc/object_model.h"
#include "vm/gc/services.h"
#include "vm/gc/spaces/side_tables.h"

/* Each user has a place of its own. */
enum work_stack_place {
    STACK_COPYING,
    STACK_STRANDED,
    STACK_VERIFIER,
    STACK_COLLECTOR, /* two for the collector that runs */
    STACK_COLLECTOR_SECOND,
    STACK_SHARED_MARKING,
    STACK_MARKING, /* one for each worker */
};

struct work_stack {
    uint64_t *bottom, *top, *declared;
};

#define WORK_STACK_BOTTOM(place) SIDE_TABLE(uint64_t, WORK_STACKS_GIGABYTE + (place)*WORK_STACK_GIGABYTES)
#define WORK_STACK_AT(place)                                                         \
    {                                                                                \
        WORK_STACK_BOTTOM(place), WORK_STACK_BOTTOM(place), WORK_STACK_BOTTOM(place) \
    }

/* Returns the new `declared`. Workers may call it at once. */
uint64_t *work_stack_grow(uint64_t *bottom, uint64_t *declared);

/* Gives the memory of an empty stack that has grown large back to the host. */
void work_stack_trim(struct work_stack *stack);

static inline void work_stack_push(struct work_stack *stack, uint64_t entry)
{
    if (__builtin_expect(stack->top == stack->declared, 0))
        stack->declared = work_stack_grow(stack->bottom, stack->declared);
    *stack->top++ = entry;
}

static inline size_t work_stack_depth(const struct work_stack *stack)
{
    return (size_t)(stack->top - stack->bottom);
}

static inline uint64_t work_stack_pop(struct work_stack *stack)
{
    return *--stack->top;
}

enum { SLICE_REFS = 512 };

/* Visits the slots of an entry, which is an object of so many `bytes`. Of a long array it visits one slice, and pushes
 * the rest, with the offset in words in the upper half: so the stack stays short, and workers can share the array.
 * Returns how many bytes it dealt with. */
ALWAYS_INLINE size_t work_stack_scan(struct work_stack *stack, uint64_t entry, size_t bytes, unsigned follow,
                                     slot_visitor visit, void *context)
{
    jref object = (jref)entry;
    if (__builtin_expect(bytes <= SLICE_REFS * OBJECT_ALIGNMENT, 1) || model_is_leaf(object)) {
        model_visit(object, follow, visit, context);
        return bytes;
    }
    jref first = object + (jref)(entry >> 32), end = object + (jref)(bytes / OBJECT_ALIGNMENT);
    jref past = end - first > SLICE_REFS ? first + SLICE_REFS : end;
    if (past < end)
        work_stack_push(stack, (uint64_t)(past - object) << 32 | object);
    model_visit_within(object, address_of(first), address_of(past), follow, visit, context);
    return (size_t)(past - first) * OBJECT_ALIGNMENT;
}

/* Pops an entry and scans it. Returns its object. */
ALWAYS_INLINE jref work_stack_scan_top(struct work_stack *stack, unsigned follow, slot_visitor visit, void *context)
{
    uint64_t entry = work_stack_pop(stack);
    work_stack_scan(stack, entry, object_size((jref)entry), follow, visit, context);
    return (jref)entry;
}
