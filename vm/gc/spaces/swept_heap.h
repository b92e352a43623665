/* The part of a collector that has one free-list space to allocate in, sized by the policy. */
#pragma once

#include "vm/gc/spaces/free_list_space.h"

extern struct free_list_space swept_heap;

/* In a pause: frees what is not marked. */
void swept_heap_sweep(size_t marked_bytes);
/* In a pause, once the space that held `before_bytes` is swept. */
void swept_heap_resize(size_t before_bytes);

/* For the collector's table. */
void swept_heap_create(void);
struct extent swept_heap_allocate(size_t least, size_t most, bool collected);
void swept_heap_give_back(struct extent unused);
uint32_t swept_heap_describe(struct heap_pool *pools);
bool swept_heap_holds(struct extent extent);
