/* Runs a program on from its OutOfMemoryError, and watches a sample of the suspect's objects. */
#include "analysis/oom/more_heap.h"

#include "analysis/heap/machine_graph.h"
#include "analysis/oom/object_tracker.h"
#include "replay/seeded_scheduler.h"
#include "replay/snapshots/seeking.h"
#include "replay/worlds/simulated/class_host.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/control/heap.h"
#include "vm/gc/flags.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/probes.h"
#include "vm/machine.h"

#include <stdio.h>
#include <sys/param.h>

enum {
    WITNESSES = 1024,
    /* Of an -Xmx, so many sixteenths can be filled under the default collector, and a single object can take two
       thirds. */
    USABLE_SIXTEENTHS = 15,
    FIRST_LOOK_TICKS = 1 << 16,
    /* Looks come ever less often, since each is a collection. */
    LOOK_SPACING_PERCENT = 50,
    /* A heap with less room than one part in so many counts as full: filling the rest takes very many collections. */
    ROOM_SHARE = 10,
    AT_REST_SHARE = 256, /* a heap that grows by less from look to look is at rest */
    LEVEL_SHARE = 32,    /* and one that has grown by less is still at its level */
    /* An array that doubles leaves the heap level until the run is twice as long. */
    LEVEL_PERCENT = 250,
    FEWEST_REPLACED = 64,
    LIBRARY_READS_TICKS = 16 << 20, /* afterwards only the reads of the user's code are probed, which are far fewer */
};

struct sampled_object {
    jref object;
    uint64_t bytes; /* that it stands for */
};

static struct {
    struct observer observer;
    struct object_tracker witnesses;
    struct seeded_scheduler scheduler;
    struct reuse *reuse;
    uint64_t watched_bytes, surviving_bytes, live_at_failure, most_live;
    uint64_t witness_count, level_bytes, level_tick;
    size_t requested_bytes; /* of the allocation that waits, or 0 */
    bool is_released, is_crowded, is_ending, awaits_granted_object;
} run;

static void watch(jref object, uint64_t bytes)
{
    ((struct sampled_object *)object_tracker_add(&run.witnesses, object))->bytes = bytes;
    run.witness_count++;
    run.watched_bytes += bytes;
    run.surviving_bytes += bytes;
}

static void on_sifted(struct object_tracker *tracker, void *record, bool survives)
{
    (void)tracker;
    run.surviving_bytes -= survives ? 0 : ((struct sampled_object *)record)->bytes;
}

/* An array that is copied into a larger one dies too, so the heap must also have become emptier. */
static bool is_released_at(uint64_t live)
{
    return run.watched_bytes && run.surviving_bytes <= run.watched_bytes / 4 &&
           (live + run.watched_bytes / 2 <= run.live_at_failure || live <= run.most_live / 2);
}

/* A bounded cache never gives its memory back, but it lets go of the objects that it had, and stays at one size. */
static bool has_levelled_off(uint64_t live)
{
    if (live > run.level_bytes + run.level_bytes / LEVEL_SHARE) {
        run.level_bytes = live;
        run.level_tick = machine_tick();
    }
    return run.witness_count >= FEWEST_REPLACED && run.surviving_bytes <= run.watched_bytes / 4 &&
           machine_tick() / LEVEL_PERCENT >= run.level_tick / 100;
}

static void on_collected(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    run.most_live = MAX(run.most_live, event->after_bytes);
    run.is_released |= is_released_at(event->after_bytes);
    run.is_crowded = event->after_bytes > event->capacity_bytes - event->capacity_bytes / ROOM_SHARE;
    if (run.is_released || run.is_crowded)
        machine_pause_at(0);
}

static void on_allocated(struct observer *observer, jref object)
{
    (void)observer;
    if (run.awaits_granted_object) {
        watch(object, object_size(object));
        run.live_at_failure += run.watched_bytes;
    }
    run.awaits_granted_object = false;
}

