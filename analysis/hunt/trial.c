/* Drives a trial.
 *
 * At each moment the trial varies what it wants to, and picks a thread. If that changes anything it ends the slice, and
 * gives its answers as the machine polls the world and asks the scheduler. A recorder sees only what it would see of
 * any run.
 *
 * The plain run is fair: a thread that blocks, yields, spins or has had a long turn gives way to the one that has
 * waited longest. Deciders cannot keep such a thread running either. */
#include "analysis/hunt/trial.h"

#include "analysis/hunt/deadlocks.h"
#include "analysis/hunt/hurry.h"
#include "analysis/hunt/permits.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/sleeps.h"
#include "analysis/hunt/spinning.h"
#include "analysis/hunt/standstills.h"
#include "analysis/hunt/trial_output.h"
#include "analysis/hunt/turns.h"
#include "analysis/hunt/uncaught.h"
#include "analysis/hunt/user_code.h"
#include "analysis/hunt/warm_start.h"
#include "analysis/origin.h"
#include "analysis/reordering/weak_memory.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/control/perturbation.h"
#include "vm/inspect/progress.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/virtual_scheduler.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    POLL_TICKS = 50000,
    TURN_TICKS = 2000000,
    TURN_POINTS = 20000,
    /* So far into a stretch with nobody to switch to, a point is no longer worth a moment. */
    SOLITARY_POINTS = 1000,
    TICKS_PER_POINT = 50, /* as work */
    TICKS_PER_CLOCK_JUMP = 500,
    REPEATS_PER_TICK = 16,
    PERTURBATIONS_AT_ONCE = 8,
    TICKS_TO_REPORT = 20000000, /* for printing an uncaught exception */
    TRIAL_COST = 20000,
    COLLECTION_COST = 1500000,
    CLASS_COST = 30000,
    YIELDS_PER_HOLD = 1000,
    SHORTEST_HOLD_NANOS = 1000000,
    MOST_PREPARING_TICKS = 1000000000,
    POLLS_PER_LOOK_AT_TIME = 256,
    NANOS_PER_SECOND = 1000000000,
};

struct trial_rules trial_rules;

/* What a trial inherits from the run up to its start. */
static uint32_t first_program_thread MACHINE_STATE;

static struct {
    struct world world, *inner;
    struct observer observer;
    struct key_map occurrences; /* the number of the trial, and below it the count */
    uint64_t number;
    struct buffer wakers, candidates;
} host;

static struct run {
    struct trial *trial; /* NULL on the approach */
    uint64_t start_tick, decided_tick, turn_tick, turn_points, clock_jumps;
    uint64_t points, solitary_points, classes, yields_past_holds;
    void (*preparation)(void); /* that is still to be done */
    bool is_preparing;
    struct observer **detectors; /* where they begin in the chain */

    struct choice_point moment;
    bool has_moment, has_varied, is_at_point;
    uint32_t picked; /* already, for this moment; or 0 */
    struct probe_point point;
    struct world_wake perturbations[PERTURBATIONS_AT_ONCE];
    size_t perturbation_count;
    int64_t overtaken_nanos, turn_nanos;

    uint64_t charged_ticks; /* beside the machine's */
    uint64_t polls;
    int64_t start_nanos, reading_nanos;

    bool is_ending;
    uint32_t hooks;
    bool shows_only_hangs; /* see weak_memory_abandon */

    uint64_t halt_tick;     /* once there is a verdict */
    uint32_t failed_thread; /* whose end is waited for */
} run;

static enum trial_waker *waker_of(uint32_t thread)
{
    while (BUFFER_COUNT(&host.wakers, enum trial_waker) <= thread)
        BUFFER_PUSH(&host.wakers, enum trial_waker, WOKEN_BY_THREAD);
    return &BUFFER_ITEMS(&host.wakers, enum trial_waker)[thread];
}

void trial_note_program_start(void)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        first_program_thread = thread->id + 1;
}

bool trial_is_programs(const struct thread *thread)
{
    if (thread->is_virtual)
        return true;
    return (thread->id >= first_program_thread && !virtual_scheduler_is_carrier(thread)) || !thread->daemon;
}

uint64_t trial_last_turn(uint32_t thread)
{
    return turns_last(thread);
}

enum trial_waker trial_waker_of(uint32_t thread)
{
    return *waker_of(thread);
}

