/* Growing and trimming work stacks. */
#include "vm/gc/trace/work_stack.h"

#include "vm/arena/failure.h"
#include "vm/gc/trace/workers.h"

enum { STEP_ENTRIES = 8 << 10, KEPT_ENTRIES = 32 * STEP_ENTRIES };

static bool arena_lock MACHINE_STATE;

uint64_t *work_stack_grow(uint64_t *bottom, uint64_t *declared)
{
    if ((size_t)(declared - bottom) * sizeof *bottom == (size_t)WORK_STACK_GIGABYTES << 30)
        machine_fail("the collector has more than %zu objects waiting to be scanned", (size_t)(declared - bottom));
    workers_lock(&arena_lock);
    arena_use(declared, STEP_ENTRIES * sizeof *declared);
    workers_unlock(&arena_lock);
    return declared + STEP_ENTRIES;
}

void work_stack_trim(struct work_stack *stack)
{
    uint64_t *kept = stack->bottom + KEPT_ENTRIES;
    if (stack->declared > kept && stack->top == stack->bottom) {
        arena_discard(kept, (size_t)(stack->declared - kept) * sizeof *kept);
        stack->declared = kept;
    }
}
