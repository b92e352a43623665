/* Threads in a checkpoint. Their C stacks are not in it: see vm/threads/reentry.h. */
#include "vm/portable/archive_state.h"

#include "vm/arena/failure.h"
#include "vm/inspect/probes.h"
#include "vm/interp/frame.h"
#include "vm/launch/boot.h"
#include "vm/machine.h"
#include "vm/natives/lang/threads.h"
#include "vm/natives/management/notifications.h"
#include "vm/threads/context.h"
#include "vm/threads/continuation.h"
#include "vm/threads/reentry.h"
#include "vm/threads/signals.h"
#include "vm/threads/stack.h"

#include <stdio.h>

/* What a platform thread runs. A checkpoint has the index, so new ones go last. */
static void (*const bodies[])(void) = {NULL /* the first thread */, threads_run_java, signals_dispatch,
                                       notifications_watch_memory};

static uint32_t body_of(const struct thread *thread)
{
    uint32_t index = 0;
    while (index < COUNT_OF(bodies) && bodies[index] != thread->body)
        index++;
    return index;
}

static struct continuation *continuation_of(const struct thread *thread, const struct activation *activation)
{
    struct continuation *continuation = thread->continuation;
    while (continuation && continuation->below != activation->outer)
        continuation = continuation->outer;
    return continuation;
}

static bool can_reenter(const struct thread *thread)
{
    if (thread_is_unmounted(thread) || (!thread->is_virtual && !thread->has_begun))
        return body_of(thread) < COUNT_OF(bodies);
    for (const struct activation *each = thread->activation; each; each = each->outer)
        if (!each->is_resumable && !continuation_of(thread, each))
            return false;
    bool was_woken_for_class = thread->awaited_class && thread->state == THREAD_RUNNABLE;
    return (thread->mounted || thread->is_resumable) && body_of(thread) < COUNT_OF(bodies) && !was_woken_for_class &&
           !thread->exception && !(thread == current_thread && thread->stop_request);
}

const char *portable_obstacle(void)
{
    static char words[256] MACHINE_STATE;
    if (probe_kinds & PROBE_EVERY_STALE_READ)
        return "its reads may be stale";
    const struct thread *thread = thread_oldest();
    while (thread && can_reenter(thread))
        thread = thread->younger;
    if (!thread)
        return NULL;
    LOCAL_TEXT(text);
    text_printf(&text, "thread \"");
    stack_describe_thread_name(&text, thread);
    text_printf(&text, "\" is in a call that cannot be saved");
    const struct activation *caller = thread->activation;
    while (caller && thread->is_resumable && (caller->is_resumable || continuation_of(thread, caller)))
        caller = caller->outer;
    caller = caller && thread->is_resumable ? caller->outer : caller;
    struct stack_walk walk = {.activation = caller};
    if (caller && stack_next(&walk)) {
        text_printf(&text, ", at ");
        stack_describe_frame(&text, walk.method, walk.offset);
    }
    (void)snprintf(words, sizeof words, "%s", text_chars(&text));
    return words;
}

void archive_thread(struct archive *archive, struct thread **thread)
{
    uint32_t id = (uint32_t)archive_below(archive, *thread ? (*thread)->id : 0, UINT32_MAX);
    *thread = id ? thread_by_id(id) : NULL;
    archive_require(archive, !id || *thread, "a thread is missing");
}

void archive_queue(struct archive *archive, struct wait_queue *queue)
{
    struct thread *previous = NULL;
    for (struct thread **link = &queue->first;; link = &previous->queue_next) {
        archive_thread(archive, link);
        if (!*link)
            break;
        archive_require(archive, !archive_is_reading(archive) || !(*link)->queue, "a thread is in two queues");
        (*link)->queue = queue;
        (*link)->queue_previous = previous;
        previous = *link;
        archive->queued_threads++;
    }
    queue->last = previous;
}

static void transfer_account(struct archive *archive, struct thread_account *account)
{
    int64_t *const sums[] = {NULL, &account->blocked_nanos, &account->waited_nanos};
    ARCHIVE_NUMBER(archive, account->allocated_bytes);
    ARCHIVE_NUMBER(archive, account->blocked_nanos);
    ARCHIVE_NUMBER(archive, account->waited_nanos);
    ARCHIVE_NUMBER(archive, account->wait_start);
    uint32_t running = (account->running_sum == sums[1]) + 2 * (account->running_sum == sums[2]);
    account->running_sum = sums[archive_below(archive, running, COUNT_OF(sums))];
}

static void transfer_thread(struct archive *archive, struct thread *thread)
{
    ARCHIVE_BELOW(archive, thread->id, UINT32_MAX);
    ARCHIVE_BELOW(archive, thread->state, THREAD_ENDED);
    ARCHIVE_BELOW(archive, thread->wake_cause, WAKE_READY + 1);
    bool *flags[] = {&thread->is_virtual, &thread->daemon,  &thread->timed,    &thread->park_permit,
                     &thread->suspended,  &thread->watched, &thread->has_begun};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        ARCHIVE_NUMBER(archive, *flags[i]);
    jref *objects[] = {&thread->object, &thread->current, &thread->scoped_value_cache, &thread->blocker,
                       &thread->stop_request};
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        archive_ref(archive, objects[i]);
    ARCHIVE_NUMBER(archive, thread->stack_bytes);
    thread->body = bodies[archive_below(archive, body_of(thread), COUNT_OF(bodies))];
    ARCHIVE_POINTER(archive, CLASS, thread->awaited_class);
    ARCHIVE_NUMBER(archive, thread->descriptor);
    ARCHIVE_NUMBER(archive, thread->progress);
    ARCHIVE_NUMBER(archive, thread->ticks);
    ARCHIVE_NUMBER(archive, thread->blocked_count);
    ARCHIVE_NUMBER(archive, thread->waited_count);
    transfer_account(archive, &thread->account);
}