static bool is_open(void)
{
    return run.trial && run.trial->verdict.kind == VERDICT_PASSED;
}

static void conclude(struct verdict verdict, jref exception)
{
    if (!is_open())
        return;
    run.trial->verdict = verdict;
    if (!run.trial->narrator)
        machine_abandon();
    run.trial->narrator->failed(&verdict, exception);
    run.halt_tick = machine_tick();
    machine_end_slice_at(run.halt_tick);
}

void trial_fail(struct verdict verdict)
{
    conclude(verdict, 0);
}

static struct choice_point moment_of(uint32_t thread, enum choice_point_kind kind, uint64_t site)
{
    uint64_t *count = key_map_at(&host.occurrences, origin_mix(site, thread) | 1);
    *count = MAX(*count, host.number << 32) + 1;
    run.trial->moments++;
    return (struct choice_point){kind, thread, site, .occurrence = (uint32_t)*count};
}

static struct choice_point moment_at(enum choice_point_kind kind, uint64_t site, jref object)
{
    struct choice_point moment = moment_of(current_thread->id, kind, site);
    moment.object = object;
    return moment;
}

static void begin_moment(enum choice_point_kind kind, uint64_t site, jref object)
{
    run.moment = moment_at(kind, site, object);
    run.has_moment = true;
    run.has_varied = run.is_at_point = false;
}

static void log_choice(const struct choice_point *moment, enum choice_kind kind, uint32_t argument)
{
    const struct choice *choice = BUFFER_PUSH(&run.trial->plan.choices, struct choice, {*moment, kind, argument});
    if (run.trial->narrator)
        run.trial->narrator->chose(choice);
}

static bool add_perturbation(enum world_wake_kind kind, uint32_t subject)
{
    for (size_t i = 0; i < run.perturbation_count; i++)
        if (run.perturbations[i].kind == kind)
            return false;
    run.perturbations[run.perturbation_count++] = (struct world_wake){kind, subject};
    return true;
}

static bool overtake(void)
{
    int64_t wait = simulated_next_deadline();
    if (wait <= 0 || wait >= trial_rules.timeout_nanos - run.overtaken_nanos)
        return false;
    run.overtaken_nanos += wait;
    simulated_advance(wait);
    return true;
}

static bool apply(enum choice_kind kind, uint32_t argument)
{
    switch (kind) {
    case CHOICE_HOLD:
        if (run.moment.kind >= AT_MOUNT)
            return false;
        turns_hold(current_thread->id);
        return true;
    case CHOICE_SPURIOUS:
        return perturbation_can_wake(thread_by_id(argument)) && add_perturbation(WORLD_WAKE_SPURIOUS, argument);
    case CHOICE_STALL:
        return sleeps_end(argument);
    case CHOICE_TIMEOUT:
        return overtake();
    case CHOICE_COLLECT:
        return run.moment.kind < AT_NOTIFY && add_perturbation(WORLD_WAKE_COLLECT, argument);
    case CHOICE_REHASH:
        return add_perturbation(WORLD_WAKE_REHASH, argument);
    case CHOICE_POSTPONE:
        return run.moment.kind == AT_MOUNT && add_perturbation(WORLD_WAKE_POSTPONE, current_thread->id);
    case CHOICE_CARRIERS:
        return perturbation_can_have_carriers(argument) && add_perturbation(WORLD_WAKE_CARRIERS, argument);
    case CHOICE_DELAY:
        simulated_shift_clocks(argument, argument);
        return true;
    case CHOICE_DATE:
        simulated_shift_clocks((argument - simulated_wall_nanos() / NANOS_PER_SECOND) * NANOS_PER_SECOND, 0);
        return true;
    default:
        return false;
    }
}

bool trial_vary(enum choice_kind kind, uint32_t argument)
{
    bool is_possible = apply(kind, argument);
    if (is_possible)
        log_choice(&run.moment, kind, argument);
    return is_possible;
}

static uint32_t ask(enum choice_kind kind, uint64_t site, uint32_t bound)
{
    if (!is_open() || !run.trial->decider)
        return 0;
    struct choice_point moment = moment_at(AT_QUESTION, origin_mix(AT_QUESTION + site, (uint64_t)kind << 32), 0);
    uint32_t argument = run.trial->decider->answer(run.trial->decider, &moment, kind, bound);
    if (argument)
        log_choice(&moment, kind, argument);
    return argument;
}

