/* One pass over the run takes the censuses and the samples. It must guess where the run will fail, in order to space
 * them; if the guess was far off, all growth came at the very end, the samples missed the culprit, or one call may be
 * to blame, there is another.
 */
#include "analysis/oom/investigation.h"

#include "analysis/heap/machine_graph.h"
#include "analysis/oom/diagnosis.h"
#include "analysis/oom/own_code.h"
#include "analysis/oom/recursion.h"
#include "replay/snapshots/seeking.h"
#include "store/window.h"
#include "vm/classlib/fields.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/objects.h"
#include "vm/machine.h"

#include <string.h>
#include <sys/param.h>

enum {
    /* Probes slow a replay severalfold, so a long one has them for one part in so many. */
    PROBED_SHARE = 32,
    LEAST_PROBED_TICKS = 8 << 20,
    /* The trial's default bounds: this many times the heap, and half the run's ticks again but at least so many. */
    TRIAL_HEAP_FACTOR = 8,
    LEAST_TRIAL_TICKS = 500 << 20,
    TRIAL_REST_FACTOR = 16,
    MOST_ZOOMS = 5,
    /* A census takes as long for an object as a replay for about so many ticks. */
    TICKS_AN_OBJECT = 200,
    FEW_OBJECTS = 1 << 20,
    MANY_OBJECTS = 4 << 20,
};

static struct {
    struct observer observer;
    struct observations seen;
    struct history history;
    struct replayer *replayer;
    uint64_t collected_bytes; /* in use after the latest collection */
    bool stops_at_error;
    bool is_exhausted, has_failed; /* it is paused at the allocation, or at the throw */
    size_t requested_bytes;
    uint64_t main_tick, failure_tick, last_failure_tick;
    json_t *overflow; /* the report of the first StackOverflowError */
} run;

static bool is_instance(jref object, const struct symbol *class_name)
{
    const struct class *class = object ? class_of(object) : NULL;
    while (class && class->name != class_name)
        class = class->super;
    return class != NULL;
}

static void on_exhausted(struct observer *observer, size_t bytes)
{
    (void)observer;
    /* A heap that follows a script may be too small where the recorded one was not. */
    if (heap_follows_script() && (!run.failure_tick || machine_tick() < run.failure_tick))
        return;
    run.requested_bytes = bytes;
    run.is_exhausted = run.stops_at_error;
    if (run.is_exhausted)
        seeking_pause_here();
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    if (!run.stops_at_error)
        return;
    if (!run.overflow && is_instance(exception, SYMBOL("java/lang/StackOverflowError")))
        run.overflow = recursion_report();
    run.has_failed = is_instance(exception, SYMBOL("java/lang/OutOfMemoryError"));
    if (run.has_failed)
        seeking_pause_here();
}

static void on_collected(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    run.collected_bytes = event->after_bytes;
}

struct observer *investigation_observers(void)
{
    run.observer = (struct observer){.exhausted = on_exhausted, .thrown = on_thrown, .collected = on_collected};
    return observations_create(&run.seen, &run.observer);
}

static void take_census(struct heap_graph *graph, struct ownership *ownership)
{
    machine_graph_build(graph);
    ownership_find(ownership, graph, &run.history.holders);
    run.seen.census_allocations[run.history.count] = heap_allocation_count();
    native_ledger_add_census(&run.seen.ledger);
    history_add_census(&run.history, ownership, machine_tick());
}

static bool has_arrived(enum replay_outcome outcome)
{
    return outcome != REPLAY_PAUSED || run.is_exhausted || run.has_failed || seeking_found(&(uint64_t){0});
}

struct pass {
    struct instant goal;
    uint64_t first_tick, expected_tick; /* the censuses lie between these */
    uint32_t zooms;
    bool probes_all;
};

static uint64_t stretch_of(const struct pass *pass)
{
    return (pass->expected_tick - MIN(pass->first_tick, pass->expected_tick)) / CENSUS_LIMIT;
}

