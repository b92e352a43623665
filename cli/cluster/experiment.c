/* An option and a line of an experiment file say the same things, so each key has one function for both. */
#include "cli/cluster/experiment.h"

#include "base/buffer_items.h"
#include "base/host_clock.h"
#include "base/lines.h"
#include "cli/cluster/goal_syntax.h"
#include "cli/cluster/measuring.h"
#include "cli/java/jdk_search.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "cluster/sweep/cells.h"
#include "cluster/sweep/java_flags.h"
#include "replay/gc/gc_policy.h"
#include "replay/snapshots/snapshot.h"
#include "store/sweeps.h"
#include "vm/gc/flags.h"
#include "vm/gc/statistics.h"
#include "vm/launch/option_syntax.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { POLICY_BYTES_LIMIT = 4 << 20, FACTOR_LIMIT = 10000, DEFAULT_TIMEOUT_SECONDS = 3600 };
enum { DEFAULT_ROUNDS = 6, ROUND_LIMIT = 100, DEFAULT_SEARCH = 200 };

static const char default_heaps[] = "1.25x,1.5x,2x,3x,4x,6x";

struct definition {
    const struct invocation *invocation;
    Sweep sweep;
    Experiment experiment;
    uint32_t rounds;
    const char *window;        /* or NULL */
    const char *file;          /* or NULL */
    char place[PATH_MAX + 32]; /* of the words that are being read, for messages */
};

static _Noreturn __attribute__((format(printf, 2, 3))) void refuse(const struct definition *definition,
                                                                   const char *format, ...)
{
    struct problem problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    fail("%s%s", definition->place, problem.text);
}

static __attribute__((format(printf, 1, 2))) char *new_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return problem_require_memory(length < 0 ? NULL : text);
}

static void *new_copy(const void *original, size_t size)
{
    return memcpy(problem_require_memory(malloc(size)), original, size);
}