uint32_t trial_answer(enum simulated_freedom freedom, uint32_t bound)
{
    static const enum choice_kind kinds[SIMULATED_FREEDOM_COUNT] = {
        [SIMULATED_SHORT_READ] = CHOICE_SHORT_READ, [SIMULATED_SHORT_WRITE] = CHOICE_SHORT_WRITE,
        [SIMULATED_LISTING] = CHOICE_LISTING,       [SIMULATED_PORT] = CHOICE_PORT,
        [SIMULATED_LATENESS] = CHOICE_LATENESS,
    };
    return ask(kinds[freedom], 0, bound);
}

static uint32_t choose_stale(bool is_update, uint64_t site, uint32_t bound)
{
    return ask(is_update ? CHOICE_WEAK_FAILURE : CHOICE_STALE_READ, site, bound);
}

static bool is_solitary(void)
{
    run.solitary_points = scheduling_runnable_count() == 1 ? run.solitary_points + 1 : 0;
    return run.solitary_points > SOLITARY_POINTS && run.trial->plan.setting.points != POINTS_PROGRAM;
}

static void describe_moment(const struct probe_point *point)
{
    struct choice_point *moment = &run.moment;
    moment->is_in_library =
        !points_is_subject(point->method->holder) && !points_reads_referent(point->access.field, point->callee);
    moment->is_own = !moment->is_in_library && user_code_has(point->method->holder);
    moment->is_racy = points_is_racy(point);
    moment->writes = point->access.write || !point->access.holder;
    moment->location = (uint32_t)origin_mix(point->object | point->access.holder, point->access.offset << 32);
    run.point = *point;
    run.is_at_point = true;
}

static bool goes_on_without_stop(void);

static void on_approaching(struct observer *observer, const struct probe_point *probed)
{
    (void)observer;
    /* A slice of no ticks cannot be recorded. */
    if (!is_open() || run.has_moment || machine_tick() == run.decided_tick)
        return;
    const struct probe_point *point = points_recognise(probed);
    if (!point)
        return;
    run.points++;
    run.turn_points++;
    uint64_t site = points_site(point);
    enum scheduler_step step = virtual_scheduler_step(point->method, point->callee);
    if (step == STEP_MOUNTS) {
        begin_moment(AT_MOUNT, site, point->object);
        machine_end_slice_at(machine_tick());
        return;
    }
    bool says_it_spins = step == STEP_YIELDS || points_is_spin_wait(point);
    bool gives_way = spinning_note_point(site) || says_it_spins;
    if (says_it_spins)
        spinning_note_yield();
    if (is_solitary() && !gives_way)
        return;
    begin_moment(gives_way ? AT_YIELD : AT_POINT, site,
                 point->kind == PROBE_CALL ? 0 : point->object | point->access.holder);
    describe_moment(point);
    if (gives_way || !goes_on_without_stop())
        machine_end_slice_at(machine_tick());
}

static void on_accessing(struct observer *observer, const struct access *access)
{
    (void)observer;
    permits_note_access(access);
}

static uint64_t ticks_run(void)
{
    return machine_tick() - run.start_tick + run.charged_ticks + spinning_debt().ticks;
}

static uint64_t work_done(void)
{
    return ticks_run() + run.points * TICKS_PER_POINT;
}

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    (void)observer;
    if (event->kind == CLASS_EVENT_LOAD)
        user_code_note_load(event);
    if (event->kind != CLASS_EVENT_INIT || !is_open())
        return;
    warm_start_note_initialisation(event->class);
    run.classes++;
    /* A program that comes to new code is not waiting for a timer. */
    if (!event->class->is_hidden)
        hurry_start_over(work_done());
    if (run.has_moment || !(trial_rules.variations & VARIATION(CLASS_INIT)) ||
        run.trial->plan.setting.points == POINTS_NONE || run.trial->is_overlong ||
        !class_declared_method(event->class, SYMBOL("<clinit>"), SYMBOL("()V")))
        return;
    begin_moment(AT_CLASS_INIT, origin_class_key(event->class), 0);
    machine_end_slice_at(machine_tick());
}

static void on_collected(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    (void)event;
    run.is_at_point = false;
    if (run.trial)
        run.trial->collections++;
    /* A run that fills its heap takes long over few ticks. */
    if (is_open() && trial_rules.is_over && trial_rules.is_over())
        conclude(verdict_of(VERDICT_CUT_SHORT, 0, "the hunt is over"), 0);
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    if (is_open() && trial_rules.fail_on_throw && verdict_exception_is(exception, trial_rules.fail_on_throw))
        conclude(verdict_of_exception(exception, "thrown"), exception);
}

