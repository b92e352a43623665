/* Starts `java`, waits for it, and judges how it ended. */
#include "cluster/sweep/hotspot_run.h"

#include "base/buffer_items.h"
#include "base/child.h"
#include "base/printable.h"
#include "base/scratch_directory.h"
#include "base/waiting.h"
#include "cluster/report.h"
#include "cluster/sweep/hotspot_pauses.h"
#include "cluster/sweep/java_flags.h"
#include "vm/launch/option_syntax.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { POLL_MILLIS = 250, CAUSE_BYTES = 300 };

static double children_cpu_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static json_t *judge(const struct child *child, bool is_late, int recorded_status)
{
    const char *said = (const char *)(child->complaint.length ? child->complaint.data : child->printed.data);
    int status = WIFEXITED(child->ending) ? WEXITSTATUS(child->ending) : 128 + WTERMSIG(child->ending);
    /* One thread may die of it, and the program end as usual. */
    if (strstr((const char *)child->complaint.data, "OutOfMemoryError"))
        return json_pack("{ss ss}", "outcome", "out-of-memory", "cause", "it threw OutOfMemoryError");
    if (is_late)
        return json_pack("{ss ss}", "outcome", "timeout", "cause", "it ran longer than the sweep's timeout");
    if (status == recorded_status)
        return json_pack("{ss}", "outcome", "same");
    char cause[CAUSE_BYTES];
    snprintf(cause, sizeof cause, "its status was %d, and the recording's %d%s%s", status, recorded_status,
             *said ? ": " : "", said);
    return json_pack("{ss so}", "outcome", "failed", "cause", printable_json(cause));
}

static json_t *run(const char *const *words, const char *log, int recorded_status, double timeout_seconds,
                   struct problem *problem)
{
    double start = waiting_seconds(), cpu_before = children_cpu_seconds();
    struct child child;
    if (!child_start(&child, words, (struct span){0}, problem))
        return NULL;
    bool is_running = true;
    while (is_running && waiting_seconds() < start + timeout_seconds && waiting_may_go_on(problem))
        is_running = poll(&(struct pollfd){child.output, .events = POLLIN}, 1, POLL_MILLIS) <= 0 || child_read(&child);
    if (is_running)
        kill(child.pid, SIGKILL);
    child_finish(&child);
    json_t *report = waiting_may_go_on(problem) ? judge(&child, is_running, recorded_status) : NULL;
    child_free(&child);
    if (report) {
        json_object_set_new(report, "on_hotspot", json_true());
        json_object_set_new(report, "seconds", json_real(waiting_seconds() - start));
        json_object_set_new(report, "cpu_seconds", json_real(children_cpu_seconds() - cpu_before));
        hotspot_pauses_add(report, log);
    }
    return report;
}

json_t *hotspot_run(const struct hotspot_program *program, const json_t *row, double timeout_seconds,
                    struct problem *problem)
{
    struct scratch scratch;
    if (!scratch_create(&scratch, problem))
        return NULL;
    char log[PATH_MAX + 16], logging[sizeof log + 48];
    snprintf(log, sizeof log, "%s/gc.log", scratch.path);
    snprintf(logging, sizeof logging, "-Xlog:gc:file=\"%s\"::filecount=0", log);
    const char *start[] = {"env", "--chdir", program->directory, "--", program->java};
    size_t end = option_find_end(program->arguments, program->argument_count);
    end -= end && strcmp(program->arguments[end - 1], "-jar") == 0;
    LOCAL_BUFFER(words);
    buffer_append(&words, start, sizeof start);
    for (const char *const *each = program->arguments; each < program->arguments + end; each++)
        if (!java_flags_replace(row, *each))
            BUFFER_PUSH(&words, const char *, *each);
    json_t *flags = java_flags_of(row);
    for (char *rest = strdupa(json_string_value(flags)), *flag; (flag = strsep(&rest, " "));)
        BUFFER_PUSH(&words, const char *, flag);
    BUFFER_PUSH(&words, const char *, logging);
    buffer_append(&words, program->arguments + end, (program->argument_count - end) * sizeof(char *));
    BUFFER_PUSH(&words, const char *, NULL);
    json_t *report = run(BUFFER_ITEMS(&words, const char *), log, program->exit_status, timeout_seconds, problem);
    json_decref(flags);
    scratch_remove(&scratch);
    return report;
}
