/* A pipe from each job, with a line for each message. */
#include "analysis/suite/forks.h"

#include "base/buffer_items.h"
#include "base/waiting.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLIS = 200, BLOCK_BYTES = 1 << 16 };

struct job {
    pid_t pid;
    int output;
    void *context;
    double start, deadline;
    bool is_stopped;
    struct buffer told;
};

static int to_parent = -1;

bool forks_start(struct forks *forks, void (*body)(void *context), void *context, double seconds,
                 struct problem *problem)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return problem_set(problem, "cannot start a process: %s", strerror(errno));
    /* If it were ignored, as a caller may have left it, the job's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t pid = store_fork(forks->store, problem);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        close(to_parent);
        to_parent = ends[1];
        body(context);
        _exit(0);
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    else
        BUFFER_PUSH(&forks->running, struct job,
                    {pid, ends[0], context, .start = waiting_seconds(), .deadline = waiting_seconds() + seconds});
    return pid > 0;
}

size_t forks_count(const struct forks *forks)
{
    return BUFFER_COUNT(&forks->running, struct job);
}

void forks_tell(json_t *message)
{
    char *line = problem_require_memory(json_dumps(message, JSON_COMPACT));
    descriptor_write_all(to_parent, line, strlen(line));
    descriptor_write_all(to_parent, "\n", 1);
    free(line);
    json_decref(message);
}

static json_t *parse_lines(struct span told)
{
    json_t *messages = json_array();
    for (const uint8_t *end; told.length && (end = memchr(told.data, '\n', told.length));) {
        size_t length = (size_t)(end - told.data);
        json_array_append_new(messages, json_loadb((const char *)told.data, length, JSON_ALLOW_NUL, NULL));
        told = (struct span){end + 1, told.length - length - 1};
    }
    return messages;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void finish(struct forks *forks, struct job *job, struct fork_result *result)
{
    int status = 0;
    struct rusage usage = {0};
    TEMP_FAILURE_RETRY(wait4(job->pid, &status, 0, &usage));
    forks->seconds += waiting_seconds() - job->start;
    forks->cpu_seconds += seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    close(job->output);
    *result = (struct fork_result){job->context, parse_lines(buffer_span(&job->told)), .was_stopped = job->is_stopped};
    buffer_free(&job->told);
    if (WIFSIGNALED(status))
        snprintf(result->trouble, sizeof result->trouble, "its process was ended: %s", strsignal(WTERMSIG(status)));
    else if (status)
        snprintf(result->trouble, sizeof result->trouble, "its process failed with status %d", WEXITSTATUS(status));
}

/* False at the end. */
static bool read_more(struct job *job)
{
    char block[BLOCK_BYTES];
    ssize_t count = TEMP_FAILURE_RETRY(read(job->output, block, sizeof block));
    if (count > 0)
        buffer_append(&job->told, block, (size_t)count);
    return count > 0;
}

bool forks_await(struct forks *forks, struct fork_result *result)
{
    LOCAL_BUFFER(polled);
    bool must_end = !waiting_may_go_on(&(struct problem){""});
    BUFFER_EACH (struct job, job, &forks->running) {
        if (!job->is_stopped && (must_end || waiting_seconds() > job->deadline))
            job->is_stopped = kill(job->pid, forks->stopping_signal) == 0;
        BUFFER_PUSH(&polled, struct pollfd, {job->output, .events = POLLIN});
    }
    struct job *running = BUFFER_ITEMS(&forks->running, struct job);
    size_t count = forks_count(forks);
    if (!count || poll(BUFFER_ITEMS(&polled, struct pollfd), count, POLL_MILLIS) <= 0)
        return false;
    for (size_t i = 0; i < count; i++)
        if (BUFFER_ITEMS(&polled, struct pollfd)[i].revents && !read_more(&running[i])) {
            finish(forks, &running[i], result);
            running[i] = running[count - 1];
            forks->running.length -= sizeof *running;
            return true;
        }
    return false;
}
