/* Probes the calls of the user's own code, and listens to which threads wake and run between them. */
#include "analysis/hunt/starts.h"

#include "analysis/hunt/places.h"
#include "analysis/hunt/stage.h"
#include "analysis/hunt/user_code.h"
#include "analysis/hunt/warm_start.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"

#include <stdlib.h>
#include <string.h>

enum {
    PLACES = PROBE_CALL | PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE | PROBE_FROM_COMPILED,
    LEAST_SAVED_TICKS = 500000,
    /* Of a phase in which several other threads run the user's code. */
    BUSY_WEIGHT = 8,
};

static struct {
    struct promising_start all[MOST_STARTS];
    size_t count;
} starts;

struct phase {
    struct start start;
    uint64_t tick;
    uint32_t worker; /* the first other thread that ran the user's code */
    bool is_busy;
};

static struct {
    uint32_t driver;
    struct key_map occurrences;
    struct buffer phases;
    struct phase pending;
    bool has_woken, has_switched, needs_hurry, has_passed;
    const char *name;
    struct start wanted;
} survey;

struct promising_start *starts_all(size_t *count)
{
    *count = starts.count;
    return starts.all;
}

void starts_reset(uint64_t ticks)
{
    starts.all[0] = (struct promising_start){.is_late = true, .weight = 1, .ticks = ticks};
    starts.count = 1;
}

static struct start start_at(const struct probe_point *point)
{
    uint64_t place = places_key(point->method, point->offset);
    return (struct start){origin_method_key(point->method), place,
                          (uint32_t)++ * key_map_at(&survey.occurrences, place)};
}

static bool is_own(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                   struct method *callee)
{
    (void)kind;
    (void)offset;
    (void)field;
    (void)callee;
    return user_code_has(method->holder);
}

static void note_call(struct observer *observer, const struct probe_point *point)
{
    (void)observer;
    struct start start = start_at(point);
    if (current_thread->id != survey.driver) {
        survey.pending.worker = survey.pending.worker ?: current_thread->id;
        survey.pending.is_busy |= survey.pending.worker != current_thread->id;
        return;
    }
    if (survey.has_switched && survey.pending.start.place)
        BUFFER_PUSH(&survey.phases, struct phase, survey.pending);
    if (survey.has_switched || !survey.has_woken) {
        survey.pending = (struct phase){start, machine_tick(), 0, false};
        survey.has_switched = survey.has_woken = false;
    }
}

static void note_thread(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    if (takes_over)
        survey.has_switched = true;
    else if (thread->state == THREAD_RUNNABLE && current_thread->id == survey.driver)
        survey.has_woken = true;
}

/* Without points, as the way to a start has none. Returns the tick at which it ends. */
static uint64_t run_survey(struct setting setting, unsigned kinds, probe_filter filter, struct observer *observer)
{
    struct trial trial = {.observer = observer, .plan.setting = setting};
    survey.driver = current_thread->id;
    probe_select(kinds, filter);
    trial_run(&trial);
    survey.has_passed = trial.verdict.kind == VERDICT_PASSED;
    survey.needs_hurry = trial.is_overlong || trial.hurried_nanos >= TRIAL_LITTLE_HURRY_NANOS;
    key_map_free(&survey.occurrences);
    buffer_free(&trial.plan.choices);
    return machine_tick();
}