static void on_uncaught(struct observer *observer, jref exception)
{
    (void)observer;
    if (!is_open())
        return;
    struct verdict verdict = uncaught_judge(exception, trial_rules.is_test);
    if (!verdict_is_failure(&verdict))
        return;
    conclude(verdict, exception);
    trial_output_begin_excerpt();
    run.failed_thread = current_thread->id;
    run.halt_tick += TICKS_TO_REPORT;
}

static void on_thread_started(struct observer *observer, struct thread *thread)
{
    (void)observer;
    (void)thread;
    /* One shutdown hook alone, such as that of java.util.logging, makes no program a threaded one. */
    if (run.trial && (!run.is_ending || run.hooks++))
        run.trial->has_started_threads = true;
}

static void on_ending(struct observer *observer, bool by_exit)
{
    (void)observer;
    (void)by_exit;
    run.is_ending = true;
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    if (thread->id != run.failed_thread)
        return;
    run.halt_tick = machine_tick();
    machine_end_slice_at(run.halt_tick);
}

static uint32_t pick_waiter(const struct thread *first)
{
    host.candidates.length = 0;
    for (const struct thread *waiter = first; waiter; waiter = waiter->queue_next)
        BUFFER_PUSH(&host.candidates, uint32_t, waiter->id);
    const uint32_t *waiters = BUFFER_ITEMS(&host.candidates, uint32_t);
    struct choice_point moment = moment_at(AT_NOTIFY, AT_NOTIFY, 0);
    struct decider *decider = run.trial->decider;
    uint32_t chosen = decider->pick(decider, &moment, waiters, BUFFER_COUNT(&host.candidates, uint32_t), first->id);
    uint32_t index = 0;
    while (waiters[index] != chosen)
        index++;
    if (index)
        log_choice(&moment, CHOICE_NOTIFY, chosen);
    return index;
}

static void note_wall_reading(void)
{
    struct clock_readings *readings = &run.trial->readings;
    int64_t now = simulated_elapsed() - run.start_nanos;
    uint64_t slot = readings->count++;
    if (slot >= COUNT_OF(readings->gaps))
        slot = origin_mix(host.number, slot) % readings->count;
    if (slot < COUNT_OF(readings->gaps))
        readings->gaps[slot] = (run.reading_nanos + now) / 2;
    run.reading_nanos = now;
}

static void perform(struct world *world, struct world_call *call)
{
    (void)world;
    if (call->operation == WORLD_stale_read || call->operation == WORLD_keep_reference) {
        /* A loop that goes on missing its flag is charged ever more, so that it soon gets to run compiled. */
        uint64_t repeats = weak_memory_answer(call);
        run.charged_ticks += trial_rules.is_limit_given ? 0 : repeats / REPEATS_PER_TICK;
        return;
    }
    if (call->operation == WORLD_pick_waiter && is_open() && run.trial->decider)
        call->result = pick_waiter(thread_by_id((uint32_t)call->arguments[0]));
    else
        host.inner->perform(host.inner, call);
    if (run.trial && call->operation == WORLD_wall_clock)
        note_wall_reading();
    if (run.trial && (call->operation == WORLD_wall_clock || call->operation == WORLD_steady_clock)) {
        hurry_note_reading();
        sleeps_note_reading(call);
    }
}

static uint64_t ticks_charged(void)
{
    return ticks_run() + (run.clock_jumps + spinning_debt().clock_jumps) * TICKS_PER_CLOCK_JUMP;
}

static void judge_idleness(void)
{
    struct verdict verdict;
    if (standstills_judge(&verdict))
        conclude(verdict, 0);
    run.clock_jumps++;
}

/* Without probes the trial runs compiled, so it can be given far more ticks in little more time. */
static void judge_length(void)
{
    if (!run.trial->is_overlong && trial_rules.confirming_ticks) {
        run.shows_only_hangs = run.trial->plan.setting.has_weak_memory && weak_memory_abandon();
        probe_select(0, NULL);
        *run.detectors = NULL;
    }
    run.trial->is_overlong = true;
    uint64_t limit = MAX(trial_rules.max_ticks, trial_rules.confirming_ticks);
    if (ticks_charged() <= limit)
        return;
    struct verdict cycle = {.message = ""};
    bool has_cycle = deadlocks_find_any(&cycle);
    conclude(verdict_of(VERDICT_HANG, 0, "the program was still running after %" PRIu64 " ticks%s%s", limit,
                        has_cycle ? "; " : "", cycle.message),
             0);
}

