/* A set is a bit for each possible reference, in blocks that are made as they are needed. */
#include "vm/objects/heap_search.h"

#include "vm/arena/pool.h"
#include "vm/gc/object_model.h"
#include "vm/inspect/heap.h"

enum { BLOCK_SHIFT = 19, BLOCK_BITS = 1 << BLOCK_SHIFT, BLOCK_COUNT = 1 << (32 - BLOCK_SHIFT) };

bool object_set_has(const struct object_set *set, jref object)
{
    const uint8_t *block = set->blocks ? set->blocks[object >> BLOCK_SHIFT] : NULL;
    return block && block[object % BLOCK_BITS / 8] >> object % 8 & 1;
}

bool object_set_add(struct object_set *set, jref object)
{
    if (object_set_has(set, object))
        return false;
    if (!set->blocks)
        set->blocks = meta_allocate(BLOCK_COUNT * sizeof *set->blocks);
    uint8_t **block = &set->blocks[object >> BLOCK_SHIFT];
    if (!*block)
        *block = meta_allocate(BLOCK_BITS / 8);
    (*block)[object % BLOCK_BITS / 8] |= (uint8_t)(1 << object % 8);
    return true;
}

void object_set_free(struct object_set *set)
{
    for (size_t block = 0; set->blocks && block < BLOCK_COUNT; block++)
        meta_free(set->blocks[block]);
    meta_free(set->blocks);
    set->blocks = NULL;
}

struct heap_trace {
    struct object_set reached;
    VECTOR(jref) unvisited;
};

static void reach(jref *slot, void *context)
{
    struct heap_trace *trace = context;
    jref object = heap_resolve(*slot);
    if (object && !model_is_leaf(object) && object_set_add(&trace->reached, object))
        vector_push(&trace->unvisited, object);
}

void heap_search(void (*visit)(jref object, void *context), void *context)
{
    struct heap_trace trace = {0};
    roots_visit(reach, &trace);
    while (trace.unvisited.count) {
        jref object = trace.unvisited.items[--trace.unvisited.count];
        visit(object, context);
        model_visit(object, FOLLOW_NONE, reach, &trace);
    }
    object_set_free(&trace.reached);
    meta_free(trace.unvisited.items);
}
