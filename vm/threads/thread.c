/* The life of a thread, from Thread.start to its end, and the simple ways in which it waits. */
#include "vm/threads/thread.h"

#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/classlib/java_thread.h"
#include "vm/classlib/upcalls.h"
#include "vm/interp/frame.h"
#include "vm/launch/options.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/context.h"
#include "vm/threads/monitor.h"
#include "vm/threads/reentry.h"
#include "vm/threads/scheduling.h"
#include "vm/threads/stack.h"

/* The bits of Thread.threadStatus, which are JVMTI's. */
enum {
    STATUS_ALIVE = 0x1,
    STATUS_TERMINATED = 0x2,
    STATUS_RUNNABLE = 0x4,
    STATUS_UNTIMED = 0x10,
    STATUS_TIMED = 0x20,
    STATUS_SLEEPING = 0x40,
    STATUS_WAITING = 0x80,
    STATUS_IN_WAIT = 0x100,
    STATUS_PARKED = 0x200,
    STATUS_BLOCKED = 0x400,
};

enum {
    SMALLEST_STACK_BYTES = 64 * 1024,
    LARGEST_STACK_BYTES = 1 << 30,
    FIRST_ID_BUCKETS = 256,
    DESCRIPTOR_BUCKETS = 1024
};

struct thread *current_thread MACHINE_STATE;

static struct {
    struct thread *oldest, *youngest;
    VECTOR(struct thread *) by_slot; /* slot 0 means no thread */
    VECTOR(uint32_t) free_slots;
    struct thread **by_id;                 /* chains through `next_by_id` */
    uint32_t id_buckets;                   /* a power of two, and no fewer than the slots */
    struct wait_queue *descriptor_waiters; /* by descriptor, modulo their number */
    uint32_t last_id, live, non_daemons;
    struct wait_queue last_survivor;
} threads MACHINE_STATE;

struct thread *thread_oldest(void)
{
    return threads.oldest;
}

struct thread *thread_in_slot(uint32_t slot)
{
    return threads.by_slot.items[slot];
}

static struct thread **chain_of(uint32_t id)
{
    return &threads.by_id[id & (threads.id_buckets - 1)];
}

static void index_by_id(struct thread *thread)
{
    thread->next_by_id = *chain_of(thread->id);
    *chain_of(thread->id) = thread;
}

static void grow_index(void)
{
    meta_free(threads.by_id);
    threads.id_buckets = threads.id_buckets ? 2 * threads.id_buckets : FIRST_ID_BUCKETS;
    threads.by_id = meta_allocate(threads.id_buckets * sizeof(struct thread *));
    for (struct thread *thread = threads.oldest; thread; thread = thread->younger)
        index_by_id(thread);
}

struct thread *thread_by_id(uint32_t id)
{
    struct thread *thread = *chain_of(id);
    while (thread && thread->id != id)
        thread = thread->next_by_id;
    return thread;
}

struct thread *thread_of(jref thread_object)
{
    return thread_by_id(java_thread_link(thread_object));
}

int32_t thread_status_bits(const struct thread *thread)
{
    int32_t waiting = STATUS_ALIVE | STATUS_WAITING | (thread->timed ? STATUS_TIMED : STATUS_UNTIMED);
    switch (thread->state) {
    case THREAD_BLOCKED:
        return STATUS_ALIVE | STATUS_BLOCKED;
    case THREAD_WAITING:
        return waiting | STATUS_IN_WAIT;
    case THREAD_PARKED:
        return waiting | STATUS_PARKED;
    case THREAD_SLEEPING:
        return waiting | STATUS_SLEEPING;
    case THREAD_ENDED:
        return STATUS_TERMINATED;
    default:
        return STATUS_ALIVE | STATUS_RUNNABLE;
    }
}

void thread_publish_state(const struct thread *thread)
{
    jref object = thread->carrier ? thread->carrier->object : thread->object;
    jref details = object ? java_thread_details(object) : 0;
    if (details && thread->state != THREAD_ENDED)
        OBJECT_FIELD(int32_t, details, LIBRARY_FIELD(thread_status)) = thread_status_bits(thread);
}

static void enlist(struct thread *thread)
{
    if (!threads.by_id) {
        threads.descriptor_waiters = meta_allocate(DESCRIPTOR_BUCKETS * sizeof(struct wait_queue));
        vector_push(&threads.by_slot, NULL);
    }
    if (threads.by_slot.count > threads.id_buckets)
        grow_index();
    if (threads.free_slots.count == 0) {
        vector_push(&threads.free_slots, threads.by_slot.count);
        vector_push(&threads.by_slot, NULL);
    }
    thread->slot = threads.free_slots.items[--threads.free_slots.count];
    threads.by_slot.items[thread->slot] = thread;
    thread->id = thread->id ?: ++threads.last_id;
    index_by_id(thread);
    thread->older = threads.youngest;
    *(threads.youngest ? &threads.youngest->younger : &threads.oldest) = thread;
    threads.youngest = thread;
    threads.live += !thread->is_virtual;
    threads.non_daemons += !thread->daemon;
}

