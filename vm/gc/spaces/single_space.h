/* The part of a collector that has one bump space to allocate in, sized by the policy. */
#pragma once

#include "vm/gc/spaces/bump_space.h"

extern struct bump_space single_space;

/* Gives it so large a part of the heap: 2 for a half. */
void single_space_create_part(size_t divisor);

/* In a pause, once the space that held `before_bytes` is collected. */
void single_space_resize(size_t before_bytes);

/* For the collector's table. */
void single_space_create(void);
struct extent single_space_allocate(size_t least, size_t most, bool collected);
void single_space_give_back(struct extent unused);
uint32_t single_space_describe(struct heap_pool *pools);
bool single_space_holds(struct extent extent);
