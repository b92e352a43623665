/* Moving through a recorded run in both directions. It runs inside the sandbox, and a process has one traveller.
 *
 * The machine only runs forwards. To go back is to restore a checkpoint and run on from there, so after any move every
 * pointer into the machine is void: keep what ids.h gives. */
#pragma once

#include "debugger/core/occurrences.h"
#include "replay/log/instant.h"
#include "replay/log/replayer.h"

struct travel_options {
    struct replayer *replayer; /* with occurrences_observer among its observers; it has not run yet */
    struct chunk_source *source;
    uint64_t memory_bytes; /* for checkpoints */
    /* Does not return if the replay diverged or failed. */
    enum replay_outcome (*check)(const struct replayer *replayer, enum replay_outcome outcome);
    bool (*is_interrupted)(void); /* asked many times a second; or NULL */
};

enum travel_outcome {
    TRAVEL_STOPPED,     /* by the watchers that have `has_hit` */
    TRAVEL_INTERRUPTED, /* at a pause, short of which no watcher stops */
    TRAVEL_EXHAUSTED,   /* at the end of the recording or, backwards, at the floor */
};

/* Leaves the machine at travel_launch_tick. */
void travel_begin(const struct travel_options *options);

/* Of the pause that follows the class library's boot, before the main class is loaded. */
uint64_t travel_launch_tick(void);
/* For travel_to and travel_survey. */
struct moment travel_end(void);

enum travel_outcome travel_forward(struct subscription listening);
/* The same again, if neither the watchers nor the machine's place have changed since. It keeps the compiled code. */
enum travel_outcome travel_onward(void);
/* To the latest earlier moment at which a watcher stops, but not past the pause at `floor`. */
enum travel_outcome travel_backward(struct moment_watcher *watchers, uint64_t floor);
/* Shows the watchers all that lies between a tick and a later moment, without stopping. False if it is interrupted. */
bool travel_survey(struct moment_watcher *watchers, uint64_t from, struct moment to);

/* To the first pause from this tick on, or the end. */
void travel_to_tick(uint64_t tick);
/* To the first bytecode of the program's own code. */
void travel_to_start(void);
/* To a moment that the machine has been at. */
void travel_to(struct moment moment);
/* False if the run has no such throw; the machine is then at its end. */
bool travel_to_instant(const struct instant *instant);
/* These two are for an object that exists now. The first gives the tick of a pause, or 0. */
uint64_t travel_tick_before_birth(uint32_t id);
enum travel_birth { BIRTH_FOUND, BIRTH_BEFORE_CUT, BIRTH_UNSEEN /* the machine made it for itself */ };
enum travel_birth travel_to_allocation(jref object);
