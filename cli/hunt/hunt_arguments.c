/* A build tool starts its tests from temporary files, and only then sets the real class path and the tests' properties.
 * So --from replays the run, and takes the properties as they are when the test class is initialised. */
#include "cli/hunt/hunt_arguments.h"

#include "analysis/hunt/junit.h"
#include "analysis/origin.h"
#include "analysis/state/system_properties.h"
#include "cli/java/jdk_search.h"
#include "cli/output.h"
#include "cli/replay_query.h"
#include "cli/store_operands.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct property_watch {
    struct observer observer;
    const char *test_class; /* NULL: the properties at the start are wanted */
    json_t *at_start, *at_test;
};

const char *hunt_test_class(const struct invocation *invocation)
{
    static char *name;
    const char *test = invocation->flags[FLAG_junit];
    if (test && !name)
        name = problem_require_memory(strndup(test, strcspn(test, "#")));
    return name;
}

static void watch_class(struct observer *observer, const struct class_event *event)
{
    struct property_watch *watch = (struct property_watch *)observer;
    if (event->kind != CLASS_EVENT_INIT || watch->at_test || !origin_is_program(event->class))
        return;
    if (!watch->at_start)
        watch->at_start = system_properties_json();
    if (!watch->test_class || strcmp(event->name, watch->test_class) == 0) {
        watch->at_test = system_properties_json();
        machine_pause_at(machine_tick());
    }
}

static json_t *read_properties(struct replayer *replayer, void *context)
{
    struct property_watch *watch = context;
    replaying_run(replayer, REPLAY_TO_THE_END);
    return json_pack("{so* so}", "start", watch->at_start, "test",
                     watch->at_test ? watch->at_test : system_properties_json());
}

/* Those of the recording's options that its user or build tool gave. */
static void add_recorded_options(struct word_list *words, const Launch *launch, size_t end)
{
    for (size_t i = 0; i < end; i++) {
        const char *word = launch->arguments[i];
        if (!option_after(word, OPTION_IMPLIED) && strcmp(word, OPTION_SOURCE_FILE) != 0 && strcmp(word, "-jar") != 0)
            word_list_add(words, option_after(word, OPTION_INHERITED) ?: word);
    }
}

static void add_changed_properties(struct word_list *words, const json_t *properties)
{
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(properties, "test"), name, value)
    {
        const char *text = json_string_value(value);
        if (text && strcmp(name, "java.class.path") == 0 && *text) {
            word_list_add(words, "-cp");
            word_list_add(words, text);
        } else if (text && !json_equal(value, json_object_get(json_object_get(properties, "start"), name))) {
            word_list_insert(words, words->count, "-D%s=%s", name, text);
        }
    }
}

static void enter_directory(const json_t *properties, const char *recording)
{
    const char *directory = json_string_value(json_object_get(json_object_get(properties, "test"), "user.dir"));
    if (!directory)
        fail("recording \"%s\" ends before its program starts", recording);
    if (chdir(directory) != 0)
        fail("cannot enter %s, where \"%s\" ran: %s", directory, recording, strerror(errno));
}

/* The recorded options and classes are meant for that version. */
static void choose_jdk(const struct recording *recording)
{
    struct jdk recorded = jdk_of_launch(recording->launch->arguments, recording->launch->n_arguments);
    char *home = jdk_search_like(recorded);
    if (!home)
        fail("\"%s\" ran on JDK %s, and none of that version was found; set JAVA_HOME to one", recording->summary->name,
             recorded.version);
    setenv("JAVA_HOME", home, true);
    free(home);
}

static void add_recorded(struct word_list *words, const struct invocation *invocation, bool wants_program)
{
    struct store *store = operand_store(invocation);
    struct recording_key key;
    struct recording recording = {0};
    struct problem problem;
    if (!store_find(store, invocation->flags[FLAG_model], &key, &problem) ||
        !store_load(store, &key, &recording, &problem))
        fail("%s", problem.text);
    choose_jdk(&recording);
    struct property_watch watch = {{.class_changed = watch_class}, .test_class = hunt_test_class(invocation)};
    json_t *properties = replay_query(invocation, &key, (struct question){read_properties, &watch, &watch.observer});
    enter_directory(properties, recording.summary->name);

    const Launch *launch = recording.launch;
    size_t end = option_find_end((const char *const *)launch->arguments, launch->n_arguments);
    add_recorded_options(words, launch, end);
    if (!wants_program)
        add_changed_properties(words, properties);
    for (size_t i = 0; i < invocation->operand_count; i++)
        word_list_add(words, invocation->operands[i]);
    for (size_t i = 0; wants_program && i < end; i++)
        if (strcmp(launch->arguments[i], "-jar") == 0)
            word_list_add(words, "-jar");
    for (size_t i = end; wants_program && i < launch->n_arguments; i++)
        word_list_add(words, launch->arguments[i]);
    json_decref(properties);
    recording_free(&recording);
}

/* An argument file may hold anything, so it does not count. */
static const char *program_among(const struct invocation *invocation)
{
    for (size_t at = 0; at < invocation->operand_count; at++) {
        at += option_find_end((const char *const *)invocation->operands + at, invocation->operand_count - at);
        if (at < invocation->operand_count && invocation->operands[at][0] != '@')
            return invocation->operands[at];
    }
    return NULL;
}

struct word_list hunt_arguments(const struct invocation *invocation)
{
    const char *test = invocation->flags[FLAG_junit], *program = program_among(invocation);
    if (test && program)
        fail("--junit stands for the main class, so hunt does not expect \"%s\"", program);
    struct word_list words = {0};
    /* As build tools run tests. A -da that follows wins. */
    if (test)
        word_list_add(&words, "-ea");
    if (invocation->flags[FLAG_model])
        add_recorded(&words, invocation, !test && !program);
    else
        for (size_t i = 0; i < invocation->operand_count; i++)
            word_list_add(&words, invocation->operands[i]);
    if (test) {
        word_list_add(&words, JUNIT_RUNNER_OPTION);
        word_list_add(&words, JUNIT_RUNNER);
        word_list_add(&words, test);
    }
    return words;
}
