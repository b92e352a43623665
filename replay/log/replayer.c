/* Feeds a recording back to the machine.
 *
 * The invariant: while the machine runs, `reader.event` is the next event, and the slice ends no later than just after
 * it. So a recorded preemption happens at its tick, and an event that fails to happen is missed at once. */
#include "replay/log/replayer.h"

#include "replay/gc/gc_policy.h"
#include "replay/gc/gc_script.h"
#include "replay/log/event_text.h"
#include "replay/log/events.h"
#include "replay/log_printer.h"
#include "replay/snapshots/boot_cache.h"
#include "store/window.h"
#include "vm/control/perturbation.h"
#include "vm/control/stale_reads.h"
#include "vm/gc/script.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/stacks.h"
#include "vm/machine.h"
#include "vm/portable.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { FRAMES_SHOWN = 40 };

struct replayer {
    struct world world;
    struct scheduler scheduler;
    struct decision_observer decisions;

    const struct recording *recording;
    struct replay_options options;
    struct replay_progress progress;
    struct buffer output;  /* of the last call: the chunk that it came from may be gone before it is used */
    uint64_t woken_millis; /* by the last poll */
    bool has_machine;
    enum replay_outcome outcome;
    char *message;
    struct event_reader reader;
};

static __attribute__((format(printf, 3, 4))) enum replay_outcome
conclude(struct replayer *self, enum replay_outcome outcome, const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    free(self->message);
    self->message = problem_require_memory(length < 0 ? NULL : message);
    return self->outcome = outcome;
}

static enum replay_outcome conclude_damaged(struct replayer *self, const char *fault)
{
    return conclude(self, REPLAY_FAILED, "recording \"%s\" is damaged: %s", self->recording->summary->name, fault);
}

/* `actual` is NULL if nothing happened. */
static enum replay_outcome conclude_diverged(struct replayer *self, const Event *actual)
{
    const Event *recorded = self->reader.event;
    char *expected = event_line(recorded), *found = actual ? event_line(actual) : NULL;
    LOCAL_TEXT(name);
    LOCAL_TEXT(stack);
    if (current_thread) {
        stack_describe_thread_name(&name, current_thread);
        stack_describe(&stack, current_thread, FRAMES_SHOWN);
    }
    conclude(self, REPLAY_DIVERGED,
             "the replay diverged at tick %" PRIu64 " in thread %u \"%s\"\n"
             "  recorded: tick %" PRIu64 ", thread %u, digest %08x: %s\n"
             "  replayed: tick %" PRIu64 ", thread %u, digest %08x: %s%s%.*s",
             machine_tick(), machine_thread(), text_chars(&name), recorded->tick, recorded->thread, recorded->digest,
             expected, machine_tick(), machine_thread(), (uint32_t)machine_digest(), found ? found : "no event",
             stack.length ? "\n" : "", stack.length ? (int)stack.length - 1 : 0, text_chars(&stack));
    free(expected);
    free(found);
    return self->outcome;
}

void replayer_diverge(struct replayer *replayer, const Event *actual)
{
    conclude_diverged(replayer, actual);
    machine_abandon();
}

/* Where the slice must end for the next event. */
static uint64_t slice_end(const struct replayer *self)
{
    const Event *next = self->reader.event;
    const PollEvent *poll = event_poll(next);
    bool is_at_slice_end =
        poll ? poll->where == POLL_EVENT__WHERE__slice
             : next->kind_case == EVENT__KIND_SWITCH && next->switch_->cause == SWITCH_EVENT__CAUSE__slice;
    return next->tick + !is_at_slice_end;
}

static bool is_compared(const struct replayer *self, const Event *event)
{
    return self->progress.gc_checked || event_recurs_under_any_collector(event);
}

/* False, with the outcome set, if there is no next event. */
static bool read_next(struct replayer *self)
{
    struct problem problem;
    do {
        if (!event_reader_next(&self->reader, &problem)) {
            conclude_damaged(self, problem.text);
            return false;
        }
    } while (self->reader.event && !is_compared(self, self->reader.event));
    if (self->reader.event)
        return true;
    if (self->recording->summary->state == SUMMARY__STATE__complete)
        conclude_damaged(self, "its last event is missing");
    else
        self->outcome = REPLAY_SAME;
    return false;
}

static void note_progress(struct replayer *self)
{
    self->progress.ticks = machine_tick();
    self->progress.digest = machine_digest();
}

