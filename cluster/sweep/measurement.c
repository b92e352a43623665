/* A process of its own keeps a cell's crash, its policy's code and its memory away from the sweep. */
#include "cluster/sweep/measurement.h"

#include "base/buffer_items.h"
#include "base/printable.h"
#include "base/waiting.h"
#include "base/whole_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* So that a report with it still fits the store's limit. */
enum { PRINTED_BYTES_LIMIT = 6 << 10 };

/* Another sweep may be loading the same file. */
static bool write_policy(const char *path, const Experiment__Policy *policy, struct problem *problem)
{
    struct whole_file file;
    return (whole_file_open(&file, path, WHOLE_FILE_REPLACE) &&
            whole_file_close(&file, descriptor_write_all(file.descriptor, policy->code.data, policy->code.len))) ||
           problem_set(problem, "cannot write %s: %s", path, strerror(errno));
}

static bool place_policy(const char *store_directory, const Experiment__Policy *policy, char path[PATH_MAX],
                         struct problem *problem)
{
    char hash[2 * sizeof(struct blob_id) + 1];
    sodium_bin2hex(hash, sizeof hash, policy->hash.data, policy->hash.len);
    snprintf(path, PATH_MAX, "%s/policy-%s.so", store_directory, hash);
    return access(path, F_OK) == 0 || write_policy(path, policy, problem);
}

bool measurement_start(struct measurement *trial, const char *store_directory, const Experiment *experiment,
                       const struct cell *cell, uint64_t heap_bytes, struct problem *problem)
{
    struct recording_id_text id = cells_recording_id(cell->subject);
    char least[32], most[32], policy[PATH_MAX];
    snprintf(least, sizeof least, "-Xms%" PRIu64, heap_bytes);
    snprintf(most, sizeof most, "-Xmx%" PRIu64, heap_bytes);
    bool has_policy = cell->policy && cell->policy->code.len;
    if (has_policy && !place_policy(store_directory, cell->policy, policy, problem))
        return false;

    const char *start[] = {CHILD_REPRISE,  heap_bytes ? "measure" : "limit", id.text, "--json", "--store",
                           store_directory};
    /* Not --heap, which would override a setting of InitialHeapSize. */
    const char *heap[] = {"--gc", cell->collector, least, most};
    const char *window[] = {"--window", cell->subject->window}, *lent[] = {"--policy", policy};
    LOCAL_BUFFER(words);
    buffer_append(&words, start, sizeof start);
    buffer_append(&words, heap, heap_bytes ? sizeof heap : 0);
    buffer_append(&words, window, cell->subject->window ? sizeof window : 0);
    buffer_append(&words, lent, has_policy ? sizeof lent : 0);
    buffer_append(&words, experiment->costs, experiment->n_costs * sizeof(char *));
    buffer_append(&words, cell->options, cell->option_count * sizeof(char *));
    BUFFER_PUSH(&words, const char *, NULL);
    trial->heap_bytes = heap_bytes;
    trial->deadline = waiting_seconds() + experiment->timeout_seconds;
    return child_start(&trial->child, BUFFER_ITEMS(&words, const char *), (struct span){0}, problem);
}

static const char *cause_of_crash(const struct child *child)
{
    return WIFSIGNALED(child->ending) ? strsignal(WTERMSIG(child->ending)) : child_complaint(child);
}

json_t *measurement_finish(struct measurement *trial, bool is_late)
{
    struct child *child = &trial->child;
    if (is_late)
        kill(child->pid, SIGKILL);
    child_finish(child);
    json_t *report =
        child->printed.length <= PRINTED_BYTES_LIMIT ? json_loads((char *)child->printed.data, 0, NULL) : NULL;
    if (!json_is_string(json_object_get(report, "outcome"))) {
        json_decref(report);
        report = json_pack("{ss so}", "outcome", is_late ? "timeout" : "crashed", "cause",
                           printable_json(is_late ? "it ran longer than the sweep's timeout" : cause_of_crash(child)));
    }
    if (trial->heap_bytes)
        json_object_set_new(report, "heap_bytes", json_integer(trial->heap_bytes));
    child_free(child);
    return report;
}
