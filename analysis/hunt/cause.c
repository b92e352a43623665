/* The failing and the passing run are the same up to a tick, the *parting*, at which the passing one runs some thread
 * and the failing one another. That thread and those which it wakes are the *late side*; all others are the *early
 * side*.
 *
 * An experiment lets the late side run for some ticks from the parting, then the early side for some, and then the late
 * side again, by holding the threads of the other side. Two bisections find the edge between failing and passing:
 *
 *     late side   ------------| second .......................|------------
 *     early side  ............|------------------------ first |............
 *
 * The second step is the furthest that the late side may come before it is held. The first is the one that the early
 * side must then reach. With the first done the run fails, and with it still to do that failure is gone. */
#include "analysis/hunt/cause.h"

#include "analysis/hunt/errands.h"
#include "analysis/hunt/rerun.h"
#include "analysis/hunt/stage.h"
#include "analysis/hunt/steps.h"
#include "analysis/hunt/turns.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"

#include <sys/param.h>

enum side { BEFORE_PARTING, LATE_SIDE, EARLY_SIDE, LATE_SIDE_AGAIN, SIDE_COUNT };

static const uint64_t NEVER = UINT64_MAX / 4;

struct turn {
    uint64_t tick;
    uint32_t thread;
};

static struct {
    struct plan common; /* to both runs */
    const struct verdict *verdict;
    struct trial trial;
    struct buffer *turns;
    uint32_t late_thread, early_thread, failing_thread;

    uint64_t lengths[SIDE_COUNT]; /* in ticks; the first is the parting's tick */
    uint64_t ends[SIDE_COUNT];    /* at which each did end */
    uint64_t idle_ticks[SIDE_COUNT];
    enum side side;

    /* What is kept of the two last experiments. */
    bool takes_notes;
    struct pending_step stops[SIDE_COUNT];
    uint64_t fields[2];
    uint32_t second_thread;
    json_t *before, *sequel;
    struct key_map throws; /* of the one that passes */
    bool is_passing;
} lab;

static void note_turn(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    if (takes_over && lab.turns)
        BUFFER_PUSH(lab.turns, struct turn, {machine_tick(), thread->id});
}

static void note_access(struct observer *observer, const struct access *access)
{
    (void)observer;
    uint64_t key = access->field ? origin_field_key(access->field) : 0;
    if (key && (key == lab.fields[0] || key == lab.fields[1]) && current_thread->id == lab.second_thread &&
        lab.side <= LATE_SIDE) {
        json_decref(lab.before);
        lab.before = steps_describe_next(current_thread, false).json;
    }
}

static void note_throw(struct observer *observer, jref exception)
{
    (void)observer;
    struct method *method;
    uint32_t offset;
    if (!lab.takes_notes || lab.side == BEFORE_PARTING || !backtrace_top(exception, &method, &offset))
        return;
    uint64_t key = origin_mix(origin_mix(origin_class_key(class_of(exception)), origin_method_key(method)), offset);
    if (lab.is_passing)
        *key_map_at(&lab.throws, key) = true;
    else if (!lab.sequel && !key_map_get(&lab.throws, key) &&
             !verdict_exception_is(exception, "ClassNotFoundException"))
        lab.sequel = option_after(lab.verdict->message, class_external_name(class_of(exception)))
                         ? json_null()
                         : steps_describe_throw(exception);
}

static bool has_free_thread(const struct schedule_question *question)
{
    for (uint32_t i = 0; i < question->runnable_count; i++)
        if (!turns_is_held(question->runnable[i]))
            return true;
    return false;
}

static void change_sides(const struct schedule_question *question)
{
    if (lab.takes_notes && lab.side != BEFORE_PARTING) {
        bool runs = question->cause == SCHEDULE_SLICE;
        json_decref(lab.stops[lab.side].json);
        lab.stops[lab.side] = steps_describe_next(
            runs ? current_thread : thread_by_id(turns_next(question->runnable, question->runnable_count)), !runs);
    }
    for (uint32_t i = 0; i < question->runnable_count; i++) {
        uint32_t thread = question->runnable[i];
        if (lab.side == BEFORE_PARTING ? thread == lab.late_thread : turns_is_held(thread))
            turns_release(thread);
        else
            turns_hold(thread);
    }
    if (lab.side == LATE_SIDE)
        turns_favour(lab.early_thread);
    lab.ends[lab.side++] = question->tick;
}

