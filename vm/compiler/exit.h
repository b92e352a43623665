/* Exits: compiled code has no slow paths. Whatever throws, collects, blocks, resolves or stops is left to the
 * interpreter, which runs the same instruction again from the state before it. */
#pragma once

#include "vm/compiler/crossing.h"
#include "vm/compiler/inlining.h"

struct values;

/* Returns code that leaves for the interpreter at this step. `means_stale` says that a guess was wrong. */
const void *exit_write(const struct step *step, const struct values *values, bool means_stale);

/* Where the interpreter goes on. */
struct resumption {
    union value *frame;
    struct instruction *at;
    int64_t budget;
    struct method *stale; /* whose compiled code guessed wrong, or NULL */
    enum probe_stage probe_stage;
};

/* Completes the frames after a CROSSING_EXIT. */
struct resumption exit_take(const struct crossing *crossing);
