/* The handler of fatal signals. It uses only what is safe in one. */
#include "cli/crash.h"

#include "replay/worlds/live/live.h"
#include "store/store.h"
#include "vm/arena/arena.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t is_recording, is_quiet;

static void print(const char *text)
{
    descriptor_write_all(STDERR_FILENO, text, strlen(text));
}

/* The writer's thread commits twice a second. */
void crash_await_commit(void)
{
    if (is_recording)
        sleep(1);
}

static void await_commit_if_native_code_exits(void)
{
    if (live_is_in_native_code())
        crash_await_commit();
}

static void report_crash(int number)
{
    if (live_is_in_native_code()) {
        print("reprise: the code of a native library crashed (SIG");
        print(sigabbrev_np(number));
        print(")\n");
        crash_await_commit();
        _exit(EXIT_REPRISE_FAILED);
    }
    if (is_quiet)
        _exit(EXIT_REPRISE_FAILED);
    print(store_is_being_read() ? "reprise: the store is damaged, and reading it crashed (SIG"
                                : "reprise: the machine crashed (SIG");
    print(sigabbrev_np(number));
    print(store_is_being_read() ? "); `reprise check` says which recordings are affected\n"
                                : "); unless the program misuses Unsafe, this is a bug in reprise\n");
    if (!store_is_being_read())
        crash_await_commit();
    _exit(EXIT_REPRISE_FAILED);
}

void crash_install_handler(void)
{
    /* The sanitizer's own report says more. */
#ifdef UNDER_ASAN
    static const int fatal[] = {SIGBUS, SIGABRT};
#else
    static const int fatal[] = {SIGBUS, SIGABRT, SIGSEGV, SIGILL, SIGFPE};
    static char stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
#endif
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}

void crash_wait_for_recording(void)
{
    is_recording = true;
    atexit(await_commit_if_native_code_exits);
}

void crash_quietly(void)
{
    is_quiet = true;
}