/* A slice that ends for its length was long, but other polls may come every few ticks. */
static bool is_out_of_time(enum world_poll where)
{
    bool is_due = (where == WORLD_POLL_SLICE && !run.has_moment) || ++run.polls % POLLS_PER_LOOK_AT_TIME == 0;
    return is_due && trial_rules.is_over && trial_rules.is_over();
}

static void judge_progress(enum world_poll where)
{
    struct verdict verdict;
    if (run.has_moment && run.moment.kind == AT_BLOCK && deadlocks_find_closed(&verdict))
        conclude(verdict, 0);
    if (ticks_charged() > trial_rules.max_ticks)
        judge_length();
    if (is_out_of_time(where))
        conclude(verdict_of(VERDICT_CUT_SHORT, 0, "the hunt is over"), 0);
}

/* Not for so long that a timeout which is not short could run out meanwhile. */
static bool may_overstay(void)
{
    return run.trial && run.trial->plan.setting.has_long_turns &&
           machine_tick() - run.start_tick < trial_rules.long_turn_ticks &&
           simulated_elapsed() - run.turn_nanos < trial_rules.timeout_nanos / 2;
}

static void hurry(void)
{
    if (may_overstay() || turns_held_nanos() >= 0)
        hurry_put_off(work_done());
    else
        run.trial->hurried_nanos += hurry_clock(work_done(), run.trial->plan.setting.patience);
}

static void note_block(void)
{
    if (current_thread->state == THREAD_SLEEPING)
        sleeps_note_sleep();
    else if (current_thread->timed && !run.trial->has_long_timeout && trial_is_programs(current_thread))
        run.trial->has_long_timeout = simulated_deadline_of(current_thread->id) >= trial_rules.timeout_nanos;
}

static void vary(enum world_poll where)
{
    if (where != WORLD_POLL_SLICE && !(run.has_moment && run.has_varied)) {
        enum thread_state state = current_thread->state;
        enum choice_point_kind kind = state == THREAD_ENDED ? AT_END : state == THREAD_RUNNABLE ? AT_YIELD : AT_BLOCK;
        begin_moment(kind, kind, 0);
        if (kind == AT_YIELD)
            spinning_note_yield();
        if (kind == AT_BLOCK)
            note_block();
    }
    if (run.has_varied && run.has_moment)
        return;
    run.has_varied = true;
    hurry();
    judge_progress(where);
    if (run.has_moment && is_open() && run.trial->decider)
        run.trial->decider->vary(run.trial->decider, &run.moment);
}

static size_t add_perturbations(struct world_wake *wakes, size_t count)
{
    for (size_t i = 0; i < run.perturbation_count; i++) {
        bool is_awake = false;
        for (size_t j = 0; j < count && run.perturbations[i].kind == WORLD_WAKE_SPURIOUS; j++)
            is_awake |= wakes[j].kind < WORLD_WAKE_SIGNAL && wakes[j].subject == run.perturbations[i].subject;
        if (!is_awake)
            wakes[count++] = run.perturbations[i];
    }
    run.perturbation_count = 0;
    return count;
}

static void prepare(void)
{
    void (*work)(void) = run.preparation;
    int64_t before = simulated_elapsed();
    run.preparation = NULL;
    work();
    simulated_advance(before - simulated_elapsed());
    machine_pause_at(machine_tick());
}

static size_t poll_inner(enum world_poll where, int64_t patience_nanos, struct world_wake *wakes, size_t capacity)
{
    size_t count = host.inner->poll(host.inner, where, patience_nanos, wakes, capacity);
    for (const struct world_wake *wake = wakes; wake < wakes + count; wake++)
        if (wake->kind < WORLD_WAKE_SIGNAL)
            *waker_of(wake->subject) = wake->kind == WORLD_WAKE_READY ? WOKEN_BY_DESCRIPTOR : WOKEN_OTHERWISE;
    return count;
}

