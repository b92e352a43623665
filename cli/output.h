/* How commands print messages and results. */
#pragma once

#include "base/printable.h"

/* Prints a message of reprise's own on standard error. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says it, and exits with EXIT_REPRISE_FAILED. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a whole document on standard output, and releases it. */
void output_json(json_t *document);

/* A document that is an array of any length, printed and released element by element. Start with all zero. */
struct output_array {
    size_t count;
};

void output_array_add(struct output_array *array, json_t *element);
void output_array_end(struct output_array *array);

/* A size for people, such as 1.5 MB. */
struct size_text {
    char text[24];
};

struct size_text output_size(uint64_t bytes);

/* Flushes standard output. Returns `status` or, having said why, EXIT_REPRISE_FAILED if any of it was lost. */
int output_finish(int status);
