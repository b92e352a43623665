/* A contiguous old generation that is compacted with the whole heap, as the serial and parallel collectors have it. */
#pragma once

#include "vm/gc/spaces/generations.h"

extern struct bump_space tenured;

/* Creates both generations. */
void tenured_create(void);

/* What it could still take if it grew to its maximum. */
size_t tenured_available(void);

/* A collector's `allocate` and `holds`, for both generations. */
struct extent tenured_allocate(size_t least, size_t most, bool collected);
bool tenured_holds(struct extent extent);

/* How a collector makes a minor collection, inside a pause; false if a promotion failed. */
struct tenured_scheme {
    bool (*collect_young)(void);
    void (*after_full)(void); /* inside that pause; it sizes the young generation */
    bool parallel;
};

/* A collector's `collect`: chooses between minor, major and full collections by HotSpot's rules. */
void tenured_collect(const struct collection_request *request, const struct tenured_scheme *scheme);
