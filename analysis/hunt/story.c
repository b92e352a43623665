/* Tells each choice and, around a preemption, the accesses to what is contended: the last before it, those of the other
 * threads while the preempted one is stopped, and its first ones when it goes on. What happens within a class that is
 * safe to share is told as the program's call of it. */
#include "analysis/hunt/story.h"

#include "analysis/hunt/library_call.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/sleeps.h"
#include "analysis/hunt/stale_story.h"
#include "analysis/hunt/steps.h"
#include "analysis/hunt/story_places.h"
#include "analysis/hunt/story_words.h"
#include "analysis/hunt/user_code.h"
#include "analysis/hunt/virtual_standstill.h"
#include "analysis/origin.h"
#include "analysis/state/threads.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "base/printable.h"
#include "vm/classlib/fields.h"
#include "vm/control/perturbation.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_census.h"
#include "vm/inspect/thread_view.h"
#include "vm/inspect/virtual_scheduler.h"
#include "vm/launch/option_syntax.h"

#include <string.h>
#include <time.h>

enum {
    DEEDS_PER_TURN = 5,
    CALLS_PER_TURN = 3, /* of those */
    DEEDS_ON_RETURN = 2,
    ACCESSES_PER_TURN = 2000,
    STEP_LIMIT = 40,
    ASIDES_PER_CHOICE = 6, /* steps within libraries; the rest are only counted */
    LAST_WORDS = 8,
};

/* A thread that is preempted. */
struct stop {
    uint32_t thread;
    json_t *vague_step; /* if it is about to use Unsafe, whose target shows only when it does */
};

static struct {
    json_t *steps;
    bool has_ended, has_told_interrupt; /* the second since the last choice */
    struct buffer stops;
    json_t *last_deed;         /* of this turn, if it has not been told */
    json_t *deed_before_call;  /* what that was when the last call began */
    uint64_t last_call;        /* see library_call_key */
    struct key_map open_calls; /* by thread, the one in which its last turn ended */
    size_t call_count;
    uint64_t deeds[DEEDS_PER_TURN];
    size_t deed_count, deeds_owed; /* the second are told even if no thread is stopped */
    size_t accesses;               /* of this turn; a long one is not worth their stacks */
    size_t asides, folded;
    uint32_t turn_thread;
    json_t *vague_step;
    const struct thread *overtaker;   /* the JDK's own thread that a preemption is for */
    bool has_collected, has_returned; /* the second: this turn follows a preemption of its thread */
} story;

/* An ended thread has lost its object, and with it its name. */
static json_t *name_of(const struct thread *thread)
{
    return thread && thread->object ? threads_name_json(thread) : json_null();
}

static json_t *step_of(const struct thread *thread, json_t *place, const char *text)
{
    return json_pack("{sI so so so so}", "tick", (json_int_t)machine_tick(), "thread", name_of(thread), "thread_id",
                     thread && thread->id ? json_integer(thread->id) : json_null(), "text", printable_json(text), "at",
                     place ? place : json_array());
}

static void tell_of_folded(void)
{
    LOCAL_TEXT(text);
    text_printf(&text, "(%zu more step%s within libraries)", story.folded, story.folded == 1 ? "" : "s");
    if (story.folded)
        json_array_append_new(story.steps, step_of(NULL, NULL, text_chars(&text)));
    story.folded = 0;
}

/* Whether a step of the current thread's that is no choice is to be told. */
static bool is_worth_telling(void)
{
    struct stack_walk walk = stack_walk(current_thread);
    while (stack_next(&walk) && (walk.method->holder->is_hidden || !points_is_subject(walk.method->holder)))
        continue;
    bool is_told =
        stack_is_exhausted(&walk) || user_code_has(walk.method->holder) || story.asides++ < ASIDES_PER_CHOICE;
    story.folded += !is_told;
    return is_told;
}

