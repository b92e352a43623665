/* The scheduler: which thread runs next, and until which tick.
 *
 * The machine polls the world and then asks, at the end of each slice and whenever the running thread blocks, yields or
 * ends. It does not ask while it boots: boot has one fixed schedule. */
#pragma once

#include <stdint.h>

enum schedule_cause {
    SCHEDULE_SLICE, /* choosing `current` again leaves no trace, so a replay need not stop there */
    SCHEDULE_YIELD, /* also the first question, when boot ends */
    SCHEDULE_BLOCK, /* `current` blocked or ended; it is among the runnable only if it has been woken since */
};

struct schedule_question {
    enum schedule_cause cause;
    uint64_t tick;
    uint32_t current;
    const uint32_t *runnable; /* thread ids, in an order that depends on the execution alone; never empty */
    uint32_t runnable_count;
};

struct schedule_answer {
    uint32_t thread; /* one of the runnable; see machine_is_runnable */
    uint64_t until;  /* after `tick`. The slice ends at the first stop point whose tick is at least this */
};

struct scheduler {
    struct schedule_answer (*choose)(struct scheduler *scheduler, const struct schedule_question *question);
};
