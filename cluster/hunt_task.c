/* Fetches a hunt, runs a part of it, and sends back what it found. */
#include "cluster/hunt_task.h"

#include "base/buffer_items.h"
#include "base/child.h"
#include "base/printable.h"
#include "base/scratch_directory.h"
#include "base/waiting.h"
#include "cluster/file_bundle.h"
#include "cluster/network/transfer.h"
#include "cluster/node.h"
#include "cluster/report.h"
#include "store/sweeps.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLIS = 500, PLACE_BYTES = 2 * PATH_MAX, FINDING_BYTES_LIMIT = 1 << 30 };

struct task {
    struct peer *server;
    const Hunt *hunt;
    size_t index, count, jobs;
    struct scratch scratch;
    char store[PLACE_BYTES];
    char passing[32]; /* a name that no other task's recording has, be it of the same part */
};

struct blob_id hunt_task_cell(const struct blob_id *hunt, uint64_t index)
{
    const struct {
        struct blob_id hunt;
        uint64_t index;
    } facts = {*hunt, index};
    return blob_id_of((struct span){(const uint8_t *)&facts, sizeof facts});
}

/* What these variables said is in the hunt's words already. The key would otherwise end up in the recording. */
static bool move_in(const struct task *task, struct problem *problem)
{
    static const char *const unwanted[] = {"CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS",
                                           "REPRISE_KEY"};
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        unsetenv(unwanted[i]);
    char place[PLACE_BYTES];
    snprintf(place, sizeof place, "%s%s", task->scratch.path, task->hunt->java_home);
    setenv("JAVA_HOME", place, true);
    snprintf(place, sizeof place, "%s%s", task->scratch.path, task->hunt->directory);
    return chdir(place) == 0 || problem_set(problem, "cannot enter %s: %s", place, strerror(errno));
}

/* An input that did not travel cannot be read: an empty one would have another program hunted. */
static int open_input(const struct task *task)
{
    if (!task->hunt->input || !*task->hunt->input)
        return open("/dev/null", (task->hunt->input ? O_RDONLY : O_WRONLY) | O_CLOEXEC);
    char place[PLACE_BYTES];
    snprintf(place, sizeof place, "%s%s", task->scratch.path, task->hunt->input);
    return open(place, O_RDONLY | O_CLOEXEC);
}

static bool start_hunting(const struct task *task, struct child *child, struct problem *problem)
{
    const Hunt *hunt = task->hunt;
    char seed[24], jobs[24], trials[24], part[48];
    snprintf(seed, sizeof seed, "%" PRIu64, hunt->seed + (hunt->is_suite ? 0 : task->index));
    snprintf(part, sizeof part, "--part=%zu/%zu", task->index, task->count);
    snprintf(jobs, sizeof jobs, "%zu", task->jobs);
    snprintf(trials, sizeof trials, "%" PRIu64,
             hunt->is_suite ? hunt->trials : hunt->trials / task->count + (task->index < hunt->trials % task->count));
    const char *fixed[] = {CHILD_REPRISE, "hunt", "--json", "--store", task->store, "--seed", seed, "--jobs", jobs};
    const char *limited[] = {"--trials", trials}, *passing[] = {"--passing", task->passing};
    LOCAL_BUFFER(words);
    buffer_append(&words, fixed, sizeof fixed);
    buffer_append(&words, limited, hunt->trials ? sizeof limited : 0);
    buffer_append(&words, passing, hunt->wants_passing ? sizeof passing : 0);
    if (hunt->is_suite)
        BUFFER_PUSH(&words, const char *, part);
    buffer_append(&words, hunt->words, hunt->n_words * sizeof *hunt->words);
    BUFFER_PUSH(&words, const char *, NULL);
    return child_start_reading(child, BUFFER_ITEMS(&words, const char *), open_input(task), problem);
}

/* NULL if it was killed, which says nothing of the program. */
static json_t *await_finding(struct child *child, struct problem *problem)
{
    child->printed_limit = FINDING_BYTES_LIMIT;
    for (bool goes_on = true; goes_on && waiting_may_go_on(problem);)
        goes_on = poll(&(struct pollfd){child->output, .events = POLLIN}, 1, POLL_MILLIS) <= 0 || child_read(child);
    if (!waiting_may_go_on(problem))
        kill(child->pid, SIGKILL);
    child_finish(child);
    if (WIFSIGNALED(child->ending)) {
        problem_set(problem, "the hunt was ended: %s", strsignal(WTERMSIG(child->ending)));
        return NULL;
    }
    json_t *finding = json_loads((const char *)child->printed.data, 0, NULL);
    json_object_del(finding, "story");
    json_object_del(finding, "faults");
    if (json_is_true(json_object_get(finding, "found")))
        json_object_del(finding, "failure");
    return finding ? finding : json_pack("{so}", "error", printable_json(child_complaint(child)));
}