/* The step is the story's. */
static __attribute__((format(printf, 3, 4))) json_t *tell(const struct thread *thread, json_t *place,
                                                          const char *format, ...)
{
    LOCAL_TEXT(text);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    tell_of_folded();
    json_t *step = step_of(thread, place, text_chars(&text));
    json_array_append_new(story.steps, step);
    return step;
}

/* Whether the program's own code is on the stack; the rest is mostly a pool's workers between two tasks. */
static bool is_at_work(const struct thread *thread)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
        if (!walk.method->holder->is_hidden && points_is_subject(walk.method->holder))
            return true;
    return false;
}

static bool has_room(void)
{
    return !story.has_ended && json_array_size(story.steps) < STEP_LIMIT;
}

static void tell_postponement(jref object)
{
    static const char text[] = "gets no carrier yet, though it is its turn";
    LOCAL_THREAD_VIEW(view);
    const struct thread *thread = thread_view_of(&view, object);
    json_t *step = tell(thread, story_place_of_thread(thread), text);
    const json_t *before = json_array_get(story.steps, json_array_size(story.steps) - 2);
    if (json_equal(json_object_get(before, "thread"), json_object_get(step, "thread")) &&
        json_equal(json_object_get(before, "text"), json_object_get(step, "text")))
        json_array_remove(story.steps, json_array_size(story.steps) - 1);
}

static void tell_date(time_t seconds)
{
    struct tm parts;
    char date[32];
    strftime(date, sizeof date, "%F %T", gmtime_r(&seconds, &parts));
    tell(NULL, NULL, "it is %s UTC as the program starts", date);
}

/* A virtual thread that sleeps is not among the machine's. */
static void tell_stall(const struct thread *sleeper)
{
    bool is_known = sleeper && thread_has_frames(sleeper);
    tell(is_known ? sleeper : NULL, is_known ? story_place_of_thread(sleeper) : NULL,
         "%s before the runnable threads get on: they stall for %.0f ms",
         is_known ? "wakes from its sleep" : "a virtual thread wakes from its sleep",
         (double)sleeps_last_stall() / 1e6);
}

static void tell_hold(const struct thread *woken)
{
    bool is_new = !thread_has_frames(woken);
    tell(woken, is_new ? NULL : story_place_of_thread(woken), "is %s, but runs only when the others have got on",
         is_new ? "started" : "woken");
    BUFFER_PUSH(&story.stops, struct stop, {woken->id, NULL});
}