static void on_exhausted(struct observer *observer, size_t bytes)
{
    (void)observer;
    run.requested_bytes = bytes;
    seeking_pause_here();
}

static void on_ending(struct observer *observer, bool by_exit)
{
    (void)observer;
    bool must_wait = false;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        must_wait |= !thread->daemon && thread != current_thread;
    run.is_ending = by_exit || !must_wait || exception_pending();
    /* Even if other threads go on, they may all end before the next look. */
    seeking_pause_here();
}

/* Returns the end of the highest object. */
static uintptr_t choose_witnesses(const struct ownership *ownership, const struct suspects *suspects,
                                  const struct suspect *suspect)
{
    const struct heap_graph *graph = ownership->graph;
    uint64_t step = suspect ? suspect->amount / WITNESSES + 1 : 0, gathered = 0;
    uintptr_t top = 0;
    GRAPH_EACH_OBJECT (object, graph) {
        top = MAX(top, (uintptr_t)graph_data(graph, object) + graph_bytes(graph, object));
        if (suspect && suspect_holds(suspects, suspect, ownership, object) &&
            (gathered += graph_bytes(graph, object)) >= step) {
            watch(machine_graph_reference(graph, object), gathered);
            gathered = 0;
        }
    }
    run.awaits_granted_object = !suspect;
    run.most_live = run.live_at_failure = suspects->total;
    return top;
}

static bool is_reuse(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                     struct method *callee)
{
    (void)kind;
    (void)callee;
    return reuse_wants(run.reuse, method, offset, field);
}

static void probe_reads(bool ignores_library)
{
    run.reuse->ignores_library = ignores_library;
    probe_select(PROBE_READ, is_reuse);
}

/* The clocks go on from their last recorded readings. */
static void enter_simulated_world(const struct more_heap *trial)
{
    int64_t wall = (int64_t)trial->recording->launch->started_millis * 1000000, steady = 0;
    struct event_reader reader = {.source = trial->source};
    struct problem ignored;
    while (event_reader_next(&reader, &ignored) && reader.event && reader.event->tick <= machine_tick()) {
        const WorldEvent *call = reader.event->kind_case == EVENT__KIND_WORLD ? reader.event->world : NULL;
        wall = call && call->operation == WORLD_wall_clock ? call->result : wall;
        steady = call && call->operation == WORLD_steady_clock ? call->result : steady;
    }
    event_reader_free(&reader);
    run.scheduler = seeded_scheduler(trial->recording->launch->seed);
    run.observer = (struct observer){.collected = on_collected,
                                     .allocated = on_allocated,
                                     .exhausted = on_exhausted,
                                     .ending = on_ending,
                                     .next = &run.witnesses.observer};
    run.reuse = trial->reuse;
    run.reuse->observer.next = &run.observer;
    machine_attach(simulated_world(&(struct simulated_options){.host = trial->host, .reopen = class_host_open_path}),
                   &run.scheduler.scheduler, &run.reuse->observer);
    simulated_begin(wall, steady);
    probe_reads(false);
}

static bool grant(struct more_heap *trial, uintptr_t top)
{
    uint64_t bytes = 2 * trial->heap_bytes;
    while (bytes / 3 * 2 < run.requested_bytes)
        bytes *= 2;
    bytes = MIN(bytes, MIN(trial->most_heap_bytes, HEAP_LIMIT_BYTES));
    if (bytes / 16 * USABLE_SIXTEENTHS <= trial->heap_bytes || bytes / 3 * 2 < run.requested_bytes)
        return false;
    trial->heap_bytes = bytes;
    heap_enlarge(bytes / 16 * USABLE_SIXTEENTHS, top);
    run.requested_bytes = 0;
    return true;
}

