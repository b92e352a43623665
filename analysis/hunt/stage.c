/* The marks are one for each level that the setting has, from the gate to the probes. A new setting goes back to the
 * last that it has in common with the present one, and from there on takes what it can from the shelf. */
#include "analysis/hunt/stage.h"

#include "analysis/hunt/calendar.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/shelf.h"
#include "analysis/hunt/starts.h"
#include "analysis/hunt/trial_output.h"
#include "analysis/hunt/user_code.h"
#include "analysis/hunt/warm_start.h"
#include "analysis/hunt/warmup.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "replay/snapshots/rewind.h"
#include "replay/snapshots/snapshot.h"
#include "vm/inspect/loaders.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/launch/prelink.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* In ticks that take as long. */
enum {
    BOOT_COST = 15000000,
    MARK_COST = 1000000,
    APPROACH_FACTOR = 2,
    SELECTING_COST_PER_CLASS = 10000,
    COPYING_COST_PER_CLASS = 1000,
    SELECTIONS_PER_WARMING = 6,
};

enum level { LEVEL_GATE, LEVEL_EARLY, LEVEL_LATE, LEVEL_START, LEVEL_WARM, LEVEL_PROBES, LEVEL_COUNT };

#define PROCESSORS_OPTION "-XX:ActiveProcessorCount="

static const int64_t STEADY_START_NANOS = 1000000000000, NANOS_PER_SECOND = 1000000000;

static struct {
    struct stage_options options;
    struct buffer arguments;
    struct world *world;
    struct observer *observer;
    int64_t wall_nanos;
    uint64_t cost, plain_boot_seed;
    uint32_t plain_processors;
    char processors_option[64];

    struct setting setting;
    bool learns;
    enum level reached; /* the levels below it are as the setting has them */
    size_t marks[LEVEL_COUNT];
    uint64_t states[LEVEL_COUNT]; /* as the shelf numbers them */
    /* The first level of the plain boot, once another boot has taken its place. */
    struct snapshot *plain_boot;
    uint64_t plain_state;
    uint32_t warm_edition;
    uint64_t gate_ticks;
} stage;

/* Takes the option for the number of processors into its own hands, and returns the time zone that is given, or NULL.
 */
static const char *read_arguments(void)
{
    const char *zone = NULL;
    BUFFER_EACH (const char *, word, &stage.arguments) {
        const char *count = option_after(*word, OPTION_IMPLIED PROCESSORS_OPTION);
        const char *given = option_after(*word, OPTION_INHERITED) ?: *word;
        zone = option_after(given, "-Duser.timezone=") ?: zone;
        if (count && !*stage.processors_option) {
            stage.plain_processors = (uint32_t)strtoul(count, NULL, 10);
            snprintf(stage.processors_option, sizeof stage.processors_option, "%s", *word);
            *word = stage.processors_option;
        } else if (count || option_after(given, PROCESSORS_OPTION)) {
            stage.plain_processors = 0;
        }
    }
    return zone;
}

void stage_create(const struct stage_options *options)
{
    if (stage.world) {
        shelf_clear();
        stage.options.subject = options->subject;
        stage.options.take_option = options->take_option;
        return;
    }
    stage.options = *options;
    stage.options.world.printed = options->world.printed ?: trial_output_note;
    stage.options.world.choose = trial_answer;
    stage.plain_boot_seed = options->launch.boot_seed;
    buffer_append(&stage.arguments, options->launch.arguments, options->launch.argument_count * sizeof(char *));
    stage.world = trial_world(simulated_world(&stage.options.world));
    stage.observer = trial_observer();
    /* Whole seconds, so that a hunt depends on its seed as far as can be. */
    stage.wall_nanos = time(NULL) * NANOS_PER_SECOND;
    calendar_prepare(stage.wall_nanos / NANOS_PER_SECOND, read_arguments());
    rewind_prepare();
}

