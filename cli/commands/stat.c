/* reprise stat: jstat's columns over a recorded run. */
#include "analysis/oom/spaces.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "replay/snapshots/seeking.h"
#include "store/window.h"
#include "vm/machine.h"
#include "vm/tiers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { DEFAULT_ROWS = 20 };

struct stat_question {
    enum spaces_view view;
    bool is_of_compiler;
    uint64_t interval_millis; /* 0 to spread the rows evenly over the ticks */
    uint64_t rows;
};

static int width_of(const struct stat_question *question, const char *column)
{
    bool is_cause = strcmp(column, "LGCC") == 0 || strcmp(column, "GCC") == 0;
    if (question->is_of_compiler)
        return (int)strlen(column);
    return is_cause                         ? -20
           : strstr(column, "GC")           ? 7
           : question->view == SPACES_GC    ? 10
           : question->view == SPACES_CLASS ? 8
                                            : 6;
}

/* jstat's -class has two columns of one name, and a time that is not kept here. */
static void print_row(const struct stat_question *question, json_t *row, bool is_header)
{
    const char *column;
    json_t *value;
    json_object_foreach(row, column, value)
    {
        int width = width_of(question, column);
        int decimals = strstr(column, "GCT")                                           ? 3
                       : question->view == SPACES_GC || question->view == SPACES_CLASS ? 1
                                                                                       : 2;
        if (!is_header && json_is_string(value) && !printable_as_it_is(json_string_value(value)))
            printable_print(stdout, json_string_value(value));
        else if (is_header || json_is_string(value) || json_is_null(value))
            printf("%*s ", width, is_header ? column : json_is_null(value) ? "-" : json_string_value(value));
        else
            printf("%*.*f ", width, json_is_real(value) ? decimals : 0, json_number_value(value));
    }
    if (question->view == SPACES_CLASS)
        printf("%8s %8s", is_header ? "Bytes" : "-", is_header ? "Time" : "-");
    putchar('\n');
}

/* What is compiled is not recorded, so these are the replay's own. The machine has no clock to time its compilers by.
 */
static json_t *compiler_row(void)
{
    return json_pack("{sI sI sI sn sI so sI sI}", "Compiled", (json_int_t)tier_statistics.compiled, "Failed",
                     (json_int_t)tier_statistics.refused, "Invalid", (json_int_t)tier_statistics.retired, "Time",
                     "FailedType", (json_int_t)(tier_statistics.refused > 0), "FailedMethod",
                     printable_json(tier_statistics.refused ? tier_statistics.last_refused : NULL), "Optimised",
                     (json_int_t)tier_statistics.optimised, "Vectorised", (json_int_t)tier_statistics.vectorised);
}

static int sample(struct replaying *replaying, struct replayer *replayer)
{
    const struct stat_question *question = replaying->context;
    const Summary *summary = replaying->recording->summary;
    LOCAL_BUFFER(ticks);
    struct instant_clock clock = {.reader.source = replaying->source};
    struct problem ignored;
    uint64_t first_tick = window_first_tick(summary), first_millis = window_first_millis(summary);
    for (uint64_t row = 1, tick = 0; row <= question->rows && tick < summary->ticks; row++) {
        if (!question->interval_millis)
            tick = first_tick + (long double)(summary->ticks - first_tick) * row / question->rows;
        else if (!instant_clock_tick(&clock, first_millis + (long double)question->interval_millis * row, &tick,
                                     &ignored))
            tick = summary->ticks;
        buffer_append(&ticks, &tick, sizeof tick);
    }
    event_reader_free(&clock.reader);

    struct output_array array = {0};
    bool is_json = replaying->invocation->flags[FLAG_json];
    for (size_t i = 0; i < ticks.length / sizeof(uint64_t); i++) {
        uint64_t tick = ((uint64_t *)ticks.data)[i];
        if (i == 0 || tick > machine_tick())
            replaying_reach(replayer, &(struct instant){.kind = INSTANT_TICK, .tick = tick});
        if (!replayer_has_run(replayer))
            fail("the recording ends before its machine has run, so it has no heap");
        json_t *row = question->is_of_compiler ? compiler_row() : spaces_row(question->view);
        if (is_json) {
            json_object_set_new(row, "tick", json_integer(machine_tick()));
            output_array_add(&array, row);
            continue;
        }
        if (i == 0)
            print_row(question, row, true);
        print_row(question, row, false);
        json_decref(row);
    }
    if (is_json)
        output_array_end(&array);
    return 0;
}

static uint64_t parse_positive(const char *text, bool is_interval)
{
    char *unit;
    uint64_t number = strtoull(text, &unit, 10);
    if (isdigit((unsigned char)*text) && number && number <= UINT32_MAX &&
        (!*unit || (is_interval && (strcmp(unit, "ms") == 0 || strcmp(unit, "s") == 0))))
        return *unit == 's' ? number * 1000 : number;
    fail(is_interval ? "INTERVAL needs a time such as 250ms or 2s, not \"%s\""
                     : "COUNT needs a number above 0, not \"%s\"",
         text);
}

static int run_stat(const struct invocation *invocation)
{
    static const enum flag views[] = {FLAG_stat_gc, FLAG_stat_gcutil, FLAG_stat_gccause, FLAG_stat_class};
    struct stat_question question = {.rows = DEFAULT_ROWS, .is_of_compiler = invocation->flags[FLAG_stat_compiler]};
    size_t chosen = question.is_of_compiler;
    for (enum spaces_view view = SPACES_GC; view <= SPACES_CLASS; view++)
        if (invocation->flags[views[view]]) {
            question.view = view;
            chosen++;
        }
    if (chosen != 1)
        fail("stat needs one of -gc, -gcutil, -gccause, -class and -compiler; for example: %s",
             invocation->command->example);
    if (invocation->operand_count > 1) {
        question.interval_millis = parse_positive(invocation->operands[1], true);
        question.rows = invocation->operand_count > 2 ? parse_positive(invocation->operands[2], false) : UINT64_MAX;
    }
    return replaying_start(&(struct replaying){
        .invocation = invocation, .body = sample, .context = &question, .remembers = !question.is_of_compiler});
}

const struct command stat_command = {
    .name = "stat",
    .operands = "REC [INTERVAL] [COUNT]",
    .summary = "Print jstat's columns over a run",
    .example = "reprise stat last -gcutil 250ms 20",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(stat_gc) | FLAG(stat_gcutil) | FLAG(stat_gccause) | FLAG(stat_class) | FLAG(stat_compiler) |
             FLAG(json) | FLAG(store),
    .run = run_stat,
};
