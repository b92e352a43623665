/* Names for objects, classes and members that hold across collections and jumps in time, where addresses do not.
 *
 * An object is named by its allocation number, a class by that of its mirror, and a member by its class and its index.
 * 0 names nothing. The numbers come round after 2^32 allocations, so an object's *shape*, its class and its length,
 * tells it from most of its namesakes. */
#pragma once

#include "vm/inspect/loaders.h"

uint32_t ids_object_id(jref object);
uint32_t ids_shape(jref object);
static inline bool ids_is(jref object, uint32_t id, uint32_t shape)
{
    return object_at(object)->number == id && ids_shape(object) == shape;
}

/* Null if it is not yet allocated or no longer reachable. Of namesakes, one like that whose id was asked for last. May
 * search the heap. */
jref ids_object(uint32_t id);
/* Call it whenever objects may have moved or died. */
void ids_forget_addresses(void);

/* Calls `visit` for each reachable object, the nearest to the roots first, until it returns false. */
void ids_visit_heap(bool (*visit)(jref object, void *context), void *context);

struct thread;

/* A live thread of any kind, or NULL. An unmounted one is a view (vm/inspect/thread_view.h), which holds until either
 * is asked for another, and may take a search of the heap. */
const struct thread *ids_thread(uint32_t id);
const struct thread *ids_thread_of(jref object);

static inline uint32_t ids_class_id(const struct class *class)
{
    return class->mirror ? object_at(class->mirror)->number : 0;
}

static inline uint64_t ids_method_id(const struct method *method)
{
    /* The successor of a redefined method is not among its holder's. */
    const struct method *declared = class_declared_method(method->holder, method->name, method->descriptor);
    return (uint64_t)ids_class_id(method->holder) << 16 | (uint16_t)(declared - method->holder->methods);
}

static inline uint64_t ids_field_id(const struct field *field)
{
    return (uint64_t)ids_class_id(field->holder) << 16 | (uint16_t)(field - field->holder->fields);
}

/* NULL if the class is not loaded at present. */
struct class *ids_class(uint32_t id);
struct method *ids_method(uint64_t id);
struct field *ids_field(uint64_t id);

/* for (struct class_walk walk = {0}; ids_next_class(&walk);) visits the loaded classes, arrays included. */
struct class_walk {
    struct class *class;
    const struct class_unit *unit;
    uint32_t index;
};

bool ids_next_class(struct class_walk *walk);

/* Whether a user who writes `given` can mean the class with this dotted name: the package and the outer classes may be
 * left out, and a dot may stand for a dollar. */
bool ids_match_class(const char *name, const char *given);
/* The loaded class that a user who looks at `near`, which may be NULL, most likely means; or NULL. */
struct class *ids_likeliest_class(const struct class *near, const char *name);