/* Adds to a repeated field of a message. */
#define APPEND(message, field, item)                                                                       \
    ((message)->field =                                                                                    \
         problem_require_memory(reallocarray((message)->field, (message)->n_##field + 1, sizeof(void *))), \
     (message)->field[(message)->n_##field++] = (item))

static void take_list(struct definition *definition, char *list, const char *separators,
                      void (*take)(struct definition *definition, char *item))
{
    bool is_empty = true;
    for (char *item; (item = strsep(&list, separators));)
        if (*(item = lines_trim(item))) {
            take(definition, item);
            is_empty = false;
        }
    if (is_empty)
        refuse(definition, "a value is missing");
}

static char *recorded_gc_flags(const Launch *launch);

static void take_recording(struct definition *definition, char *reference)
{
    struct store *store = operand_store(definition->invocation);
    struct recording_key key;
    struct recording recording = {0};
    struct problem problem;
    if (!store_find(store, reference, &key, &problem) || !store_load(store, &key, &recording, &problem))
        refuse(definition, "%s", problem.text);
    if (recording.summary->state != SUMMARY__STATE__complete && store_is_writing(store, &key))
        refuse(definition, "recording \"%s\" is still being made", recording.summary->name);
    Experiment *experiment = &definition->experiment;
    bool is_new = true;
    for (size_t i = 0; i < experiment->n_subjects; i++)
        is_new &= memcmp(experiment->subjects[i]->id.data, key.id, sizeof key.id) != 0;
    if (is_new) {
        Experiment__Subject subject = EXPERIMENT__SUBJECT__INIT;
        subject.id = (ProtobufCBinaryData){sizeof key.id, new_copy(key.id, sizeof key.id)};
        subject.name = new_text("%s", recording.summary->name);
        subject.chunks = recording.summary->chunks;
        subject.gc_flags = recorded_gc_flags(recording.launch);
        subject.has_jdk = true;
        subject.jdk =
            strtoul(jdk_of_launch(recording.launch->arguments, recording.launch->n_arguments).version, NULL, 10);
        APPEND(experiment, subjects, new_copy(&subject, sizeof subject));
    }
    recording_free(&recording);
}

static bool is_among(const char *text, char *const *texts, size_t count)
{
    while (count && strcmp(texts[count - 1], text) != 0)
        count--;
    return count > 0;
}

static void add_collector(Experiment *experiment, const char *name)
{
    if (!is_among(name, experiment->collectors, experiment->n_collectors))
        APPEND(experiment, collectors, (char *)name);
}

static void take_collector(struct definition *definition, char *name)
{
    LOCAL_BUFFER(known);
    bool wants_all = strcasecmp(name, "all") == 0, found = wants_all;
    const char *each;
    for (size_t i = 0; (each = heap_collector_name(i)); i++) {
        if (wants_all || strcasecmp(name, each) == 0) {
            add_collector(&definition->experiment, each);
            found = true;
        }
        buffer_append(&known, each, strlen(each));
        buffer_append(&known, ", ", 2);
    }
    if (!found)
        refuse(definition, "there is no collector \"%s\"; there are %.*sand \"all\"", name, (int)known.length,
               known.data);
}

static void take_heap(struct definition *definition, char *size)
{
    Experiment__Heap heap = EXPERIMENT__HEAP__INIT;
    char *rest;
    double factor = strtod(size, &rest);
    if (strcasecmp(rest, "x") == 0 && factor > 0 && factor <= FACTOR_LIMIT) {
        heap.size_case = EXPERIMENT__HEAP__SIZE_FACTOR;
        heap.factor = factor;
    } else if (flags_parse_size(size, &heap.bytes) && heap.bytes >= HEAP_STEP_BYTES && heap.bytes <= HEAP_LIMIT_BYTES) {
        heap.size_case = EXPERIMENT__HEAP__SIZE_BYTES;
    } else {
        refuse(definition,
               "\"%s\" is no heap; one is a size from 2m to %lug, or a multiple of the smallest such as 1.5x", size,
               HEAP_LIMIT_BYTES >> 30);
    }
    Experiment *experiment = &definition->experiment;
    for (size_t i = 0; i < experiment->n_heaps; i++)
        if (experiment->heaps[i]->size_case == heap.size_case && experiment->heaps[i]->bytes == heap.bytes)
            return;
    APPEND(experiment, heaps, new_copy(&heap, sizeof heap));
}

#define NUMBER_FLAG(field, name, ...) {name, "-XX:" name "="},
#define SWITCH_FLAG(field, name, ...) {name, NULL},
static const struct gc_flag {
    const char *name;
    const char *prefix; /* of its option; NULL for a switch */
} known_flags[] = {GC_NUMBER_FLAGS(NUMBER_FLAG) GC_WORD_FLAGS(NUMBER_FLAG) GC_SWITCH_FLAGS(SWITCH_FLAG){"Xmn", "-Xmn"},
                   {"Xms", "-Xms"}};

static const struct gc_flag *find_gc_flag(const struct definition *definition, const char *name)
{
    name += *name == '-';
    name += strncasecmp(name, "XX:", 3) == 0 ? 3 : 0;
    if (strcasecmp(name, "MaxHeapSize") == 0 || strcasecmp(name, "Xmx") == 0)
        refuse(definition, "the heap's size is not set as a flag; give it as the sweep's heap");
    struct spelling_match nearest = {.word = name};
    for (const struct gc_flag *flag = known_flags; flag < known_flags + sizeof known_flags / sizeof *flag; flag++) {
        if (strcasecmp(flag->name, name) == 0)
            return flag;
        spelling_offer(&nearest, flag->name);
    }
    if (nearest.best)
        refuse(definition, "there is no GC flag \"%s\"; did you mean %s?", name, nearest.best);
    refuse(definition, "there is no GC flag \"%s\"; docs/gc.md lists them", name);
}

static char *option_for(const struct definition *definition, const struct gc_flag *flag, const char *value)
{
    if (!flag->prefix) {
        bool is_on = strcasecmp(value, "true") == 0;
        if (!is_on && strcasecmp(value, "false") != 0)
            refuse(definition, "%s is true or false, not \"%s\"", flag->name, value);
        return new_text("-XX:%c%s", is_on ? '+' : '-', flag->name);
    }
    /* This process never creates a machine, so the heap's own parser can be the judge. */
    char *option = new_text("%s%s", flag->prefix, value);
    LOCAL_TEXT(error);
    heap_take_option(option, &error);
    if (error.length)
        refuse(definition, "%s", text_chars(&error));
    return option;
}

static bool is_option_of(const struct gc_flag *flag, const char *option)
{
    return flag->prefix ? strncmp(option, flag->prefix, strlen(flag->prefix)) == 0
                        : strcmp(option + strlen("-XX:+"), flag->name) == 0;
}

static char *recorded_gc_flags(const Launch *launch)
{
    struct buffer text = {0};
    size_t end = option_find_end((const char *const *)launch->arguments, launch->n_arguments);
    for (char *const *word = launch->arguments; word < launch->arguments + end; word++)
        for (const struct gc_flag *flag = known_flags; flag < known_flags + sizeof known_flags / sizeof *flag; flag++)
            if (option_after(*word, "-X") && strlen(*word) > strlen("-XX:") && !java_flags_sizes_heap(*word) &&
                is_option_of(flag, *word)) {
                buffer_append(&text, " ", text.length > 0);
                buffer_append(&text, *word, strlen(*word));
            }
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

static void take_setting(struct definition *definition, char *values)
{
    Experiment *experiment = &definition->experiment;
    const char *name = lines_trim(strsep(&values, "="));
    if (!values)
        refuse(definition, "a flag is set as FLAG=VALUE,VALUE; for example NewRatio=1,2,4");
    const struct gc_flag *flag = find_gc_flag(definition, name);
    for (size_t i = 0; i < experiment->n_settings; i++)
        if (is_option_of(flag, experiment->settings[i]->options[0]))
            refuse(definition, "%s is set twice; give all its values at once", flag->name);
    if (experiment->n_settings == SETTING_LIMIT)
        refuse(definition, "a sweep may set %d flags", SETTING_LIMIT);

    Experiment__Setting setting = EXPERIMENT__SETTING__INIT;
    for (char *value; (value = strsep(&values, ", \t"));) {
        char *option = *value ? option_for(definition, flag, value) : NULL;
        if (option && !is_among(option, setting.options, setting.n_options))
            APPEND(&setting, options, option);
        else
            free(option);
    }
    if (!setting.n_options)
        refuse(definition, "%s has no value", flag->name);
    APPEND(experiment, settings, new_copy(&setting, sizeof setting));
}

/* A path in a file is relative to that file. */
static void find_path(const struct definition *definition, const char *name, char path[PATH_MAX])
{
    const char *slash = definition->file && *name != '/' ? strrchr(definition->file, '/') : NULL;
    snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - definition->file) : 0, slash ? definition->file : "",
             name);
}

static void take_costs(struct definition *definition, char *name)
{
    char path[PATH_MAX];
    find_path(definition, name, path);
    struct lines lines;
    struct problem problem;
    if (!lines_open(&lines, path, &problem))
        refuse(definition, "%s", problem.text);
    for (char *line; (line = lines_next(&lines));) {
        LOCAL_TEXT(error);
        if (strncmp(line, "-XX:Cost=", strlen("-XX:Cost=")) != 0)
            refuse(definition, "%s:%zu: a line is -XX:Cost=NAME:NANOSECONDS, as --fit writes it", path, lines.number);
        heap_take_option(line, &error);
        if (error.length || definition->experiment.n_costs == WORK_KINDS)
            refuse(definition, "%s:%zu: %s", path, lines.number,
                   error.length ? text_chars(&error) : "a price is given twice");
        APPEND(&definition->experiment, costs, new_text("%s", line));
    }
    if (!lines_close(&lines, &problem))
        refuse(definition, "%s", problem.text);
    if (!definition->experiment.n_costs)
        refuse(definition, "%s has no price", path);
}

static ProtobufCBinaryData read_policy(const struct definition *definition, const char *name)
{
    char path[PATH_MAX];
    find_path(definition, name, path);
    struct problem problem;
    if (!gc_policy_load(path, &problem))
        refuse(definition, "%s", problem.text);
    struct buffer code = {0};
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) < 0)
        refuse(definition, "cannot read the policy %s: %s", path, strerror(errno));
    if (status.st_size > POLICY_BYTES_LIMIT)
        refuse(definition, "the policy %s is over the limit of 4 MiB", path);
    if (!descriptor_read_all(descriptor, buffer_extend(&code, status.st_size), status.st_size))
        refuse(definition, "cannot read the policy %s: %s", path, strerror(errno));
    close(descriptor);
    return (ProtobufCBinaryData){code.length, code.data};
}

static void take_policy(struct definition *definition, char *name)
{
    Experiment *experiment = &definition->experiment;
    Experiment__Policy policy = EXPERIMENT__POLICY__INIT;
    if (strcasecmp(name, "none") != 0)
        policy.code = read_policy(definition, name);
    struct blob_id hash = blob_id_of((struct span){policy.code.data, policy.code.len});
    for (size_t i = 0; i < experiment->n_policies; i++)
        if (memcmp(experiment->policies[i]->hash.data, &hash, sizeof hash) == 0) {
            free(policy.code.data);
            return;
        }
    policy.name = new_text("%s", name);
    policy.hash = (ProtobufCBinaryData){sizeof hash, new_copy(&hash, sizeof hash)};
    APPEND(experiment, policies, new_copy(&policy, sizeof policy));
}

static uint32_t parse_count(const struct definition *definition, const char *text)
{
    char *rest;
    unsigned long count = strtoul(text, &rest, 10);
    if (!isdigit((unsigned char)*text) || *rest || count < 1 || count > INT32_MAX)
        refuse(definition, "\"%s\" is not a whole number from 1 to 2^31-1", text);
    return count;
}

static void take_repeat(struct definition *definition, char *count)
{
    definition->experiment.repeat = parse_count(definition, count);
}

static void take_timeout(struct definition *definition, char *seconds)
{
    definition->experiment.timeout_seconds = parse_count(definition, seconds);
}

static void take_goal(struct definition *definition, char *goal)
{
    struct problem problem;
    if (!goal_parse(goal, &definition->experiment, &problem))
        refuse(definition, "%s", problem.text);
}

static void take_rounds(struct definition *definition, char *count)
{
    definition->rounds = strcmp(count, "0") == 0 ? 0 : parse_count(definition, count);
    if (definition->rounds > ROUND_LIMIT)
        refuse(definition, "there may be from 0 to %d rounds", ROUND_LIMIT);
}

static void take_search(struct definition *definition, char *count)
{
    definition->experiment.search = parse_count(definition, count);
}

static void take_window(struct definition *definition, char *window)
{
    definition->window = new_text("%s", window);
}

/* In ticks, so that a node needs no time zone. */
static void place_window(const struct definition *definition, Experiment__Subject *subject)
{
    struct store *store = operand_store(definition->invocation);
    struct recording_key key;
    struct recording recording = {0};
    struct tick_window window;
    struct problem problem;
    if (!store_find(store, cells_recording_id(subject).text, &key, &problem) ||
        !store_load(store, &key, &recording, &problem) ||
        !measuring_window(definition->window, store, &recording, &window, &problem))
        fail("%s", problem.text);
    subject->window =
        window.to == REPLAY_TO_THE_END ? new_text("%lu", window.from) : new_text("%lu..%lu", window.from, window.to);
    recording_free(&recording);
}

static void take_name(struct definition *definition, char *name)
{
    definition->sweep.name = new_text("%s", name);
}

static const struct key {
    const char *name;
    enum flag flag;         /* the option that says the same */
    const char *separators; /* of the items of its list; "" if it is no list */
    void (*take)(struct definition *definition, char *item);
} keys[] = {
    {"recordings", FLAG_COUNT, ",", take_recording},
    {"gc", FLAG_collectors, ", \t", take_collector},
    {"heap", FLAG_heaps, ", \t", take_heap},
    {"set", FLAG_set, "", take_setting},
    {"policy", FLAG_policies, ",", take_policy},
    {"repeat", FLAG_repeat, "", take_repeat},
    {"timeout", FLAG_cell_timeout, "", take_timeout},
    {"goal", FLAG_goal, "", take_goal},
    {"name", FLAG_sweep_name, "", take_name},
    {"window", FLAG_window, "", take_window},
    {"rounds", FLAG_rounds, "", take_rounds},
    {"search", FLAG_search, "", take_search},
    {"costs", FLAG_costs, "", take_costs},
};
static const struct key *const keys_end = keys + sizeof keys / sizeof *keys;

static void take_options(struct definition *definition, enum flag only)
{
    const struct invocation *invocation = definition->invocation;
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++)
        for (const struct key *key = keys; key < keys_end; key++)
            if (key->flag == given->flag && (only == FLAG_COUNT || only == key->flag)) {
                snprintf(definition->place, sizeof definition->place, "%s: ", flag_info[key->flag].spelling);
                char *value = new_text("%s", given->value);
                take_list(definition, value, key->separators, key->take);
                free(value);
            }
    *definition->place = '\0';
}