/* The next event, if it is a call of that operation. */
static const WorldEvent *next_call(const struct replayer *self, enum world_operation operation)
{
    const Event *next = self->reader.event;
    return next->kind_case == EVENT__KIND_WORLD && next->world->operation == operation ? next->world : NULL;
}

void replayer_advance(struct replayer *replayer)
{
    if (event_recurs_under_any_collector(replayer->reader.event))
        note_progress(replayer);
    /* Past the last event of an incomplete recording, nobody knows when the next switch came. */
    if (!read_next(replayer))
        machine_abandon();
    if (next_call(replayer, WORLD_stale_read) || next_call(replayer, WORLD_keep_reference))
        stale_reads_ask_everywhere();
    machine_end_slice_at(slice_end(replayer));
}

const Event *replayer_expect(struct replayer *replayer, const Event *actual)
{
    if (!event_is_at_same_place(replayer->reader.event, actual))
        replayer_diverge(replayer, actual);
    return replayer->reader.event;
}

static void repeat_output(struct replayer *self, const struct world_call *call)
{
    int descriptor = world_printed_stream(call);
    if (!descriptor || call->result <= 0)
        return;
    if (!descriptor_write_all(descriptor, call->inputs[0].data, MIN((size_t)call->result, call->inputs[0].length))) {
        conclude(self, REPLAY_FAILED, "cannot write the program's output: %s", strerror(errno));
        machine_abandon();
    }
}

/* Puts the output of the next event, a world operation, into `output`. */
static bool load_output(struct replayer *self, struct problem *problem)
{
    const WorldEvent *answer = self->reader.event->world;
    self->output.length = 0;
    if (answer->has_blob)
        return chunk_read_blob(&self->reader.chunk, answer->blob, &self->output, problem);
    buffer_append(&self->output, answer->output.data, answer->output.len);
    return true;
}

static int64_t argument_of(const WorldEvent *call, size_t index)
{
    return index < call->n_arguments ? call->arguments[index] : 0;
}

/* Whether the recording has an answer to a quiet call. Silent ones before it may have had the same tick and digest. */
static bool breaks_silence(const struct replayer *self, const struct world_call *call)
{
    const WorldEvent *next = next_call(self, call->operation);
    if (!next || self->reader.event->tick != machine_tick() || self->reader.event->digest != (uint32_t)machine_digest())
        return false;
    for (size_t i = 0; i < COUNT_OF(call->arguments); i++)
        if (argument_of(next, i) != call->arguments[i])
            return false;
    return true;
}

/* Compiled code does not know its tick, so every read of the bytes that change next is sent on to replay_perform. */
static bool replay_mapping_holds(struct world *world, int64_t mapping, int64_t offset, uint64_t word)
{
    (void)word;
    const WorldEvent *next = next_call(OWNER(world, struct replayer, world), WORLD_map_refresh);
    return !next || argument_of(next, 0) != mapping ||
           (uint64_t)offset - (uint64_t)argument_of(next, 1) >= (uint64_t)argument_of(next, 2);
}

static void replay_perform(struct world *world, struct world_call *call)
{
    struct replayer *self = OWNER(world, struct replayer, world);
    if (world_operation_info[call->operation].traits & WORLD_QUIET && !breaks_silence(self, call))
        return;
    WorldEvent request = event_of_request(call);
    Event actual = EVENT_NOW(WORLD, world, &request);
    const WorldEvent *answer = replayer_expect(self, &actual)->world;
    if (answer->operation != call->operation)
        replayer_diverge(self, &actual);

    struct problem problem;
    if (!load_output(self, &problem)) {
        conclude_damaged(self, problem.text);
        machine_abandon();
    }
    call->result = answer->result;
    call->output = (struct world_bytes){self->output.data, self->output.length};
    if (self->options.prints)
        repeat_output(self, call);
    replayer_advance(self);
}

static void replay_watch(struct world *world, const struct world_watch *watch)
{
    (void)world;
    (void)watch;
}

static void replay_unwatch(struct world *world, uint32_t thread)
{
    (void)world;
    (void)thread;
}

