/* A build tool starts its tests from temporary files, and only then sets the real class path and the tests' properties.
 * So --from replays the run, and takes the properties as they are when the test class is initialised. */
#include "cli/hunt/hunt_arguments.h"

#include "analysis/hunt/junit.h"
#include "analysis/origin.h"
#include "analysis/state/system_properties.h"
#include "analysis/suite/stress.h"
#include "cli/java/jdk_search.h"
#include "cli/output.h"
#include "cli/replay_query.h"
#include "cli/store_operands.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/machine.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct property_watch {
    struct observer observer;
    const char *test_class; /* NULL: the properties at the start are wanted, or at a suite's first class */
    bool is_suite, lists_classes;
    json_t *at_start, *at_test;
    json_t *from_directories, *classes, *junit_jars; /* sets of names, and one of URLs */
};

const char *hunt_test_class(const struct invocation *invocation)
{
    static char *name;
    for (const struct given_flag *given = invocation->given;
         !name && given < invocation->given + invocation->given_count; given++)
        if (given->flag == FLAG_junit)
            name = problem_require_memory(strndup(given->value, strcspn(given->value, "#")));
    return name;
}

static void note_source(struct property_watch *watch, const struct class_event *event)
{
    if (event->source[strlen(event->source) - 1] == '/')
        json_object_set_new(watch->from_directories, event->name, json_true());
    else if (option_after(event->name, "org.junit."))
        json_object_set_new(watch->junit_jars, event->source, json_true());
}

static void watch_class(struct observer *observer, const struct class_event *event)
{
    struct property_watch *watch = (struct property_watch *)observer;
    if (event->source && option_after(event->source, "file:"))
        note_source(watch, event);
    if (event->kind != CLASS_EVENT_INIT || !origin_is_program(event->class))
        return;
    bool is_from_directory = json_object_get(watch->from_directories, event->name);
    if (is_from_directory)
        json_object_set_new(watch->classes, event->name, json_true());
    if (!watch->at_start)
        watch->at_start = system_properties_json();
    if (watch->at_test ||
        (watch->is_suite ? !is_from_directory : watch->test_class && strcmp(event->name, watch->test_class) != 0))
        return;
    watch->at_test = system_properties_json();
    if (!watch->lists_classes)
        machine_pause_at(machine_tick());
}

static json_t *read_properties(struct replayer *replayer, void *context)
{
    struct property_watch *watch = context;
    watch->from_directories = json_object();
    watch->classes = json_object();
    watch->junit_jars = json_object();
    replaying_run(replayer, REPLAY_TO_THE_END);
    return json_pack("{so* so so so}", "start", watch->at_start, "test",
                     watch->at_test ? watch->at_test : system_properties_json(), "classes", watch->classes,
                     "junit_jars", watch->junit_jars);
}

/* Those of the recording's options that its user or build tool gave. */
static void add_recorded_options(struct word_list *words, const Launch *launch, size_t end)
{
    for (size_t i = 0; i < end; i++) {
        const char *word = launch->arguments[i];
        if (!option_after(word, OPTION_IMPLIED) &&
            !option_is_among(word, OPTION_SOURCE_FILE " -jar " JUNIT_RUNNER_OPTION))
            word_list_add(words, option_after(word, OPTION_INHERITED) ?: word);
    }
}

/* Surefire brings the launcher, and maybe an engine, on a path that it hides from the tests. */
static void add_class_path(struct word_list *words, const char *path, json_t *junit_jars)
{
    LOCAL_BUFFER(whole);
    const char *url;
    json_t *unused;
    buffer_append(&whole, path, strlen(path));
    json_object_foreach(junit_jars, url, unused)
    {
        LOCAL_BUFFER(jar);
        for (const char *next = option_after(url, "file:") ?: ""; *next; next++) {
            uint8_t byte = (uint8_t)*next;
            if (*next == '%' && next[1] && sodium_hex2bin(&byte, 1, next + 1, 2, NULL, NULL, NULL) == 0)
                next += 2;
            buffer_append(&jar, &byte, 1);
        }
        if (jar.length && !memmem(path, strlen(path), jar.data, jar.length)) {
            buffer_append(&whole, ":", 1);
            buffer_append(&whole, jar.data, jar.length);
        }
    }
    word_list_add(words, "-cp");
    word_list_insert(words, words->count, "%.*s", (int)whole.length, (const char *)whole.data);
}

