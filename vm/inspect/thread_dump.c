/* Writes the thread dump. Tools parse this format, so it keeps HotSpot's words and fields. */
#include "vm/inspect/thread_dump.h"

#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/java_thread.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/thread_census.h"
#include "vm/inspect/thread_view.h"
#include "vm/machine.h"
#include "vm/objects/object.h"
#include "vm/threads/stack.h"
#include "vm/threads/synchronizers.h"

#include <string.h>

enum { FRAME_LIMIT = 1024 };

static const struct {
    const char *summary, *state, *timed_state, *awaiting;
} wordings[] = {
    [THREAD_RUNNABLE] = {"runnable", "RUNNABLE", "RUNNABLE", NULL},
    [THREAD_BLOCKED] = {"waiting for monitor entry", "BLOCKED (on object monitor)", "BLOCKED (on object monitor)",
                        "waiting to lock"},
    [THREAD_WAITING] = {"in Object.wait()", "WAITING (on object monitor)", "TIMED_WAITING (on object monitor)",
                        "waiting on"},
    [THREAD_PARKED] = {"waiting on condition", "WAITING (parking)", "TIMED_WAITING (parking)", "parking to wait for "},
    [THREAD_SLEEPING] = {"waiting on condition", "TIMED_WAITING (sleeping)", "TIMED_WAITING (sleeping)", NULL},
    [THREAD_IN_WORLD] = {"runnable", "RUNNABLE", "RUNNABLE", NULL},
    [THREAD_IN_VM] = {"waiting on condition", "RUNNABLE", "RUNNABLE", NULL},
    [THREAD_CARRYING] = {"carrying a virtual thread", "WAITING (carrying)", "WAITING (carrying)", NULL},
    [THREAD_UNMOUNTED] = {"waiting for a carrier", "RUNNABLE", "RUNNABLE", NULL},
    [THREAD_ENDED] = {"terminated", "TERMINATED", "TERMINATED", NULL},
};

static uintptr_t address_of(jref object)
{
    return (uintptr_t)object_at(object);
}

const char *thread_dump_state(const struct thread *thread)
{
    return thread->timed ? wordings[thread->state].timed_state : wordings[thread->state].state;
}

double thread_dump_share(const struct thread *thread)
{
    return machine_tick() ? (double)thread_ticks(thread) / (double)machine_tick() : 0;
}

/* A name may hold anything, and must not end its line or the dump. */
static void append_escaped(struct text *text, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((uint8_t)name[i] < ' ')
            text_printf(text, "\\x%02x", name[i]);
        else
            text_append(text, name + i, 1);
}

static void describe_class(struct text *text, struct class *class, const char *after)
{
    const char *name = class_external_name(class);
    append_escaped(text, name, strlen(name));
    text_printf(text, "%s", after);
}

static void describe_name(struct text *text, const struct thread *thread)
{
    LOCAL_TEXT(name);
    stack_describe_thread_name(&name, thread);
    text_printf(text, "\"");
    append_escaped(text, name.chars, name.length);
    text_printf(text, "\"");
}

static void describe_lock(struct text *text, const char *verb, jref lock)
{
    struct class *mirrored = class_of(lock)->kind == CLASS_MIRROR ? mirror_class(lock) : NULL;
    text_printf(text, "\t- %s <0x%016lx> (a %s", verb, address_of(lock), mirrored ? "java.lang.Class for " : "");
    describe_class(text, mirrored ? mirrored : class_of(lock), ")\n");
}

static void describe_frames(struct text *text, const struct thread *thread)
{
    jref awaited = deadlock_awaited_lock(thread);
    uint32_t depth = 0;
    for (struct stack_walk walk = stack_walk(thread); depth < FRAME_LIMIT && stack_next(&walk); depth++) {
        LOCAL_TEXT(frame);
        stack_describe_frame(&frame, walk.method, walk.offset);
        text_printf(text, "\tat ");
        append_escaped(text, frame.chars, frame.length);
        text_printf(text, "\n");
        if (depth == 0 && awaited && wordings[thread->state].awaiting)
            describe_lock(text, wordings[thread->state].awaiting, awaited);
        if (depth == 0 && thread->awaited_class) {
            text_printf(text, "\t- waiting on the Class initialization monitor for ");
            describe_class(text, thread->awaited_class, "\n");
        }
        for (uint32_t index = thread->locks.count; index-- > 0;)
            if (thread->locks.items[index].frame == walk.frame)
                describe_lock(text, "locked", thread->locks.items[index].object);
    }
}

