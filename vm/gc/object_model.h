/* All that collectors know of the machine: where the roots are, how large an object is, and which of its words are
 * references. No other file of the collectors reads a class. */
#pragma once

#include "vm/classes/class_unloading.h"
#include "vm/classes/mirror.h"
#include "vm/inspect/objects.h"
#include "vm/objects/roots.h"

#include <string.h>

/* For the loops that are written once and compiled into each tracer, with its visitor inlined. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The collector's eight bits of a header. */
enum header_bit {
    HEADER_COUNT = 0x0f,     /* an age, or the low part of a reference count */
    HEADER_FORWARDED = 0x10, /* the word of its number holds the new address */
    /* The rest are for instances of Reference. */
    HEADER_READ = 0x20,    /* in a heap that leads: the referent was read since the last collection */
    HEADER_DROPPED = 0x20, /* in a heap that follows: the referent is gone, but the program must not know */
    HEADER_KEEPS = 0x40,   /* the referent counts as strongly reachable */
    HEADER_HOLDS = 0x80,   /* the script reads the referent later */
};

/* Which referents a visit includes: those of references with one of these bits. */
enum { FOLLOW_NONE = 0, FOLLOW_KEPT = HEADER_KEEPS, FOLLOW_HELD = HEADER_KEEPS | HEADER_HOLDS, FOLLOW_ALL = 0x100 };

static inline uint8_t *header_bits(jref object)
{
    return (uint8_t *)&object_at(object)->state;
}

static inline uintptr_t address_of(jref object)
{
    return (uintptr_t)object_at(object);
}

static inline jref ref_at(uintptr_t address)
{
    return ref_to((void *)address);
}

/* A small object may lie across two cache lines. */
static inline void model_prefetch(jref object)
{
    __builtin_prefetch(object_at(object));
    __builtin_prefetch((char *)object_at(object) + 3 * OBJECT_ALIGNMENT);
}

enum { INLINE_COPY_BYTES = 64 };

static inline void model_copy(uintptr_t to, uintptr_t from, size_t bytes)
{
    if (bytes > INLINE_COPY_BYTES) {
        memcpy((void *)to, (void *)from, bytes);
        return;
    }
    /* No object is under 16 bytes, so the last move may overlap the one before. */
    for (size_t done = 0; done + 16 < bytes; done += 16)
        memcpy((void *)(to + done), (void *)(from + done), 16);
    memcpy((void *)(to + bytes - 16), (void *)(from + bytes - 16), 16);
}

static inline void model_forward(jref object, jref copy)
{
    *header_bits(object) |= HEADER_FORWARDED;
    object_at(object)->number = copy;
}

static inline jref model_forwardee(jref object)
{
    return object_at(object)->number;
}

static inline bool model_is_leaf(jref object)
{
    return class_of(object)->kind == CLASS_PRIMITIVE_ARRAY;
}

static inline bool model_is_reference(jref object)
{
    return class_of(object)->kind == CLASS_REFERENCE;
}

static inline enum reference_strength model_strength(jref reference)
{
    return class_of(reference)->strength;
}

/* Known from model_learn_references on, which must precede the first instance's use. */
extern uint32_t model_referent_offset;
void model_learn_references(void);

static inline jref *model_referent(jref reference)
{
    return (jref *)(address_of(reference) + model_referent_offset);
}

static inline bool model_follows(jref reference, unsigned follow)
{
    return follow & (FOLLOW_ALL | *header_bits(reference));
}

/* False for those that the VM makes itself, of which the Reference Handler must not hear. */
bool model_has_queue(jref reference);
/* Puts a reference in front of a pending list, as the Reference Handler expects to find it. */
void model_link_pending(jref reference, jref rest);

typedef void (*slot_visitor)(jref *slot, void *context);

ALWAYS_INLINE void model_visit_run(uintptr_t first, size_t count, uintptr_t start, uintptr_t end, slot_visitor visit,
                                   void *context)
{
    uintptr_t past = first + count * sizeof(jref);
    if (past > end)
        past = end;
    for (uintptr_t slot = first < start ? start : first; slot < past; slot += sizeof(jref))
        visit((jref *)slot, context);
}

/* Visits an object's slots that lie between two addresses, null ones too. */
ALWAYS_INLINE void model_visit_within(jref object, uintptr_t start, uintptr_t end, unsigned follow, slot_visitor visit,
                                      void *context)
{
    const struct class *class = class_of(object);
    uintptr_t base = address_of(object);
    if (class->kind == CLASS_REFERENCE_ARRAY) {
        model_visit_run(base + ARRAY_HEADER_BYTES, (uint32_t)((struct array *)base)->length, start, end, visit,
                        context);
        return;
    }
    if (class->kind == CLASS_PRIMITIVE_ARRAY)
        return;
    for (const struct reference_run *run = class->runs, *past = run + class->run_count; run < past; run++)
        model_visit_run(base + run->offset, run->count, start, end, visit, context);
    if (__builtin_expect(class->kind == CLASS_INSTANCE, 1))
        return;
    if (class->kind == CLASS_REFERENCE) {
        if (model_follows(object, follow))
            model_visit_run((uintptr_t)model_referent(object), 1, start, end, visit, context);
        return;
    }
    const struct class *mirrored = mirror_class(object);
    for (uint32_t i = 0; mirrored && i < mirrored->static_run_count; i++)
        model_visit_run(base + mirrored->static_runs[i].offset, mirrored->static_runs[i].count, start, end, visit,
                        context);
}

ALWAYS_INLINE void model_visit(jref object, unsigned follow, slot_visitor visit, void *context)
{
    model_visit_within(object, 0, UINTPTR_MAX, follow, visit, context);
}

/* The machine's roots and the heap's own. If `unloading`, without those of the classes that may be unloaded. */
void model_visit_roots(bool unloading, slot_visitor visit, void *context);

/* A trace of the whole heap may unload classes: it begins with model_begin_unloading, and notes each object that it
 * scans. references_process does the rest, through the last two. */
void model_begin_unloading(void);

static inline void model_note_class(jref object)
{
    class_unloading_note(class_of(object));
}

void model_keep_live_classes(bool (*survives)(jref *slot), slot_visitor keep, void *context);
void model_unload_dead_classes(void);
uint64_t model_unloaded_classes(void);

/* For the verifier: whether the header names a class, and that class's name. */
bool model_has_class(jref object);
const char *model_class_name(jref object);

/* For the habits that differ between versions of HotSpot. */
uint16_t model_jdk_version(void);

/* The threads that keep the machine running. */
uint32_t model_user_thread_count(void);
