/* Composes events. All that one moment causes goes into one packet. */
#include "debugger/jdwp/events.h"

#include "base/buffer_items.h"
#include "debugger/core/frames.h"
#include "debugger/core/occurrences.h"
#include "debugger/eval/scratch_machine.h"
#include "debugger/jdwp/requests.h"
#include "debugger/jdwp/session.h"
#include "debugger/jdwp/values.h"
#include "vm/inspect/library.h"
#include "vm/inspect/thread_census.h"

#include <string.h>

struct composite {
    struct buffer out;
    struct wire_list list;
};

static struct buffer *add_event(struct composite *composite, enum event_kind kind, uint32_t request,
                                enum suspend_policy policy)
{
    if (!composite->out.length) {
        wire_put(&composite->out, 1, SUSPEND_NONE);
        composite->list = wire_list_begin(&composite->out);
    }
    if (policy > composite->out.data[0])
        composite->out.data[0] = (uint8_t)policy;
    wire_list_add(&composite->list);
    wire_put(&composite->out, 1, kind);
    wire_put(&composite->out, 4, request);
    return &composite->out;
}

static void send_composite(struct composite *composite, jref thread)
{
    if (!composite->out.length)
        return;
    enum suspend_policy policy = composite->out.data[0];
    if (policy != SUSPEND_NONE) {
        session_suspend(policy == SUSPEND_THREAD ? ids_object_id(thread) : 0);
        session.stopped_thread = ids_object_id(thread);
    }
    wire_send_events(session.socket, buffer_span(&composite->out));
    buffer_free(&composite->out);
}

void events_send_start(void)
{
    bool is_alive = current_thread->object && thread_of(current_thread->object);
    const struct thread *thread = is_alive || !thread_oldest() ? current_thread : thread_oldest();
    struct composite composite = {0};
    put_object(add_event(&composite, EVENT_VM_START, 0, SUSPEND_ALL), thread->object);
    send_composite(&composite, thread->object);
}

static void put_access(struct buffer *out, const struct access *access)
{
    put_tagged_class(out, access->field->holder);
    wire_put(out, 8, ids_field_id(access->field));
    put_tagged_object(out, access->field->access & ACC_STATIC ? 0 : access->holder);
    if (access->write)
        put_value(out, access->type, access->value);
}

static void put_details(struct buffer *out, enum event_kind kind, const struct occurrence *now)
{
    if (kind == EVENT_THREAD_START || kind == EVENT_THREAD_DEATH)
        return;
    if (kind == EVENT_CLASS_PREPARE) {
        put_tagged_class(out, mirror_class(now->object));
        put_signature(out, mirror_class(now->object));
        put_status(out, mirror_class(now->object));
        return;
    }
    put_location(out, now->method, now->moment.offset);
    if (kind == EVENT_METHOD_EXIT_WITH_VALUE)
        put_value(out, *descriptor_return_type(now->method->descriptor->text), now->returned);
    if (kind == EVENT_FIELD_ACCESS || kind == EVENT_FIELD_MODIFICATION)
        put_access(out, &now->access);
    if (kind == EVENT_EXCEPTION) {
        struct frame handler = {0};
        frames_find_handler(current_thread, now->object, &handler);
        put_tagged_object(out, now->object);
        put_location(out, handler.method, handler.offset);
    }
}

bool events_send_hits(void)
{
    const struct occurrence *now = &occurrences_now;
    bool is_of_thread = now->moment.kind == MOMENT_THREAD_START || now->moment.kind == MOMENT_THREAD_END;
    jref thread = is_of_thread ? now->object : current_thread->object;
    struct composite composite = {0};
    for (struct event_request *each = requests_first(); each; each = each->next) {
        if (!each->step.watcher.has_hit || !request_count_hit(each))
            continue;
        put_object(add_event(&composite, each->kind, each->id, each->policy), thread);
        put_details(&composite.out, each->kind, now);
    }
    send_composite(&composite, thread);
    return !session.is_running || requests_have_changed();
}

void events_end_steps(void)
{
    for (struct event_request *each = requests_first(); each; each = each->next)
        each->step.watcher.has_hit = each->kind == EVENT_STEP && occurrences_now.method;
    events_send_hits();
}

void events_send_death(void)
{
    struct composite composite = {0};
    for (const struct event_request *each = requests_first(); each; each = each->next)
        if (each->kind == EVENT_VM_DEATH)
            add_event(&composite, EVENT_VM_DEATH, each->id, each->policy ? SUSPEND_ALL : SUSPEND_NONE);
    add_event(&composite, EVENT_VM_DEATH, 0, SUSPEND_NONE);
    send_composite(&composite, 0);
}

