/* Where fields lie. Sizes and packing are those of HotSpot 17 with compressed references. */
#pragma once

#include "vm/runtime/class.h"

/* Makes class->fields from the class file, adds the injected ones, and lays out an instance. */
void layout_instance(struct class *class);
/* Lays out the static fields from `start` on, and returns the size of the mirror. */
uint32_t layout_statics(struct class *class, uint32_t start);

/* The field at an offset in an object, or the static field there in a mirror; NULL if there is none. */
const struct field *layout_field_at(jref holder, uint64_t offset);

/* log2 of the size of a value, by descriptor letter. */
uint8_t layout_type_shift(char type);
