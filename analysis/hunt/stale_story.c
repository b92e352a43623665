/* The stores lie in the past, so their steps are put in among those that have been told. */
#include "analysis/hunt/stale_story.h"

#include "analysis/origin.h"
#include "analysis/reordering/weak_memory.h"
#include "analysis/state/threads.h"
#include "base/printable.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"
#include "vm/machine.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *name, *words;
} causes[] = {
    [CAUSE_X86] = {"x86", "x86 hardware can do this: the store is still in its processor's buffer"},
    [CAUSE_WEAKER_PROCESSOR] = {"arm",
                                "x86 hardware cannot do this; a weaker processor, such as Arm, or a compiler may"},
    [CAUSE_COMPILER] = {"compiler", "No processor does this; a compiler may, on any hardware, by moving the read"},
    [CAUSE_NARROW_JVM] = {"32-bit", "A 32-bit JVM may do this; 64-bit HotSpot does not"},
};

static json_t *ended_names; /* by the thread's id, in decimal */

void stale_story_begin(void)
{
    json_decref(ended_names);
    ended_names = json_object();
}

void stale_story_note_end(const struct thread *thread)
{
    LOCAL_TEXT(id);
    text_printf(&id, "%u", thread->id);
    json_object_set_new(ended_names, text_chars(&id), threads_name_json(thread));
}

/* Null for a virtual thread that is not mounted. */
static json_t *name_of(uint32_t id)
{
    const struct thread *thread = thread_by_id(id);
    LOCAL_TEXT(key);
    text_printf(&key, "%u", id);
    return thread && thread->object ? threads_name_json(thread)
                                    : json_incref(json_object_get(ended_names, text_chars(&key))) ?: json_null();
}

static const struct field *field_at(jref holder, const struct field *named, uint64_t offset)
{
    return named || class_is_array(class_of(holder)) ? named : layout_field_at(holder, offset);
}

static void describe_location(struct text *text, jref holder, const struct field *named, uint64_t offset)
{
    const struct field *field = field_at(holder, named, offset);
    text_printf(text, "%s", field ? "" : class_is_array(class_of(holder)) ? "an element of " : "a ");
    origin_describe_location(text, holder, field);
}

static void describe_target(struct text *text, const struct model_store *store)
{
    describe_location(text, store->note.holder, store->note.field, store->access.offset);
}

static void describe_value(struct text *text, char type, union value value)
{
    if (type == 'L')
        text_printf(text, "%s%s", value.ref ? "a " : "null", value.ref ? class_external_name(class_of(value.ref)) : "");
    else if (type == 'Z')
        text_printf(text, "%s", value.i ? "true" : "false");
    else if (type == 'F' || type == 'D')
        text_printf(text, "%g", type == 'F' ? (double)value.f : value.d);
    else
        text_printf(text, "%" PRId64, type == 'J' ? value.j : value.i);
}

static json_t *step_of(uint64_t tick, json_t *thread, const char *text, json_t *place)
{
    return json_pack("{sI so so so}", "tick", (json_int_t)tick, "thread", thread, "text", printable_json(text), "at",
                     place);
}

static uint64_t tick_of(const json_t *step)
{
    return (uint64_t)json_integer_value(json_object_get(step, "tick"));
}

static bool tells_of(const json_t *step, uint64_t tick, const char *verb)
{
    return step && tick_of(step) == tick && !json_object_get(step, "stale") &&
           option_after(json_string_value(json_object_get(step, "text")), verb);
}

static void add_frame(json_t *frames, struct code_place place)
{
    if (!place.method)
        return;
    LOCAL_TEXT(frame);
    stack_describe_frame(&frame, place.method, place.offset);
    json_array_append_new(frames, printable_json(text_chars(&frame)));
}

static void tell_store(json_t *steps, const struct model_store *store)
{
    const struct store_note *note = &store->note;
    size_t index = json_array_size(steps);
    while (index && tick_of(json_array_get(steps, index - 1)) > note->tick)
        index--;
    if (index && tells_of(json_array_get(steps, index - 1), note->tick, "writes "))
        return;
    LOCAL_TEXT(text);
    text_printf(&text, "writes ");
    describe_target(&text, store);
    if (note->has_value) {
        text_printf(&text, " = ");
        describe_value(&text, note->type, value_load(&note->value, note->type));
    }
    json_t *frames = json_array();
    add_frame(frames, note->accessor);
    add_frame(frames, note->caller);
    json_array_insert_new(steps, index, step_of(note->tick, name_of(note->thread), text_chars(&text), frames));
}