static void add_changed_properties(struct word_list *words, const json_t *properties)
{
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(properties, "test"), name, value)
    {
        const char *text = json_string_value(value);
        if (text && strcmp(name, "java.class.path") == 0 && *text) {
            add_class_path(words, text, json_object_get(properties, "junit_jars"));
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

void hunt_load_recording(const struct invocation *invocation, const char *name, struct recording *recording,
                         struct recording_key *key)
{
    struct store *store = operand_store(invocation);
    struct problem problem;
    if (!store_find(store, name, key, &problem) || !store_load(store, key, recording, &problem))
        fail("%s", problem.text);
}

/* What is taken from a recording beside its options. */
struct wanted {
    bool program, suite;
    struct word_list *classes; /* or NULL */
};

static void add_classes(struct word_list *classes, json_t *names)
{
    const char *name;
    json_t *unused;
    json_object_foreach(names, name, unused)
    {
        word_list_add(classes, name);
    }
}

static void add_recorded(struct word_list *words, const struct invocation *invocation, struct wanted wanted)
{
    struct recording_key key;
    struct recording recording = {0};
    hunt_load_recording(invocation, invocation->flags[FLAG_model], &recording, &key);
    choose_jdk(&recording);
    struct property_watch watch = {{.class_changed = watch_class},
                                   hunt_test_class(invocation),
                                   wanted.suite,
                                   .lists_classes = wanted.classes != NULL};
    json_t *properties = replay_query(invocation, &key, (struct question){read_properties, &watch, &watch.observer});
    enter_directory(properties, recording.summary->name);

    const Launch *launch = recording.launch;
    size_t end = option_find_end((const char *const *)launch->arguments, launch->n_arguments);
    add_recorded_options(words, launch, end);
    if (!wanted.program)
        add_changed_properties(words, properties);
    for (size_t i = 0; i < invocation->operand_count; i++)
        word_list_add(words, invocation->operands[i]);
    for (size_t i = 0; wanted.program && i < end; i++)
        if (strcmp(launch->arguments[i], "-jar") == 0)
            word_list_add(words, "-jar");
    for (size_t i = end; wanted.program && i < launch->n_arguments; i++)
        word_list_add(words, launch->arguments[i]);
    if (wanted.classes)
        add_classes(wanted.classes, json_object_get(properties, "classes"));
    json_decref(properties);
    recording_free(&recording);
}

const char *hunt_given_program(const struct invocation *invocation)
{
    for (size_t at = 0; at < invocation->operand_count; at++) {
        at += option_find_end((const char *const *)invocation->operands + at, invocation->operand_count - at);
        if (at < invocation->operand_count && invocation->operands[at][0] != '@')
            return invocation->operands[at];
    }
    return NULL;
}

bool hunt_is_from_build_tool(const struct invocation *invocation)
{
    if (!invocation->flags[FLAG_model] || invocation->flags[FLAG_junit] || hunt_given_program(invocation))
        return false;
    struct recording recording = {0};
    hunt_load_recording(invocation, invocation->flags[FLAG_model], &recording, &(struct recording_key){0});
    const Launch *launch = recording.launch;
    size_t end = option_find_end((const char *const *)launch->arguments, launch->n_arguments);
    const char *program = end < launch->n_arguments ? basename(launch->arguments[end]) : "";
    bool is_theirs = option_after(program, "surefirebooter") ||
                     option_is_among(strrchr(program, '.') ?: "", ".ForkedBooter .GradleWorkerMain");
    recording_free(&recording);
    return is_theirs;
}

static void add_operands_or_recorded(struct word_list *words, const struct invocation *invocation, struct wanted wanted)
{
    if (invocation->flags[FLAG_model])
        add_recorded(words, invocation, wanted);
    else
        for (size_t i = 0; i < invocation->operand_count; i++)
            word_list_add(words, invocation->operands[i]);
}

struct word_list hunt_suite_arguments(const struct invocation *invocation, struct word_list *classes)
{
    struct word_list words = {0};
    if (hunt_given_program(invocation))
        fail("--suite stands for the main class, so hunt does not expect \"%s\"", hunt_given_program(invocation));
    add_operands_or_recorded(&words, invocation, (struct wanted){.suite = true, .classes = classes});
    return words;
}

struct word_list hunt_arguments(const struct invocation *invocation)
{
    const char *program = hunt_given_program(invocation);
    bool stresses = invocation->flags[FLAG_jcstress];
    bool runs_tests = stresses || invocation->flags[FLAG_junit] || invocation->flags[FLAG_suite];
    if (runs_tests && program)
        fail("%s stands for the main class, so hunt does not expect \"%s\"", stresses ? "--jcstress" : "--junit",
             program);
    struct word_list words = {0};
    /* As build tools run tests. A -da that follows wins. */
    if (runs_tests)
        word_list_add(&words, "-ea");
    add_operands_or_recorded(&words, invocation, (struct wanted){.program = !runs_tests && !program});
    if (runs_tests) {
        word_list_add(&words, JUNIT_RUNNER_OPTION);
        word_list_add(&words, stresses ? STRESS_RUNNER : JUNIT_RUNNER);
    }
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++)
        if (given->flag == FLAG_junit)
            word_list_add(&words, given->value);
    return words;
}
