/* An observer that keeps the class events and steps of one name, each with the stack that led to it. */
#include "analysis/state/class_history.h"

#include "analysis/state/threads.h"
#include "base/printable.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/objects.h"
#include "vm/machine.h"

#include <string.h>

static bool is_wanted(const struct class_history *history, const char *name)
{
    const char *wanted = history->name;
    for (; *wanted; wanted++, name++)
        if (*wanted != *name && !(*wanted == '.' && *name == '/') && !(*wanted == '/' && strchr(".+", *name) && *name))
            return false;
    return !*name || strncmp(name, "/0x", strlen("/0x")) == 0 || strncmp(name, "+0x", strlen("+0x")) == 0;
}

static void add_step(struct class_history *history, const char *kind, const struct class_event *event)
{
    json_array_append_new(history->steps,
                          json_pack("{sI ss so so sI so so so so}", "tick", (json_int_t)machine_tick(), "event", kind,
                                    "class", printable_json(event->name), "loader", printable_json(event->loader),
                                    "thread", (json_int_t)machine_thread(), "thread_name",
                                    threads_name_json(current_thread), "source", printable_json(event->source), "cause",
                                    printable_json(event->cause), "stack", threads_stack_json(current_thread)));
}

static void class_changed(struct observer *observer, const struct class_event *event)
{
    static const char *const kinds[] = {[CLASS_EVENT_LOAD] = "load",
                                        [CLASS_EVENT_LINK] = "link",
                                        [CLASS_EVENT_INIT] = "init",
                                        [CLASS_EVENT_UNLOAD] = "unload"};
    struct class_history *history = (struct class_history *)observer;
    if (is_wanted(history, event->name))
        add_step(history, kinds[event->kind], event);
}

static bool has_text(const json_t *step, const char *key, const char *text)
{
    return strcmp(json_string_value(json_object_get(step, key)), text) == 0;
}

/* The VM's request to a loader is seen again when that loader looks whether it has the class. */
static bool repeats_request(const struct class_history *history, const char *loader)
{
    for (size_t i = json_array_size(history->steps); i-- > 0;) {
        const json_t *step = json_array_get(history->steps, i);
        if (json_integer_value(json_object_get(step, "thread")) == machine_thread())
            return has_text(step, "event", "ask") && has_text(step, "loader", loader);
    }
    return false;
}

static void describe_pending_exception(struct text *text)
{
    jref exception = current_thread->exception;
    if (!exception)
        return;
    text_printf(text, "%s", class_external_name(class_of(exception)));
    jref message = object_peek_ref(exception, LIBRARY_FIELD(throwable_message));
    if (message) {
        text_printf(text, ": ");
        string_to_utf8(message, text);
    }
}

static void class_stepped(struct observer *observer, const struct class_step *step)
{
    static const char *const kinds[] = {
        [CLASS_STEP_ASKED] = "ask",         [CLASS_STEP_NOT_FOUND] = "not-found", [CLASS_STEP_VERIFYING] = "verify",
        [CLASS_STEP_PREPARING] = "prepare", [CLASS_STEP_RESOLVED] = "resolve",    [CLASS_STEP_INITIALISED] = "ready",
        [CLASS_STEP_FAILED] = "fail"};
    struct class_history *history = (struct class_history *)observer;
    if (!is_wanted(history, step->name) || (step->kind == CLASS_STEP_ASKED && repeats_request(history, step->loader)))
        return;
    LOCAL_TEXT(name);
    LOCAL_TEXT(cause);
    if (step->by)
        text_printf(&cause, "named by %s", class_external_name(step->by));
    else
        describe_pending_exception(&cause);
    add_step(history, kinds[step->kind],
             &(struct class_event){.name = describe_dotted(&name, step->name, strlen(step->name)),
                                   .loader = step->loader,
                                   .cause = cause.length ? text_chars(&cause) : NULL});
}

void class_history_begin(struct class_history *history, const char *name)
{
    *history = (struct class_history){.observer = {.class_changed = class_changed, .class_stepped = class_stepped},
                                      .name = name,
                                      .steps = json_array()};
}
