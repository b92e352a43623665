/* Checks a kept boot against the host, and watches a cold one in order to keep it. */
#include "replay/snapshots/live_boot.h"

#include "replay/log/events.h"
#include "replay/snapshots/boot_cache.h"
#include "vm/bindings.h"

#include <string.h>

/* Stands in front of the attached world and observers. */
struct watcher {
    struct world world;
    struct decision_observer decisions;
    struct world *inner;
    struct recorder *recorder;

    /* What the host has answered already: these steps as they were kept, and then one call differently. */
    struct span agreed;
    struct boot_step step;
    struct world_call differing;
    bool has_differing;

    bool can_be_kept;
    struct buffer steps;
    uint64_t threads;
};

static bool is_same_answer(const struct world_call *call, const WorldEvent *kept)
{
    return call->result == kept->result && call->output.length == kept->output.len &&
           (!kept->output.len || memcmp(call->output.data, kept->output.data, kept->output.len) == 0);
}

/* Stops at the first answer that differs, since a boot might ask other questions from there on. */
static bool host_agrees(struct world *host, const struct kept_boot *kept, struct watcher *watcher)
{
    struct boot_step step = {0};
    watcher->agreed = (struct span){kept->steps.data, 0};
    for (struct span rest = kept->steps; !watcher->has_differing && boot_step_next(&rest, &step);) {
        const WorldEvent *asked = step.event->kind_case == EVENT__KIND_WORLD ? step.event->world : NULL;
        if (asked && !(world_operation_info[asked->operation].traits & WORLD_PROPOSED)) {
            struct world_call *call = &watcher->differing;
            *call = (struct world_call){.operation = asked->operation, .inputs = {step.inputs[0], step.inputs[1]}};
            for (size_t i = 0; i < asked->n_arguments; i++)
                call->arguments[i] = asked->arguments[i];
            host->perform(host, call);
            watcher->has_differing = !is_same_answer(call, asked);
        }
        if (!watcher->has_differing)
            watcher->agreed.length = rest.data - kept->steps.data;
    }
    boot_step_free(&step);
    return !watcher->has_differing;
}

static bool take_earlier_answer(struct watcher *self, struct world_call *call)
{
    while (boot_step_next(&self->agreed, &self->step))
        if (self->step.event->kind_case == EVENT__KIND_WORLD) {
            const WorldEvent *kept = self->step.event->world;
            call->result = kept->result;
            call->output = (struct world_bytes){kept->output.data, kept->output.len};
            return true;
        }
    if (!self->has_differing)
        return false;
    self->has_differing = false;
    call->result = self->differing.result;
    call->output = self->differing.output;
    return true;
}

/* A kept boot has no step for these, so it may only have read mapped files and found them unchanged. While its answers
 * are being used, the host is ahead of the machine and must not be asked. */
static void watch_quiet_call(struct watcher *self, struct world_call *call)
{
    if (self->agreed.length || self->has_differing)
        return;
    self->inner->perform(self->inner, call);
    self->can_be_kept &= call->operation == WORLD_map_refresh && world_is_silent(call);
}

static void watch_perform(struct world *world, struct world_call *call)
{
    struct watcher *self = OWNER(world, struct watcher, world);
    if (world_operation_info[call->operation].traits & WORLD_QUIET) {
        watch_quiet_call(self, call);
        return;
    }
    struct world_call request = *call;
    WorldEvent body = event_of_request(&request);
    bool was_answered = take_earlier_answer(self, call);
    if (!was_answered)
        self->inner->perform(self->inner, call);
    event_add_answer(&body, call);
    Event event = EVENT_NOW(WORLD, world, &body);
    if (was_answered && self->recorder)
        recorder_append(self->recorder, &event, machine_digest());
    /* A replay that skipped such a boot would not print. */
    if (world_operation_info[call->operation].traits & WORLD_PRINTS)
        self->can_be_kept = false;
    if (self->can_be_kept)
        boot_step_append(&self->steps,
                         &(struct boot_step){&event, machine_digest(), {request.inputs[0], request.inputs[1]}});
}

