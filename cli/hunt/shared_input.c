/* The first process to ask reads it into a shared mapping, under a lock. */
#include "cli/hunt/shared_input.h"

#include "analysis/hunt/shared_counts.h"
#include "base/problem.h"
#include "cli/output.h"
#include "replay/worlds/live/key_guard.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { INPUT_LIMIT_MEGABYTES = 256, POLL_MILLIS = 200 };

static struct {
    pthread_mutex_t lock;
    bool is_read;
    int error; /* of the read that failed, or 0 */
    size_t length;
    uint8_t bytes[(INPUT_LIMIT_MEGABYTES << 20) + 1];
} * input;

void shared_input_prepare(void)
{
    void *start = mmap(NULL, sizeof *input, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    input = problem_require_memory(start == MAP_FAILED ? NULL : start);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&input->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

/* False if the hunt is over first. One who types may take longer than --time. */
static bool await_input(void)
{
    while (poll(&(struct pollfd){STDIN_FILENO, .events = POLLIN}, 1, POLL_MILLIS) <= 0)
        if (isatty(STDIN_FILENO) ? shared_counts_is_interrupted() : shared_counts_is_late())
            return false;
    return true;
}

struct world_bytes shared_input_bytes(void)
{
    pthread_mutex_lock(&input->lock);
    if (!input->is_read && isatty(STDIN_FILENO))
        say("the program reads standard input: type all of it, and then Ctrl-D");
    while (!input->is_read && await_input()) {
        ssize_t count =
            TEMP_FAILURE_RETRY(read(STDIN_FILENO, input->bytes + input->length, sizeof input->bytes - input->length));
        input->is_read = count <= 0;
        input->error = count < 0 ? errno : 0;
        input->length += input->is_read ? 0 : (size_t)count;
        if (input->is_read)
            key_guard_mask((char *)input->bytes, input->length);
    }
    pthread_mutex_unlock(&input->lock);
    if (!input->is_read)
        fail("the program reads standard input, which had not ended when the hunt did; give it a file, with < FILE");
    if (input->error)
        fail("the program reads standard input, which the hunt cannot read (%s); give it a file, with < FILE",
             strerror(input->error));
    if (input->length == sizeof input->bytes)
        fail("a hunt keeps at most %d MB of standard input; let the program read a file instead",
             INPUT_LIMIT_MEGABYTES);
    return (struct world_bytes){input->bytes, input->length};
}
