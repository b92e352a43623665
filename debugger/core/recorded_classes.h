/* The names of all the classes that a recorded run loads, be they loaded yet or not. */
#pragma once

#include "store/store.h"

/* The events are read when they are first needed. */
void recorded_classes_begin(struct chunk_source *source);

/* Dotted; NULL past the last. */
const char *recorded_classes_name(size_t index);
/* As ids_match_class. */
bool recorded_classes_has(const char *given);
/* Whether the run loads a class whose name fits, and that is not loaded now. */
bool recorded_classes_has_unloaded(bool (*fits)(const char *name, const void *context), const void *context);