/* Whether a world could have reported this wake after the `count` before it. */
static bool is_possible(const PollEvent__Wake *wake, const struct world_wake *earlier, size_t count)
{
    if (wake->cause == POLL_EVENT__WAKE__CAUSE__signal)
        return wake->subject > 0 && wake->subject < NSIG;
    if (wake->cause > POLL_EVENT__WAKE__CAUSE__spurious)
        return wake->cause <= POLL_EVENT__WAKE__CAUSE__carriers;
    for (size_t i = 0; i < count; i++)
        if (earlier[i].kind != WORLD_WAKE_SIGNAL && earlier[i].kind <= WORLD_WAKE_SPURIOUS &&
            earlier[i].subject == wake->subject)
            return false;
    const struct thread *thread = thread_by_id(wake->subject);
    if (wake->cause == POLL_EVENT__WAKE__CAUSE__spurious)
        return perturbation_can_wake(thread);
    return thread && thread->watched &&
           (wake->cause == POLL_EVENT__WAKE__CAUSE__timeout || wake->cause == POLL_EVENT__WAKE__CAUSE__ready);
}

static size_t replay_poll(struct world *world, enum world_poll where, int64_t patience_nanos, struct world_wake *wakes,
                          size_t capacity)
{
    (void)patience_nanos;
    struct replayer *self = OWNER(world, struct replayer, world);
    const Event *next = self->reader.event;
    const PollEvent *recorded = event_poll(next);
    PollEvent body = POLL_EVENT__INIT;
    body.where = (PollEvent__Where)where;
    uint64_t tick = machine_tick();
    if (where != WORLD_POLL_IDLE && !(recorded && recorded->where == body.where && next->tick == tick)) {
        if (where == WORLD_POLL_SLICE && next->tick < tick)
            replayer_diverge(self, NULL);
        return 0;
    }

    Event actual = next->kind_case == EVENT__KIND_CHECK ? EVENT_NOW(CHECK, check, &body) : EVENT_NOW(WAKE, wake, &body);
    replayer_expect(self, &actual);
    if (!recorded || recorded->where != body.where || recorded->n_wakes > capacity)
        replayer_diverge(self, &actual);
    size_t count = recorded->n_wakes;
    for (size_t i = 0; i < count; i++) {
        if (!is_possible(recorded->wakes[i], wakes, i))
            replayer_diverge(self, &actual);
        wakes[i] = (struct world_wake){(enum world_wake_kind)recorded->wakes[i]->cause, recorded->wakes[i]->subject};
    }
    self->woken_millis = recorded->millis;
    replayer_advance(self);
    return count;
}

static struct world_time replay_time(struct world *world)
{
    const struct replayer *self = OWNER(world, struct replayer, world);
    return (struct world_time){self->recording->launch->started_millis, self->woken_millis};
}

static struct schedule_answer replay_choose(struct scheduler *scheduler, const struct schedule_question *question)
{
    struct replayer *self = OWNER(scheduler, struct replayer, scheduler);
    const Event *next = self->reader.event;
    SwitchEvent body = SWITCH_EVENT__INIT;
    body.cause = (SwitchEvent__Cause)question->cause;
    body.to = question->current;
    bool is_due =
        next->kind_case == EVENT__KIND_SWITCH && next->switch_->cause == body.cause && next->tick == question->tick;
    if (is_due || question->cause != SCHEDULE_SLICE) {
        Event actual = EVENT_NOW(SWITCH, switch_, &body);
        const SwitchEvent *recorded = replayer_expect(self, &actual)->switch_;
        if (!is_due || !machine_is_runnable(recorded->to))
            replayer_diverge(self, &actual);
        body.to = recorded->to;
        replayer_advance(self);
    }
    return (struct schedule_answer){body.to, MAX(slice_end(self), question->tick + 1)};
}

static void replay_decision(struct decision_observer *observer, const Event *event)
{
    struct replayer *self = OWNER(observer, struct replayer, decisions);
    self->progress.collections += event->kind_case == EVENT__KIND_GC;
    if (!is_compared(self, event))
        return;
    if (!event_is_same_decision(replayer_expect(self, event), event))
        replayer_diverge(self, event);
    replayer_advance(self);
}

struct replayer *replayer_create(const struct recording *recording, struct chunk_source *source,
                                 const struct replay_options *options)
{
    struct replayer *self = problem_require_memory(malloc(sizeof *self));
    *self = (struct replayer){
        .world = {replay_perform, replay_watch, replay_unwatch, replay_poll, replay_mapping_holds, replay_time},
        .scheduler = {replay_choose},
        .decisions = decision_observer(replay_decision),
        .recording = recording,
        .options = *options,
        .outcome = REPLAY_PAUSED,
        .reader = {.source = source, .with_blobs = true}};
    if (options->prints)
        self->decisions.observer.logged = log_printer(NULL).logged;
    /* The replayer listens last, since it may end the run. */
    struct observer **end = &self->options.observers;
    while (*end)
        end = &(*end)->next;
    *end = &self->decisions.observer;
    machine_attach(&self->world, &self->scheduler, self->options.observers);
    return self;
}

