/* From the command line to a system's hunt, and each node's launch. */
#include "cli/hunt/system_hunt.h"

#include "analysis/heap/names.h"
#include "analysis/system/stored_faults.h"
#include "analysis/system/system_story.h"
#include "base/buffer_items.h"
#include "base/waiting.h"
#include "cli/hunt/hunt_options.h"
#include "cli/hunt/hunted_recording.h"
#include "cli/hunt/slurm_hunt.h"
#include "cli/hunt/system_file.h"
#include "cli/java/launching.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "replay/worlds/live/live.h"
#include "vm/gc/statistics.h"
#include "vm/launch/options.h"

#include <ctype.h>
#include <libgen.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define SYSTEM_FLAGS                                                                                                 \
    (FLAG(system) | FLAG(faults) | FLAG(name) | FLAG(trials) | FLAG(hunt_time) | FLAG(hunt_jobs) | FLAG(hunt_seed) | \
     FLAG(fail_on) | FLAG(fail_on_throw) | FLAG(max_ticks) | FLAG(boot_seed) | FLAG(gc) | FLAG(heap) | FLAG(json) |  \
     FLAG(store) | FLAG(slurm) | FLAG(sbatch) | FLAG(ship) | FLAG(sweep_listen) | FLAG(rerun))

enum { SECONDS_A_DAY = 86400, LONGEST_STEM = 40 };

static struct invocation given;
static const struct hunt_options *hunting;

bool system_hunt_is_meant(const struct invocation *invocation)
{
    return invocation->flags[FLAG_system] || invocation->flags[FLAG_faults];
}

static struct world *prepare(const struct system_node *node, const char *option, struct machine_launch *launch)
{
    static struct java_arguments arguments;
    BUFFER_EACH (char *, variable, &node->variables)
        putenv(*variable);
    if (java_arguments_prepare(&arguments, node->command, node->command_length))
        _exit(EXIT_REPRISE_FAILED);
    launching_insert_gc_options(&given, &arguments);
    if (option)
        java_arguments_insert(&arguments, option);
    launching_mask_keys(node->command, node->command_length, &arguments);
    struct problem problem;
    struct world *host = live_world_create(arguments.java_home, problem.text, sizeof problem.text);
    if (!host) {
        say("%s", problem.text);
        _exit(EXIT_REPRISE_FAILED);
    }
    *launch = (struct machine_launch){arguments.items,
                                      arguments.count,
                                      flag_number(&given, FLAG_boot_seed, 0),
                                      0,
                                      .revision = MACHINE_REVISION,
                                      .gc_revision = GC_REVISION};
    return host;
}

static void check_flags(const struct invocation *invocation)
{
    const char *mode = invocation->flags[FLAG_system] ? "--system" : "--faults";
    if (invocation->flags[FLAG_rerun] && !hunted_recording_system_plan())
        fail("%s goes with --rerun only for a find that was made with it", mode);
    if (!invocation->flags[FLAG_system] && !invocation->operand_count)
        fail("a find of --faults needs the program's arguments again, as in: reprise hunt --rerun last -cp classes "
             "Main");
    for (const struct given_flag *each = invocation->given; each < invocation->given + invocation->given_count; each++)
        if (!(SYSTEM_FLAGS >> each->flag & 1))
            fail("%s does not go with %s", flag_info[each->flag].spelling, mode);
    if (invocation->flags[FLAG_slurm] && (invocation->flags[FLAG_name] || !invocation->flags[FLAG_system]))
        fail("--slurm does not go with %s", invocation->flags[FLAG_name]
                                                ? "--name for a system, since each task names its own group"
                                                : "--faults for one JVM");
    if (invocation->flags[FLAG_system] && invocation->operand_count)
        fail("--system takes each node's arguments from its file, so it does not expect \"%s\"",
             invocation->operands[0]);
}

static void describe_system(struct system_file *file)
{
    struct system *system = &file->system;
    if (given.flags[FLAG_system]) {
        system_file_read(given.flags[FLAG_system], file);
    } else {
        *system = system_file_defaults();
        system->nodes[system->count++] =
            (struct system_node){"program", given.operands, given.operand_count, .is_driver = true};
    }
    if (given.flags[FLAG_faults])
        system->faults = system_file_faults(given.flags[FLAG_faults], "--faults");
    if (system->count == 1 && system->faults && !(system->faults &= FAULTS_OF_ONE_JVM))
        fail("those faults need several nodes; one JVM can have delay, reset, stall, skew, disk-full and io-error");
    given.flags[FLAG_fail_on] = given.flags[FLAG_fail_on] ?: file->fail_on;
    given.flags[FLAG_fail_on_throw] = given.flags[FLAG_fail_on_throw] ?: file->fail_on_throw;
}

