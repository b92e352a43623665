/* A contiguous old generation that is compacted with the whole heap, as the serial and parallel collectors have it. */
#pragma once

#include "vm/gc/spaces/generations.h"

extern struct bump_space tenured;

/* Creates both generations; see generations_create. */
void tenured_create(bool is_adaptive);

/* What it could still take if it grew to its maximum. */
size_t tenured_available(void);

/* A collector's `allocate`, `allocate_old` and `holds`, for both generations. */
struct extent tenured_allocate(size_t least, size_t most, bool collected);
struct extent tenured_allocate_old(size_t bytes);
bool tenured_holds(struct extent extent);

/* How a collector makes a minor collection, inside a pause; false if a promotion failed. */
struct tenured_scheme {
    bool (*collect_young)(void);
    void (*after_full)(void); /* inside that pause; it sizes the young generation */
    bool parallel;
};

/* A pause that compacts both generations. */
void tenured_collect_all(enum gc_scope scope, const char *reason, const struct collection_request *request,
                         const struct tenured_scheme *scheme);

/* A collector's `collect`: chooses between minor, major and full collections as HotSpot's Serial collector does. */
void tenured_collect(const struct collection_request *request, const struct tenured_scheme *scheme);
