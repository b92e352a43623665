/* A thread that wakes another hands on its errand: the call that its own code is in, or else what it was woken for.
 *
 * The world wakes a reader only at its next poll, when the writer may be in a later call. So such a wake gets the
 * errand of the last operation on a descriptor. */
#include "analysis/hunt/errands.h"

#include "analysis/hunt/steps.h"
#include "analysis/hunt/trial.h"
#include "base/buffer_items.h"

static struct {
    struct observer observer;
    struct buffer by_thread;
    json_t *of_last_transfer;
} errands;

static json_t **place_of(uint32_t thread)
{
    while (BUFFER_COUNT(&errands.by_thread, json_t *) <= thread)
        BUFFER_PUSH(&errands.by_thread, json_t *, NULL);
    return &BUFFER_ITEMS(&errands.by_thread, json_t *)[thread];
}

json_t *errands_of(uint32_t thread)
{
    return *place_of(thread);
}

static json_t *present_errand(void)
{
    return steps_describe_own_call(current_thread) ?: json_incref(errands_of(current_thread->id));
}

static void replace(json_t **place, json_t *errand)
{
    json_decref(*place);
    *place = errand;
}

static void note_wake(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    if (takes_over || thread->state != THREAD_RUNNABLE)
        return;
    enum trial_waker waker = trial_waker_of(thread->id);
    json_t *errand = waker == WOKEN_BY_THREAD       ? present_errand()
                     : waker == WOKEN_BY_DESCRIPTOR ? json_incref(errands.of_last_transfer)
                                                    : NULL;
    replace(place_of(thread->id), errand);
}

static void note_transfer(struct observer *observer, const struct world_call *request)
{
    (void)observer;
    if (steps_uses_descriptors(request->operation))
        replace(&errands.of_last_transfer, present_errand());
}

struct observer *errands_follow(void)
{
    BUFFER_EACH (json_t *, errand, &errands.by_thread)
        json_decref(*errand);
    errands.by_thread.length = 0;
    replace(&errands.of_last_transfer, NULL);
    errands.observer = (struct observer){.thread_changed = note_wake, .performing = note_transfer};
    return &errands.observer;
}
