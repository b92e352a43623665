/* Java values as the machine holds them. */
#pragma once

#include "vm/memory/arena.h"

/* A compressed reference; 0 is null. Any call that can allocate, run Java or block may move the object: across such a
 * call a reference must be ROOTED, or be read again from a place that is. */
typedef uint32_t jref;

/* One local variable or operand. Narrow values are zero-extended from 32 bits, so slots are always copied and hashed
 * whole. A long or a double takes two slots, as in the class file, and lives in the first. */
union value {
    uint64_t bits;
    int32_t i;
    int64_t j;
    float f;
    double d;
    jref ref;
};

static inline union value int_value(int32_t i)
{
    return (union value){.bits = (uint32_t)i};
}

static inline union value bool_value(bool z)
{
    return (union value){.bits = z};
}

static inline union value long_value(int64_t j)
{
    return (union value){.j = j};
}

static inline union value float_value(float f)
{
    return int_value((union value){.f = f}.i);
}

static inline union value double_value(double d)
{
    return (union value){.d = d};
}

static inline union value ref_value(jref ref)
{
    return (union value){.bits = ref};
}

/* The result of a void method, or of one that threw. */
#define NO_VALUE ((union value){.bits = 0})

/* An object starts with 12 bytes of header; an array has its length next, and its elements from byte 16. */
struct object {
    uint32_t hash;  /* the identity hash, or 0 if none was asked for yet */
    uint32_t state; /* the low 8 bits belong to the collector, the others to monitors */
    uint32_t class; /* narrow pointer */
};

struct array {
    struct object header;
    int32_t length;
    char elements[];
};

enum { OBJECT_HEADER_BYTES = 12, ARRAY_HEADER_BYTES = 16, OBJECT_ALIGNMENT = 8, OBJECT_COLLECTOR_BITS = 8 };

static inline struct object *object_at(jref ref)
{
    return (struct object *)(HEAP_BASE + (uintptr_t)ref * OBJECT_ALIGNMENT);
}

static inline jref ref_to(const void *address)
{
    return (jref)(((uintptr_t)address - HEAP_BASE) / OBJECT_ALIGNMENT);
}
