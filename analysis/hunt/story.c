/* Tells each switch that a choice made, and of the turns after it the accesses to what is contended. */
#include "analysis/hunt/story.h"

#include "analysis/hunt/points.h"
#include "analysis/origin.h"
#include "analysis/threads.h"
#include "replay/printable.h"
#include "vm/launch/option_syntax.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/deadlock.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/nudge.h"
#include "vm/runtime/object.h"
#include "vm/runtime/stack.h"

#include <string.h>

enum { DEEDS_PER_TURN = 4, STEP_LIMIT = 60, LAST_WORDS = 8 };

static struct {
    json_t *steps;
    bool has_begun; /* a choice has been made */
    bool has_ended;
    uint64_t deeds[DEEDS_PER_TURN];
    size_t deed_count;
} story;

/* Gathers the innermost frame worth naming and, if that is the library's, the program's frame that led to it. */
struct place_finder {
    json_t *frames;
    bool is_done;
};

static bool is_test_framework(const struct class *class)
{
    const char *name = class->name->text;
    return option_after(name, "org/junit/") || option_after(name, "junit/") || option_after(name, "org/hamcrest/") ||
           option_after(name, "org/assertj/");
}

static void offer_frame(struct place_finder *finder, struct method *method, uint32_t offset)
{
    bool is_programs = origin_is_program(method->holder);
    if (finder->is_done || origin_is_conduit(method) || is_test_framework(method->holder) ||
        (!is_programs && json_array_size(finder->frames)))
        return;
    LOCAL_TEXT(frame);
    stack_describe_frame(&frame, method, offset);
    json_array_append_new(finder->frames, printable_json(text_chars(&frame)));
    finder->is_done = is_programs;
}

static json_t *place_of_thread(const struct thread *thread)
{
    struct place_finder finder = {json_array(), false};
    for (struct stack_walk walk = stack_walk(thread); !finder.is_done && stack_next(&walk);)
        offer_frame(&finder, walk.method, walk.offset);
    return finder.frames;
}

static json_t *place_of_exception(jref exception)
{
    struct place_finder finder = {json_array(), false};
    struct method *method;
    uint32_t offset;
    for (int32_t i = 0; !finder.is_done && backtrace_at(exception, i, &method, &offset); i++)
        offer_frame(&finder, method, offset);
    return finder.frames;
}

/* An ended thread has lost its object, and with it its name. */
static json_t *name_of(const struct thread *thread)
{
    return thread && thread->object ? threads_name_json(thread) : json_null();
}

static __attribute__((format(printf, 3, 4))) void tell(const struct thread *thread, json_t *place, const char *format,
                                                       ...)
{
    LOCAL_TEXT(text);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    json_array_append_new(story.steps,
                          json_pack("{sI so so so}", "tick", (json_int_t)machine_tick(), "thread", name_of(thread),
                                    "text", printable_json(text_chars(&text)), "at", place ? place : json_array()));
}

static bool has_room(void)
{
    return !story.has_ended && json_array_size(story.steps) < STEP_LIMIT;
}

static void describe_lock(struct text *text, jref lock)
{
    text_printf(text, "a %s", class_external_name(class_of(lock)));
}

static void describe_wait(struct text *text, const struct thread *thread)
{
    jref lock = deadlock_awaited_lock(thread);
    const struct thread *obstacle = deadlock_held_up_by(thread);
    struct class *thread_class = loader_find_loaded(loader_boot(), SYMBOL("java/lang/Thread"));
    if (thread->awaited_class) {
        text_printf(text, "waits for the initialisation of %s", class_external_name(thread->awaited_class));
    } else if (thread->state == THREAD_WAITING && class_is_subtype(class_of(lock), thread_class) && thread_of(lock)) {
        text_printf(text, "joins \"");
        stack_describe_thread_name(text, thread_of(lock));
        text_printf(text, "\"");
    } else if (lock) {
        text_printf(text, thread->state == THREAD_BLOCKED ? "waits to lock " : "waits on ");
        describe_lock(text, lock);
    } else {
        text_printf(text, thread->state == THREAD_SLEEPING   ? "sleeps"
                          : thread->state == THREAD_RUNNABLE ? "is still running"
                                                             : "waits");
    }
    if (obstacle) {
        text_printf(text, thread->awaited_class ? ", begun by \"" : ", held by \"");
        stack_describe_thread_name(text, obstacle);
        text_printf(text, "\"");
    }
}

static void describe_intent(struct text *text, const struct probe_point *point)
{
    if (point->kind == PROBE_LOCK) {
        text_printf(text, " before it locks ");
        describe_lock(text, point->object);
    } else if (point->access.holder) {
        text_printf(text, " before it %s %s", point->access.write ? "writes" : "reads",
                    point->access.field ? "" : "an element of ");
        origin_describe_location(text, point->access.holder, point->access.field);
    } else if (point->callee) {
        text_printf(text, " before it calls %s", point->callee->name->text);
    }
}

