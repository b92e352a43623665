/* Logs what the world and the scheduler answer, and what the machine decides. */
#include "replay/log/recorder.h"

#include "base/host_clock.h"
#include "replay/gc/gc_policy.h"
#include "replay/log/checkpoint_taker.h"
#include "replay/log/checkpoint_timing.h"
#include "replay/log/events.h"
#include "store/writer.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/classes.h"
#include "vm/launch/options.h"
#include "vm/portable.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    /* A shorter content costs less in the chunk than its id and its row in the table of blobs would. */
    SMALLEST_BLOB_BYTES = 512,
    /* A program that computes or sleeps has no events, yet its recording must reach to within a second of a kill. */
    CHECK_INTERVAL_MILLIS = 400,
    WAKES_PER_EVENT = 64,
    CHECKPOINT_RETRY_MILLIS = 5,
    CHECKPOINT_PATIENCE_MILLIS = 30000,
};

struct recorder {
    struct world world;
    struct world_time time;
    struct scheduler scheduler;
    struct decision_observer decisions;

    struct world *inner_world;
    struct scheduler *inner_scheduler;
    struct writer *writer;
    struct recording_key key;
    Summary summary;
    char *thrown;
    uint64_t start_millis;
    bool has_logged_idleness; /* the last event says that no thread can run */
    uint8_t *files;           /* a bit for each descriptor that was opened by a path */

    bool takes_checkpoints;
    struct checkpoint_taker *taker; /* from the first on */
    struct checkpoint_timing timing;
    void (*cannot_drop)(const char *reason);
    uint64_t last_try_millis, first_failure_millis;
};

static uint64_t elapsed_millis(const struct recorder *self)
{
    return host_clock_millis(CLOCK_MONOTONIC) - self->start_millis;
}

static bool is_file(const struct recorder *self, uint64_t descriptor)
{
    return descriptor < WORLD_DESCRIPTOR_LIMIT && isset(self->files, descriptor);
}

/* What comes from a socket or a pipe seldom comes again, and as a blob it would cost a page of the store's index. */
static bool has_content_to_share(struct recorder *self, const WorldEvent *call)
{
    uint64_t descriptor = call->n_arguments ? call->arguments[0] : 0;
    if (call->operation == WORLD_open && (uint64_t)call->result < WORLD_DESCRIPTOR_LIMIT)
        setbit(self->files, call->result);
    if (call->operation == WORLD_close && is_file(self, descriptor))
        clrbit(self->files, descriptor);
    return call->output.len >= SMALLEST_BLOB_BYTES && world_operation_info[call->operation].traits & WORLD_CONTENT &&
           (call->operation != WORLD_read || is_file(self, descriptor));
}

void recorder_append(struct recorder *recorder, const Event *event, uint64_t digest)
{
    Summary *summary = &recorder->summary;
    summary->events++;
    summary->collections += event->kind_case == EVENT__KIND_GC;
    summary->classes_loaded +=
        event->kind_case == EVENT__KIND_CLASS && event->class_->event == CLASS_EVENT__CHANGE__load;
    if (event_recurs_under_any_collector(event)) {
        summary->ticks = event->tick;
        summary->digest = digest;
    }
    recorder->has_logged_idleness = false;
    bool shares = event->kind_case == EVENT__KIND_WORLD && has_content_to_share(recorder, event->world);
    writer_append(recorder->writer, event, shares, summary);
}

static void append(struct recorder *self, const Event *event)
{
    recorder_append(self, event, machine_digest());
}

void recorder_count_threads(struct recorder *recorder, uint64_t count)
{
    recorder->summary.threads += count;
}

static void record_perform(struct world *world, struct world_call *call)
{
    struct recorder *self = OWNER(world, struct recorder, world);
    struct world_call request = *call;
    self->inner_world->perform(self->inner_world, call);
    if (world_is_silent(call))
        return;
    WorldEvent body = event_of_request(&request);
    event_add_answer(&body, call);
    Event event = EVENT_NOW(WORLD, world, &body);
    append(self, &event);
}

