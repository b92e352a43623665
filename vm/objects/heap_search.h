/* Finding objects by tracing from the roots. A walk over the spaces would also meet dead ones, which differ between
 * collectors. Nothing here collects. */
#pragma once

#include "vm/inspect/values.h"

/* All zero is the empty set. It holds until the machine runs on. */
struct object_set {
    uint8_t **blocks;
};

/* False if it was there already. */
bool object_set_add(struct object_set *set, jref object);
bool object_set_has(const struct object_set *set, jref object);
void object_set_free(struct object_set *set);

/* Visits each strongly reachable object that can hold a reference, in an order that depends on the execution alone. */
void heap_search(void (*visit)(jref object, void *context), void *context);
