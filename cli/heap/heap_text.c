/* Prints heaps in the manner of jmap, and their threads in that of jstack. */
#include "cli/heap/heap_text.h"

#include "analysis/heap/names.h"
#include "analysis/oom/waste.h"
#include "cli/json_fields.h"
#include "cli/output.h"

#include <string.h>

enum { MEGABYTE = 1 << 20 };

/* In a tree, smaller parts of the heap are left out. */
#define LEAST_SHARE 0.005

static void print_bytes(const char *name, int width, long long bytes)
{
    printf("   %-*s = %lld (%.1fMB)\n", width, name, bytes, (double)bytes / MEGABYTE);
}

void heap_text_summary(json_t *summary)
{
    json_t *pools = json_object_get(summary, "pools");
    if (pools)
        printf("Collector %s, after %lld collections, at tick %lld\n\nHeap Configuration:\n",
               field_text(summary, "collector"), field_integer(summary, "collections"), field_integer(summary, "tick"));
    json_t *flags = json_object_get(summary, "flags");
    for (void *each = json_object_iter(flags); each; each = json_object_iter_next(flags, each)) {
        const char *name = json_object_iter_key(each);
        if (strstr(name, "Size"))
            print_bytes(name, 24, field_integer(flags, name));
        else
            printf("   %-24s = %lld\n", name, field_integer(flags, name));
    }
    if (pools)
        puts("\nHeap Usage:");
    EACH_ITEM(pool, pools)
    {
        long long capacity = field_integer(pool, "capacity_bytes"), used = field_integer(pool, "used_bytes");
        printf("%s:\n", field_text(pool, "name"));
        print_bytes("capacity", 8, capacity);
        print_bytes("used", 8, used);
        print_bytes("free", 8, capacity - used);
        printf("   %.1f%% used\n", capacity ? 100.0 * used / capacity : 0);
    }
    printf("%sLive: %lld objects of %lld bytes, of %lld bytes in use; %lld classes, %lld threads\n", pools ? "\n" : "",
           field_integer(summary, "live_objects"), field_integer(summary, "live_bytes"),
           field_integer(summary, "used_bytes"), field_integer(summary, "classes"), field_integer(summary, "threads"));
    const json_t *layout = json_object_get(summary, "layout");
    if (layout)
        printf("Sizes are for headers of %lld bytes, references of %lld, and an alignment of %lld.\n"
               "A dump does not say which collector ran, nor how large the heap could grow.\n",
               field_integer(layout, "header_bytes"), field_integer(layout, "reference_bytes"),
               field_integer(layout, "alignment"));
    json_decref(summary);
}

void heap_text_histogram(json_t *rows, size_t most_rows)
{
    long long instances = 0, bytes = 0;
    puts(" num     #instances         #bytes  class name\n----------------------------------------------");
    EACH_ITEM(row, rows)
    {
        instances += field_integer(row, "instances");
        bytes += field_integer(row, "bytes");
        if (row_place >= most_rows)
            continue;
        printf("%4zu: %13lld %14lld  ", row_place + 1, field_integer(row, "instances"), field_integer(row, "bytes"));
        field_print(row, "class");
        putchar('\n');
    }
    printf("Total %13lld %14lld", instances, bytes);
    if (json_array_size(rows) > most_rows)
        printf("  in all %zu classes", json_array_size(rows));
    putchar('\n');
    json_decref(rows);
}

static void print_mention(const json_t *object)
{
    bool is_class = strcmp(field_text(object, "class"), "java.lang.Class") == 0 && json_object_get(object, "text");
    fputs(is_class ? "class " : "", stdout);
    field_print(object, is_class ? "text" : "class");
    printf("@%s", field_text(object, "id"));
    if (json_object_get(object, "length"))
        printf(" of %lld", field_integer(object, "length"));
    if (json_object_get(object, "text") && !is_class) {
        fputs(" \"", stdout);
        field_print(object, "text");
        fputs(json_object_get(object, "text_length") ? "\"..." : "\"", stdout);
    }
}

static void print_value(json_t *value)
{
    const char *key, *separator = "";
    json_t *member;
    if (json_object_get(value, "id") && json_object_get(value, "class") && json_object_get(value, "bytes")) {
        print_mention(value);
    } else if (json_is_object(value)) {
        putchar('{');
        json_object_foreach(value, key, member)
        {
            fputs(separator, stdout);
            printable_print(stdout, key);
            fputs(": ", stdout);
            print_value(member);
            separator = ", ";
        }
        putchar('}');
    } else if (json_is_array(value)) {
        putchar('[');
        EACH_ITEM(item, value)
        {
            fputs(item_place ? ", " : "", stdout);
            print_value(item);
        }
        putchar(']');
    } else if (json_is_string(value)) {
        printable_print(stdout, json_string_value(value));
    } else {
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    }
}

