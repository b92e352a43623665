/* Whose code a class is, and names for members that are the same in every run. Nothing here collects. */
#pragma once

#include "vm/inspect/classes.h"

/* False for the JDK's classes, those that it generates, and arrays. */
bool origin_is_program(const struct class *class);

static inline uint64_t origin_mix(uint64_t key, uint64_t part)
{
    key = (key ^ part) * 0x9e3779b97f4a7c15U;
    return key ^ key >> 29;
}

static inline uint64_t origin_class_key(const struct class *class)
{
    return origin_mix(1, class->name->hash);
}

static inline uint64_t origin_field_key(const struct field *field)
{
    return origin_mix(origin_class_key(field->holder), field->name->hash);
}

static inline uint64_t origin_method_key(const struct method *method)
{
    return origin_mix(origin_mix(origin_class_key(method->holder), method->name->hash), method->descriptor->hash);
}

/* Whether the method only passes an access on: a native one, or part of Unsafe or of a VarHandle. */
bool origin_is_conduit(const struct method *method);

/* Appends Class.field, or the array's type as in int[]. */
void origin_describe_location(struct text *text, jref holder, const struct field *field);