static size_t poll_world(struct world *world, enum world_poll where, int64_t patience_nanos, struct world_wake *wakes,
                         size_t capacity)
{
    (void)world;
    if (!run.trial && is_out_of_time(where))
        machine_abandon();
    if (run.is_preparing && machine_tick() - run.start_tick > MOST_PREPARING_TICKS)
        machine_abandon();
    if (run.preparation && where == WORLD_POLL_SLICE)
        prepare();
    if (run.is_preparing && where == WORLD_POLL_SLICE)
        return 0;
    if (!run.trial)
        return host.inner->poll(host.inner, where, patience_nanos, wakes, capacity);
    warm_start_note_progress(machine_tick() - run.start_tick);
    if (is_open())
        vary(where);
    size_t count = add_perturbations(wakes, poll_inner(WORLD_POLL_YIELD, 0, wakes, capacity - PERTURBATIONS_AT_ONCE));
    bool is_idle = where == WORLD_POLL_IDLE && !count;
    if (is_idle && is_open())
        judge_idleness();
    if (!is_open() && (is_idle || machine_tick() >= run.halt_tick)) {
        enum verdict_kind kind = run.trial->verdict.kind;
        wakes[count] = (struct world_wake){WORLD_WAKE_HALT, kind == VERDICT_DEADLOCK ? PERTURB_HALT_DEADLOCKED
                                                            : kind == VERDICT_HANG   ? PERTURB_HALT_HUNG
                                                                                     : PERTURB_HALT_FAILED};
        return count + 1;
    }
    return is_idle ? poll_inner(where, patience_nanos, wakes, capacity) : count;
}

static uint32_t pick_thread(const struct schedule_question *question, bool is_turn_over)
{
    const uint32_t *threads = question->runnable;
    uint32_t count = question->runnable_count;
    enum choice_point_kind kind = run.has_moment ? run.moment.kind : AT_POINT;
    bool gives_way = is_turn_over || question->cause != SCHEDULE_SLICE || kind == AT_YIELD;
    if (gives_way && question->cause != SCHEDULE_BLOCK && count > 1) {
        host.candidates.length = 0;
        for (uint32_t i = 0; i < count; i++)
            if (threads[i] != question->current)
                BUFFER_PUSH(&host.candidates, uint32_t, threads[i]);
        threads = BUFFER_ITEMS(&host.candidates, uint32_t);
        count--;
    }
    uint32_t usual = gives_way || turns_is_held(question->current) ? turns_next(threads, count) : question->current;
    struct decider *decider = run.has_moment && is_open() && kind != AT_MOUNT ? run.trial->decider : NULL;
    uint32_t chosen = decider && count > 1 ? decider->pick(decider, &run.moment, threads, count, usual) : usual;
    if (chosen != usual)
        log_choice(&run.moment, CHOICE_SWITCH, chosen);
    if (decider && decider->picked)
        decider->picked(decider, &run.moment, chosen);
    return chosen;
}

static void begin_turn(uint32_t id)
{
    const struct thread *thread = thread_by_id(id);
    if (run.trial && !turns_has_had_one(id)) {
        run.trial->threads += trial_is_programs(thread);
        run.trial->last_thread = MAX(run.trial->last_thread, id);
    }
    if (!thread->daemon || thread->is_virtual)
        standstills_note_turn();
    turns_begin(id);
    *waker_of(id) = WOKEN_BY_THREAD;
    spinning_note_turn();
}

static void offer_hold(const struct thread *thread)
{
    struct decider *decider = is_open() ? run.trial->decider : NULL;
    if (!decider || !decider->holds_woken || thread->is_virtual || virtual_scheduler_is_carrier(thread))
        return;
    struct choice_point moment =
        moment_of(thread->id, AT_WAKE, thread_has_frames(thread) ? points_site_within(thread, AT_WAKE) : AT_WAKE);
    if (!decider->answer(decider, &moment, CHOICE_HOLD, 2))
        return;
    turns_hold(thread->id);
    log_choice(&moment, CHOICE_HOLD, 1);
}

/* Mounting and unmounting are switches that the scheduler is not asked about. */
static void on_thread_changed(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    struct verdict verdict;
    if (!takes_over && thread->state == THREAD_RUNNABLE)
        offer_hold(thread);
    else if (takes_over && thread_is_unmounted(thread))
        begin_turn(thread->id);
    else if (takes_over && thread == current_thread->carrier && is_open() && deadlocks_find_closed(&verdict))
        conclude(verdict, 0);
}

