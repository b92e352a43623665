/* One run of a whole system: it grants the nodes their turns, carries their packets and inflicts the faults. */
#pragma once

#include "analysis/system/router.h"
#include "base/key_map.h"
#include "base/problem.h"

struct node_state {
    int channel; /* -1 while it is down */
    uint32_t life;
    bool has_finished; /* for good */
    int64_t now;
    int64_t wake; /* when it wants its next turn or, while it is down, starts again */
    int64_t skew_nanos;
    uint64_t tick;
    struct buffer disk;
};

/* A run that has not ended is a snapshot, since its nodes' processes wait. All but `system` may start as zero. */
struct system_run {
    const struct system *system;
    struct node_state nodes[MOST_NODES];
    struct router router;
    struct key_map occurrences;
    struct buffer outages; /* the times at which they end */
    int64_t now, faults_end;
    uint64_t ticks;
    bool has_come_up; /* a driver has had an answer */

    /* Once it has ended. */
    bool has_ended;
    struct verdict verdict;
    uint32_t culprit;
    struct buffer last_output; /* the culprit's */
};

enum happening_kind { HAPPENED_MOMENT, HAPPENED_FAULT, HAPPENED_START, HAPPENED_EXIT };

struct happening {
    enum happening_kind kind;
    uint32_t node;
    const struct node_moment *moment; /* of a moment */
    const struct system_fault *fault; /* of a fault */
    const char *text;                 /* see moments_end_call; of a fault, what was lost */
};

/* Whoever wants a run. */
struct director {
    /* Returns the channel of a booted process, or -1 with a problem. */
    int (*boot)(struct director *director, uint32_t node, uint32_t life, struct problem *problem);
    /* Fills in a fault and returns true, or not. It is asked again until it does not. May be NULL. */
    bool (*strike)(struct director *director, const struct system_run *run, const struct node_moment *moment,
                   struct system_fault *fault);
    /* May be NULL. */
    void (*hear)(struct director *director, const struct system_run *run, const struct happening *happening);
    bool (*is_over)(void); /* asked now and then; may be NULL */
    /* Gets what each life has used, as entries for vm/launch/prelink.h. May be NULL. */
    void (*learn)(uint32_t node, struct span entries);

    bool tells; /* happenings have their texts */
    bool stops_when_up;
    int64_t patience_nanos;
    uint64_t max_ticks;
    struct fault_plan plan; /* it gives the seed and is_late, and gets the faults that struck */
};

void system_run_begin(struct system_run *run, const struct system *system);
/* False if the processes could not be copied. */
bool system_run_copy(struct system_run *into, const struct system_run *from);
/* To its end, or until it has come up. */
void system_run_on(struct system_run *run, struct director *director);
void system_run_free(struct system_run *run);

/* Whether the fault makes sense at its moment, and the system's rules allow it. */
bool system_run_admits(const struct system_run *run, const struct system_fault *fault);
