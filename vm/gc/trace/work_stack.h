/* The stacks of objects that tracers have yet to scan. They lie in the COLLECTOR arena, where none can overflow. */
#pragma once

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