static void on_choice(const struct choice *choice)
{
    const struct thread *subject = thread_by_id(choice->argument);
    /* What the libraries do meanwhile only passes the time. */
    story.asides = choice->moment.is_own || choice->moment.kind == AT_WAKE ? ASIDES_PER_CHOICE : 0;
    story.has_told_interrupt = false;
    story.has_collected |= choice->kind == CHOICE_COLLECT;
    if (!has_room())
        return;
    switch (choice->kind) {
    case CHOICE_SWITCH:
        if (choice->moment.kind > AT_SLICE_END && trial_is_programs(subject))
            tell(subject, NULL, "is the next to run, though another has waited longer");
        story.overtaker =
            choice_preempts(choice) && !trial_is_programs(subject) && !virtual_scheduler_is_carrier(subject) ? subject
                                                                                                             : NULL;
        break;
    case CHOICE_HOLD:
        if (choice->moment.kind == AT_WAKE)
            tell_hold(thread_by_id(choice->moment.thread));
        break;
    case CHOICE_NOTIFY:
        tell(subject, story_place_of_thread(subject), "is the one that notify wakes, though another has waited longer");
        break;
    case CHOICE_SPURIOUS:
        tell(subject, story_place_of_thread(subject), "wakes for no reason");
        break;
    case CHOICE_TIMEOUT:
        tell(NULL, NULL, "a timeout runs out before the runnable threads get on");
        break;
    case CHOICE_COLLECT:
        tell(current_thread, story_place_of_thread(current_thread), "is overtaken by a collection%s%s",
             choice->argument & PERTURB_CLEAR_SOFT ? " that clears soft references" : "",
             choice->argument & PERTURB_FORGET_DEAD_LOCALS ? ", for which locals that are not read again do not count"
                                                           : "");
        break;
    case CHOICE_REHASH:
        tell(NULL, NULL, "objects get other identity hashes than in the plain run");
        break;
    case CHOICE_POSTPONE:
        tell_postponement(choice->moment.object);
        break;
    case CHOICE_CARRIERS:
        tell(NULL, NULL, "virtual threads may have %u carriers, as with that many processors", choice->argument);
        break;
    case CHOICE_DELAY:
        tell(NULL, NULL, "the clock is %u ns ahead of the plain run's", choice->argument);
        break;
    case CHOICE_STALL:
        tell_stall(subject);
        break;
    case CHOICE_DATE:
        tell_date(choice->argument);
        break;
    case CHOICE_SHORT_READ:
    case CHOICE_SHORT_WRITE:
        tell(current_thread, story_place_of_thread(current_thread), "has a %s cut short, after %u byte%s",
             choice->kind == CHOICE_SHORT_READ ? "read" : "write", choice->argument, choice->argument == 1 ? "" : "s");
        break;
    case CHOICE_LISTING:
        tell(current_thread, story_place_of_thread(current_thread),
             "lists a directory whose entries come in another order");
        break;
    case CHOICE_PORT:
        tell(current_thread, story_place_of_thread(current_thread), "is handed a port that another socket has freed");
        break;
    case CHOICE_LATENESS:
        tell(current_thread, story_place_of_thread(current_thread), "sets a timer that will be %u ns late",
             choice->argument);
        break;
    default:
        break;
    }
}

static void tell_preemption(const struct choice_point *moment, const struct probe_point *point)
{
    LOCAL_TEXT(intent);
    struct library_call call = library_call_find();
    uint64_t key = library_call_key(&call);
    if (story.overtaker) {
        text_printf(&intent, " by \"");
        stack_describe_thread_name(&intent, story.overtaker);
        text_printf(&intent, "\"");
        story.overtaker = NULL;
    }
    if (key && moment->kind == AT_POINT) {
        text_printf(&intent, " in ");
        library_call_describe(&intent, &call);
    }
    if (point)
        story_describe_intent(&intent, point);
    json_t *deed = key && key == story.last_call ? story.deed_before_call : story.last_deed;
    if (deed)
        json_array_append(story.steps, deed);
    json_t *step = tell(current_thread, story_place_of_thread(current_thread), "is preempted%s%s",
                        moment->kind == AT_CLASS_INIT  ? " while it initialises a class"
                        : moment->kind == AT_SLICE_END ? " at the end of its time slice"
                                                       : "",
                        text_chars(&intent));
    bool is_vague = point && point->kind == PROBE_CALL && point->callee && !point->access.holder &&
                    point->callee->holder->name == SYMBOL("jdk/internal/misc/Unsafe") &&
                    !strstr(point->callee->name->text, "park");
    BUFFER_PUSH(&story.stops, struct stop, {current_thread->id, is_vague ? step : NULL});
}

static void forget_untold_deeds(void)
{
    json_decref(story.last_deed);
    json_decref(story.deed_before_call);
    story.last_deed = story.deed_before_call = NULL;
}

/* Notes that another thread's turn has begun, if it has. */
static void follow_turn(void)
{
    if (story.turn_thread == current_thread->id)
        return;
    story.turn_thread = current_thread->id;
    story.deed_count = story.deeds_owed = story.accesses = story.call_count = 0;
    story.last_call = key_map_get(&story.open_calls, current_thread->id);
    forget_untold_deeds();
    story.vague_step = NULL;
    story.has_returned = false;
    BUFFER_EACH (struct stop, stop, &story.stops)
        if (stop->thread == current_thread->id) {
            story.vague_step = stop->vague_step;
            story.has_returned = true;
            story.deeds_owed = DEEDS_ON_RETURN;
            story.stops.length -= sizeof *stop;
            *stop = BUFFER_ITEMS(&story.stops, struct stop)[BUFFER_COUNT(&story.stops, struct stop)];
            return;
        }
}