void replayer_free(struct replayer *replayer)
{
    event_reader_free(&replayer->reader);
    buffer_free(&replayer->output);
    free(replayer->message);
    free(replayer);
}

struct machine_launch replayer_launch(const struct recording *recording)
{
    const Launch *recorded = recording->launch;
    return (struct machine_launch){(const char *const *)recorded->arguments,
                                   recorded->n_arguments,
                                   recorded->boot_seed,
                                   recorded->seed,
                                   .revision = recorded->machine_revision,
                                   .gc_revision = recorded->gc_revision};
}

bool replayer_checks_gc(const struct recording *recording, const struct replay_options *options)
{
    const Launch *recorded = recording->launch;
    struct machine_launch launch = replayer_launch(recording);
    return !window_start(recording->summary) && recorded->gc_revision <= GC_REVISION &&
           recorded->policy == gc_policy_hash() &&
           !heap_overrides_matter(&launch, options->gc_options, options->gc_option_count);
}

static bool is_next_event(struct replayer *self, const Event *kept)
{
    const Event *next = self->reader.event;
    struct problem ignored;
    if (!event_is_at_same_place(next, kept))
        return false;
    if (kept->kind_case != EVENT__KIND_WORLD)
        return event_is_same_decision(next, kept);
    const ProtobufCBinaryData *output = &kept->world->output;
    return next->world->operation == kept->world->operation && next->world->result == kept->world->result &&
           load_output(self, &ignored) && self->output.length == output->len &&
           (!output->len || memcmp(self->output.data, output->data, output->len) == 0);
}

/* Whatever is odd about the recording is left for a cold boot to meet. False, with the outcome set, if it cannot. */
static bool try_to_skip_boot(struct replayer *self, const struct kept_boot *boot)
{
    struct event_position first = self->reader.position;
    struct replay_progress progress = self->progress;
    struct boot_step step = {0};
    struct problem problem;
    bool agrees = true;
    for (struct span rest = boot->steps; agrees && boot_step_next(&rest, &step);) {
        agrees = is_next_event(self, step.event) && event_reader_next(&self->reader, &problem) && self->reader.event;
        progress.ticks = step.event->tick;
        progress.digest = step.digest;
    }
    boot_step_free(&step);
    if (agrees) {
        self->progress = progress;
        kept_boot_restore(boot, self->recording->launch->seed);
    } else if (!event_reader_seek(&self->reader, first, &problem)) {
        conclude_damaged(self, problem.text);
        return false;
    }
    return true;
}

struct stored_checkpoint {
    struct portable_source source;
    struct piece_reader reader;
    bool has_failed;
    struct problem problem;
};

static struct world_bytes take_piece(struct portable_source *source)
{
    struct stored_checkpoint *self = OWNER(source, struct stored_checkpoint, source);
    self->has_failed = !piece_reader_next(&self->reader, &self->problem);
    return (struct world_bytes){self->reader.piece.data, self->has_failed ? 0 : self->reader.piece.length};
}

static bool restore(struct replayer *self, struct machine_launch launch, const Checkpoint *checkpoint)
{
    /* The recorded collector's own state is not kept, and what fitted it may not fit one that starts afresh. */
    if (!heap_overrides_matter(&launch, self->options.gc_options, self->options.gc_option_count))
        heap_add_margin();
    struct stored_checkpoint stored = {{take_piece, checkpoint->bytes},
                                       .reader = {self->reader.source, .checkpoint = checkpoint}};
    launch.checkpoint = &stored.source;
    bool is_restored = machine_create(&launch);
    piece_reader_free(&stored.reader);
    if (is_restored)
        return true;
    if (heap_was_too_small())
        self->outcome = REPLAY_OUT_OF_MEMORY;
    else if (stored.has_failed)
        conclude_damaged(self, stored.problem.text);
    else
        conclude(self, REPLAY_FAILED, "recording \"%s\": %s", self->recording->summary->name, machine_message());
    return false;
}