void stage_add_option(const char *option)
{
    stage.reached = MIN(stage.reached, LEVEL_EARLY);
    shelf_clear();
    if (stage.options.take_option) {
        stage.options.take_option(option);
        return;
    }
    snapshot_free(stage.plain_boot);
    stage.plain_boot = NULL;
    buffer_extend(&stage.arguments, sizeof option);
    const char **words = BUFFER_ITEMS(&stage.arguments, const char *);
    size_t count = BUFFER_COUNT(&stage.arguments, char *), place = count > 1 && option_after(words[0], OPTION_JDK);
    memmove(words + place + 1, words + place, (count - place - 1) * sizeof option);
    words[place] = option;
    stage.reached = LEVEL_GATE;
}

/* The classes around a nested test are set up before it. */
static bool is_or_encloses(const char *class, const char *subject)
{
    const char *rest = option_after(subject, class);
    return rest && (!*rest || *rest == '$');
}

static void pause_at_gate(struct observer *observer, const struct class_event *event)
{
    (void)observer;
    if (event->kind == CLASS_EVENT_INIT && strcmp(event->name, stage.options.gate) == 0)
        machine_pause_at(machine_tick());
}

uint32_t stage_processors(void)
{
    return stage.plain_processors;
}

unsigned stage_variations(struct setting setting)
{
    return (setting.boot_seed != stage.plain_boot_seed ? VARIATION(SET_ORDER) : 0) |
           (setting.processors ? VARIATION(PROCESSORS) : 0);
}

static void pause_at_subject(struct observer *observer, const struct class_event *event)
{
    const char *subject = stage.options.subject;
    if (event->kind != CLASS_EVENT_INIT || prelink_is_running() || event->class->is_hidden ||
        !(subject ? is_or_encloses(event->name, subject) : origin_is_program(event->class)))
        return;
    observer->class_changed = NULL;
    trial_note_program_start();
    user_code_note_subject(event->class);
    machine_pause_at(machine_tick());
}

static void pause_at_thread(struct observer *observer, struct thread *thread)
{
    (void)thread;
    observer->thread_started = NULL;
    machine_pause_at(machine_tick());
}

static void keep_log(struct observer *observer, int descriptor, const char *text, size_t length)
{
    (void)observer;
    trial_output_note(descriptor, text, length);
}

bool stage_explain_ending(struct problem *problem)
{
    const char *output = trial_output();
    size_t end = strlen(output), shown = sizeof problem->text / 2;
    end -= end && output[end - 1] == '\n';
    size_t start = end > shown ? end - shown : 0;
    return problem_set(problem, "there is nothing to hunt, since the run ended before it came to %s%s%.*s",
                       stage.options.subject ? "a test" : "any class of the program", end ? ": " : "",
                       (int)(end - start), output + start);
}

static bool has_arrived(enum machine_outcome outcome, struct problem *problem)
{
    if (outcome == MACHINE_PAUSED)
        return true;
    if (outcome == MACHINE_FAILED)
        return problem_set(problem, "%s", machine_message());
    if (outcome == MACHINE_ABANDONED && !simulated_refusal())
        return problem_set(problem, "the hunt was over before the program had started");
    if (outcome == MACHINE_ABANDONED)
        return problem_set(problem, "the program cannot be hunted: as it starts it needs %s",
                           verdict_of_refusal().message);
    return stage_explain_ending(problem);
}

static bool approach(struct observer observer, struct problem *problem)
{
    return has_arrived(trial_approach(&observer), problem);
}

static bool approach_early(struct problem *problem)
{
    if (!approach((struct observer){.class_changed = pause_at_subject, .logged = keep_log}, problem))
        return false;
    /* Otherwise whatever changes the length of a boot would change what the program reads off the clock. */
    simulated_shift_clocks(NANOS_PER_SECOND - simulated_wall_nanos() % NANOS_PER_SECOND, 0);
    return true;
}

static bool has_level(struct setting setting, enum level level)
{
    return level == LEVEL_GATE    ? stage.options.gate != NULL
           : level == LEVEL_LATE  ? setting.is_late
           : level == LEVEL_START ? setting.start.place != 0
                                  : level != LEVEL_WARM || setting.is_warm;
}

