/* Standard input and standard error are files in memory, so that only one pipe needs watching. */
#include "base/child.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PRINTED_LIMIT = 1 << 20, COMPLAINT_LIMIT = 1000, EXIT_NOT_STARTED = 127 };

/* The parent may have threads, so this makes system calls and nothing else. */
static _Noreturn void become(const char *const *words, char *const *environment, const int streams[3], pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    if (getppid() == parent)
        execvpe(words[0], (char *const *)words, environment);
    const char *reason = strerrordesc_np(errno);
    descriptor_write_all(STDERR_FILENO, reason, strlen(reason));
    _exit(EXIT_NOT_STARTED);
}

/* Negative, with errno set, on failure. */
static int file_of(struct span input)
{
    int file = memfd_create("input", MFD_CLOEXEC);
    if (file < 0 || (descriptor_write_all(file, input.data, input.length) && lseek(file, 0, SEEK_SET) == 0))
        return file;
    close(file);
    return -1;
}

/* Closes `given`, the child's input. */
static bool start(struct child *child, const char *const *words, char *const *environment, int given, bool talks,
                  struct problem *problem)
{
    int ends[2] = {-1, -1};
    *child = (struct child){.pid = -1, .errors = memfd_create("errors", MFD_CLOEXEC), .printed_limit = PRINTED_LIMIT};
    /* If it were ignored, as a caller may have left it, the child's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    if (given >= 0 && child->errors >= 0 &&
        (talks ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : pipe2(ends, O_CLOEXEC)) == 0 &&
        (child->pid = fork()) == 0)
        become(words, environment, (int[]){talks ? ends[1] : given, ends[1], child->errors}, parent);
    if (child->pid < 0) {
        problem_set(problem, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
        close(child->errors);
    }
    close(given);
    close(ends[1]);
    child->output = ends[0];
    return child->pid > 0;
}

bool child_start(struct child *child, const char *const *words, struct span input, struct problem *problem)
{
    return start(child, words, environ, file_of(input), false, problem);
}

bool child_start_reading(struct child *child, const char *const *words, int input, struct problem *problem)
{
    return start(child, words, environ, input, false, problem);
}

bool child_start_talking(struct child *child, const char *const *words, struct problem *problem)
{
    return start(child, words, environ, file_of((struct span){0}), true, problem);
}

bool child_read(struct child *child)
{
    char block[1 << 16];
    ssize_t count = TEMP_FAILURE_RETRY(read(child->output, block, sizeof block));
    if (count > 0 && child->printed.length < child->printed_limit)
        buffer_append(&child->printed, block, count);
    return count > 0;
}

static void terminate(struct buffer *text)
{
    while (text->length && isspace(text->data[text->length - 1]))
        text->length--;
    buffer_append(text, "", 1);
    text->length--;
}

void child_finish(struct child *child)
{
    while (child_read(child))
        continue;
    TEMP_FAILURE_RETRY(waitpid(child->pid, &child->ending, 0));
    ssize_t count = pread(child->errors, buffer_extend(&child->complaint, COMPLAINT_LIMIT), COMPLAINT_LIMIT, 0);
    child->complaint.length = count > 0 ? count : 0;
    terminate(&child->printed);
    terminate(&child->complaint);
    close(child->output);
    close(child->errors);
    child->pid = 0;
}

const char *child_complaint(const struct child *child)
{
    static const char prefix[] = "reprise: ";
    const char *complaint = (const char *)child->complaint.data;
    if (!*complaint)
        return "it ended without a result";
    return complaint + (strncmp(complaint, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
}

void child_free(struct child *child)
{
    buffer_free(&child->printed);
    buffer_free(&child->complaint);
}

bool child_run(const char *const *words, char *const *environment, struct span input, struct buffer *printed,
               struct problem *problem)
{
    struct child child;
    if (!start(&child, words, environment, file_of(input), false, problem))
        return false;
    child_finish(&child);
    if (child.ending)
        problem_set(problem, "%s %s: %s", words[0],
                    WEXITSTATUS(child.ending) == EXIT_NOT_STARTED ? "cannot be started" : "failed",
                    WIFSIGNALED(child.ending) ? strsignal(WTERMSIG(child.ending)) : (char *)child.complaint.data);
    buffer_free(printed);
    buffer_free(&child.complaint);
    *printed = child.printed;
    return !child.ending;
}
