/* What only a replay can add to the trace. */
#include "analysis/activity/trace.h"
#include "base/buffer_items.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_view.h"
#include "vm/machine.h"
#include "vm/world/world.h"

#include <string.h>
#include <unistd.h>

enum { OUTPUT_BYTES_LIMIT = 128 << 20, RECENT_LOADERS = 64 };

static struct activity *traced;
/* The first thread then lives on as DestroyJavaVM, but its lane is known as main's. */
static bool has_main_ended;

static activity_text keep(const char *text)
{
    return activity_add_text(traced, text, text ? strlen(text) : 0);
}

static void sample_heap(void)
{
    struct heap_statistics now = heap_statistics();
    struct heap_sample sample = {.tick = machine_tick(), .committed = (uint64_t)now.heap.committed};
    for (uint32_t i = 0; i < now.pool_count; i++) {
        sample.used[i] = (uint64_t)now.pools[i].now.used;
        if (!traced->facts.pools[i])
            traced->facts.pools[i] = keep(now.pools[i].name);
    }
    traced->facts.pool_count = now.pool_count;
    BUFFER_PUSH(&traced->heap, struct heap_sample, sample);
}

static void on_collecting(struct observer *observer)
{
    (void)observer;
    sample_heap();
}

static void on_collected(struct observer *observer, const struct gc_event *event)
{
    (void)event;
    on_collecting(observer);
}

static void note_name(const struct thread *thread)
{
    if (!thread->object || (thread->id == ACTIVITY_MAIN_THREAD && has_main_ended))
        return;
    while (BUFFER_COUNT(&traced->names, activity_text) <= thread->id)
        BUFFER_PUSH(&traced->names, activity_text, 0);
    activity_text *place = BUFFER_ITEMS(&traced->names, activity_text) + thread->id;
    LOCAL_TEXT(name);
    stack_describe_thread_name(&name, thread);
    const char *known = activity_text_at(traced, *place);
    if (!known || strcmp(known, text_chars(&name)) != 0)
        *place = keep(text_chars(&name));
}

static bool is_ready(const struct thread *unmounted)
{
    struct thread outline;
    return thread_outline(unmounted->object, &outline) && outline.state == THREAD_UNMOUNTED;
}

static enum activity_state state_of(const struct thread *thread)
{
    switch (thread->state) {
    case THREAD_RUNNABLE:
        return thread == current_thread || !current_thread ? ACTIVITY_running : ACTIVITY_runnable;
    case THREAD_BLOCKED:
        return ACTIVITY_blocked;
    case THREAD_SLEEPING:
        return ACTIVITY_sleeping;
    case THREAD_IN_WORLD:
        return ACTIVITY_io;
    case THREAD_UNMOUNTED:
        return is_ready(thread) ? ACTIVITY_runnable : ACTIVITY_waiting;
    case THREAD_ENDED:
        return ACTIVITY_ended;
    default:
        return ACTIVITY_waiting;
    }
}

static void change(const struct thread *thread, enum activity_state state)
{
    activity_add_change(traced, (struct state_change){machine_tick(), thread->id, state});
}

static void on_thread_changed(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    if (takes_over && current_thread->state == THREAD_RUNNABLE)
        change(current_thread, ACTIVITY_runnable);
    else if (takes_over)
        change(current_thread, state_of(current_thread));
    change(thread, takes_over ? ACTIVITY_running : state_of(thread));
}

static void on_thread_started(struct observer *observer, struct thread *thread)
{
    (void)observer;
    change(thread, state_of(thread));
    /* It may be unmounted whenever the names are sampled. */
    if (thread->is_virtual)
        note_name(thread);
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    note_name(thread);
    has_main_ended |= thread->id == ACTIVITY_MAIN_THREAD;
}

static void on_performing(struct observer *observer, const struct world_call *call)
{
    (void)observer;
    int descriptor = world_printed_stream(call);
    if (!descriptor)
        return;
    if (traced->texts.length < OUTPUT_BYTES_LIMIT)
        BUFFER_PUSH(&traced->output, struct traced_output,
                    {machine_tick(), machine_thread(), (uint32_t)descriptor,
                     activity_add_text(traced, call->inputs[0].data, call->inputs[0].length)});
    else if (!traced->facts.full_tick)
        traced->facts.full_tick = machine_tick();
}

/* Not loader_of, which would make a loader that the machine has not met, and so change the run. */
static const struct loader *known_parent(const struct loader *loader)
{
    if (loader->kind == LOADER_BOOT)
        return NULL;
    for (jref object = loader_object(loader); (object = object_peek_ref(object, LIBRARY_FIELD(loader_parent)));) {
        uint32_t link = (uint32_t)object_peek(object, LIBRARY_FIELD(loader_link), 'I').i;
        if (link)
            return wide_pointer(link);
    }
    return loader_boot();
}

/* A loader that was noted long ago is noted again, which does no harm and keeps this quick. */
static bool is_noted(const struct loader *loader)
{
    size_t count = BUFFER_COUNT(&traced->loaders, struct traced_loader);
    for (size_t i = count; i > 0 && i + RECENT_LOADERS > count; i--) {
        const char *label = activity_text_at(traced, BUFFER_ITEMS(&traced->loaders, struct traced_loader)[i - 1].label);
        if (label && strcmp(label, loader->label) == 0)
            return true;
    }
    return false;
}

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    (void)observer;
    if (event->kind != CLASS_EVENT_LOAD)
        return;
    const struct loader *parent;
    for (const struct loader *loader = event->class->loader; loader && !is_noted(loader); loader = parent) {
        parent = known_parent(loader);
        BUFFER_PUSH(&traced->loaders, struct traced_loader, {keep(loader->label), keep(parent ? parent->label : NULL)});
    }
}

struct observer *activity_observer(struct activity *activity)
{
    static struct observer observer = {.collecting = on_collecting,
                                       .collected = on_collected,
                                       .thread_changed = on_thread_changed,
                                       .thread_started = on_thread_started,
                                       .thread_ended = on_thread_ended,
                                       .performing = on_performing,
                                       .class_changed = on_class_changed};
    traced = activity;
    return &observer;
}

void activity_sample(void)
{
    sample_heap();
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        note_name(thread);
}

void activity_note_threads(void)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        change(thread, state_of(thread));
}
