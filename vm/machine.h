/* The machine as its host sees it. A process has one, in the arenas, which the host reserves first. */
#pragma once

#include "vm/observer.h"
#include "vm/revision.h"
#include "vm/scheduler.h"
#include "vm/world/world.h"

struct portable_source;

/* All that a run depends on besides its world and its scheduler. */
struct machine_launch {
    /* The arguments of `java`, with nothing left that depends on the host: see vm/launch/options.h. */
    const char *const *arguments;
    size_t argument_count;
    uint64_t boot_seed;   /* identity hashes during boot, and the order of Set.of */
    uint64_t seed;        /* identity hashes from the launcher on */
    uint32_t revision;    /* MACHINE_REVISION, or that of a recording */
    uint32_t gc_revision; /* GC_REVISION, likewise */
    /* The portable checkpoint to begin at, or NULL to boot. The heap must then follow a script, and the host must
     * say where the slice ends. Only for a confined process, since a forged one can corrupt the machine. */
    struct portable_source *checkpoint;
};

/* Bindings are the host's, and no part of a snapshot. `observers` is a list, or NULL. */
void machine_attach(struct world *world, struct scheduler *scheduler, struct observer *observers);

/* False if the revision or the arguments are wrong; machine_message says how. Copies `launch`. Does not call the world.
 */
bool machine_create(const struct machine_launch *launch);

enum machine_outcome {
    MACHINE_EXITED,    /* with machine_exit_status */
    MACHINE_PAUSED,    /* it can be saved, and run on */
    MACHINE_ABANDONED, /* by machine_abandon */
    MACHINE_FAILED,    /* with machine_message */
};

enum machine_outcome machine_run(void);
int machine_exit_status(void);
const char *machine_message(void);

/* Makes machine_run return MACHINE_PAUSED at the first stop point whose tick is at least this. Leaves no trace. */
void machine_pause_at(uint64_t tick);

/* Makes it pause once more: when the class library has booted, before any code of the user's runs. Until then
 * machine_set_seed can replace the launch's `seed`. */
void machine_pause_when_booted(void);
void machine_set_seed(uint64_t seed);

/* The rest may also be called from the three interfaces' callbacks, which run on a Java thread's C stack. */

/* Moves the end of the current slice. Before boot has ended it has no effect. */
void machine_end_slice_at(uint64_t tick);
/* Returns from machine_run at once. Stacks and heap can still be read, but the machine cannot run on. */
_Noreturn void machine_abandon(void);

/* Class-file bytecodes completed by all threads. */
uint64_t machine_tick(void);
/* Covers switches, wakes, world requests and answers, class initialisations, allocations counted, hashes issued, and at
 * fixed intervals the running frame's primitives. Inside world->perform it covers the request but not yet the answer.
 */
uint64_t machine_digest(void);
/* The running thread's id. */
uint32_t machine_thread(void);
bool machine_is_runnable(uint32_t thread);
