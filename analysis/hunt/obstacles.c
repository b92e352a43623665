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
#include "vm/inspect/virtual_scheduler.h"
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
        [OBSTACLE_SUBTASK] = "waits for its subtask",
        [OBSTACLE_RUNNER] = "waits for a task run by",
        [OBSTACLE_PERMIT_HOLDER] = "waits for a permit held by",
        [OBSTACLE_WORKER] = "waits for a task queued in the full pool of",
    };
    return words[kind];
}

static void add(struct buffer *obstacles, enum obstacle_kind kind, jref thread)
{
    if (thread)
        BUFFER_PUSH(obstacles, struct obstacle, {kind, thread});
}

static jref parked_for(const struct thread *thread)
{
    return thread->state == THREAD_PARKED ? deadlock_awaited_lock(thread) : 0;
}

/* Returns the read-write lock whose readers it waits for too, or null. */
static jref add_those_before_readers(const struct thread *thread, struct buffer *obstacles)
{
    add(obstacles, OBSTACLE_OWNER, deadlock_obstacle(thread));
    jref blocker = parked_for(thread);
    if (!java_lock_is_read_write(blocker))
        return 0;
    add(obstacles, OBSTACLE_WRITER_AHEAD, java_lock_writer_before(blocker, thread->object));
    return java_lock_is_wanted_for_writing(blocker, thread->object) ? blocker : 0;
}

void obstacles_of_lock(const struct thread *thread, struct buffer *obstacles)
{
    jref lock = add_those_before_readers(thread, obstacles);
    for (const struct thread *other = thread_oldest(); lock && other; other = other->younger)
        if (other->object && java_lock_is_read_by(lock, other->object))
            add(obstacles, OBSTACLE_READER, other->object);
}

bool obstacles_yield_to_interrupt(const struct thread *thread)
{
    for (struct stack_walk walk = stack_walk(thread);
         thread->state == THREAD_PARKED && stack_next(&walk) && walk.method->holder->loader == loader_boot();)
        if (walk.method->name == SYMBOL("lockInterruptibly"))
            return true;
    return false;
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

/* Lists the objects to which references lead through arrays and classes whose names begin so, up to the goal, which may
 * be null. Returns whether that is among them. */
static bool search(jref start, jref goal, const char *prefix, struct buffer *queue)
{
    struct key_map seen = {0};
    offer(queue, &seen, start);
    for (size_t at = 0; at < BUFFER_COUNT(queue, jref) && at < MOST_OBJECTS_SEARCHED && !key_map_get(&seen, goal);
         at++) {
        jref object = BUFFER_ITEMS(queue, jref)[at];
        const struct class *class = class_of(object);
        for (int32_t i = 0; class->kind == CLASS_REFERENCE_ARRAY && i < array_length(object); i++)
            offer(queue, &seen, array_peek_ref(object, i));
        /* What a subclass adds is left out, and a thread leads everywhere. */
        while (class && !option_after(class->name->text, prefix))
            class = class->super;
        for (uint32_t run = 0; class && run < class->run_count && !strstr(class->name->text, "WorkerThread"); run++)
            for (uint32_t i = 0; i < class->runs[run].count; i++)
                offer(queue, &seen, object_peek_ref(object, class->runs[run].offset + i * (uint32_t)sizeof(jref)));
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
            return stack_local_reference(&walk, 0);
    return 0;
}

static void note_runner(struct key_map *runners, jref future, const struct thread *thread)
{
    if (future && !key_map_get(runners, future))
        *key_map_at(runners, future) = thread->object;
}

static void note_tasks_of(const struct thread *thread, struct key_map *runners)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) {
        if (is_in(&walk, "FutureTask ForkJoinTask", "run runAndReset doExec"))
            note_runner(runners, stack_local_reference(&walk, 0), thread);
        /* A stage's task clears its fields as it starts, and keeps its future in a local. */
        bool is_stage = option_after(walk.method->holder->name->text, CONCURRENT "CompletableFuture$") &&
                        option_is_among(walk.method->name->text, "run tryFire");
        for (uint32_t i = 0; is_stage && i < stack_frame_map(&walk).local_count; i++) {
            LOCAL_BUFFER(reached);
            search(stack_local_reference(&walk, i), 0, CONCURRENT "CompletableFuture", &reached);
            BUFFER_EACH (const jref, future, &reached)
                note_runner(runners, *future, thread);
        }
    }
}

