/* The copy hands its pieces, one at a time, through shared memory to a thread that gives them to the writer.
 *
 * The program must not notice either. So there is no pipe, which would take its descriptors; the copy is a hidden one;
 * and it is made by clone without a signal, so that neither a handler nor a wait of native code's hears of it. */
#include "replay/log/checkpoint_taker.h"

#include "base/hidden_copy.h"
#include "base/host_clock.h"
#include "vm/portable.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_NANOS = 100 * 1000 * 1000, COPY_NICENESS = 5 };

struct hatch {
    sem_t filled, emptied;
    size_t length; /* 0 after the last piece */
    char failure[256];
    uint8_t piece[PORTABLE_PIECE_BYTES];
};

struct checkpoint_taker {
    struct portable_sink sink;
    struct writer *writer;
    void (*failed)(const char *reason);
    struct hatch *hatch;
    pid_t copy; /* 0 while there is no thread either */
    pthread_t thread;
    atomic_bool is_given_up;
    atomic_uint_fast64_t last_millis;
};

static bool hand_over(struct portable_sink *sink, const void *piece, size_t length)
{
    struct hatch *hatch = ((struct checkpoint_taker *)sink)->hatch;
    TEMP_FAILURE_RETRY(sem_wait(&hatch->emptied));
    memcpy(hatch->piece, piece, length);
    hatch->length = length;
    return sem_post(&hatch->filled) == 0;
}

/* Other threads may have held the C library's locks at the fork, so nothing here allocates. */
static _Noreturn void save_in_copy(struct checkpoint_taker *taker, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + COPY_NICENESS);
    if (getppid() == parent) {
        const char *failure = portable_save(&taker->sink);
        snprintf(taker->hatch->failure, sizeof taker->hatch->failure, "%s", failure ?: "");
        hand_over(&taker->sink, "", 0);
    }
    _exit(0);
}

static bool has_ended(pid_t copy)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)copy, &ending, WEXITED | WNOHANG | WNOWAIT | __WCLONE) < 0 || ending.si_pid;
}

/* NULL once all are stored. The empty text if there is nothing to tell. */
static const char *store_pieces(struct checkpoint_taker *taker)
{
    struct hatch *hatch = taker->hatch;
    while (!taker->is_given_up) {
        bool had_ended = has_ended(taker->copy);
        struct timespec deadline = host_clock_after(CLOCK_MONOTONIC, PATIENCE_NANOS);
        if (sem_clockwait(&hatch->filled, CLOCK_MONOTONIC, &deadline) < 0) {
            if (had_ended)
                return "the process that saves it ended early, perhaps for want of memory";
            continue;
        }
        if (!hatch->length)
            return *hatch->failure ? hatch->failure : NULL;
        if (!writer_add_piece(taker->writer, (struct span){hatch->piece, hatch->length}))
            return "the store has no room for it";
        sem_post(&hatch->emptied);
    }
    return "";
}

static void end_copy(struct checkpoint_taker *taker, const char *failure)
{
    if (taker->copy > 0) {
        kill(taker->copy, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(taker->copy, NULL, __WCLONE));
        hidden_copy_forget(taker->copy);
    }
    if (failure && *failure)
        taker->failed(failure);
    writer_end_checkpoint(taker->writer, !failure);
}

static void *attend(void *context)
{
    struct checkpoint_taker *taker = context;
    uint64_t start = host_clock_millis(CLOCK_MONOTONIC);
    const char *failure = store_pieces(taker);
    taker->last_millis = host_clock_millis(CLOCK_MONOTONIC) - start;
    end_copy(taker, failure);
    return NULL;
}

struct checkpoint_taker *checkpoint_taker_create(struct writer *writer, void (*failed)(const char *reason))
{
    struct checkpoint_taker *taker = problem_require_memory(malloc(sizeof *taker));
    void *hatch = mmap(NULL, sizeof(struct hatch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *taker = (struct checkpoint_taker){
        {hand_over}, writer, failed, .hatch = problem_require_memory(hatch == MAP_FAILED ? NULL : hatch)};
    return taker;
}

static void join(struct checkpoint_taker *taker)
{
    if (taker->copy)
        pthread_join(taker->thread, NULL);
    taker->copy = 0;
}

static pid_t clone_silently(void)
{
    return (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, 0);
}

void checkpoint_taker_take(struct checkpoint_taker *taker, const Checkpoint *checkpoint)
{
    join(taker);
    sem_init(&taker->hatch->filled, true, 0);
    sem_init(&taker->hatch->emptied, true, 1);
    writer_begin_checkpoint(taker->writer, checkpoint);
    /* Signals are the program's. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t parent = getpid();
    taker->copy = hidden_copy_start(clone_silently, -1);
    if (taker->copy == 0)
        save_in_copy(taker, parent);
    int error = taker->copy < 0 ? errno : pthread_create(&taker->thread, NULL, attend, taker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return;
    end_copy(taker, strerror(error));
    taker->copy = 0;
}

uint64_t checkpoint_taker_millis(const struct checkpoint_taker *taker)
{
    return taker->last_millis;
}

void checkpoint_taker_free(struct checkpoint_taker *taker)
{
    taker->is_given_up = true;
    join(taker);
    munmap(taker->hatch, sizeof *taker->hatch);
    free(taker);
}
