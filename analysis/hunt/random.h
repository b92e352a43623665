/* Random numbers for deciders, and lists of sites to draw from. */
#pragma once

#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"

/* The golden ratio, in parts of 2^64. Its multiples spread as evenly as any can. */
#define GOLDEN_STEP 0x9e3779b97f4a7c15U

/* Any value of `*random_state` is a seed. */
static inline uint64_t random_below(uint64_t *random_state, uint64_t bound)
{
    *random_state += GOLDEN_STEP;
    return (uint64_t)((unsigned __int128)origin_mix(origin_mix(0, *random_state), 0) * bound >> 64);
}

/* Sites in the order in which trials first met them. All zero is the empty list. */
struct site_list {
    struct key_map known;
    struct buffer sites;
};

static inline void site_list_add(struct site_list *list, uint64_t site)
{
    uint64_t *is_known = key_map_at(&list->known, origin_mix(site, 0) | 1);
    if (!*is_known)
        BUFFER_PUSH(&list->sites, uint64_t, site);
    *is_known = true;
}

/* The one that is so far into the list, in parts of 2^64; 0 if there is none. */
static inline uint64_t site_list_at(const struct site_list *list, uint64_t fraction)
{
    size_t count = BUFFER_COUNT(&list->sites, uint64_t);
    return count ? BUFFER_ITEMS(&list->sites, uint64_t)[(unsigned __int128)fraction * count >> 64] : 0;
}

static inline void site_list_free(struct site_list *list)
{
    key_map_free(&list->known);
    buffer_free(&list->sites);
}