static uint64_t due_tick(void)
{
    return lab.side == LATE_SIDE_AGAIN ? NEVER : (lab.side ? lab.ends[lab.side - 1] : 0) + lab.lengths[lab.side];
}

static uint64_t direct(const struct schedule_question *question)
{
    while (question->tick >= due_tick() && (lab.side != BEFORE_PARTING || machine_is_runnable(lab.late_thread)))
        change_sides(question);
    if (lab.side != BEFORE_PARTING && !lab.idle_ticks[lab.side] &&
        (!has_free_thread(question) || turns_held_nanos() < 0))
        lab.idle_ticks[lab.side] = question->tick;
    return MAX(due_tick(), question->tick + 1);
}

/* Two threads that run the same code may each fail in the other's order. Only one of those is the find. */
enum outcome { PASSES, FAILS, FAILS_IN_OTHER_THREAD, UNCLEAR };

static enum outcome run(const struct plan *plan)
{
    static struct observer observer;
    observer = (struct observer){
        .thread_changed = note_turn, .thrown = note_throw, .accessing = lab.trial.learns ? note_access : NULL};
    observer.next = lab.takes_notes ? errands_follow() : NULL;
    lab.trial.observer = &observer;
    lab.side = BEFORE_PARTING;
    lab.idle_ticks[LATE_SIDE] = lab.idle_ticks[EARLY_SIDE] = 0;
    if ((trial_rules.is_over && trial_rules.is_over()) || !rerun_plan(&lab.trial, plan, &(struct problem){""}))
        return UNCLEAR;
    if (lab.trial.verdict.kind == VERDICT_PASSED)
        return PASSES;
    if (!rerun_ends_alike(&lab.trial.verdict, lab.verdict))
        return UNCLEAR;
    lab.failing_thread = lab.failing_thread ?: current_thread->id;
    return lab.verdict->kind != VERDICT_EXCEPTION || current_thread->id == lab.failing_thread ? FAILS
                                                                                              : FAILS_IN_OTHER_THREAD;
}

static enum outcome experiment(uint64_t late_ticks, uint64_t early_ticks)
{
    lab.lengths[LATE_SIDE] = late_ticks;
    lab.lengths[EARLY_SIDE] = early_ticks;
    lab.trial.direct = direct;
    return run(&lab.common);
}

/* For how long a side had something to do in the last experiment. */
static uint64_t busy_ticks(enum side side)
{
    return lab.side < side ? 0 : (lab.idle_ticks[side] ?: machine_tick()) - lab.ends[side - 1];
}

static bool find_parting(const struct buffer *failing, const struct buffer *passing)
{
    const struct turn *fails = BUFFER_ITEMS(failing, const struct turn),
                      *passes = BUFFER_ITEMS(passing, const struct turn);
    size_t count = MIN(failing->length, passing->length) / sizeof(struct turn), at = 1;
    while (at < count && fails[at].tick == passes[at].tick && fails[at].thread == passes[at].thread)
        at++;
    uint64_t failing_tick = at < BUFFER_COUNT(failing, struct turn) ? fails[at].tick : NEVER;
    uint64_t passing_tick = at < BUFFER_COUNT(passing, struct turn) ? passes[at].tick : NEVER;
    uint64_t tick = lab.lengths[BEFORE_PARTING] = MIN(failing_tick, passing_tick);
    if (tick == NEVER)
        return false;
    lab.late_thread = passes[at - (passing_tick > tick)].thread;
    lab.early_thread = fails[at - (failing_tick > tick)].thread;
    return true;
}

static enum outcome run_noting_turns(const struct plan *plan, struct buffer *turns)
{
    if (!stage_set(plan->setting, false, &(struct problem){""}))
        return UNCLEAR;
    BUFFER_PUSH(turns, struct turn, {0, current_thread->id});
    lab.turns = turns;
    lab.trial.direct = NULL;
    enum outcome outcome = run(plan);
    lab.turns = NULL;
    return outcome;
}

static bool compare_runs(const struct plan *plan)
{
    LOCAL_BUFFER(with);
    LOCAL_BUFFER(without);
    enum outcome first = run_noting_turns(plan, &with), second = run_noting_turns(&lab.common, &without);
    return first != UNCLEAR && second != UNCLEAR && (first == FAILS) != (second == FAILS) &&
           (first == FAILS ? find_parting(&with, &without) : find_parting(&without, &with));
}

