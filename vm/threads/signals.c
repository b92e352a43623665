/* The Signal Dispatcher, and the natives of jdk.internal.misc.Signal. */
#include "vm/threads/signals.h"

#include "vm/classlib/upcalls.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/observer.h"
#include "vm/threads/thread_dump.h"
#include "vm/world/world.h"

#include <signal.h>
#include <string.h>

#define SIGNAL "jdk/internal/misc/Signal"

enum { SIGNAL_LIMIT = 65, REFUSED = -1 };

static struct {
    uint32_t pending[SIGNAL_LIMIT];
    struct wait_queue dispatcher;
} signals MACHINE_STATE;

void signals_deliver(int number)
{
    if (number > 0 && number < SIGNAL_LIMIT)
        signals.pending[number]++;
    wait_queue_wake_all(&signals.dispatcher);
}

static int take_pending(void)
{
    for (;; wait_queue_wait(&signals.dispatcher))
        for (int number = 1; number < SIGNAL_LIMIT; number++)
            if (signals.pending[number]) {
                signals.pending[number]--;
                return number;
            }
}

void signals_dispatch(void)
{
    WORLD_ASK(handle_signal, SIGQUIT, WORLD_SIGNAL_REPORT);
    for (;;) {
        int number = take_pending();
        if (number == SIGQUIT) {
            LOCAL_TEXT(dump);
            thread_dump(&dump);
            observe_log(1, "%s", text_chars(&dump));
            continue;
        }
        upcall(UPCALL_signal_dispatch, number);
        if (exception_pending())
            observe_log(2, "warning: Exception %s occurred dispatching signal %d to handler\n",
                        class_external_name(class_of(exception_take())), number);
    }
}

NATIVE(signal_find, SIGNAL ".findSignal0(Ljava/lang/String;)I")
{
    /* By Linux's numbers, from 1. */
    static const char *const names[] = {"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                                        "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                                        "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                                        "XFSZ", "VTALRM", "PROF", "WINCH", "IO",   "PWR",  "SYS"};
    if (!args[0].ref)
        return throw_new("java/lang/NullPointerException", "name");
    LOCAL_TEXT(name);
    string_to_utf8(args[0].ref, &name);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(names[i], text_chars(&name)) == 0)
            return int_value((int32_t)i + 1);
    return int_value(REFUSED);
}

/* The library's numbers for the three actions are the world's. */
NATIVE(signal_handle, SIGNAL ".handle0(IJ)J")
{
    int number = args[0].i;
    bool is_the_vms = number == SIGFPE || number == SIGILL || number == SIGSEGV || number == SIGQUIT;
    if (is_the_vms || args[1].j < WORLD_SIGNAL_DEFAULT || args[1].j > WORLD_SIGNAL_REPORT)
        return long_value(REFUSED);
    int64_t previous = WORLD_ASK(handle_signal, number, args[1].j);
    return long_value(previous < 0 ? REFUSED : previous);
}

NATIVE(signal_raise, SIGNAL ".raise0(I)V")
{
    WORLD_ASK(raise_signal, args[0].i);
    return NO_VALUE;
}