static bool push_recordings(const struct task *task, json_t *finding, struct problem *problem)
{
    struct store *store = store_open(task->store, problem);
    if (!store)
        return false;
    struct peer own = peer_of_store(store);
    struct recording_key key;
    bool has_passing = store_find(store, task->passing, &key, problem);
    json_object_set_new(finding, "passing", printable_json(has_passing ? task->passing : NULL));
    const json_t *lives = json_object_get(finding, "recordings");
    bool pushed =
        (!has_passing || transfer_run(&(struct transfer){&own, .to = task->server}, task->passing, problem)) &&
        (lives || transfer_run(&(struct transfer){&own, .to = task->server}, "last", problem));
    for (size_t i = 0; pushed && i < json_array_size(lives); i++)
        pushed = transfer_run(&(struct transfer){&own, .to = task->server},
                              json_string_value(json_array_get(lives, i)) ?: "", problem);
    store_close(store);
    return pushed;
}

static size_t dumped_size(const json_t *value)
{
    return json_dumpb(value, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
}

/* The longest fields are those that the recording has too. */
static void trim_to_fit(json_t *test)
{
    while (dumped_size(test) > RESULT_BYTES_LIMIT) {
        const char *name, *longest = NULL;
        json_t *value;
        json_object_foreach(test, name, value)
        {
            if (!longest || dumped_size(value) > dumped_size(json_object_get(test, longest)))
                longest = name;
        }
        json_object_del(test, longest);
    }
}

static bool report_tests(const struct task *task, struct blob_id cell, json_t *result, struct problem *problem)
{
    const json_t *tests = json_object_get(result, "tests");
    struct store *store = store_open(task->store, problem);
    if (!store)
        return false;
    struct peer own = peer_of_store(store);
    bool done = true;
    for (size_t i = 0; done && i < json_array_size(tests); i++) {
        json_t *test = json_array_get(tests, i);
        struct transfer transfer = {&own, .to = task->server};
        if (*report_text(test, "recording") &&
            (done = transfer_run(&transfer, report_text(test, "recording"), problem)))
            json_object_set_new(test, "recording", printable_json(transfer.name));
        json_object_set_new(test, "node", printable_json(node_describe().name));
        trim_to_fit(test);
        done = done && report_put(task->server, hunt_task_cell(&cell, i), json_incref(test), problem);
    }
    store_close(store);
    json_object_set_new(result, "tests", json_integer((json_int_t)json_array_size(tests)));
    json_object_del(result, "found");
    return done;
}

static bool hunt_and_report(const struct task *task, struct blob_id cell, struct problem *problem)
{
    struct child child;
    if (!file_bundle_unpack(task->server, wire_span(task->hunt->pieces), task->scratch.path, problem) ||
        !move_in(task, problem) || !start_hunting(task, &child, problem))
        return false;
    json_t *finding = await_finding(&child, problem);
    child_free(&child);
    if (!finding || (json_object_get(finding, "tests") && !report_tests(task, cell, finding, problem)) ||
        (json_is_true(json_object_get(finding, "found")) && !push_recordings(task, finding, problem))) {
        json_decref(finding);
        return false;
    }
    json_object_set_new(finding, "node", printable_json(node_describe().name));
    return report_put(task->server, cell, finding, problem);
}

bool hunt_task_run(struct peer *server, const struct blob_id *id, size_t index, size_t count, size_t jobs,
                   struct problem *problem)
{
    LOCAL_BUFFER(packed);
    if (!file_bundle_fetch(server, id, &packed, problem))
        return false;
    Hunt *hunt = hunt__unpack(NULL, packed.length, packed.data);
    struct task task = {server, hunt, index, count, .jobs = jobs};
    bool done = (hunt || problem_set(problem, "that id is no hunt's")) && scratch_create(&task.scratch, problem);
    if (done) {
        snprintf(task.store, sizeof task.store, "%s/.reprise-store", task.scratch.path);
        snprintf(task.passing, sizeof task.passing, "passing-%08x%08x", randombytes_random(), randombytes_random());
        done = hunt_and_report(&task, hunt_task_cell(id, index), problem);
        scratch_remove(&task.scratch);
    }
    hunt__free_unpacked(hunt, NULL);
    return done;
}
