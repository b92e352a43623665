/* A plan: all that makes one trial differ from the plain run, in which no thread is preempted and nothing is varied.
 *
 * A choice is tied to a place in a thread's own code, not to a tick, so it keeps its meaning when others are dropped.
 */
#pragma once

#include "base/bytes.h"

/* identifier, as --without spells it, what a report calls it */
#define VARIATIONS(X)                                                                \
    X(GC, "gc", "the moment of a collection")                                        \
    X(LIVENESS, "liveness", "a collection that ignores dead locals")                 \
    X(NOTIFY, "notify", "which waiter notify wakes")                                 \
    X(SPURIOUS, "spurious", "a spurious wake-up")                                    \
    X(TIMEOUTS, "timeouts", "a sleep or short timeout that overtakes a thread")      \
    X(HASHES, "hashes", "identity hashes")                                           \
    X(SET_ORDER, "set-order", "the order of Set.of and Map.of")                      \
    X(CLASS_INIT, "class-init", "which thread initialises a class")                  \
    X(MOUNTING, "mounting", "the order in which virtual threads get a carrier")      \
    X(CARRIERS, "carriers", "more carriers for virtual threads")                     \
    X(CLOCK, "clock", "the clock's exact reading, or a timer that is a little late") \
    X(DATE, "date", "the date or the time of day")                                   \
    X(SHORT_IO, "short-io", "a short read or write")                                 \
    X(DIRECTORY_ORDER, "directory-order", "the order of a directory's entries")      \
    X(PORTS, "ports", "a freed port that is handed out again")                       \
    X(PROCESSORS, "processors", "the number of processors")                          \
    X(MEMORY, "memory", "a stale read, or a weak update that fails")

#define VARIATION_ENUMERATOR(identifier, spelling, words) VARY_##identifier,
enum variation { VARIATIONS(VARIATION_ENUMERATOR) VARIATION_COUNT };
#undef VARIATION_ENUMERATOR

#define VARIATION(identifier) (1U << VARY_##identifier)

/* Each of these shifts the others: other hashes take other ticks, and so give other readings of the clock. */
#define VALUE_VARIATIONS (VARIATION(HASHES) | VARIATION(CLOCK) | VARIATION(DATE))

extern const struct variation_info {
    const char *spelling, *words;
} variation_info[VARIATION_COUNT];

enum choice_point_kind {
    AT_START,
    AT_POINT, /* see points.h */
    AT_CLASS_INIT,
    AT_MOUNT, /* of the virtual thread that is the `object`; no switch is made here */
    AT_NOTIFY,
    AT_QUESTION, /* the world may answer in more than one way; no other thread runs meanwhile */
    /* At the rest the thread gives way, if another can run. */
    AT_SLICE_END,
    AT_YIELD, /* or it was found spinning */
    AT_BLOCK,
    AT_END,
    AT_WAKE, /* the thread has become runnable, and another may be running */
};

/* Where a trial can go more than one way. */
struct choice_point {
    enum choice_point_kind kind;
    uint32_t thread;
    uint64_t site;
    uint32_t occurrence; /* of the site in this thread, from 1 */
    uint32_t object;     /* that a point is about, or 0 */
    bool is_in_library;  /* a point in the JDK's code, other than a read of a referent */
    bool is_own;         /* see user_code.h */
    bool is_racy;        /* a plain access, at which threads have been seen to meet */
    bool writes;
    uint32_t location; /* a hash of what a point touches, or 0 */
};

uint64_t choice_point_key(const struct choice_point *moment);

enum choice_kind {
    CHOICE_SWITCH,          /* to a thread */
    CHOICE_DEFERRED_SWITCH, /* the same, when this thread next gives way; only shrinking makes these */
    CHOICE_HOLD,            /* 1: the moment's thread waits while any other can run; see turns.h */
    CHOICE_NOTIFY,          /* a thread */
    CHOICE_SPURIOUS,        /* a thread */
    CHOICE_STALL,           /* a thread, whose sleep ends while all others stand still */
    CHOICE_TIMEOUT,
    CHOICE_COLLECT, /* enum perturbation_collection */
    CHOICE_REHASH,  /* a seed */
    CHOICE_DELAY,   /* nanoseconds */
    CHOICE_POSTPONE,
    CHOICE_CARRIERS, /* how many */
    CHOICE_DATE,     /* seconds since 1970 */
    /* The answers to questions: see enum simulated_freedom. */
    CHOICE_SHORT_READ,
    CHOICE_SHORT_WRITE,
    CHOICE_LISTING,
    CHOICE_PORT,
    CHOICE_LATENESS,
    CHOICE_STALE_READ, /* see weak_memory_choice */
    CHOICE_WEAK_FAILURE,
};

struct choice {
    struct choice_point moment;
    enum choice_kind kind;
    uint32_t argument;
};

static inline bool choice_preempts(const struct choice *choice)
{
    return (choice->kind == CHOICE_SWITCH || choice->kind == CHOICE_HOLD) && choice->moment.kind < AT_SLICE_END;
}

/* From the contended on, each takes in the one before it. */
enum point_set {
    POINTS_NONE,
    POINTS_OWN, /* what the user's own code accesses, locks, and calls in libraries */
    POINTS_CONTENDED,
    POINTS_SYNCHRONISATION,
    POINTS_VARIABLES, /* every access by the program's code to what can change */
    POINTS_PROGRAM,   /* its calls too, and reads of referents: where a collection may matter */
};

/* An instruction at which a trial starts, and how often it has been come to by then. All zero for none. */
struct start {
    uint64_t method, place;
    uint32_t occurrence;
};

static inline bool start_equals(struct start a, struct start b)
{
    return a.place == b.place && a.occurrence == b.occurrence;
}

/* Where a trial starts, where it may switch, and how its time passes. */
struct setting {
    uint64_t boot_seed;
    bool is_late; /* as the program starts its first thread, not as its first class is initialised */
    enum point_set points;
    bool has_long_turns;
    uint32_t patience;    /* how much work it does before its clock is hurried, and between two pushes; 0 for never */
    uint32_t processors;  /* 0 for as many as the launch has */
    bool has_weak_memory; /* reads may be stale; without such a choice that changes nothing */
    struct start start;   /* which is counted from where is_late says */
    bool is_warm;         /* see warm_start.h */
};

struct plan {
    struct setting setting;
    struct buffer choices; /* in the order in which they were made */
};

void plan_copy(struct plan *into, const struct plan *from);
size_t plan_preemptions(const struct plan *plan);
bool plan_has(const struct plan *plan, enum choice_kind kind);
/* The set of those that choices of a kind use. */
unsigned choice_kind_variations(enum choice_kind kind);
/* The set of those that its choices use. stage_variations has those of its setting. */
unsigned plan_variations(const struct plan *plan);
/* Of its switches and wakes alone. */
uint64_t plan_schedule_hash(const struct plan *plan);