static bool record_mapping_holds(struct world *world, int64_t mapping, int64_t offset, uint64_t word)
{
    struct world *inner = OWNER(world, struct recorder, world)->inner_world;
    return inner->mapping_holds && inner->mapping_holds(inner, mapping, offset, word);
}

static struct world_time record_time(struct world *world)
{
    return OWNER(world, struct recorder, world)->time;
}

static void record_watch(struct world *world, const struct world_watch *watch)
{
    struct world *inner = OWNER(world, struct recorder, world)->inner_world;
    inner->watch(inner, watch);
}

static void record_unwatch(struct world *world, uint32_t thread)
{
    struct world *inner = OWNER(world, struct recorder, world)->inner_world;
    inner->unwatch(inner, thread);
}

static void append_poll(struct recorder *self, enum world_poll where, const struct world_wake *wakes, size_t count)
{
    PollEvent__Wake bodies[WAKES_PER_EVENT], *pointers[WAKES_PER_EVENT];
    for (size_t i = 0; i < count; i++) {
        poll_event__wake__init(pointers[i] = &bodies[i]);
        bodies[i].cause = (PollEvent__Wake__Cause)wakes[i].kind;
        bodies[i].subject = wakes[i].subject;
    }
    PollEvent body = POLL_EVENT__INIT;
    body.where = (PollEvent__Where)where;
    body.millis = self->summary.millis = elapsed_millis(self);
    if (count && where == WORLD_POLL_IDLE)
        self->time.woken = body.millis;
    body.wakes = pointers;
    body.n_wakes = count;
    Event event = count ? EVENT_NOW(WAKE, wake, &body) : EVENT_NOW(CHECK, check, &body);
    append(self, &event);
}

static size_t record_poll(struct world *world, enum world_poll where, int64_t patience_nanos, struct world_wake *wakes,
                          size_t capacity)
{
    struct recorder *self = OWNER(world, struct recorder, world);
    bool is_idle = where == WORLD_POLL_IDLE;
    /* Should this wait never end, as in a deadlock, the recording must still lead up to it. */
    if (patience_nanos < 0 && !self->has_logged_idleness)
        patience_nanos = CHECK_INTERVAL_MILLIS * 1000000L;
    size_t count = self->inner_world->poll(self->inner_world, where, patience_nanos, wakes,
                                           MIN(capacity, (size_t)WAKES_PER_EVENT));
    if (count ||
        (is_idle ? !self->has_logged_idleness : elapsed_millis(self) >= self->summary.millis + CHECK_INTERVAL_MILLIS)) {
        append_poll(self, where, wakes, count);
        self->has_logged_idleness = is_idle && !count;
    }
    if (self->takes_checkpoints && writer_wants_checkpoint(self->writer) &&
        elapsed_millis(self) >= self->last_try_millis + CHECKPOINT_RETRY_MILLIS)
        machine_pause_at(machine_tick());
    return count;
}

static struct schedule_answer record_choose(struct scheduler *scheduler, const struct schedule_question *question)
{
    struct recorder *self = OWNER(scheduler, struct recorder, scheduler);
    struct schedule_answer answer = self->inner_scheduler->choose(self->inner_scheduler, question);
    if (question->cause != SCHEDULE_SLICE || answer.thread != question->current) {
        SwitchEvent body = SWITCH_EVENT__INIT;
        body.cause = (SwitchEvent__Cause)question->cause;
        body.to = answer.thread;
        Event event = EVENT_NOW(SWITCH, switch_, &body);
        append(self, &event);
    }
    return answer;
}

static void record_decision(struct decision_observer *observer, const Event *event)
{
    struct recorder *self = OWNER(observer, struct recorder, decisions);
    if (self->takes_checkpoints && event->kind_case == EVENT__KIND_GC)
        checkpoint_timing_note_collection(&self->timing, heap_statistics().allocated_bytes, elapsed_millis(self));
    append(self, event);
}

