/* The answers of `heap` and `profile`, for people. Each prints a JSON document of docs/memory.md, and releases it. */
#pragma once

#include <jansson.h>

void heap_text_summary(json_t *summary);
void heap_text_histogram(json_t *rows);
void heap_text_dominators(json_t *rows);
void heap_text_object(json_t *object);
void heap_text_path(json_t *steps);
void heap_text_results(json_t *results);
/* Adds up the stacks of each site and class. */
void heap_text_profile(json_t *rows, size_t most_rows);
void heap_text_collapsed(json_t *rows);
