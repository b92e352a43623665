/* The options that turn the collector's log on, and the selection and decoration of its lines. */
#include "vm/gc/log_output.h"

#include "vm/arena/pool.h"
#include "vm/gc/collector.h"
#include "vm/gc/log.h"
#include "vm/gc/uptime.h"

#include <string.h>

static const char *const level_names[] = {"off", "error", "warning", "info", "debug", "trace"};

/* In the order in which they stand before a line. */
enum decorator { TIME, UTC_TIME, UPTIME, TIME_MILLIS, UPTIME_MILLIS, TIME_NANOS, UPTIME_NANOS, LEVEL, TAGS };

static const char *const decorator_names[][2] = {{"time", "t"},         {"utctime", "utc"},     {"uptime", "u"},
                                                 {"timemillis", "tm"},  {"uptimemillis", "um"}, {"timenanos", "tn"},
                                                 {"uptimenanos", "un"}, {"level", "l"},         {"tags", "tg"}};

/* One -Xlog option. */
struct output {
    const char *selections; /* gc*=debug,gc+heap=off */
    const char *file;       /* or NULL for `descriptor` */
    int descriptor;
    unsigned decorators;         /* a bit for each */
    int level_width, tags_width; /* columns only ever widen */
};

static VECTOR(struct output) outputs MACHINE_STATE;

/* A part of a text, which is cut off its front word by word. */
struct words {
    const char *start;
    size_t length;
};

static struct words words_of(const char *text)
{
    return (struct words){text, strlen(text)};
}

static struct words cut_word(struct words *rest, char separator)
{
    const char *end = memchr(rest->start, separator, rest->length);
    struct words word = {rest->start, end ? (size_t)(end - rest->start) : rest->length};
    size_t taken = word.length + (end != NULL);
    *rest = (struct words){rest->start + taken, rest->length - taken};
    return word;
}

static bool words_equal(struct words a, struct words b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static bool words_are(struct words words, const char *text)
{
    return words_equal(words, words_of(text));
}

/* Whether each word of `some` is among `all`. */
static bool words_within(struct words some, char some_separator, struct words all, char all_separator)
{
    while (some.length) {
        struct words word = cut_word(&some, some_separator), rest = all;
        bool found = false;
        while (rest.length && !found)
            found = words_equal(word, cut_word(&rest, all_separator));
        if (!found)
            return false;
    }
    return true;
}

/* -1 if it is none. */
static int level_named(struct words name)
{
    for (size_t level = 0; level < COUNT_OF(level_names); level++)
        if (words_are(name, level_names[level]))
            return (int)level;
    return name.length ? -1 : LOG_INFO;
}

/* The last selection that matches decides. */
static int level_selected(const struct output *output, struct words tags)
{
    int level = LOG_OFF;
    for (struct words rest = words_of(output->selections); rest.length;) {
        struct words selection = cut_word(&rest, ','), wanted = cut_word(&selection, '=');
        bool is_wild = wanted.length && wanted.start[wanted.length - 1] == '*';
        wanted.length -= is_wild;
        if (words_are(wanted, "all") ||
            (words_within(wanted, '+', tags, ',') && (is_wild || words_within(tags, ',', wanted, '+'))))
            level = level_named(selection);
    }
    return level;
}

static void print_decorator(struct text *line, enum decorator which, const struct output *output, enum log_level level,
                            const char *tags)
{
    uint64_t millis = uptime_nanos() / 1000000;
    switch (which) {
    case TIME:
    case UTC_TIME:
        uptime_print_date(line);
        break;
    case UPTIME:
        text_printf(line, "%lu.%03lus", millis / 1000, millis % 1000);
        break;
    case TIME_MILLIS:
    case UPTIME_MILLIS:
        text_printf(line, "%lums", which == TIME_MILLIS ? uptime_epoch_millis() : millis);
        break;
    case TIME_NANOS:
    case UPTIME_NANOS:
        text_printf(line, "%luns", uptime_nanos());
        break;
    case LEVEL:
        text_printf(line, "%-*s", output->level_width, level_names[level]);
        break;
    case TAGS:
        text_printf(line, "%-*s", output->tags_width, tags);
    }
}

static void decorate(struct text *line, struct output *output, enum log_level level, const char *tags)
{
    output->level_width = (int)size_max((size_t)output->level_width, strlen(level_names[level]));
    output->tags_width = (int)size_max((size_t)output->tags_width, strlen(tags));
    for (enum decorator which = TIME; which <= TAGS; which++)
        if (output->decorators >> which & 1) {
            text_append(line, "[", 1);
            print_decorator(line, which, output, level, tags);
            text_append(line, "]", 1);
        }
    if (line->length)
        text_append(line, " ", 1);
}

bool log_is_on(enum log_level level, const char *tags)
{
    for (const struct output *output = outputs.items; output < outputs.items + outputs.count; output++)
        if (level_selected(output, words_of(tags)) >= (int)level)
            return true;
    return false;
}

void log_line(enum log_level level, const char *tags, const char *format, ...)
{
    for (struct output *output = outputs.items; output < outputs.items + outputs.count; output++) {
        if (level_selected(output, words_of(tags)) < (int)level)
            continue;
        LOCAL_TEXT(line);
        decorate(&line, output, level, tags);
        va_list arguments;
        va_start(arguments, format);
        text_vprintf(&line, format, arguments);
        va_end(arguments);
        text_append(&line, "\n", 1);
        if (output->file)
            OBSERVE(logged_to_file, output->file, line.chars, line.length);
        else
            OBSERVE(logged, output->descriptor, line.chars, line.length);
    }
}

/* Options for the same place add up to one output. */
static struct output *output_to(struct words place)
{
    struct output fresh = {.selections = "", .descriptor = 1, .decorators = 1 << UPTIME | 1 << LEVEL | 1 << TAGS};
    if (words_are(place, "stderr")) {
        fresh.descriptor = 2;
    } else if (place.length && !words_are(place, "stdout")) {
        if (place.length > strlen("file=") && memcmp(place.start, "file=", strlen("file=")) == 0)
            cut_word(&place, '=');
        if (place.length > 2 && place.start[0] == '"' && place.start[place.length - 1] == '"')
            place = (struct words){place.start + 1, place.length - 2};
        fresh.file = meta_copy(place.start, place.length);
    }
    for (struct output *output = outputs.items; output < outputs.items + outputs.count; output++)
        if (output->file && fresh.file ? strcmp(output->file, fresh.file) == 0
                                       : output->file == fresh.file && output->descriptor == fresh.descriptor)
            return output;
    vector_push(&outputs, fresh);
    return &outputs.items[outputs.count - 1];
}

uint32_t gc_log_file_count(void)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < outputs.count; i++)
        count += outputs.items[i].file != NULL;
    return count;
}

