/* Parses the heap's options, and refuses those that contradict one another. */
#include "vm/gc/flags.h"

#include "vm/arena/pool.h"
#include "vm/gc/collector.h"
#include "vm/gc/log.h"
#include "vm/gc/script.h"
#include "vm/gc/services.h"
#include "vm/launch/option_syntax.h"

#include <string.h>

/* HotSpot starts with a 64th of the host's memory; a run here must not depend on the host. */
enum { HEAP_ALIGNMENT = 2 << 20, DEFAULT_INITIAL_BYTES = 256 << 20 };

#define DEFAULT_VALUE(field, name, value, ...) .field = (value),
#define DEFAULT_FLAGS                                                                        \
    {                                                                                        \
        GC_NUMBER_FLAGS(DEFAULT_VALUE) GC_SWITCH_FLAGS(DEFAULT_VALUE).revision = GC_REVISION \
    }

struct gc_flags gc_flags MACHINE_STATE = DEFAULT_FLAGS;
static VECTOR(const char *) overrides MACHINE_STATE;
static bool has_margin MACHINE_STATE;
size_t gc_flags_stated_limit MACHINE_STATE;

enum { LEAST_MARGIN_BYTES = 16 << 20 };

#define NUMBER_ROW(field, name, value, least, most) name, offsetof(struct gc_flags, field), least, most
#define FIRST_NUMBER(...) {NUMBER_ROW(__VA_ARGS__), GC_CHANGE_original},
#define LATER_NUMBER(...) {NUMBER_ROW(__VA_ARGS__), GC_CHANGE_later_flags},
static const struct number_flag {
    const char *name;
    size_t offset;
    uint64_t least, most;
    enum gc_change since;
} number_flags[] = {GC_FIRST_NUMBER_FLAGS(FIRST_NUMBER) GC_LATER_NUMBER_FLAGS(LATER_NUMBER)};

#define FIRST_SWITCH(field, name, value) {name, offsetof(struct gc_flags, field), GC_CHANGE_original},
#define LATER_SWITCH(field, name, value) {name, offsetof(struct gc_flags, field), GC_CHANGE_later_flags},
static const struct switch_flag {
    const char *name;
    size_t offset;
    enum gc_change since;
} switch_flags[] = {GC_FIRST_SWITCH_FLAGS(FIRST_SWITCH) GC_LATER_SWITCH_FLAGS(LATER_SWITCH)};

_Static_assert(COUNT_OF(number_flags) <= 64 && COUNT_OF(switch_flags) <= 64 && WORK_KINDS <= 64, "each row has a bit");

#define WORD_ROW(field, name, ...) {name, offsetof(struct gc_flags, field), {__VA_ARGS__}},
static const struct word_flag {
    const char *name;
    size_t offset;
    const char *words[4];
} word_flags[] = {GC_WORD_FLAGS(WORD_ROW)};

/* ZGC's flags, which may have fractions, as Shenandoah's. */
static const struct {
    const char *prefix, *name;
    uint64_t thousandths; /* what 1 becomes */
} zgc_flags[] = {{"ZFragmentationLimit=", "ShenandoahGarbageThreshold", 1000},
                 {"ZAllocationSpikeTolerance=", "ShenandoahAllocSpikeFactor", 2500},
                 {"ZCollectionInterval=", "ShenandoahGuaranteedGCInterval", 1000000}};

static const struct collector_switch {
    const char *name, *collector;
    const char *absent; /* the collector that it asks for, if another stands in */
} collector_switches[] =
    {
        {"UseSerialGC", "serial", NULL},
        {"UseParallelGC", "parallel", NULL},
        {"UseParallelOldGC", "parallel", NULL},
        {"UseParNewGC", "parallel", NULL},
        {"UseConcMarkSweepGC", "cms", NULL},
        {"UseEpsilonGC", "epsilon", NULL},
        {"UseG1GC", "g1", NULL},
        {"UseShenandoahGC", "shenandoah", NULL},
        {"UseZGC", "shenandoah", "ZGC"},
},
  original_switches[] = {
      {"UseG1GC", "serial", "G1"},
      {"UseShenandoahGC", "serial", "Shenandoah"},
      {"UseZGC", "serial", "ZGC"},
};

static bool has_change(const struct gc_flags *flags, enum gc_change change)
{
#define SINCE(name, since) since,
    static const uint32_t revisions[] = {GC_CHANGES(SINCE)};
    return flags->revision >= revisions[change];
}