/* A mistake about the store should not cost a long search. */
static char *name_group(const struct system *system)
{
    uint32_t suffix = 0;
    char *path = names_format("%s", given.flags[FLAG_system] ?: "faults"), *stem = basename(path);
    size_t length = 0;
    while (length < LONGEST_STEM && (isalnum((unsigned char)stem[length]) || (length && stem[length] == '-')))
        length++;
    getrandom(&suffix, sizeof suffix, 0);
    char *group = given.flags[FLAG_name]
                      ? names_format("%s", given.flags[FLAG_name])
                      : names_format("%.*s-%08x", (int)(length ?: LONGEST_STEM), length ? stem : "system", suffix);
    free(path);
    for (uint32_t i = 0; i < system->count; i++) {
        struct problem problem;
        char *name = names_format("%s-%s-1", group, system->nodes[i].name);
        if (!store_check_new_name(operand_store(&given), name, &problem))
            fail("%s", problem.text);
        free(name);
    }
    return group;
}

static void show_progress(double seconds, uint64_t trials)
{
    hunting->show_progress(seconds, &(struct hunt_counts){.trials = trials});
}

/* The working directory is the file's folder by now. */
static json_t *rules_of_hunt(void)
{
    json_t *rules = json_array();
    struct word_list words = {0};
    hunt_options_add_given(&words, &given, HUNT_RULE_FLAGS | FLAG(faults));
    char *folder = given.flags[FLAG_system] ? getcwd(NULL, 0) : NULL;
    if (folder) {
        const char *slash = strrchr(given.flags[FLAG_system], '/');
        word_list_insert(&words, words.count, "--system=%s/%s", folder, slash ? slash + 1 : given.flags[FLAG_system]);
    }
    for (size_t i = 0; i < words.count; i++)
        json_array_append_new(rules, printable_json(words.items[i]));
    free(folder);
    word_list_free(&words);
    return rules;
}

static json_t *hunt_here(struct system *system)
{
    static struct system_hunt hunt;
    static struct fault_plan rerun;
    system->fail_on_throw = hunting->rules.fail_on_throw;
    system->is_failing_line = hunting->rules.is_failing_line;
    system->max_ticks = hunting->rules.max_ticks;
    /* Noon, so that a seed gives one result all day. */
    system->wall_nanos = (time(NULL) / SECONDS_A_DAY * SECONDS_A_DAY + SECONDS_A_DAY / 2) * 1000000000;
    system->prepare = prepare;
    const json_t *stored = hunted_recording_system_plan();
    if (stored && !stored_faults_read(stored, system, &rerun))
        fail("\"%s\" cannot be rerun: the system no longer has the same nodes in the same order",
             given.flags[FLAG_rerun]);
    char *group = name_group(system);

    hunt = (struct system_hunt){system,          hunting->store,   hunting->seed,
                                hunting->trials, hunting->seconds, hunting->jobs,
                                show_progress,   rules_of_hunt(),  .rerun = stored ? &rerun : NULL};
    struct problem problem;
    waiting_catch_signals();
    bool has_searched = system_search(&hunt, &problem);
    progress_end();
    json_t *report = has_searched ? system_story_report(&hunt, group, &problem) : NULL;
    fleet_free(&hunt.fleet);
    free(group);
    if (!report)
        fail("%s", problem.text);
    return report;
}

/* A launch of nothing but the JDK has that shipped, and the working directory, which is the file's folder. */
static json_t *hunt_on_cluster(const struct system *system)
{
    static struct java_arguments arguments;
    static const char *jdk;
    if (java_arguments_prepare(&arguments, system->nodes->command, system->nodes->command_length))
        exit(EXIT_REPRISE_FAILED);
    jdk = names_format(OPTION_IMPLIED "-Djava.home=%s", arguments.java_home);
    struct hunt_options shipped = *hunting;
    shipped.stage.launch = (struct machine_launch){&jdk, .argument_count = 1};
    for (struct given_flag *each = given.given; each < given.given + given.given_count; each++)
        if (each->flag == FLAG_system && strrchr(each->value, '/'))
            each->value = strrchr(each->value, '/') + 1;
    return slurm_hunt_system(&given, &shipped);
}

int system_hunt_run(const struct invocation *invocation)
{
    static struct system_file file;
    check_flags(invocation);
    given = *invocation;
    launching_guard_keys(invocation);
    describe_system(&file);
    hunting = hunt_options_check(&given);
    json_t *report = given.flags[FLAG_slurm] ? hunt_on_cluster(&file.system) : hunt_here(&file.system);
    bool is_found = json_is_true(json_object_get(report, "found"));
    if (invocation->flags[FLAG_json]) {
        output_json(report);
    } else {
        system_story_print(stdout, report);
        json_decref(report);
    }
    /* A hunt that was cut off must not look like a clean one. */
    if (!is_found)
        waiting_pass_signal_on();
    return is_found;
}
