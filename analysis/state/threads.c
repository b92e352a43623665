/* Threads, their locks and their deadlocks as JSON. */
#include "analysis/state/threads.h"

#include "base/printable.h"
#include "vm/inspect/library.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_census.h"
#include "vm/inspect/thread_dump.h"
#include "vm/inspect/thread_view.h"
#include "vm/machine.h"

#include <string.h>

enum { FRAME_LIMIT = 1024 };

json_t *threads_name_json(const struct thread *thread)
{
    LOCAL_TEXT(name);
    stack_describe_thread_name(&name, thread);
    return printable_json(text_chars(&name));
}

static json_t *object_name_json(jref object)
{
    struct thread outline;
    if (!object)
        return NULL;
    if (!thread_outline(object, &outline))
        outline = (struct thread){.object = object, .is_virtual = java_thread_is_virtual(object)};
    return threads_name_json(&outline);
}

json_t *threads_stack_json(const struct thread *thread)
{
    json_t *frames = json_array();
    for (struct stack_walk walk = stack_walk(thread); json_array_size(frames) < FRAME_LIMIT && stack_next(&walk);) {
        if (walk.method->marks & MARK_HIDDEN)
            continue;
        LOCAL_TEXT(frame);
        stack_describe_frame(&frame, walk.method, walk.offset);
        json_array_append_new(frames, printable_json(text_chars(&frame)));
    }
    return frames;
}

static json_t *lock_json(jref lock)
{
    return json_pack("{so so}", "class", printable_json(class_external_name(class_of(lock))), "address",
                     printable_json_hex((uintptr_t)object_at(lock)));
}

static json_t *held_json(const struct thread *thread, const struct synchronizers *synchronizers)
{
    json_t *held = json_array();
    for (uint32_t i = 0; i < thread->locks.count; i++) {
        const struct held_lock *lock = &thread->locks.items[i];
        if (lock->outermost && lock->object != thread->blocker)
            json_array_append_new(held, lock_json(lock->object));
    }
    for (uint32_t i = 0; i < synchronizers->count; i++)
        if (deadlock_synchronizer_owner(synchronizers->items[i]) == thread->object)
            json_array_append_new(held, lock_json(synchronizers->items[i]));
    return held;
}

static json_t *thread_json(const struct thread *thread, const struct synchronizers *synchronizers)
{
    jref awaited = deadlock_awaited_lock(thread);
    const char *state = thread_dump_state(thread);
    return json_pack("{so sI sb ss# sI sf so so so? so? so?}", "name", threads_name_json(thread), "id",
                     (json_int_t)thread->id, "daemon", thread->daemon, "state", state, (int)strcspn(state, " "),
                     "ticks", (json_int_t)thread_ticks(thread), "share", thread_dump_share(thread), "stack",
                     threads_stack_json(thread), "holds", held_json(thread, synchronizers), "waits_for",
                     awaited ? lock_json(awaited) : NULL, "waits_for_class",
                     thread->awaited_class ? printable_json(class_external_name(thread->awaited_class)) : NULL,
                     "held_up_by", object_name_json(deadlock_obstacle(thread)));
}

static json_t *entry_json(struct census_entry entry, const struct synchronizers *synchronizers)
{
    LOCAL_THREAD_VIEW(view);
    const struct thread *thread = thread_view_of(&view, entry.object);
    json_t *described = thread_json(thread, synchronizers);
    json_object_update_new(described,
                           json_pack("{sb sb sI so? so?}", "current", thread->id && thread->id == machine_thread(),
                                     "virtual", thread->is_virtual, "count", (json_int_t)entry.count, "carrier",
                                     thread->carrier ? threads_name_json(thread->carrier) : NULL, "carries",
                                     thread->mounted ? threads_name_json(thread->mounted) : NULL));
    return described;
}

json_t *threads_json(void)
{
    json_t *threads = json_array(), *cycles = json_array(), *cycle = NULL;
    struct synchronizers synchronizers = synchronizers_find();
    LOCAL_THREAD_CENSUS(census);
    for (uint32_t i = 0; i < census.entries.count; i++)
        json_array_append_new(threads, entry_json(census.entries.items[i], &synchronizers));
    meta_free(synchronizers.items);

    for (uint32_t i = 0; i < census.deadlocks.members.count; i++) {
        if (!cycle)
            json_array_append_new(cycles, cycle = json_array());
        if (census.deadlocks.members.items[i])
            json_array_append_new(cycle, object_name_json(census.deadlocks.members.items[i]));
        else
            cycle = NULL;
    }
    return json_pack("{sI so so}", "tick", (json_int_t)machine_tick(), "threads", threads, "deadlocks", cycles);
}
