/* The two ends of a confined replay. All that the parent accepts from the child is numbers: a chunk's, or those of an
 * item in the cache. */
#include "replay/sandbox/sandbox.h"

#include "replay/gc/gc_threads.h"
#include "replay/sandbox/confinement.h"
#include "store/window.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct chunk_request {
    uint64_t index, with_blobs;
    uint64_t is_for_cache; /* then the reply is a struct cache_answer */
    struct cache_request cache;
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
    struct chunk_request request = {.index = index, .with_blobs = with_blobs};
    struct reply reply;
    parcel->length = 0;
    if (!descriptor_write_all(channel, &request, sizeof request) ||
        !descriptor_read_all(channel, &reply, sizeof reply) ||
        !descriptor_read_all(channel, buffer_extend(parcel, reply.length), reply.length))
        _exit(EXIT_REPRISE_FAILED); /* the parent has died, and has said why if it could */
    return !reply.is_problem || problem_set(problem, "%.*s", (int)parcel->length, parcel->data);
}

static int cache_channel;

static bool ask_for_cache(struct cache_request wanted, struct cache_answer *answer)
{
    struct chunk_request request = {.is_for_cache = true, .cache = wanted};
    return descriptor_write_all(cache_channel, &request, sizeof request) &&
           descriptor_read_all(cache_channel, answer, sizeof *answer);
}

static _Noreturn void run_child(const struct sandbox *sandbox, int channel, const Summary *summary, pid_t parent)
{
    int readable[SANDBOX_DESCRIPTOR_LIMIT + 2] = {channel};
    int writable[SANDBOX_DESCRIPTOR_LIMIT + 4] = {channel, STDOUT_FILENO, STDERR_FILENO};
    memcpy(readable + 1, sandbox->readable, sizeof sandbox->readable);
    memcpy(writable + 3, sandbox->writable, sizeof sandbox->writable);
    struct confinement confinement = {readable, writable, sandbox->readable_count + 1, sandbox->writable_count + 3,
                                      gc_threads_start(sandbox->gc_threads)};
    if (sandbox->cache) {
        readable[confinement.readable_count++] = writable[confinement.writable_count++] = sandbox->cache->exchange;
        cache_channel = channel;
        cache_connect(sandbox->cache->exchange, ask_for_cache);
    }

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
    struct remote_chunks chunks = {window_source(summary), channel};
    chunks.source.fetch = fetch_from_parent;
    int status = sandbox->body(&chunks.source, sandbox->context);
    fflush(stdout);
    _exit(status);
}

/* Until the child ends. */
static void serve(int channel, struct chunk_source *source, const struct cache *cache)
{
    LOCAL_BUFFER(parcel);
    struct chunk_request request;
    while (descriptor_read_all(channel, &request, sizeof request)) {
        if (request.is_for_cache) {
            struct cache_answer answer = cache ? cache_serve(cache, request.cache) : (struct cache_answer){0};
            if (!descriptor_write_all(channel, &answer, sizeof answer))
                return;
            continue;
        }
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
        run_child(sandbox, channel[1], recording->summary, parent);
    close(channel[1]);
    if (child > 0) {
        sighandler_t before = signal(SIGPIPE, SIG_IGN);
        struct stored_chunks chunks = store_chunks(store, recording);
        serve(channel[0], &chunks.source, sandbox->cache);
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