/* A hold must run out no timeout that is not short, nor keep threads yielding to each other for good. */
static void review_holds(const struct schedule_question *question)
{
    int64_t nanos = turns_held_nanos();
    bool yields = question->cause == SCHEDULE_YIELD || (run.has_moment && run.moment.kind == AT_YIELD);
    run.yields_past_holds = nanos < 0 ? 0 : run.yields_past_holds + yields;
    if (nanos > MAX(trial_rules.timeout_nanos / 2, (int64_t)SHORTEST_HOLD_NANOS) ||
        run.yields_past_holds > YIELDS_PER_HOLD)
        turns_release_all();
}

static bool has_rival(const struct schedule_question *question)
{
    for (uint32_t i = 0; i < question->runnable_count; i++)
        if (question->runnable[i] != question->current && !turns_is_held(question->runnable[i]))
            return true;
    return false;
}

static bool is_turn_too_long(const struct schedule_question *question)
{
    return question->cause == SCHEDULE_SLICE &&
           (question->tick - run.turn_tick >= TURN_TICKS || run.turn_points >= TURN_POINTS) && has_rival(question) &&
           !may_overstay() && !run.is_preparing;
}

static void note_decision(const struct schedule_question *question, uint32_t next, bool is_turn_over)
{
    bool switches = next != question->current;
    if (is_open() && run.trial->narrator && (switches || question->cause == SCHEDULE_BLOCK))
        run.trial->narrator->switches(&run.moment, run.is_at_point ? &run.point : NULL);
    if (switches || question->cause == SCHEDULE_BLOCK) {
        begin_turn(next);
        run.turn_points = run.solitary_points = 0;
    }
    if (question->cause == SCHEDULE_BLOCK || is_turn_over)
        spinning_note_progress(question->cause == SCHEDULE_BLOCK);
    if (switches || question->runnable_count == 1) {
        run.turn_tick = question->tick;
        run.turn_nanos = simulated_elapsed();
        run.turn_points = 0;
    }
    run.has_moment = run.has_varied = run.is_at_point = false;
    run.decided_tick = question->tick;
    run.picked = 0;
    turns_release(next);
}

/* Decides a point's moment on the spot, if a poll would bring nothing. Most moments change nothing, and the thread then
 * need not leave compiled code. */
static bool goes_on_without_stop(void)
{
    struct schedule_question question = {SCHEDULE_SLICE, machine_tick(), current_thread->id, scheduling_runnable_ids(),
                                         scheduling_runnable_count()};
    /* Judging its length selects probes. */
    if (ticks_charged() > trial_rules.max_ticks)
        return false;
    vary(WORLD_POLL_SLICE);
    review_holds(&question);
    if (!is_open() || run.perturbation_count || simulated_has_wakes() || is_turn_too_long(&question))
        return false;
    run.picked = pick_thread(&question, false);
    if (run.picked != question.current)
        return false;
    note_decision(&question, question.current, false);
    return true;
}

static struct schedule_answer choose(struct scheduler *scheduler, const struct schedule_question *question)
{
    (void)scheduler;
    uint64_t until = is_open() && run.trial->direct ? run.trial->direct(question) : UINT64_MAX;
    review_holds(question);
    bool is_turn_over = !run.picked && is_turn_too_long(question);
    /* The JDK's own threads get to their first wait before any trial starts. */
    for (uint32_t i = 0; !run.trial && i < question->runnable_count; i++)
        is_turn_over |= !turns_has_had_one(question->runnable[i]) && thread_by_id(question->runnable[i])->daemon &&
                        !first_program_thread;
    if (is_turn_over && is_open()) {
        begin_moment(AT_SLICE_END, AT_SLICE_END, 0);
        run.trial->slices_ended++;
    }
    uint32_t next = run.picked && !turns_is_held(run.picked) ? run.picked : pick_thread(question, is_turn_over);
    note_decision(question, next, is_turn_over);
    return (struct schedule_answer){next, MIN(until, question->tick + POLL_TICKS)};
}

struct world *trial_world(struct world *world)
{
    host.inner = world;
    host.world = (struct world){perform, world->watch, world->unwatch, poll_world, world->mapping_holds, NULL};
    return &host.world;
}

struct scheduler *trial_scheduler(void)
{
    static struct scheduler scheduler = {choose};
    return &scheduler;
}