static void take_line(struct definition *definition, char *line)
{
    size_t length = strcspn(line, " \t=:");
    char *value = line + length + strspn(line + length, " \t");
    value += *value == '=' || *value == ':';
    line[length] = '\0';
    for (const struct key *key = keys; key < keys_end; key++)
        if (strcasecmp(key->name, line) == 0) {
            /* An option overrides the file. */
            if (key->flag == FLAG_COUNT || !definition->invocation->flags[key->flag])
                take_list(definition, value, key->separators, key->take);
            return;
        }
    refuse(definition,
           "\"%.80s\" is no key; a line is KEY = VALUE, and the keys are recordings, gc, heap, set, policy, repeat, "
           "timeout, goal, window, rounds, search, costs and name",
           line);
}

static void take_file(struct definition *definition, const char *path)
{
    struct lines lines;
    struct problem problem;
    if (!lines_open(&lines, path, &problem))
        fail("%s", problem.text);
    definition->file = path;
    for (char *line; (line = lines_next(&lines));) {
        snprintf(definition->place, sizeof definition->place, "%s:%zu: ", path, lines.number);
        take_line(definition, line);
    }
    if (!lines_close(&lines, &problem))
        fail("%s", problem.text);
    if (!definition->experiment.n_subjects)
        fail("%s names no recording; it needs a line such as: recordings = first, second", path);
    const char *stem = basename(path);
    if (!definition->sweep.name && *stem != '.')
        definition->sweep.name = new_text("%.*s", (int)strcspn(stem, "."), stem);
}