bool gc_revision_has(enum gc_change change)
{
    return has_change(&gc_flags, change);
}

void heap_select_revision(uint32_t revision)
{
    gc_flags.revision = (uint32_t)size_clamp(revision, 1, GC_REVISION);
}

static bool is_given(const struct gc_flags *flags, size_t offset)
{
    for (size_t row = 0; row < COUNT_OF(number_flags); row++)
        if (number_flags[row].offset == offset)
            return flags->given_numbers >> row & 1;
    return false;
}

bool gc_flag_is_given(const uint64_t *number)
{
    return is_given(&gc_flags, (size_t)((const char *)number - (const char *)&gc_flags));
}

#define IS_GIVEN(flags, field) is_given(flags, offsetof(struct gc_flags, field))

static bool set_number(struct gc_flags *flags, const char *name, size_t name_length, const char *value,
                       const char *option, struct text *error)
{
    for (const struct number_flag *flag = number_flags; flag < number_flags + COUNT_OF(number_flags); flag++) {
        if (strlen(flag->name) != name_length || memcmp(flag->name, name, name_length) != 0 ||
            !has_change(flags, flag->since))
            continue;
        flags->given_numbers |= 1UL << (flag - number_flags);
        uint64_t number;
        if (!option_parse_size(value, &number))
            text_printf(error, "Improperly specified VM option '%s'", option + strlen("-XX:"));
        else if (number < flag->least || number > flag->most)
            text_printf(error, "%s is outside the allowed range [ %lu ... %lu ]", option, flag->least, flag->most);
        else
            *(uint64_t *)((char *)flags + flag->offset) = number;
        return true;
    }
    return false;
}

static bool take_size(struct gc_flags *flags, const char *option, struct text *error)
{
    static const struct {
        const char *prefix, *what, *names[2];
    } sizes[] = {
        {"-Xmx", "maximum heap size", {"MaxHeapSize"}},
        {"-Xms", "initial heap size", {"InitialHeapSize"}},
        {"-Xmn", "initial young generation size", {"NewSize", "MaxNewSize"}},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *value = option_after(option, sizes[i].prefix);
        if (!value)
            continue;
        uint64_t number;
        if (!option_parse_size(value, &number))
            text_printf(error, "Invalid %s: %s", sizes[i].what, option);
        for (size_t n = 0; n < 2 && sizes[i].names[n] && !error->length; n++)
            set_number(flags, sizes[i].names[n], strlen(sizes[i].names[n]), value, option, error);
        return true;
    }
    return false;
}

static void choose_collector(struct gc_flags *flags, const char *name, struct text *error)
{
    flags->collector = collector_named(name);
    flags->chosen_by = NULL;
    if (flags->collector)
        return;
    text_printf(error, "Unknown collector '%s'; there are", name);
    for (size_t i = 0; heap_collector_name(i); i++)
        text_printf(error, "%s %s", i ? "," : "", heap_collector_name(i));
}

static bool is_cms_pair(const struct collector_switch *young, const struct collector_switch *old)
{
    return strcmp(young->name, "UseParNewGC") == 0 && strcmp(old->collector, "cms") == 0;
}

static bool are_rivals(const struct gc_flags *flags, const struct collector_switch *a, const struct collector_switch *b)
{
    return strcmp(a->collector, b->collector) != 0 ||
           (has_change(flags, GC_CHANGE_later_collectors) && a->absent != b->absent);
}

static void switch_collector(struct gc_flags *flags, const struct collector_switch *row, bool on, struct text *error)
{
    const struct collector_switch *earlier = flags->chosen_by;
    if (!on) {
        if (earlier == row)
            choose_collector(flags, heap_collector_name(0), error);
    } else if (earlier && is_cms_pair(row, earlier)) {
        return;
    } else if (earlier && are_rivals(flags, earlier, row) && !is_cms_pair(earlier, row)) {
        text_printf(error, "Multiple garbage collectors selected: -XX:+%s and -XX:+%s", earlier->name, row->name);
    } else {
        choose_collector(flags, row->collector, error);
        flags->chosen_by = row;
    }
}

