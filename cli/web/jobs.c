/* The queue and the cache of answers. */
#include "cli/web/jobs.h"

#include "base/buffer_items.h"
#include "base/waiting.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

enum { KEPT_BYTES_LIMIT = 512 << 20, JOB_LIMIT = 2000, READER_LIMIT = 4, IDLE_LIMIT = 3 };

/* A browser lets a hidden tab ask once a second. */
static const double abandoned_seconds = 1.5;

/* An answer that is given once waits so long for a slow page. */
static const double uncollected_seconds = 5;
/* It holds a whole heap. */
static const double idle_seconds = 300;

struct idle_batch {
    char *key;
    struct child child;
    double since;
};

struct job {
    char *key, *batch_key;
    json_t *question;
    const struct question_kind *kind;
    enum { JOB_QUEUED, JOB_RUNNING, JOB_ANSWERED, JOB_FORGOTTEN } state;
    bool is_kept; /* otherwise its answer is given once */
    double created, asked;
    struct child child;
    struct buffer answer;
};

static void end_child(struct child *child)
{
    kill(child->pid, SIGKILL);
    child_finish(child);
    child_free(child);
}

static struct child take_idle(struct jobs *jobs, struct idle_batch *batch)
{
    struct child child = batch->child;
    free(batch->key);
    jobs->idle.length -= sizeof *batch;
    memmove(batch, batch + 1, jobs->idle.data + jobs->idle.length - (uint8_t *)batch);
    return child;
}

static void end_idle(struct jobs *jobs, size_t kept)
{
    struct idle_batch *oldest = BUFFER_ITEMS(&jobs->idle, struct idle_batch);
    while (jobs->idle.length &&
           (BUFFER_COUNT(&jobs->idle, struct idle_batch) > kept || waiting_seconds() - oldest->since > idle_seconds)) {
        struct child child = take_idle(jobs, oldest);
        end_child(&child);
    }
}

static void forget(struct job *job)
{
    if (job->state == JOB_RUNNING)
        end_child(&job->child);
    free(job->key);
    free(job->batch_key);
    json_decref(job->question);
    buffer_free(&job->answer);
    *job = (struct job){.state = JOB_FORGOTTEN};
}

/* A heap dump may be written again under its name. */
static json_t *time_of_dump(const char *word)
{
    struct stat file = {0};
    if (word && *word == '/')
        stat(word, &file);
    return json_pack("[II]", (json_int_t)file.st_mtim.tv_sec, (json_int_t)file.st_mtim.tv_nsec);
}

static char *key_of(const json_t *question, const char *version)
{
    json_t *parts = json_pack("[o o O s?]", time_of_dump(json_string_value(json_array_get(question, 1))),
                              time_of_dump(question_earlier_dump(question)), question, version);
    char *key = parts ? json_dumps(parts, JSON_COMPACT) : NULL;
    json_decref(parts);
    return key;
}

static struct job *find_or_add(struct jobs *jobs, const json_t *question, char *key, const struct question_kind *kind)
{
    BUFFER_EACH (struct job, job, &jobs->list)
        if (job->key && strcmp(job->key, key) == 0) {
            free(key);
            return job;
        }
    return BUFFER_PUSH(&jobs->list, struct job,
                       {key, NULL, json_deep_copy(question), kind, .created = waiting_seconds()});
}

static void append_progress(const struct job *job, struct buffer *reply)
{
    double progress = job->state == JOB_RUNNING ? question_progress(&job->child) : -1;
    json_t *state = json_pack("{so sb sI}", "progress", progress < 0 ? json_null() : json_real(progress), "queued",
                              job->state == JOB_QUEUED, "seconds", (json_int_t)(job->asked - job->created));
    char text[200];
    size_t length = json_dumpb(state, text, sizeof text, JSON_REAL_PRECISION(3));
    buffer_append(reply, text, length);
    json_decref(state);
}

void jobs_ask(struct jobs *jobs, const json_t *question, const char *version, struct buffer *reply)
{
    struct problem problem = {"the version is not UTF-8"};
    const struct question_kind *kind = question_check(jobs->asking, question, &problem);
    char *key = kind ? key_of(question, version) : NULL;
    if (!key) {
        question_append_error(reply, problem.text);
        return;
    }
    struct job *job = find_or_add(jobs, question, key, kind);
    job->asked = waiting_seconds();
    if (kind->has_batch && !job->batch_key) {
        json_t *batch = question_batch(question);
        job->batch_key = problem_require_memory(key_of(batch, version));
        json_decref(batch);
    }
    if (job->state != JOB_ANSWERED) {
        append_progress(job, reply);
        return;
    }
    buffer_append(reply, job->answer.data, job->answer.length);
    if (!job->is_kept)
        forget(job);
}

