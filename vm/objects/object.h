/* Making objects and arrays, and reaching their fields and elements from C. */
#pragma once

#include "vm/classes/class.h"
#include "vm/control/evaluation.h"
#include "vm/gc/heap.h"
#include "vm/inspect/objects.h"

/* These may collect, and return null with an exception pending. */
jref array_new_of(struct class *component, int32_t length);
jref array_new_primitive(char type, int32_t length);
/* `bytes` must not point into the Java heap. */
jref array_new_bytes(const void *bytes, size_t length);
/* `lengths` has one entry for each of the outer `dimensions`. */
jref array_new_nested(struct class *array_class, uint32_t dimensions, const union value *lengths);
/* A shallow copy, with injected fields. */
jref object_clone(jref object);
/* Hands an instance of a class with a finalizer to java.lang.ref.Finalizer. Object's constructor does this. */
void object_register_finalizer(jref object);

/* For the objects that have no identity hash yet. Only the first 127 calls have an effect. */
void object_seed_hashes(uint64_t seed);
/* Assigns one on first use. Never collects. */
int32_t object_identity_hash(jref object);

/* A field as an lvalue. Load and store references through object_ref and object_set_ref only. */
#define OBJECT_FIELD(type, object, offset) (*(type *)((char *)object_at(object) + (offset)))

static inline jref object_ref(jref object, uint32_t offset)
{
    return heap_resolve(OBJECT_FIELD(jref, object, offset));
}

static inline void object_set_ref(jref object, uint32_t offset, jref value)
{
    heap_store(object, &OBJECT_FIELD(jref, object, offset), value);
}

static inline jref array_ref(jref array, int32_t index)
{
    return heap_resolve(((jref *)array_elements(array))[index]);
}

/* Checks neither the index nor the type. */
static inline void array_set_ref(jref array, int32_t index, jref value)
{
    heap_store(array, (jref *)array_elements(array) + index, value);
}

static inline size_t array_bytes(const struct class *array_class, int32_t length)
{
    return align_up(ARRAY_HEADER_BYTES + ((size_t)length << array_class->element_shift), OBJECT_ALIGNMENT);
}

/* Reads a field or element of any type, given by its descriptor letter. */
union value object_read(jref object, size_t offset, char type);
