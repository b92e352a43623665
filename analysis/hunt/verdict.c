/* Recognises deadlocks, and puts failures into words. */
#include "analysis/hunt/verdict.h"

#include "analysis/hunt/virtual_standstill.h"
#include "analysis/origin.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_view.h"

#include <stdio.h>
#include <string.h>

enum { NAMES_SHOWN = 6 };

const char *verdict_kind_name(enum verdict_kind kind)
{
    static const char *const names[] = {"passed", "unsupported", "cut short", "exception",
                                        "exit",   "deadlock",    "hang",      "output"};
    return names[kind];
}

struct verdict verdict_of(enum verdict_kind kind, uint64_t signature, const char *format, ...)
{
    struct verdict verdict = {.kind = kind, .signature = signature};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict.message, sizeof verdict.message, format, arguments);
    va_end(arguments);
    return verdict;
}

static void describe_name(struct text *text, const struct thread *thread)
{
    text_printf(text, "\"");
    stack_describe_thread_name(text, thread);
    text_printf(text, "\"");
}

struct verdict verdict_of_exception(jref exception, const char *how)
{
    LOCAL_TEXT(text);
    text_printf(&text, "%s", class_external_name(class_of(exception)));
    jref message = object_peek_ref(exception, LIBRARY_FIELD(throwable_message));
    if (message) {
        text_printf(&text, ": ");
        string_to_utf8(message, &text);
    }
    text_printf(&text, ", %s in thread ", how);
    describe_name(&text, current_thread);
    struct method *method = NULL;
    uint32_t offset;
    backtrace_top(exception, &method, &offset);
    uint64_t signature = origin_mix(origin_class_key(class_of(exception)), method ? method->name->hash : 0);
    return verdict_of(VERDICT_EXCEPTION, signature, "%s", text_chars(&text));
}

bool verdict_exception_is(jref exception, const char *name)
{
    size_t length = strlen(name);
    for (struct class *class = class_of(exception); class; class = class->super) {
        const char *whole = class_external_name(class);
        size_t start = strlen(whole) - length;
        if (strlen(whole) >= length && strcmp(whole + start, name) == 0 && (!start || strchr(".$", whole[start - 1])))
            return true;
    }
    return false;
}

static jref held_up_for_good_by(jref object)
{
    struct thread thread;
    return thread_outline(object, &thread) && !thread.timed ? deadlock_obstacle(&thread) : 0;
}

bool verdict_find_cycle(struct verdict *verdict)
{
    jref start = current_thread->object, at = held_up_for_good_by(start);
    for (uint32_t steps = 0; at && at != start && steps < THREAD_LIMIT; steps++)
        at = held_up_for_good_by(at);
    if (!at || at != start)
        return false;
    LOCAL_TEXT(text);
    LOCAL_THREAD_VIEW(view);
    describe_name(&text, current_thread);
    do {
        text_printf(&text, "%s waits for ", at == start ? "" : ", which");
        describe_name(&text, thread_view_of(&view, at = held_up_for_good_by(at)));
    } while (at != start);
    *verdict = verdict_of(VERDICT_DEADLOCK, 0, "%s", text_chars(&text));
    return true;
}

bool verdict_find_standstill(struct verdict *verdict)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (!thread->daemon && (virtual_standstill_is_timed(thread) || thread->state == THREAD_RUNNABLE))
            return false;
    if (!verdict)
        return true;
    LOCAL_TEXT(names);
    if (virtual_standstill_describe_pinning(&names)) {
        *verdict = verdict_of(VERDICT_DEADLOCK, 0, "%s", text_chars(&names));
        return true;
    }
    uint32_t count = 0;
    /* One without frames is only waiting to shut the machine down. */
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (!thread->daemon && thread_has_frames(thread) && count++ < NAMES_SHOWN) {
            text_printf(&names, "%s", count > 1 ? ", " : "");
            describe_name(&names, thread);
        }
    text_printf(&names, "%s", count > NAMES_SHOWN ? ", ..." : "");
    virtual_standstill_describe_waiters(&names);
    *verdict = verdict_of(VERDICT_DEADLOCK, 0, "every thread that is no daemon waits for good: %s", text_chars(&names));
    return true;
}
