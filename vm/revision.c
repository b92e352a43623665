/* The revision of the running machine. */
#include "vm/revision.h"

#include "vm/arena/arena.h"

static const uint32_t first_revisions[] = {
#define CHANGE(name, since) since,
#include "vm/revision_changes.h"
#undef CHANGE
};

static uint32_t in_force MACHINE_STATE = MACHINE_REVISION;

bool revision_select(uint32_t revision)
{
    if (revision < 1 || revision > MACHINE_REVISION)
        return false;
    in_force = revision;
    return true;
}

uint32_t revision_in_force(void)
{
    return in_force;
}

bool revision_has(enum revision_change change)
{
    return in_force >= first_revisions[change];
}
