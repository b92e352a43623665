/* The answers of `heap`, `profile` and a dump's `stack`, for people. Each prints a JSON document of docs/heap.md, and
 * releases it. */
#pragma once

#include <jansson.h>

void heap_text_summary(json_t *summary);
/* Its total is that of all the rows. */
void heap_text_histogram(json_t *rows, size_t most_rows);
void heap_text_dominators(json_t *rows);
void heap_text_object(json_t *object);
void heap_text_path(json_t *steps);
void heap_text_results(json_t *results);
void heap_text_waste(json_t *report);
void heap_text_threads(json_t *report);
/* Adds up the stacks of each site and class. */
void heap_text_profile(json_t *rows, size_t most_rows);
void heap_text_collapsed(json_t *rows);
