/* The tasks are served from a scratch store, so they cannot read the user's, and only their finds get into it.
 */
#include "cli/hunt/slurm_hunt.h"

#include "analysis/hunt/finding.h"
#include "analysis/hunt/junit.h"
#include "base/scratch_directory.h"
#include "base/waiting.h"
#include "cli/cluster/dispatching.h"
#include "cli/hunt/hunt_options.h"
#include "cli/hunt/shipping.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "cluster/hunt_task.h"
#include "cluster/network/transfer.h"
#include "store/copying.h"

#include <sodium.h>
#include <string.h>
#include <sys/param.h>

enum { DEFAULT_TASKS = 8 };

/* These are not passed on as they are: each task has its own, or they are this process's business. */
static const flag_set own_flags = FLAG(name) | FLAG(model) | FLAG(passing) | FLAG(trials) | FLAG(hunt_jobs) |
                                  FLAG(hunt_seed) | FLAG(slurm) | FLAG(sbatch) | FLAG(sweep_listen) | FLAG(ship) |
                                  FLAG(json) | FLAG(store);

struct slurm_hunt {
    const struct invocation *invocation;
    const struct hunt_options *hunting;
    struct peer keeper;
    struct blob_id id;
    size_t tasks, reported;
    json_t *reports[SLURM_TASK_LIMIT];
    const json_t *chosen; /* the one that found a failure, or else any */
};

static bool load_shipment(const struct slurm_hunt *self, struct shipment *shipment, struct problem *problem)
{
    const struct given_flag *first = self->invocation->given, *end = first + self->invocation->given_count;
    hunt_options_add_given(&shipment->words, self->invocation, ~own_flags);
    const struct machine_launch *launch = &self->hunting->stage.launch;
    /* From there on, the words are what --junit stands for. */
    size_t count = 0;
    while (count < launch->argument_count && strcmp(launch->arguments[count], JUNIT_RUNNER_OPTION) != 0)
        count++;
    if (!shipping_add_program(shipment, launch->arguments, count, problem))
        return false;
    for (const struct given_flag *given = first; given < end; given++)
        if (given->flag == FLAG_ship && !shipping_add_file(shipment, given->value, problem))
            return false;
    return shipping_add_input(shipment, problem) && file_bundle_finish(&shipment->bundle, problem);
}

static bool define(struct slurm_hunt *self, struct problem *problem)
{
    struct shipment shipment = {.bundle.store = self->keeper.store};
    bool defined = load_shipment(self, &shipment, problem);
    if (defined) {
        Hunt hunt = HUNT__INIT;
        hunt.words = (char **)shipment.words.items;
        hunt.n_words = shipment.words.count;
        hunt.directory = shipment.directory;
        hunt.java_home = (char *)shipment.java_home;
        hunt.input = (char *)shipment.input;
        hunt.pieces = wire_bytes(buffer_span(&shipment.bundle.pieces));
        hunt.seed = self->hunting->seed;
        hunt.trials = self->invocation->flags[FLAG_trials] ? self->hunting->trials : 0;
        hunt.wants_passing = self->invocation->flags[FLAG_passing] != NULL;
        hunt.has_is_suite = hunt.is_suite = self->invocation->flags[FLAG_suite] != NULL;
        LOCAL_BUFFER(packed);
        hunt__pack(&hunt, buffer_extend(&packed, hunt__get_packed_size(&hunt)));
        defined = copying_keep_blob(self->keeper.store, buffer_span(&packed), &self->id, problem);
    }
    shipping_free(&shipment);
    return defined;
}

static bool has_found(const json_t *report)
{
    return json_is_true(json_object_get(report, "found"));
}

static bool look(struct dispatch *dispatch, bool have_ended, struct problem *problem)
{
    struct slurm_hunt *self = dispatch->context;
    for (size_t i = 0; i < self->tasks; i++) {
        struct blob_id cell = hunt_task_cell(&self->id, i);
        if (self->reports[i])
            continue;
        if (!report_get(&self->keeper, &cell, 1, &self->reports[i], problem))
            return false;
        const json_t *report = self->reports[i];
        if (json_object_get(report, "error"))
            return problem_set(problem, "on %s: %s", report_text(report, "node"), report_text(report, "error"));
        self->reported += report != NULL;
        self->chosen = report && !has_found(self->chosen) ? report : self->chosen;
    }
    progress_show(self->reported, self->tasks, "tasks");
    dispatch->is_done = has_found(self->chosen) || self->reported == self->tasks;
    return dispatch->is_done || !have_ended ||
           problem_set(problem, "Slurm's tasks have ended, and %zu of %zu gave no result. " DISPATCHING_ADVICE,
                       self->tasks - self->reported, self->tasks);
}