/* A boot that waits, collects or logs does more than its steps say. */
static struct world *give_up(struct world *world)
{
    struct watcher *self = OWNER(world, struct watcher, world);
    self->can_be_kept = false;
    return self->inner;
}

static void watch_watch(struct world *world, const struct world_watch *watch)
{
    struct world *inner = give_up(world);
    inner->watch(inner, watch);
}

static void watch_unwatch(struct world *world, uint32_t thread)
{
    struct world *inner = give_up(world);
    inner->unwatch(inner, thread);
}

static size_t watch_poll(struct world *world, enum world_poll where, int64_t patience_nanos, struct world_wake *wakes,
                         size_t capacity)
{
    struct world *inner = give_up(world);
    return inner->poll(inner, where, patience_nanos, wakes, capacity);
}

static void watch_log(struct observer *observer, int descriptor, const char *text, size_t length)
{
    (void)descriptor, (void)text, (void)length;
    OWNER(observer, struct watcher, decisions.observer)->can_be_kept = false;
}

static void watch_file_log(struct observer *observer, const char *path, const char *text, size_t length)
{
    (void)path;
    watch_log(observer, -1, text, length);
}

static void watch_decision(struct decision_observer *observer, const Event *event)
{
    struct watcher *self = OWNER(observer, struct watcher, decisions);
    self->can_be_kept &= event->kind_case == EVENT__KIND_CLASS;
    if (self->can_be_kept)
        boot_step_append(&self->steps, &(struct boot_step){.event = (Event *)event, .digest = machine_digest()});
}

static void watch_thread(struct observer *observer, struct thread *thread)
{
    (void)thread;
    OWNER(observer, struct watcher, decisions.observer)->threads++;
}

static struct world_time watch_time(struct world *world)
{
    struct world *inner = OWNER(world, struct watcher, world)->inner;
    return inner->time(inner);
}

static enum machine_outcome boot_cold(const char *directory, uint64_t key, struct watcher *watcher)
{
    struct host_bindings attached = host_bindings;
    uint64_t previous_digest = 0;
    watcher->can_be_kept = boot_cache_recall(directory, key, &previous_digest);
    watcher->inner = attached.world;
    watcher->world = (struct world){watch_perform, watch_watch, watch_unwatch, watch_poll, NULL, watch_time};
    watcher->decisions = decision_observer(watch_decision);
    struct observer *observer = &watcher->decisions.observer;
    observer->logged = watch_log;
    observer->logged_to_file = watch_file_log;
    observer->thread_started = watch_thread;
    observer->next = attached.observers;

    machine_attach(&watcher->world, attached.scheduler, observer);
    machine_pause_when_booted();
    enum machine_outcome outcome = machine_run();
    machine_attach(attached.world, attached.scheduler, attached.observers);

    if (outcome == MACHINE_PAUSED && machine_digest() != previous_digest)
        boot_cache_remember(directory, key, machine_digest());
    else if (outcome == MACHINE_PAUSED && watcher->can_be_kept)
        boot_cache_keep(directory, key, buffer_span(&watcher->steps), watcher->threads);
    boot_step_free(&watcher->step);
    buffer_free(&watcher->steps);
    return outcome;
}

static void record_steps(struct recorder *recorder, const struct kept_boot *kept)
{
    struct boot_step step = {0};
    recorder_count_threads(recorder, kept->threads);
    for (struct span rest = kept->steps; boot_step_next(&rest, &step);)
        recorder_append(recorder, step.event, step.digest);
}

enum machine_outcome live_boot_run(const struct live_boot *boot)
{
    uint64_t key = boot_cache_key(boot->launch);
    struct watcher watcher = {.recorder = boot->recorder};
    struct kept_boot kept = {0};
    enum machine_outcome outcome = MACHINE_PAUSED;
    if (boot_cache_find(boot->directory, key, &kept) && host_agrees(boot->host, &kept, &watcher)) {
        if (boot->recorder)
            record_steps(boot->recorder, &kept);
        kept_boot_restore(&kept, boot->launch->seed);
    } else {
        outcome = boot_cold(boot->directory, key, &watcher);
    }
    kept_boot_free(&kept);
    return outcome;
}
