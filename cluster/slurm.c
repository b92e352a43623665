/* Calls sbatch, squeue and scancel. The script goes to sbatch's standard input, so the tasks' key is in no file of ours
 * and on no command line. */
#include "cluster/slurm.h"

#include "cluster/child.h"
#include "store/buffer_items.h"
#include "store/sweeps.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Slurm takes about a third of a second to start a task, and each task fetches its recordings. */
enum { CELLS_PER_TASK = 16 };

static void write_quoted(FILE *script, const char *word)
{
    fputc('\'', script);
    for (; *word; word++)
        *word == '\'' ? fputs("'\\''", script) : fputc(*word, script);
    fputc('\'', script);
}

static void write_script(FILE *script, const struct slurm_options *options, const char *what, size_t tasks)
{
    char program[PATH_MAX] = {0};
    fputs("#!/bin/sh\nprogram=", script);
    write_quoted(script, readlink(CHILD_REPRISE, program, sizeof program - 1) > 0 ? program : "");
    fputs("\n[ -x \"$program\" ] || program=reprise\n", script);
    if (options->secret)
        fprintf(script, "export REPRISE_KEY=%s\n", key_text(options->secret).text);
    fprintf(script, "exec \"$program\" work %s ", what);
    write_quoted(script, endpoint_text(&options->server).text);
    fprintf(script, " --part \"$SLURM_ARRAY_TASK_ID/%zu\" --jobs \"${SLURM_CPUS_PER_TASK:-1}\"\n", tasks);
}

bool slurm_submit(const struct slurm_options *options, const char *what, size_t tasks, struct slurm_jobs *jobs,
                  struct problem *problem)
{
    char array[32], dependency[48];
    snprintf(array, sizeof array, "--array=0-%zu", tasks - 1);
    snprintf(dependency, sizeof dependency, "--dependency=afterany:%lu", jobs->ids[0]);
    /* The user's options may override the first ones. A node need not have this directory, or any that is shared. */
    const char *defaults[] = {"sbatch",       "--job-name=reprise", "--requeue",
                              "--chdir=/tmp", "--output=/dev/null", "--open-mode=append"};
    const char *fixed[] = {"--parsable", array, jobs->count ? dependency : NULL, NULL};
    LOCAL_BUFFER(words);
    buffer_append(&words, defaults, sizeof defaults);
    buffer_append(&words, options->sbatch_arguments.data, options->sbatch_arguments.length);
    buffer_append(&words, fixed, sizeof fixed);

    LOCAL_BUFFER(script);
    LOCAL_BUFFER(printed);
    FILE *stream = problem_require_memory(open_memstream((char **)&script.data, &script.length));
    write_script(stream, options, what, tasks);
    fclose(stream);
    if (!child_run(BUFFER_ITEMS(&words, const char *), buffer_span(&script), &printed, problem))
        return false;
    unsigned long id = strtoul((const char *)printed.data, NULL, 10);
    jobs->tasks = tasks;
    if (id)
        jobs->ids[jobs->count++] = id;
    return id || problem_set(problem, "sbatch gave no job id: %s", (const char *)printed.data);
}

bool slurm_submit_sweep(const struct slurm_options *options, const struct ledger *ledger, size_t tasks,
                        struct slurm_jobs *jobs, struct problem *problem)
{
    struct cell_range searches = plan_searches(ledger->experiment), replays = plan_replays(ledger->experiment);
    size_t cells = replays.end - replays.first;
    tasks = tasks ? tasks : MIN((cells - 1) / CELLS_PER_TASK + 1, (size_t)SLURM_TASK_LIMIT);
    tasks = MIN(tasks, cells / ledger->experiment->repeat);
    struct sweep_id id = sweep_id_of(ledger->experiment);
    char searching[sizeof "--searches " + sizeof id];
    snprintf(searching, sizeof searching, "--searches %s", id.text);
    /* Otherwise every task would search by itself. */
    if (tasks > 1 && ledger_count_missing(ledger, searches) &&
        !slurm_submit(options, searching, MIN(searches.end, tasks), jobs, problem))
        return false;
    if (slurm_submit(options, id.text, tasks, jobs, problem))
        return true;
    struct problem ignored;
    slurm_cancel(jobs, &ignored);
    return false;
}

bool slurm_is_active(const struct slurm_jobs *jobs)
{
    char selection[48];
    snprintf(selection, sizeof selection, "--jobs=%lu", jobs->ids[jobs->count - 1]);
    LOCAL_BUFFER(printed);
    struct problem problem;
    if (child_run((const char *[]){"squeue", "--noheader", "--format=%i", selection, NULL}, (struct span){0}, &printed,
                  &problem))
        return printed.length > 0;
    /* That is what it says of a job that ended minutes ago. */
    return !strstr(problem.text, "Invalid job id");
}

bool slurm_cancel(const struct slurm_jobs *jobs, struct problem *problem)
{
    /* The last first, or it would start when the one before it goes. */
    char last[24], first[24];
    snprintf(last, sizeof last, "%lu", jobs->ids[jobs->count > 1]);
    snprintf(first, sizeof first, "%lu", jobs->ids[0]);
    LOCAL_BUFFER(printed);
    return !jobs->count || child_run((const char *[]){"scancel", "--quiet", last, jobs->count > 1 ? first : NULL, NULL},
                                     (struct span){0}, &printed, problem);
}
