/* The difference of two recordings, for people. */
#include "analysis/diff/difference.h"
#include "base/printable.h"

#include <string.h>

enum { NAMES_SHOWN = 8, FRAMES_SHOWN = 8 };

static const char run_letters[] = "AB";

static void print_value(FILE *stream, const json_t *value)
{
    const char *text = json_string_value(value);
    if (text && *text && strlen(text) == json_string_length(value) && !strchr(text, ' '))
        printable_print(stream, text);
    else
        json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII);
}

static void print_fields(FILE *stream, json_t *event)
{
    const char *name;
    json_t *value;
    json_object_foreach(event, name, value)
    {
        if (json_is_array(value) && !json_array_size(value))
            continue;
        fprintf(stream, " %s=", name);
        print_value(stream, value);
    }
}

static void print_parting(FILE *stream, const json_t *parting, const char *what)
{
    if (!json_is_object(parting))
        return;
    fprintf(stream, "\nThe first %s that differs, after %" JSON_INTEGER_FORMAT " that are the same:\n", what,
            json_integer_value(json_object_get(parting, "index")));
    for (size_t run = 0; run < 2; run++) {
        json_t *event = json_array_get(json_object_get(parting, "events"), run);
        fprintf(stream, "  %c:%s", run_letters[run], json_is_null(event) ? " there is no other" : "");
        print_fields(stream, event);
        fputc('\n', stream);
    }
}

static void print_place(FILE *stream, const json_t *first)
{
    const char *kind = json_string_value(json_object_get(first, "kind"));
    if (!kind)
        return;
    fprintf(stream, "\nThe runs part at tick %" JSON_INTEGER_FORMAT ", %s",
            json_integer_value(json_object_get(first, "tick")),
            json_is_true(json_object_get(first, "by_program"))
                ? "where the program does something else after the same inputs, so over the clock, identity hashes, "
                  "the order of Set.of or arguments"
            : strcmp(kind, "input") == 0  ? "over an input"
            : strcmp(kind, "clock") == 0  ? "over a reading of the clock"
            : strcmp(kind, "switch") == 0 ? "over a switch or a wake-up"
                                          : "with the same inputs and switches, so over identity hashes or arguments");
    const json_t *frames = json_object_get(first, "stack");
    if (json_array_size(frames)) {
        fprintf(stream, "; in %c, thread ", run_letters[json_integer_value(json_object_get(first, "run"))]);
        print_value(stream, json_object_get(first, "thread_name"));
    }
    fputs(json_array_size(frames) ? " is\n" : ".\n", stream);
    for (size_t i = 0; i < json_array_size(frames) && i < FRAMES_SHOWN; i++) {
        const char *frame = json_string_value(json_array_get(frames, i));
        fputs("    at ", stream);
        printable_print(stream, frame ? frame : "");
        fputc('\n', stream);
    }
}

static void print_classes(FILE *stream, const json_t *classes)
{
    print_parting(stream, json_object_get(classes, "load"), "class load");
    print_parting(stream, json_object_get(classes, "init"), "class initialisation");
    for (size_t run = 0; run < 2; run++) {
        const json_t *names = json_array_get(json_object_get(classes, "only_in"), run);
        if (json_array_size(names))
            fprintf(stream, "\nLoaded only in %c (%zu):\n", run_letters[run], json_array_size(names));
        for (size_t i = 0; i < json_array_size(names) && i <= NAMES_SHOWN; i++) {
            fputs("  ", stream);
            printable_print(stream, i < NAMES_SHOWN ? json_string_value(json_array_get(names, i)) : "...");
            fputc('\n', stream);
        }
    }
    const json_t *initialisers = json_object_get(classes, "initialised_by");
    if (json_array_size(initialisers))
        fprintf(stream, "\nInitialised by another thread (%zu):\n", json_array_size(initialisers));
    for (size_t i = 0; i < json_array_size(initialisers) && i < NAMES_SHOWN; i++) {
        fputc(' ', stream);
        print_fields(stream, json_array_get(initialisers, i));
        fputc('\n', stream);
    }
    if (json_is_true(json_object_get(classes, "same")))
        fputs("\nClasses are loaded and initialised in the same order.\n", stream);
}

static void print_decisions(FILE *stream, const json_t *difference)
{
    print_classes(stream, json_object_get(difference, "classes"));
    const json_t *collections = json_object_get(difference, "collections");
    print_parting(stream, json_object_get(collections, "first"), "collection");
    if (json_is_true(json_object_get(collections, "same")))
        fputs("\nThe collector decided the same in both.\n", stream);
}

void difference_print(FILE *stream, const json_t *difference)
{
    if (json_is_true(json_object_get(difference, "same"))) {
        fputs("The runs are the same: inputs, switches, classes and collections.\n", stream);
        return;
    }
    for (size_t run = 0; run < 2; run++) {
        const char *name;
        json_t *values;
        fprintf(stream, "%c is ", run_letters[run]);
        print_value(stream, json_array_get(json_object_get(difference, "recordings"), run));
        json_object_foreach(json_object_get(difference, "facts"), name, values)
        {
            fprintf(stream, ", %s ", name);
            print_value(stream, json_array_get(values, run));
        }
        fputc('\n', stream);
    }
    print_place(stream, json_object_get(difference, "first"));
    if (json_is_null(json_object_get(difference, "first")))
        fputs("\nThe program has one thread, and no input but the clock differs.\n", stream);
    print_parting(stream, json_object_get(difference, "schedule"), "switch or wake-up");
    print_parting(stream, json_object_get(difference, "input"), "input");
    print_parting(stream, json_object_get(difference, "clock"), "reading of the clock");
    print_decisions(stream, difference);
}

void difference_print_group(FILE *stream, const json_t *difference)
{
    const json_t *pairs = json_object_get(difference, "pairs");
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i), *names = json_object_get(pair, "recordings");
        fputs(i ? "\n== A is " : "== A is ", stream);
        print_value(stream, json_array_get(names, 0));
        fputs(", B is ", stream);
        print_value(stream, json_array_get(names, 1));
        fputc('\n', stream);
        print_decisions(stream, pair);
    }
}
