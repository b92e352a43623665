/* The source files that the page shows beside stacks. It gets no file but those of cli/debug/source_index.h,
 * and those in a JDK's lib/src.zip. */
#pragma once

#include "base/bytes.h"
#include "cli/java/jdk_search.h"

#include <jansson.h>

/* An array of the names, without folders, of the files in the index. */
json_t *sources_names(const json_t *index);
/* Appends {"result": {"path": ..., "text": ...}}, or {"error": ...}. `wanted` is the folder of a class's package and
 * its file's name, as in com/example/Shop.java. */
void sources_answer(const json_t *index, const char *wanted, struct buffer *reply);
/* The same for a class of the library. */
void sources_answer_of_jdk(struct jdk recorded, const char *wanted, struct buffer *reply);
