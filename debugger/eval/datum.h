/* A Java value as the debugger holds it: by an id where the machine has an address, so that it survives collections. */
#pragma once

#include "debugger/core/ids.h"
#include "vm/classfile/descriptor.h"

/* Besides the descriptors' letters. Every reference has L. */
enum { DATUM_TEXT = 'T' /* a string that only the debugger has */ };

struct datum {
    char type;
    union value value; /* of a primitive */
    uint32_t object;   /* 0 for null */
    const char *text;
};

static inline struct datum datum_of(char type, union value value)
{
    return descriptor_is_reference(type) ? (struct datum){'L', .object = ids_object_id(value.ref)}
                                         : (struct datum){type, .value = value};
}

static inline bool datum_is_primitive(struct datum datum)
{
    return datum.type != 'L' && datum.type != DATUM_TEXT && datum.type != 'V';
}

/* Null for all but a reference. */
static inline jref datum_object(struct datum datum)
{
    return datum.type == 'L' ? ids_object(datum.object) : 0;
}

/* NULL for null and for primitives. */
struct class *datum_class(struct datum datum);
bool datum_is_string(struct datum datum);

/* The primitive in a box, and any other datum as it is. */
struct datum datum_unboxed(struct datum datum);
/* As a cast between two primitive types. */
struct datum datum_convert(struct datum datum, char type);
/* How many steps of widening lead from one primitive type to another; -1 if none do. */
int datum_widening(char from, char to);
