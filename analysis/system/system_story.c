/* Each recording keeps the report, with the node and the life that it is of. */
#include "analysis/system/system_story.h"

#include "analysis/hunt/stored_plan.h"
#include "analysis/system/node.h"
#include "analysis/system/stored_faults.h"
#include "base/buffer_items.h"
#include "base/printable.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct narrator {
    struct fleet_director directing;
    json_t *story, *faults, *lives, *thread_names;
    char *deed, *frames; /* of the last moment */
};

struct recording_director {
    struct fleet_director directing;
    const char *group;
    json_t *report, *plan;
    struct buffer processes;
};

static json_t *seconds_json(int64_t nanos)
{
    return json_real((double)(nanos - nanos % 1000) / 1e9);
}

static json_t *life_name(const char *group, const struct system *system, uint32_t node, uint32_t life)
{
    return json_sprintf("%s-%s-%u", group, system->nodes[node].name, life);
}

static void print_time(FILE *stream, int64_t nanos)
{
    fprintf(stream, nanos < 1000000000 ? "%.3g ms" : "%.3g s", (double)nanos / (nanos < 1000000000 ? 1e6 : 1e9));
}

static void print_nodes(FILE *stream, const struct system *system, uint32_t set)
{
    for (uint32_t left = set; left; left &= left - 1)
        fprintf(stream, "%s%s",
                left == set         ? ""
                : left & (left - 1) ? ", "
                                    : " and ",
                system->nodes[__builtin_ctz(left)].name);
}

static json_t *thread_name(const struct narrator *narrator, uint64_t key, json_t *name)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIx64, key);
    if (name)
        json_object_set_new(narrator->thread_names, text, name);
    return json_object_get(narrator->thread_names, text);
}

static void print_fault(FILE *stream, const struct narrator *narrator, const struct system *system,
                        const struct system_fault *fault)
{
    static const char *const wordings[] = {[FAULT_PAUSE] = "pause of",
                                           [FAULT_KILL] = "kill of",
                                           [FAULT_POWER] = "power cut on",
                                           [FAULT_DISK_FULL] = "full disk on",
                                           [FAULT_IO_ERROR] = "I/O errors on"};
    const char *target = system->nodes[fault->target].name, *peer = system->nodes[fault->moment.peer].name;
    if (fault->kind == FAULT_RESET) {
        fprintf(stream,
                !fault->moment.endpoint ? "loss of a datagram from %s to %s"
                                        : "reset of the connection between %s and %s",
                target, peer);
        return;
    }
    if (fault->kind == FAULT_SKEW) {
        fprintf(stream, "clock of %s set %s by ", target, fault->nanos < 0 ? "back" : "forward");
        print_time(stream, llabs(fault->nanos));
        return;
    }
    if (fault->kind == FAULT_DELAY) {
        fprintf(stream, "delay from %s to %s", target, peer);
    } else if (fault->kind == FAULT_STALL) {
        fprintf(stream, "stall of thread \"%s\" in %s",
                json_string_value(thread_name(narrator, fault->argument, NULL)) ?: "", target);
    } else if (fault->kind == FAULT_PARTITION) {
        fputs(fault->argument ? "one-way partition from " : "partition of ", stream);
        print_nodes(stream, system, fault->senders);
        fputs(fault->argument ? " to " : " from ", stream);
        print_nodes(stream, system, fault->receivers);
    } else {
        fprintf(stream, "%s %s", wordings[fault->kind], target);
    }
    fputs(" for ", stream);
    print_time(stream, fault->nanos);
}

static json_t *frames_json(const char *frames)
{
    json_t *array = json_array();
    for (const char *end; *frames; frames = end + (*end == '\t')) {
        end = strchrnul(frames, '\t');
        json_array_append_new(array, printable_json_bytes(frames, (size_t)(end - frames)));
    }
    return array;
}

static json_t *add_step(struct narrator *narrator, const struct system_run *run, uint32_t node, const char *kind,
                        const char *text)
{
    json_t *step =
        json_pack("{so ss si ss so}", "seconds", seconds_json(run->now), "node", run->system->nodes[node].name, "life",
                  (int)run->nodes[node].life, "kind", kind, "text", printable_json(text));
    json_array_append_new(narrator->story, step);
    return step;
}

