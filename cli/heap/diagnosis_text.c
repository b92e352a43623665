/* Prints a diagnosis: what ran out, the verdict, the first suspect in full, and the others in brief. */
#include "cli/heap/diagnosis_text.h"

#include "analysis/heap/names.h"
#include "cli/json_fields.h"
#include "cli/output.h"

#include <string.h>
#include <sys/param.h>

enum { FRAMES_SHOWN = 3, CYCLE_SHOWN = 8, STEPS_SHOWN = 9, LABEL_WIDTH = 16, MEGABYTE = 1 << 20 };

static const struct verdict {
    const char *word, *meaning;
} verdicts[] = {
    {"leak", "holds ever more, and nothing lets go of it"},
    {"queue-backlog", "is filled faster than it is drained; bound it, or slow the producer"},
    {"finalizer-backlog", "cannot keep up with the objects that wait for it; close them explicitly"},
    {"loader-leak", "keeps class loaders alive, and with them all their classes"},
    {"thread-leak", "runs in ever more threads, which do not end"},
    {"direct-memory", "keeps direct buffers alive, whose memory is outside the heap"},
    {"huge-allocation", "asks for too much at once"},
    {"heap-too-small", "needs more room, but lets go of what it holds; nothing leaks"},
    {"recursion", "calls itself until the stack is full"},
};

static bool is(const json_t *object, const char *key, const char *text)
{
    return strcmp(field_text(object, key), text) == 0;
}

static void print_lines(const char *label, const json_t *lines, size_t most)
{
    for (size_t i = 0; i < MIN(json_array_size(lines), most); i++) {
        printf("   %-*s", LABEL_WIDTH - 3, i ? "" : label);
        printable_print(stdout, json_string_value(json_array_get(lines, i)));
        putchar('\n');
    }
}

/* Between and below the program's frames, those of the library say little. */
static void print_stack(const char *label, const json_t *frames, size_t most)
{
    json_t *own = json_array();
    EACH_ITEM(frame, frames)
    if (!names_is_library(json_string_value(frame)))
        json_array_append_new(own, json_copy((json_t *)frame));
    print_lines(label, json_array_size(own) ? own : frames, most);
    json_decref(own);
}

static void print_path(const json_t *path)
{
    size_t count = json_array_size(path), skipped = count > STEPS_SHOWN + 1 ? count - STEPS_SHOWN : 0;
    for (size_t i = 0; i < count; i++) {
        printf("   %-*s%s", LABEL_WIDTH - 3, i ? "" : "path", i ? "-> " : "");
        if (skipped && i == STEPS_SHOWN / 2) {
            printf("(%zu more steps)", skipped);
            i += skipped - 1;
        } else {
            printable_print(stdout, json_string_value(json_array_get(path, i)));
        }
        putchar('\n');
    }
}

static void print_growth(const json_t *suspect)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const json_t *history = json_object_get(suspect, "history");
    long long most = 1, growth = field_integer(suspect, "growth_bytes");
    if (!history)
        return;
    EACH_ITEM(census, history)
    most = MAX(most, field_integer(census, "bytes"));
    printf("   %-*s", LABEL_WIDTH - 3, "growth");
    EACH_ITEM(census, history)
    fputs(bars[MAX(field_integer(census, "bytes"), 0) * 7 / most], stdout);
    size_t last = json_array_size(history) - 1;
    double late_share = 1 - (double)field_integer(json_array_get(history, last / 2), "tick") /
                                MAX(field_integer(json_array_get(history, last), "tick"), 1);
    if (growth * 100 > most)
        printf("  %s more in the last %.2g%% of the run\n", output_size(growth).text, 100 * late_share);
    else
        printf("  steady in the last %.2g%% of the run\n", 100 * late_share);
}

static void print_classes(const char *label, const json_t *rows)
{
    EACH_ITEM(row, rows)
    {
        if (row_place)
            fputs(", ", stdout);
        else
            printf("   %-*s", LABEL_WIDTH - 3, label);
        printf("%lld ", field_integer(row, "instances"));
        field_print(row, "class");
        if (json_object_get(row, "classes"))
            printf(" with %lld classes", field_integer(row, "classes"));
        else
            printf(" (%s)", output_size(field_integer(row, "bytes")).text);
    }
    if (json_array_size(rows))
        putchar('\n');
}

