/* Calls sbatch, squeue and scancel. The script goes to sbatch's standard input, so the tasks' key is in no file of ours
 * and on no command line. */
#include "cluster/slurm.h"

#include "base/buffer_items.h"
#include "base/child.h"
#include "store/sweeps.h"

#include <limits.h>
#include <stdlib.h>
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

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Runs one of Slurm's commands without the variables that start with any of `unwanted`. */
static bool run_without(const char *const *unwanted, const char *const *words, struct span input,
                        struct buffer *printed, struct problem *problem)
{
    LOCAL_BUFFER(environment);
    for (char **variable = environ; *variable; variable++) {
        const char *const *start = unwanted;
        while (*start && !starts_with(*variable, *start))
            start++;
        if (!*start)
            BUFFER_PUSH(&environment, char *, *variable);
    }
    BUFFER_PUSH(&environment, char *, NULL);
    return child_run(words, BUFFER_ITEMS(&environment, char *), input, printed, problem);
}

struct cluster_option {
    char text[sizeof "--clusters=" + sizeof(((struct slurm_jobs *)0)->cluster)];
};

/* NULL for the local cluster, since the option needs an accounting database. */
static const char *name_cluster(const struct slurm_jobs *jobs, struct cluster_option *option)
{
    snprintf(option->text, sizeof option->text, "--clusters=%s", jobs->cluster);
    return *jobs->cluster ? option->text : NULL;
}

/* Runs squeue or scancel, with up to three arguments, on the jobs' cluster. The user's standing filters would hide the
 * jobs from them, or point them at another cluster's jobs of the same numbers. */
static bool run_on_jobs(const struct slurm_jobs *jobs, const char *command, const char *const arguments[3],
                        struct buffer *printed, struct problem *problem)
{
    static const char *const filters[] = {"SQUEUE_", "SCANCEL_", "SLURM_CLUSTERS=", NULL};
    struct cluster_option option;
    const char *words[6] = {command, name_cluster(jobs, &option)};
    memcpy(words + (words[1] ? 2 : 1), arguments, 3 * sizeof *arguments);
    return run_without(filters, words, (struct span){0}, printed, problem);
}

/* sbatch takes any start of a long option's name that has at least `shortest` characters. */
static bool is_long_option(const char *argument, const char *name, size_t shortest)
{
    size_t length = strcspn(argument, "=");
    return length >= shortest && strncmp(argument, name, length) == 0;
}

bool slurm_check_argument(const char *argument, struct problem *problem)
{
    if (strcmp(argument, "--wait") == 0 || strcmp(argument, "-W") == 0)
        return problem_set(problem, "sbatch cannot be given %s: reprise waits for the tasks itself", argument);
    if (strcmp(argument, "-Q") == 0 || is_long_option(argument, "--quiet", strlen("--qu")))
        return problem_set(problem, "sbatch cannot be given %s: reprise needs the job id that it prints", argument);
    return !is_long_option(argument, "--wrap", strlen("--wr")) ||
           problem_set(problem, "sbatch cannot be given --wrap: reprise writes the tasks' script");
}

/* The "%N" of the user's own --array, which limits the tasks that run at once; or "". */
static const char *find_throttle(const struct buffer *arguments)
{
    const char *array = getenv("SBATCH_ARRAY_INX"), **words = BUFFER_ITEMS(arguments, const char *);
    for (size_t i = 0, count = BUFFER_COUNT(arguments, const char *); i < count; i++) {
        bool is_long = is_long_option(words[i], "--array", strlen("--ar"));
        if (!is_long && !starts_with(words[i], "-a"))
            continue;
        bool has_value = is_long ? strchr(words[i], '=') != NULL : strlen(words[i]) > strlen("-a");
        array = has_value || i + 1 == count ? words[i] : words[++i];
    }
    return array ? strchrnul(array, '%') : "";
}

/* sbatch prints "ID" or "ID;CLUSTER". A site's wrapper may print other lines around that. */
static bool take_job(const char *printed, struct slurm_jobs *jobs, struct problem *problem)
{
    for (char *rest = strdupa(printed), *line; (line = strsep(&rest, "\r\n"));) {
        char *end;
        unsigned long id = strtoul(line, &end, 10);
        if (id && (!*end || *end == ';')) {
            snprintf(jobs->cluster, sizeof jobs->cluster, "%s", *end ? end + 1 : "");
            jobs->ids[jobs->count++] = id;
            return true;
        }
    }
    return problem_set(problem, "sbatch gave no job id: %s", printed);
}

