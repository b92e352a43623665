/* Names for instructions that outlast most edits of their method, so that a plan still fits code that has changed. */
#pragma once

#include "vm/inspect/classes.h"

/* Stands for "the second read of `count` in this method", wherever that is. */
uint64_t places_key(const struct method *method, uint32_t offset);