static void describe_mounting(struct text *text, const struct thread *thread, uint32_t count)
{
    if (thread->carrier || thread->mounted) {
        text_printf(text, thread->mounted                    ? "   Carrying virtual thread "
                          : thread->state == THREAD_RUNNABLE ? "   Mounted on "
                                                             : "   Pinned to ");
        describe_name(text, thread->mounted ? thread->mounted : thread->carrier);
        text_printf(text, "\n");
    }
    if (count > 1)
        text_printf(text, "   The first of %u virtual threads with these frames and this state\n", count);
}

static void describe_thread(struct text *text, const struct thread *thread, uint32_t count,
                            const struct synchronizers *synchronizers)
{
    describe_name(text, thread);
    text_printf(text, " #%ld%s prio=%d os_prio=0 ticks=%lu share=%.1f%% tid=0x%016x nid=0x%x %s\n",
                OBJECT_FIELD(int64_t, thread->object, LIBRARY_FIELD(thread_java_id)),
                thread->is_virtual ? " virtual"
                : thread->daemon   ? " daemon"
                                   : "",
                java_thread_priority(thread->object), thread_ticks(thread), 100 * thread_dump_share(thread), thread->id,
                thread->id, wordings[thread->state].summary);
    text_printf(text, "   java.lang.Thread.State: %s\n", thread_dump_state(thread));
    describe_mounting(text, thread, count);
    describe_frames(text, thread);
    const char *heading = "\n   Locked ownable synchronizers:\n";
    for (const jref *lock = synchronizers->items; lock < synchronizers->items + synchronizers->count; lock++)
        if (deadlock_synchronizer_owner(*lock) == thread->object) {
            text_printf(text, "%s\t- <0x%016lx> (a ", heading, address_of(*lock));
            describe_class(text, class_of(*lock), ")\n");
            heading = "";
        }
    text_printf(text, "\n");
}

/* `cycle` ends in null. */
static void describe_cycle(struct text *text, const jref *cycle)
{
    LOCAL_THREAD_VIEW(view);
    text_printf(text, "\nFound one Java-level deadlock:\n=============================\n");
    for (const jref *member = cycle; *member; member++) {
        const struct thread *thread = thread_view_of(&view, *member);
        jref lock = deadlock_awaited_lock(thread);
        describe_name(text, thread);
        if (!lock)
            text_printf(text, ":\n  waiting on the Class initialization monitor for ");
        else if (thread->state == THREAD_PARKED)
            text_printf(text, ":\n  waiting for ownable synchronizer 0x%016lx, (a ", address_of(lock));
        else
            text_printf(text, ":\n  waiting to lock monitor 0x%016lx (object 0x%016lx, a ", address_of(lock),
                        address_of(lock));
        describe_class(text, lock ? class_of(lock) : thread->awaited_class, lock ? "),\n" : ",\n");
        text_printf(text, "  which is held by ");
        describe_name(text, thread_view_of(&view, member[1] ?: *cycle));
        text_printf(text, "\n\n");
    }
    text_printf(text, "Java stack information for the threads listed above:\n"
                      "===================================================\n");
    for (const jref *member = cycle; *member; member++) {
        const struct thread *thread = thread_view_of(&view, *member);
        describe_name(text, thread);
        text_printf(text, ":\n");
        describe_frames(text, thread);
    }
}

void thread_dump(struct text *text)
{
    text_printf(text, "Full thread dump reprise (tick %lu):\n\n", machine_tick());
    struct synchronizers synchronizers = synchronizers_find();
    LOCAL_THREAD_CENSUS(census);
    LOCAL_THREAD_VIEW(view);
    for (const struct census_entry *each = census.entries.items; each < census.entries.items + census.entries.count;
         each++)
        describe_thread(text, thread_view_of(&view, each->object), each->count, &synchronizers);
    meta_free(synchronizers.items);
    const struct thread_objects *members = &census.deadlocks.members;
    for (uint32_t index = 0; index < members->count; index++)
        if (index == 0 || !members->items[index - 1])
            describe_cycle(text, members->items + index);
    if (census.deadlocks.count)
        text_printf(text, "\nFound %u deadlock%s.\n\n", census.deadlocks.count, census.deadlocks.count > 1 ? "s" : "");
}
