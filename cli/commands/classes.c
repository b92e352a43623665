/* reprise classes: the order of loading, linking and initialisation, from the log; or one class's life, by replaying.
 */
#include "analysis/state/class_history.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "replay/log/event_text.h"
#include "store/window.h"

#include <string.h>

enum { FRAMES_SHOWN = 12 };

static void print_member(const char *before, const json_t *step, const char *key)
{
    const char *text = json_string_value(json_object_get(step, key));
    if (!text)
        return;
    fputs(before, stdout);
    printable_print(stdout, text);
}

static void print_heading(void)
{
    printf("%14s %6s  %-9s %s\n", "TICK", "THREAD", "EVENT", "CLASS");
}

static void print_step(const json_t *step)
{
    printf("%14" JSON_INTEGER_FORMAT " %6" JSON_INTEGER_FORMAT "  %-9s",
           json_integer_value(json_object_get(step, "tick")), json_integer_value(json_object_get(step, "thread")),
           json_string_value(json_object_get(step, "event")));
    print_member(" ", step, "class");
    print_member("  loader: ", step, "loader");
    print_member("  source: ", step, "source");
    print_member("  cause: ", step, "cause");
    putchar('\n');
}

/* Such frames would fill the page, and say no more than the steps do. */
static bool is_of_the_jdks_loaders(const char *frame)
{
    static const char *const prefixes[] = {"java.lang.ClassLoader.", "java.lang.System$2.", "java.net.URLClassLoader",
                                           "java.security.", "jdk.internal.loader."};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(frame, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static json_t *telling_frames(const json_t *stack)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < json_array_size(stack); i++)
        if (!is_of_the_jdks_loaders(json_string_value(json_array_get(stack, i))))
            json_array_append(frames, json_array_get(stack, i));
    return frames;
}

static void print_stack(const json_t *stack)
{
    for (size_t i = 0; i < json_array_size(stack) && i < FRAMES_SHOWN; i++) {
        printf("%27sat ", "");
        printable_print(stdout, json_string_value(json_array_get(stack, i)));
        putchar('\n');
    }
    if (json_array_size(stack) > FRAMES_SHOWN)
        printf("%27s... %zu more; --json has them\n", "", json_array_size(stack) - FRAMES_SHOWN);
}

static int explain(struct replaying *replaying, struct replayer *replayer)
{
    const struct class_history *history = replaying->context;
    replaying_run(replayer, REPLAY_TO_THE_END);
    if (json_array_size(history->steps) == 0 && window_start(replaying->recording->summary))
        say("nothing happened to a class called \"%s\" in the part that was kept; it may have been loaded before",
            history->name);
    else if (json_array_size(history->steps) == 0)
        say("nothing in this run asked for a class called \"%s\"; give its full name, such as java.util.Map$Entry",
            history->name);
    if (replaying->invocation->flags[FLAG_json]) {
        output_json(history->steps);
        return 0;
    }
    json_t *shown = NULL;
    for (size_t i = 0; i < json_array_size(history->steps); i++) {
        const json_t *step = json_array_get(history->steps, i);
        json_t *stack = telling_frames(json_object_get(step, "stack"));
        if (i == 0)
            print_heading();
        print_step(step);
        if (!json_equal(stack, shown))
            print_stack(stack);
        json_decref(shown);
        shown = stack;
    }
    json_decref(shown);
    return 0;
}

static json_t *step_of(const Event *event)
{
    json_t *step = json_pack("{sn sn sn}", "loader", "source", "cause"), *described = event_json(event);
    json_object_del(described, "kind");
    json_object_update_missing_new(described, step);
    return described;
}

static int list_classes(const struct invocation *invocation)
{
    const struct recording *recording = operand_recording(invocation, 0);
    operand_note_beginning(recording);
    struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
    struct event_reader reader = {.source = &chunks.source};
    struct output_array array = {0};
    struct problem problem;
    bool sound, as_json = invocation->flags[FLAG_json];
    if (!as_json)
        print_heading();
    while ((sound = event_reader_next(&reader, &problem)) && reader.event) {
        if (reader.event->kind_case != EVENT__KIND_CLASS)
            continue;
        json_t *step = step_of(reader.event);
        if (as_json) {
            output_array_add(&array, step);
        } else {
            print_step(step);
            json_decref(step);
        }
    }
    if (as_json)
        output_array_end(&array);
    if (!sound)
        fail("recording \"%s\" is damaged: %s", recording->summary->name, problem.text);
    event_reader_free(&reader);
    return 0;
}

static int classes(const struct invocation *invocation)
{
    if (!invocation->flags[FLAG_why])
        return list_classes(invocation);
    struct class_history history;
    class_history_begin(&history, invocation->flags[FLAG_why]);
    int status = replaying_start(&(struct replaying){
        .invocation = invocation, .body = explain, .context = &history, .observers = &history.observer});
    json_decref(history.steps);
    return status;
}

const struct command classes_command = {
    .name = "classes",
    .operands = "REC",
    .summary = "Print when and why classes were loaded, linked and initialised",
    .example = "reprise classes last --why com.example.Config",
    .flags = FLAG(why) | FLAG(json) | FLAG(store),
    .run = classes,
};