static bool take_switch(struct gc_flags *flags, const char *name, bool on, struct text *error)
{
    for (size_t i = 0; i < COUNT_OF(switch_flags); i++)
        if (strcmp(name, switch_flags[i].name) == 0 && has_change(flags, switch_flags[i].since)) {
            flags->given_switches |= 1UL << i;
            *((bool *)flags + switch_flags[i].offset) = on;
            return true;
        }
    bool is_original = !has_change(flags, GC_CHANGE_later_collectors);
    for (size_t i = 0; is_original && i < COUNT_OF(original_switches); i++)
        if (strcmp(name, original_switches[i].name) == 0) {
            switch_collector(flags, &original_switches[i], on, error);
            return true;
        }
    if (!is_original && strcmp(name, "ZGenerational") == 0) {
        flags->shenandoah_mode = on ? SHENANDOAH_GENERATIONAL : 0;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(collector_switches); i++)
        if (strcmp(name, collector_switches[i].name) == 0) {
            switch_collector(flags, &collector_switches[i], on, error);
            return true;
        }
    return false;
}

static bool take_word(struct gc_flags *flags, const char *setting, struct text *error)
{
    for (const struct word_flag *flag = word_flags; flag < word_flags + COUNT_OF(word_flags); flag++) {
        const char *rest = option_after(setting, flag->name);
        if (!rest || *rest != '=')
            continue;
        for (size_t i = 0; i < COUNT_OF(flag->words); i++)
            if (strcmp(rest + 1, flag->words[i]) == 0) {
                *(uint64_t *)((char *)flags + flag->offset) = i;
                return true;
            }
        text_printf(error, "Unknown -XX:%s option '%s'; there are", flag->name, rest + 1);
        for (size_t i = 0; i < COUNT_OF(flag->words); i++)
            text_printf(error, "%s %s", i ? "," : "", flag->words[i]);
        return true;
    }
    return false;
}

/* False unless it is digits with at most one point, and under a billion. */
static bool parse_thousandths(const char *text, uint64_t *thousandths)
{
    size_t whole = strspn(text, "0123456789"), point = text[whole] == '.';
    size_t fraction = strspn(text + whole + point, "0123456789");
    *thousandths = 0;
    for (size_t i = 0; i < whole + 3; i++)
        *thousandths = *thousandths * 10 + (uint64_t)(i < whole + fraction ? text[i < whole ? i : i + 1] - '0' : 0);
    return whole + fraction && whole < 10 && !text[whole + point + fraction];
}

static bool take_zgc_flag(struct gc_flags *flags, const char *setting, const char *option, struct text *error)
{
    for (size_t i = 0; i < COUNT_OF(zgc_flags); i++) {
        const char *value = option_after(setting, zgc_flags[i].prefix);
        if (!value)
            continue;
        uint64_t thousandths;
        LOCAL_TEXT(scaled);
        if (parse_thousandths(value, &thousandths))
            text_printf(&scaled, "%lu", thousandths * zgc_flags[i].thousandths / 1000000);
        return set_number(flags, zgc_flags[i].name, strlen(zgc_flags[i].name), text_chars(&scaled), option, error);
    }
    return false;
}

/* -XX:Cost=NAME:NANOSECONDS */
static bool take_price(struct gc_flags *flags, const char *setting, const char *option, struct text *error)
{
    const char *price = option_after(setting, "Cost=");
    if (!price)
        return false;
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++) {
        const char *rest = option_after(price, costs_name(kind));
        if (!rest || *rest != ':')
            continue;
        uint64_t most = (uint64_t)costs_highest_price(kind);
        flags->given_prices |= 1UL << kind;
        if (!parse_thousandths(rest + 1, &flags->prices[kind]) || flags->prices[kind] > most * 1000)
            text_printf(error, "%s needs from 0 to %lu nanoseconds", option, most);
        return true;
    }
    text_printf(error, "%s names no kind of work; the form is -XX:Cost=NAME:NANOSECONDS, and there are", option);
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++)
        text_printf(error, "%s %s", kind ? "," : "", costs_name(kind));
    return true;
}

static bool take(struct gc_flags *flags, const char *option, struct text *error)
{
    const char *name = option_after(option, "-XX:");
    if (strcmp(option, "-Xnoclassgc") == 0)
        name = "-ClassUnloading";
    if (!name)
        return take_size(flags, option, error);
    if (*name == '+' || *name == '-')
        return take_switch(flags, name + 1, *name == '+', error);
    const char *chosen = option_after(name, "Collector=");
    if (chosen) {
        choose_collector(flags, chosen, error);
        return true;
    }
    if (has_change(flags, GC_CHANGE_later_flags) &&
        (take_word(flags, name, error) || take_zgc_flag(flags, name, option, error) ||
         take_price(flags, name, option, error)))
        return true;
    const char *equals = strchr(name, '=');
    return equals && set_number(flags, name, (size_t)(equals - name), equals + 1, option, error);
}

