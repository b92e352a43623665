/* Writes what Gate.java reads, and reads what Reports.java writes. */
#include "analysis/suite/runner.h"
#include "analysis/hunt/trial_output.h"

#include <string.h>

static const char report_mark[] = "\0reprise";

static struct {
    const char *verb, *entries;
    json_t *names;
    struct buffer request;
    void (*hear)(const struct runner_report *report);
} runner = {.entries = ""};

static void add_line(const char *line)
{
    buffer_append(&runner.request, line, strlen(line));
    buffer_append(&runner.request, "\n", 1);
}

static void compose(void)
{
    runner.request.length = 0;
    add_line(runner.verb);
    add_line(runner.entries);
    for (size_t i = 0; i < json_array_size(runner.names); i++)
        add_line(json_string_value(json_array_get(runner.names, i)));
}

static struct world_bytes request_bytes(void)
{
    return (struct world_bytes){runner.request.data, runner.request.length};
}

static bool take_field(const char **at, const char *end, const char **field)
{
    const char *zero = memchr(*at, 0, (size_t)(end - *at));
    *field = *at;
    *at = zero ? zero + 1 : end;
    return zero;
}

static void hear_output(int descriptor, const char *bytes, size_t length)
{
    if (length < sizeof report_mark || memcmp(bytes, report_mark, sizeof report_mark) != 0) {
        trial_output_note(descriptor, bytes, length);
        return;
    }
    struct runner_report report;
    const char *at = bytes + sizeof report_mark, *end = bytes + length;
    if (runner.hear && take_field(&at, end, &report.kind) && take_field(&at, end, &report.test) &&
        take_field(&at, end, &report.detail))
        runner.hear(&report);
}

void runner_prepare(struct stage_options *options)
{
    options->gate = "reprise.Gate";
    options->world.input = request_bytes;
    options->world.printed = hear_output;
}

void runner_request(const char *verb, const json_t *names)
{
    json_decref(runner.names);
    runner.verb = verb;
    runner.names = json_deep_copy(names);
    compose();
}

void runner_link_ahead(const char *option)
{
    runner.entries = strchr(option, '=') + 1;
    compose();
}

void runner_listen(void (*hear)(const struct runner_report *report))
{
    runner.hear = hear;
}

bool runner_begin(const char *verb, const json_t *names, struct problem *problem)
{
    runner_request(verb, names);
    if (!stage_reach_gate(problem))
        return false;
    trial_note_program_start();
    return true;
}
