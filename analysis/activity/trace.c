/* The trace's lists, and what the log gives of them. */
#include "analysis/activity/trace.h"

#include "base/buffer_items.h"
#include "replay/log/events.h"

#include <string.h>
#include <sys/param.h>

enum { CHANGE_BYTES_LIMIT = 512 << 20, TEXT_BYTES_LIMIT = 256 << 20 };

static void note_full(struct activity *activity, uint64_t tick)
{
    if (!activity->facts.full_tick)
        activity->facts.full_tick = tick;
}

activity_text activity_add_text(struct activity *activity, const char *text, size_t length)
{
    if (!text || activity->texts.length + length > TEXT_BYTES_LIMIT)
        return 0;
    buffer_append(&activity->texts, "", !activity->texts.length);
    activity_text place = (activity_text)activity->texts.length;
    buffer_append(&activity->texts, text, length);
    buffer_append(&activity->texts, "", 1);
    return place;
}

const char *activity_text_at(const struct activity *activity, activity_text text)
{
    return text && text < activity->texts.length ? (const char *)activity->texts.data + text : NULL;
}

void activity_add_change(struct activity *activity, struct state_change change)
{
    if (activity->changes.length >= CHANGE_BYTES_LIMIT)
        note_full(activity, change.tick);
    else
        BUFFER_PUSH(&activity->changes, struct state_change, change);
}

/* Collections have few reasons, and mostly that of the one before. */
static activity_text add_repeated(struct activity *activity, const char *text, activity_text before)
{
    const char *known = activity_text_at(activity, before);
    return text && known && strcmp(text, known) == 0 ? before
                                                     : activity_add_text(activity, text, text ? strlen(text) : 0);
}

static void read_collection(struct activity *activity, uint64_t tick, const GcEvent *gc)
{
    size_t count = BUFFER_COUNT(&activity->collections, struct traced_collection);
    struct traced_collection last = count ? BUFFER_ITEMS(&activity->collections, struct traced_collection)[count - 1]
                                          : (struct traced_collection){0};
    BUFFER_PUSH(&activity->collections, struct traced_collection,
                {tick, gc->before_bytes, gc->after_bytes, gc->promoted_bytes, gc->modelled_nanos, gc->scope,
                 add_repeated(activity, gc->cause, last.cause), add_repeated(activity, gc->reason, last.reason)});
    if (activity->facts.is_replayed)
        return;
    BUFFER_PUSH(&activity->heap, struct heap_sample, {tick, {gc->before_bytes}, gc->capacity_before_bytes});
    BUFFER_PUSH(&activity->heap, struct heap_sample, {tick, {gc->after_bytes}, gc->capacity_bytes});
}

static uint64_t last_count(const struct buffer *samples)
{
    size_t count = BUFFER_COUNT(samples, struct count_sample);
    return count ? BUFFER_ITEMS(samples, struct count_sample)[count - 1].count : 0;
}

static void read_class(struct activity *activity, uint64_t tick, const ClassEvent *class)
{
    uint64_t loaded = last_count(&activity->classes);
    if (class->event == CLASS_EVENT__CHANGE__unload && loaded)
        BUFFER_PUSH(&activity->classes, struct count_sample, {tick, loaded - 1});
    if (class->event != CLASS_EVENT__CHANGE__load)
        return;
    BUFFER_PUSH(&activity->classes, struct count_sample, {tick, loaded + 1});
    if (!activity->facts.program_tick && class->loader && strcmp(class->loader, "app") == 0)
        activity->facts.program_tick = tick;
}

static void read_switch(struct activity *activity, const Event *event)
{
    bool blocks = event->switch_->cause == SWITCH_EVENT__CAUSE__block;
    /* The log does not say when a virtual thread and its carrier changed places. */
    const struct state_change *last =
        (const struct state_change *)(activity->changes.data + activity->changes.length) - 1;
    if (last->thread != event->thread)
        activity_add_change(activity, (struct state_change){event->tick, last->thread, ACTIVITY_waiting});
    activity_add_change(
        activity, (struct state_change){event->tick, event->thread, blocks ? ACTIVITY_waiting : ACTIVITY_runnable});
    activity_add_change(activity, (struct state_change){event->tick, event->switch_->to, ACTIVITY_running});
}

static void read_event(struct activity *activity, const Event *event)
{
    if (event->kind_case == EVENT__KIND_EFFECT && event->effect->failure && !activity->facts.exhausted_tick)
        activity->facts.exhausted_tick = event->tick;
    if (!activity->changes.length && !activity->facts.is_replayed)
        activity_add_change(activity,
                            (struct state_change){activity->facts.first_tick, event->thread, ACTIVITY_running});
    const PollEvent *poll = event_poll(event);
    uint64_t millis = poll ? poll->millis : event->kind_case == EVENT__KIND_END ? event->end->millis : 0;
    activity->facts.ticks = MAX(activity->facts.ticks, event->tick);
    if (millis > last_count(&activity->clock))
        BUFFER_PUSH(&activity->clock, struct count_sample, {event->tick, millis});
    if (event->kind_case == EVENT__KIND_GC)
        read_collection(activity, event->tick, event->gc);
    else if (event->kind_case == EVENT__KIND_CLASS)
        read_class(activity, event->tick, event->class_);
    else if (event->kind_case == EVENT__KIND_SWITCH && !activity->facts.is_replayed)
        read_switch(activity, event);
}

bool activity_read_log(struct activity *activity, struct chunk_source *source, bool will_replay,
                       struct problem *problem)
{
    activity->facts.is_replayed = will_replay;
    if (!will_replay) {
        activity->facts.pool_count = 1;
        activity->facts.pools[0] = activity_add_text(activity, "Heap", strlen("Heap"));
    }
    activity->facts.ticks = activity->facts.first_tick = source->first_tick;
    if (!source->first_tick) {
        BUFFER_PUSH(&activity->heap, struct heap_sample, {0});
        activity_add_change(activity, (struct state_change){0, ACTIVITY_MAIN_THREAD, ACTIVITY_running});
    }
    struct event_reader reader = {.source = source};
    bool sound;
    while ((sound = event_reader_next(&reader, problem)) && reader.event)
        read_event(activity, reader.event);
    event_reader_free(&reader);
    return sound;
}

void activity_pack(const struct activity *activity, struct buffer *packed)
{
    buffer_append_frame(packed, &activity->facts, sizeof activity->facts);
#define PACK(name) buffer_append_frame(packed, activity->name.data, activity->name.length);
    ACTIVITY_LISTS(PACK)
#undef PACK
}

bool activity_unpack(struct activity *activity, struct span packed)
{
    struct span frame;
    if (!span_take_frame(&packed, &frame) || frame.length != sizeof activity->facts)
        return false;
    memcpy(&activity->facts, frame.data, frame.length);
#define ADDRESS(name) &activity->name,
    for (struct buffer **list = (struct buffer *[]){ACTIVITY_LISTS(ADDRESS) NULL}; *list; list++) {
        if (!span_take_frame(&packed, &frame))
            return false;
        buffer_append(*list, frame.data, frame.length);
    }
#undef ADDRESS
    return true;
}

void activity_free(struct activity *activity)
{
#define FREE(name) buffer_free(&activity->name);
    ACTIVITY_LISTS(FREE)
#undef FREE
    *activity = (struct activity){0};
}