bool heap_take_option(const char *option, struct text *error)
{
    return take(&gc_flags, option, error) || gc_log_take_option(option, error);
}

void heap_override_options(const char *const *options, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(&overrides, meta_copy(options[i], strlen(options[i])));
}

static void check(const struct gc_flags *flags, struct text *error)
{
    if (flags->initial_heap > flags->max_heap)
        text_printf(error, "Initial heap size set to a larger value than the maximum heap size (-Xms, -Xmx)");
    else if (flags->initial_heap && flags->initial_heap < 1 << 20)
        text_printf(error, "Too small initial heap (-Xms)");
    else if (size_max(flags->new_size, flags->max_new_size) >= flags->max_heap)
        text_printf(error, "The young generation (-Xmn, NewSize, MaxNewSize) must be smaller than the heap (-Xmx)");
    else if (flags->max_new_size && flags->new_size > flags->max_new_size)
        text_printf(error, "NewSize (%lu) is greater than MaxNewSize (%lu)", flags->new_size, flags->max_new_size);
    else if (flags->min_free_percent > flags->max_free_percent)
        text_printf(error, "MinHeapFreeRatio (%lu) must be less than or equal to MaxHeapFreeRatio (%lu)",
                    flags->min_free_percent, flags->max_free_percent);
    else if (flags->least_young_percent > flags->most_young_percent)
        text_printf(error, "G1NewSizePercent (%lu) must be less than or equal to G1MaxNewSizePercent (%lu)",
                    flags->least_young_percent, flags->most_young_percent);
}

static void take_unless_given(struct gc_flags *flags, const char *option)
{
    LOCAL_TEXT(error);
    struct gc_flags taken = *flags;
    take(&taken, option, &error);
    if (taken.given_numbers != flags->given_numbers || taken.given_switches != flags->given_switches)
        *flags = taken;
}

/* As on HotSpot, SurvivorRatio sets the two ratios of parallel, which count the survivor spaces in. */
static void complete_survivor_ratios(struct gc_flags *flags)
{
    if (IS_GIVEN(flags, survivor_ratio) && !IS_GIVEN(flags, initial_survivor_ratio))
        flags->initial_survivor_ratio = flags->survivor_ratio + 2;
    if (IS_GIVEN(flags, survivor_ratio) && !IS_GIVEN(flags, min_survivor_ratio))
        flags->min_survivor_ratio = flags->survivor_ratio + 2;
    flags->initial_survivor_ratio = size_max(flags->initial_survivor_ratio, 3);
    flags->min_survivor_ratio = size_clamp(flags->min_survivor_ratio, 3, flags->initial_survivor_ratio);
}

static void complete(struct gc_flags *flags)
{
    if (!flags->collector)
        flags->collector = collector_named(heap_collector_name(0));
    for (size_t i = 0; i < COUNT_OF(flags->collector->defaults) && flags->collector->defaults[i]; i++)
        take_unless_given(flags, flags->collector->defaults[i]);
    if (has_change(flags, GC_CHANGE_ergonomics))
        complete_survivor_ratios(flags);
    flags->mixed_count = size_max(flags->mixed_count, 1);
    flags->max_heap = align_up(flags->max_heap, HEAP_ALIGNMENT);
    if (!flags->initial_heap)
        flags->initial_heap = size_max(DEFAULT_INITIAL_BYTES, flags->new_size + flags->new_size / 2);
    flags->initial_heap = size_min(align_up(flags->initial_heap, HEAP_ALIGNMENT), flags->max_heap);
}

static const char *stand_in_of(const struct gc_flags *flags)
{
    return flags->chosen_by ? flags->chosen_by->absent : NULL;
}