static void print_step(const json_t *step)
{
    if (*field_text(step, "via") && strcmp(field_text(step, "via"), "class") != 0) {
        field_print(step, "via");
        fputs(" -> ", stdout);
    }
    print_mention(step);
    putchar('\n');
}

static void print_level(const json_t *rows, int depth)
{
    EACH_ITEM(row, rows)
    {
        double share = json_number_value(json_object_get(row, "share"));
        if (depth && share < LEAST_SHARE)
            continue;
        printf("%12lld %5.1f%% %10lld  %*s", field_integer(row, "retained_bytes"), 100 * share,
               field_integer(row, "bytes"), 2 * depth, "");
        print_step(row);
        print_level(json_object_get(row, "children"), depth + 1);
    }
}

void heap_text_dominators(json_t *rows)
{
    puts("    retained  share        own  object");
    print_level(rows, 0);
    json_decref(rows);
}

void heap_text_object(json_t *object)
{
    print_mention(object);
    printf(": %lld bytes, retains %lld\n", field_integer(object, "bytes"), field_integer(object, "retained_bytes"));
    EACH_ITEM(field, json_object_get(object, "fields"))
    {
        fputs("  ", stdout);
        field_print(field, "name");
        fputs(" = ", stdout);
        print_value(json_object_get(field, "value"));
        putchar('\n');
    }
    EACH_ITEM(root, json_object_get(object, "roots"))
    {
        fputs("A root: ", stdout);
        print_value(root);
        putchar('\n');
    }
    printf("Referrers: %lld\n", field_integer(object, "referrer_count"));
    EACH_ITEM(referrer, json_object_get(object, "referrers"))
    {
        fputs("  ", stdout);
        print_mention(referrer);
        fputs(", by ", stdout);
        field_print(referrer, "via");
        putchar('\n');
    }
    json_decref(object);
}

void heap_text_path(json_t *steps)
{
    if (!json_array_size(steps))
        puts("No root leads to it: it is garbage.");
    EACH_ITEM(step, steps)
    {
        if (field_integer(step, "skipped"))
            printf("  (%lld more steps)\n", field_integer(step, "skipped"));
        fputs(step_place ? "  " : "", stdout);
        print_step(step);
    }
    json_decref(steps);
}

void heap_text_results(json_t *results)
{
    EACH_ITEM(result, results)
    {
        print_value(result);
        putchar('\n');
    }
    json_decref(results);
}

static void print_waste(const json_t *report, const char *kind, const char *title)
{
    const json_t *table = json_object_get(report, kind);
    long long bytes = field_integer(table, "bytes"), live = field_integer(report, "live_bytes");
    printf("%lld %s waste %s, %.1f%% of the live heap\n", field_integer(table, "count"), title, output_size(bytes).text,
           live ? 100.0 * bytes / live : 0);
    if (bytes)
        puts("         bytes        count");
    EACH_ITEM(row, json_object_get(table, "rows"))
    {
        bool is_string = json_object_get(row, "text");
        printf("%14lld %12lld  %s", field_integer(row, "bytes"), field_integer(row, "count"), is_string ? "\"" : "");
        field_print(row, is_string ? "text" : "class");
        if (is_string)
            fputs(field_integer(row, "length") > WASTE_TEXT_CHARS ? "\"..." : "\"", stdout);
        else if (field_integer(row, "elements"))
            printf(" with %lld of %lld slots in use", field_integer(row, "elements"), field_integer(row, "slots"));
        fputs(!*field_text(row, "holder") ? "" : is_string ? ", the most in " : ", in ", stdout);
        field_print(row, "holder");
        putchar('\n');
    }
}

void heap_text_waste(json_t *report)
{
    print_waste(report, "duplicate_strings", "duplicate strings");
    putchar('\n');
    print_waste(report, "empty_collections", "empty collections");
    putchar('\n');
    print_waste(report, "oversized_collections", "oversized collections");
    json_decref(report);
}

static void print_lock(const char *verb, const json_t *lock)
{
    printf("\t- %s<%s> (a ", verb, field_text(lock, "address"));
    field_print(lock, "class");
    puts(")");
}