static void on_switch(const struct choice_point *moment, const struct probe_point *point)
{
    const struct thread *thread = current_thread;
    follow_turn();
    if (has_room() && moment->kind <= AT_SLICE_END && !virtual_scheduler_is_carrier(thread)) {
        tell_preemption(moment, point);
    } else if (has_room() && moment->kind == AT_BLOCK && (story.stops.length || story.has_returned) &&
               thread_has_frames(thread) && thread->state != THREAD_RUNNABLE && is_at_work(thread)) {
        LOCAL_TEXT(text);
        story_describe_obstacle(&text, thread);
        if (!option_after(text_chars(&text), "joins") && is_worth_telling())
            tell(thread, story_place_of_thread(thread), "%s", text_chars(&text));
    }
    if (has_room() && thread_has_frames(thread)) {
        struct library_call call = library_call_find();
        *key_map_at(&story.open_calls, thread->id) = library_call_key(&call);
    }
    story.turn_thread = 0;
}

/* A virtual thread that waits leaves its carrier, which the trial does not count as a switch. */
static void on_thread_changed(struct observer *observer, const struct thread *next, bool takes_over)
{
    (void)observer;
    if (!takes_over || next != current_thread->carrier || !has_room())
        return;
    follow_turn();
    LOCAL_THREAD_VIEW(view);
    const struct thread *thread = thread_view_of(&view, current_thread->object);
    if (!thread || !(story.stops.length || story.has_returned) || !is_at_work(thread))
        return;
    LOCAL_TEXT(text);
    story_describe_obstacle(&text, thread);
    tell(thread, story_place_of_thread(thread), "%s", thread->state == THREAD_UNMOUNTED ? "yields" : text_chars(&text));
}

static bool is_new_deed(uint64_t key)
{
    for (size_t i = 0; i < story.deed_count; i++)
        if (story.deeds[i] == key)
            return false;
    story.deeds[story.deed_count++] = key;
    return true;
}

static bool is_housekeeping(const struct field *field)
{
    return option_after(field->holder->name->text, "java/lang/invoke/") ||
           field->name == LIBRARY_FIELD_NAME(list_modifications);
}

static bool matters(const struct access *access, const struct field *field)
{
    /* A finalizer's writes are contended in no trial that learns. */
    if (field && access->write && story.has_collected && !trial_is_programs(current_thread))
        return origin_is_program(field->holder);
    return (field ? !is_housekeeping(field) : class_is_array(class_of(access->holder))) && points_were_contended(field);
}

static void sharpen_vague_step(const struct access *access)
{
    LOCAL_TEXT(text);
    const char *vague = json_string_value(json_object_get(story.vague_step, "text")),
               *intent = strstr(vague, " before it ");
    text_printf(&text, "%.*s before it ", (int)(intent - vague), vague);
    if (strstr(intent, "compareAnd")) {
        text_printf(&text, "compares and sets ");
        story_describe_location(&text, access);
    } else {
        story_describe_access(&text, access);
    }
    json_object_set_new(story.vague_step, "text", printable_json(text_chars(&text)));
}

/* Tells the last deed, if this is the time for it and the turn has had none like it. */
static bool tell_last_deed(uint64_t key)
{
    bool is_due = story.stops.length || story.deeds_owed || !trial_is_programs(current_thread);
    if (!is_due || story.deed_count == DEEDS_PER_TURN || !is_new_deed(key))
        return false;
    if (is_worth_telling()) {
        tell_of_folded();
        json_array_append(story.steps, story.last_deed);
    }
    forget_untold_deeds();
    story.deeds_owed -= story.deeds_owed > 0;
    return true;
}

