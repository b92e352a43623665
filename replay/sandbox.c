/* The two ends of a confined replay. All that the parent accepts from the child is a chunk's number. */
#include "replay/sandbox.h"

#include "replay/confinement.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct request {
    uint64_t index, with_blobs;
};

/* Followed by a parcel, or by the text of a problem. */
struct reply {
    uint64_t length, is_problem;
};

struct remote_chunks {
    struct chunk_source source;
    int channel;
};

static bool fetch_from_parent(struct chunk_source *source, uint64_t index, bool with_blobs, struct buffer *parcel,
                              struct problem *problem)
{
    int channel = ((struct remote_chunks *)source)->channel;
    struct request request = {index, with_blobs};
    struct reply reply;
    parcel->length = 0;
    if (!descriptor_write_all(channel, &request, sizeof request) ||
        !descriptor_read_all(channel, &reply, sizeof reply) ||
        !descriptor_read_all(channel, buffer_extend(parcel, reply.length), reply.length))
        return problem_set(problem, "the process that reads the store has gone");
    return !reply.is_problem || problem_set(problem, "%.*s", (int)parcel->length, parcel->data);
}

static _Noreturn void run_child(const struct sandbox *sandbox, int channel, uint64_t chunk_count, pid_t parent)
{
    int readable[SANDBOX_DESCRIPTOR_LIMIT + 1] = {channel};
    int writable[SANDBOX_DESCRIPTOR_LIMIT + 3] = {channel, STDOUT_FILENO, STDERR_FILENO};
    memcpy(readable + 1, sandbox->readable, sizeof sandbox->readable);
    memcpy(writable + 3, sandbox->writable, sizeof sandbox->writable);
    struct confinement confinement = {readable, writable, sandbox->readable_count + 1, sandbox->writable_count + 3};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_REPRISE_FAILED);
    /* Otherwise jansson opens /dev/urandom at its first object. */
    json_object_seed(0);
    struct problem problem;
    if (!confine(&confinement, &problem)) {
        fprintf(stderr, "reprise: %s\n", problem.text);
        _exit(EXIT_REPRISE_FAILED);
    }
    struct remote_chunks chunks = {{fetch_from_parent, chunk_count}, channel};
    int status = sandbox->body(&chunks.source, sandbox->context);
    fflush(stdout);
    _exit(status);
}

/* Until the child ends. */
static void serve(int channel, struct chunk_source *source)
{
    LOCAL_BUFFER(parcel);
    struct request request;
    while (descriptor_read_all(channel, &request, sizeof request)) {
        struct problem problem;
        bool found = source->fetch(source, request.index, request.with_blobs, &parcel, &problem);
        struct reply reply = {found ? parcel.length : strlen(problem.text), !found};
        if (!descriptor_write_all(channel, &reply, sizeof reply) ||
            !descriptor_write_all(channel, found ? (void *)parcel.data : problem.text, reply.length))
            return;
    }
}

static bool explain_ending(int ending, int *status, struct problem *problem)
{
    if (WIFEXITED(ending)) {
        *status = WEXITSTATUS(ending);
        return true;
    }
    int number = WTERMSIG(ending);
    /* As in `reprise replay REC | head`. */
    if (number == SIGPIPE) {
        *status = 128 + SIGPIPE;
        return true;
    }
    if (number == SIGSYS)
        return problem_set(problem, "the replay was stopped at a system call that a replay may not make; "
                                    "the recording may be forged");
    return problem_set(problem, "the replay %s (%s)", number == SIGKILL || number == SIGTERM ? "was killed" : "crashed",
                       strsignal(number));
}

bool sandbox_run(struct store *store, const struct recording *recording, const struct sandbox *sandbox, int *status,
                 struct problem *problem)
{
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0)
        return problem_set(problem, "cannot start the replay: %s", strerror(errno));
    /* If it were ignored, as a caller may have left it, the child's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = store_fork(store, problem);
    if (child == 0)
        run_child(sandbox, channel[1], recording->summary->chunks, parent);
    close(channel[1]);
    if (child > 0) {
        sighandler_t before = signal(SIGPIPE, SIG_IGN);
        struct stored_chunks chunks = store_chunks(store, recording);
        serve(channel[0], &chunks.source);
        signal(SIGPIPE, before);
    }
    close(channel[0]);
    int ending;
    if (child < 0)
        return false;
    if (TEMP_FAILURE_RETRY(waitpid(child, &ending, 0)) < 0)
        return problem_set(problem, "cannot wait for the replay: %s", strerror(errno));
    return explain_ending(ending, status, problem);
}