static bool search(struct slurm_hunt *self, struct problem *problem)
{
    char operand[sizeof "--hunt " + 2 * sizeof self->id] = "--hunt ";
    sodium_bin2hex(operand + sizeof "--hunt", 2 * sizeof self->id + 1, self->id.bytes, sizeof self->id);
    struct dispatch dispatch = {look, .context = self};
    dispatching_prepare(&dispatch, self->invocation);
    bool done = dispatching_serve(&dispatch, self->invocation, self->keeper.store, problem) &&
                slurm_submit(&dispatch.slurm, operand, self->tasks, &dispatch.jobs, problem);
    if (done)
        dispatching_announce(&dispatch);
    done = done && dispatching_await(&dispatch, problem);
    dispatching_end(&dispatch);
    return done;
}

/* Returns the whole finding, which the recording has. */
static json_t *take_recordings(struct slurm_hunt *self, struct problem *problem)
{
    const char *const *flags = self->invocation->flags;
    struct peer own = peer_of_store(operand_store(self->invocation));
    struct transfer passing = {&self->keeper, &own, .new_name = flags[FLAG_passing]};
    struct transfer failing = {&self->keeper, &own, .new_name = flags[FLAG_name]};
    const char *passing_name = report_text(self->chosen, "passing");
    if (flags[FLAG_passing] && !*passing_name)
        say("warning: no passing run was recorded");
    struct recording_key key;
    struct recording recording = {0};
    json_t *finding = NULL;
    if ((!*passing_name || transfer_run(&passing, passing_name, problem)) &&
        transfer_run(&failing, report_text(self->chosen, "recording"), problem) &&
        store_find(own.store, failing.name, &key, problem) && store_load(own.store, &key, &recording, problem)) {
        finding = json_deep_copy(self->chosen);
        json_object_update_new(finding, finding_of(&recording));
        json_object_set_new(finding, "recording", printable_json(failing.name));
    }
    recording_free(&recording);
    return finding;
}

static bool has_entry(const json_t *entries, const json_t *entry, const char *key)
{
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (json_equal(json_object_get(json_array_get(entries, i), key), json_object_get(entry, key)))
            return true;
    return false;
}

/* A race counts if any task saw it, and a variation is untried only if it is so in all. */
static void merge_reservations(json_t *finding, const json_t *report)
{
    json_t *races = json_object_get(finding, "races"), *untried = json_object_get(finding, "untried");
    const json_t *seen = json_object_get(report, "races"), *left = json_object_get(report, "untried");
    for (size_t i = 0; i < json_array_size(seen); i++)
        if (!has_entry(races, json_array_get(seen, i), "field"))
            json_array_append(races, json_array_get(seen, i));
    for (size_t i = json_array_size(untried); left && i-- > 0;)
        if (!has_entry(left, json_array_get(untried, i), "name"))
            json_array_remove(untried, i);
}

/* Tasks do not know each other's schedules, so the most of any is all that is known to be distinct. */
static void sum_up(const struct slurm_hunt *self, json_t *finding)
{
    static const struct {
        const char *name;
        bool adds;
    } counts[] = {
        {"trials", true}, {"unsupported", true}, {"unfinished", true}, {"schedules", false}, {"threads", false}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        uint64_t total = 0;
        for (size_t task = 0; task < self->tasks; task++) {
            uint64_t count = json_integer_value(json_object_get(self->reports[task], counts[i].name));
            total = counts[i].adds ? total + count : MAX(total, count);
        }
        json_object_set_new(finding, counts[i].name, json_integer((json_int_t)total));
    }
    for (size_t task = 0; task < self->tasks; task++)
        if (*report_text(self->reports[task], "refusal"))
            json_object_set(finding, "refusal", json_object_get(self->reports[task], "refusal"));
    for (size_t task = 0; task < self->tasks; task++)
        merge_reservations(finding, self->reports[task]);
    json_object_del(finding, "passing");
    if (!has_found(finding))
        json_object_update_new(finding,
                               json_pack("{sI sn s[]}", "seed", (json_int_t)self->hunting->seed, "node", "story"));
}

static json_t *take_finding(struct slurm_hunt *self, struct problem *problem)
{
    json_t *finding = has_found(self->chosen) ? take_recordings(self, problem) : json_deep_copy(self->chosen);
    if (finding)
        sum_up(self, finding);
    return finding;
}

static bool take_test(struct slurm_hunt *self, struct blob_id cell, json_t *tests, struct problem *problem)
{
    json_t *test;
    if (!report_get(&self->keeper, &cell, 1, &test, problem))
        return false;
    if (!test)
        return problem_set(problem, "a task has left out the result of a test");
    json_array_append_new(tests, test);
    if (!has_found(test))
        return true;
    struct peer own = peer_of_store(operand_store(self->invocation));
    struct transfer transfer = {&self->keeper, .to = &own};
    struct recording_key key;
    struct recording recording = {0};
    bool taken = transfer_run(&transfer, report_text(test, "recording"), problem) &&
                 store_find(own.store, transfer.name, &key, problem) &&
                 store_load(own.store, &key, &recording, problem);
    if (taken) {
        json_object_update_missing_new(test, finding_of(&recording));
        json_object_set_new(test, "recording", printable_json(transfer.name));
    }
    recording_free(&recording);
    return taken;
}