static void note_thrown(struct recorder *self, const char *class)
{
    free(self->thrown);
    self->thrown = problem_require_memory(strdup(class));
}

static void note_uncaught(struct observer *observer, jref exception)
{
    enum { MAIN_THREAD = 1 };
    if (machine_thread() == MAIN_THREAD)
        note_thrown(OWNER(observer, struct recorder, decisions), class_external_name(class_of(exception)));
}

static void note_ran_out(struct observer *observer, const char *message)
{
    (void)message;
    if (options_flag_is_on("ExitOnOutOfMemoryError", false) || options_flag_is_on("CrashOnOutOfMemoryError", false))
        note_thrown(OWNER(observer, struct recorder, decisions), "java.lang.OutOfMemoryError");
}

static void count_thread(struct observer *observer, struct thread *thread)
{
    (void)thread;
    OWNER(observer, struct recorder, decisions.observer)->summary.threads++;
}

/* The last part of the main class's or the jar's name, and half the id: Hello-3fa9c2d1. */
static char *derive_name(const char *program, const struct recording_key *key)
{
    static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const char *slash = program ? strrchr(program, '/') : NULL;
    const char *start = slash ? slash + 1 : program ? program : "", *dot = strrchr(start, '.');
    if (dot && strcmp(dot, ".jar") != 0 && strcmp(dot, ".java") != 0)
        start = dot + 1;
    int length = MIN(strspn(start, word), 40U);
    char name[64];
    snprintf(name, sizeof name, "%.*s-%.8s", length ? length : 4, length ? start : "java", recording_id_text(key).text);
    return strdup(name);
}

static char *vary_name(const char *taken, const struct recording_key *key)
{
    char name[RECORDING_NAME_LIMIT + 1];
    size_t length = MIN(strlen(taken), sizeof name - sizeof "-3fa9c2d1");
    /* Not in the middle of a character. */
    while (length && (taken[length] & 0xc0) == 0x80)
        length--;
    snprintf(name, sizeof name, "%.*s-%.8s", (int)length, taken, recording_id_text(key).text);
    return strdup(name);
}

static bool create_recording(struct recorder *self, struct store *store, const struct recorder_options *options,
                             struct problem *problem)
{
    Launch launch = LAUNCH__INIT;
    launch.machine_revision = options->launch->revision;
    launch.gc_revision = options->launch->gc_revision;
    launch.arguments = (char **)options->launch->arguments;
    launch.n_arguments = options->launch->argument_count;
    launch.boot_seed = options->launch->boot_seed;
    launch.seed = options->launch->seed;
    launch.command = (char **)options->command;
    launch.n_command = options->command_length;
    launch.collector = (char *)heap_statistics().collector;
    launch.stands_in_for = (char *)heap_statistics().stands_in_for;
    launch.policy = gc_policy_hash();
    launch.has_policy = launch.policy != 0;
    launch.started_millis = self->time.started = host_clock_millis(CLOCK_REALTIME);
    launch.group = (char *)options->group;

    randombytes_buf(self->key.id, sizeof self->key.id);
    self->summary.name =
        problem_require_memory(options->name ? strdup(options->name) : derive_name(options->program, &self->key));
    if (store_create(store, &self->key, &self->summary, &launch, problem))
        return true;
    /* Asking first would not do: a build tool starts several JVMs at once. */
    if (!options->name || !options->may_vary_name || !store_is_valid_name(options->name))
        return false;
    free(self->summary.name);
    self->summary.name = problem_require_memory(vary_name(options->name, &self->key));
    return store_create(store, &self->key, &self->summary, &launch, problem);
}

static void free_recorder(struct recorder *self)
{
    free(self->summary.name);
    free(self->summary.finding);
    free(self->thrown);
    free(self->files);
    free(self);
}