/* The most ticks of the late side with which it still fails. It mostly is stopped just before its step. */
static uint64_t bisect_late_side(uint64_t passing)
{
    uint64_t failing = 0;
    for (uint64_t middle = 1; passing - failing > 1; middle = failing + (passing - failing) / 2)
        *(experiment(middle, NEVER) == FAILS ? &failing : &passing) = middle;
    return failing;
}

/* The most ticks of the early side with which it still passes. */
static uint64_t bisect_early_side(uint64_t late_ticks, uint64_t failing)
{
    uint64_t passing = 0;
    while (failing - passing > 1) {
        uint64_t middle = passing + (failing - passing) / 2;
        *(experiment(late_ticks, middle) == FAILS ? &failing : &passing) = middle;
    }
    return passing;
}

static void add_step(json_t *steps, json_t *step, const char *role)
{
    if (json_is_object(step)) {
        json_object_set_new(step, "role", json_string(role));
        json_array_append(steps, step);
    }
}

/* Runs the experiments on either side of the edge once more. */
static json_t *describe_edge(uint64_t late_ticks, uint64_t early_ticks)
{
    lab.takes_notes = lab.is_passing = true;
    enum outcome outcome = experiment(late_ticks, early_ticks);
    if (outcome == FAILS || outcome == UNCLEAR || lab.side != LATE_SIDE_AGAIN)
        return NULL;
    struct pending_step first = lab.stops[EARLY_SIDE], second = lab.stops[LATE_SIDE];
    lab.stops[EARLY_SIDE].json = lab.stops[LATE_SIDE].json = NULL;
    lab.fields[0] = first.field;
    lab.fields[1] = second.field;
    lab.second_thread = second.thread;
    lab.is_passing = false;
    lab.trial.learns = first.field || second.field;
    json_t *steps = NULL;
    if (experiment(late_ticks, early_ticks + 1) == FAILS && first.json && second.json &&
        first.thread != second.thread) {
        add_step(steps = json_array(), lab.before, "before");
        add_step(steps, first.json, "first");
        add_step(steps, second.json, "second");
        add_step(steps, lab.sequel, "sequel");
    }
    json_decref(first.json);
    json_decref(second.json);
    return steps;
}

static json_t *find_edge(const struct plan *plan)
{
    if (!compare_runs(plan) || experiment(0, NEVER) != FAILS || experiment(NEVER, NEVER) != PASSES)
        return NULL;
    uint64_t late_ticks = bisect_late_side(busy_ticks(LATE_SIDE) + 1);
    if (experiment(late_ticks, NEVER) != FAILS)
        return NULL;
    return describe_edge(late_ticks, bisect_early_side(late_ticks, busy_ticks(EARLY_SIDE) + 1));
}

static json_t *find_from(const struct plan *given, const struct verdict *verdict, bool is_warm)
{
    struct plan plan = {0};
    lab = (typeof(lab)){.verdict = verdict};
    plan_copy(&plan, given);
    plan.setting.is_warm = is_warm;
    plan_copy(&lab.common, &plan);
    lab.common.choices.length -= sizeof(struct choice);
    json_t *steps = find_edge(&plan);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        json_decref(lab.stops[side].json);
    json_decref(lab.before);
    json_decref(lab.sequel);
    key_map_free(&lab.throws);
    buffer_free(&lab.trial.plan.choices);
    buffer_free(&lab.common.choices);
    buffer_free(&plan.choices);
    return steps;
}

json_t *cause_find(const struct plan *plan, const struct verdict *verdict, bool may_be_warm)
{
    size_t count = BUFFER_COUNT(&plan->choices, struct choice);
    enum choice_kind kind = count ? BUFFER_ITEMS(&plan->choices, struct choice)[count - 1].kind : CHOICE_DELAY;
    if (kind != CHOICE_SWITCH && kind != CHOICE_HOLD)
        return NULL;
    bool is_late = plan->setting.is_late || plan->setting.start.place;
    return (may_be_warm && is_late ? find_from(plan, verdict, true) : NULL) ?: find_from(plan, verdict, false);
}