void jobs_watch(const struct jobs *jobs, struct buffer *descriptors)
{
    BUFFER_EACH (struct job, job, &jobs->list)
        if (job->state == JOB_RUNNING)
            BUFFER_PUSH(descriptors, struct pollfd, {job->child.output, POLLIN, 0});
}

static void read_output(struct jobs *jobs, struct job *job)
{
    if (poll(&(struct pollfd){job->child.output, POLLIN, 0}, 1, 0) <= 0)
        return;
    bool goes_on = child_read(&job->child);
    if (goes_on && question_overflows(&job->child))
        kill(job->child.pid, SIGKILL);
    if (!goes_on)
        job->is_kept = question_finish(&job->child, &job->answer) && !job->kind->changes;
    else if (job->batch_key && question_take_line(&job->child, &job->answer, &job->is_kept))
        BUFFER_PUSH(&jobs->idle, struct idle_batch,
                    {problem_require_memory(strdup(job->batch_key)), job->child, waiting_seconds()});
    else
        return;
    job->state = JOB_ANSWERED;
}

static bool is_abandoned(const struct job *job)
{
    return waiting_seconds() - job->asked > abandoned_seconds;
}

static bool is_unwanted(const struct job *job)
{
    if (job->state == JOB_ANSWERED)
        return !job->is_kept && waiting_seconds() - job->asked > uncollected_seconds;
    return job->state == JOB_QUEUED && is_abandoned(job);
}

/* Ends the youngest abandoned job, which has the least to lose, if there is no place otherwise. */
static bool make_place(struct jobs *jobs, bool replays)
{
    size_t running = 0;
    struct job *spare = NULL;
    BUFFER_EACH (struct job, job, &jobs->list)
        if (job->state == JOB_RUNNING && job->kind->replays == replays) {
            running++;
            spare = is_abandoned(job) ? job : spare;
        }
    if (running < (replays ? jobs->replay_limit : READER_LIMIT))
        return true;
    if (spare)
        forget(spare);
    return spare;
}

/* Waiting for the process that has the heap is quicker than building it again. */
static bool is_batch_busy(const struct jobs *jobs, const struct job *waiting)
{
    BUFFER_EACH (struct job, job, &jobs->list)
        if (job->state == JOB_RUNNING && job->batch_key && strcmp(job->batch_key, waiting->batch_key) == 0)
            return true;
    return false;
}

static bool resume_batch(struct jobs *jobs, struct job *job)
{
    BUFFER_EACH (struct idle_batch, batch, &jobs->idle)
        if (strcmp(batch->key, job->batch_key) == 0) {
            job->child = take_idle(jobs, batch);
            return true;
        }
    return false;
}

static void try_to_start(struct jobs *jobs, struct job *job)
{
    struct problem problem;
    bool is_resumed = job->batch_key && resume_batch(jobs, job);
    if (!is_resumed && ((job->batch_key && is_batch_busy(jobs, job)) || !make_place(jobs, job->kind->replays)))
        return;
    bool runs = is_resumed || (job->batch_key ? question_start_batch : question_start)(jobs->asking, job->question,
                                                                                       &job->child, &problem);
    job->state = runs ? JOB_RUNNING : JOB_ANSWERED;
    if (!runs)
        question_append_error(&job->answer, problem.text);
    else if (job->batch_key)
        question_send(job->question, &job->child);
}

/* Drops the forgotten, and forgets the answer that was wanted longest ago if there are too many. */
static void tidy(struct jobs *jobs)
{
    struct job *all = BUFFER_ITEMS(&jobs->list, struct job), *stalest = NULL;
    size_t count = 0, bytes = 0;
    BUFFER_EACH (struct job, job, &jobs->list) {
        if (job->state == JOB_FORGOTTEN)
            continue;
        struct job *moved = &all[count++];
        *moved = *job;
        bytes += moved->answer.length;
        if (moved->state == JOB_ANSWERED && (!stalest || moved->asked < stalest->asked))
            stalest = moved;
    }
    jobs->list.length = count * sizeof *all;
    if (stalest && (bytes > KEPT_BYTES_LIMIT || count > JOB_LIMIT))
        forget(stalest);
}

void jobs_advance(struct jobs *jobs)
{
    BUFFER_EACH (struct job, job, &jobs->list) {
        if (job->state == JOB_RUNNING)
            read_output(jobs, job);
        else if (is_unwanted(job))
            forget(job);
        else if (job->state == JOB_QUEUED)
            try_to_start(jobs, job);
    }
    end_idle(jobs, IDLE_LIMIT);
    tidy(jobs);
}

void jobs_free(struct jobs *jobs)
{
    BUFFER_EACH (struct job, job, &jobs->list)
        forget(job);
    buffer_free(&jobs->list);
    end_idle(jobs, 0);
    buffer_free(&jobs->idle);
}