bool slurm_submit(const struct slurm_options *options, const char *what, size_t tasks, struct slurm_jobs *jobs,
                  struct problem *problem)
{
    char array[64], dependency[48];
    struct cluster_option cluster;
    snprintf(array, sizeof array, "--array=0-%zu%s", tasks - 1, find_throttle(&options->sbatch_arguments));
    snprintf(dependency, sizeof dependency, "--dependency=afterany:%lu", jobs->ids[0]);
    /* The user's options may override the first ones. There is no --chdir, so that relative paths mean what they do to
     * sbatch; a node that lacks this directory starts the task in /tmp. */
    const char *defaults[] = {"sbatch", "--job-name=reprise", "--requeue", "--open-mode=append"};
    /* Of several clusters sbatch chooses one, and a later array must go where the one is that it waits for. */
    const char *fixed[] = {"--parsable", array, jobs->count ? dependency : NULL, name_cluster(jobs, &cluster), NULL};
    LOCAL_BUFFER(words);
    buffer_append(&words, defaults, sizeof defaults);
    if (!getenv("SBATCH_OUTPUT"))
        BUFFER_PUSH(&words, const char *, "--output=/dev/null");
    buffer_append(&words, options->sbatch_arguments.data, options->sbatch_arguments.length);
    buffer_append(&words, fixed, sizeof fixed);

    LOCAL_BUFFER(script);
    LOCAL_BUFFER(printed);
    FILE *stream = problem_require_memory(open_memstream((char **)&script.data, &script.length));
    write_script(stream, options, what, tasks);
    fclose(stream);
    /* Nobody would serve the tasks while sbatch waited. And the processors of a job that this process runs in are not
     * theirs. */
    static const char *const unwanted[] = {"SBATCH_WAIT=", "SLURM_CPUS_PER_TASK=", NULL};
    jobs->tasks = tasks;
    return run_without(unwanted, BUFFER_ITEMS(&words, const char *), buffer_span(&script), &printed, problem) &&
           take_job((const char *)printed.data, jobs, problem);
}

bool slurm_submit_sweep(const struct slurm_options *options, const struct result_table *results, size_t tasks,
                        struct slurm_jobs *jobs, struct problem *problem)
{
    struct cell_range searches = cells_searches(results->experiment), replays = cells_replays(results->experiment);
    size_t cells = replays.end - replays.first;
    tasks = tasks ? tasks : MIN((cells - 1) / CELLS_PER_TASK + 1, (size_t)SLURM_TASK_LIMIT);
    tasks = MIN(tasks, cells / results->experiment->repeat);
    struct sweep_id id = sweep_id_of(results->experiment);
    char searching[sizeof "--searches " + sizeof id];
    snprintf(searching, sizeof searching, "--searches %s", id.text);
    /* Otherwise every task would search by itself. */
    if (tasks > 1 && result_table_count_missing(results, searches) &&
        !slurm_submit(options, searching, MIN(searches.end, tasks), jobs, problem))
        return false;
    if (slurm_submit(options, id.text, tasks, jobs, problem))
        return true;
    struct problem ignored;
    slurm_cancel(jobs, &ignored);
    return false;
}

/* Some releases of squeue print "CLUSTER: NAME" in spite of --noheader. */
static bool lists_a_job(const char *printed)
{
    return starts_with(printed, "CLUSTER:") ? strchr(printed, '\n') != NULL : *printed != '\0';
}

bool slurm_is_active(const struct slurm_jobs *jobs)
{
    char selection[48];
    snprintf(selection, sizeof selection, "--jobs=%lu", jobs->ids[jobs->count - 1]);
    LOCAL_BUFFER(printed);
    struct problem problem;
    if (run_on_jobs(jobs, "squeue", (const char *[]){"--noheader", "--format=%i", selection}, &printed, &problem))
        return lists_a_job((const char *)printed.data);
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
    return !jobs->count ||
           run_on_jobs(jobs, "scancel", (const char *[]){"--quiet", last, jobs->count > 1 ? first : NULL}, &printed,
                       problem);
}
