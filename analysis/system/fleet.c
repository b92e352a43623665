/* Snapshots are processes that wait for orders, and a trial is their copies. */
#include "analysis/system/fleet.h"

#include "analysis/system/aiming.h"
#include "analysis/system/node.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct buffer waiting; /* the faults of the plan that is followed */

bool fleet_await_boot(const struct system *system, uint32_t node, int channel, struct problem *problem)
{
    static struct envelope report;
    const char *name = system->nodes[node].name;
    if (!channel_receive(channel, &report))
        return problem_set(problem, "%s cannot start", name);
    if (report.message.kind == REPORT_READY)
        return true;
    if (report.message.kind == REPORT_FAILED)
        return problem_set(problem, "%s cannot start: %s", name, ((const struct verdict *)report.body.data)->message);
    report.text.length -= report.text.length && report.text.data[report.text.length - 1] == '\n';
    return problem_set(problem, "%s ended before it came to any class of the program: %s", name,
                       envelope_text(&report));
}

bool fleet_boot(struct fleet *fleet, struct problem *problem)
{
    bool is_whole = true;
    for (uint32_t i = 0; i < fleet->system->count; i++) {
        struct node_options spawning = {fleet->system, i, fleet->prelinks[i], .store = fleet->store};
        fleet->processes[i] = 0;
        fleet->booted[i] = is_whole ? node_spawn(&spawning, &fleet->processes[i], problem) : -1;
        is_whole = fleet->booted[i] >= 0;
    }
    for (uint32_t i = 0; is_whole && i < fleet->system->count; i++)
        is_whole = fleet_await_boot(fleet->system, i, fleet->booted[i], problem);
    return is_whole;
}

static int copy_booted(struct director *director, uint32_t node, uint32_t life, struct problem *problem)
{
    (void)life;
    int channel = channel_fork(((struct fleet_director *)director)->fleet->booted[node]);
    if (channel < 0)
        problem_set(problem, "its process cannot be copied: %s", strerror(errno));
    return channel;
}

struct fleet_director fleet_director(struct fleet *fleet)
{
    return (struct fleet_director){{copy_booted, .is_over = fleet->is_over, .patience_nanos = fleet->patience_nanos,
                                    .max_ticks = fleet->max_ticks},
                                   fleet};
}

void fleet_take_snapshot(struct fleet *fleet)
{
    struct fleet_director directing = fleet_director(fleet);
    directing.director.stops_when_up = true;
    system_run_begin(&fleet->snapshot, fleet->system);
    system_run_on(&fleet->snapshot, &directing.director);
    fleet->has_snapshot = !fleet->snapshot.has_ended;
    if (!fleet->has_snapshot)
        system_run_free(&fleet->snapshot);
}

bool fleet_copy(struct fleet *into, const struct fleet *from)
{
    *into = *from;
    bool is_whole = !from->has_snapshot || system_run_copy(&into->snapshot, &from->snapshot);
    for (uint32_t i = 0; i < from->system->count; i++) {
        into->processes[i] = 0;
        is_whole &= (into->booted[i] = channel_fork(from->booted[i])) >= 0;
    }
    return is_whole;
}

void fleet_free(struct fleet *fleet)
{
    if (fleet->has_snapshot)
        system_run_free(&fleet->snapshot);
    fleet->has_snapshot = false;
    for (uint32_t i = 0; i < fleet->system->count; i++)
        if (fleet->booted[i] >= 0)
            close(fleet->booted[i]);
    for (uint32_t i = 0; i < fleet->system->count; i++)
        if (fleet->processes[i] > 0)
            TEMP_FAILURE_RETRY(waitpid(fleet->processes[i], NULL, 0));
}

void fleet_run(struct fleet_director *directing, struct system_run *run)
{
    struct director *director = &directing->director;
    director->plan.faults.length = 0;
    /* A story begins at the beginning. */
    if (!director->plan.is_late || !directing->fleet->has_snapshot || director->tells) {
        system_run_begin(run, directing->fleet->system);
    } else if (!system_run_copy(run, &directing->fleet->snapshot)) {
        run->has_ended = true;
        run->verdict = verdict_of(VERDICT_UNSUPPORTED, 0, "its process cannot be copied");
    }
    system_run_on(run, director);
}

static bool strike_as_planned(struct director *director, const struct system_run *run, const struct node_moment *moment,
                              struct system_fault *fault)
{
    (void)director;
    return aiming_follow(&waiting, run, moment, fault);
}

void fleet_follow(struct fleet_director *directing, const struct fault_plan *plan, struct system_run *run)
{
    waiting.length = 0;
    buffer_append(&waiting, plan->faults.data, plan->faults.length);
    directing->director.plan.seed = plan->seed;
    directing->director.plan.is_late = plan->is_late;
    directing->director.strike = strike_as_planned;
    fleet_run(directing, run);
}
