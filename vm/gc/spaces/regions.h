/* A heap of equal regions. Each is filled from its start, and no object crosses its end but a humongous one, which has
 * a run of regions to itself. */
#pragma once

#include "vm/gc/collector.h"
#include "vm/gc/spaces/cards.h"

enum region_kind {
    REGION_FREE,
    REGION_EDEN,
    REGION_SURVIVOR,
    REGION_OLD,
    REGION_HUMONGOUS, /* where such an object starts */
    REGION_CONTINUED,
    REGION_KINDS,
};

/* How much is known of the slots that refer into a region; see remembered_sets.h. */
enum region_tracking { UNTRACKED, BEING_REBUILT, TRACKED };

struct region {
    uintptr_t start, top;
    uintptr_t mark_top; /* its top when the last marking began; what lies above counts as live */
    uint64_t born;      /* the number of pauses when it was taken */
    uint32_t remembered_cards;
    uint8_t kind, tracking;
    bool is_committed, is_clean; /* the second: its side tables hold nothing of an earlier life */
    bool is_settled;             /* old, with STARTS for its objects and a dirty card for each young referent */
};

struct regions {
    struct region *all, *end;
    struct extent range;
    size_t bytes; /* of one */
    uint32_t shift, count;
    uint32_t capacity, committed; /* how many the heap is said to have, and how many have memory */
    uint32_t counts[REGION_KINDS];
    size_t used[REGION_KINDS];
    struct region *filling[REGION_KINDS], *lowest_free;
    bool allocates_black; /* a region that is taken has all its marks set */
};

extern struct regions regions;

#define EACH_REGION(region) for (struct region *region = regions.all; region < regions.end; region++)

/* The size of a region is `wanted_bytes`, or else a 2048th of the heap but at least `least_bytes`; a power of two. */
void regions_create(size_t wanted_bytes, size_t least_bytes);

static inline struct region *region_of(uintptr_t address)
{
    return regions.all + ((address - ARENA_HEAP_START) >> regions.shift);
}

static inline uintptr_t region_end(const struct region *region)
{
    return region->start + regions.bytes;
}

static inline size_t region_used(const struct region *region)
{
    return region->top - region->start;
}

static inline bool region_is_young(const struct region *region)
{
    return region->kind == REGION_EDEN || region->kind == REGION_SURVIVOR;
}

static inline bool regions_is_humongous(size_t bytes)
{
    return bytes > regions.bytes / 2;
}

static inline uint32_t regions_needed_for(size_t bytes)
{
    return (uint32_t)(align_up(bytes, regions.bytes) >> regions.shift);
}

static inline uint32_t regions_in_use(void)
{
    return regions.count - regions.counts[REGION_FREE];
}

/* Of whole regions, with the humongous ones. */
static inline size_t regions_old_bytes(void)
{
    return (regions_in_use() - regions.counts[REGION_EDEN] - regions.counts[REGION_SURVIVOR]) * regions.bytes;
}

size_t regions_used_bytes(void);

/* The end of the objects that start in a region. */
static inline uintptr_t region_objects_end(const struct region *region)
{
    return region->kind == REGION_HUMONGOUS ? region->start + object_size(ref_at(region->start)) : region->top;
}

/* Keeps the counts. */
void region_become(struct region *region, enum region_kind kind, uintptr_t top);
/* Gives it memory and clears its side tables, unless that has been done. */
void region_clean(struct region *region);
/* Clears its marks and their counts. */
void region_clear_marks(const struct region *region);
/* With the rest of a humongous object. */
void region_free(struct region *region);

/* From `least` to `most` bytes in the region of that kind that is being filled, or in a new one if more than `spare`
 * are free; or NO_EXTENT. The first must be followed by region_clean before the memory is used. */
struct extent regions_reserve(enum region_kind kind, size_t least, size_t most, uint32_t spare);
/* This one also takes care of a humongous object. */
struct extent regions_allocate(enum region_kind kind, size_t least, size_t most, uint32_t spare);
/* Whether regions_allocate would find room for an object in a new region, or run of them. */
bool regions_have_room(size_t bytes, uint32_t spare);

/* A collector's `give_back` and `holds`. */
void regions_give_back(struct extent unused);
bool regions_hold(struct extent extent);

/* Rounds up to what is in use, and gives the memory of the regions beyond that back to the host. */
void regions_resize(size_t capacity_bytes);

/* By the last marking, which had MARK_COUNTS. A humongous object counts for its first region. */
size_t region_live_bytes(const struct region *region);

struct candidate {
    struct region *region;
    size_t live_bytes;
    double priority;
};

/* Regions that may be evacuated, and how many of them have been. */
struct candidates {
    struct candidate *items;
    uint32_t count, taken;
};

/* There is room for one list, which this empties. */
struct candidates candidates_begin(void);
/* Adds it if its priority, which a lent policy may overrule, is above 0. */
void candidates_offer(struct candidates *candidates, struct region *region, size_t live_bytes, double priority);
/* From the highest priority down. */
void candidates_sort(struct candidates *candidates);

/* The part of COLLECTOR_TABLE that the regions leave to other uses: 9 GB. */
#define REGIONS_SPARE_TABLE(type) ((type *)(COLLECTOR_TABLE(char) + (1UL << 30)))