static void note_call(const struct library_call *call)
{
    uint64_t key = library_call_key(call);
    if (!key || key == story.last_call || call->callee->name == SYMBOL("unlock"))
        return;
    LOCAL_TEXT(text);
    text_printf(&text, "calls ");
    library_call_describe(&text, call);
    story.last_call = key;
    json_decref(story.deed_before_call);
    story.deed_before_call = story.last_deed;
    story.last_deed = step_of(current_thread, story_place_of_call(call), text_chars(&text));
    if (story.call_count < CALLS_PER_TURN)
        story.call_count += tell_last_deed(key);
}

/* False once the turn has had too many to follow. */
static bool count_access(void)
{
    if (++story.accesses <= ACCESSES_PER_TURN)
        return true;
    forget_untold_deeds();
    return false;
}

static void on_access(struct observer *observer, const struct access *access)
{
    (void)observer;
    follow_turn();
    if (story.vague_step && access->holder)
        sharpen_vague_step(access);
    story.vague_step = NULL;
    if (!has_room() || !access->holder)
        return;
    const struct field *field = story_field_of(access);
    if (!matters(access, field))
        return;
    if (!count_access())
        return;
    if (!is_at_work(current_thread))
        return;
    struct library_call call = library_call_find();
    /* A field updater is the library's, and its field the program's. */
    if (call.kind != LIBRARY_CALL_NONE && !(field && points_is_subject(field->holder))) {
        note_call(&call);
        return;
    }
    story.last_call = 0;
    LOCAL_TEXT(text);
    story_describe_access(&text, access);
    story_describe_value(&text, access);
    json_decref(story.last_deed);
    story.last_deed = step_of(current_thread, story_place_of_thread(current_thread), text_chars(&text));
    /* The library reads far more than it writes. */
    bool is_telling =
        access->write || story.deeds_owed == DEEDS_ON_RETURN || (field && origin_is_program(field->holder));
    if (is_telling)
        tell_last_deed((field ? origin_field_key(field) : origin_class_key(class_of(access->holder))) + access->write);
}

/* What threads do under a lock is contended in no trial, so the lock must stand for it. */
static void on_locking(struct observer *observer, jref lock, bool takes)
{
    (void)observer;
    if (!takes || !has_room() || !thread_has_frames(current_thread))
        return;
    follow_turn();
    struct stack_walk walk = stack_walk(current_thread);
    if (!count_access())
        return;
    if (!stack_next(&walk) || !points_is_subject(walk.method->holder))
        return;
    LOCAL_TEXT(text);
    text_printf(&text, "locks ");
    story_describe_lock(&text, lock);
    json_decref(story.last_deed);
    story.last_deed = step_of(current_thread, story_place_of_thread(current_thread), text_chars(&text));
    story.last_call = 0;
    if (!story.has_returned && story.call_count < CALLS_PER_TURN)
        story.call_count += tell_last_deed(origin_mix(origin_method_key(walk.method), walk.offset));
}

static void on_missing(struct observer *observer, const struct missed_store *miss)
{
    (void)observer;
    forget_untold_deeds();
    if (!story.has_ended)
        stale_story_tell(story.steps, miss, story_place_of_thread(current_thread));
}

/* Threads also meet at files and sockets, where no detector sees them. */
static void on_performing(struct observer *observer, const struct world_call *request)
{
    (void)observer;
    if (!steps_uses_descriptors(request->operation) || !has_room() || !thread_has_frames(current_thread))
        return;
    follow_turn();
    struct library_call call = count_access() ? library_call_find() : (struct library_call){0};
    if (call.caller && user_code_has(call.caller->holder))
        note_call(&call);
}

/* Whoever catches it, the interrupt is used up. */
static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    if (has_room() && !story.has_told_interrupt &&
        class_of(exception)->name == SYMBOL("java/lang/InterruptedException") && is_at_work(current_thread) &&
        is_worth_telling()) {
        follow_turn();
        tell(current_thread, story_place_of_thread(current_thread), "gets java.lang.InterruptedException");
        story.has_told_interrupt = true;
    }
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    stale_story_note_end(thread);
    follow_turn();
    if (story.stops.length && story.deed_count && has_room())
        tell(thread, NULL, "ends");
}

