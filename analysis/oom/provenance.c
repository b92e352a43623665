/* Samples allocations and stores, and lets the samples that a suspect holds vote on its stacks. */
#include "analysis/oom/provenance.h"

#include "analysis/heap/machine_graph.h"
#include "replay/log/events.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/probes.h"

#include <sys/param.h>

enum {
    SAMPLE_BYTES = 4096,
    FIRST_OF_A_CLASS = 32, /* after so many, the n-th is taken with a chance of so many in n */
    STACK_DEPTH = 32,
    STORES_KEPT = 3,
    STORES_HEARD = 8, /* an object that is stored more often than this is shared, and not worth a stack each time */
    STORES_PASSED_ON = 2,
    FURTHEST_HOLDER = 6,
    PILE_VOTES = 1 << 10, /* and one from an object that is in the pile itself */
    LATE_VOTES = 1 << 20, /* what a vote from the second half is worth */
};

struct sample {
    jref object;
    uint32_t allocated_at; /* 0 if it is followed only as a holder */
    uint32_t bytes;        /* that it stands for, in units of 8 */
    uint8_t stores_heard, distance;
    bool is_late;
    struct store {
        uint32_t holder_class, stack; /* the class stands for the holder, which may be copied as it grows */
        bool is_late;
    } stores[STORES_KEPT];
};

static uint32_t draw(struct provenance *provenance, uint32_t bound)
{
    provenance->random = provenance->random * 6364136223846793005U + 1442695040888963407U;
    return (provenance->random >> 32) * bound >> 32;
}

static void on_allocated(struct observer *observer, jref object)
{
    struct provenance *self = OWNER(observer, struct provenance, observer);
    size_t bytes = object_size(object);
    uint64_t *count = key_map_at(&self->allocations, object_at(object)->class);
    *count += *count < UINT32_MAX;
    self->bytes_to_sample -= (int64_t)bytes;
    if (self->bytes_to_sample <= 0) {
        self->bytes_to_sample = draw(self, 2 * SAMPLE_BYTES);
        bytes = MAX(bytes, (size_t)SAMPLE_BYTES);
    } else if (draw(self, *count) >= FIRST_OF_A_CLASS) {
        return;
    }
    struct sample *sample = object_tracker_add(&self->tracker, object);
    sample->allocated_at = call_stacks_capture(&self->stacks, STACK_DEPTH);
    sample->bytes = bytes / OBJECT_ALIGNMENT;
    sample->is_late = self->is_late;
}

static void on_accessing(struct observer *observer, const struct access *access)
{
    struct provenance *self = OWNER(observer, struct provenance, observer);
    bool is_store = access->write && access->type == 'L' && access->value.ref && access->holder;
    struct sample *sample = is_store ? object_tracker_find(&self->tracker, access->value.ref) : NULL;
    if (!sample || sample->stores_heard == STORES_HEARD)
        return;
    uint32_t class = object_at(access->holder)->class;
    struct store *store = sample->stores;
    while (store < sample->stores + STORES_KEPT - 1 && store->stack && store->holder_class != class)
        store++;
    /* A table that grows stores its entries again, from a line that has nothing to do with them. */
    if (store->holder_class != class || sample->stores_heard == 1)
        *store = (struct store){class, call_stacks_capture(&self->stacks, STACK_DEPTH), self->is_late};
    uint8_t distance = sample->distance + 1;
    if (sample->stores_heard++ < STORES_PASSED_ON && distance <= FURTHEST_HOLDER &&
        !object_tracker_find(&self->tracker, access->holder))
        ((struct sample *)object_tracker_add(&self->tracker, access->holder))->distance = distance;
}

/* What keeps a thread is that it was started. */
static void on_thread_started(struct observer *observer, struct thread *thread)
{
    struct provenance *self = OWNER(observer, struct provenance, observer);
    if (!thread->object || !(probe_kinds & PROBE_ALLOCATION))
        return;
    struct sample *sample = object_tracker_find(&self->tracker, thread->object);
    sample = sample ? sample : object_tracker_add(&self->tracker, thread->object);
    /* A virtual thread starts on its carrier, so where it was made stands in for that. */
    uint32_t stack = thread->is_virtual ? sample->allocated_at : call_stacks_capture(&self->stacks, STACK_DEPTH);
    sample->stores[STORES_KEPT - 1] = (struct store){0, stack, self->is_late};
    sample->stores_heard = STORES_HEARD;
}

static void on_sifted(struct object_tracker *tracker, void *record, bool survives)
{
    struct provenance *self = OWNER(tracker, struct provenance, tracker);
    const struct sample *sample = record;
    for (size_t i = 0; !survives && i < STORES_KEPT && sample->stores[i].stack; i++)
        *key_map_at(&self->releases, sample->stores[i].stack) =
            key_map_get(&self->releases, sample->stores[i].stack) % UINT32_MAX + 1;
}