/* A lock's frame is given by its depth in the stack, in the slots in which a stack's limit is counted. */
static void transfer_locks(struct archive *archive, struct thread *thread)
{
    if (archive_is_reading(archive) && thread_is_unmounted(thread))
        thread->frozen_at = (union value *)ARENA_STACKS_START;
    union value *base = thread_is_unmounted(thread) ? thread->frozen_at : thread_platform(thread)->stack_base;
    ARCHIVE_EACH(archive, lock, &thread->locks)
    {
        archive_ref(archive, &lock->object);
        archive_require(archive, lock->object, "a thread has locked null");
        ARCHIVE_NUMBER(archive, lock->outermost);
        uint64_t depth = archive_below(archive, lock->frame ? (uint64_t)(lock->frame - base) + 1 : 0, UINT32_MAX);
        lock->frame = depth ? base + depth - 1 : NULL;
    }
}

void threads_transfer(struct archive *archive)
{
    for (struct thread *next = thread_oldest(); archive_below(archive, next != NULL, 2);) {
        struct thread *thread = next ?: meta_allocate(sizeof *thread);
        transfer_thread(archive, thread);
        archive_require(archive, thread->object || thread->body != threads_run_java, "a thread has no object");
        archive_require(archive, next || thread_restore(thread, thread->body ? NULL : boot_live_first_thread),
                        "a thread cannot be made");
        next = thread->younger;
    }
    archive_require(archive, thread_oldest() != NULL, "it has no thread");
    thread_transfer_slots(archive);
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger) {
        archive_thread(archive, &thread->carrier);
        if (!thread->carrier)
            continue;
        archive_require(archive, thread->is_virtual && !thread->carrier->is_virtual, "a thread has a wrong carrier");
        thread->carrier->mounted = thread;
    }
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        transfer_locks(archive, thread);
    struct thread *running = archive_is_reading(archive) ? NULL : current_thread;
    archive_thread(archive, &running);
    archive_require(archive, running && running->state == THREAD_RUNNABLE && thread_platform(running)->has_begun,
                    "no thread runs");
    archive->running = running;
}

/* Frames. Each activation follows a 1, from the carrier's outermost in, and a 0 ends them. */

static void transfer_continuation(struct archive *archive, struct continuation *continuation)
{
    if (!continuation)
        return;
    ARCHIVE_NUMBER(archive, continuation->locks_below);
    ARCHIVE_NUMBER(archive, continuation->critical_sections);
}

static void save_activations(struct archive *archive, const struct thread *thread)
{
    VECTOR(const struct activation *) activations = {0};
    for (const struct activation *each = thread->activation; each; each = each->outer)
        vector_push(&activations, each);
    for (uint32_t i = activations.count; i-- > 0;) {
        const struct activation *activation = activations.items[i];
        archive_number(archive, true);
        transfer_continuation(archive, continuation_of(thread, activation));
        archive_ref(archive, &(jref){activation->constructed ? *activation->constructed : 0});
        frames_save(archive, activation, i == 0 && !thread->mounted ? thread : NULL);
    }
    meta_free(activations.items);
}

void threads_save_frames(struct archive *archive)
{
    uint32_t queued = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger) {
        queued += thread->queue != NULL;
        if (thread->is_virtual || !thread->has_begun)
            continue;
        save_activations(archive, thread);
        if (thread->mounted)
            save_activations(archive, thread->mounted);
        archive_number(archive, false);
    }
    archive_require(archive, queued == archive->queued_threads, "internal error: a thread waits in an unknown queue");
}

struct restoration {
    struct reentry reentry;
    struct archive *archive;
    uint64_t tick;
    bool has_arrived;
};

static void thaw(struct activation *activation)
{
    struct archive *archive = ((struct restoration *)reentry)->archive;
    archive_require(archive, archive_below(archive, 0, 2), "a thread has too few frames");
    transfer_continuation(archive, continuation_of(current_thread, activation));
    archive_ref(archive, &reentry->constructed);
    frames_restore(archive, activation, current_thread->stack_limit + FRAME_MOST_SLOTS / 2);
}

static void arrive(void)
{
    struct restoration *restoration = (struct restoration *)reentry;
    struct archive *archive = restoration->archive;
    archive_require(archive,
                    machine_tick() == restoration->tick && !archive_below(archive, 0, 2) && !current_thread->mounted,
                    "a thread is not where its frames say");
    current_thread->saved_roots = local_roots;
    restoration->has_arrived = true;
    context_pause();
}

bool threads_reenter(struct archive *archive)
{
    struct restoration restoration = {{thaw, arrive, 0}, archive, machine_tick(), true};
    reentry = &restoration.reentry;
    for (struct thread *thread = thread_oldest(); thread && restoration.has_arrived; thread = thread->younger) {
        if (thread->is_virtual || !thread->has_begun)
            continue;
        restoration.has_arrived = false;
        current_thread = thread;
        local_roots = NULL;
        context_enter();
    }
    reentry = NULL;
    current_thread = archive->running;
    local_roots = current_thread->saved_roots;
    return restoration.has_arrived;
}