static uint64_t probed_ticks(const struct pass *pass)
{
    uint64_t stretch = stretch_of(pass);
    return pass->probes_all ? stretch : MIN(stretch, MAX(stretch / PROBED_SHARE, (uint64_t)LEAST_PROBED_TICKS));
}

/* Where a census would take longer than the stretch before it, only the one in the middle is taken. The ages of the
 * objects at the end make up for the others. */
static bool is_census_too_dear(const struct pass *pass)
{
    struct heap_statistics heap = heap_statistics();
    if (!run.history.count) {
        double with_garbage = (double)heap.heap.used * heap_allocation_count() / MAX(heap.allocated_bytes, 1);
        return with_garbage > MANY_OBJECTS && with_garbage * TICKS_AN_OBJECT > stretch_of(pass);
    }
    struct tally all = history_tally(&run.history, run.history.count - 1, 0);
    double objects = (double)MAX(run.collected_bytes, all.amounts[MEASURE_HEAP]) * all.amounts[MEASURE_OBJECTS] /
                     MAX(all.amounts[MEASURE_HEAP], 1);
    return objects > FEW_OBJECTS && objects * TICKS_AN_OBJECT > stretch_of(pass);
}

/* The probes are on for the end of it. The last stretch goes on to the goal, wherever that is. */
static enum replay_outcome run_stretch(const struct pass *pass, uint32_t census)
{
    uint64_t stretch = stretch_of(pass), end = pass->first_tick + census * stretch,
             probed_from = end - probed_ticks(pass);
    enum replay_outcome outcome = REPLAY_PAUSED;
    for (uint32_t left = MILESTONES_A_CENSUS; left-- > 0;) {
        uint64_t milestone = end - left * (stretch / MILESTONES_A_CENSUS);
        if (probed_ticks(pass) < stretch && machine_tick() < probed_from) {
            observations_probe(PROBING_NOTHING);
            outcome = seeking_run(run.replayer, MIN(milestone, probed_from));
        }
        if (!has_arrived(outcome) && (milestone > probed_from || !left)) {
            observations_probe(PROBING_ALL);
            outcome = seeking_run(run.replayer, left || census < CENSUS_LIMIT ? milestone : pass->goal.tick);
        }
        run.seen.milestones[run.seen.milestone_count++] = heap_allocation_count();
        if (has_arrived(outcome))
            break;
    }
    return outcome;
}

/* What was stored a moment ago is still being worked on, so an object is old only a whole stretch later. */
static void age_objects(void)
{
    uint32_t count = run.seen.milestone_count;
    reuse_age(&run.seen.reuse, count > MILESTONES_A_CENSUS ? run.seen.milestones[count - MILESTONES_A_CENSUS - 1] : 0);
}

/* Leaves the last census to the caller. */
static enum replay_outcome make_pass(const struct pass *pass)
{
    enum replay_outcome outcome = seeking_rewind(run.replayer);
    observations_clear(&run.seen);
    if (run.seen.cut_tick && outcome == REPLAY_PAUSED) {
        run.seen.cut_allocations = heap_allocation_count();
        own_code_note_loaded_classes();
    }
    run.seen.probed_share = stretch_of(pass) ? (double)probed_ticks(pass) / stretch_of(pass) : 1;
    history_free(&run.history);
    run.is_exhausted = run.has_failed = false;
    run.requested_bytes = run.collected_bytes = 0;
    seeking_watch(&pass->goal);
    for (uint32_t census = 1; !has_arrived(outcome); census++) {
        run.seen.provenance.is_late = census > CENSUS_LIMIT / 2;
        outcome = run_stretch(pass, census);
        if (has_arrived(outcome) || census == CENSUS_LIMIT)
            break;
        age_objects();
        if (census == CENSUS_LIMIT / 2)
            run.history.middle = run.history.count;
        else if (is_census_too_dear(pass))
            continue;
        struct heap_graph graph;
        struct ownership ownership;
        take_census(&graph, &ownership);
        ownership_free(&ownership);
        graph_free(&graph);
    }
    if (!run.seen.milestone_count)
        run.seen.milestones[run.seen.milestone_count++] = heap_allocation_count();
    return outcome;
}

