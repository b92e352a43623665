/* The commands about threads, their groups and their frames. A frame's id is its index plus one. */
#include "base/buffer_items.h"
#include "debugger/core/frames.h"
#include "debugger/jdwp/commands.h"
#include "debugger/jdwp/first_code.h"
#include "debugger/jdwp/requests.h"
#include "debugger/jdwp/session.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/library.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/thread_census.h"

#include <string.h>

enum { STATUS_ZOMBIE, STATUS_RUNNING, STATUS_SLEEPING, STATUS_MONITOR, STATUS_WAIT, MONITORS_WITH_DEPTH = 13 };

static jref take_thread_object(struct exchange *exchange)
{
    return take_instance(exchange, "java/lang/Thread", JDWP_INVALID_THREAD);
}

static jref take_group(struct exchange *exchange)
{
    return take_instance(exchange, "java/lang/ThreadGroup", JDWP_INVALID_THREAD_GROUP);
}

static const struct thread *take_suspended(struct exchange *exchange)
{
    const struct thread *thread = take_thread(exchange);
    if (thread && !session_suspend_count(ids_object_id(thread->object)))
        return wire_fail(exchange, JDWP_THREAD_NOT_SUSPENDED);
    return thread;
}

/* Of one group, or of all for null. The protocol lets virtual threads be among all, but not among a group's. */
static void put_threads(struct buffer *out, jref group)
{
    struct wire_list list = wire_list_begin(out);
    if (group) {
        struct thread_objects platform = deadlock_platform_threads();
        for (const jref *each = platform.items; each < platform.items + platform.count; each++)
            if (java_thread_group(*each) == group) {
                wire_list_add(&list);
                put_object(out, *each);
            }
        meta_free(platform.items);
        return;
    }
    LOCAL_THREAD_CENSUS(census);
    for (uint32_t i = 0; i < census.entries.count; i++) {
        wire_list_add(&list);
        put_object(out, census.entries.items[i].object);
    }
}

JDWP(vm_all_threads)
{
    put_threads(OUT, 0);
}

JDWP(vm_top_level_groups)
{
    jref group = 0;
    for (const struct thread *thread = thread_oldest(); thread && !group; thread = thread->younger)
        group = thread->object ? java_thread_group(thread->object) : 0;
    while (group && object_peek_ref(group, LIBRARY_FIELD(group_parent)))
        group = object_peek_ref(group, LIBRARY_FIELD(group_parent));
    wire_put(OUT, 4, group != 0);
    if (group)
        put_object(OUT, group);
}

JDWP(vm_suspend)
{
    (void)exchange;
    session_suspend(0);
}

JDWP(vm_resume)
{
    (void)exchange;
    session_resume(0, false);
}

JDWP(thread_suspend)
{
    jref thread = take_thread_object(exchange);
    if (thread)
        session_suspend(ids_object_id(thread));
}

/* By its id alone, since a thread that has gone with a move backwards may still hold the run. */
JDWP(thread_resume)
{
    uint32_t thread = (uint32_t)wire_take(exchange, 8);
    if (thread)
        session_resume(thread, requests_have_step(thread));
    else
        wire_fail(exchange, JDWP_INVALID_THREAD);
}

JDWP(thread_suspend_count)
{
    wire_put(OUT, 4, session_suspend_count(ids_object_id(take_thread_object(exchange))));
}

JDWP(thread_name)
{
    jref thread = take_thread_object(exchange);
    if (thread)
        put_java_string(OUT, object_peek_ref(thread, LIBRARY_FIELD(thread_name)));
}

JDWP(thread_status)
{
    static const uint8_t statuses[] = {
        [THREAD_RUNNABLE] = STATUS_RUNNING,  [THREAD_BLOCKED] = STATUS_MONITOR,  [THREAD_WAITING] = STATUS_WAIT,
        [THREAD_PARKED] = STATUS_WAIT,       [THREAD_IN_WORLD] = STATUS_RUNNING, [THREAD_IN_VM] = STATUS_RUNNING,
        [THREAD_SLEEPING] = STATUS_SLEEPING, [THREAD_CARRYING] = STATUS_WAIT,    [THREAD_UNMOUNTED] = STATUS_RUNNING,
        [THREAD_ENDED] = STATUS_ZOMBIE};
    jref object = take_thread_object(exchange);
    if (!object)
        return;
    const struct thread *thread = ids_thread_of(object);
    bool is_new = !java_thread_status(object);
    wire_put(OUT, 4, thread ? statuses[thread->state] : is_new ? UINT32_MAX : STATUS_ZOMBIE);
    wire_put(OUT, 4, session_suspend_count(ids_object_id(object)) > 0);
}

JDWP(thread_is_virtual)
{
    jref thread = take_thread_object(exchange);
    wire_put(OUT, 1, thread && java_thread_is_virtual(thread));
}

