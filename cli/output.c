/* Messages, safe text and JSON. */
#include "cli/output.h"

#include "base/problem.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void say_formatted(const char *format, va_list arguments)
{
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    fflush(stdout);
    fputs("reprise: ", stderr);
    printable_print_lines(stderr, problem_require_memory(message));
    fputc('\n', stderr);
    free(message);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_formatted(format, arguments);
    va_end(arguments);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_formatted(format, arguments);
    va_end(arguments);
    /* Not exit: other threads may still run, and a confined replay may not run exit handlers. */
    _exit(EXIT_REPRISE_FAILED);
}

/* ASCII alone, so that a terminal's C1 controls are escaped too. */
static void dump(json_t *value, size_t layout)
{
    json_dumpf(problem_require_memory(value), stdout, layout | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    json_decref(value);
}

void output_json(json_t *document)
{
    dump(document, JSON_INDENT(2));
    putchar('\n');
}

void output_array_add(struct output_array *array, json_t *element)
{
    fputs(array->count++ ? ",\n  " : "[\n  ", stdout);
    dump(element, 0);
}

void output_array_end(struct output_array *array)
{
    puts(array->count ? "\n]" : "[]");
}

struct size_text output_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = bytes;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < sizeof units / sizeof *units; unit++)
        size /= 1000;
    struct size_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit > 0, size, units[unit]);
    return result;
}

int output_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    say("cannot write to standard output: %s", strerror(errno));
    return EXIT_REPRISE_FAILED;
}
