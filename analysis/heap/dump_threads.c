/* A dump has the frames. All else is read from the Thread objects, and so nothing is known of monitors. */
#include "analysis/heap/dump_threads.h"

#include "analysis/heap/jdk_fields.h"
#include "base/key_map.h"
#include "base/printable.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

struct thread_listing {
    struct inspector *inspector;
    const struct heap_graph *graph;
    json_t *threads;
    struct key_map by_object, by_likeness; /* places among them, from 1 */
    json_t **described;                    /* by the graph's thread, from 1 */
};

/* A virtual thread's states have other numbers in each JDK, but its class has them as constants. */
static const char *virtual_state(const struct heap_graph *graph, object_number thread)
{
    static const char *const states[][2] = {{"PARKED", "WAITING"},
                                            {"PINNED", "WAITING"},
                                            {"WAIT", "WAITING"},
                                            {"TIMED_PARKED", "TIMED_WAITING"},
                                            {"TIMED_PINNED", "TIMED_WAITING"},
                                            {"TIMED_WAIT", "TIMED_WAITING"},
                                            {"BLOCKED", "BLOCKED"},
                                            {"TERMINATED", "TERMINATED"}};
    object_number class = graph_class_number(graph, thread);
    for (size_t i = 0; i < sizeof states / sizeof *states; i++)
        if (graph_find_field(graph, class, states[i][0]) &&
            graph_get_integer(graph, class, states[i][0]) == graph_get_integer(graph, thread, JDK_VIRTUAL_STATE))
            return states[i][1];
    return "RUNNABLE";
}

/* The bits are those of JVM TI. NULL if the dump does not say. */
static const char *platform_state(const struct heap_graph *graph, object_number holder)
{
    enum { TERMINATED = 2, RUNNABLE = 4, WAITING = 0x10, TIMED_WAITING = 0x20, BLOCKED = 0x400 };
    int64_t status = graph_get_integer(graph, holder, JDK_THREAD_STATUS);
    return status & RUNNABLE        ? "RUNNABLE"
           : status & BLOCKED       ? "BLOCKED"
           : status & WAITING       ? "WAITING"
           : status & TIMED_WAITING ? "TIMED_WAITING"
           : status & TERMINATED    ? "TERMINATED"
                                    : NULL;
}

static json_t *lock_json(const struct heap_graph *graph, object_number lock)
{
    return json_pack("{so so}", "class", printable_json(graph_class_of(graph, lock)->name), "address",
                     names_json("0x%" PRIx64, graph_id(graph, lock)));
}

/* 0 if it waits for no lock that another thread owns. */
static object_number obstacle_of(const struct heap_graph *graph, object_number thread)
{
    return graph_get_object(graph, graph_get_object(graph, thread, JDK_THREAD_BLOCKER), JDK_SYNCHRONIZER_OWNER);
}

static json_t *name_json(const struct heap_graph *graph, object_number thread)
{
    return thread ? names_take_json(names_thread(graph, thread)) : NULL;
}

static json_t *describe_thread(const struct heap_graph *graph, const struct graph_thread *thread)
{
    object_number object = thread->object, blocker = graph_get_object(graph, object, JDK_THREAD_BLOCKER);
    object_number holder = graph_get_object(graph, object, JDK_THREAD_HOLDER);
    holder = graph_find_field(graph, holder, JDK_THREAD_STATUS) ? holder : object;
    bool is_virtual = strcmp(graph_class_of(graph, object)->name, JDK_VIRTUAL_THREAD) == 0;
    json_t *stack = json_array();
    for (uint32_t i = 0; i < thread->frame_count; i++)
        json_array_append_new(stack,
                              names_take_json(names_frame(graph, BUFFER_ITEMS(&graph->frames, struct graph_frame) +
                                                                     thread->first_frame + i)));
    return json_pack("{so sI sb ss? so s[] so? so? sb si si s[]}", "name", names_take_json(names_thread(graph, object)),
                     "id", (json_int_t)graph_get_integer(graph, object, JDK_THREAD_ID), "daemon",
                     is_virtual || graph_get_integer(graph, holder, JDK_THREAD_DAEMON), "state",
                     is_virtual ? virtual_state(graph, object) : platform_state(graph, holder), "stack", stack, "holds",
                     "waits_for", blocker ? lock_json(graph, blocker) : NULL, "held_up_by",
                     name_json(graph, obstacle_of(graph, object)), "virtual", is_virtual, "count", 0, "retained_bytes",
                     0, "locals");
}

static void add_to(json_t *thread, const char *key, uint64_t amount)
{
    json_t *sum = json_object_get(thread, key);
    json_integer_set(sum, json_integer_value(sum) + (json_int_t)amount);
}

/* Virtual threads with the same frames and state are listed as one, unless they have to do with a lock. */
static uint64_t likeness_of(const struct heap_graph *graph, const struct graph_thread *thread)
{
    const char *state = virtual_state(graph, thread->object);
    uint64_t hash = XXH3_64bits(state, strlen(state));
    for (uint32_t i = 0; i < thread->frame_count; i++) {
        const struct graph_frame *frame = BUFFER_ITEMS(&graph->frames, struct graph_frame) + thread->first_frame + i;
        hash = XXH3_64bits_withSeed(frame->method, strlen(frame->method),
                                    hash ^ ((uint64_t)frame->class << 32 | (uint32_t)frame->line));
    }
    return hash;
}