JDWP(thread_group)
{
    jref thread = take_thread_object(exchange);
    put_object(OUT, thread ? java_thread_group(thread) : 0);
}

JDWP(thread_frames)
{
    const struct thread *thread = take_suspended(exchange);
    int64_t first = (int32_t)wire_take(exchange, 4), count = (int32_t)wire_take(exchange, 4);
    LOCAL_BUFFER(frames);
    if (thread)
        frames_list(thread, &frames);
    int64_t depth = (int64_t)BUFFER_COUNT(&frames, struct frame);
    count = count == -1 ? depth - first : count;
    if (first < 0 || first > depth)
        wire_fail(exchange, JDWP_INVALID_INDEX);
    if (count < 0 || first + count > depth)
        wire_fail(exchange, JDWP_INVALID_LENGTH);
    wire_put(OUT, 4, (uint32_t)count);
    for (int64_t i = first; !exchange->error && i < first + count; i++) {
        const struct frame *frame = &BUFFER_ITEMS(&frames, struct frame)[i];
        wire_put(OUT, 8, (uint64_t)i + 1);
        put_location(OUT, frame->method, frame->offset);
    }
}

JDWP(thread_frame_count)
{
    const struct thread *thread = take_suspended(exchange);
    LOCAL_BUFFER(frames);
    if (thread)
        frames_list(thread, &frames);
    wire_put(OUT, 4, BUFFER_COUNT(&frames, struct frame));
}

JDWP(thread_monitors)
{
    const struct thread *thread = take_suspended(exchange);
    if (!thread)
        return;
    LOCAL_BUFFER(frames);
    frames_list(thread, &frames);
    struct wire_list list = wire_list_begin(OUT);
    for (uint32_t i = thread->locks.count; i-- > 0;) {
        const struct held_lock *lock = &thread->locks.items[i];
        if (!lock->outermost || lock->object == thread->blocker)
            continue;
        wire_list_add(&list);
        put_tagged_object(OUT, lock->object);
        uint32_t depth = UINT32_MAX;
        BUFFER_EACH (struct frame, frame, &frames)
            if (frame->locals == lock->frame)
                depth = (uint32_t)(frame - BUFFER_ITEMS(&frames, struct frame));
        if (exchange->command == MONITORS_WITH_DEPTH)
            wire_put(OUT, 4, depth);
    }
}

JDWP(thread_contended_monitor)
{
    const struct thread *thread = take_suspended(exchange);
    bool waits = thread && (thread->state == THREAD_BLOCKED || thread->state == THREAD_WAITING);
    put_tagged_object(OUT, waits ? thread->blocker : 0);
}

JDWP(group_name)
{
    jref group = take_group(exchange);
    put_java_string(OUT, group ? object_peek_ref(group, LIBRARY_FIELD(group_name)) : 0);
}

JDWP(group_parent)
{
    jref group = take_group(exchange);
    put_object(OUT, group ? object_peek_ref(group, LIBRARY_FIELD(group_parent)) : 0);
}

struct subgroups {
    struct buffer *out;
    struct wire_list list;
};

static void put_subgroup(jref group, void *context)
{
    struct subgroups *subgroups = context;
    wire_list_add(&subgroups->list);
    put_object(subgroups->out, group);
}

JDWP(group_children)
{
    jref group = take_group(exchange);
    if (!group)
        return;
    put_threads(OUT, group);
    java_thread_visit_subgroups(group, put_subgroup, &(struct subgroups){OUT, wire_list_begin(OUT)});
}

static bool take_frame(struct exchange *exchange, struct frame *frame)
{
    const struct thread *thread = take_suspended(exchange);
    uint64_t index = wire_take(exchange, 8) - 1;
    if (thread && index <= UINT32_MAX && frames_find(thread, (uint32_t)index, frame))
        return true;
    wire_fail(exchange, JDWP_INVALID_FRAMEID);
    return false;
}

JDWP(frame_values)
{
    struct frame frame;
    if (!take_frame(exchange, &frame))
        return;
    uint32_t count = wire_take_count(exchange);
    wire_put(OUT, 4, count);
    for (uint32_t i = 0; i < count && !exchange->error; i++) {
        uint32_t slot = (uint32_t)wire_take(exchange, 4);
        char tag = (char)wire_take(exchange, 1), type = (char)(tag && strchr("ZBCSIJFD", tag) ? tag : 'L');
        union value value;
        if (frame_read(&frame, first_code_slot(&frame, slot), type, &value))
            put_value(OUT, type, value);
        else
            wire_fail(exchange, JDWP_INVALID_SLOT);
    }
}

JDWP(frame_this)
{
    struct frame frame;
    if (take_frame(exchange, &frame))
        put_tagged_object(OUT, frame_receiver(&frame));
}
