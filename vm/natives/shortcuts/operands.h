/* How a shortcut gets at its arrays. Each function gives NULL where the bytecode might throw. */
#pragma once

#include "vm/interp/probe_report.h"
#include "vm/interp/shortcut.h"
#include "vm/objects/object.h"

/* `count` elements of so many bytes from `first` on. A String's bytes may be taken for chars. */
static inline void *elements_within(jref array, int64_t first, int64_t count, size_t bytes)
{
    if (!array || (first | count) < 0 ||
        (uint64_t)(first + count) * bytes > (uint64_t)array_length(array) << class_of(array)->element_shift)
        return NULL;
    return (char *)array_elements(array) + (size_t)first * bytes;
}

/* The same for an array's own elements, which probes hear of. */
static inline void *shared_elements(jref array, int64_t first, int64_t count, bool write)
{
    void *elements = array ? elements_within(array, first, count, 1UL << class_of(array)->element_shift) : NULL;
    if (elements && probe_kinds)
        probe_report_elements(array, (int32_t)first, (int32_t)count, write);
    return elements;
}

/* NULL if neither the object's class nor a superclass has such a field, as may be in another JDK. */
static inline const struct field *field_named(jref object, const struct symbol *name, const struct symbol *descriptor)
{
    const struct field *field = NULL;
    for (const struct class *class = object ? class_of(object) : NULL; class && !field; class = class->super)
        field = class_declared_field_of_type(class, name, descriptor);
    return field && !(field->access & ACC_STATIC) ? field : NULL;
}

/* Null for that too. */
static inline jref object_in_field(jref object, const struct symbol *name, const struct symbol *descriptor)
{
    const struct field *field = field_named(object, name, descriptor);
    return field ? object_ref(object, field->offset) : 0;
}

/* `count` if there is none. */
size_t first_difference(const void *left, const void *right, size_t count);