static void add_threads(struct thread_listing *listing, const struct key_map *lock_owners)
{
    const struct heap_graph *graph = listing->graph;
    uint32_t number = 0;
    BUFFER_EACH (struct graph_thread, thread, &graph->threads) {
        bool is_like_others = strcmp(graph_class_of(graph, thread->object)->name, JDK_VIRTUAL_THREAD) == 0 &&
                              !key_map_get(lock_owners, thread->object);
        uint64_t own = 0, *place = is_like_others
                                       ? key_map_at(&listing->by_likeness,
                                                    likeness_of(graph, thread) ^ obstacle_of(graph, thread->object))
                                       : &own;
        if (!*place) {
            json_array_append_new(listing->threads, describe_thread(graph, thread));
            *place = *key_map_at(&listing->by_object, thread->object) = json_array_size(listing->threads);
        }
        json_t *described = listing->described[++number] = json_array_get(listing->threads, *place - 1);
        add_to(described, "count", 1);
        add_to(described, "retained_bytes",
               thread->object ? inspector_retained(listing->inspector, thread->object) : 0);
    }
}

/* An object is listed at the outermost frame that has it. One that several threads have counts for each. */
static void add_locals(struct thread_listing *listing)
{
    const struct heap_graph *graph = listing->graph;
    const struct graph_thread *threads = BUFFER_ITEMS(&graph->threads, struct graph_thread);
    struct key_map outermost = {0};
    BUFFER_EACH (struct graph_root, root, &graph->roots) {
        uint64_t *frame = root->frame ? key_map_at(&outermost, (uint64_t)root->thread << 32 | root->object) : NULL;
        if (frame && root->frame > *frame)
            *frame = root->frame;
    }
    BUFFER_EACH (struct graph_root, root, &graph->roots) {
        uint64_t key = (uint64_t)root->thread << 32 | root->object;
        if (!root->frame || key_map_get(&outermost, key) != root->frame ||
            root->object == threads[root->thread - 1].object || graph_is_class(graph, root->object))
            continue;
        *key_map_at(&outermost, key) = 0;
        uint64_t retained = inspector_retained(listing->inspector, root->object);
        add_to(listing->described[root->thread], "retained_bytes", retained);
        if (!key_map_get(&listing->by_object, threads[root->thread - 1].object))
            continue;
        json_t *local = inspector_mention(graph, root->object);
        json_object_update_new(local, json_pack("{sI sI}", "frame",
                                                (json_int_t)root->frame - 1 - threads[root->thread - 1].first_frame,
                                                "retained_bytes", (json_int_t)retained));
        json_array_append_new(json_object_get(listing->described[root->thread], "locals"), local);
    }
    key_map_free(&outermost);
}

static void find_owned_locks(const struct heap_graph *graph, struct buffer *locks, struct key_map *owners)
{
    bool *is_lock = graph_new_array(graph->class_count + 1, sizeof *is_lock);
    for (object_number class = 1; class <= graph->class_count; class ++)
        is_lock[class] = graph_extends(graph, class, "java.util.concurrent.locks.AbstractOwnableSynchronizer");
    GRAPH_EACH_OBJECT (object, graph) {
        object_number owner = is_lock[graph_class_number(graph, object)] && graph_is_live(graph, object)
                                  ? graph_get_object(graph, object, JDK_SYNCHRONIZER_OWNER)
                                  : 0;
        if (owner) {
            BUFFER_PUSH(locks, object_number, object);
            *key_map_at(owners, owner) = true;
        }
    }
    free(is_lock);
}

/* Each thread waits for at most one other, so a walk that meets its own trail has found a cycle. */
static json_t *find_deadlocks(const struct heap_graph *graph)
{
    json_t *cycles = json_array();
    struct key_map walks = {0};
    uint64_t walk = 0;
    BUFFER_EACH (struct graph_thread, thread, &graph->threads) {
        object_number each = thread->object;
        for (walk++; each && !key_map_get(&walks, each); each = obstacle_of(graph, each))
            *key_map_at(&walks, each) = walk;
        if (!each || key_map_get(&walks, each) != walk)
            continue;
        json_t *cycle = json_array();
        object_number member = each;
        do
            json_array_append_new(cycle, name_json(graph, member));
        while ((member = obstacle_of(graph, member)) != each);
        json_array_append_new(cycles, cycle);
    }
    key_map_free(&walks);
    return cycles;
}

json_t *dump_threads_json(struct inspector *inspector)
{
    const struct heap_graph *graph = inspector->graph;
    struct thread_listing listing = {
        inspector, graph, json_array(),
        .described = graph_new_array(BUFFER_COUNT(&graph->threads, struct graph_thread) + 1, sizeof(void *))};
    LOCAL_BUFFER(locks);
    struct key_map owners = {0};
    find_owned_locks(graph, &locks, &owners);
    add_threads(&listing, &owners);
    add_locals(&listing);
    BUFFER_EACH (object_number, lock, &locks) {
        uint64_t place = key_map_get(&listing.by_object, graph_get_object(graph, *lock, JDK_SYNCHRONIZER_OWNER));
        if (place)
            json_array_append_new(json_object_get(json_array_get(listing.threads, place - 1), "holds"),
                                  lock_json(graph, *lock));
    }
    key_map_free(&owners);
    key_map_free(&listing.by_object);
    key_map_free(&listing.by_likeness);
    free(listing.described);
    return json_pack("{so so sI}", "threads", listing.threads, "deadlocks", find_deadlocks(graph), "live_bytes",
                     (json_int_t)inspector_retained(inspector, 0));
}
