/* Moments of a recorded run, and the watchers that pick some out.
 *
 * A tick alone does not name a moment: a thread switch, a class's initialiser and a native method all share theirs with
 * a bytecode. */
#pragma once

#include "vm/inspect/probes.h"
#include "vm/world/world.h"

enum moment_kind {
    MOMENT_PAUSE,   /* the first stop point of its tick, before any thread switch: where --at TICK leads */
    MOMENT_ARRIVAL, /* a bytecode is next */
    MOMENT_READ,    /* these two come before the access */
    MOMENT_WRITE,
    MOMENT_STALE_READ,
    MOMENT_ALLOCATION,
    MOMENT_THROW,
    MOMENT_UNCAUGHT,
    MOMENT_PREPARATION, /* of a class */
    MOMENT_THREAD_START,
    MOMENT_THREAD_END,
    MOMENT_OUTPUT, /* to descriptor 1 or 2 */
    MOMENT_ENDING, /* exit is called, or main returns */
    MOMENT_END,    /* of the recording: the machine can be read, but cannot run */
};

#define MOMENTS(kind) (1U << MOMENT_##kind)

/* It holds no address, so it is the same in every replay. */
struct moment {
    uint64_t tick;
    enum moment_kind kind;
    uint32_t thread;
    uint64_t method; /* of the innermost frame, or 0; see ids.h */
    uint32_t depth, offset;
    uint64_t subject; /* tells apart moments that agree in all else */
};

/* A moment that the machine is at. Which of the fields are set depends on its kind. */
struct occurrence {
    struct moment moment;
    struct method *method;
    union value *frame;
    bool enters;          /* an arrival: the method has just been called */
    union value returned; /* an arrival at a return */
    struct access access;
    struct missed_store miss; /* but for its `access` */
    jref object;              /* what is allocated or thrown, the mirror of a class, or a java.lang.Thread */
    int descriptor;
    struct world_bytes output;
};

struct moment_watcher {
    unsigned kinds; /* MOMENTS(A) | MOMENTS(B) */
    /* These only choose the probes: `stops_at` also hears of what other watchers want. NULL wants all. The first is
     * asked about a whole method with PROBE_ANY_OFFSET, and the second about elements with NULL. */
    bool (*wants_bytecode)(struct moment_watcher *watcher, struct method *method, uint32_t offset);
    bool (*wants_field)(struct moment_watcher *watcher, const struct field *field);
    /* A search backwards goes through stretches of the run forwards, the latest first. This begins each; or NULL. */
    void (*begin_stretch)(struct moment_watcher *watcher);
    /* NULL stops at all of its kinds. */
    bool (*stops_at)(struct moment_watcher *watcher, const struct occurrence *occurrence);

    struct moment_watcher *next;
    bool has_hit; /* it is among the reasons of the last stop */
    bool is_hitting;
};
