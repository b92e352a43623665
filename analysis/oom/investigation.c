/* One pass over the run takes the censuses and the samples. It must guess where the run will fail, in order to space
 * them; if the guess was far off, all growth came at the very end, or the samples missed the culprit, there is another.
 */
#include "analysis/oom/investigation.h"

#include "analysis/heap/machine_graph.h"
#include "analysis/oom/diagnosis.h"
#include "analysis/oom/recursion.h"
#include "replay/snapshots/seeking.h"
#include "vm/classlib/fields.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/objects.h"
#include "vm/machine.h"

#include <string.h>
#include <sys/param.h>

enum {
    /* Probes slow a replay severalfold, so a long one has them for one part in so many. */
    PROBED_SHARE = 16,
    LEAST_PROBED_TICKS = 8 << 20,
    /* The trial's default bounds: this many times the heap, and half the run's ticks again but at least so many. */
    TRIAL_HEAP_FACTOR = 8,
    LEAST_TRIAL_TICKS = 500 << 20,
    TRIAL_REST_FACTOR = 16,
    MOST_ZOOMS = 5,
};

static struct {
    struct observer observer;
    struct provenance provenance;
    struct history history;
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

struct observer *investigation_observers(void)
{
    run.observer = (struct observer){.exhausted = on_exhausted, .thrown = on_thrown};
    provenance_create(&run.provenance, &run.observer);
    return &run.provenance.observer;
}

static void take_census(struct heap_graph *graph, struct ownership *ownership)
{
    machine_graph_build(graph);
    ownership_find(ownership, graph, &run.history.holders);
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

/* Leaves the last census to the caller. */
static enum replay_outcome make_pass(struct replayer *replayer, const struct pass *pass)
{
    enum replay_outcome outcome = seeking_rewind(replayer);
    provenance_clear(&run.provenance);
    history_free(&run.history);
    run.is_exhausted = run.has_failed = false;
    run.requested_bytes = 0;
    seeking_watch(&pass->goal);
    uint64_t stretch = stretch_of(pass);
    for (uint32_t census = 1; !has_arrived(outcome); census++) {
        run.provenance.is_late = census > CENSUS_LIMIT / 2;
        if (probed_ticks(pass) < stretch) {
            provenance_probe(false);
            outcome = seeking_run(replayer, pass->first_tick + census * stretch - probed_ticks(pass));
        }
        if (has_arrived(outcome))
            break;
        provenance_probe(true);
        outcome = seeking_run(replayer, census < CENSUS_LIMIT ? pass->first_tick + census * stretch : pass->goal.tick);
        if (has_arrived(outcome) || census == CENSUS_LIMIT)
            break;
        struct heap_graph graph;
        struct ownership ownership;
        take_census(&graph, &ownership);
        ownership_free(&ownership);
        graph_free(&graph);
    }
    return outcome;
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
        if (!run.main_tick && event->kind_case == EVENT__KIND_CLASS && event->class_->source &&
            strncmp(event->class_->source, "file:", 5) == 0)
            run.main_tick = event->tick;
    }
    event_reader_free(&reader);
    return run.failure_tick;
}

/* NULL, with a better pass, if the censuses or the samples are too few. */
static json_t *diagnose(struct pass *pass, struct more_heap *trial)
{
    struct heap_graph graph;
    struct ownership ownership;
    take_census(&graph, &ownership);
    struct evidence evidence = {&ownership, &run.history, .limit_bytes = heap_statistics().limit_bytes,
                                .provenance = &run.provenance};
    LOCAL_TEXT(message);
    jref error = current_thread->exception;
    if (run.is_exhausted || is_instance(error, SYMBOL("java/lang/OutOfMemoryError"))) {
        jref text = run.is_exhausted ? 0 : object_peek_ref(error, LIBRARY_FIELD(throwable_message));
        evidence.message = run.is_exhausted ? "Java heap space" : text ? string_to_utf8(text, &message) : NULL;
        evidence.area = diagnosis_area(evidence.message);
        evidence.thread = machine_graph_current_thread();
        evidence.requested_bytes =
            evidence.message && strcmp(evidence.message, "Java heap space") == 0 ? run.requested_bytes : 0;
    }
    uint64_t tick = machine_tick();
    if (run.is_exhausted && !heap_follows_script() && trial->most_heap_bytes) {
        evidence.trial = trial;
        trial->requested_bytes = run.requested_bytes;
        trial->most_heap_bytes =
            trial->most_heap_bytes != TRIAL_DEFAULT ? trial->most_heap_bytes : evidence.limit_bytes * TRIAL_HEAP_FACTOR;
        trial->most_ticks_at_rest = trial->most_ticks != TRIAL_DEFAULT
                                        ? trial->most_ticks
                                        : MAX(tick, (uint64_t)LEAST_TRIAL_TICKS) * TRIAL_REST_FACTOR;
        trial->most_ticks =
            trial->most_ticks != TRIAL_DEFAULT ? trial->most_ticks : MAX(tick / 2, (uint64_t)LEAST_TRIAL_TICKS);
    }
    json_t *report = NULL;
    uint64_t onset = pass->zooms < MOST_ZOOMS && stretch_of(pass) > CENSUS_LIMIT ? diagnosis_late_onset(&evidence) : 0;
    if (onset) {
        pass->first_tick = onset;
        pass->expected_tick = tick;
        pass->zooms++;
    } else if (probed_ticks(pass) < stretch_of(pass) && diagnosis_lacks_stacks(&evidence)) {
        pass->probes_all = true;
    } else {
        report = diagnosis_report(&evidence);
        json_object_set_new(report, "tick", json_integer(tick));
        json_object_set_new(report, "runs_out_later", json_boolean(run.last_failure_tick > tick));
    }
    ownership_free(&ownership);
    graph_free(&graph);
    return report;
}

enum replay_outcome investigation_run(struct replayer *replayer, const struct instant *at, struct more_heap *trial,
                                      json_t **report)
{
    const struct recording *recording = trial->recording = replayer_recording(replayer);
    struct pass pass = {.goal = at ? *at : (struct instant){.kind = INSTANT_END, .tick = REPLAY_TO_THE_END}};
    run.stops_at_error = !at;
    pass.expected_tick = at                 ? MIN(at->tick, recording->summary->ticks)
                         : run.failure_tick ? run.failure_tick
                                            : recording->summary->ticks;
    for (*report = NULL; !*report;) {
        if (!pass.zooms)
            pass.first_tick = run.main_tick < pass.expected_tick ? run.main_tick : 0;
        enum replay_outcome outcome = make_pass(replayer, &pass);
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
        } else if (run.history.count + 1 < CENSUS_LIMIT && tick < pass.expected_tick) {
            pass.expected_tick = tick;
        } else {
            *report = diagnose(&pass, trial);
        }
    }
    return REPLAY_PAUSED;
}
