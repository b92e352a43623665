/* A job is a cell that is being worked on: one trial for a replay, and for a search the limit and a series of them. */
#include "cluster/sweep/local_executor.h"

#include "base/printable.h"
#include "base/waiting.h"
#include "cluster/node.h"
#include "cluster/sweep/measurement.h"
#include "vm/gc/flags.h"

#include <math.h>
#include <poll.h>
#include <sys/param.h>

enum {
    FIRST_GUESS_BYTES = 8 << 20,
    SEARCH_PRECISION = 50,         /* a search ends when its bounds are within this part of each other */
    BYTES_BESIDE_HEAP = 192 << 20, /* classes, code, stacks and the recording's chunks */
    BYTES_FOR_A_LIMIT = 1 << 30,   /* a guess, since it is what finds out */
    FIRST_STRIDE_PERCENT = 4,
    MOST_SEARCHED_BYTES = 48 << 20,
    POLL_MILLIS = 1000,
};

struct job {
    enum { JOB_FREE, JOB_WAITING, JOB_RUNNING } state;
    size_t index;
    struct cell cell;
    uint64_t heap_bytes;            /* of its present trial; 0 for the limit */
    uint64_t too_small, sufficient; /* what a search knows; 0 until it does */
    double stride;                  /* as a share of the heap, until it knows both */
    json_t *limit;                  /* or NULL */
    struct measurement trial;
};

struct executor {
    struct result_table *results;
    const struct local_executor_options *options;
    struct cluster_node node;
    struct cell_range range;
    size_t turn;
    struct job *jobs;
    uint64_t reserved_bytes;
};

/* Side tables and a tracer's stack grow with the heap. */
static uint64_t bytes_needed(const struct job *job)
{
    return job->heap_bytes ? job->heap_bytes + job->heap_bytes / 4 + BYTES_BESIDE_HEAP : BYTES_FOR_A_LIMIT;
}

static uint64_t whole_steps(double bytes)
{
    return (uint64_t)ceil(fmin(fmax(bytes, 1), HEAP_LIMIT_BYTES) / HEAP_STEP_BYTES) * HEAP_STEP_BYTES;
}

static bool conclude(struct executor *runner, struct job *job, json_t *report, struct problem *problem)
{
    json_object_set_new(report, "node", printable_json(runner->node.name));
    json_object_set_new(report, "hardware", printable_json(runner->node.hardware));
    if (job->limit)
        json_object_update_missing_new(report, job->limit);
    job->limit = NULL;
    job->state = JOB_FREE;
    return result_table_put(runner->results, job->index, report, problem);
}

static bool take_cell(struct executor *runner, struct job *job, size_t index, struct problem *problem)
{
    const Experiment *experiment = runner->results->experiment;
    *job = (struct job){JOB_WAITING, index, cells_at(experiment, index),
                        .heap_bytes = experiment->with_limits ? 0 : FIRST_GUESS_BYTES, .stride = 1};
    if (job->cell.is_on_hotspot) {
        job->state = JOB_FREE;
        return true;
    }
    if (!cell_needs_search(&job->cell)) {
        job->heap_bytes = job->cell.heap ? whole_steps(job->cell.heap->bytes) : job->heap_bytes;
        return true;
    }
    const json_t *search = runner->results->reports[job->cell.subject_index];
    if (report_has_outcome(search, "same")) {
        job->heap_bytes = whole_steps(report_number(search, "heap_bytes") * job->cell.heap->factor);
        return true;
    }
    return conclude(runner, job,
                    json_pack("{ss ss+}", "outcome", report_text(search, "outcome"), "cause",
                              "in the search for the smallest heap: ", report_text(search, "cause")),
                    problem);
}

/* The smallest heap is sought from the most that is alive on. Returns the search's report if that is all. With
 * much alive the first guess has to do, since replays so near the edge do little but collect. */
static json_t *take_limit(const struct executor *runner, struct job *job, json_t *report)
{
    if (!cells_need_smallest_heap(runner->results->experiment))
        return report;
    job->heap_bytes = FIRST_GUESS_BYTES;
    if (report_has_outcome(report, "same")) {
        job->limit = json_incref(report);
        job->stride = FIRST_STRIDE_PERCENT / 100.0;
        job->heap_bytes = whole_steps(report_number(report, "peak_live_bytes") * (1 + job->stride));
    }
    json_decref(report);
    if (job->heap_bytes > MOST_SEARCHED_BYTES)
        return json_pack("{ss sI}", "outcome", "same", "heap_bytes", (json_int_t)job->heap_bytes);
    job->state = JOB_WAITING;
    return NULL;
}

static uint64_t next_guess(struct job *job)
{
    double small = (double)job->too_small, enough = (double)job->sufficient, stride = job->stride;
    job->stride = fmin(2 * stride, 1);
    if (small && enough)
        return whole_steps((small + enough) / 2);
    return whole_steps(small ? small * (1 + stride) : fmin(enough / (1 + stride), enough - HEAP_STEP_BYTES));
}

