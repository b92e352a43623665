/* A mounted virtual thread has a struct thread of its own, which borrows its carrier's stacks and its place among the
 * runnable threads. So locks, waits, the scheduler and the observers all deal with it as with any thread, and a pinned
 * one simply blocks.
 *
 * Unmounted, it is just objects in the heap, and costs the machine nothing. It keeps its struct thread only while a
 * monitor knows it, as the owner or in a queue. Its id stays in its object. */
#include "vm/threads/virtual_thread.h"

#include "vm/archive.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/java_virtual_thread.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/context.h"
#include "vm/threads/continuation.h"
#include "vm/threads/reentry.h"
#include "vm/threads/scheduling.h"

static struct {
    struct wait_queue unblocked, unblocker;
    /* From virtual_thread_unmount to virtual_thread_run; no other thread runs in between. */
    struct block parting;
    VECTOR(uint32_t) postponing; /* ids of carriers */
} virtual_threads MACHINE_STATE;

#define LINK(object) OBJECT_FIELD(int64_t, object, LIBRARY_FIELD(thread_link))

static struct thread *mount(jref continuation)
{
    if (is_reentering()) {
        reentry_require(current_thread->mounted);
        context_mount(current_thread->mounted);
        return current_thread;
    }
    jref object = java_virtual_of(continuation);
    bool is_new = LINK(object) == 0;
    struct thread *thread = thread_of(object) ?: thread_create_virtual(object);
    thread->current = current_thread->current;
    if (is_new)
        OBSERVE(thread_started, thread);
    scheduling_mount(thread);
    return thread;
}

void virtual_thread_postpone(uint32_t carrier)
{
    vector_push(&virtual_threads.postponing, carrier);
}

static bool take_postponement(void)
{
    for (uint32_t i = 0; i < virtual_threads.postponing.count; i++)
        if (virtual_threads.postponing.items[i] == current_thread->id) {
            virtual_threads.postponing.items[i] = virtual_threads.postponing.items[--virtual_threads.postponing.count];
            return true;
        }
    return false;
}

void virtual_thread_run(const jref *continuation)
{
    if (!is_reentering() && take_postponement()) {
        java_virtual_begin_yielding(java_virtual_of(*continuation));
        return;
    }
    struct thread *carrier = current_thread, *thread = mount(*continuation);
    bool is_frozen = continuation_run(continuation, true);
    if (!is_frozen) {
        OBSERVE(thread_ended, thread);
        LINK(thread->object) = 0;
    }
    carrier->current = thread->current;
    carrier->exception = exception_take();
    thread->current = 0;
    if (thread->resume)
        scheduling_unmount(virtual_threads.parting.state, virtual_threads.parting.queue);
    else
        scheduling_unmount(is_frozen ? THREAD_UNMOUNTED : THREAD_ENDED, NULL);
    if (!thread->resume && thread->locks.count == 0)
        thread_free_virtual(thread);
}

bool virtual_thread_unmount(enum thread_state state, struct wait_queue *queue, int64_t timeout_nanos,
                            void (*resume)(void))
{
    struct thread *thread = current_thread;
    if (!thread->is_virtual || !java_virtual_unmounts_in_monitors() || !thread->continuation->is_virtual_thread ||
        continuation_pinning(0) != NOT_PINNED || !java_virtual_is_running(thread->object))
        return false;
    if (!continuation_freeze()) {
        exception_take();
        return false;
    }
    if (state == THREAD_WAITING)
        java_virtual_begin_waiting(thread->object, timeout_nanos);
    else
        java_virtual_begin_entering(thread->object);
    thread->timed = timeout_nanos != NO_TIMEOUT;
    thread->resume = resume;
    virtual_threads.parting = BLOCK(state, .queue = queue);
    return true;
}

void virtual_thread_unblock(struct thread *thread)
{
    scheduling_requeue(thread, THREAD_UNMOUNTED, &virtual_threads.unblocked);
    wait_queue_wake_all(&virtual_threads.unblocker);
}

jref virtual_thread_take_unblocked(void)
{
    RESUMABLE;
    while (!virtual_threads.unblocked.first || is_reentering())
        wait_queue_wait(&virtual_threads.unblocker);
    jref list = 0;
    for (struct thread *thread; (thread = virtual_threads.unblocked.last);) {
        list = java_virtual_push(list, thread->object);
        scheduling_requeue(thread, THREAD_UNMOUNTED, NULL);
    }
    return list;
}

ARCHIVE_PART(virtual_threads)
{
    archive_queue(archive, &virtual_threads.unblocked);
    archive_queue(archive, &virtual_threads.unblocker);
    ARCHIVE_EACH(archive, carrier, &virtual_threads.postponing)
    {
        ARCHIVE_NUMBER(archive, *carrier);
    }
}
