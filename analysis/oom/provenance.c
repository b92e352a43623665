/* Samples allocations and stores, and lets the samples that a suspect holds vote on its stacks. */
#include "analysis/oom/provenance.h"

#include "analysis/heap/jdk_fields.h"
#include "analysis/heap/machine_graph.h"
#include "replay/log/events.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/probes.h"

#include <string.h>
#include <sys/param.h>

enum {
    SAMPLE_BYTES = 4096,
    FIRST_OF_A_CLASS = 32, /* after so many, the n-th is taken with a chance of so many in n */
    STACK_DEPTH = 128,
    MAIN_THREAD = 1,
    STORES_KEPT = 4,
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
    uint32_t maker;        /* the thread that allocated it */
    uint8_t stores_heard, distance;
    bool is_late;
    struct store {
        uint32_t holder_class, stack; /* the class stands for the holder, which may be copied as it grows */
        uint32_t storer_class;        /* for an array, which its own class tells little from others */
        bool is_late;
    } stores[STORES_KEPT];
};

static uint32_t draw(struct provenance *provenance, uint32_t bound)
{
    provenance->random = provenance->random * 6364136223846793005U + 1442695040888963407U;
    return (provenance->random >> 32) * bound >> 32;
}

/* Threads and workers are made for one task, and then run many. */
static bool is_task_class(struct class *class)
{
    bool is_task = false;
    for (uint32_t i = 0; i < class->all_interfaces.count; i++)
        is_task |= class->all_interfaces.items[i]->name == SYMBOL("java/lang/Runnable") ||
                   class->all_interfaces.items[i]->name == SYMBOL("java/util/concurrent/Callable");
    for (; class; class = class->super) {
        if (class->name == SYMBOL("java/lang/Thread") || strstr(class->name->text, "$Worker"))
            return false;
        is_task |= class->name == SYMBOL("java/util/concurrent/ForkJoinTask");
    }
    return is_task;
}

static bool is_task(struct provenance *provenance, jref object)
{
    uint64_t *known = key_map_at(&provenance->task_classes, object_at(object)->class);
    *known = *known ?: 1U + is_task_class(class_of(object));
    return *known == 2;
}

/* An executor wraps what it is given, so the youngest of the running tasks was made by the submission. */
static uint32_t find_submitter(struct provenance *provenance)
{
    const struct sample *youngest = NULL;
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        const struct symbol *name = walk.method->name;
        jref task =
            name == SYMBOL("run") || name == SYMBOL("call") || name == SYMBOL("exec") ? call_frame_receiver(&walk) : 0;
        const struct sample *sample = task ? object_tracker_find(&provenance->tracker, task) : NULL;
        if (sample && sample->maker != current_thread->id && is_task(provenance, task) &&
            (!youngest || object_at(task)->number > object_at(youngest->object)->number))
            youngest = sample;
    }
    uint32_t stack = youngest ? youngest->allocated_at : 0;
    return call_stacks_users_frame(&provenance->stacks, stack) ? stack
                                                               : call_stacks_submitter(&provenance->stacks, stack);
}

uint32_t provenance_capture_stack(struct provenance *provenance)
{
    uint32_t stack = call_stacks_capture(&provenance->stacks, STACK_DEPTH);
    uint32_t submitter = current_thread->id == MAIN_THREAD ? 0 : find_submitter(provenance);
    return submitter ? call_stacks_join(&provenance->stacks, stack, submitter) : stack;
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
    } else if (draw(self, *count) >= FIRST_OF_A_CLASS && !is_task(self, object)) {
        return;
    }
    uint32_t stack = provenance_capture_stack(self);
    struct sample *sample = object_tracker_add(&self->tracker, object);
    sample->allocated_at = stack;
    sample->maker = current_thread->id;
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
    uint32_t storer = class_is_array(class_of(access->holder)) && thread_has_frames(current_thread)
                          ? narrow_pointer(stack_running_method()->holder)
                          : 0;
    struct store *store = sample->stores;
    while (store < sample->stores + STORES_KEPT - 1 && store->stack &&
           (store->holder_class != class || store->storer_class != storer))
        store++;
    /* A table that grows stores its entries again, from a line that has nothing to do with them. */
    if (store->holder_class != class || store->storer_class != storer || sample->stores_heard == 1)
        *store = (struct store){class, provenance_capture_stack(self), storer, self->is_late};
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
    uint32_t stack = thread->is_virtual ? sample->allocated_at : provenance_capture_stack(self);
    sample->stores[STORES_KEPT - 1] = (struct store){0, stack, 0, self->is_late};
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
    key_map_free(&provenance->task_classes);
    key_map_free(&provenance->releases);
    provenance->is_late = false;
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

