/* Heap dumps as the commands meet them: in place of a recording, and of a live machine. */
#pragma once

#include "analysis/heap/graph.h"
#include "cli/flags.h"

#include <jansson.h>

/* False if the first operand is to be taken for a recording. Exits with a message if it is a dump, and one of the flags
 * that need a recording is given. */
bool dumps_is_source(const struct invocation *invocation, flag_set needing_recording);
/* Reads FILE or FILE#NUMBER, and says if that is truncated or one of several. Exits with a message if it cannot. */
void dumps_read(const char *word, struct heap_graph *graph);
/* The same for two that are compared, which must be whole. The first returns its dump's time, for the second. */
uint64_t dumps_read_earlier(const char *word, struct heap_graph *graph);
void dumps_read_later(const char *word, struct heap_graph *graph, uint64_t earlier_millis);
/* Adds `partial` and `dumps_in_file` to a report on a dump, unless that is an array. Returns it. */
json_t *dumps_mark(const struct heap_graph *graph, json_t *report);

struct dump_order {
    const char *path;
    int report; /* a descriptor for HotSpot's two lines, or -1 */
    int gzip_level;
    bool overwrites, has_failed; /* the second: the current thread has run out of memory */
};

/* Of the machine as it stands. Returns 0 or an errno. */
int dumps_write(const struct dump_order *order);
/* 0 for NULL. */
int dumps_gzip_level(const char *text);
/* At an OutOfMemoryError with this message. */
void dumps_write_if_asked(const char *message);
