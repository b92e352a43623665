/* Reads the flags of a hunt, and supplies its pattern and its progress bar. */
#include "cli/hunt/hunt_options.h"

#include "analysis/hunt/junit.h"
#include "cli/hunt/hunt_arguments.h"
#include "cli/hunt/hunted_recording.h"
#include "cli/hunt/shared_input.h"
#include "cli/java/launching.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "cluster/node.h"
#include "replay/worlds/live/live.h"
#include "vm/gc/statistics.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <inttypes.h>
#include <math.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    DEFAULT_SECONDS = 60,
    DEFAULT_SHORT_TIMEOUT_MILLIS = 100,
    DEFAULT_SLEEP_MILLIS = 1000,
    FIRST_REPORT_SECONDS = 5,
    MOST_SECONDS_BETWEEN_REPORTS = 30,
    LONGEST_SHORT_TIMEOUT_MILLIS = 3600000,
    MOST_JOBS = 1024
};

static const unsigned ORDER_OF_TESTS = 1U << VARIATION_COUNT, ORDER_OF_CLASSES = ORDER_OF_TESTS << 1;

static struct hunt_options hunting;

static struct {
    pcre2_code *code;
    pcre2_match_data *match;
} failing_line;

static bool is_failing_line(const char *line, size_t length)
{
    length -= length && line[length - 1] == '\r';
    return pcre2_match(failing_line.code, (PCRE2_SPTR)line, length, 0, 0, failing_line.match, NULL) >= 0;
}

static void compile_pattern(const char *pattern)
{
    int error;
    size_t offset;
    failing_line.code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_MATCH_INVALID_UTF, &error, &offset, NULL);
    if (!failing_line.code) {
        PCRE2_UCHAR reason[128];
        pcre2_get_error_message(error, reason, sizeof reason);
        fail("--fail-on needs a regular expression; \"%s\" is none: %s", pattern, reason);
    }
    failing_line.match = problem_require_memory(pcre2_match_data_create(1, NULL));
}

static unsigned variation_called(const char *word, size_t length)
{
    LOCAL_BUFFER(known);
    for (size_t i = 0; i < VARIATION_COUNT; i++) {
        const char *spelling = variation_info[i].spelling;
        if (strlen(spelling) == length && strncmp(spelling, word, length) == 0)
            return 1U << i;
        buffer_append(&known, spelling, strlen(spelling));
        buffer_append(&known, ", ", 2);
    }
    if (length == strlen("order") && strncmp(word, "order", length) == 0)
        return ORDER_OF_TESTS;
    if (length == strlen("class-order") && strncmp(word, "class-order", length) == 0)
        return ORDER_OF_CLASSES;
    if (length != strlen("all") || strncmp(word, "all", length) != 0)
        fail("--without knows no \"%.*s\"; it takes %.*sorder, class-order or all", (int)length, word,
             (int)known.length, known.data);
    return ~0U;
}

static unsigned chosen_variations(const struct invocation *invocation)
{
    unsigned variations = ORDER_OF_TESTS | ORDER_OF_CLASSES | ((1U << VARIATION_COUNT) - 1);
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++)
        for (const char *word = given->value, *end; given->flag == FLAG_without && *word; word = end + (*end == ',')) {
            end = strchrnul(word, ',');
            variations &= ~variation_called(word, (size_t)(end - word));
        }
    return variations;
}

static uint64_t number_within(const struct invocation *invocation, enum flag flag, uint64_t if_absent, uint64_t most)
{
    uint64_t number = flag_number(invocation, flag, if_absent);
    if (invocation->flags[flag] && !number)
        fail("%s must be at least 1", flag_info[flag].spelling);
    if (invocation->flags[flag] && number > most)
        fail("%s can be at most %lu", flag_info[flag].spelling, most);
    return number;
}

double hunt_options_seconds(const struct invocation *invocation)
{
    const char *text = invocation->flags[FLAG_hunt_time];
    if (!text)
        return invocation->flags[FLAG_trials] ? INFINITY : DEFAULT_SECONDS;
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !isfinite(seconds) || seconds <= 0)
        fail("--time needs a number of seconds above 0, not \"%s\"", text);
    return seconds;
}

/* For a log, which is all that is left of a hunt that is killed outright. */
static void report_progress(double seconds, const struct hunt_counts *counts)
{
    static double due = FIRST_REPORT_SECONDS;
    if (seconds < due)
        return;
    due = seconds + MIN(seconds, (double)MOST_SECONDS_BETWEEN_REPORTS);
    if (counts->schedules)
        say("hunting: %" PRIu64 " trials and %" PRIu64 " distinct schedules in %.0f s", counts->trials,
            counts->schedules, seconds);
    else
        say("hunting: %" PRIu64 " trials in %.0f s", counts->trials, seconds);
}