static bool names_a_file(const struct invocation *invocation)
{
    struct recording_key key;
    struct problem problem;
    const char *operand = invocation->operands[0];
    return invocation->operand_count == 1 && !store_find(operand_store(invocation), operand, &key, &problem) &&
           (access(operand, F_OK) == 0 || strchr(operand, '/'));
}

static void fill_in_defaults(struct definition *definition)
{
    Experiment *experiment = &definition->experiment;
    bool has_collectors = experiment->n_collectors > 0;
    for (size_t i = 0; !has_collectors && heap_collector_name(i); i++)
        if (strcmp(heap_collector_name(i), "epsilon") != 0)
            add_collector(experiment, heap_collector_name(i));
    if (!experiment->n_heaps)
        take_list(definition, strdupa(default_heaps), ",", take_heap);
    if (!experiment->n_policies)
        take_policy(definition, "none");
    for (size_t i = 0; definition->window && i < experiment->n_subjects; i++)
        place_window(definition, experiment->subjects[i]);
    const char *const *flags = definition->invocation->flags;
    bool is_here = !flags[FLAG_slurm] && !flags[FLAG_server];
    if (!experiment->search && is_here && cells_count_combinations(experiment) > CELL_LIMIT &&
        cells_count_combinations(experiment) / experiment->repeat / (double)experiment->n_subjects > DEFAULT_SEARCH)
        experiment->search = DEFAULT_SEARCH;
    experiment->has_search = experiment->search > 0;
    if (experiment->search && !is_here)
        fail("a search chooses each step from the last, so it runs on this computer, without --slurm or --server");
    if (!definition->sweep.name)
        definition->sweep.name = new_text("sweep-%.8s", sweep_id_of(experiment).text);
}

