/* Making objects and arrays, and reaching their fields and elements from C. */
#pragma once

#include "vm/classes/class.h"
#include "vm/gc/heap.h"

/* These may collect, and return null with an exception pending. object_new runs no constructor and no initialiser. */
jref object_new(struct class *class);
jref array_new(struct class *array_class, int32_t length);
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

/* A field as an lvalue. Store references through object_set_ref only. */
#define OBJECT_FIELD(type, object, offset) (*(type *)((char *)object_at(object) + (offset)))

static inline jref object_ref(jref object, uint32_t offset)
{
    return OBJECT_FIELD(jref, object, offset);
}

static inline void object_set_ref(jref object, uint32_t offset, jref value)
{
    heap_store(object, &OBJECT_FIELD(jref, object, offset), value);
}

static inline int32_t array_length(jref array)
{
    return ((struct array *)object_at(array))->length;
}

/* Valid until the next call that may collect. */
static inline void *array_elements(jref array)
{
    return ((struct array *)object_at(array))->elements;
}

static inline jref array_ref(jref array, int32_t index)
{
    return ((jref *)array_elements(array))[index];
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

/* The size of a value in memory, and reading and writing one with no barrier and at any alignment. */
size_t value_bytes(char type);
union value value_load(const void *place, char type);
void value_store(void *place, char type, union value value);

/* Read and write a field or element of any type, given by its descriptor letter. */
union value object_read(jref object, size_t offset, char type);
void object_write(jref object, size_t offset, char type, union value value);

/* Wraps a primitive in a new Integer, Long and so on. May collect. */
jref object_box(char type, union value value);
/* Returns the descriptor letter of a box and its value, or 0 for null and any other object. Never collects. */
char object_unbox(jref box, union value *value);
