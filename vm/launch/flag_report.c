/* Lists, in HotSpot's formats, the flags that are in force: those given that have an effect, and the machine's sizes.
 */
#include "vm/launch/flag_report.h"

#include "vm/classlib/versions.h"
#include "vm/gc/flags.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/heap.h"
#include "vm/launch/hotspot_flags.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/observer.h"

#include <stdio.h>
#include <string.h>

enum { STANDARD_OUTPUT = 1, NUMBER_CHARS = 24 };

struct report {
    VECTOR(struct property) flags; /* by name, each once */
    VECTOR(char *) numbers;
};

static void report_set(struct report *report, struct property flag)
{
    uint32_t place = 0;
    while (place < report->flags.count && strcmp(report->flags.items[place].name, flag.name) < 0)
        place++;
    if (place == report->flags.count || strcmp(report->flags.items[place].name, flag.name) != 0) {
        vector_push(&report->flags, flag);
        struct property *items = report->flags.items;
        memmove(items + place + 1, items + place, (report->flags.count - place - 1) * sizeof *items);
    }
    report->flags.items[place] = flag;
}

static void report_set_number(struct report *report, const char *name, uint64_t number)
{
    char *digits = meta_allocate(NUMBER_CHARS);
    snprintf(digits, NUMBER_CHARS, "%lu", number);
    vector_push(&report->numbers, digits);
    report_set(report, (struct property){name, digits});
}

static void report_set_switch(struct report *report, const char *name, bool is_on)
{
    report_set(report, (struct property){name, is_on ? "true" : "false"});
}

static void report_fill(struct report *report)
{
    for (uint32_t i = 0; i < options.flags.count; i++) {
        struct property flag = options.flags.items[i];
        uint64_t number = 0;
        if (hotspot_flag_kind(flag.name) != FLAG_TEXT && option_parse_size(flag.value, &number))
            report_set_number(report, flag.name, number);
        else
            report_set(report, flag);
    }
    struct heap_statistics heap = heap_statistics();
    report_set(report, (struct property){"Collector", heap.collector});
    report_set(report, (struct property){"UseCompressedOops", "true"});
    report_set(report, (struct property){"UseCompressedClassPointers", "true"});
    if (library_version() >= 25)
        report_set(report, (struct property){"UseCompactObjectHeaders", "false"});
    report_set_number(report, "InitialHeapSize", (uint64_t)heap.heap.initial);
    report_set_number(report, "MaxHeapSize", heap.limit_bytes);
    report_set_number(report, "ActiveProcessorCount", options.processors);
    report_set_number(report, "ThreadStackSize", options.stack_bytes / 1024);
}

/* Adds the flags that were not given, and puts the heap's as it has settled them. */
static void report_fill_defaults(struct report *report)
{
    /* Libraries ask for these to learn the sizes of objects and the limits of memory. */
    static const struct property fixed[] = {
        {"CompactStrings", "true"}, {"MaxDirectMemorySize", "0"}, {"ObjectAlignmentInBytes", "8"}, {"UseZGC", "false"}};
    static const struct property collectors[] = {{"UseSerialGC", "serial"},         {"UseParallelGC", "parallel"},
                                                 {"UseConcMarkSweepGC", "cms"},     {"UseG1GC", "g1"},
                                                 {"UseShenandoahGC", "shenandoah"}, {"UseEpsilonGC", "epsilon"}};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (!options_flag(fixed[i].name))
            report_set(report, fixed[i]);
    for (size_t i = 0; i < COUNT_OF(collectors); i++)
        report_set_switch(report, collectors[i].name, strcmp(heap_statistics().collector, collectors[i].value) == 0);
#define SET_NUMBER(field, name, ...) report_set_number(report, name, gc_flags.field);
#define SET_SWITCH(field, name, ...) report_set_switch(report, name, gc_flags.field);
    GC_NUMBER_FLAGS(SET_NUMBER)
    GC_SWITCH_FLAGS(SET_SWITCH)
#define SET_WORD(field, name, ...) \
    report_set(report, (struct property){name, (const char *[]){__VA_ARGS__}[gc_flags.field]});
    GC_WORD_FLAGS(SET_WORD)
    report_set_number(report, "NewSize", heap_young_layout().initial_bytes);
    report_set_number(report, "MaxNewSize", heap_young_layout().most_bytes);
}

static void report_free(struct report *report)
{
    for (uint32_t i = 0; i < report->numbers.count; i++)
        meta_free(report->numbers.items[i]);
    meta_free(report->numbers.items);
    meta_free(report->flags.items);
}

static bool is_switch(struct property flag)
{
    return option_is_among(flag.value, "true false");
}

static void print_as_options(const struct report *report)
{
    for (uint32_t i = 0; i < report->flags.count; i++) {
        struct property flag = report->flags.items[i];
        if (is_switch(flag))
            observe_log(STANDARD_OUTPUT, "-XX:%c%s ", *flag.value == 't' ? '+' : '-', flag.name);
        else
            observe_log(STANDARD_OUTPUT, "-XX:%s=%s ", flag.name, flag.value);
    }
    observe_log(STANDARD_OUTPUT, "\n");
}

static void print_as_table(const struct report *report)
{
    observe_log(STANDARD_OUTPUT, "[Global flags]\n");
    for (uint32_t i = 0; i < report->flags.count; i++) {
        struct property flag = report->flags.items[i];
        uint64_t unused = 0;
        const char *type = option_parse_size(flag.value, &unused) ? "size_t" : "ccstr";
        observe_log(STANDARD_OUTPUT, "%9s %-40s = %-30s %20s {%s}\n", is_switch(flag) ? "bool" : type, flag.name,
                    flag.value, "{product}", options_flag(flag.name) ? "command line" : "ergonomic");
    }
}

void flag_report_print(void)
{
    bool as_options = options_flag_is_on("PrintCommandLineFlags", false);
    bool as_table = options_flag_is_on("PrintFlagsFinal", false);
    if (!as_options && !as_table)
        return;
    struct report report = {0};
    report_fill(&report);
    if (as_options)
        print_as_options(&report);
    if (as_table) {
        report_fill_defaults(&report);
        print_as_table(&report);
    }
    report_free(&report);
}

void flag_report_list(struct text *texts)
{
    struct report report = {0};
    report_fill(&report);
    report_fill_defaults(&report);
    for (uint32_t i = 0; i < report.flags.count; i++)
        text_printf(texts, "%s%c%s%c", report.flags.items[i].name, 0, report.flags.items[i].value, 0);
    report_free(&report);
}