/* Locals that retain little are left to the JSON. */
static void print_frames(const json_t *thread, long long live_bytes)
{
    const json_t *lock = json_object_get(thread, "waits_for");
    EACH_ITEM(frame, json_object_get(thread, "stack"))
    {
        fputs("\tat ", stdout);
        print_value(frame);
        putchar('\n');
        if (frame_place == 0 && json_is_object(lock))
            print_lock("parking to wait for  ", lock);
        EACH_ITEM(local, json_object_get(thread, "locals"))
        {
            long long retained = field_integer(local, "retained_bytes");
            if ((size_t)field_integer(local, "frame") != frame_place || retained < LEAST_SHARE * live_bytes)
                continue;
            printf("\t- a local retains %s: ", output_size(retained).text);
            print_mention(local);
            putchar('\n');
        }
    }
}

static void print_thread(const json_t *thread, long long live_bytes)
{
    putchar('"');
    field_print(thread, "name");
    printf("\" #%lld%s retained=%lld\n", field_integer(thread, "id"),
           json_is_true(json_object_get(thread, "virtual"))  ? " virtual"
           : json_is_true(json_object_get(thread, "daemon")) ? " daemon"
                                                             : "",
           field_integer(thread, "retained_bytes"));
    if (*field_text(thread, "state"))
        printf("   java.lang.Thread.State: %s\n", field_text(thread, "state"));
    if (field_integer(thread, "count") > 1)
        printf("   The first of %lld virtual threads with these frames and this state\n",
               field_integer(thread, "count"));
    print_frames(thread, live_bytes);
    EACH_ITEM(lock, json_object_get(thread, "holds"))
    {
        fputs(lock_place ? "" : "\n   Locked ownable synchronizers:\n", stdout);
        print_lock("", lock);
    }
    putchar('\n');
}

void heap_text_threads(json_t *report)
{
    puts("Full thread dump of a heap dump, which does not say who holds or awaits which monitor:\n");
    EACH_ITEM(thread, json_object_get(report, "threads"))
    print_thread(thread, field_integer(report, "live_bytes"));
    EACH_ITEM(cycle, json_object_get(report, "deadlocks"))
    {
        puts("Found one Java-level deadlock:\n=============================");
        EACH_ITEM(member, cycle)
        {
            putchar('"');
            print_value(member);
            fputs("\":\n  waiting for an ownable synchronizer,\n  which is held by \"", stdout);
            print_value(json_array_get(cycle, (member_place + 1) % json_array_size(cycle)));
            puts("\"\n");
        }
    }
    json_decref(report);
}

static int most_bytes_first(const void *a, const void *b)
{
    return LARGER_FIRST(field_integer(*(json_t *const *)a, "bytes"), field_integer(*(json_t *const *)b, "bytes"));
}

void heap_text_profile(json_t *rows, size_t most_rows)
{
    static const char *const sums[] = {"instances", "bytes", "survived_bytes", "live_bytes"};
    json_t *by_site = json_object();
    LOCAL_BUFFER(sites);
    long long instances = 0, bytes = 0;
    EACH_ITEM(row, rows)
    {
        instances += field_integer(row, "instances");
        bytes += field_integer(row, "bytes");
        char *key = names_format("%s %s", field_text(row, "class"), field_text(row, "site"));
        json_t *site = json_object_get(by_site, key);
        for (size_t i = 0; site && i < sizeof sums / sizeof *sums; i++)
            json_integer_set(json_object_get(site, sums[i]),
                             field_integer(site, sums[i]) + field_integer(row, sums[i]));
        if (!site)
            json_object_set(by_site, key, *BUFFER_PUSH(&sites, json_t *, row));
        free(key);
    }
    BUFFER_SORT(&sites, json_t *, most_bytes_first);
    puts("         bytes  share    instances survived       live  class, and the program's line that allocates it");
    for (size_t i = 0; i < most_rows && i < BUFFER_COUNT(&sites, json_t *); i++) {
        const json_t *site = BUFFER_ITEMS(&sites, json_t *)[i];
        long long own = field_integer(site, "bytes");
        printf("%14lld %5.1f%% %12lld %7.1f%% %10s  ", own, 100.0 * own / bytes, field_integer(site, "instances"),
               100.0 * field_integer(site, "survived_bytes") / own,
               output_size(field_integer(site, "live_bytes")).text);
        field_print(site, "class");
        fputs(" at ", stdout);
        field_print(site, "site");
        putchar('\n');
    }
    printf("%14lld %6s %12lld in all, at %zu sites\n", bytes, "", instances, BUFFER_COUNT(&sites, json_t *));
    json_decref(by_site);
    json_decref(rows);
}

void heap_text_collapsed(json_t *rows)
{
    EACH_ITEM(row, rows)
    {
        const json_t *stack = json_object_get(row, "stack");
        for (size_t i = json_array_size(stack); i-- > 0;) {
            print_value(json_array_get(stack, i));
            putchar(';');
        }
        field_print(row, "class");
        printf(" %lld\n", field_integer(row, "bytes"));
    }
    json_decref(rows);
}