static bool climb(struct setting setting, bool learns, enum level level, struct problem *problem)
{
    switch (level) {
    case LEVEL_GATE:
        return approach((struct observer){.class_changed = pause_at_gate, .logged = keep_log}, problem);
    case LEVEL_EARLY:
        return approach_early(problem);
    case LEVEL_LATE:
        return approach((struct observer){.thread_started = pause_at_thread}, problem);
    case LEVEL_START:
        return approach(starts_watch_for(setting.start), problem);
    case LEVEL_WARM:
        probe_select(0, NULL);
        return has_arrived(trial_prepare(warm_start_prepare), problem);
    default:
        points_select(setting, learns);
        if (setting.is_warm)
            warm_start_compile(setting, !learns);
        return true;
    }
}

static void describe_launch(struct setting setting)
{
    struct machine_launch *launch = &stage.options.launch;
    launch->arguments = BUFFER_ITEMS(&stage.arguments, const char *const);
    launch->argument_count = BUFFER_COUNT(&stage.arguments, char *);
    launch->boot_seed = setting.boot_seed;
    if (stage.plain_processors)
        snprintf(stage.processors_option, sizeof stage.processors_option, OPTION_IMPLIED PROCESSORS_OPTION "%u",
                 setting.processors ?: stage.plain_processors);
}

const struct machine_launch *stage_start_over(struct setting setting, struct world **world, struct observer **observer)
{
    describe_launch(setting);
    stage.setting = setting;
    stage.reached = LEVEL_GATE;
    stage.cost += BOOT_COST;
    rewind_to_nothing();
    machine_attach(*world = stage.world, trial_scheduler(), *observer = stage.observer);
    if (!machine_create(&stage.options.launch))
        return NULL;
    simulated_begin(stage.wall_nanos, STEADY_START_NANOS);
    return &stage.options.launch;
}

bool stage_approach(struct setting setting, bool learns, struct problem *problem)
{
    setting.is_warm = false;
    for (enum level level = LEVEL_GATE; level < LEVEL_COUNT; level++)
        if (has_level(setting, level) && !climb(setting, learns || trial_rules.watches_races, level, problem))
            return false;
    return true;
}

static enum level first_difference(struct setting setting, bool learns)
{
    const struct setting *present = &stage.setting;
    if (setting.boot_seed != present->boot_seed || setting.processors != present->processors)
        return LEVEL_GATE;
    if (setting.is_late != present->is_late)
        return LEVEL_LATE;
    if (!start_equals(setting.start, present->start))
        return LEVEL_START;
    if (setting.is_warm != present->is_warm)
        return LEVEL_WARM;
    bool has_same_probes = setting.points == present->points && setting.has_weak_memory == present->has_weak_memory &&
                           learns == stage.learns;
    return has_same_probes ? LEVEL_COUNT : LEVEL_PROBES;
}

static enum level first_level(void)
{
    return stage.options.gate ? LEVEL_GATE : LEVEL_EARLY;
}

/* The plain boot is kept while there is another, since all on the shelf starts from it. */
static bool boot(struct setting setting, struct problem *problem)
{
    enum level first = first_level();
    if (stage_variations(setting) && !stage_variations(stage.setting) && stage.reached > first && !stage.plain_boot) {
        rewind_to(stage.marks[first]);
        stage.plain_boot = snapshot_take();
        stage.plain_state = stage.states[first];
    }
    struct world *world;
    struct observer *observer;
    if (stage_variations(setting) || !stage.plain_boot)
        return stage_start_over(setting, &world, &observer) || problem_set(problem, "%s", machine_message());
    describe_launch(setting);
    rewind_to_snapshot(stage.plain_boot);
    machine_attach(stage.world, trial_scheduler(), stage.observer);
    stage.marks[first] = rewind_mark();
    stage.states[first] = stage.plain_state;
    stage.reached = first + 1;
    stage.cost += BOOT_COST;
    return true;
}

/* The last one before `end` that the setting has, or LEVEL_COUNT. */
static enum level level_before(struct setting setting, enum level end)
{
    for (enum level level = end; level-- > LEVEL_GATE;)
        if (has_level(setting, level))
            return level;
    return LEVEL_COUNT;
}

