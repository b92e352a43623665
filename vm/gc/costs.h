/* The cost model: all work that is counted, and its prices.
 *
 * Counts are exact. They depend on the execution and on the collector's decisions, never on the tier, the observers or
 * the number of threads. The prices are options of the heap, so a recording has those that steered its collector. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COLLECTOR_WORK(X)                                                                        \
    X(pauses)                                                                                    \
    X(root_bytes)        /* of the metaspace, for each visit of the roots, which grow with it */ \
    X(reference_objects) /* instances of Reference, for each trace */                            \
    X(references)        /* that a trace followed */                                             \
    X(far_references)    /* of those in a marking: see pause_leads_far */                        \
    X(copied_bytes)                                                                              \
    X(copied_objects)    /* during a trace */                                                    \
    X(scattered_objects) /* those of them near which nothing was copied of late */               \
    X(evacuated_objects) /* those of them that left a region */                                  \
    X(relocated_objects) /* behind a load barrier */                                             \
    X(marked_bytes)                                                                              \
    X(marked_objects)  /* by the marker, which prefetches */                                     \
    X(shared_objects)  /* those of them that several threads may mark */                         \
    X(block_objects)   /* marked in Immix's blocks */                                            \
    X(counted_objects) /* whose count left or reached zero */                                    \
    X(compacted_bytes)                                                                           \
    X(compacted_objects)                                                                         \
    X(ranked_bytes)     /* of the spaces that were compacted */                                  \
    X(scanned_bytes)    /* whose slots were looked at, outside a trace */                        \
    X(updated_objects)  /* likewise, in a walk of a region */                                    \
    X(card_bytes)       /* under dirty cards */                                                  \
    X(remembered_cards) /* added to a remembered set */                                          \
    X(swept_bytes)                                                                               \
    X(holes) /* that a sweep listed */

/* Only the first of these steers. */
#define PROGRAM_WORK(X)                                                                \
    X(ticks)                                                                           \
    X(distant_bytes) /* allocated after a cache had been filled since a pause */       \
    X(moved_objects) /* by the collector, which the program may have to fetch again */ \
    X(refills)       /* of the allocation buffer */                                    \
    X(watched_stores)                                                                  \
    X(card_ticks)    /* under a collector that marks cards */                          \
    X(watched_ticks) /* while stores are watched */                                    \
    X(guarded_ticks) /* under a collector that has a load barrier */                   \
    X(relocating_ticks)

#define ALL_WORK(X) COLLECTOR_WORK(X) PROGRAM_WORK(X)

#define WORK_ENUMERATOR(name) WORK_##name,
enum work_kind { ALL_WORK(WORK_ENUMERATOR) WORK_KINDS };
#undef WORK_ENUMERATOR

struct gc_work {
    union {
#define WORK_FIELD(name) uint64_t name;
        struct {
            ALL_WORK(WORK_FIELD)
        };
#undef WORK_FIELD
        uint64_t counts[WORK_KINDS];
    };
};

struct cost_totals {
    struct gc_work in_pauses, concurrent, program;
    uint64_t allocated_bytes; /* in buffers, and directly in the old generation */
    uint64_t stalled_nanos;   /* for which the program waited for concurrent work */
    /* The sum, over all ticks, of the bytes that had been allocated by then. */
    double allocation_area;
    /* Of the last pause: the work that its threads share, or 0 if it has one thread. Its event has half of that. */
    uint64_t shared_nanos;
};

const struct cost_totals *costs_so_far(void);

const char *costs_name(enum work_kind kind);
/* In the running heap. */
uint64_t costs_nanos_of(const struct gc_work *work);
uint64_t costs_program_nanos(void);
/* Without any option. */
double costs_usual_price(enum work_kind kind);
double costs_highest_price(enum work_kind kind);

/* The recorded time, since the start, at which a thread last woke after all had waited. */
uint64_t costs_woken_nanos(void);