/* Drops the thread's last step if it only says what the new one says again. */
static void drop_repeated_step(const json_t *step)
{
    for (size_t i = json_array_size(story.steps) - 1; i-- > 0;) {
        const json_t *earlier = json_array_get(story.steps, i);
        if (!json_equal(json_object_get(earlier, "thread"), json_object_get(step, "thread")))
            continue;
        if (json_equal(json_object_get(earlier, "at"), json_object_get(step, "at")) &&
            option_after(json_string_value(json_object_get(step, "text")),
                         json_string_value(json_object_get(earlier, "text"))))
            json_array_remove(story.steps, i);
        return;
    }
}

static void tell_exception(jref exception)
{
    tell(current_thread, story_place_of_exception(exception), "throws %s", class_external_name(class_of(exception)));
    jref root = verdict_first_cause(exception);
    if (root != exception)
        tell(NULL, story_place_of_exception(root), "whose first cause is %s", class_external_name(class_of(root)));
}

static void tell_who_is_where(enum verdict_kind kind)
{
    size_t count = 0;
    LOCAL_THREAD_CENSUS(census);
    LOCAL_THREAD_VIEW(view);
    for (uint32_t i = 0; i < census.entries.count && count < LAST_WORDS; i++) {
        const struct thread *thread = thread_view_of(&view, census.entries.items[i].object);
        if ((!thread_has_frames(thread) && !thread->is_virtual) || virtual_scheduler_is_carrier(thread))
            continue;
        LOCAL_TEXT(text);
        bool is_held_up = story_describe_obstacle(&text, thread);
        bool gets_on = virtual_standstill_is_timed(thread) || thread->state == THREAD_RUNNABLE;
        if (kind == VERDICT_DEADLOCK && gets_on)
            continue;
        bool counts = thread->is_virtual ? thread->state == THREAD_UNMOUNTED || thread->carrier || is_at_work(thread)
                                         : !thread->daemon || is_held_up || thread->state == THREAD_RUNNABLE;
        if (!counts)
            continue;
        drop_repeated_step(tell(thread, story_place_of_thread(thread), "%s, %s", text_chars(&text),
                                kind == VERDICT_DEADLOCK ? "for good" : "when the hunt gives up"));
        count++;
    }
}

static void on_failure(const struct verdict *verdict, jref exception)
{
    if (!has_room())
        tell(NULL, NULL, "(and so on: the recording has the rest)");
    story.has_ended = true;
    if (exception)
        tell_exception(exception);
    else if (verdict->kind == VERDICT_DEADLOCK || verdict->kind == VERDICT_HANG)
        tell_who_is_where(verdict->kind);
    else
        tell(current_thread, story_place_of_thread(current_thread), "%s",
             verdict->kind == VERDICT_EXIT   ? "exits"
             : verdict->kind == VERDICT_RACE ? "makes the access that races"
                                             : "prints the line");
}

void story_attach(struct trial *trial)
{
    static const struct trial_listener narrator = {on_choice, on_switch, on_failure};
    static struct observer observer = {.accessing = on_access,
                                       .locking = on_locking,
                                       .missing = on_missing,
                                       .performing = on_performing,
                                       .thrown = on_thrown,
                                       .thread_ended = on_thread_ended,
                                       .thread_changed = on_thread_changed};
    buffer_free(&story.stops);
    key_map_free(&story.open_calls);
    forget_untold_deeds();
    story = (typeof(story)){.steps = json_array()};
    stale_story_begin();
    trial->narrator = &narrator;
    trial->observer = &observer;
    if (trial->plan.setting.processors)
        tell(NULL, NULL, "the machine has %u processor%s", trial->plan.setting.processors,
             trial->plan.setting.processors == 1 ? "" : "s");
}

json_t *story_take(void)
{
    return story.steps;
}