/* To the last mark that is still of use, or to another boot. */
static bool go_back(struct setting setting, enum level end, struct problem *problem)
{
    enum level level = level_before(setting, end);
    if (level == LEVEL_COUNT)
        return boot(setting, problem);
    rewind_to(stage.marks[level]);
    stage.reached = end;
    return true;
}

static uint64_t key_of(struct setting setting, bool learns, enum level level)
{
    uint64_t key = level == LEVEL_START    ? origin_mix(setting.start.place, setting.start.occurrence)
                   : level == LEVEL_WARM   ? stage.warm_edition
                   : level == LEVEL_PROBES ? points_key(setting, learns) + warm_start_knows_heat(setting)
                                           : 0;
    return origin_mix(key, level);
}

/* Warming goes on from where an earlier edition had left off. */
static void follow_earlier_warming(uint64_t from)
{
    for (uint32_t edition = stage.warm_edition; edition-- > 0;)
        if (shelf_follow(from, origin_mix(edition, LEVEL_WARM)))
            return;
}

static bool set_level(struct setting setting, bool learns, enum level level, struct problem *problem)
{
    enum level previous = level_before(setting, level);
    bool has_shelf = previous != LEVEL_COUNT && !stage_variations(setting);
    uint64_t from = has_shelf ? stage.states[previous] : 0, key = key_of(setting, learns, level);
    stage.cost += MARK_COST;
    if (level == LEVEL_PROBES)
        points_assume(setting, learns);
    if (has_shelf && (stage.states[level] = shelf_follow(from, key))) {
        stage.cost += COPYING_COST_PER_CLASS * class_event_counts().loaded;
        stage.marks[level] = rewind_mark();
        return true;
    }
    if (has_shelf && level == LEVEL_WARM)
        follow_earlier_warming(from);
    uint64_t before = machine_tick();
    bool has_climbed = climb(setting, learns, level, problem);
    stage.cost += APPROACH_FACTOR * (machine_tick() - before) + (level >= LEVEL_START ? stage_selecting_cost() : 0);
    if (!has_climbed)
        return false;
    if (level < LEVEL_WARM)
        warmup_translate();
    if (level == LEVEL_WARM)
        warm_start_forget_heat();
    if (level == LEVEL_GATE)
        stage.gate_ticks = machine_tick();
    stage.marks[level] = rewind_mark();
    stage.states[level] = has_shelf ? shelf_put(from, key) : shelf_new_state();
    return true;
}

/* Sets the levels below `end`. */
static bool reach(struct setting setting, bool learns, enum level end, struct problem *problem)
{
    if (!go_back(setting, MIN(MIN(stage.reached, first_difference(setting, learns)), end), problem))
        return false;
    stage.setting = setting;
    stage.learns = learns;
    for (enum level level = stage.reached; level < end; stage.reached = ++level)
        if (has_level(setting, level) && !set_level(setting, learns, level, problem))
            return false;
    return true;
}

bool stage_reach_gate(struct problem *problem)
{
    return reach((struct setting){.boot_seed = stage.plain_boot_seed}, false, LEVEL_EARLY, problem);
}

bool stage_set(struct setting setting, bool learns, struct problem *problem)
{
    return reach(setting, learns || trial_rules.watches_races, LEVEL_COUNT, problem);
}

void stage_invalidate_probes(void)
{
    stage.reached = MIN(stage.reached, LEVEL_PROBES);
}

void stage_review_warmth(void)
{
    if (warm_start_waste() < SELECTIONS_PER_WARMING * stage_selecting_cost())
        return;
    warm_start_publish();
    stage.warm_edition++;
    stage.reached = MIN(stage.reached, LEVEL_WARM);
}

uint64_t stage_selecting_cost(void)
{
    return SELECTING_COST_PER_CLASS * class_event_counts().loaded;
}

uint64_t stage_cost(void)
{
    return stage.cost;
}

uint64_t stage_gate_ticks(void)
{
    return stage.gate_ticks;
}