/* Takes ever longer strides until it has a heap that is enough and one that is not, and then halves the gap. Returns
 * the search's report if it has ended. */
static json_t *advance_search(struct job *job, json_t *report)
{
    bool served = report_has_outcome(report, "same");
    if (!served && (!report_has_outcome(report, "out-of-memory") || job->heap_bytes >= HEAP_LIMIT_BYTES))
        return report;
    json_decref(report);
    *(served ? &job->sufficient : &job->too_small) = job->heap_bytes;
    if (job->sufficient && job->sufficient - job->too_small <= MAX(HEAP_STEP_BYTES, job->sufficient / SEARCH_PRECISION))
        return json_pack("{ss sI}", "outcome", "same", "heap_bytes", (json_int_t)job->sufficient);
    job->heap_bytes = next_guess(job);
    job->state = JOB_WAITING;
    return NULL;
}

static bool finish_trial(struct executor *runner, struct job *job, bool is_late, struct problem *problem)
{
    json_t *report = measurement_finish(&job->trial, is_late);
    runner->reserved_bytes -= bytes_needed(job);
    job->state = JOB_FREE;
    /* Ctrl-C reaches the trials too, and how they end then is no result. */
    if (!waiting_may_go_on(problem)) {
        json_decref(report);
        return false;
    }
    if (!job->cell.heap)
        report = job->heap_bytes ? advance_search(job, report) : take_limit(runner, job, report);
    return !report || conclude(runner, job, report, problem);
}

/* Gives a free job the next cell, and starts a waiting one if there is memory for it or nothing else runs. */
static bool fill(struct executor *runner, struct job *job, struct problem *problem)
{
    for (; job->state == JOB_FREE && runner->turn < runner->range.end - runner->range.first; runner->turn++) {
        size_t index = cells_in_turn(runner->results->experiment, runner->range, runner->turn);
        if (!runner->results->reports[index] && !take_cell(runner, job, index, problem))
            return false;
    }
    if (job->state != JOB_WAITING ||
        (runner->reserved_bytes && runner->reserved_bytes + bytes_needed(job) > runner->node.available_bytes))
        return true;
    if (!measurement_start(&job->trial, runner->options->store_directory, runner->results->experiment, &job->cell,
                           job->heap_bytes, problem))
        return false;
    runner->reserved_bytes += bytes_needed(job);
    job->state = JOB_RUNNING;
    return true;
}

static bool await_trials(struct executor *runner, struct pollfd *outputs, struct problem *problem)
{
    size_t count = runner->options->jobs;
    for (size_t i = 0; i < count; i++)
        outputs[i] = (struct pollfd){runner->jobs[i].state == JOB_RUNNING ? runner->jobs[i].trial.child.output : -1,
                                     .events = POLLIN};
    poll(outputs, count, POLL_MILLIS);
    for (size_t i = 0; i < count; i++) {
        struct job *job = &runner->jobs[i];
        bool has_ended = outputs[i].revents && !child_read(&job->trial.child);
        bool is_late = job->state == JOB_RUNNING && !has_ended && waiting_seconds() > job->trial.deadline;
        if ((has_ended || is_late) && !finish_trial(runner, job, is_late, problem))
            return false;
    }
    return waiting_may_go_on(problem);
}

static bool run_range(struct executor *runner, struct cell_range range, struct problem *problem)
{
    size_t count = runner->options->jobs;
    struct pollfd *outputs = problem_require_memory(calloc(count, sizeof *outputs));
    runner->range = range;
    runner->turn = 0;
    bool sound = result_table_refresh(runner->results, range, problem);
    while (sound) {
        for (size_t i = 0; sound && i < count; i++)
            sound = fill(runner, &runner->jobs[i], problem);
        if (runner->options->advanced)
            runner->options->advanced(runner->results);
        if (!sound || !runner->reserved_bytes)
            break;
        sound = await_trials(runner, outputs, problem);
    }
    for (size_t i = 0; i < count; i++) {
        if (runner->jobs[i].state == JOB_RUNNING)
            json_decref(measurement_finish(&runner->jobs[i].trial, true));
        json_decref(runner->jobs[i].limit);
    }
    free(outputs);
    return sound;
}

bool local_executor_run(struct result_table *results, struct cell_range range,
                        const struct local_executor_options *options, struct problem *problem)
{
    if (range.first == range.end)
        return true;
    struct executor runner = {results, options, node_describe(),
                              .jobs = problem_require_memory(calloc(options->jobs, sizeof(struct job)))};
    struct cell_range searches = cells_searches(results->experiment);
    if (searches.end && !results->experiment->n_added)
        searches = (struct cell_range){cells_at(results->experiment, range.first).subject_index,
                                       cells_at(results->experiment, range.end - 1).subject_index + 1};
    bool done = run_range(&runner, searches, problem) && run_range(&runner, range, problem);
    free(runner.jobs);
    return done;
}