/* What looks forgotten at one instant may be read at a later one. */
static void run_on_for_reads(void)
{
    uint64_t start = machine_tick(), end = replayer_recording(run.replayer)->summary->ticks;
    struct pass rest = {.first_tick = start, .expected_tick = end};
    seeking_watch(NULL);
    age_objects();
    enum replay_outcome outcome = REPLAY_PAUSED;
    for (uint32_t part = 1; part <= CENSUS_LIMIT && outcome == REPLAY_PAUSED; part++) {
        uint64_t stop = start + part * stretch_of(&rest);
        if (probed_ticks(&rest) < stretch_of(&rest)) {
            observations_probe(PROBING_NOTHING);
            outcome = seeking_run(run.replayer, stop - probed_ticks(&rest));
        }
        if (outcome == REPLAY_PAUSED) {
            observations_probe(PROBING_READS);
            outcome = seeking_run(run.replayer, stop);
        }
    }
}

/* The program begins with the first class that is not the JDK's. */
uint64_t investigation_read_log(struct chunk_source *source)
{
    struct event_reader reader = {.source = source};
    struct problem ignored;
    while (event_reader_next(&reader, &ignored) && reader.event) {
        const Event *event = reader.event;
        if (event->kind_case == EVENT__KIND_EFFECT && event->effect->failure) {
            run.failure_tick = run.failure_tick ?: event->tick;
            run.last_failure_tick = event->tick;
        }
        if (event->kind_case != EVENT__KIND_CLASS || !event->class_->source)
            continue;
        own_code_note_class(event->class_->class_, event->class_->source);
        if (!run.main_tick && strncmp(event->class_->source, "file:", 5) == 0)
            run.main_tick = event->tick;
    }
    event_reader_free(&reader);
    return run.failure_tick;
}

/* NULL, with a better pass, if the censuses or the samples are too few, or calls are to be counted. */
static json_t *report_or_improve(struct pass *pass, const struct evidence *evidence)
{
    uint64_t tick = machine_tick();
    uint64_t onset =
        pass->zooms < MOST_ZOOMS && stretch_of(pass) > MILESTONE_LIMIT ? diagnosis_late_onset(evidence) : 0;
    if (onset) {
        pass->first_tick = onset;
        pass->expected_tick = tick;
        pass->zooms++;
        return NULL;
    }
    struct diagnosis diagnosis;
    diagnosis_create(&diagnosis, evidence);
    bool needs_probes = probed_ticks(pass) < stretch_of(pass) && diagnosis_needs_more_probes(&diagnosis);
    bool needs_calls = !run.seen.calls.chosen.count && diagnosis_choose_calls(&diagnosis);
    pass->probes_all |= needs_probes;
    json_t *report = NULL;
    if (!needs_probes && !needs_calls) {
        if (evidence->trial)
            age_objects();
        report = diagnosis_report(&diagnosis);
        json_object_set_new(report, "tick", json_integer(tick));
        json_object_set_new(report, "runs_out_later", json_boolean(run.last_failure_tick > tick));
    }
    diagnosis_free(&diagnosis);
    return report;
}

static struct more_heap bound_trial(struct more_heap trial, uint64_t limit_bytes)
{
    trial.requested_bytes = run.requested_bytes;
    trial.reuse = &run.seen.reuse;
    trial.most_ticks_at_rest = trial.most_ticks;
    if (trial.most_heap_bytes == TRIAL_DEFAULT)
        trial.most_heap_bytes = limit_bytes * TRIAL_HEAP_FACTOR;
    if (trial.most_ticks == TRIAL_DEFAULT) {
        trial.most_ticks = MAX(machine_tick() / 2, (uint64_t)LEAST_TRIAL_TICKS);
        trial.most_ticks_at_rest = MAX(machine_tick(), (uint64_t)LEAST_TRIAL_TICKS) * TRIAL_REST_FACTOR;
    }
    return trial;
}

