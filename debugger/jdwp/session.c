/* Suspend counts. */
#include "debugger/jdwp/session.h"

#include "base/buffer_items.h"
#include "base/printable.h"

#include <stdarg.h>

struct session session;

struct suspension {
    uint32_t thread, count;
};

static struct buffer suspensions;
static uint32_t count_of_others;

static struct suspension *suspension_of(uint32_t thread)
{
    BUFFER_EACH (struct suspension, each, &suspensions)
        if (each->thread == thread)
            return each;
    return NULL;
}

uint32_t session_suspend_count(uint32_t thread)
{
    const struct suspension *own = suspension_of(thread);
    return own ? own->count : count_of_others;
}

/* Returns whether any thread is suspended afterwards. */
static bool add_to_count(uint32_t thread, int change)
{
    if (thread && !suspension_of(thread))
        BUFFER_PUSH(&suspensions, struct suspension, {thread, count_of_others});
    if (!thread && (count_of_others || change > 0))
        count_of_others += (uint32_t)change;
    bool is_any = count_of_others;
    BUFFER_EACH (struct suspension, each, &suspensions) {
        if ((!thread || each->thread == thread) && (each->count || change > 0))
            each->count += (uint32_t)change;
        is_any |= each->count > 0;
    }
    if (!is_any)
        suspensions.length = 0;
    return is_any;
}

void session_suspend(uint32_t thread)
{
    add_to_count(thread, 1);
    if (session.is_running)
        session.stopped_thread = thread;
    session.is_running = false;
}

void session_resume(uint32_t thread, bool has_step)
{
    bool is_any_suspended = add_to_count(thread, -1);
    uint32_t leader = thread && (has_step || !session.stopped_thread) ? thread : session.stopped_thread;
    session.is_running |= !is_any_suspended || ((!thread || thread == leader) && !session_suspend_count(leader));
}

void session_say(const char *format, ...)
{
    struct problem message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    fputs("reprise: ", stderr);
    printable_print(stderr, message.text);
    fputc('\n', stderr);
}