/* An edge can go through the store that overtook the missed one, or else through that itself. */
static void describe_remedy(struct text *text, const struct stale_read *read)
{
    const struct model_store *store = read->overtaker ?: read->missed;
    const struct field *field = field_at(store->note.holder, store->note.field, store->access.offset);
    if (store->note.caller.method) {
        text_printf(text, "use the %s under a lock", class_external_name(store->note.accessor.method->holder));
    } else if (store->note.field && !(field->access & ACC_VOLATILE) && (read->overtaker || read->access->field)) {
        text_printf(text, "make ");
        describe_target(text, store);
        text_printf(text, " volatile");
    } else if (!read->overtaker && store->access.mode == MODE_VOLATILE && read->access->mode == MODE_VOLATILE) {
        text_printf(text, "remove the data race through which this thread saw something later");
    } else {
        text_printf(text, "write and read ");
        describe_target(text, store);
        text_printf(text, "%s",
                    read->overtaker ? " with release and acquire, or in volatile mode" : " in volatile mode");
        if (!read->overtaker && store->access.mode == MODE_RELEASE)
            text_printf(text, " (lazySet and setRelease do not order a store before a later read)");
    }
}

static void tell_read(json_t *steps, const struct stale_read *read, json_t *place)
{
    const struct access *access = read->access;
    LOCAL_TEXT(location);
    LOCAL_TEXT(seen);
    LOCAL_TEXT(stored);
    LOCAL_TEXT(remedy);
    LOCAL_TEXT(text);
    describe_location(&location, access->holder, access->field, access->offset);
    describe_value(&seen, access->type, read->seen);
    describe_value(&stored, access->type, read->stored);
    describe_remedy(&remedy, read);
    json_t *writer = name_of(read->missed->note.thread);
    text_printf(&text, "reads %s = %s%s: it misses %sthe store of %s", text_chars(&location), text_chars(&seen),
                read->manner == MANNER_LASTING ? ", now and from here on" : "",
                read->manner >= MANNER_LOW_HALF ? "half of " : "", text_chars(&stored));
    if (json_is_string(writer))
        text_printf(&text, " by \"%s\"", json_string_value(writer));
    json_t *step = step_of(machine_tick(), name_of(current_thread->id), text_chars(&text), place);
    json_object_set_new(step, "stale",
                        json_pack("{so so s{so sI so} so ss}", "location", printable_json(text_chars(&location)), "saw",
                                  printable_json(text_chars(&seen)), "missed", "thread", writer, "tick",
                                  (json_int_t)read->missed->note.tick, "value", printable_json(text_chars(&stored)),
                                  "remedy", printable_json(text_chars(&remedy)), "takes", causes[read->cause].name));
    json_array_append_new(steps, step);
}

void stale_story_tell(json_t *steps, const struct missed_store *miss, json_t *place)
{
    /* That step has the value in memory. */
    size_t last = json_array_size(steps) - 1;
    if (tells_of(json_array_get(steps, last), machine_tick(), "reads "))
        json_array_remove(steps, last);
    if (miss->is_failed_update) {
        LOCAL_TEXT(text);
        text_printf(&text, "has a weak compare-and-set of ");
        describe_location(&text, miss->access->holder, NULL, miss->access->offset);
        text_printf(&text, " fail for no reason, as it may on Arm but does not on x86");
        json_array_append_new(steps, step_of(machine_tick(), name_of(current_thread->id), text_chars(&text), place));
        return;
    }
    const struct stale_read *read = weak_memory_last_read();
    tell_store(steps, read->missed);
    if (read->overtaker)
        tell_store(steps, read->overtaker);
    tell_read(steps, read, place);
}

const char *stale_story_cause_words(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(causes); i++)
        if (strcmp(name, causes[i].name) == 0)
            return causes[i].words;
    return "";
}
