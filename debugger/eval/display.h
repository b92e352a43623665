/* Values, frames and threads in words. Nothing here runs Java. */
#pragma once

#include "base/printable.h"
#include "base/problem.h"
#include "debugger/core/frames.h"
#include "debugger/eval/datum.h"

#include <stdio.h>
#include <stdlib.h>

/* Evaluates to a JSON string of what the statement prints on `stream`. */
#define DISPLAYED(statement)                                                      \
    ({                                                                            \
        char *printed;                                                            \
        size_t length;                                                            \
        FILE *stream = problem_require_memory(open_memstream(&printed, &length)); \
        statement;                                                                \
        fclose(stream);                                                           \
        json_t *string = printable_json_bytes(printed, length);                   \
        free(printed);                                                            \
        string;                                                                   \
    })

/* Standard output, through which text from the program cannot steer a terminal. Only whole lines pass. */
FILE *display_output(void);

/* A primitive, a box or a string as in Java source, an enum constant by its name, and else Class#id. */
void display_briefly(FILE *stream, struct datum datum);
/* The same, followed by an object's fields or an array's elements. */
void display_fully(FILE *stream, struct datum datum);
/* As string concatenation does it, if that takes no call; else false, with nothing printed. */
bool display_as_string(FILE *stream, struct datum datum);

/* int[] or java.util.Map$Entry. */
void display_class(FILE *stream, const struct class *class);
/* Class.method(File.java:12). */
void display_frame(FILE *stream, struct method *method, uint32_t offset);
/* Its name, in quotes. */
void display_thread(FILE *stream, const struct thread *thread);
/* An exception's class and message. */
void display_exception(FILE *stream, jref exception);