static void select_lines(struct output *output, struct words selections)
{
    LOCAL_TEXT(joined);
    text_printf(&joined, "%s%s%.*s", output->selections, *output->selections ? "," : "", (int)selections.length,
                selections.start);
    output->selections = meta_copy(joined.chars, joined.length);
}

static bool has_word(struct words list, const char *name, const char *abbreviation)
{
    return words_within(words_of(name), ',', list, ',') || words_within(words_of(abbreviation), ',', list, ',');
}

/* selections:place:decorators:rotation */
static bool take_xlog(struct words rest, const char *option, struct text *error)
{
    struct words selections = cut_word(&rest, ':'), place = cut_word(&rest, ':'), decorators = cut_word(&rest, ':');
    bool names_gc = false;
    for (struct words each = selections; each.length;) {
        struct words selection = cut_word(&each, ','), tags = cut_word(&selection, '=');
        if (level_named(selection) < 0) {
            text_printf(error, "Invalid -Xlog option '%s': there is no level '%.*s'", option, (int)selection.length,
                        selection.start);
            return true;
        }
        names_gc |= words_within(words_of("gc"), '+', cut_word(&tags, '*'), '+');
    }
    if (!names_gc)
        return false;
    struct output *output = output_to(place);
    select_lines(output, selections);
    if (decorators.length) {
        output->decorators = 0;
        for (enum decorator which = TIME; which <= TAGS; which++)
            if (has_word(decorators, decorator_names[which][0], decorator_names[which][1]))
                output->decorators |= 1U << which;
    }
    return true;
}

bool gc_log_take_option(const char *option, struct text *error)
{
    static const struct {
        const char *option, *selections;
    } shorthands[] = {
        {"-verbose:gc", "gc"},
        {"-verbosegc", "gc"},
        {"-XX:+PrintGC", "gc"},
        {"-XX:+PrintGCDetails", "gc*"},
    };
    for (size_t i = 0; i < COUNT_OF(shorthands); i++)
        if (strcmp(option, shorthands[i].option) == 0) {
            select_lines(output_to(words_of("")), words_of(shorthands[i].selections));
            return true;
        }
    struct words rest = words_of(option), name = cut_word(&rest, ':');
    if (words_are(name, "-Xloggc")) {
        select_lines(output_to(rest), words_of("gc"));
        return true;
    }
    return words_are(name, "-Xlog") && take_xlog(rest, option, error);
}
