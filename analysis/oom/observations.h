/* All that a pass over the run gathers beside its censuses, and the probes that it takes. A process has one. */
#pragma once

#include "analysis/oom/call_count.h"
#include "analysis/oom/evictions.h"
#include "analysis/oom/native_ledger.h"
#include "analysis/oom/reuse.h"

enum { MILESTONES_A_CENSUS = 4, MILESTONE_LIMIT = CENSUS_LIMIT * MILESTONES_A_CENSUS };

struct observations {
    struct provenance provenance;
    struct reuse reuse;
    struct evictions evictions;
    struct native_ledger ledger;
    struct call_count calls;

    /* The caller's. Objects are numbered as they are allocated, so these counts tell their ages. */
    uint64_t milestones[MILESTONE_LIMIT]; /* allocations at evenly spaced instants, the present one last */
    uint64_t census_allocations[CENSUS_LIMIT];
    uint32_t milestone_count;
    double probed_share; /* of the run */
    /* Where a recording begins that was cut, and how many objects had been allocated by then; otherwise 0. */
    uint64_t cut_tick, cut_allocations;
};

enum probing { PROBING_NOTHING, PROBING_READS, PROBING_ALL };

/* Returns the first of the observers, which lead on to `rest`. */
struct observer *observations_create(struct observations *observations, struct observer *rest);
/* Forgets all, for another pass over the run. */
void observations_clear(struct observations *observations);
/* Chosen calls are counted whatever else is probed. */
void observations_probe(enum probing probing);

/* False once the numbers of objects have begun again. */
static inline bool observations_know_ages(const struct observations *observations)
{
    return observations->milestones[observations->milestone_count - 1] < UINT32_MAX;
}
