/* Puts failures into words. */
#include "analysis/hunt/verdict.h"

#include "analysis/hunt/points.h"
#include "analysis/origin.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"

#include <stdio.h>
#include <string.h>

const char *verdict_kind_name(enum verdict_kind kind)
{
    static const char *const names[] = {"passed",   "unsupported", "cut short", "exception", "exit",
                                        "deadlock", "hang",        "output",    "race"};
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

static bool has_namesake(const struct thread *thread)
{
    LOCAL_TEXT(name);
    stack_describe_thread_name(&name, thread);
    for (const struct thread *other = thread_oldest(); other && name.length; other = other->younger) {
        LOCAL_TEXT(others);
        if (other->object && other->object != thread->object)
            stack_describe_thread_name(&others, other);
        if (strcmp(text_chars(&name), text_chars(&others)) == 0)
            return true;
    }
    return false;
}

void verdict_describe_thread(struct text *text, const struct thread *thread)
{
    text_printf(text, "\"");
    stack_describe_thread_name(text, thread);
    text_printf(text, "\"");
    if (has_namesake(thread))
        text_printf(text, " #%u", thread->id);
}

jref verdict_first_cause(jref exception)
{
    enum { CAUSES_FOLLOWED = 32 }; /* they may form a ring */
    for (int depth = 0; depth < CAUSES_FOLLOWED; depth++)
        exception = object_peek_ref(exception, LIBRARY_FIELD(throwable_cause)) ?: exception;
    return exception;
}

void verdict_describe_exception(struct text *text, jref exception)
{
    text_printf(text, "%s", class_external_name(class_of(exception)));
    jref message = object_peek_ref(exception, LIBRARY_FIELD(throwable_message));
    if (message) {
        text_printf(text, ": ");
        string_to_utf8(message, text);
    }
}

struct verdict verdict_of_exception(jref exception, const char *how)
{
    LOCAL_TEXT(text);
    verdict_describe_exception(&text, exception);
    text_printf(&text, ", %s in thread ", how);
    verdict_describe_thread(&text, current_thread);
    struct method *method = NULL;
    uint32_t offset;
    backtrace_top(exception, &method, &offset);
    uint64_t signature = origin_mix(origin_class_key(class_of(exception)), method ? method->name->hash : 0);
    return verdict_of(VERDICT_EXCEPTION, signature, "%s", text_chars(&text));
}

void verdict_adopt_printed_message(struct verdict *verdict, const char *trace)
{
    const char *place = strstr(verdict->message, ", uncaught in thread "), *end = strstr(trace, "\n\tat ");
    const char *start =
        end ? memmem(trace, (size_t)(end - trace), verdict->message, strcspn(verdict->message, ":,")) : NULL;
    for (const char *later = place; later; later = strstr(later + 1, ", uncaught in thread "))
        place = later;
    if (place && start && option_after(trace, "Exception in thread "))
        *verdict = verdict_of(VERDICT_EXCEPTION, verdict->signature, "%.*s%s", (int)(end - start), start, place);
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

bool verdict_describe_caller(struct text *text)
{
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);)
        if (!walk.method->holder->is_hidden && points_is_subject(walk.method->holder)) {
            stack_describe_frame(text, walk.method, walk.offset);
            return true;
        }
    return false;
}

struct verdict verdict_of_refusal(void)
{
    LOCAL_TEXT(caller);
    bool has_caller = thread_has_frames(current_thread) && verdict_describe_caller(&caller);
    return verdict_of(VERDICT_UNSUPPORTED, 0, "%s%s%s", simulated_refusal(), has_caller ? " at " : "",
                      text_chars(&caller));
}