static void on_choice(const struct choice *choice)
{
    const struct thread *subject = thread_by_id(choice->argument);
    story.has_begun |= choice->kind != CHOICE_SWITCH || choice_preempts(choice);
    if (!has_room())
        return;
    switch (choice->kind) {
    case CHOICE_NOTIFY:
        tell(subject, place_of_thread(subject), "is the one that notify wakes, though another has waited longer");
        break;
    case CHOICE_SPURIOUS:
        tell(subject, place_of_thread(subject), "wakes for no reason");
        break;
    case CHOICE_TIMEOUT:
        tell(NULL, NULL, "a timeout runs out before the runnable threads get on");
        break;
    case CHOICE_COLLECT:
        tell(current_thread, place_of_thread(current_thread), "is overtaken by a collection%s%s",
             choice->argument & NUDGE_CLEAR_SOFT ? " that clears soft references" : "",
             choice->argument & NUDGE_FORGET_DEAD_LOCALS ? ", for which locals that are not read again do not count"
                                                         : "");
        break;
    case CHOICE_REHASH:
        tell(NULL, NULL, "objects get other identity hashes than in the plain run");
        break;
    case CHOICE_DELAY:
        tell(NULL, NULL, "the clock is %u ns ahead of the plain run's", choice->argument);
        break;
    default:
        break;
    }
}

static void on_switch(const struct moment *moment, const struct probe_point *point)
{
    const struct thread *thread = current_thread;
    story.deed_count = 0;
    story.has_begun |= moment->kind == MOMENT_SLICE_END;
    if (!has_room() || !story.has_begun || moment->kind == MOMENT_END || moment->kind == MOMENT_YIELD ||
        (moment->kind == MOMENT_BLOCK && (!trial_is_programs(thread) || !thread->activation)))
        return;
    LOCAL_TEXT(text);
    if (moment->kind == MOMENT_BLOCK && thread->state == THREAD_RUNNABLE)
        return;
    if (moment->kind == MOMENT_BLOCK)
        describe_wait(&text, thread);
    else
        text_printf(&text, "is preempted%s",
                    moment->kind == MOMENT_CLASS_INIT  ? " while it initialises a class"
                    : moment->kind == MOMENT_SLICE_END ? " at the end of its time slice"
                                                       : "");
    if (point)
        describe_intent(&text, point);
    tell(thread, place_of_thread(thread), "%s", text_chars(&text));
}

static bool is_new_deed(uint64_t key)
{
    for (size_t i = 0; i < story.deed_count; i++)
        if (story.deeds[i] == key)
            return false;
    story.deeds[story.deed_count++] = key;
    return true;
}

static bool is_synchroniser(const struct field *field)
{
    return option_after(field->holder->name->text, "java/util/concurrent/locks/");
}

static void on_access(struct observer *observer, const struct access *access)
{
    (void)observer;
    if (!story.has_begun || !has_room() || story.deed_count == DEEDS_PER_TURN || !access->holder)
        return;
    bool is_element = class_is_array(class_of(access->holder));
    const struct field *field =
        access->field || is_element ? access->field : origin_field_at(access->holder, access->offset);
    bool is_own = field && origin_is_program(field->holder);
    /* The library reads far more than it writes, and a finalizer's writes are contended in no trial that learns. */
    bool matters = points_are_contended(field) || (is_own && access->write && !trial_is_programs(current_thread));
    if ((!field && !is_element) || !matters || (field && is_synchroniser(field)) || (!access->write && !is_own) ||
        !is_new_deed((field ? origin_field_key(field) : origin_class_key(class_of(access->holder))) + access->write))
        return;
    LOCAL_TEXT(location);
    origin_describe_location(&location, access->holder, field);
    tell(current_thread, place_of_thread(current_thread), "%s %s%s", access->write ? "writes" : "reads",
         field ? "" : "an element of ", text_chars(&location));
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    if (story.has_begun && has_room())
        tell(thread, NULL, "ends");
}

static void tell_who_is_where(enum verdict_kind kind)
{
    size_t count = 0;
    for (const struct thread *thread = thread_oldest(); thread && count < LAST_WORDS; thread = thread->younger) {
        bool counts = !thread->daemon || deadlock_held_up_by(thread) || thread->state == THREAD_RUNNABLE;
        if (!thread->activation || !counts)
            continue;
        LOCAL_TEXT(text);
        describe_wait(&text, thread);
        tell(thread, place_of_thread(thread), "%s, %s", kind == VERDICT_DEADLOCK ? "for good" : "in the end",
             text_chars(&text));
        count++;
    }
}

static void on_failure(const struct verdict *verdict, jref exception)
{
    if (!has_room())
        tell(NULL, NULL, "(and so on: the recording has the rest)");
    story.has_ended = true;
    if (exception)
        tell(current_thread, place_of_exception(exception), "throws %s", class_external_name(class_of(exception)));
    else if (verdict->kind == VERDICT_DEADLOCK || verdict->kind == VERDICT_HANG)
        tell_who_is_where(verdict->kind);
    else
        tell(current_thread, place_of_thread(current_thread), "%s",
             verdict->kind == VERDICT_EXIT ? "exits" : "prints the line");
}

void story_attach(struct trial *trial)
{
    static const struct narrator narrator = {on_choice, on_switch, on_failure};
    static struct observer observer = {.accessing = on_access, .thread_ended = on_thread_ended};
    story = (typeof(story)){.steps = json_array()};
    trial->narrator = &narrator;
    trial->observers = &observer;
}

json_t *story_take(void)
{
    return story.steps;
}