struct observer *trial_observer(void)
{
    host.observer = (struct observer){.approaching = on_approaching,
                                      .accessing = on_accessing,
                                      .class_changed = on_class_changed,
                                      .collected = on_collected,
                                      .thrown = on_thrown,
                                      .uncaught = on_uncaught,
                                      .thread_started = on_thread_started,
                                      .thread_ended = on_thread_ended,
                                      .thread_changed = on_thread_changed,
                                      .ending = on_ending};
    return &host.observer;
}

static void begin_run(struct trial *trial, struct observer *observers)
{
    uint64_t tick = machine_tick();
    run = (struct run){.trial = trial, .start_tick = tick, .turn_tick = tick, .turn_nanos = simulated_elapsed()};
    run.start_nanos = simulated_elapsed();
    standstills_begin();
    host.wakers.length = 0;
    turns_forget();
    spinning_begin();
    hurry_begin();
    host.number++;
    host.observer.next = observers;
    begin_turn(current_thread->id);
}

enum machine_outcome trial_approach(struct observer *observers)
{
    begin_run(NULL, observers);
    enum machine_outcome outcome = machine_run();
    host.observer.next = NULL;
    return outcome;
}

enum machine_outcome trial_prepare(void (*work)(void))
{
    begin_run(NULL, NULL);
    run.preparation = work;
    run.is_preparing = true;
    machine_end_slice_at(machine_tick());
    return machine_run();
}

static struct verdict verdict_of_ending(enum machine_outcome outcome)
{
    if (outcome == MACHINE_ABANDONED && simulated_refusal())
        return verdict_of_refusal();
    if (outcome != MACHINE_EXITED)
        return verdict_of(VERDICT_UNSUPPORTED, 0, "%s", machine_message());
    const char *line = trial_output_failing_rest();
    if (line)
        return verdict_of(VERDICT_OUTPUT, 0, "%s", line);
    int status = machine_exit_status();
    if (status && status == trial_rules.skipping_status)
        return verdict_of(VERDICT_UNSUPPORTED, 0, "JUnit skipped the test");
    return status ? verdict_of(VERDICT_EXIT, (uint64_t)status, "the program exited with status %d", status)
                  : (struct verdict){.kind = VERDICT_PASSED};
}

static struct observer *detectors_of(const struct trial *trial)
{
    struct observer *detector = trial->learns               ? points_learner()
                                : trial_rules.watches_races ? points_race_watcher()
                                                            : NULL;
    if (trial->plan.setting.has_weak_memory) {
        struct observer *model = weak_memory_begin(&(struct weak_memory_options){
            points_is_subject, choose_stale, simulated_elapsed, .finds_causes = trial->narrator});
        model->next = detector;
        detector = model;
    }
    return detector;
}

void trial_run(struct trial *trial)
{
    trial->plan.choices.length = 0;
    trial->verdict.kind = VERDICT_PASSED;
    trial->moments = trial->collections = trial->threads = trial->slices_ended = 0;
    trial->hurried_nanos = 0;
    trial->readings.count = 0;
    trial->is_overlong = trial->has_long_timeout = false;
    sleeps_begin(trial_rules.sleep_nanos, trial->hides_stalls);
    permits_forget();
    trial->has_started_threads = trial->plan.setting.is_late;
    struct observer *detectors = detectors_of(trial);
    begin_run(trial, trial->observer);
    for (run.detectors = &host.observer.next; *run.detectors;)
        run.detectors = &(*run.detectors)->next;
    *run.detectors = detectors;
    begin_moment(AT_START, AT_START, 0);
    machine_end_slice_at(machine_tick());
    trial->outcome = machine_run();
    /* The trial's observer may be on its caller's stack, and the next boot is heard by this chain. */
    *run.detectors = host.observer.next = NULL;
    trial->ticks = ticks_charged();
    trial->has_long_sleep = sleeps_were_too_long();
    trial->cost = TRIAL_COST + trial->ticks + run.points * TICKS_PER_POINT + trial->collections * COLLECTION_COST +
                  run.classes * CLASS_COST;
    if (is_open()) {
        trial->verdict = verdict_of_ending(trial->outcome);
        if (trial->narrator && verdict_is_failure(&trial->verdict))
            trial->narrator->failed(&trial->verdict, 0);
    }
    if (run.shows_only_hangs && verdict_is_failure(&trial->verdict) && trial->verdict.kind != VERDICT_HANG)
        trial->verdict.kind = VERDICT_PASSED;
    run.trial = NULL;
}