static void tell_fault(struct narrator *narrator, const struct system_run *run, const struct system_fault *fault,
                       const char *lost)
{
    const struct system *system = run->system;
    uint32_t witness = fault->moment.node;
    char *text;
    size_t length;
    FILE *stream = problem_require_memory(open_memstream(&text, &length));
    print_fault(stream, narrator, system, fault);
    bool is_own = witness == fault->target && fault->kind != FAULT_RESET && fault->kind != FAULT_PARTITION &&
                  fault->kind != FAULT_DELAY;
    fprintf(stream, " after %s %s", is_own ? "it" : system->nodes[witness].name, narrator->deed);
    if (*lost)
        fprintf(stream, "; not yet synced, and so lost: %s", lost);
    else if (fault->kind == FAULT_RESET && fault->moment.endpoint)
        fputs(fault->argument ? "; what was under way arrived" : "; what was under way was lost", stream);
    fclose(stream);
    json_t *step = add_step(narrator, run, fault->target, fault_spelling(fault->kind), text);
    free(text);
    json_object_update_new(step,
                           json_pack("{so s{ss si sI so}}", "lasts_seconds", seconds_json(fault->nanos), "after",
                                     "node", system->nodes[witness].name, "life", (int)run->nodes[witness].life, "tick",
                                     (json_int_t)run->nodes[witness].tick, "stack", frames_json(narrator->frames)));
    json_array_append(narrator->faults, step);
}

static void note_moment(struct narrator *narrator, const struct happening *happening)
{
    free(narrator->deed);
    char *rest = problem_require_memory(strdup(happening->text));
    narrator->deed = strsep(&rest, "\n");
    narrator->frames = strsep(&rest, "\n");
    thread_name(narrator, happening->moment->thread, printable_json(strsep(&rest, "\n")));
}

static void narrate(struct director *director, const struct system_run *run, const struct happening *happening)
{
    struct narrator *narrator = (struct narrator *)director;
    uint32_t node = happening->node;
    char text[128];
    if (happening->kind == HAPPENED_MOMENT) {
        note_moment(narrator, happening);
    } else if (happening->kind == HAPPENED_FAULT) {
        tell_fault(narrator, run, happening->fault, happening->text);
    } else if (happening->kind == HAPPENED_EXIT) {
        snprintf(text, sizeof text, "%s exited", run->system->nodes[node].name);
        add_step(narrator, run, node, "exit", text);
    } else {
        json_array_append_new(narrator->lives, json_pack("[ii]", (int)node, (int)run->nodes[node].life));
        snprintf(text, sizeof text, "%s started again", run->system->nodes[node].name);
        if (run->nodes[node].life > 1)
            add_step(narrator, run, node, "start", text);
    }
}

static bool is_as_found(const struct system_hunt *hunt, const struct system_run *run, struct problem *problem)
{
    return run->verdict.kind == hunt->verdict.kind ||
           problem_set(problem, "a trial's outcome was \"%s\", but \"%s\" when it was run again to be recorded: %s",
                       verdict_kind_name(hunt->verdict.kind), verdict_kind_name(run->verdict.kind),
                       *run->verdict.message ? run->verdict.message : "did a file that the system reads change?");
}

static bool tell(struct system_hunt *hunt, const char *group, json_t *report, struct problem *problem)
{
    const struct system *system = hunt->system;
    struct narrator narrator = {fleet_director(&hunt->fleet), json_array(), json_array(), json_array(),
                                .thread_names = json_object()};
    narrator.directing.director.hear = narrate;
    narrator.directing.director.tells = true;
    struct system_run run;
    fleet_follow(&narrator.directing, &hunt->plan, &run);
    json_t *failure = json_sprintf("%s failed: ", system->nodes[run.culprit].name), *recordings = json_array(), *life;
    char text[sizeof run.verdict.message + 128];
    snprintf(text, sizeof text, "%s%s", json_string_value(failure), run.verdict.message);
    json_decref(failure);
    add_step(&narrator, &run, run.culprit, "failure", text);
    size_t index;
    json_array_foreach(narrator.lives, index, life)
    {
        json_array_append_new(recordings,
                              life_name(group, system, (uint32_t)json_integer_value(json_array_get(life, 0)),
                                        (uint32_t)json_integer_value(json_array_get(life, 1))));
    }
    json_object_update_new(
        report,
        json_pack("{s{ss so ss so so} sb sb sb so so ss so}", "failure", "kind", verdict_kind_name(run.verdict.kind),
                  "message", printable_json(run.verdict.message), "node", system->nodes[run.culprit].name, "recording",
                  life_name(group, system, run.culprit, run.nodes[run.culprit].life), "last_output",
                  printable_json_bytes(run.last_output.data ?: (uint8_t *)"", run.last_output.length), "fails_plainly",
                  hunt->fails_plainly, "needs_schedule", hunt->plan.seed != 0, "shrunk_in_part",
                  hunt->is_shrunk_in_part, "faults", narrator.faults, "story", narrator.story, "group", group,
                  "recordings", recordings));
    bool is_same = is_as_found(hunt, &run, problem);
    json_decref(narrator.lives);
    json_decref(narrator.thread_names);
    free(narrator.deed);
    buffer_free(&narrator.directing.director.plan.faults);
    system_run_free(&run);
    return is_same;
}

