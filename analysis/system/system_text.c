/* The report of a hunt of a system, for people. It may come from a stranger's recording, so any field may be missing.
 */
#include "analysis/system/system_story.h"

#include "base/printable.h"

#include <string.h>

enum { OUTPUT_LINES_SHOWN = 8 };

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name)) ?: "";
}

static long long integer_of(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static void print_effort(FILE *stream, const json_t *report)
{
    long long trials = integer_of(report, "trials");
    fprintf(stream, "%lld trial%s in %.1f s, %.0f simulated seconds (seed %lld)", trials, trials == 1 ? "" : "s",
            json_number_value(json_object_get(report, "seconds")),
            json_number_value(json_object_get(report, "simulated_seconds")), integer_of(report, "seed"));
}

static void print_clean(FILE *stream, const json_t *report)
{
    fputs("No failure: ", stream);
    print_effort(stream, report);
    fputs(".\nFaults:", stream);
    const char *kind, *separator = "";
    json_t *count, *tried = json_object_get(report, "faults_tried");
    json_object_foreach(tried, kind, count)
    {
        fprintf(stream, "%s %lld ", separator, json_integer_value(count));
        printable_print(stream, kind);
        separator = ",";
    }
    fputs(*separator ? ".\n" : " none.\n", stream);
}

static void print_story(FILE *stream, const json_t *story)
{
    for (size_t i = 0; i < json_array_size(story); i++) {
        const json_t *step = json_array_get(story, i),
                     *stack = json_object_get(json_object_get(step, "after"), "stack");
        fprintf(stream, "%10.3f s  ", json_number_value(json_object_get(step, "seconds")));
        printable_print(stream, text_of(step, "text"));
        fputc('\n', stream);
        for (size_t depth = 0; depth < json_array_size(stack); depth++) {
            fprintf(stream, "%18sat ", "");
            printable_print(stream, json_string_value(json_array_get(stack, depth)) ?: "");
            fputc('\n', stream);
        }
    }
}

static void print_last_output(FILE *stream, const char *output)
{
    const char *start = output + strlen(output);
    for (int lines = 0; start > output && (start[-1] != '\n' || lines++ < OUTPUT_LINES_SHOWN);)
        start--;
    if (!*start)
        return;
    fputs("\nIts last output:\n", stream);
    printable_print_lines(stream, start);
    fputs(start[strlen(start) - 1] == '\n' ? "" : "\n", stream);
}

static void print_find(FILE *stream, const json_t *report)
{
    const json_t *failure = json_object_get(report, "failure");
    size_t faults = json_array_size(json_object_get(report, "faults"));
    bool needs_schedule = json_is_true(json_object_get(report, "needs_schedule"));
    if (json_is_true(json_object_get(report, "fails_plainly"))) {
        fputs("The system fails without any fault.\n\n", stream);
    } else {
        fputs("Found a failure: ", stream);
        print_effort(stream, report);
        fprintf(stream, ".\nIt has %zu fault%s%s.%s\n\n", faults, faults == 1 ? "" : "s",
                needs_schedule ? ", and other thread schedules and latencies than the plain run" : "",
                json_is_true(json_object_get(report, "shrunk_in_part"))
                    ? " Shrinking was cut short, so it may need less."
                    : "");
    }
    print_story(stream, json_object_get(report, "story"));
    if (strcmp(text_of(failure, "kind"), "exit") == 0 || strcmp(text_of(failure, "kind"), "output") == 0)
        print_last_output(stream, text_of(failure, "last_output"));
    if (json_is_true(json_object_get(report, "fails_plainly")) && strcmp(text_of(failure, "kind"), "hang") == 0)
        fputs("\nIf it only needs longer, raise `patience` in the system's file, or --max-ticks.\n", stream);
    fputs("\nRecorded as the group ", stream);
    printable_print(stream, text_of(report, "group"));
    fprintf(stream, ", for timeline. Of its %zu recordings, the failure is in ",
            json_array_size(json_object_get(report, "recordings")));
    printable_print(stream, text_of(failure, "recording"));
    fputs(".\n", stream);
}

void system_story_print(FILE *stream, const json_t *report)
{
    const json_t *rerun = json_object_get(report, "rerun");
    if (rerun)
        fprintf(stream, "The recorded run %s; of its faults, %lld of %lld met their moments.\n",
                json_is_true(json_object_get(rerun, "failed")) ? "still fails" : "no longer fails",
                integer_of(rerun, "made"), integer_of(rerun, "choices"));
    (json_is_true(json_object_get(report, "found")) ? print_find : print_clean)(stream, report);
    if (!integer_of(report, "unsupported_trials"))
        return;
    fprintf(stream, "%lld trials were not run to their end. The first needed ",
            integer_of(report, "unsupported_trials"));
    printable_print(stream, text_of(report, "unsupported"));
    fputs(".\n", stream);
}