void provenance_create(struct provenance *provenance, struct observer *rest)
{
    *provenance = (struct provenance){.observer = {.allocated = on_allocated,
                                                   .accessing = on_accessing,
                                                   .thread_started = on_thread_started,
                                                   .next = &provenance->tracker.observer}};
    object_tracker_create(&provenance->tracker, sizeof(struct sample), true);
    provenance->tracker.sifted = on_sifted;
    provenance->tracker.observer.next = rest;
}

void provenance_clear(struct provenance *provenance)
{
    object_tracker_clear(&provenance->tracker);
    call_stacks_free(&provenance->stacks);
    key_map_free(&provenance->allocations);
    key_map_free(&provenance->releases);
    provenance->is_late = false;
}

void provenance_probe(bool on)
{
    unsigned kinds = on ? PROBE_ALLOCATION | PROBE_WRITE_REFERENCE : 0;
    if ((probe_kinds & ~PROBE_EVERY_STALE_READ) != kinds)
        probe_select(kinds, NULL);
}

struct stack_votes {
    double *votes; /* by stack */
    uint32_t winner;
};

static struct stack_votes stack_votes_open(const struct provenance *provenance)
{
    return (struct stack_votes){
        problem_require_memory(calloc(call_stacks_count(&provenance->stacks) + 1, sizeof(double))), 0};
}

static void stack_votes_cast(struct stack_votes *tally, uint32_t stack, double weight, bool is_late)
{
    if (stack && (tally->votes[stack] += weight * (is_late ? LATE_VOTES : 1)) > tally->votes[tally->winner])
        tally->winner = stack;
}

/* The store that put the object where the tree has it; for one that is a root, any. */
static const struct store *find_store(const struct heap_graph *graph, const struct sample *sample, object_number parent)
{
    for (size_t i = STORES_KEPT; sample && i-- > 0;)
        if (sample->stores[i].stack &&
            (!parent || sample->stores[i].holder_class == object_at(machine_graph_reference(graph, parent))->class))
            return &sample->stores[i];
    return NULL;
}

struct object_origin provenance_origin(const struct provenance *provenance, const struct ownership *ownership,
                                       const struct suspects *suspects, const struct suspect *suspect,
                                       object_number pile, enum measure measure)
{
    /* A store speaks for all that hangs from it: the line that adds a record to a list, not those that filled the
     * record. But the elements of an array and the links of a chain each speak for themselves. */
    enum { SPOKE = 1, SPOKEN_FOR = 2, IN_PILE = 4 };
    const struct heap_graph *graph = ownership->graph;
    uint8_t *states = problem_require_memory(calloc(graph->object_count + 1, 1));
    struct stack_votes allocations = stack_votes_open(provenance), stores = stack_votes_open(provenance);
    for (uint32_t i = 0; i < ownership->tree.count; i++) {
        object_number object = ownership->tree.order[i], parent = spanning_parent(&ownership->tree, object);
        if (!suspect_holds(suspects, suspect, ownership, object))
            continue;
        const struct sample *sample = object_tracker_find(&provenance->tracker, machine_graph_reference(graph, object));
        if (sample)
            stack_votes_cast(&allocations, sample->allocated_at,
                             measure == MEASURE_HEAP ? sample->bytes : ownership_amount(ownership, object, measure),
                             sample->is_late);
        bool is_link = parent && (graph_class_of(graph, parent)->element ||
                                  graph_class_number(graph, parent) == graph_class_number(graph, object));
        bool is_in_pile = object == pile || parent == pile || (states[parent] & IN_PILE && is_link);
        states[object] = is_in_pile ? IN_PILE : 0;
        if (!is_in_pile && (states[parent] & SPOKEN_FOR || (states[parent] & SPOKE && !is_link))) {
            states[object] |= SPOKEN_FOR;
            continue;
        }
        const struct store *store = find_store(graph, sample, parent);
        bool is_held_itself = !suspect_holds(suspects, suspect, ownership, parent);
        double weight = is_held_itself ? 0.25 : is_in_pile && object != pile ? PILE_VOTES : 1;
        if (store && (measure != MEASURE_THREADS || ownership_amount(ownership, object, measure)))
            stack_votes_cast(&stores, store->stack, weight, store->is_late);
        states[object] |= store && store->is_late && (!is_held_itself || !parent) ? SPOKE : 0;
    }
    struct object_origin origin = {allocations.winner, stores.winner,
                                   key_map_get(&provenance->releases, stores.winner) > 1};
    free(states);
    free(allocations.votes);
    free(stores.votes);
    return origin;
}