static void show_progress(double seconds, const struct hunt_counts *counts)
{
    if (!isatty(STDERR_FILENO))
        report_progress(seconds, counts);
    else if (hunting.trials != UINT64_MAX)
        progress_show(counts->trials, hunting.trials, "trials");
    else
        progress_show((uint64_t)seconds, (uint64_t)ceil(hunting.seconds), "seconds");
}

static void prepare_rules(const struct invocation *invocation)
{
    uint64_t millis =
        number_within(invocation, FLAG_short_timeout, DEFAULT_SHORT_TIMEOUT_MILLIS, LONGEST_SHORT_TIMEOUT_MILLIS);
    uint64_t sleep_millis = invocation->flags[FLAG_short_timeout] ? millis : DEFAULT_SLEEP_MILLIS;
    hunting.rules = (struct trial_rules){.variations = chosen_variations(invocation) & ~ORDER_OF_TESTS,
                                         .timeout_nanos = (int64_t)millis * 1000000,
                                         .sleep_nanos = (int64_t)sleep_millis * 1000000,
                                         .fails_on_race = invocation->flags[FLAG_fail_on_race],
                                         .max_ticks = number_within(invocation, FLAG_max_ticks, 0, INT64_MAX),
                                         .fail_on_throw = invocation->flags[FLAG_fail_on_throw]};
    if (invocation->flags[FLAG_fail_on]) {
        compile_pattern(invocation->flags[FLAG_fail_on]);
        hunting.rules.is_failing_line = is_failing_line;
    }
}

static void prepare_stage(const struct invocation *invocation)
{
    static struct java_arguments arguments;
    struct word_list words = hunt_arguments(invocation);
    hunting.command = (char *const *)words.items;
    hunting.command_length = words.count;
    if (java_arguments_prepare(&arguments, hunting.command, hunting.command_length))
        exit(EXIT_REPRISE_FAILED);
    launching_insert_gc_options(invocation, &arguments);
    launching_guard_keys(invocation);
    launching_mask_keys(hunting.command, hunting.command_length, &arguments);
    struct problem problem;
    struct world *host = live_world_create(arguments.java_home, problem.text, sizeof problem.text);
    if (!host)
        fail("%s", problem.text);
    hunting.stage.launch = (struct machine_launch){arguments.items,
                                                   arguments.count,
                                                   flag_number(invocation, FLAG_boot_seed, 0),
                                                   0,
                                                   .revision = MACHINE_REVISION,
                                                   .gc_revision = GC_REVISION};
    hunting.stage.world = (struct simulated_options){.host = host, .input = shared_input_bytes};
    shared_input_prepare();
    hunting.stage.subject = hunt_test_class(invocation);
    hunting.stage.world.extra_classes =
        hunting.stage.subject || invocation->flags[FLAG_suite] || invocation->flags[FLAG_jcstress]
            ? junit_runner_classes
            : NULL;
}

bool hunt_options_vary_order(const struct invocation *invocation)
{
    return chosen_variations(invocation) & ORDER_OF_TESTS;
}

bool hunt_options_mix_classes(const struct invocation *invocation)
{
    return chosen_variations(invocation) & ORDER_OF_CLASSES;
}

void hunt_options_add_given(struct word_list *words, const struct invocation *invocation, flag_set flags)
{
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++) {
        const struct flag_info *info = &flag_info[given->flag];
        if (flags >> given->flag & 1)
            word_list_insert(words, words->count, "%s%s%s", info->spelling, info->value ? "=" : "",
                             info->value ? given->value : "");
    }
}

static json_t *rule_flags(const struct invocation *invocation)
{
    struct word_list words = {0};
    json_t *flags = json_array();
    hunt_options_add_given(&words, invocation, HUNT_RULE_FLAGS);
    for (size_t i = 0; i < words.count; i++)
        json_array_append_new(flags, printable_json(words.items[i]));
    word_list_free(&words);
    return flags;
}

const struct hunt_options *hunt_options_check(const struct invocation *invocation)
{
    hunting.seed = launching_seed(invocation, FLAG_hunt_seed);
    hunting.trials = number_within(invocation, FLAG_trials, UINT64_MAX, INT64_MAX);
    hunting.seconds = hunt_options_seconds(invocation);
    hunting.jobs = (uint32_t)number_within(invocation, FLAG_hunt_jobs, node_describe().processors, MOST_JOBS);
    hunting.store = operand_store(invocation);
    hunting.show_progress = show_progress;
    prepare_rules(invocation);
    return &hunting;
}

const struct hunt_options *hunt_options_prepare(const struct invocation *invocation)
{
    hunt_options_check(invocation);
    hunting.start = invocation->flags[FLAG_start_at];
    hunting.rerun = hunted_recording_plan();
    hunting.rule_flags = rule_flags(invocation);
    prepare_stage(invocation);
    return &hunting;
}