static void print_suspect(const json_t *report, const json_t *suspect, size_t place)
{
    printf("\n%zu. ", place + 1);
    field_print(suspect, "holder");
    if (is(report, "area", "stack")) {
        printf(" repeats %lld times, in a stack of %lld frames\n", field_integer(suspect, "repeats"),
               field_integer(suspect, "depth"));
        print_lines("repeating", json_object_get(suspect, "allocated_at"), CYCLE_SHOWN);
        print_stack("entered from", json_object_get(suspect, "stored_at"), FRAMES_SHOWN);
        return;
    }
    if (is(report, "verdict", "huge-allocation")) {
        putchar('\n');
        print_lines("allocated at", json_object_get(suspect, "allocated_at"), CYCLE_SHOWN);
        return;
    }
    double share = 100 * json_number_value(json_object_get(suspect, "share"));
    const char *whole = is(report, "area", "heap")                             ? "the live heap"
                        : is(report, "area", "direct")                         ? "the direct memory"
                        : is(report, "area", "threads")                        ? "the threads"
                        : json_is_true(json_object_get(report, "has_history")) ? "the metaspace"
                                                                               : "the loaders";
    printf(" retains %s, %.0f%% of %s", output_size(field_integer(suspect, "retained_bytes")).text, share, whole);
    if (field_integer(suspect, "threads") > 1)
        printf(", in %lld threads", field_integer(suspect, "threads"));
    putchar('\n');
    print_growth(suspect);
    if (place == 0) {
        print_classes("made of", json_object_get(suspect, "classes"));
        const json_t *held = json_object_get(suspect, "threads_hold");
        if (json_is_object(held)) {
            printf("   %-*s%s in ", LABEL_WIDTH - 3, "they hold", output_size(field_integer(held, "bytes")).text);
            printable_print(stdout, json_string_value(json_object_get(held, "holder")));
            putchar('\n');
        }
        print_classes("pins", json_object_get(suspect, "loaders"));
        print_path(json_object_get(suspect, "path"));
    }
    print_stack("allocated at", json_object_get(suspect, "allocated_at"), place ? 1 : FRAMES_SHOWN);
    print_stack("stored at", json_object_get(suspect, "stored_at"), place ? 1 : FRAMES_SHOWN);
}

static void print_failure(const json_t *report)
{
    if (!json_is_true(json_object_get(report, "ran_out"))) {
        printf("%s; %s is live.\n",
               json_object_get(report, "tick") ? "Memory has not run out" : "The dump shows no OutOfMemoryError",
               output_size(field_integer(report, "live_bytes")).text);
        return;
    }
    fputs(is(report, "area", "stack") ? "StackOverflowError" : "OutOfMemoryError", stdout);
    fputs(*field_text(report, "message") ? ": " : "", stdout);
    field_print(report, "message");
    fputs("\n   in ", stdout);
    field_print(report, "failed_in");
    if (json_array_size(json_object_get(report, "failed_at"))) {
        fputs(" at ", stdout);
        printable_print(stdout, json_string_value(json_array_get(json_object_get(report, "failed_at"), 0)));
    }
    if (json_object_get(report, "requested_bytes"))
        printf("\n   asking for %s, with %s live under -Xmx%lldm",
               output_size(field_integer(report, "requested_bytes")).text,
               output_size(field_integer(report, "live_bytes")).text,
               howmany(field_integer(report, "heap_bytes"), MEGABYTE));
    putchar('\n');
}

