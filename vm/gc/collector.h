/* What a collector is. heap.c calls it, and it is built from spaces/, trace/ and policy.h. */
#pragma once

#include "vm/gc/heap.h"
#include "vm/gc/statistics.h"
#include "vm/observer.h"

/* Heap addresses from `start` up to `end`. */
struct extent {
    uintptr_t start, end;
};

#define NO_EXTENT ((struct extent){0, 0})

enum collection_urge {
    URGE_ALLOCATION, /* the collector chooses the cheapest scope that is likely to help */
    URGE_CYCLE,      /* the whole heap, but a concurrent collector need only begin */
    URGE_WHOLE_HEAP,
    URGE_LAST_RESORT, /* the whole heap, and every soft reference */
};

struct collection_request {
    enum collection_urge urge;
    const char *cause; /* in HotSpot's words */
    size_t bytes;      /* of the allocation that waits, or 0 */
};

/* In the lines of a pause, and in the summary at exit. */
struct generation_names {
    const char *name, *summary;
};

/* Where a collector's log differs from that of serial. Any member may be zero. */
struct log_dialect {
    const char *compaction_phases[4];
    const char *phase_start_tags, *phase_end_tags; /* of concurrent phases */
    bool has_phase_times;                          /* each is followed by a line of CPU times */
    bool is_terse;                                 /* no causes or CPU times, and no sizes in a cycle */
    /* More lines at the start; those within a pause, but for the metaspace's; and at exit, those that end
     * a cycle and the summary. */
    void (*start)(void);
    void (*spaces)(const struct gc_event *event);
    void (*abort)(void);
    void (*exit)(void);
};

struct collector {
    const char *name;  /* as -XX:Collector takes it */
    const char *title; /* as the log shows it */
    struct barriers barriers;
    const char *defaults[3]; /* options that hold unless others say otherwise */
    bool uses_workers;
    /* For minor collections, for the pauses of cycles and for the others. The second may be left out, or both first. */
    const char *managers[HEAP_MANAGER_LIMIT];
    bool counts_cycles;                 /* or else the first is for all pauses, and the second for whole cycles */
    struct generation_names young, old; /* if it has generations */
    const char *pool;                   /* if not: the name of its one pool */
    struct log_dialect log;

    /* Lays out its spaces from ARENA_HEAP_START on, as gc_flags says. */
    void (*create)(void);
    /* From `least` to `most` bytes, not yet zeroed, or NO_EXTENT if a collection should come first. Once `collected`,
     * it must grow as far as it may before it refuses. It does not collect. */
    struct extent (*allocate)(size_t least, size_t most, bool collected);
    /* Takes back the unused end of the last extent. Only the first pool's extents may be longer than `least`. */
    void (*give_back)(struct extent unused);
    /* Makes any number of pauses, each between pause_begin and pause_end. */
    void (*collect)(const struct collection_request *request);
    /* Fills in each pool's name and figures with pool_figures, and returns their number. */
    uint32_t (*describe)(struct heap_pool *pools);
    /* For the verifier: whether all of the extent is allocated. */
    bool (*holds)(struct extent extent);

    /* Optional. Concurrent work, called before each `allocate`; it may pause. */
    void (*advance)(void);
    /* Exactly so many bytes in the old generation, as `allocate` gives them, for an object that is pretenured. */
    struct extent (*allocate_old)(size_t bytes);
    /* After a collection: whether collecting has taken nearly all the time of late, and freed next to nothing. */
    bool (*is_thrashing)(void);
    /* For the verifier: NULL, or what the collector has failed to remember of a slot that is not null. */
    const char *(*fault_of_slot)(jref holder, const jref *slot);
    /* If it has Eden and survivors. */
    struct young_layout (*young_layout)(void);
};

/* The one that runs. */
extern const struct collector *collector;

/* Gives what is left of the allocation buffer back to it. */
void heap_retire_buffer(void);

/* NULL if there is none of that name. */
const struct collector *collector_named(const char *name);

static inline struct heap_pool pool_figures(const char *name, size_t used, size_t committed, size_t max)
{
    return (struct heap_pool){name,
                              .now = {.used = (int64_t)used, .committed = (int64_t)committed, .max = (int64_t)max}};
}

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t size_clamp(size_t size, size_t least, size_t most)
{
    return size_min(size_max(size, least), most);
}