struct counted {
    uint32_t id;
    size_t signature, name; /* of a class: where they are in the texts */
    bool is_virtual;
};

static int by_id(const void *a, const void *b)
{
    return LARGER_FIRST(((const struct counted *)a)->id, ((const struct counted *)b)->id);
}

static void count_class(struct census *census, struct class *class)
{
    size_t signature = census->texts.length;
    put_signature(&census->texts, class);
    BUFFER_PUSH(&census->classes, struct counted, {ids_class_id(class), signature, census->texts.length, false});
    buffer_append(&census->texts, class_external_name(class), strlen(class_external_name(class)) + 1);
}

struct census events_take_census(void)
{
    struct census census = {0};
    struct thread_objects threads = thread_objects_find();
    for (const jref *each = threads.items; each < threads.items + threads.count; each++)
        if (java_thread_link(*each))
            BUFFER_PUSH(&census.threads, struct counted,
                        {.id = ids_object_id(*each), .is_virtual = java_thread_is_virtual(*each)});
    meta_free(threads.items);
    for (struct class_walk walk = {0}; ids_next_class(&walk);)
        if (is_visible_class(walk.class))
            count_class(&census, walk.class);
    BUFFER_SORT(&census.threads, struct counted, by_id);
    BUFFER_SORT(&census.classes, struct counted, by_id);
    return census;
}

/* An event of this kind for each that is among `some` but not among `others`. They suspend nothing. */
static void send_missing(enum event_kind kind, const struct buffer *some, const struct buffer *others,
                         const uint8_t *texts)
{
    BUFFER_EACH (struct counted, counted, some) {
        if (others->length &&
            bsearch(counted, others->data, BUFFER_COUNT(others, struct counted), sizeof *counted, by_id))
            continue;
        struct composite composite = {0};
        for (const struct event_request *each = requests_first(); each; each = each->next) {
            if (each->kind != kind || (counted->is_virtual && each->wants_no_virtual) ||
                (texts && !request_admits_name(each, (const char *)texts + counted->name)))
                continue;
            struct buffer *out = add_event(&composite, kind, each->id, SUSPEND_NONE);
            if (texts)
                buffer_append(out, texts + counted->signature, counted->name - counted->signature);
            else
                wire_put(out, 8, counted->id);
        }
        send_composite(&composite, 0);
    }
}

static void free_census(struct census *census)
{
    buffer_free(&census->threads);
    buffer_free(&census->classes);
    buffer_free(&census->texts);
}

void events_send_changes(struct census *before)
{
    struct census after = events_take_census();
    send_missing(EVENT_THREAD_DEATH, &before->threads, &after.threads, NULL);
    send_missing(EVENT_THREAD_START, &after.threads, &before->threads, NULL);
    send_missing(EVENT_CLASS_UNLOAD, &before->classes, &after.classes, before->texts.data);
    free_census(before);
    free_census(&after);
}

/* The classes that only the copy of the machine has, and of which the debugger has been told. */
static struct census evaluated;
static uint32_t evaluated_generation;

static bool is_told(const struct class *class)
{
    BUFFER_EACH (struct counted, counted, &evaluated.classes)
        if (counted->id == ids_class_id(class))
            return true;
    return false;
}

static void send_preparation(struct class *class, jref thread)
{
    struct composite composite = {0};
    for (struct event_request *each = requests_first(); each; each = each->next)
        if (each->kind == EVENT_CLASS_PREPARE && request_admits_class(each, class) && request_count_hit(each)) {
            put_object(add_event(&composite, each->kind, each->id, SUSPEND_NONE), thread);
            put_details(&composite.out, each->kind, &(struct occurrence){.object = class->mirror});
        }
    send_composite(&composite, 0);
}

void events_send_lost_classes(void)
{
    if (evaluated_generation == scratch_machine_generation())
        return;
    send_missing(EVENT_CLASS_UNLOAD, &evaluated.classes, &(struct buffer){0}, evaluated.texts.data);
    evaluated.classes.length = evaluated.texts.length = 0;
    evaluated_generation = scratch_machine_generation();
}

void events_send_evaluated_classes(uint32_t thread_id)
{
    events_send_lost_classes();
    const struct thread *thread = ids_thread(thread_id);
    jref object = thread ? thread->object : 0;
    for (struct class_walk walk = {0}; object && ids_next_class(&walk);)
        if (walk.class->mirror && scratch_machine_generation_of(ids_class_id(walk.class)) &&
            is_visible_class(walk.class) && !walk.class->component && !is_told(walk.class)) {
            count_class(&evaluated, walk.class);
            send_preparation(walk.class, object);
        }
}
