/* Puts class events into words. */
#include "vm/classes/class_events.h"

#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/classfile/bytecode.h"
#include "vm/launch/options.h"
#include "vm/machine.h"
#include "vm/threads/stack.h"

static uint64_t counts[CLASS_EVENT_UNLOAD + 1] MACHINE_STATE;

struct class_cause class_cause_here(void)
{
    struct stack_walk walk = stack_walk(current_thread);
    if (!stack_next(&walk))
        return (struct class_cause){0};
    return (struct class_cause){.method = walk.method, .offset = walk.offset};
}

static const char *describe_cause(struct text *text, struct class_cause cause)
{
    if (cause.purpose) {
        text_printf(text, "%s %s", cause.purpose, class_external_name(cause.subject));
    } else if (cause.method) {
        const struct method_info *info = cause.method->info;
        if (info && info->code)
            text_printf(text, "%s in ", bytecode_info[info->code[cause.offset]].name);
        stack_describe_frame(text, cause.method, cause.offset);
    } else {
        text_printf(text, "the VM");
    }
    return text_chars(text);
}

/* The log's uptime counts a tick as a nanosecond, since asking the clock would change the run. */
static void log_verbosely(enum class_event_kind kind, struct class *class, const char *source)
{
    unsigned long long millis = machine_tick() / 1000000;
    if (kind == CLASS_EVENT_LOAD)
        observe_log(1, "[%llu.%03llus][info][class,load] %s source: %s\n", millis / 1000, millis % 1000,
                    class_external_name(class), source);
    else if (kind == CLASS_EVENT_UNLOAD)
        observe_log(1, "[%llu.%03llus][info][class,unload] unloading class %s\n", millis / 1000, millis % 1000,
                    class_external_name(class));
}

void class_event(enum class_event_kind kind, struct class *class, const char *source, struct class_cause cause)
{
    counts[kind]++;
    if (options.verbose_class)
        log_verbosely(kind, class, source);
    if (!observers_first())
        return;
    LOCAL_TEXT(text);
    struct class_event event = {.kind = kind,
                                .class = class,
                                .name = class_external_name(class),
                                .loader = class->loader->label,
                                .source = source,
                                .cause = describe_cause(&text, cause)};
    OBSERVE(class_changed, &event);
}

void class_event_step(enum class_step_kind kind, const struct symbol *name, const struct loader *loader,
                      struct class *by)
{
    OBSERVE(class_stepped, &(struct class_step){kind, name->text, loader->label, by});
}

struct class_counts class_event_counts(void)
{
    return (struct class_counts){counts[CLASS_EVENT_LOAD], counts[CLASS_EVENT_LINK], counts[CLASS_EVENT_INIT],
                                 counts[CLASS_EVENT_UNLOAD]};
}

ARCHIVE_PART(class_events)
{
    for (size_t kind = 0; kind < COUNT_OF(counts); kind++)
        ARCHIVE_NUMBER(archive, counts[kind]);
    ARCHIVE_NUMBER(archive, options.verbose_class);
}
