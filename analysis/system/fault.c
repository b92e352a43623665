/* The table of faults. */
#include "analysis/system/fault.h"

#define FAULT_ROW(identifier, spelling, is_default) {spelling, is_default},
static const struct {
    const char *spelling;
    bool is_default;
} kinds[] = {FAULT_KINDS(FAULT_ROW)};

const char *fault_spelling(enum fault_kind kind)
{
    return kinds[kind].spelling;
}

unsigned fault_defaults(void)
{
    unsigned set = 0;
    for (unsigned kind = 0; kind < FAULT_KIND_COUNT; kind++)
        set |= (unsigned)kinds[kind].is_default << kind;
    return set;
}

void fault_plan_copy(struct fault_plan *into, const struct fault_plan *from)
{
    into->seed = from->seed;
    into->is_late = from->is_late;
    into->faults.length = 0;
    buffer_append(&into->faults, from->faults.data, from->faults.length);
}