struct recorder *recorder_start(struct store *store, const struct recorder_options *options, struct problem *problem)
{
    struct recorder *self = problem_require_memory(malloc(sizeof *self));
    *self = (struct recorder){
        .world = {record_perform, record_watch, record_unwatch, record_poll, record_mapping_holds, record_time},
        .scheduler = {record_choose},
        .decisions = decision_observer(record_decision),
        .inner_world = options->world,
        .inner_scheduler = options->scheduler,
        .cannot_drop = options->cannot_drop,
        .summary = SUMMARY__INIT,
        .files = problem_require_memory(calloc(WORLD_DESCRIPTOR_LIMIT / NBBY, 1)),
        .start_millis = host_clock_millis(CLOCK_MONOTONIC)};
    self->decisions.observer.thread_started = count_thread;
    self->decisions.observer.uncaught = note_uncaught;
    self->decisions.observer.ran_out = note_ran_out;
    self->decisions.observer.next = options->observers;
    if (!create_recording(self, store, options, problem) ||
        !(self->writer =
              writer_start(store, &self->key, options->max_bytes, options->keep, options->stopped, problem))) {
        free_recorder(self);
        return NULL;
    }
    machine_attach(&self->world, &self->scheduler, &self->decisions.observer);
    return self;
}

static void try_checkpoint(struct recorder *self)
{
    uint64_t now = self->last_try_millis = elapsed_millis(self);
    if (self->taker && checkpoint_timing_waits(&self->timing, heap_statistics().allocated_bytes, now,
                                               checkpoint_taker_millis(self->taker)))
        return;
    const char *obstacle = portable_obstacle();
    self->first_failure_millis = obstacle ? self->first_failure_millis ?: now : 0;
    if (obstacle && now - self->first_failure_millis >= CHECKPOINT_PATIENCE_MILLIS)
        self->cannot_drop(obstacle);
    if (obstacle || !writer_wants_checkpoint(self->writer))
        return;
    Checkpoint checkpoint = CHECKPOINT__INIT;
    checkpoint.tick = machine_tick();
    checkpoint.millis = self->summary.millis;
    checkpoint.events_before = self->summary.events;
    checkpoint.collections_before = self->summary.collections;
    self->timing.due_millis = 0;
    self->taker = self->taker ?: checkpoint_taker_create(self->writer, self->cannot_drop);
    checkpoint_taker_take(self->taker, &checkpoint);
}

enum machine_outcome recorder_run(struct recorder *recorder)
{
    enum machine_outcome outcome;
    recorder->takes_checkpoints = true;
    while ((outcome = machine_run()) == MACHINE_PAUSED)
        try_checkpoint(recorder);
    return outcome;
}

void recorder_set_finding(struct recorder *recorder, const char *json)
{
    recorder->summary.finding = problem_require_memory(strdup(json));
}

const struct recording_key *recorder_key(const struct recorder *recorder)
{
    return &recorder->key;
}

bool recorder_finish(struct recorder *recorder, enum machine_outcome outcome, struct recording_key *key)
{
    Summary *summary = &recorder->summary;
    EndEvent body = END_EVENT__INIT;
    summary->state = SUMMARY__STATE__complete;
    summary->has_exit_status = body.has_exit_status = outcome == MACHINE_EXITED;
    summary->exit_status = body.exit_status = outcome == MACHINE_EXITED ? machine_exit_status() : 0;
    summary->thrown = summary->exit_status ? recorder->thrown : NULL;
    summary->millis = body.millis = elapsed_millis(recorder);
    Event event = EVENT_NOW(END, end, &body);
    append(recorder, &event);

    if (recorder->taker)
        checkpoint_taker_free(recorder->taker);
    bool whole = writer_finish(recorder->writer);
    *key = recorder->key;
    free_recorder(recorder);
    return whole;
}