static void delist(struct thread *thread)
{
    struct thread **link = chain_of(thread->id);
    while (*link != thread)
        link = &(*link)->next_by_id;
    *link = thread->next_by_id;
    vector_push(&threads.free_slots, thread->slot);
    *(thread->older ? &thread->older->younger : &threads.oldest) = thread->younger;
    *(thread->younger ? &thread->younger->older : &threads.youngest) = thread->older;
    threads.live -= !thread->is_virtual;
    threads.non_daemons -= !thread->daemon;
    if (threads.non_daemons == 1 && !thread->is_virtual)
        wait_queue_wake_all(&threads.last_survivor);
}

void thread_adopt_object(jref object)
{
    current_thread->object = current_thread->current = object;
    OBJECT_FIELD(int64_t, object, LIBRARY_FIELD(thread_link)) = current_thread->id;
}

static void report_failed_handler(jref exception)
{
    LOCAL_TEXT(name);
    stack_describe_thread_name(&name, current_thread);
    observe_log(2, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                class_external_name(class_of(exception)), text_chars(&name));
}

void thread_retire_object(void)
{
    struct thread *thread = current_thread;
    if (exception_pending())
        OBSERVE(uncaught, thread->exception);
    if (exception_pending())
        upcall(UPCALL_thread_uncaught, thread->object, exception_take());
    if (exception_pending())
        report_failed_handler(exception_take());
    upcall(UPCALL_thread_exit, thread->object);
    exception_take();

    monitor_enter(thread->object, NULL);
    JAVA_THREAD_DETAIL(int32_t, thread->object, thread_status) = STATUS_TERMINATED;
    OBJECT_FIELD(int64_t, thread->object, LIBRARY_FIELD(thread_link)) = 0;
    monitor_notify(thread->object, true);
    monitor_exit(thread->object);
    monitor_exit_frame(NULL);
    OBSERVE(thread_ended, thread);
    thread->object = thread->current = 0;
}

static void live(void)
{
    if (!is_reentering())
        thread_deliver_stop();
    if (!exception_pending())
        current_thread->body();
    thread_retire_object();
    account_thread_ended();
    delist(current_thread);
    scheduling_leave();
}

static struct thread *create(jref object, bool daemon, uint64_t stack_bytes, void (*start)(void))
{
    stack_bytes = stack_bytes ? stack_bytes : options.stack_bytes;
    stack_bytes = stack_bytes < SMALLEST_STACK_BYTES ? SMALLEST_STACK_BYTES : stack_bytes;
    stack_bytes = stack_bytes > LARGEST_STACK_BYTES ? LARGEST_STACK_BYTES : stack_bytes;
    struct thread *thread = meta_allocate(sizeof *thread);
    if (threads.live == THREAD_LIMIT || !context_create(thread, stack_bytes, start)) {
        meta_free(thread);
        return NULL;
    }
    thread->object = thread->current = object;
    thread->daemon = daemon;
    thread->stack_bytes = stack_bytes;
    enlist(thread);
    scheduling_add(thread);
    return thread;
}

bool thread_create_first(void (*start)(void))
{
    current_thread = create(0, false, 0, start);
    return current_thread != NULL;
}

void thread_start(jref object, void (*body)(void))
{
    int64_t stack_bytes = JAVA_THREAD_DETAIL(int64_t, object, thread_stack_bytes);
    struct thread *thread = create(object, JAVA_THREAD_DETAIL(bool, object, thread_daemon),
                                   stack_bytes > 0 ? (uint64_t)stack_bytes : 0, live);
    if (!thread) {
        throw_new("java/lang/OutOfMemoryError",
                  "unable to create native thread: possibly out of memory or process/resource limits reached");
        return;
    }
    thread->body = body;
    OBJECT_FIELD(int64_t, object, LIBRARY_FIELD(thread_link)) = thread->id;
    account_thread_started();
    OBSERVE(thread_started, thread);
}

bool thread_restore(struct thread *thread, void (*start)(void))
{
    if (!thread->id || (threads.by_id && thread_by_id(thread->id)))
        return false;
    if (!thread->is_virtual &&
        (thread->stack_bytes < SMALLEST_STACK_BYTES || thread->stack_bytes > LARGEST_STACK_BYTES ||
         threads.live == THREAD_LIMIT || !context_create(thread, thread->stack_bytes, start ?: live)))
        return false;
    enlist(thread);
    return true;
}

struct thread *thread_create_virtual(jref object)
{
    int64_t *link = &OBJECT_FIELD(int64_t, object, LIBRARY_FIELD(thread_link));
    struct thread *thread = meta_allocate(sizeof *thread);
    thread->object = object;
    thread->id = (uint32_t)*link;
    thread->is_virtual = thread->daemon = true;
    thread->state = THREAD_UNMOUNTED;
    enlist(thread);
    *link = thread->id;
    return thread;
}