static void print_trial(const json_t *report)
{
    const json_t *trial = json_object_get(report, "more_heap");
    if (!trial)
        return;
    long long megabytes = howmany(field_integer(trial, "heap_bytes"), MEGABYTE);
    fputs("\nWould more heap have helped? ", stdout);
    if (is(trial, "outcome", "released"))
        printf("Yes: under -Xmx%lldm the program goes on, and releases the memory.", megabytes);
    else if (is(trial, "outcome", "steady"))
        printf("Yes: under -Xmx%lldm it stops growing, and new objects take the place of the old.", megabytes);
    else if (is(trial, "outcome", "finished"))
        printf("For this run: under -Xmx%lldm it ends, but never releases the memory.", megabytes);
    else if (is(trial, "outcome", "heap-bound") && !field_integer(trial, "ticks"))
        fputs("No heap within the bound has room for it (--try-heap goes further).", stdout);
    else if (is(trial, "outcome", "heap-bound"))
        printf("No: -Xmx%lldm fills up too (--try-heap goes further).", megabytes);
    else if (is(trial, "outcome", "tick-bound"))
        printf("Not so far: under -Xmx%lldm the memory is still held %lld ticks later (--try-ticks goes further).",
               megabytes, field_integer(trial, "ticks"));
    else
        printf("Unknown: under -Xmx%lldm it runs %lld ticks further, and then %s", megabytes,
               field_integer(trial, "ticks"),
               is(trial, "outcome", "needs-input") ? "needs what the recording lacks: " : "fails: ");
    field_print(trial, "reason");
    putchar('\n');
}

static const char *meaning_for(const struct verdict *verdict, const json_t *suspect)
{
    /* Hidden classes are unloaded one by one, and need no loader of their own. */
    bool lacks_loaders = strcmp(verdict->word, "loader-leak") == 0 && !json_object_get(suspect, "loaders");
    return lacks_loaders ? "keeps ever more classes from being unloaded" : verdict->meaning;
}

void diagnosis_text(json_t *report)
{
    const json_t *suspects = json_object_get(report, "suspects");
    bool has_history = json_is_true(json_object_get(report, "has_history"));
    print_failure(report);
    printf("\nVerdict: %s.", field_text(report, "verdict"));
    bool is_partial = json_is_true(json_object_get(report, "partial"));
    fputs(is_partial ? " The dump is truncated: this is partial, and what is missing may matter more." : "", stdout);
    for (size_t i = 0; i < sizeof verdicts / sizeof *verdicts && !is_partial; i++)
        if (is(report, "verdict", verdicts[i].word) && json_array_size(suspects)) {
            putchar(' ');
            field_print(json_array_get(suspects, 0), "holder");
            printf(" %s%s.", has_history ? "" : "probably ", meaning_for(&verdicts[i], json_array_get(suspects, 0)));
        }
    puts(is(report, "verdict", "none") && has_history ? " Nothing grows steadily." : "");
    EACH_ITEM(suspect, suspects)
    if (suspect_place < 3)
        print_suspect(report, suspect, suspect_place);
    print_trial(report);
    /* After any other verdict, later errors are only this one's echo. */
    if (is(report, "verdict", "huge-allocation") && json_is_true(json_object_get(report, "runs_out_later")))
        puts("\nThe program went on, and ran out again. --at throw:java.lang.OutOfMemoryError:N explains the Nth "
             "throw.");
    if (!has_history)
        puts(
            "\nA dump has no history, so these are ranked by size. It cannot say what grew, which lines allocated and\n"
            "stored it, or whether more heap would have helped. A recording can.");
    json_decref(report);
}

void diagnosis_text_of_growth(json_t *report)
{
    const json_t *suspects = json_object_get(report, "suspects");
    printf("%s was live in the earlier dump, and %s is in the later.%s\n",
           output_size(field_integer(report, "earlier_live_bytes")).text,
           output_size(field_integer(report, "live_bytes")).text,
           json_array_size(suspects) ? "" : " No holder has grown by much.");
    EACH_ITEM(suspect, suspects)
    {
        printf("\n%zu. ", suspect_place + 1);
        field_print(suspect, "holder");
        printf(" has grown by %s to %s, %.0f%% of the live heap\n",
               output_size(field_integer(suspect, "growth_bytes")).text,
               output_size(field_integer(suspect, "retained_bytes")).text,
               100 * json_number_value(json_object_get(suspect, "share")));
        print_classes("made of", json_object_get(suspect, "classes"));
        print_path(json_object_get(suspect, "path"));
    }
    if (json_array_size(suspects))
        puts(
            "\nTwo dumps cannot tell a leak from a cache that is filling, nor which lines stored it. A recording can.");
    json_decref(report);
}
