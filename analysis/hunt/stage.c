/* The marks are, from the oldest: maybe the gate, the early start, maybe the late one, and that again with probes. */
#include "analysis/hunt/stage.h"

#include "analysis/hunt/calendar.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/warmup.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "replay/snapshots/rewind.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/launch/prelink.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* In ticks that take as long. */
enum { BOOT_COST = 15000000, MARK_COST = 1000000 };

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

    struct setting booted, setting;
    bool learns, has_early, has_late, has_probes;
    size_t early, late, probed;
    bool has_gate;
    size_t gate;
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
        stage.options.subject = options->subject;
        stage.options.take_option = options->take_option;
        return;
    }
    stage.options = *options;
    stage.options.world.printed = options->world.printed ?: trial_note_output;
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
    stage.has_early = false;
    if (stage.options.take_option) {
        stage.options.take_option(option);
        return;
    }
    buffer_extend(&stage.arguments, sizeof option);
    const char **words = BUFFER_ITEMS(&stage.arguments, const char *);
    size_t count = BUFFER_COUNT(&stage.arguments, char *), place = count > 1 && option_after(words[0], OPTION_JDK);
    memmove(words + place + 1, words + place, (count - place - 1) * sizeof option);
    words[place] = option;
    stage.has_gate = false;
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

static bool is_booted_for(struct setting setting)
{
    return setting.boot_seed == stage.booted.boot_seed && setting.processors == stage.booted.processors;
}

static void pause_at_subject(struct observer *observer, const struct class_event *event)
{
    const char *subject = stage.options.subject;
    if (event->kind != CLASS_EVENT_INIT || prelink_is_running() || event->class->is_hidden ||
        !(subject ? is_or_encloses(event->name, subject) : origin_is_program(event->class)))
        return;
    observer->class_changed = NULL;
    trial_note_program_start();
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
    trial_note_output(descriptor, text, length);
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

static bool approach(struct observer observer, struct problem *problem)
{
    uint64_t start = machine_tick();
    enum machine_outcome outcome = trial_approach(&observer);
    stage.cost += machine_tick() - start;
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

static bool approach_gate(struct problem *problem)
{
    return !stage.options.gate ||
           approach((struct observer){.class_changed = pause_at_gate, .logged = keep_log}, problem);
}

static bool approach_early(struct problem *problem)
{
    if (!approach((struct observer){.class_changed = pause_at_subject, .logged = keep_log}, problem))
        return false;
    /* Otherwise whatever changes the length of a boot would change what the program reads off the clock. */
    simulated_shift_clocks(NANOS_PER_SECOND - simulated_wall_nanos() % NANOS_PER_SECOND, 0);
    return true;
}

static bool approach_late(struct problem *problem)
{
    return approach((struct observer){.thread_started = pause_at_thread}, problem);
}

const struct machine_launch *stage_start_over(struct setting setting, struct world **world, struct observer **observer)
{
    struct machine_launch *launch = &stage.options.launch;
    launch->arguments = BUFFER_ITEMS(&stage.arguments, const char *const);
    launch->argument_count = BUFFER_COUNT(&stage.arguments, char *);
    launch->boot_seed = setting.boot_seed;
    if (stage.plain_processors)
        snprintf(stage.processors_option, sizeof stage.processors_option, OPTION_IMPLIED PROCESSORS_OPTION "%u",
                 setting.processors ?: stage.plain_processors);
    stage.booted = setting;
    stage.has_gate = stage.has_early = stage.has_late = stage.has_probes = false;
    stage.cost += BOOT_COST;
    rewind_to_nothing();
    machine_attach(*world = stage.world, trial_scheduler(), *observer = stage.observer);
    if (!machine_create(launch))
        return NULL;
    simulated_begin(stage.wall_nanos, STEADY_START_NANOS);
    return launch;
}

bool stage_approach(struct setting setting, bool learns, struct problem *problem)
{
    if (!approach_gate(problem) || !approach_early(problem) || (setting.is_late && !approach_late(problem)))
        return false;
    points_select(setting, learns || trial_rules.watches_races);
    return true;
}

static size_t mark(void)
{
    stage.cost += MARK_COST;
    return rewind_mark();
}

/* Without a gate, that is a machine which has not run. */
static bool reach_gate(struct setting setting, struct problem *problem)
{
    if (stage.has_gate && is_booted_for(setting)) {
        rewind_to(stage.gate);
        stage.has_early = stage.has_late = stage.has_probes = false;
        return true;
    }
    struct world *world;
    struct observer *observer;
    if (!stage_start_over(setting, &world, &observer))
        return problem_set(problem, "%s", machine_message());
    if (!approach_gate(problem))
        return false;
    if (stage.options.gate) {
        warmup_translate();
        stage.gate = mark();
        stage.gate_ticks = machine_tick();
        stage.has_gate = true;
    }
    return true;
}

bool stage_reach_gate(struct problem *problem)
{
    return reach_gate((struct setting){.boot_seed = stage.plain_boot_seed}, problem);
}

static bool reach_early(struct setting setting, struct problem *problem)
{
    if (stage.has_early && is_booted_for(setting)) {
        rewind_to(stage.early);
        stage.has_late = false;
        return true;
    }
    if (!reach_gate(setting, problem) || !approach_early(problem))
        return false;
    warmup_translate();
    stage.early = mark();
    return stage.has_early = true;
}

static bool reach_late(struct setting setting, struct problem *problem)
{
    if (stage.has_early && stage.has_late && is_booted_for(setting)) {
        rewind_to(stage.late);
        return true;
    }
    if (!reach_early(setting, problem) || !approach_late(problem))
        return false;
    warmup_translate();
    stage.late = mark();
    return stage.has_late = true;
}

bool stage_set(struct setting setting, bool learns, struct problem *problem)
{
    const struct setting *present = &stage.setting;
    learns |= trial_rules.watches_races;
    if (stage.has_early && is_booted_for(setting) && stage.has_probes && learns == stage.learns &&
        setting.is_late == present->is_late && setting.points == present->points &&
        setting.has_weak_memory == present->has_weak_memory) {
        rewind_to(stage.probed);
        return true;
    }
    stage.has_probes = false;
    if (!(setting.is_late ? reach_late : reach_early)(setting, problem))
        return false;
    points_select(setting, learns);
    stage.setting = setting;
    stage.learns = learns;
    stage.probed = mark();
    return stage.has_probes = true;
}

void stage_invalidate_probes(void)
{
    stage.has_probes = false;
}

uint64_t stage_cost(void)
{
    return stage.cost;
}

uint64_t stage_gate_ticks(void)
{
    return stage.gate_ticks;
}
