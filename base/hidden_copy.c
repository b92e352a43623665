/* The copy says through shared memory that it has let go, since a pipe would take the program's descriptors. */
#include "base/hidden_copy.h"

#include "base/host_clock.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_COPIES = 4, PATIENCE_NANOS = 2000000000 /* for one that was killed at once */ };

static _Atomic pid_t copies[MOST_COPIES];

static void replace(pid_t old, pid_t new)
{
    for (size_t i = 0; i < MOST_COPIES; i++)
        if (atomic_compare_exchange_strong(&copies[i], &(pid_t){old}, new))
            return;
}

static void keep_only(int output)
{
    int first = output < 0 ? STDIN_FILENO : STDERR_FILENO;
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        close(STDIN_FILENO);
    }
    if (syscall(SYS_close_range, first, ~0U, 0) < 0)
        for (long descriptor = sysconf(_SC_OPEN_MAX); descriptor-- > first;)
            close((int)descriptor);
}

pid_t hidden_copy_start(pid_t (*copy)(void), int output)
{
    sem_t *has_let_go = mmap(NULL, sizeof *has_let_go, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (has_let_go == MAP_FAILED)
        return -1;
    sem_init(has_let_go, true, 0);
    pid_t process = copy();
    if (process == 0) {
        keep_only(output);
        sem_post(has_let_go);
    } else if (process > 0) {
        replace(0, process);
        struct timespec deadline = host_clock_after(CLOCK_MONOTONIC, PATIENCE_NANOS);
        TEMP_FAILURE_RETRY(sem_clockwait(has_let_go, CLOCK_MONOTONIC, &deadline));
    }
    munmap(has_let_go, sizeof *has_let_go);
    return process;
}

void hidden_copy_forget(pid_t process)
{
    replace(process, 0);
}

bool hidden_copy_is(pid_t process)
{
    for (size_t i = 0; i < MOST_COPIES; i++)
        if (copies[i] == process)
            return true;
    return false;
}
