/* Giving loaded classes other code, for java.lang.instrument. */
#pragma once

#include "vm/classes/class.h"

struct redefinition {
    struct class *class;
    uint8_t *bytes; /* from meta_allocate, and taken over; NULL for a retransformation */
    size_t length;
};

bool class_is_modifiable(const struct class *class);

/* Passes each through the agents' transformers. Then either all classes change at one tick, or none does and an
 * exception is pending. May collect and run Java. */
void classes_redefine(const struct redefinition *requests, uint32_t count);

/* Repeats one of its `redefinitions` for a class of a portable checkpoint. Takes over the bytes. False if they do not
 * fit.
 */
bool class_redefine_again(struct class *class, struct attribute file);