/* A machine that was abandoned can no longer collect, but its heap can be traced. */
static bool has_released_unnoticed(void)
{
    struct heap_graph graph;
    machine_graph_build(&graph);
    uint64_t live = 0;
    GRAPH_EACH_OBJECT (object, &graph)
        live += graph_is_live(&graph, object) ? graph_bytes(&graph, object) : 0;
    BUFFER_EACH (struct sampled_object, witness, &run.witnesses.records)
        run.surviving_bytes -= graph_is_live(&graph, machine_graph_find(&graph, witness->object)) ? 0 : witness->bytes;
    graph_free(&graph);
    return is_released_at(live);
}

static enum more_heap_outcome explain_stop(struct more_heap *trial, enum machine_outcome outcome)
{
    if (outcome == MACHINE_EXITED)
        return TRIAL_FINISHED;
    if (outcome == MACHINE_ABANDONED && has_released_unnoticed())
        return TRIAL_RELEASED;
    const char *refusal = outcome == MACHINE_ABANDONED ? simulated_refusal() : NULL;
    snprintf(trial->reason, sizeof trial->reason, "%s", refusal ? refusal : machine_message());
    return refusal ? TRIAL_NEEDS_INPUT : TRIAL_FAILED;
}

static enum more_heap_outcome run_on(struct more_heap *trial, uintptr_t top)
{
    uint64_t start = machine_tick(), end = start + MIN(trial->most_ticks, INT64_MAX - start),
             look = start + FIRST_LOOK_TICKS;
    uint64_t last_end = start + MIN(trial->most_ticks_at_rest, INT64_MAX - start), live_before = 0;
    while (!run.requested_bytes || grant(trial, top)) {
        machine_pause_at(MIN(look, end));
        enum machine_outcome outcome = machine_run();
        trial->ticks = machine_tick() - start;
        if (run.is_released)
            return TRIAL_RELEASED;
        if (outcome != MACHINE_PAUSED)
            return explain_stop(trial, outcome);
        if (trial->ticks > LIBRARY_READS_TICKS && !run.reuse->ignores_library)
            probe_reads(true);
        if (run.requested_bytes)
            continue;
        /* What an uncaught exception has unwound was not released by the program. */
        if (run.is_ending && exception_pending()) {
            snprintf(trial->reason, sizeof trial->reason, "the main thread throws %s",
                     class_external_name(class_of(current_thread->exception)));
            return TRIAL_FAILED;
        }
        heap_collect_explicitly();
        uint64_t live = heap_statistics().heap.used;
        if (machine_tick() >= end && !run.is_crowded && live <= live_before + live_before / AT_REST_SHARE)
            end = MIN(last_end, end + trial->ticks * LOOK_SPACING_PERCENT / 100);
        live_before = live;
        if (has_levelled_off(live) && !run.is_released && !run.is_crowded)
            return TRIAL_STEADY;
        if (run.is_released || run.is_ending || machine_tick() >= end)
            return run.is_released ? TRIAL_RELEASED : run.is_ending ? TRIAL_FINISHED : TRIAL_TICK_BOUND;
        run.requested_bytes = run.is_crowded;
        /* A collection takes about as long as a tick for each live byte. */
        look = machine_tick() + MAX(trial->ticks * LOOK_SPACING_PERCENT / 100, run.most_live);
        /* The last two looks show whether it is at rest. */
        uint64_t last_but_one = end - (end - start) / 8;
        look = machine_tick() < last_but_one ? MIN(look, last_but_one) : look;
    }
    return TRIAL_HEAP_BOUND;
}

void more_heap_try(struct more_heap *trial, const struct ownership *ownership, const struct suspects *suspects,
                   const struct suspect *suspect)
{
    object_tracker_create(&run.witnesses, sizeof(struct sampled_object), false);
    run.witnesses.sifted = on_sifted;
    run.requested_bytes = trial->requested_bytes;
    trial->heap_bytes = heap_statistics().limit_bytes;
    uintptr_t top = choose_witnesses(ownership, suspects, suspect);
    enter_simulated_world(trial);
    trial->outcome = run_on(trial, top);
    object_tracker_clear(&run.witnesses);
}
