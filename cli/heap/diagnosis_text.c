/* Prints a diagnosis: what ran out, the verdict, the first suspect in full, and the others in brief. */
#include "cli/heap/diagnosis_text.h"

#include "analysis/heap/names.h"
#include "analysis/oom/own_code.h"
#include "cli/json_fields.h"
#include "cli/output.h"

#include <string.h>
#include <sys/param.h>

enum { SUSPECTS_SHOWN = 3, FRAMES_SHOWN = 3, CYCLE_SHOWN = 8, STEPS_SHOWN = 9, LABEL_WIDTH = 16, MEGABYTE = 1 << 20 };

static const struct verdict_meaning {
    const char *word, *meaning;
} verdicts[] = {
    {"leak", "holds ever more, and nothing lets go of it"},
    {"queue-backlog", "is filled faster than it is drained; bound it, or slow the producer"},
    {"finalizer-backlog", "cannot keep up with the objects that wait for it; close them explicitly"},
    {"loader-leak", "keeps class loaders alive, and with them all their classes"},
    {"thread-leak", "runs in ever more threads, which do not end"},
    {"direct-memory", "keeps direct buffers alive, whose memory is outside the heap"},
    {"native-memory", "takes memory outside the heap, and does not give it back"},
    {"descriptor-leak", "answers for files, sockets or selectors that are opened and not closed"},
    {"oversized-request", "is filled by one operation, which is too large for the heap; limit or stream it"},
    {"undecided", "may be a leak, but the evidence does not show it"},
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

/* Between and below the program's frames, those of the library say little. The user's innermost is always shown. */
static void print_stack(const char *label, const json_t *frames, size_t most)
{
    json_t *shown = json_array(), *users = own_code_first_frame(frames);
    bool has_users = !users;
    EACH_ITEM(frame, frames)
    if (frame == users || (!names_is_library(json_string_value(frame)) && json_array_size(shown) + !has_users < most)) {
        json_array_append_new(shown, json_copy((json_t *)frame));
        has_users |= frame == users;
    }
    print_lines(label, json_array_size(shown) ? shown : frames, most);
    json_decref(shown);
}

static void print_evidence(const json_t *suspect)
{
    json_t *lines = json_array();
    EACH_ITEM(fact, json_object_get(suspect, "evidence"))
    json_array_append(lines, json_object_get(fact, "text"));
    print_lines("evidence", lines, SIZE_MAX);
    json_decref(lines);
    if (json_object_get(suspect, "would_decide"))
        printf("   %-*s%s\n", LABEL_WIDTH - 3, "to find out", field_text(suspect, "would_decide"));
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

static void print_growth(const json_t *report, const json_t *suspect)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const json_t *history = json_object_get(suspect, "history");
    if (!history)
        return;
    const char *unit = is(suspect, "area", "descriptors") ? "descriptors" : "bytes";
    long long most = 1, growth = field_integer(suspect, "growth_bytes");
    EACH_ITEM(census, history)
    most = MAX(most, field_integer(census, unit));
    printf("   %-*s", LABEL_WIDTH - 3, "growth");
    EACH_ITEM(census, history)
    fputs(bars[MAX(field_integer(census, unit), 0) * 7 / most], stdout);
    size_t last = json_array_size(history) - 1;
    const json_t *middle = json_array_get(history, field_integer(report, "middle_census"));
    double late_share =
        1 - (double)field_integer(middle, "tick") / MAX(field_integer(json_array_get(history, last), "tick"), 1);
    long long opened = field_integer(suspect, "descriptors") - field_integer(middle, "descriptors");
    if (opened > 0)
        printf("  %lld more in the last %.2g%% of the run\n", opened, 100 * late_share);
    else if (growth * 100 > most)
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

static bool has_verdict(const json_t *suspect)
{
    return json_object_get(suspect, "verdict") && !is(suspect, "verdict", "none");
}

static void print_amount(const json_t *report, const json_t *suspect)
{
    if (is(suspect, "area", "descriptors")) {
        printf(" has %lld descriptors open, and had up to %lld\n", field_integer(suspect, "descriptors"),
               field_integer(suspect, "peak_descriptors"));
        return;
    }
    if (is(suspect, "area", "native")) {
        printf(" has %s outside the heap (%s), and had up to %s\n",
               output_size(field_integer(suspect, "retained_bytes")).text, field_text(suspect, "kind"),
               output_size(field_integer(suspect, "peak_bytes")).text);
        return;
    }
    double share = 100 * json_number_value(json_object_get(suspect, "share"));
    const char *whole = is(suspect, "area", "heap")                            ? "the live heap"
                        : is(suspect, "area", "direct")                        ? "the direct memory"
                        : is(suspect, "area", "threads")                       ? "the threads"
                        : json_is_true(json_object_get(report, "has_history")) ? "the metaspace"
                                                                               : "the loaders";
    printf(" retains %s, %.0f%% of %s", output_size(field_integer(suspect, "retained_bytes")).text, share, whole);
    if (field_integer(suspect, "threads") > 1)
        printf(", in %lld threads", field_integer(suspect, "threads"));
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
        print_stack("allocated at", json_object_get(suspect, "allocated_at"), CYCLE_SHOWN);
        return;
    }
    print_amount(report, suspect);
    if (place && has_verdict(suspect))
        printf("   %-*s%s\n", LABEL_WIDTH - 3, "verdict", field_text(suspect, "verdict"));
    print_growth(report, suspect);
    if (has_verdict(suspect))
        print_evidence(suspect);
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
    print_stack("submitted at", json_object_get(suspect, "submitted_at"), place ? 1 : FRAMES_SHOWN);
}

/* All that have a verdict, and beside those the largest; but the JDK's own tables, or the heap beside a leak outside
 * it, only if nothing else was found. */
static void print_suspects(const json_t *report)
{
    const json_t *first = json_array_get(json_object_get(report, "suspects"), 0);
    size_t shown = 0;
    long long left_out = field_integer(report, "more_suspects");
    EACH_ITEM(suspect, json_object_get(report, "suspects"))
    {
        bool is_filler = has_verdict(first) && (names_is_library(field_text(suspect, "holder")) ||
                                                (is(first, "area", "native") && !is(suspect, "area", "native")));
        if (has_verdict(suspect) || (suspect_place < SUSPECTS_SHOWN && !is_filler))
            print_suspect(report, suspect, shown++);
    }
    if (left_out && !is(report, "verdict", "none"))
        printf("\n%lld more %s, less than these.\n", left_out, left_out == 1 ? "holder grows" : "holders grow");
}

static void print_outside_heap(const json_t *totals)
{
    static const char *const parts[][2] = {{"metaspace_bytes", "of metaspace"},
                                           {"stack_bytes", "reserved for stacks"},
                                           {"direct_bytes", "of direct buffers"},
                                           {"unsafe_bytes", "from Unsafe"},
                                           {"zlib_bytes", "for zlib"},
                                           {"mappings_bytes", "mapped"}};
    if (!totals)
        return;
    fputs("\nOutside the heap: ", stdout);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (field_integer(totals, parts[i][0]))
            printf("%s %s, ", output_size(field_integer(totals, parts[i][0])).text, parts[i][1]);
    printf("descriptors: %lld.\n", field_integer(totals, "descriptors"));
    if (field_integer(totals, "native_calls"))
        printf("Calls of native libraries: %lld. What they allocate for themselves is not seen, and could leak.\n",
               field_integer(totals, "native_calls"));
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
        const json_t *frames = json_object_get(report, "failed_at"), *users = own_code_first_frame(frames);
        printable_print(stdout, json_string_value(json_array_get(frames, 0)));
        if (users && users != json_array_get(frames, 0)) {
            fputs("\n   called from ", stdout);
            printable_print(stdout, json_string_value(users));
        }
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

static void print_unknown_past(const json_t *report)
{
    if (!json_object_get(report, "first_tick"))
        return;
    printf(
        "\nThe recording begins at tick %lld. What piled up earlier looks level here, and nothing shows which lines\n"
        "stored it or whether it was read. Outside the heap, all but metaspace and stacks counts from that tick.\n",
        field_integer(report, "first_tick"));
    if (json_object_get(report, "requested_bytes"))
        puts("More heap cannot be tried, so a job that would have released the memory later can look like a leak.");
}

static bool has_stopped_growing(const json_t *suspect)
{
    const json_t *growth = json_array_get(json_object_get(suspect, "evidence"), 0);
    bool is_unread = false;
    EACH_ITEM(fact, json_object_get(suspect, "evidence"))
    is_unread |= is(fact, "fact", "not-read");
    return is_unread && (is(growth, "fact", "stopped") || is(growth, "fact", "level"));
}

static const char *meaning_for(const struct verdict_meaning *verdict, const json_t *suspect)
{
    if (strcmp(verdict->word, "leak") == 0 && json_object_get(suspect, "evidence") && has_stopped_growing(suspect))
        return "fills the heap with objects that nothing reads or lets go of";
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
    print_suspects(report);
    print_outside_heap(json_object_get(report, "outside_heap"));
    print_trial(report);
    print_unknown_past(report);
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