static bool is_made_by(const struct store *store, jref collection)
{
    const struct class *class = class_of(collection);
    while (class && narrow_pointer(class) != store->storer_class)
        class = class->super;
    return class != NULL;
}

/* The store that put the object where the tree has it; for one that is a root, any. Of several into such arrays, that
 * of the collection which has the array, or else the first. */
static const struct store *find_store(const struct ownership *ownership, const struct sample *sample,
                                      object_number parent)
{
    const struct heap_graph *graph = ownership->graph;
    const struct store *found = NULL;
    for (size_t i = STORES_KEPT; sample && i-- > 0;) {
        const struct store *store = &sample->stores[i];
        if (!store->stack ||
            (parent && store->holder_class != object_at(machine_graph_reference(graph, parent))->class))
            continue;
        object_number collection = parent ? spanning_parent(&ownership->tree, parent) : 0;
        if (!parent || (collection && is_made_by(store, machine_graph_reference(graph, collection))))
            return store;
        found = store;
    }
    return found;
}

/* A bit for each object. In a large heap few are sampled, and this spares the rest a look-up. */
static uint64_t *find_sampled(const struct provenance *provenance, const struct heap_graph *graph)
{
    uint64_t *bits = problem_require_memory(calloc(graph->object_count / 64 + 1, sizeof *bits));
    BUFFER_EACH (struct sample, sample, &provenance->tracker.records) {
        object_number object = machine_graph_find(graph, sample->object);
        bits[object / 64] |= 1ULL << object % 64;
    }
    return bits;
}

/* A ConcurrentHashMap that grows drops up to a third of its nodes for copies, though no entry leaves it. */
static bool is_drained(const struct provenance *provenance, uint32_t stack, const struct graph_class *pile)
{
    uint64_t kept = 0;
    if (pile && strcmp(pile->name, JDK_CONCURRENT_MAP_TABLE_CLASS) == 0)
        BUFFER_EACH (struct sample, sample, &provenance->tracker.records)
            for (size_t i = 0; i < STORES_KEPT; i++)
                kept += sample->stores[i].stack == stack;
    return key_map_get(&provenance->releases, stack) > kept + 1;
}

struct object_origin provenance_origin(const struct provenance *provenance, const struct ownership *ownership,
                                       const struct suspects *suspects, const struct suspect *suspect,
                                       const struct retained_set *retained, enum measure measure)
{
    /* A store speaks for all that hangs from it: the line that adds a record to a list, not those that filled the
     * record. But the elements of an array and the links of a chain each speak for themselves. */
    enum { SPOKE = 1, SPOKEN_FOR = 2, IN_PILE = 4 };
    const struct heap_graph *graph = ownership->graph;
    uint8_t *states = problem_require_memory(calloc(graph->object_count + 1, 1));
    struct stack_votes allocations = stack_votes_open(provenance), stores = stack_votes_open(provenance);
    uint64_t *sampled = find_sampled(provenance, graph);
    BUFFER_EACH (object_number, member, &retained->members) {
        object_number object = *member, parent = spanning_parent(&ownership->tree, object), pile = retained->pile;
        const struct sample *sample =
            sampled[object / 64] >> object % 64 & 1
                ? object_tracker_find(&provenance->tracker, machine_graph_reference(graph, object))
                : NULL;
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
        const struct store *store = find_store(ownership, sample, parent);
        bool is_held_itself = !suspect_holds(suspects, suspect, ownership, parent);
        double weight = is_held_itself ? 0.25 : is_in_pile && object != pile ? PILE_VOTES : 1;
        if (store && (measure != MEASURE_THREADS || ownership_amount(ownership, object, measure)))
            stack_votes_cast(&stores, store->stack, weight, store->is_late);
        states[object] |= store && store->is_late && (!is_held_itself || !parent) ? SPOKE : 0;
    }
    const struct graph_class *pile = retained->pile ? graph_class_of(graph, retained->pile) : NULL;
    struct object_origin origin = {allocations.winner, stores.winner, is_drained(provenance, stores.winner, pile)};
    free(sampled);
    free(states);
    free(allocations.votes);
    free(stores.votes);
    return origin;
}
