/* The replayer: a world and a scheduler that answer from a recording, and an observer that compares the machine's
 * decisions with it. The first mismatch ends the replay. It never waits, and asks nothing of the host but memory and,
 * if it prints, descriptors 1 and 2.
 *
 * A recording may be forged, and the program in it can corrupt the machine: run a replayer only inside
 * replay/sandbox/sandbox.h. Its mirror image is replay/log/recorder.h. */
#pragma once

#include "store/store.h"
#include "vm/machine.h"

struct kept_boot;
struct replayer;

struct replay_options {
    const char *const *gc_options; /* JVM options that override the recorded ones */
    size_t gc_option_count;
    bool prints;                /* the program's output and the VM's logs */
    struct observer *observers; /* an analysis's own list, or NULL */
    struct span last_reads;     /* see replay/gc/gc_script.h */
    /* Or NULL. It is of the recording's launch and heap, and is skipped to if the recording has all its steps. */
    const struct kept_boot *boot;
};

enum replay_outcome {
    REPLAY_SAME,          /* to the recording's last event, be it complete or not */
    REPLAY_PAUSED,        /* it can run on, or be saved */
    REPLAY_OUT_OF_MEMORY, /* the heap that gc_options chose is too small for this execution */
    REPLAY_DIVERGED,      /* with a message that has tick, thread, both sides and the stack */
    REPLAY_FAILED,        /* with a message: a damaged recording, wrong options, a failure of the machine */
};

/* All of a replayer that a snapshot needs. */
struct replay_progress {
    struct event_position position; /* of the next event */
    uint64_t ticks, digest;         /* as a Summary has them */
    uint64_t collections;
    uint64_t policy; /* gc_policy_hash */
    bool gc_checked; /* the collector's decisions are compared */
};

/* How the recorded machine began. It points into `recording`. */
struct machine_launch replayer_launch(const struct recording *recording);

/* Whether the collector would decide as it did in the recording. If not, the heap follows the recording's effects. */
bool replayer_checks_gc(const struct recording *recording, const struct replay_options *options);

/* The arguments must outlive it. It attaches itself to the machine, which is created at the first run. */
struct replayer *replayer_create(const struct recording *recording, struct chunk_source *source,
                                 const struct replay_options *options);
void replayer_free(struct replayer *replayer);

/* Before the first run: makes the heap note every read of a referent, from the start of the boot on. */
void replayer_survey(struct replayer *replayer);

enum { REPLAY_TO_THE_END = INT64_MAX };

/* Runs until the recording ends, or pauses at the first stop point from `tick` on. Whatever the outcome, stacks and
 * heap can then be read, if replayer_has_run. */
enum replay_outcome replayer_run(struct replayer *replayer, uint64_t tick);
bool replayer_has_run(const struct replayer *replayer);

const char *replayer_message(const struct replayer *replayer);
const struct recording *replayer_recording(const struct replayer *replayer);
struct replay_progress replayer_progress(const struct replayer *replayer);
/* Instead of creating a machine, goes on with one that has been restored. */
bool replayer_resume(struct replayer *replayer, const struct replay_progress *progress, struct problem *problem);

/* For consuming a kind of event. These are for the machine's callbacks, and may end the replay instead of returning. */

/* The recorded event that `actual`, made with EVENT_NOW, must be. It is at the same place; its body is untrusted. */
const Event *replayer_expect(struct replayer *replayer, const Event *actual);
/* Goes past the expected event, which is then void. */
void replayer_advance(struct replayer *replayer);
_Noreturn void replayer_diverge(struct replayer *replayer, const Event *actual);
