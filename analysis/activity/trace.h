/* What a run did over its ticks: the heap's use, collections, classes, each thread's states, and output.
 *
 * The log alone gives part of it at once. A replay adds the generations, the threads' names and their reasons to wait,
 * the loaders' parents and the output. Every list is in the order of its ticks. */
#pragma once

#include "store/chunk.h"
#include "vm/gc/statistics.h"
#include "vm/observer.h"

#define ACTIVITY_STATES(X) X(running) X(runnable) X(blocked) X(waiting) X(sleeping) X(io) X(ended)
#define ACTIVITY_ENUMERATOR(name) ACTIVITY_##name,
enum activity_state { ACTIVITY_STATES(ACTIVITY_ENUMERATOR) ACTIVITY_STATE_COUNT };
#undef ACTIVITY_ENUMERATOR

enum { ACTIVITY_MAIN_THREAD = 1 };

/* A place in `texts`; 0 is no text. */
typedef uint32_t activity_text;

struct heap_sample {
    uint64_t tick, used[HEAP_POOL_LIMIT], committed;
};

struct traced_collection {
    uint64_t tick, before_bytes, after_bytes, promoted_bytes, modelled_nanos;
    uint32_t scope;
    activity_text cause, reason;
};

/* Of classes that are loaded, or of milliseconds since the start. */
struct count_sample {
    uint64_t tick, count;
};

struct state_change {
    uint64_t tick;
    uint32_t thread, state;
};

struct traced_output {
    uint64_t tick;
    uint32_t thread, descriptor;
    activity_text text;
};

struct traced_loader {
    activity_text label, parent;
};

#define ACTIVITY_LISTS(X) X(heap) X(collections) X(classes) X(clock) X(changes) X(output) X(names) X(loaders) X(texts)

struct activity {
#define ACTIVITY_LIST(name) struct buffer name;
    ACTIVITY_LISTS(ACTIVITY_LIST) /* `names` has an activity_text for each thread's id */
#undef ACTIVITY_LIST
    struct {
        uint64_t ticks;
        uint64_t first_tick;     /* of a recording that was cut */
        uint64_t program_tick;   /* when the first class came from outside the JDK */
        uint64_t full_tick;      /* from which on there was no room for states or output; or 0 */
        uint64_t exhausted_tick; /* when the heap or the metaspace first ran out; or 0 */
        uint32_t is_replayed, pool_count;
        activity_text pools[HEAP_POOL_LIMIT];
    } facts;
};

/* Start with all zero. If `will_replay`, it leaves out what the observer will give. */
bool activity_read_log(struct activity *activity, struct chunk_source *source, bool will_replay,
                       struct problem *problem);

/* A process has one. It must hear the whole run. */
struct observer *activity_observer(struct activity *activity);
/* Between two stretches of the replay, and at its end: notes the heap's use and the live threads' names. */
void activity_sample(void);
/* At the beginning of a recording that was cut. */
void activity_note_threads(void);

activity_text activity_add_text(struct activity *activity, const char *text, size_t length);
/* NULL for 0. */
const char *activity_text_at(const struct activity *activity, activity_text text);
void activity_add_change(struct activity *activity, struct state_change change);

void activity_pack(const struct activity *activity, struct buffer *packed);
bool activity_unpack(struct activity *activity, struct span packed);
void activity_free(struct activity *activity);