/* False, with the outcome set, if there is nothing to run. */
static bool create_machine(struct replayer *self)
{
    const Launch *recorded = self->recording->launch;
    const struct replay_options *options = &self->options;
    if (recorded->machine_revision > MACHINE_REVISION) {
        conclude(self, REPLAY_FAILED,
                 "recording \"%s\" needs machine revision %u, and this release has %d; use a newer reprise",
                 self->recording->summary->name, recorded->machine_revision, MACHINE_REVISION);
        return false;
    }
    struct machine_launch launch = replayer_launch(self->recording);
    self->progress.gc_checked = replayer_checks_gc(self->recording, options);
    self->progress.policy = gc_policy_hash();
    heap_override_options(options->gc_options, options->gc_option_count);
    const Checkpoint *start = window_start(self->recording->summary);
    if (start && !restore(self, launch, start))
        return false;
    if (!start && !machine_create(&launch)) {
        conclude(self, REPLAY_FAILED, "%s", machine_message());
        return false;
    }
    struct problem problem;
    if (!self->progress.gc_checked && !gc_script_follow(self->reader.source, options->last_reads, &problem)) {
        conclude_damaged(self, problem.text);
        return false;
    }
    if (start) {
        /* An incomplete recording may have no later event that counts. */
        self->progress.ticks = self->recording->summary->ticks;
        self->progress.digest = self->recording->summary->digest;
        self->has_machine = true;
        if (!read_next(self))
            return false;
        machine_end_slice_at(slice_end(self));
        return true;
    }
    return read_next(self) && (!options->boot || !self->progress.gc_checked || try_to_skip_boot(self, options->boot));
}

static enum replay_outcome compare_ending(struct replayer *self, enum machine_outcome outcome)
{
    EndEvent body = END_EVENT__INIT;
    body.has_exit_status = outcome == MACHINE_EXITED;
    body.exit_status = body.has_exit_status ? machine_exit_status() : 0;
    Event actual = EVENT_NOW(END, end, &body);
    const Event *recorded = self->reader.event;
    note_progress(self);
    if (event_is_at_same_place(recorded, &actual) && recorded->end->has_exit_status == body.has_exit_status &&
        recorded->end->exit_status == body.exit_status)
        return self->outcome = REPLAY_SAME;
    if (outcome == MACHINE_FAILED)
        return conclude(self, REPLAY_FAILED, "the machine failed at tick %" PRIu64 ": %s", machine_tick(),
                        machine_message());
    return conclude_diverged(self, &actual);
}

enum replay_outcome replayer_run(struct replayer *replayer, uint64_t tick)
{
    if (replayer->outcome != REPLAY_PAUSED || (!replayer->has_machine && !create_machine(replayer)))
        return replayer->outcome;
    replayer->has_machine = true;
    machine_pause_at(tick);
    enum machine_outcome outcome = machine_run();
    if (outcome == MACHINE_EXITED || outcome == MACHINE_FAILED)
        compare_ending(replayer, outcome);
    else if (outcome == MACHINE_ABANDONED && heap_was_too_small())
        replayer->outcome = REPLAY_OUT_OF_MEMORY;

    const Summary *summary = replayer->recording->summary;
    if (replayer->outcome == REPLAY_SAME &&
        (replayer->progress.ticks != summary->ticks || replayer->progress.digest != summary->digest))
        conclude_damaged(replayer, "its summary does not have the ticks and the digest that its events lead to");
    return replayer->outcome;
}

void replayer_survey(struct replayer *replayer)
{
    replayer->options.boot = NULL;
    heap_survey();
}

bool replayer_has_run(const struct replayer *replayer)
{
    return replayer->has_machine;
}

const char *replayer_message(const struct replayer *replayer)
{
    return replayer->message;
}

const struct recording *replayer_recording(const struct replayer *replayer)
{
    return replayer->recording;
}

struct replay_progress replayer_progress(const struct replayer *replayer)
{
    struct replay_progress progress = replayer->progress;
    progress.position = replayer->reader.position;
    return progress;
}

bool replayer_resume(struct replayer *replayer, const struct replay_progress *progress, struct problem *problem)
{
    if (progress->policy != gc_policy_hash())
        return problem_set(problem, "the snapshot was saved under another heap policy; give the same --policy");
    if (!event_reader_seek(&replayer->reader, progress->position, problem))
        return false;
    replayer->progress = *progress;
    replayer->has_machine = true;
    replayer->outcome = REPLAY_PAUSED;
    return true;
}
