/* A signal that comes just before a wait does not end it, so no caller waits longer than a second at a time. */
#include "base/waiting.h"

#include "base/host_clock.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t caught;

double waiting_seconds(void)
{
    return host_clock_seconds(CLOCK_MONOTONIC);
}

static void note_signal(int number)
{
    caught = number;
}

void waiting_catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    /* The stack of a Java thread may be write-protected: see replay/snapshots/rewind.h. */
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART | SA_ONSTACK}, before;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

bool waiting_is_interrupted(void)
{
    return caught;
}

bool waiting_may_go_on(struct problem *problem)
{
    return !caught || problem_set(problem, "interrupted");
}

bool waiting_sleep(double seconds, struct problem *problem)
{
    poll(NULL, 0, (int)(seconds * 1000));
    return waiting_may_go_on(problem);
}

void waiting_pass_signal_on(void)
{
    if (!caught)
        return;
    fflush(NULL);
    signal(caught, SIG_DFL);
    raise(caught);
}
