/* Java values as the machine holds them. */
#pragma once

#include "vm/arena/arena.h"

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
    /* The low half of heap_allocation_count at its birth: the same in every replay, wherever it has been moved. */
    uint32_t number;
    uint32_t state; /* from the lowest bit up: the collector's, the monitor's, and the seeding of the identity hash */
    uint32_t class; /* narrow pointer */
};

struct array {
    struct object header;
    int32_t length;
    char elements[];
};

enum { OBJECT_HEADER_BYTES = 12, ARRAY_HEADER_BYTES = 16, OBJECT_ALIGNMENT = 8 };
enum { OBJECT_COLLECTOR_BITS = 8, OBJECT_MONITOR_BITS = 17, OBJECT_SEEDING_BITS = 7 };
enum { OBJECT_SEEDING_SHIFT = OBJECT_COLLECTOR_BITS + OBJECT_MONITOR_BITS };

static inline struct object *object_at(jref ref)
{
    return (struct object *)((uintptr_t)ref * OBJECT_ALIGNMENT);
}

static inline jref ref_to(const void *address)
{
    return (jref)((uintptr_t)address / OBJECT_ALIGNMENT);
}
