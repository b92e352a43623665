/* Building and comparing events. */
#include "replay/log/events.h"

#include "base/bytes.h"

#include <string.h>

/* Enumerators cross between the machine and the schema by their numbers. */
#define SAME_NUMBER(machine, schema) _Static_assert((int)(machine) == (int)(schema), #machine " is not " #schema)
SAME_NUMBER(WORLD_POLL_SLICE, POLL_EVENT__WHERE__slice);
SAME_NUMBER(WORLD_POLL_IDLE, POLL_EVENT__WHERE__idle);
SAME_NUMBER(WORLD_WAKE_TIMEOUT, POLL_EVENT__WAKE__CAUSE__timeout);
SAME_NUMBER(WORLD_WAKE_SIGNAL, POLL_EVENT__WAKE__CAUSE__signal);
SAME_NUMBER(SCHEDULE_SLICE, SWITCH_EVENT__CAUSE__slice);
SAME_NUMBER(SCHEDULE_BLOCK, SWITCH_EVENT__CAUSE__block);
SAME_NUMBER(CLASS_EVENT_LOAD, CLASS_EVENT__CHANGE__load);
SAME_NUMBER(CLASS_EVENT_INIT, CLASS_EVENT__CHANGE__init);
SAME_NUMBER(CLASS_EVENT_UNLOAD, CLASS_EVENT__CHANGE__unload);
SAME_NUMBER(GC_MINOR, GC_EVENT__SCOPE__minor);
SAME_NUMBER(GC_FULL, GC_EVENT__SCOPE__full);
SAME_NUMBER(GC_HEAP_EXHAUSTED, EFFECT_EVENT__FAILURE__heap);
SAME_NUMBER(GC_METASPACE_EXHAUSTED, EFFECT_EVENT__FAILURE__metaspace);
SAME_NUMBER(GC_OVERHEAD_EXCEEDED, EFFECT_EVENT__FAILURE__overhead);

const PollEvent *event_poll(const Event *event)
{
    return event->kind_case == EVENT__KIND_WAKE    ? event->wake
           : event->kind_case == EVENT__KIND_CHECK ? event->check
                                                   : NULL;
}

bool event_recurs_under_any_collector(const Event *event)
{
    if (event->kind_case == EVENT__KIND_CLASS)
        return event->class_->event != CLASS_EVENT__CHANGE__unload;
    return event->kind_case != EVENT__KIND_GC;
}

bool event_is_at_same_place(const Event *a, const Event *b)
{
    return a->kind_case == b->kind_case && a->tick == b->tick && a->thread == b->thread && a->digest == b->digest;
}

bool event_is_same_decision(const Event *a, const Event *b)
{
    /* The rest of a class event is wording, which a release may improve. */
    if (a->kind_case == EVENT__KIND_CLASS)
        return a->class_->event == b->class_->event && strcmp(a->class_->class_, b->class_->class_) == 0;
    LOCAL_BUFFER(first);
    LOCAL_BUFFER(second);
    buffer_append_message(&first, &a->base);
    buffer_append_message(&second, &b->base);
    return first.length == second.length && memcmp(first.data, second.data, first.length) == 0;
}

static void announce(struct observer *observer, Event event)
{
    struct decision_observer *self = OWNER(observer, struct decision_observer, observer);
    self->decided(self, &event);
}

static void class_changed(struct observer *observer, const struct class_event *change)
{
    ClassEvent body = CLASS_EVENT__INIT;
    body.event = (ClassEvent__Change)change->kind;
    body.class_ = (char *)change->name;
    body.loader = (char *)change->loader;
    body.source = (char *)change->source;
    body.cause = (char *)change->cause;
    announce(observer, EVENT_NOW(CLASS, class_, &body));
}

static void collected(struct observer *observer, const struct gc_event *collection)
{
    GcEvent body = GC_EVENT__INIT;
    body.scope = (GcEvent__Scope)collection->scope;
    body.pause = (char *)collection->pause;
    body.cause = (char *)collection->cause;
    body.reason = (char *)collection->reason;
    body.before_bytes = collection->before_bytes;
    body.after_bytes = collection->after_bytes;
    body.capacity_before_bytes = collection->capacity_before_bytes;
    body.capacity_bytes = collection->capacity_bytes;
    body.promoted_bytes = collection->promoted_bytes;
    body.copied_bytes = collection->copied_bytes;
    body.marked_bytes = collection->marked_bytes;
    body.modelled_nanos = collection->modelled_nanos;
    body.tenuring_threshold = collection->tenuring_threshold;
    body.promotion_failed = collection->promotion_failed;
    announce(observer, EVENT_NOW(GC, gc, &body));
}

static void made_visible(struct observer *observer, const struct gc_effects *effects)
{
    EffectEvent body = EFFECT_EVENT__INIT;
    body.allocation = effects->allocation;
    body.references = (uint64_t *)effects->references;
    body.n_references = effects->reference_count;
    body.failure = (EffectEvent__Failure)effects->failure;
    announce(observer, EVENT_NOW(EFFECT, effect, &body));
}

struct decision_observer decision_observer(void (*decided)(struct decision_observer *self, const Event *event))
{
    return (struct decision_observer){{.class_changed = class_changed,
                                       .collected = collected,
                                       .made_visible = made_visible,
                                       .keeps_no_metadata = true},
                                      decided};
}
