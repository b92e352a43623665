/* The layout that the generational collectors share: an old generation, and above it Eden and two survivor spaces. */
#pragma once

#include "vm/gc/policy.h"
#include "vm/gc/spaces/bump_space.h"

struct generations {
    struct bump_space eden, survivors[2];
    struct bump_space *from, *to; /* outside a pause, `to` is empty unless the heap is nearly full */
    struct extent young_range, heap_range;
    size_t survivor_bytes; /* the size of each, once what it holds allows that */
    size_t eden_max, survivor_max, grain;
    /* If not 0, these hold whatever the generation's size. */
    size_t wanted_eden, wanted_survivor;
    size_t young_initial, young_max, old_initial, old_max;
    uint32_t tenuring_threshold;
    struct padded_average promoted;
};

extern struct generations generations;

/* Sizes the generations as HotSpot does, and sets up the young one and the policy for the old one. The young one stays
 * under `young_limit` unless an option gives its size. With `is_adaptive` it has the sizes of HotSpot's Parallel
 * collector, and room for the survivor spaces to grow at Eden's cost. */
void generations_create(size_t young_limit, bool is_adaptive);

size_t young_used(void);
/* Of Eden and both survivor spaces. */
size_t young_size(void);
/* Has no effect where what Eden holds would not fit, and keeps within young_max. */
void young_resize(size_t size);
/* Keeps NewRatio with an old generation of this capacity, if the survivor spaces are empty. */
void young_resize_beside(size_t old_capacity);

/* Whether an object of this size belongs in the old generation from the start. */
bool young_refuses(size_t bytes);
/* As a collector's `allocate` and `give_back`, for Eden. */
struct extent young_allocate(size_t least, size_t most);
/* The last resort: grows Eden if that helps. */
struct extent young_allocate_growing(size_t least, size_t most);
void young_give_back(struct extent unused);
bool young_holds(struct extent extent);

/* The promotion guarantee: whether a minor collection is likely to find room in an old generation with so much free. */
bool young_is_safe_to_collect(size_t old_free_bytes);

/* Ends a minor collection that moved every survivor into `to` or out of the generation. The last is as
 * policy_tenuring_threshold takes it. */
void young_flip(const uint64_t bytes_by_age[REPRISE_AGE_LIMIT], uint32_t threshold);

/* In a pause: a minor collection by the scavenger. False if a promotion failed, and the heap must be compacted. */
bool young_scavenge(struct extent old, uintptr_t (*promote)(size_t bytes));

/* In a pause: marks the whole heap, and slides it into `old` and, where that is full, the young spaces. */
void generations_compact(struct bump_space *old, const struct collection_request *request, bool parallel);

/* Fills in the first two pools. */
void young_describe(struct heap_pool *pools, const char *eden_name, const char *survivor_name);
/* A collector's `young_layout`. */
struct young_layout young_layout(void);