static json_t *take_tests(struct slurm_hunt *self, struct problem *problem)
{
    json_t *tests = json_array();
    double orders = 2;
    for (size_t task = 0; task < self->tasks; task++) {
        struct blob_id part = hunt_task_cell(&self->id, task);
        orders = MIN(orders, report_number(self->reports[task], "orders"));
        for (json_int_t i = 0; i < json_integer_value(json_object_get(self->reports[task], "tests")); i++)
            if (!take_test(self, hunt_task_cell(&part, (uint64_t)i), tests, problem)) {
                json_decref(tests);
                return NULL;
            }
    }
    return json_pack("{so si}", "tests", tests, "orders", orders >= 2 ? 2 : orders >= 1);
}

static void add_number(json_t *total, const json_t *part, const char *name)
{
    double sum = report_number(total, name) + report_number(part, name);
    json_object_set_new(total, name,
                        json_is_real(json_object_get(part, name)) ? json_real(sum) : json_integer((json_int_t)sum));
}

/* Each of a find's recordings has the whole report. */
static json_t *take_system(struct slurm_hunt *self, struct problem *problem)
{
    struct peer own = peer_of_store(operand_store(self->invocation));
    const json_t *lives = json_object_get(self->chosen, "recordings");
    json_t *report = json_pack("{s[] s[]}", "faults", "story");
    for (size_t i = 0; i < json_array_size(lives); i++) {
        struct transfer transfer = {&self->keeper, .to = &own};
        struct recording_key key;
        struct recording recording = {0};
        if (!transfer_run(&transfer, json_string_value(json_array_get(lives, i)) ?: "", problem) ||
            !store_find(own.store, transfer.name, &key, problem) || !store_load(own.store, &key, &recording, problem)) {
            json_decref(report);
            return NULL;
        }
        json_object_update_new(report, finding_of(&recording));
        recording_free(&recording);
    }
    json_object_update_new(report, json_deep_copy(self->chosen));
    json_object_del(report, "life");
    json_object_del(report, "passing");
    for (size_t task = 0; task < self->tasks; task++) {
        const char *kind;
        json_t *other = self->reports[task], *tried = json_object_get(other, "faults_tried"), *count;
        if (!other || other == self->chosen)
            continue;
        add_number(report, other, "trials");
        add_number(report, other, "simulated_seconds");
        add_number(report, other, "unsupported_trials");
        if (*report_text(other, "unsupported"))
            json_object_set(report, "unsupported", json_object_get(other, "unsupported"));
        json_object_foreach(tried, kind, count)
        {
            add_number(json_object_get(report, "faults_tried"), tried, kind);
        }
    }
    return report;
}

static json_t *run(const struct invocation *invocation, const struct hunt_options *hunting, uint64_t most_tasks,
                   json_t *(*take)(struct slurm_hunt *self, struct problem *problem))
{
    uint64_t tasks = flag_number(invocation, FLAG_hunt_jobs, DEFAULT_TASKS);
    if (tasks > SLURM_TASK_LIMIT)
        fail("--jobs can be at most %d with --slurm", SLURM_TASK_LIMIT);
    struct slurm_hunt self = {invocation, hunting, .tasks = MIN(tasks, most_tasks)};
    struct problem problem;
    struct scratch scratch;
    waiting_catch_signals();
    if (!scratch_create(&scratch, &problem))
        fail("%s", problem.text);
    self.keeper = peer_of_store(store_open(scratch.path, &problem));
    /* The store stays open without its name, so not even kill -9 leaves it behind. */
    scratch_remove(&scratch);
    json_t *finding = NULL;
    if (self.keeper.store && define(&self, &problem) && search(&self, &problem))
        finding = take(&self, &problem);
    if (!finding) {
        waiting_pass_signal_on();
        fail("%s", problem.text);
    }
    store_close(self.keeper.store);
    for (size_t i = 0; i < self.tasks; i++)
        json_decref(self.reports[i]);
    return finding;
}

json_t *slurm_hunt_run(const struct invocation *invocation, const struct hunt_options *hunting)
{
    return run(invocation, hunting, hunting->trials, take_finding);
}

json_t *slurm_hunt_suite(const struct invocation *invocation, const struct hunt_options *hunting)
{
    uint64_t classes = 0;
    for (size_t i = 0; i < invocation->given_count; i++)
        classes += invocation->given[i].flag == FLAG_suite;
    return run(invocation, hunting, classes, take_tests);
}

json_t *slurm_hunt_system(const struct invocation *invocation, const struct hunt_options *hunting)
{
    return run(invocation, hunting, hunting->trials, take_system);
}
