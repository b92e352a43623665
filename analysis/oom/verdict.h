/* From the facts about one suspect to its verdict, and to the words for both. It knows no heap. */
#pragma once

#include "analysis/oom/growth.h"
#include "analysis/oom/more_heap.h"

/* name, as the report has it. Those up to the descriptors' are leaks of some kind. */
#define VERDICTS(X)                                   \
    X(VERDICT_LEAK, "leak")                           \
    X(VERDICT_QUEUE_BACKLOG, "queue-backlog")         \
    X(VERDICT_FINALIZER_BACKLOG, "finalizer-backlog") \
    X(VERDICT_LOADER_LEAK, "loader-leak")             \
    X(VERDICT_THREAD_LEAK, "thread-leak")             \
    X(VERDICT_DIRECT_MEMORY, "direct-memory")         \
    X(VERDICT_NATIVE_MEMORY, "native-memory")         \
    X(VERDICT_DESCRIPTOR_LEAK, "descriptor-leak")     \
    X(VERDICT_HUGE_ALLOCATION, "huge-allocation")     \
    X(VERDICT_OVERSIZED_REQUEST, "oversized-request") \
    X(VERDICT_HEAP_TOO_SMALL, "heap-too-small")       \
    X(VERDICT_UNDECIDED, "undecided")                 \
    X(VERDICT_NONE, "none")

#define VERDICT_ENUMERATOR(name, word) name,
enum oom_verdict { VERDICTS(VERDICT_ENUMERATOR) };
#undef VERDICT_ENUMERATOR

static inline bool verdict_is_leak(enum oom_verdict verdict)
{
    return verdict <= VERDICT_DESCRIPTOR_LEAK;
}

const char *verdict_word(enum oom_verdict verdict);

enum rereading { READING_UNKNOWN, READING_NONE, READING_OLDEST, READING_SOME };
enum removal { REMOVAL_UNKNOWN, REMOVAL_NONE, REMOVAL_SOME, REMOVAL_OLDEST };

/* The call under way that made nearly all of a suspect's objects. */
struct making_call {
    char *method;                                 /* Class.method, to be freed; NULL if there is no such call */
    bool is_building_result;                      /* its frames hold them, and it is to return a value */
    bool is_outlier;                              /* earlier calls have returned, and allocated far less */
    uint64_t earlier_calls, bytes, earlier_bytes; /* allocated since it began; and between two earlier ones */
};

struct facts {
    enum oom_verdict kind; /* what it is if it leaks */
    double share;          /* of its area */
    enum growth growth;
    bool has_paused; /* it has grown steadily, but not at the very end */
    enum rereading reading;
    double read_share, probed_share;
    enum removal removal;
    const char *eviction_check; /* a frame, or NULL */
    int64_t pool_limit;         /* of the pools that its threads belong to, or 0 */
    int64_t capacity;           /* in entries, or 0 */
    bool awaits_clearing;       /* of weak or soft references */
    bool is_backlog; /* an executor's, a blocking queue's or the finalizer's: it is the fault however it ends */
    bool is_left_to_collector; /* outside the heap, and freed only after a collection */
    bool pins_many_loaders;    /* a server may take most of a run to start, and its redeployments little */
    bool may_be_forgotten;     /* many objects, that the user's code stored after its classes were initialised */
    struct making_call call;

    /* Of a recording that begins at a checkpoint. */
    double earlier_share;     /* of its objects, that are older than that */
    bool may_replace_earlier; /* outside the heap: about as many older blocks were given back as it has taken */
};

/* Most of it is older than the recording. */
static inline bool facts_predate_recording(const struct facts *facts)
{
    return facts->earlier_share > 0.5;
}

struct judgement {
    enum oom_verdict verdict;
    const char *would_decide; /* if it is undecided */
};

/* It was filled, and has been neither read nor emptied since. */
bool facts_show_dead_weight(const struct facts *facts);

/* Something seems to bound it, but has not yet had to. */
bool facts_show_warming_up(const struct facts *facts);

/* For a suspect that has not made memory run out. */
struct judgement verdict_on_growth(const struct facts *facts);
/* For one that has. `trial` is NULL if there was none, or if it watched another suspect. */
struct judgement verdict_on_failure(const struct facts *facts, const struct more_heap *trial);

/* An array of `fact` and `text`. */
json_t *facts_describe(const struct facts *facts);