static bool decide_differently(struct gc_flags own, struct gc_flags other)
{
    other.revision = own.revision;
    complete(&own);
    complete(&other);
    other.threads = own.threads;
    other.verify_before = own.verify_before;
    other.verify_after = own.verify_after;
#define DIFFERS(field, ...) || own.field != other.field
    bool is_other = own.collector != other.collector || own.given_prices != other.given_prices ||
                    memcmp(own.prices, other.prices, sizeof own.prices) != 0 ||
                    (has_change(&own, GC_CHANGE_later_collectors) && stand_in_of(&own) != stand_in_of(&other));
    return is_other GC_NUMBER_FLAGS(DIFFERS) GC_WORD_FLAGS(DIFFERS) GC_SWITCH_FLAGS(DIFFERS);
}

/* A size that was chosen for another -Xmx is forgotten where it no longer fits, rather than refused. */
static void forget_unfit_sizes(struct gc_flags *flags, const struct gc_flags *before)
{
    if (flags->initial_heap == before->initial_heap && flags->initial_heap > flags->max_heap)
        flags->initial_heap = 0;
    if (flags->new_size == before->new_size && flags->new_size >= flags->max_heap)
        flags->new_size = 0;
    if (flags->max_new_size == before->max_new_size && flags->max_new_size >= flags->max_heap)
        flags->max_new_size = 0;
}

/* Returns whether the options matter. */
static bool override(struct gc_flags *flags, const char *const *options, size_t count, struct text *error)
{
    struct gc_flags before = *flags;
    flags->chosen_by = NULL;
    flags->revision = GC_REVISION;
    for (size_t i = 0; i < count && !error->length; i++)
        take(flags, options[i], error);
    if (!flags->chosen_by && flags->collector == before.collector)
        flags->chosen_by = before.chosen_by;
    if (flags->max_heap != before.max_heap)
        forget_unfit_sizes(flags, &before);
    bool matters = decide_differently(before, *flags);
    if (!matters)
        flags->revision = before.revision;
    return matters;
}

bool gc_flags_settle(struct text *error)
{
    uint32_t log_files = gc_log_file_count();
    for (uint32_t i = 0; i < overrides.count && !error->length; i++) {
        struct gc_flags scratch = DEFAULT_FLAGS;
        if (!take(&scratch, overrides.items[i], error) && !gc_log_take_option(overrides.items[i], error))
            text_printf(error, "%s is not an option of the heap, and no other can differ from the recording's",
                        overrides.items[i]);
        else if (!error->length && gc_log_file_count() > log_files)
            text_printf(error, "A replay writes no file; send the log of %s to stdout or stderr", overrides.items[i]);
    }
    override(&gc_flags, overrides.items, overrides.count, error);
    if (!error->length)
        check(&gc_flags, error);
    struct gc_flags given = gc_flags;
    complete(&gc_flags);
    gc_flags_stated_limit = gc_flags.max_heap;
    if (has_margin) {
        given.max_heap = size_min(gc_flags.max_heap + gc_flags.max_heap / 2 + LEAST_MARGIN_BYTES, ARENA_HEAP_SIZE);
        complete(&given);
        gc_flags = given;
    }
    return !error->length;
}

void heap_add_margin(void)
{
    has_margin = true;
}

const char *gc_flags_stand_in(void)
{
    return stand_in_of(&gc_flags);
}

/* What gc_flags would settle on, and whether the options matter. Whatever is wrong is for machine_create to say. */
static bool foresee(struct gc_flags *flags, const struct machine_launch *launch, const char *const *options,
                    size_t option_count)
{
    LOCAL_TEXT(error);
    *flags = (struct gc_flags)DEFAULT_FLAGS;
    flags->revision = launch->gc_revision;
    /* What follows the main class is the program's, whatever it looks like. */
    for (size_t i = 0, end = option_find_end(launch->arguments, launch->argument_count); i < end; i++)
        take(flags, launch->arguments[i], &error);
    bool matters = override(flags, options, option_count, &error);
    complete(flags);
    return matters;
}

uint32_t heap_workers_wanted(const struct machine_launch *launch, const char *const *options, size_t option_count)
{
    struct gc_flags flags;
    foresee(&flags, launch, options, option_count);
    if (!flags.collector->uses_workers)
        return 1;
    return flags.threads ? (uint32_t)size_min(flags.threads, WORKER_LIMIT) : WORKER_FOR_EACH_PROCESSOR;
}

bool heap_overrides_matter(const struct machine_launch *launch, const char *const *options, size_t option_count)
{
    struct gc_flags flags;
    return foresee(&flags, launch, options, option_count);
}
