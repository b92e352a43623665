/* The contiguous old generation, and when it is collected. */
#include "vm/gc/spaces/tenured.h"

#include "vm/gc/pause.h"
#include "vm/gc/spaces/cards.h"

/* With less than this free after a minor collection, the old generation counts as full. */
enum { FULL_MARGIN_BYTES = 10000 };

struct bump_space tenured MACHINE_STATE;

/* The last full collection left the heap so full that minor ones are not worth trying, and all room is used. */
static bool crowded MACHINE_STATE;

void tenured_create(bool is_adaptive)
{
    generations_create(SIZE_MAX, is_adaptive);
    tenured = bump_space_at(ARENA_HEAP_START, generations.old_initial);
}

size_t tenured_available(void)
{
    return generations.old_max - bump_used(&tenured);
}

struct extent tenured_allocate_old(size_t bytes)
{
    struct extent extent = bump_take(&tenured, bytes, bytes);
    if (extent.start)
        cards_adopt(extent.start, extent.end);
    return extent;
}

struct extent tenured_allocate(size_t least, size_t most, bool collected)
{
    struct extent extent = young_allocate(least, most);
    if (!extent.start && crowded && !young_refuses(least))
        extent = bump_take(generations.from, least, least);
    if (extent.start)
        return extent;
    if (!collected && !crowded && !young_refuses(least) && least <= bump_capacity(&generations.eden))
        return NO_EXTENT;
    if (collected)
        bump_grow_for(&tenured, least);
    extent = tenured_allocate_old(least);
    return extent.start || !collected ? extent : young_allocate_growing(least, most);
}

bool tenured_holds(struct extent extent)
{
    return bump_holds(&tenured, extent) || young_holds(extent);
}

void tenured_collect_all(enum gc_scope scope, const char *reason, const struct collection_request *request,
                         const struct tenured_scheme *scheme)
{
    pause_begin(scope, "Full", request->cause, reason);
    if (scheme->parallel)
        pause_is_parallel();
    size_t before = bump_used(&tenured);
    generations_compact(&tenured, request, scheme->parallel);
    bump_resize(&tenured, policy_capacity(before, bump_used(&tenured), bump_capacity(&tenured)));
    scheme->after_full();
    crowded = bump_used(&generations.eden) && !young_is_safe_to_collect(tenured_available());
    pause_end();
}

/* NULL if the minor collection was enough. */
static const char *reason_for_major(size_t bytes, size_t capacity_before)
{
    if (bytes > bump_free(&generations.eden))
        return "the allocation does not fit in Eden";
    if (bump_free(&tenured) < FULL_MARGIN_BYTES)
        return "the old generation is full";
    return bump_capacity(&tenured) > capacity_before ? "the old generation grew for promotions" : NULL;
}

void tenured_collect(const struct collection_request *request, const struct tenured_scheme *scheme)
{
    const char *reason = NULL;
    if (request->urge != URGE_ALLOCATION)
        reason = "requested";
    else if (young_refuses(request->bytes))
        reason = "the allocation is for the old generation";
    else if (crowded)
        reason = "the last full collection left Eden occupied";
    else if (!young_is_safe_to_collect(tenured_available()))
        reason = "the promotion guarantee does not hold";
    if (reason) {
        tenured_collect_all(GC_FULL, reason, request, scheme);
        return;
    }
    size_t capacity_before = bump_capacity(&tenured);
    pause_begin(GC_MINOR, "Young", request->cause, "the promotion guarantee holds");
    bool promoted = scheme->collect_young();
    pause_end();
    if (!promoted)
        tenured_collect_all(GC_FULL, "a promotion failed", request, scheme);
    else if ((reason = reason_for_major(request->bytes, capacity_before)))
        tenured_collect_all(GC_MAJOR, reason, request, scheme);
}