static int boot_under_recorder(struct director *director, uint32_t node, uint32_t life, struct problem *problem)
{
    struct recording_director *recording = (struct recording_director *)director;
    const struct fleet *fleet = recording->directing.fleet;
    json_t *name = life_name(recording->group, fleet->system, node, life);
    json_t *own = json_pack("{ss si}", "node", fleet->system->nodes[node].name, "life", (int)life);
    json_object_update(own, recording->report);
    json_object_set(own, STORED_PLAN_FIELD, recording->plan);
    char *finding = problem_require_memory(json_dumps(own, JSON_COMPACT));
    pid_t process;
    int channel = node_spawn(&(struct node_options){fleet->system, node, fleet->prelinks[node], fleet->store,
                                                    json_string_value(name), recording->group, finding},
                             &process, problem);
    free(finding);
    json_decref(own);
    json_decref(name);
    if (channel < 0)
        return -1;
    BUFFER_PUSH(&recording->processes, pid_t, process);
    if (fleet_await_boot(fleet->system, node, channel, problem))
        return channel;
    close(channel);
    return -1;
}

static bool record(struct system_hunt *hunt, const char *group, json_t *report, struct problem *problem)
{
    struct recording_director recording = {fleet_director(&hunt->fleet), group, report,
                                           .plan = stored_faults_json(hunt->system, &hunt->plan, hunt->rules)};
    recording.directing.director.boot = boot_under_recorder;
    recording.directing.director.tells = true;
    struct system_run run;
    fleet_follow(&recording.directing, &hunt->plan, &run);
    bool is_whole = is_as_found(hunt, &run, problem);
    system_run_free(&run);
    BUFFER_EACH (const pid_t, process, &recording.processes) {
        int ending = 0;
        TEMP_FAILURE_RETRY(waitpid(*process, &ending, 0));
        is_whole = is_whole && (ending == 0 || problem_set(problem, "the run could not be stored whole"));
    }
    json_decref(recording.plan);
    buffer_free(&recording.processes);
    buffer_free(&recording.directing.director.plan.faults);
    return is_whole;
}

json_t *system_story_report(struct system_hunt *hunt, const char *group, struct problem *problem)
{
    const struct system_counts *counts = &hunt->counts;
    json_t *tried = json_object();
    for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (hunt->system->faults >> kind & 1)
            json_object_set_new(tried, fault_spelling(kind), json_integer((json_int_t)counts->faults[kind]));
    json_t *report = json_pack("{sb sI sI sf sf so sI so sn s[] s[] sn s[]}", "found", hunt->is_found, "seed",
                               (json_int_t)hunt->seed, "trials", (json_int_t)counts->trials, "seconds",
                               hunt->spent_seconds, "simulated_seconds", counts->simulated_seconds, "faults_tried",
                               tried, "unsupported_trials", (json_int_t)counts->unsupported, "unsupported",
                               printable_json(counts->unsupported ? hunt->unsupported : NULL), "failure", "faults",
                               "story", "group", "recordings");
    if (hunt->has_rerun)
        json_object_set_new(report, "rerun",
                            json_pack("{sb sI sI}", "failed", hunt->has_rerun_failed, "choices",
                                      (json_int_t)BUFFER_COUNT(&hunt->rerun->faults, struct system_fault), "made",
                                      (json_int_t)hunt->rerun_strikes));
    hunt->fleet.is_over = NULL;
    if (!hunt->is_found || (tell(hunt, group, report, problem) && record(hunt, group, report, problem)))
        return report;
    json_decref(report);
    return NULL;
}
