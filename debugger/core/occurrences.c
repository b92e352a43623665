/* From callbacks to occurrences. A callback that pauses stays on its thread's C stack, and finds other watchers in
 * place when it goes on. */
#include "debugger/core/occurrences.h"

#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "replay/snapshots/seeking.h"
#include "vm/classfile/bytecode.h"
#include "vm/machine.h"

#include <stdio.h>
#include <unistd.h>

struct occurrence occurrences_now;
void (*occurrences_announce_stale_read)(const struct occurrence *occurrence);

static struct subscription current;
static unsigned wanted_kinds;
static bool has_paused;
static uint64_t occurrence_count;

/* Probes are chosen method by method. */
static struct {
    const struct method *method;
    bool is_wanted;
} last_asked;

static struct {
    int64_t wall_nanos, steady_nanos;
} clocks MACHINE_STATE;

static bool is_goal_in(enum moment_kind kind, const struct method *method, uint32_t offset)
{
    const struct moment *goal = current.goal;
    return goal && goal->kind == kind && goal->method == ids_method_id(method) &&
           (offset == PROBE_ANY_OFFSET || offset == (kind == MOMENT_ARRIVAL ? goal->subject : goal->offset));
}

static bool is_place_wanted(enum moment_kind kind, struct method *method, uint32_t offset, const struct field *field)
{
    for (struct moment_watcher *each = current.watchers; each; each = each->next) {
        if (!(each->kinds >> kind & 1))
            continue;
        if (kind == MOMENT_ARRIVAL ? !each->wants_bytecode || each->wants_bytecode(each, method, offset)
                                   : !each->wants_field || each->wants_field(each, field))
            return true;
    }
    return is_goal_in(kind, method, offset);
}

static bool choose_probe(enum probe_kind probe, struct method *method, uint32_t offset, const struct field *field,
                         struct method *callee)
{
    (void)callee;
    enum moment_kind kind = probe == PROBE_ARRIVAL      ? MOMENT_ARRIVAL
                            : probe == PROBE_READ       ? MOMENT_READ
                            : probe == PROBE_ALLOCATION ? MOMENT_ALLOCATION
                                                        : MOMENT_WRITE;
    if (offset != PROBE_ANY_OFFSET)
        return is_place_wanted(kind, method, offset, field);
    if (last_asked.method != method) {
        last_asked.method = method;
        last_asked.is_wanted = is_place_wanted(kind, method, offset, NULL);
    }
    return last_asked.is_wanted;
}

void occurrences_set(struct subscription listening)
{
    current = listening;
    wanted_kinds = listening.goal ? 1U << listening.goal->kind : 0;
    for (const struct moment_watcher *each = listening.watchers; each; each = each->next)
        wanted_kinds |= each->kinds;
    unsigned probes = (wanted_kinds & MOMENTS(ARRIVAL) ? PROBE_ARRIVAL : 0) |
                      (wanted_kinds & MOMENTS(READ) ? PROBE_READ : 0) |
                      (wanted_kinds & MOMENTS(WRITE) ? PROBE_WRITE | PROBE_WRITE_REFERENCE : 0) |
                      (wanted_kinds & MOMENTS(ALLOCATION) ? PROBE_ALLOCATION : 0);
    last_asked.method = NULL;
    if (probes || probe_kinds)
        probe_select(probes, probes ? choose_probe : NULL);
}

static struct occurrence occurrence_in(enum moment_kind kind, struct method *method, union value *frame,
                                       uint32_t offset, uint64_t subject)
{
    struct moment moment = {.tick = machine_tick(), .kind = kind, .thread = machine_thread(), .subject = subject};
    if (method) {
        moment.method = ids_method_id(method);
        moment.depth = frame_depth(current_thread, frame);
        moment.offset = offset;
    }
    return (struct occurrence){.moment = moment, .method = method, .frame = frame};
}

static struct occurrence occurrence_here(enum moment_kind kind, uint64_t subject)
{
    struct stack_walk walk = stack_walk(current_thread);
    bool has_frame = stack_next(&walk) && walk.method->info;
    return occurrence_in(kind, has_frame ? walk.method : NULL, walk.frame, walk.offset, subject);
}

static bool is_goal(const struct moment *moment)
{
    const struct moment *goal = current.goal;
    return goal && goal->tick == moment->tick && goal->kind == moment->kind && goal->thread == moment->thread &&
           goal->method == moment->method && goal->depth == moment->depth && goal->offset == moment->offset &&
           goal->subject == moment->subject;
}

static bool ask_watchers(const struct occurrence *occurrence)
{
    bool is_hit = false;
    for (struct moment_watcher *each = current.watchers; each; each = each->next) {
        each->is_hitting =
            each->kinds >> occurrence->moment.kind & 1 && (!each->stops_at || each->stops_at(each, occurrence));
        is_hit |= each->is_hitting;
    }
    for (struct moment_watcher *each = current.watchers; is_hit && each; each = each->next)
        each->has_hit = each->is_hitting;
    return is_hit;
}

static void offer(const struct occurrence *occurrence)
{
    occurrence_count++;
    occurrences_now = *occurrence;
    if (is_goal(&occurrence->moment) || (ask_watchers(occurrence) && (!current.on_hit || current.on_hit()))) {
        has_paused = true;
        seeking_pause_here();
    }
}

