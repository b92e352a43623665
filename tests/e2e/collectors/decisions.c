/* A policy that takes each of the decisions for which it is built with a macro. */
#include "reprise_policy.h"

#include <string.h>

#ifdef NURSERY
static uint64_t nursery(void *state, const struct reprise_nursery *facts)
{
    (void)state;
    (void)facts;
    return NURSERY;
}
#endif

#ifdef COLLECTION
/* After each 8 MB. */
static enum reprise_collection collection(void *state, const struct reprise_heap *heap)
{
    uint64_t *last = state;
    if (heap->allocated_bytes < *last + (8 << 20))
        return REPRISE_NOTHING;
    *last = heap->allocated_bytes;
    return COLLECTION;
}
#endif

#ifdef PRETENURED_IN
/* The arrays of int that this method makes. */
static bool pretenures(const struct reprise_site *site)
{
    return strcmp(site->method, PRETENURED_IN) == 0 && site->line > 0 && strcmp(site->type, "[I") == 0;
}
#endif

#ifdef PRIORITY
static double region_priority(void *state, const struct reprise_region *region)
{
    (void)state;
    return region->live_bytes <= region->used_bytes ? PRIORITY : 0;
}
#endif

const struct reprise_policy reprise_policy = {
    .version = REPRISE_POLICY_VERSION,
    .state_bytes = sizeof(uint64_t),
#ifdef NURSERY
    .nursery = nursery,
#endif
#ifdef COLLECTION
    .collection = collection,
#endif
#ifdef PRETENURED_IN
    .pretenures = pretenures,
#endif
#ifdef PRIORITY
    .region_priority = region_priority,
#endif
};
