/* Writes the thread dump. Tools parse this format, so it keeps HotSpot's words and fields. */
#include "vm/runtime/thread_dump.h"

#include "vm/machine.h"
#include "vm/runtime/deadlock.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/mirror.h"
#include "vm/runtime/object.h"
#include "vm/runtime/stack.h"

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
    [THREAD_ENDED] = {"terminated", "TERMINATED", "TERMINATED", NULL},
};

static uintptr_t address_of(jref object)
{
    return (uintptr_t)object_at(object);
}

static void describe_name(struct text *text, const struct thread *thread)
{
    text_printf(text, "\"");
    stack_describe_thread_name(text, thread);
    text_printf(text, "\"");
}

static void describe_lock(struct text *text, const char *verb, jref lock)
{
    text_printf(text, "\t- %s <0x%016lx> (a %s", verb, address_of(lock), class_external_name(class_of(lock)));
    if (class_of(lock)->kind == CLASS_MIRROR && mirror_class(lock))
        text_printf(text, " for %s", class_external_name(mirror_class(lock)));
    text_printf(text, ")\n");
}

static void describe_frames(struct text *text, const struct thread *thread)
{
    jref awaited = deadlock_awaited_lock(thread);
    uint32_t depth = 0;
    for (struct stack_walk walk = stack_walk(thread); depth < FRAME_LIMIT && stack_next(&walk); depth++) {
        text_printf(text, "\tat ");
        stack_describe_frame(text, walk.method, walk.offset);
        text_printf(text, "\n");
        if (depth == 0 && awaited)
            describe_lock(text, wordings[thread->state].awaiting, awaited);
        for (uint32_t index = thread->locks.count; index-- > 0;)
            if (thread->locks.items[index].frame == walk.frame)
                describe_lock(text, "locked", thread->locks.items[index].object);
    }
}

static void describe_thread(struct text *text, const struct thread *thread)
{
    describe_name(text, thread);
    text_printf(text, " #%ld%s prio=%d os_prio=0 tid=0x%016x nid=0x%x %s\n",
                OBJECT_FIELD(int64_t, thread->object, KNOWN_FIELD("java/lang/Thread", "tid")),
                thread->daemon ? " daemon" : "",
                OBJECT_FIELD(int32_t, thread->object, KNOWN_FIELD("java/lang/Thread", "priority")), thread->id,
                thread->id, wordings[thread->state].summary);
    text_printf(text, "   java.lang.Thread.State: %s\n",
                thread->timed ? wordings[thread->state].timed_state : wordings[thread->state].state);
    describe_frames(text, thread);
    text_printf(text, "\n");
}

/* `cycle` ends in NULL. */
static void describe_cycle(struct text *text, struct thread *const *cycle)
{
    text_printf(text, "\nFound one Java-level deadlock:\n=============================\n");
    for (struct thread *const *member = cycle; *member; member++) {
        jref lock = deadlock_awaited_lock(*member);
        const char *class = class_external_name(class_of(lock));
        describe_name(text, *member);
        if ((*member)->state == THREAD_PARKED)
            text_printf(text, ":\n  waiting for ownable synchronizer 0x%016lx, (a %s),\n", address_of(lock), class);
        else
            text_printf(text, ":\n  waiting to lock monitor 0x%016lx (object 0x%016lx, a %s),\n", address_of(lock),
                        address_of(lock), class);
        text_printf(text, "  which is held by ");
        describe_name(text, deadlock_lock_owner(*member));
        text_printf(text, "\n\n");
    }
    text_printf(text, "Java stack information for the threads listed above:\n"
                      "===================================================\n");
    for (struct thread *const *member = cycle; *member; member++) {
        describe_name(text, *member);
        text_printf(text, ":\n");
        describe_frames(text, *member);
    }
}

void thread_dump(struct text *text)
{
    text_printf(text, "Full thread dump reprise (tick %lu):\n\n", machine_tick());
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (thread->object)
            describe_thread(text, thread);
    struct deadlocks deadlocks = deadlock_find(true);
    for (uint32_t index = 0; index < deadlocks.threads.count; index++)
        if (index == 0 || !deadlocks.threads.items[index - 1])
            describe_cycle(text, deadlocks.threads.items + index);
    if (deadlocks.cycle_count)
        text_printf(text, "\nFound %u deadlock%s.\n\n", deadlocks.cycle_count, deadlocks.cycle_count > 1 ? "s" : "");
    meta_free(deadlocks.threads.items);
}