static void offer_object(enum moment_kind kind, jref object)
{
    if (!(wanted_kinds >> kind & 1))
        return;
    struct occurrence occurrence = occurrence_here(kind, object ? object_at(object)->number : 0);
    occurrence.object = object;
    offer(&occurrence);
}

static void on_arrived(struct observer *observer, const struct arrival *arrival)
{
    (void)observer;
    const struct method_info *info = arrival->method->info;
    struct occurrence occurrence =
        occurrence_in(MOMENT_ARRIVAL, arrival->method, arrival->frame, arrival->first, arrival->last);
    occurrence.returned = arrival->returned;
    uint32_t *offset = &occurrence.moment.offset;
    /* A replay that began at this very instruction cannot know that it was jumped to, and so starts it earlier. */
    if (current.goal && current.goal->offset < *offset) {
        *offset = current.goal->offset;
        if (!is_goal(&occurrence.moment))
            *offset = arrival->first;
    }
    for (; *offset <= arrival->last; *offset += bytecode_length(info->code, info->code_length, *offset)) {
        occurrence.enters = arrival->enters && *offset == 0;
        offer(&occurrence);
    }
}

static void on_accessing(struct observer *observer, const struct access *access)
{
    (void)observer;
    enum moment_kind kind = access->write ? MOMENT_WRITE : MOMENT_READ;
    if (!(wanted_kinds >> kind & 1) || !access->holder)
        return;
    struct occurrence occurrence =
        occurrence_here(kind, (uint64_t)object_at(access->holder)->number << 32 ^ access->offset);
    occurrence.access = *access;
    offer(&occurrence);
}

static void on_missing(struct observer *observer, const struct missed_store *miss)
{
    (void)observer;
    const struct access *access = miss->access;
    struct occurrence occurrence =
        occurrence_here(MOMENT_STALE_READ, (uint64_t)object_at(access->holder)->number << 32 ^ access->offset);
    occurrence.access = *access;
    occurrence.miss = *miss;
    if (current.prints && occurrences_announce_stale_read)
        occurrences_announce_stale_read(&occurrence);
    if (wanted_kinds & MOMENTS(STALE_READ))
        offer(&occurrence);
}

static void on_allocated(struct observer *observer, jref object)
{
    (void)observer;
    offer_object(MOMENT_ALLOCATION, object);
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    offer_object(MOMENT_THROW, exception);
}

static void on_uncaught(struct observer *observer, jref exception)
{
    (void)observer;
    offer_object(MOMENT_UNCAUGHT, exception);
}

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    (void)observer;
    if (event->kind == CLASS_EVENT_LINK)
        offer_object(MOMENT_PREPARATION, event->class->mirror);
}

static void on_thread_started(struct observer *observer, struct thread *thread)
{
    (void)observer;
    offer_object(MOMENT_THREAD_START, thread->object);
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    offer_object(MOMENT_THREAD_END, thread->object);
}

static void on_ending(struct observer *observer, bool by_exit)
{
    (void)observer;
    (void)by_exit;
    offer_object(MOMENT_ENDING, 0);
}

static void on_collected(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    (void)event;
    ids_forget_addresses();
}

void (*occurrences_output_sink)(int descriptor, const char *bytes, size_t length);

void occurrences_pass_output(int descriptor, const char *bytes, size_t length)
{
    if (occurrences_output_sink) {
        occurrences_output_sink(descriptor, bytes, length);
        return;
    }
    fflush(stdout);
    descriptor_write_all(descriptor, bytes, length);
}

static void on_performed(struct observer *observer, const struct world_call *call)
{
    (void)observer;
    if (call->operation == WORLD_wall_clock || call->operation == WORLD_steady_clock)
        *(call->operation == WORLD_wall_clock ? &clocks.wall_nanos : &clocks.steady_nanos) = call->result;
    int descriptor = world_printed_stream(call);
    if (!descriptor || call->result <= 0)
        return;
    struct world_bytes output = call->inputs[0];
    if ((size_t)call->result < output.length)
        output.length = (size_t)call->result;
    if (current.prints)
        occurrences_pass_output(descriptor, output.data, output.length);
    if (wanted_kinds & MOMENTS(OUTPUT)) {
        struct occurrence occurrence = occurrence_here(MOMENT_OUTPUT, machine_digest());
        occurrence.descriptor = descriptor;
        occurrence.output = output;
        offer(&occurrence);
    }
}

struct observer *occurrences_observer(void)
{
    static struct observer observer = {.class_changed = on_class_changed,
                                       .collected = on_collected,
                                       .arrived = on_arrived,
                                       .accessing = on_accessing,
                                       .missing = on_missing,
                                       .allocated = on_allocated,
                                       .thrown = on_thrown,
                                       .uncaught = on_uncaught,
                                       .ending = on_ending,
                                       .thread_started = on_thread_started,
                                       .thread_ended = on_thread_ended,
                                       .performed = on_performed};
    return &observer;
}

void occurrences_resume(void)
{
    has_paused = false;
    occurrence_count = 0;
    ids_forget_addresses();
}

bool occurrences_has_paused(enum moment_kind otherwise)
{
    if (!has_paused)
        occurrences_now = occurrence_here(otherwise, 0);
    return has_paused;
}

uint64_t occurrences_count(void)
{
    return occurrence_count;
}

int64_t occurrences_wall_nanos(void)
{
    return clocks.wall_nanos;
}

int64_t occurrences_steady_nanos(void)
{
    return clocks.steady_nanos;
}
