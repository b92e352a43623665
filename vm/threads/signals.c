/* The Signal Dispatcher: the thread that runs Java's handlers. */
#include "vm/threads/signals.h"

#include "vm/archive.h"
#include "vm/classlib/upcalls.h"
#include "vm/inspect/thread_dump.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/observer.h"
#include "vm/threads/reentry.h"
#include "vm/world/world.h"

#include <signal.h>

enum { SIGNAL_LIMIT = 65 };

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
    RESUMABLE;
    for (;; wait_queue_wait(&signals.dispatcher))
        for (int number = 1; number < SIGNAL_LIMIT && !is_reentering(); number++)
            if (signals.pending[number]) {
                signals.pending[number]--;
                return number;
            }
}

void signals_dispatch(void)
{
    if (!is_reentering())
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

ARCHIVE_PART(signals)
{
    for (int number = 1; number < SIGNAL_LIMIT; number++)
        ARCHIVE_NUMBER(archive, signals.pending[number]);
    archive_queue(archive, &signals.dispatcher);
}