void thread_free_virtual(struct thread *thread)
{
    delist(thread);
    meta_free(thread->locks.items);
    meta_free(thread);
}

void thread_outlive_others(void)
{
    RESUMABLE;
    while (threads.non_daemons > 1 || is_reentering())
        wait_queue_wait(&threads.last_survivor);
}

void thread_interrupt(struct thread *thread)
{
    thread->park_permit = true;
    thread = thread_on_top(thread);
    if (thread->state == THREAD_WAITING || thread->state == THREAD_PARKED || thread->state == THREAD_SLEEPING)
        scheduling_wake(thread, WAKE_INTERRUPTED);
}

bool thread_is_interrupted(void)
{
    jref object = thread_platform(current_thread)->object;
    return object && OBJECT_FIELD(bool, object, LIBRARY_FIELD(thread_interrupted));
}

bool thread_throw_if_interrupted(const char *message)
{
    thread_deliver_stop();
    if (exception_pending() || !thread_is_interrupted())
        return exception_pending();
    OBJECT_FIELD(bool, thread_platform(current_thread)->object, LIBRARY_FIELD(thread_interrupted)) = false;
    if (message)
        throw_new("java/lang/InterruptedException", "%s", message);
    else
        throw_plain("java/lang/InterruptedException");
    return true;
}

void thread_deliver_stop(void)
{
    if (current_thread->stop_request)
        throw_object(current_thread->stop_request);
    current_thread->stop_request = 0;
}

enum wake_cause thread_wait_descriptor(int descriptor, int events, int64_t timeout_nanos)
{
    struct block block = {THREAD_IN_WORLD, NULL, descriptor, events, timeout_nanos, false};
    if (descriptor != NO_DESCRIPTOR)
        block.queue = &threads.descriptor_waiters[(unsigned)descriptor % DESCRIPTOR_BUCKETS];
    if (!is_reentering())
        current_thread->descriptor = descriptor;
    return scheduling_block(block);
}

void thread_wake_descriptor(int descriptor)
{
    struct thread *next = threads.descriptor_waiters[(unsigned)descriptor % DESCRIPTOR_BUCKETS].first;
    for (struct thread *thread = next; thread; thread = next) {
        next = thread->queue_next;
        if (thread->descriptor == descriptor)
            scheduling_wake(thread, WAKE_NOTIFIED);
    }
}

void thread_signal(struct thread *thread)
{
    if (thread->state == THREAD_IN_WORLD)
        scheduling_wake(thread, WAKE_NOTIFIED);
}

void wait_queue_wait(struct wait_queue *queue)
{
    scheduling_block(BLOCK(THREAD_IN_VM, .queue = queue, .timeout_nanos = NO_TIMEOUT));
}

void wait_queue_wake_all(struct wait_queue *queue)
{
    while (queue->first)
        scheduling_wake(queue->first, WAKE_NOTIFIED);
}

void thread_visit_roots(struct thread *thread, root_visitor visit, void *context)
{
    jref *own[] = {&thread->exception,    &thread->object,  &thread->blocker,
                   &thread->stop_request, &thread->current, &thread->scoped_value_cache};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        root_visit(own[i], visit, context);
    for (uint32_t i = 0; i < thread->locks.count; i++)
        root_visit(&thread->locks.items[i].object, visit, context);
    for (struct local_root *root = thread == current_thread ? local_roots : thread->saved_roots; root;
         root = root->outer)
        root_visit(root->slot, visit, context);
    frame_visit_roots(thread, visit, context);
}

/* The world knows a thread that runs native code by its slot. */
void thread_transfer_slots(struct archive *archive)
{
    ARCHIVE_EACH(archive, slot, &threads.free_slots)
    {
        ARCHIVE_NUMBER(archive, *slot);
    }
    uint32_t count = 1 + threads.free_slots.count;
    for (const struct thread *thread = threads.oldest; thread; thread = thread->younger)
        count++;
    for (uint32_t i = 0; i < threads.free_slots.count; i++)
        archive_require(archive, threads.free_slots.items[i] - 1 < count - 1, "a free slot is out of range");
    while (threads.by_slot.count < count)
        vector_push(&threads.by_slot, NULL);
    for (struct thread *thread = threads.oldest; thread; thread = thread->younger) {
        thread->slot = (uint32_t)archive_below(archive, thread->slot - 1, count - 1) + 1;
        threads.by_slot.items[thread->slot % count] = thread;
    }
}

ARCHIVE_PART(threads)
{
    ARCHIVE_NUMBER(archive, threads.last_id);
    archive_queue(archive, &threads.last_survivor);
    for (uint32_t bucket = 0; bucket < DESCRIPTOR_BUCKETS; bucket++)
        archive_queue(archive, &threads.descriptor_waiters[bucket]);
}
