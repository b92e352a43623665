/* A step of one thread, forwards or backwards, as a watcher. Other threads run as they were recorded meanwhile.
 *
 * Backwards, a step into retraces the stops of steps into; a step over goes to the start of the line before, or to the
 * call if there is none; a step out goes to the call. Code without line numbers is gone through by bytecode. */
#pragma once

#include "base/bytes.h"
#include "debugger/core/moment.h"

/* In JDWP's order. */
enum step_depth { STEP_INTO, STEP_OVER, STEP_OUT };

struct step_place {
    uint64_t method;
    uint32_t depth, offset;
    int line;
};

struct source_step {
    struct moment_watcher watcher;
    uint32_t thread;
    enum step_depth depth;
    bool by_bytecode, is_backward;
    bool skips_initialisers; /* as HotSpot does: those that the use of a static member sets off */
    /* Whether it may stop in this class. */
    bool (*admits)(const struct source_step *step, struct class *class);

    struct buffer frames;   /* a step_place for each admitted frame, the outermost first */
    struct step_place last; /* where the thread was seen last */
    bool is_top_admitted, skips_first_instruction;
    bool ends_at_next_call; /* no admitted frame is left to return to, but its caller may call another */
};

/* Begins it, or begins it again, from where its thread is now. Fill in the fields from `thread` to `admits` first.
 * False if there is no frame to step out to. */
bool step_begin(struct source_step *step);
void step_free(struct source_step *step);
/* An `admits` that stays out of the JDK. */
bool step_admits_own(const struct source_step *step, struct class *class);
