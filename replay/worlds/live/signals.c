/* Signals in the live world. A handler only counts one; poll reports it. Being the process's, this state is static. */
#include "replay/worlds/live/parts.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 65536 };

static int bell = -1;
static atomic_uint arrived[NSIG], arrived_in_all;
static struct sigaction original[NSIG];
static bool changed[NSIG];

static void count_arrival(int signal)
{
    int saved = errno;
    arrived[signal]++;
    arrived_in_all++;
    /* Whichever host thread got the signal, this ends the machine's sleep. */
    eventfd_write(bell, 1);
    errno = saved;
}

/* Unlike SIG_IGN, this is not inherited by child processes. */
static void disregard(int signal __attribute__((unused)))
{
}

static int set_handler(int signal, void (*handler)(int), struct sigaction *previous)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
    if (sigaction(signal, &action, previous) < 0)
        return -errno;
    if (!changed[signal])
        original[signal] = *previous;
    changed[signal] = true;
    return 0;
}

bool live_signals_create(void)
{
    bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell < 0)
        return false;
    /* A Java thread's C stack has no room to spare for the kernel's signal frame. */
    static char handler_stack[HANDLER_STACK_BYTES];
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    struct sigaction previous;
    set_handler(SIGPIPE, disregard, &previous);
    set_handler(SIGXFSZ, disregard, &previous);
    return true;
}

void live_signals_destroy(void)
{
    for (int signal = 1; signal < NSIG; signal++) {
        if (changed[signal])
            sigaction(signal, &original[signal], NULL);
        changed[signal] = false;
        arrived[signal] = 0;
    }
    arrived_in_all = 0;
    if (bell >= 0)
        close(bell);
    bell = -1;
}

int live_signals_bell(void)
{
    return bell;
}

void live_signals_quiet(void)
{
    eventfd_t rings;
    eventfd_read(bell, &rings);
}

size_t live_signals_take(struct world_wake *wakes, size_t capacity)
{
    size_t count = 0;
    for (uint32_t signal = 1; arrived_in_all && signal < NSIG; signal++) {
        while (arrived[signal] && count < capacity) {
            arrived[signal]--;
            arrived_in_all--;
            wakes[count++] = (struct world_wake){WORLD_WAKE_SIGNAL, signal};
        }
    }
    return count;
}

/* Whether the signal would end the program but is ignored, as under nohup. */
static bool is_silenced(int64_t signal)
{
    struct sigaction current;
    return (signal == SIGHUP || signal == SIGINT || signal == SIGTERM) && sigaction((int)signal, NULL, &current) == 0 &&
           current.sa_handler == SIG_IGN;
}

LIVE(handle_signal)
{
    static void (*const handlers[])(int) = {
        [WORLD_SIGNAL_DEFAULT] = SIG_DFL, [WORLD_SIGNAL_IGNORE] = SIG_IGN, [WORLD_SIGNAL_REPORT] = count_arrival};
    int64_t signal = call->arguments[0];
    /* Returning from a handler for a fault would only repeat the fault. */
    bool is_fault = signal == SIGSEGV || signal == SIGILL || signal == SIGFPE;
    if (signal < 1 || signal >= NSIG || is_fault || (uint64_t)call->arguments[1] > WORLD_SIGNAL_REPORT)
        return -EINVAL;
    if (is_silenced(signal))
        return WORLD_SIGNAL_IGNORE;
    struct sigaction previous;
    int failure = set_handler((int)signal, handlers[call->arguments[1]], &previous);
    if (failure)
        return failure;
    if (previous.sa_handler == count_arrival)
        return WORLD_SIGNAL_REPORT;
    return previous.sa_handler == SIG_DFL ? WORLD_SIGNAL_DEFAULT : WORLD_SIGNAL_IGNORE;
}

LIVE(raise_signal)
{
    if (is_silenced(call->arguments[0]))
        return -EINVAL;
    return raise((int)call->arguments[0]) == 0 ? 0 : -errno;
}
