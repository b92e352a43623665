/* Finds the virtual threads in the heap, and groups them by a hash of their frames and their wait. */
#include "vm/inspect/thread_census.h"

#include "vm/classlib/fields.h"
#include "vm/inspect/library.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_view.h"
#include "vm/inspect/virtual_scheduler.h"
#include "vm/objects/heap_search.h"
#include "vm/objects/object.h"

#include <xxhash.h>

/* A thread with what it is sorted by. */
struct keyed_thread {
    uint64_t key;
    uint32_t place;
};

static bool precedes(struct keyed_thread a, struct keyed_thread b)
{
    return a.key != b.key ? a.key < b.key : a.place < b.place;
}

/* A merge sort, since the machine may not call qsort, which allocates. */
static void sort(struct keyed_thread *items, struct keyed_thread *spare, uint32_t count)
{
    if (count < 2)
        return;
    uint32_t half = count / 2;
    sort(items, spare, half);
    sort(items + half, spare, count - half);
    for (uint32_t i = 0; i < half; i++)
        spare[i] = items[i];
    for (uint32_t left = 0, right = half, out = 0; left < half; out++)
        items[out] = right < count && precedes(items[right], spare[left]) ? items[right++] : spare[left++];
}

struct keyed_threads {
    struct keyed_thread *items;
    uint32_t count, capacity;
};

static void sort_all(struct keyed_threads *threads)
{
    struct keyed_thread *spare = meta_allocate((threads->count / 2 + 1) * sizeof *spare);
    sort(threads->items, spare, threads->count);
    meta_free(spare);
}

static void note_if_virtual(jref object, void *found)
{
    struct thread outline;
    if (java_thread_is_virtual(object) && thread_outline(object, &outline))
        vector_push((struct keyed_threads *)found,
                    (struct keyed_thread){OBJECT_FIELD(uint64_t, object, LIBRARY_FIELD(thread_java_id)), object});
}

struct thread_objects thread_objects_find(void)
{
    struct thread_objects all = deadlock_platform_threads();
    if (!virtual_scheduler_exists())
        return all;
    struct keyed_threads found = {0};
    heap_search(note_if_virtual, &found);
    sort_all(&found);
    for (uint32_t i = 0; i < found.count; i++)
        vector_push(&all, found.items[i].place);
    meta_free(found.items);
    return all;
}

static uint64_t likeness(const struct thread *thread)
{
    jref awaited = deadlock_awaited_lock(thread);
    uint64_t wait[] = {thread->state, thread->timed, thread->locks.count, awaited ? (uintptr_t)class_of(awaited) : 0,
                       deadlock_obstacle(thread)};
    uint64_t hash = XXH3_64bits(wait, sizeof wait);
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) {
        uint64_t place[] = {(uintptr_t)walk.method, walk.offset};
        hash = XXH3_64bits_withSeed(place, sizeof place, hash);
    }
    return hash;
}

static struct keyed_threads find_groupable(const struct thread_objects *all)
{
    struct object_set obstacles = {0};
    struct thread outline;
    for (uint32_t i = 0; i < all->count; i++)
        if (thread_outline(all->items[i], &outline))
            object_set_add(&obstacles, deadlock_obstacle(&outline));
    struct keyed_threads groupable = {0};
    LOCAL_THREAD_VIEW(view);
    for (uint32_t i = 0; i < all->count; i++) {
        const struct thread *thread = thread_view_of(&view, all->items[i]);
        if (thread_is_unmounted(thread) && !object_set_has(&obstacles, thread->object))
            vector_push(&groupable, (struct keyed_thread){likeness(thread), i});
    }
    object_set_free(&obstacles);
    return groupable;
}

struct thread_census thread_census_take(void)
{
    struct thread_objects all = thread_objects_find();
    struct thread_census census = {.deadlocks = deadlock_find_among(&all, DEADLOCK_INITIALISERS)};
    for (uint32_t i = 0; i < all.count; i++)
        vector_push(&census.entries, (struct census_entry){all.items[i], 1});
    struct keyed_threads alike = find_groupable(&all);
    sort_all(&alike);
    for (uint32_t first = 0, end = 0; first < alike.count; first = end) {
        while (end < alike.count && alike.items[end].key == alike.items[first].key)
            end++;
        for (uint32_t i = first; end - first > CENSUS_ALIKE_LISTED && i < end; i++)
            census.entries.items[alike.items[i].place].count = i == first ? end - first : 0;
    }
    census.entries.count = 0;
    for (uint32_t i = 0; i < all.count; i++)
        if (census.entries.items[i].count)
            census.entries.items[census.entries.count++] = census.entries.items[i];
    meta_free(alike.items);
    meta_free(all.items);
    return census;
}

void thread_census_free(struct thread_census *census)
{
    meta_free(census->entries.items);
    meta_free(census->deadlocks.members.items);
}
