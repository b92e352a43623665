/* The natives of jdk.internal.misc.Signal. */
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/world/world.h"

#include <signal.h>
#include <string.h>

#define SIGNAL "jdk/internal/misc/Signal"

enum { REFUSED = -1 };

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