/* As report_or_improve. */
static json_t *diagnose(struct pass *pass, const struct more_heap *asked)
{
    struct heap_graph graph;
    struct ownership ownership;
    take_census(&graph, &ownership);
    struct evidence evidence = {
        &ownership, &run.history, .limit_bytes = heap_statistics().limit_bytes, .seen = &run.seen,
        .run_on = pass->goal.kind == INSTANT_END || run.stops_at_error ? NULL : run_on_for_reads};
    native_ledger_settle_pools(&run.seen.ledger);
    LOCAL_TEXT(message);
    jref error = current_thread->exception;
    if (run.is_exhausted || is_instance(error, SYMBOL("java/lang/OutOfMemoryError"))) {
        jref text = run.is_exhausted ? 0 : object_peek_ref(error, LIBRARY_FIELD(throwable_message));
        evidence.message = run.is_exhausted ? heap_exhaustion_message() : text ? string_to_utf8(text, &message) : NULL;
        evidence.area = diagnosis_area(evidence.message);
        evidence.thread = machine_graph_current_thread();
        evidence.requested_bytes =
            evidence.message && strcmp(evidence.message, heap_exhaustion_message()) == 0 ? run.requested_bytes : 0;
    }
    struct more_heap trial = bound_trial(*asked, evidence.limit_bytes);
    if (run.is_exhausted && !heap_follows_script() && asked->most_heap_bytes)
        evidence.trial = &trial;
    json_t *report = report_or_improve(pass, &evidence);
    ownership_free(&ownership);
    graph_free(&graph);
    return report;
}

enum replay_outcome investigation_run(struct replayer *replayer, const struct instant *at, struct more_heap *trial,
                                      json_t **report)
{
    const struct recording *recording = trial->recording = replayer_recording(replayer);
    struct pass pass = {.goal = at ? *at : (struct instant){.kind = INSTANT_END, .tick = REPLAY_TO_THE_END}};
    run.replayer = replayer;
    run.stops_at_error = !at;
    run.seen.cut_tick = window_first_tick(recording->summary);
    pass.expected_tick = at                 ? MIN(at->tick, recording->summary->ticks)
                         : run.failure_tick ? run.failure_tick
                                            : recording->summary->ticks;
    for (*report = NULL; !*report;) {
        if (!pass.zooms)
            pass.first_tick = run.seen.cut_tick ?: run.main_tick < pass.expected_tick ? run.main_tick : 0;
        enum replay_outcome outcome = make_pass(&pass);
        bool is_found = seeking_found(&(uint64_t){0});
        if ((outcome != REPLAY_PAUSED && outcome != REPLAY_SAME) || (pass.goal.kind == INSTANT_THROW && !is_found))
            return outcome;
        bool has_run_out = run.is_exhausted || run.has_failed;
        uint64_t tick = is_found ? seeking_found_tick() : machine_tick();
        if (is_found && at && is_instance(current_thread->exception, SYMBOL("java/lang/StackOverflowError")) &&
            thread_has_frames(current_thread))
            run.overflow = recursion_report();
        if (run.overflow && !has_run_out) {
            *report = run.overflow;
        } else if (is_found && pass.goal.kind == INSTANT_END && !thread_has_frames(current_thread) &&
                   current_thread->exception) {
            /* The main thread died of another exception, and its variables are gone. */
            pass.goal = (struct instant){.kind = INSTANT_TICK, .tick = tick - 1};
            pass.expected_tick = tick - 1;
        } else if (run.seen.milestone_count <= MILESTONE_LIMIT - MILESTONES_A_CENSUS && tick < pass.expected_tick) {
            pass.expected_tick = tick;
        } else {
            *report = diagnose(&pass, trial);
        }
    }
    return REPLAY_PAUSED;
}
