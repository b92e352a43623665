/* Locks know their holders. Futures and pools are read off the stacks: a frame of the library's says which future a
 * thread waits for, which task it runs, and which pool it works for. */
#include "analysis/hunt/obstacles.h"

#include "analysis/hunt/permits.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/inspect/library.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"

#include <string.h>

#define CONCURRENT "java/util/concurrent/"

enum { MOST_OBJECTS_SEARCHED = 100000 };

const char *obstacle_words(enum obstacle_kind kind)
{
    static const char *const words[] = {
        [OBSTACLE_OWNER] = "waits for",
        [OBSTACLE_READER] = "waits for a read lock held by",
        [OBSTACLE_WRITER_AHEAD] = "waits to read behind the writer",
        [OBSTACLE_JOINED] = "joins",
        [OBSTACLE_RUNNER] = "waits for a task run by",
        [OBSTACLE_PERMIT_HOLDER] = "waits for a permit held by",
        [OBSTACLE_WORKER] = "waits for a task queued in the full pool of",
    };
    return words[kind];
}

static void add(struct buffer *obstacles, enum obstacle_kind kind, const struct thread *thread)
{
    if (thread)
        BUFFER_PUSH(obstacles, struct obstacle, {kind, thread});
}

static jref parked_for(const struct thread *thread)
{
    return thread->state == THREAD_PARKED ? deadlock_awaited_lock(thread) : 0;
}

void obstacles_of_lock(const struct thread *thread, struct buffer *obstacles)
{
    add(obstacles, OBSTACLE_OWNER, deadlock_held_up_by(thread));
    jref blocker = parked_for(thread);
    if (!java_lock_is_read_write(blocker))
        return;
    jref writer = java_lock_writer_before(blocker, thread->object);
    add(obstacles, OBSTACLE_WRITER_AHEAD, writer ? thread_of(writer) : NULL);
    if (!java_lock_is_wanted_for_writing(blocker, thread->object))
        return;
    for (const struct thread *other = thread_oldest(); other; other = other->younger)
        if (other->object && java_lock_is_read_by(blocker, other->object))
            add(obstacles, OBSTACLE_READER, other);
}

bool obstacles_yield_to_interrupt(const struct thread *thread)
{
    for (struct stack_walk walk = stack_walk(thread);
         thread->state == THREAD_PARKED && stack_next(&walk) && walk.method->holder->loader == loader_boot();)
        if (walk.method->name == SYMBOL("lockInterruptibly"))
            return true;
    return false;
}

/* Null unless that local holds a reference. */
static jref local_of(const struct stack_walk *walk, uint32_t index)
{
    struct frame_map map = stack_frame_map(walk);
    return index < map.local_count && map.references[index / 32] >> index % 32 & 1 ? walk->frame[index].ref : 0;
}

static bool is_in(const struct stack_walk *walk, const char *classes, const char *methods)
{
    const char *class = option_after(walk->method->holder->name->text, CONCURRENT);
    return class && !(walk->method->access & ACC_STATIC) && option_is_among(class, classes) &&
           option_is_among(walk->method->name->text, methods);
}

static void offer(struct buffer *queue, struct key_map *seen, jref object)
{
    if (object && !(*key_map_at(seen, object))++)
        BUFFER_PUSH(queue, jref, object);
}

/* Whether references lead from one object to the other, through arrays and classes whose names begin so. */
static bool leads_to(jref start, jref goal, const char *prefix)
{
    LOCAL_BUFFER(queue);
    struct key_map seen = {0};
    offer(&queue, &seen, start);
    for (size_t at = 0; at < BUFFER_COUNT(&queue, jref) && at < MOST_OBJECTS_SEARCHED && !key_map_get(&seen, goal);
         at++) {
        jref object = BUFFER_ITEMS(&queue, jref)[at];
        const struct class *class = class_of(object);
        for (int32_t i = 0; class->kind == CLASS_REFERENCE_ARRAY && i < array_length(object); i++)
            offer(&queue, &seen, array_peek_ref(object, i));
        /* What a subclass adds is left out, and a thread leads everywhere. */
        while (class && !option_after(class->name->text, prefix))
            class = class->super;
        for (uint32_t run = 0; class && run < class->run_count && !strstr(class->name->text, "WorkerThread"); run++)
            for (uint32_t i = 0; i < class->runs[run].count; i++)
                offer(&queue, &seen, object_peek_ref(object, class->runs[run].offset + i * (uint32_t)sizeof(jref)));
    }
    bool is_reached = key_map_get(&seen, goal);
    key_map_free(&seen);
    return is_reached;
}

static jref awaited_future(const struct thread *thread)
{
    for (struct stack_walk walk = stack_walk(thread);
         stack_next(&walk) && walk.method->holder->loader == loader_boot();)
        if (is_in(&walk, "FutureTask CompletableFuture ForkJoinTask", "awaitDone waitingGet"))
            return local_of(&walk, 0);
    return 0;
}

static bool runs_task_of(const struct thread *thread, jref future)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) {
        if (is_in(&walk, "FutureTask ForkJoinTask", "run runAndReset doExec") && local_of(&walk, 0) == future)
            return true;
        /* A stage's task clears its fields as it starts, and keeps its future in a local. */
        bool is_stage = option_after(walk.method->holder->name->text, CONCURRENT "CompletableFuture$") &&
                        option_is_among(walk.method->name->text, "run tryFire");
        for (uint32_t i = 0; is_stage && i < stack_frame_map(&walk).local_count; i++)
            if (leads_to(local_of(&walk, i), future, CONCURRENT "CompletableFuture"))
                return true;
    }
    return false;
}

static jref pool_of(const struct thread *thread)
{
    jref pool = 0;
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
        if (is_in(&walk, "ThreadPoolExecutor ForkJoinPool", "runWorker"))
            pool = local_of(&walk, 0);
    return pool;
}

static void add_those_of_future(jref future, struct buffer *obstacles)
{
    for (const struct thread *other = thread_oldest(); other; other = other->younger)
        if (thread_has_frames(other) && runs_task_of(other, future)) {
            add(obstacles, OBSTACLE_RUNNER, other);
            return;
        }
    jref full = 0, without = 0;
    for (const struct thread *other = thread_oldest(); other; other = other->younger) {
        jref pool = thread_has_frames(other) ? pool_of(other) : 0;
        if (pool && !full && pool != without)
            *(leads_to(pool, future, "java/util/") ? &full : &without) = pool;
        if (pool && pool == full)
            add(obstacles, OBSTACLE_WORKER, other);
    }
}

static const struct thread *joined_by(const struct thread *thread)
{
    struct class *thread_class = loader_find_loaded(loader_boot(), SYMBOL("java/lang/Thread"));
    bool joins = thread->state == THREAD_WAITING && class_is_subtype(class_of(thread->blocker), thread_class);
    return joins ? thread_of(thread->blocker) : NULL;
}

void obstacles_of(const struct thread *thread, struct buffer *obstacles)
{
    obstacles_of_lock(thread, obstacles);
    const struct thread *joined = joined_by(thread);
    add(obstacles, OBSTACLE_JOINED, joined == thread ? NULL : joined);
    jref blocker = parked_for(thread);
    for (const struct thread *other = thread_oldest(); other && permits_is_semaphore(blocker); other = other->younger)
        if (permits_are_held_by(blocker, other))
            add(obstacles, OBSTACLE_PERMIT_HOLDER, other);
    jref future = thread->state == THREAD_PARKED && thread_has_frames(thread) ? awaited_future(thread) : 0;
    if (future)
        add_those_of_future(future, obstacles);
}