struct sweep_plan experiment_define(const struct invocation *invocation)
{
    static struct definition definition = {
        .sweep = SWEEP__INIT, .experiment = EXPERIMENT__INIT, .rounds = DEFAULT_ROUNDS};
    Experiment *experiment = definition.sweep.experiment = &definition.experiment;
    definition.invocation = invocation;
    definition.sweep.started_millis = host_clock_millis(CLOCK_REALTIME);
    experiment->build = snapshot_build();
    experiment->repeat = 1;
    experiment->has_with_limits = experiment->with_limits = true;
    experiment->timeout_seconds = DEFAULT_TIMEOUT_SECONDS;

    take_options(&definition, FLAG_COUNT);
    if (names_a_file(invocation))
        take_file(&definition, invocation->operands[0]);
    for (size_t i = 0; !definition.file && i < invocation->operand_count; i++)
        take_recording(&definition, invocation->operands[i]);
    fill_in_defaults(&definition);
    struct problem problem;
    if (!cells_check(experiment, &problem))
        fail("%s", problem.text);
    return (struct sweep_plan){&definition.sweep, definition.rounds};
}

struct goal experiment_goal(const struct invocation *invocation, const Experiment *experiment)
{
    struct definition definition = {.invocation = invocation, .experiment = *experiment};
    take_options(&definition, FLAG_goal);
    return ranking_goal_of(&definition.experiment);
}