/* Each start should leave clearly less to run than the one before; if there are too many, the rule is made stricter. */
static bool choose_among_phases(uint64_t end, uint64_t eighths_left)
{
    const struct phase *phases = BUFFER_ITEMS(&survey.phases, const struct phase);
    size_t count = BUFFER_COUNT(&survey.phases, struct phase);
    starts.count = 1;
    starts.all[0].weight = 1;
    for (const struct phase *phase = phases; phase < phases + count; phase++) {
        struct promising_start *last = &starts.all[starts.count - 1];
        uint64_t ticks = end - phase->tick;
        /* The last phase mostly only shuts down, and the trials of the one before it have it too. */
        bool saves =
            starts.all[0].ticks - ticks >= LEAST_SAVED_TICKS && (phase + 1 < phases + count || phase->is_busy) &&
            (ticks <= last->ticks / 8 * eighths_left || (phase->is_busy && last->weight == 1 && eighths_left > 1));
        if (saves && starts.count == MOST_STARTS)
            return false;
        if (saves)
            *(last = &starts.all[starts.count++]) =
                (struct promising_start){true, phase->start, 1, ticks, WARMTH_UNTRIED};
        if (saves && phase->is_busy)
            last->weight = BUSY_WEIGHT;
    }
    return true;
}

bool starts_survey(struct setting plain)
{
    plain.is_late = plain.has_long_turns = true;
    plain.points = POINTS_NONE;
    if (starts.all[0].ticks < LEAST_SAVED_TICKS || !stage_set(plain, false, &(struct problem){""}))
        return false;
    struct observer observer = {.approaching = note_call, .thread_changed = note_thread};
    uint64_t first = machine_tick();
    survey = (typeof(survey)){.phases = survey.phases};
    survey.phases.length = 0;
    uint64_t end = run_survey(plain, PROBE_CALL | PROBE_FROM_COMPILED, is_own, &observer);
    struct setting cold = plain;
    cold.is_warm = false;
    if (survey.needs_hurry)
        return false;
    if (plain.is_warm && !survey.has_passed)
        return starts_survey(cold);
    if (plain.is_warm) {
        starts.all[0].warmth = WARMTH_PASSES;
        warm_start_note_heat(cold);
    }
    if (survey.has_switched && survey.pending.start.place)
        BUFFER_PUSH(&survey.phases, struct phase, survey.pending);
    starts.all[0].ticks = end - first;
    for (uint64_t eighths = 7; !choose_among_phases(end, eighths) && eighths > 1;)
        eighths--;
    return true;
}

static bool is_named(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                     struct method *callee)
{
    (void)kind;
    (void)field;
    (void)callee;
    const char *rest =
        method->holder->is_hidden ? NULL : option_after(survey.name, class_external_name(method->holder));
    if (!rest || !*rest)
        return false;
    if (*rest == ':')
        return classfile_line_number(method->holder->file, method->info, offset) == strtol(rest + 1, NULL, 10);
    return *rest == '.' && strcmp(rest + 1, method->name->text) == 0;
}

static void note_named(struct observer *observer, const struct probe_point *point)
{
    survey.pending = (struct phase){start_at(point), machine_tick(), 0, false};
    observer->approaching = NULL;
}

bool starts_name(const char *name, struct setting plain, struct problem *problem)
{
    plain.points = POINTS_NONE;
    if (!stage_set(plain, false, problem))
        return false;
    struct observer observer = {.approaching = note_named};
    survey = (typeof(survey)){.phases = survey.phases, .name = name};
    uint64_t end = run_survey(plain, PLACES, is_named, &observer);
    starts.all[0] = (struct promising_start){false, survey.pending.start, 1, end - survey.pending.tick, WARMTH_UNTRIED};
    return survey.pending.start.place || problem_set(problem,
                                                     "the plain run makes no call or access at %s; --start-at takes "
                                                     "CLASS.METHOD or CLASS:LINE, with the package",
                                                     name);
}

static bool is_wanted(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                      struct method *callee)
{
    (void)kind;
    (void)field;
    (void)callee;
    return origin_method_key(method) == survey.wanted.method && places_key(method, offset) == survey.wanted.place;
}

static void count_down(struct observer *observer, const struct probe_point *point)
{
    (void)point;
    if (--survey.wanted.occurrence)
        return;
    observer->approaching = NULL;
    machine_pause_at(machine_tick());
}

struct observer starts_watch_for(struct start start)
{
    survey.wanted = start;
    probe_select(PLACES, is_wanted);
    return (struct observer){.approaching = count_down};
}