static jref runner_of(jref future, struct thread_roll *roll)
{
    if (!roll->has_runners)
        BUFFER_EACH (const struct roll_entry, entry, thread_roll_entries(roll))
            note_tasks_of(entry->thread, &roll->runners);
    roll->has_runners = true;
    return (jref)key_map_get(&roll->runners, future);
}

static jref pool_of(const struct thread *thread)
{
    jref pool = 0;
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
        if (is_in(&walk, "ThreadPoolExecutor ForkJoinPool", "runWorker"))
            pool = stack_local_reference(&walk, 0);
    return pool;
}

static void add_those_of_future(jref future, struct thread_roll *roll, struct buffer *obstacles)
{
    jref runner = runner_of(future, roll), full = 0, without = 0;
    add(obstacles, OBSTACLE_RUNNER, runner);
    for (const struct thread *other = thread_oldest(); other && !runner; other = other->younger) {
        jref pool = thread_has_frames(other) && !virtual_scheduler_is_carrier(other) ? pool_of(other) : 0;
        LOCAL_BUFFER(reached);
        if (pool && !full && pool != without)
            *(search(pool, future, "java/util/", &reached) ? &full : &without) = pool;
        if (pool && pool == full)
            add(obstacles, OBSTACLE_WORKER, other->object);
    }
}

/* What it waits for in that way, or null. */
static jref awaited_in(const struct thread *thread, enum scheduler_wait wait)
{
    for (struct stack_walk walk = stack_walk(thread);
         thread->state == THREAD_PARKED && stack_next(&walk) && walk.method->holder->loader == loader_boot();)
        if (virtual_scheduler_wait(walk.method) == wait)
            return stack_local_reference(&walk, 0);
    return 0;
}

jref obstacles_joined_by(const struct thread *thread)
{
    struct class *thread_class = loader_find_loaded(loader_boot(), SYMBOL("java/lang/Thread"));
    bool waits_on_thread = thread->state == THREAD_WAITING && class_is_subtype(class_of(thread->blocker), thread_class);
    jref joined = waits_on_thread ? thread->blocker : awaited_in(thread, WAIT_FOR_THREAD);
    struct thread outline;
    return joined != thread->object && thread_outline(joined, &outline) ? joined : 0;
}

void obstacles_of(const struct thread *thread, struct thread_roll *roll, struct buffer *obstacles)
{
    jref read_lock = add_those_before_readers(thread, obstacles);
    add(obstacles, OBSTACLE_JOINED, obstacles_joined_by(thread));
    jref future = thread->state == THREAD_PARKED ? awaited_future(thread) : 0;
    if (future)
        add_those_of_future(future, roll, obstacles);
    jref semaphore = permits_is_semaphore(parked_for(thread)) ? parked_for(thread) : 0;
    jref group = awaited_in(thread, WAIT_FOR_GROUP);
    if (!read_lock && !semaphore && !group)
        return;
    BUFFER_EACH (const struct roll_entry, entry, thread_roll_entries(roll)) {
        jref other = entry->thread->object;
        if (read_lock && java_lock_is_read_by(read_lock, other))
            add(obstacles, OBSTACLE_READER, other);
        if (semaphore && permits_are_held_by(semaphore, entry->thread))
            add(obstacles, OBSTACLE_PERMIT_HOLDER, other);
        if (group && virtual_scheduler_is_in_group(other, group))
            add(obstacles, OBSTACLE_SUBTASK, other);
    }
}
