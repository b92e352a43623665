/* Traces the heap from the roots. A walk over the spaces would also meet dead locks, which differ between collectors.
 */
#include "vm/threads/synchronizers.h"

#include "vm/classes/loader.h"
#include "vm/gc/object_model.h"
#include "vm/inspect/locks.h"
#include "vm/objects/object.h"

/* The marks are a bit for each possible reference, in blocks that are made as they are needed. */
enum { BLOCK_SHIFT = 19, BLOCK_BITS = 1 << BLOCK_SHIFT, BLOCK_COUNT = 1 << (32 - BLOCK_SHIFT) };

struct synchronizer_search {
    uint8_t *marks[BLOCK_COUNT];
    VECTOR(jref) unvisited;
};

static struct synchronizers found MACHINE_STATE;

static void reach(jref *slot, void *context)
{
    struct synchronizer_search *search = context;
    if (!*slot || model_is_leaf(*slot))
        return;
    uint8_t **block = &search->marks[*slot >> BLOCK_SHIFT];
    if (!*block)
        *block = meta_allocate(BLOCK_BITS / 8);
    uint32_t bit = *slot % BLOCK_BITS;
    if ((*block)[bit / 8] >> bit % 8 & 1)
        return;
    (*block)[bit / 8] |= (uint8_t)(1 << bit % 8);
    vector_push(&search->unvisited, *slot);
}

static void visit_found(root_visitor visit, void *context)
{
    for (uint32_t index = 0; index < found.count; index++)
        visit(&found.items[index], context);
}

struct synchronizers synchronizers_find(void)
{
    struct synchronizers held = {0};
    struct synchronizer_search *search = meta_allocate(sizeof *search);
    roots_visit(reach, search);
    while (search->unvisited.count) {
        jref object = search->unvisited.items[--search->unvisited.count];
        if (deadlock_synchronizer_owner(object))
            vector_push(&held, object);
        model_visit(object, FOLLOW_NONE, reach, search);
    }
    for (size_t block = 0; block < BLOCK_COUNT; block++)
        meta_free(search->marks[block]);
    meta_free(search->unvisited.items);
    meta_free(search);
    return held;
}

jref synchronizers_held(void)
{
    static bool is_root MACHINE_STATE;
    if (!is_root)
        roots_add_source(visit_found);
    is_root = true;

    found = synchronizers_find();
    jref array = array_new_of(KNOWN_CLASS("java/lang/Object"), (int32_t)found.count);
    for (uint32_t index = 0; array && index < found.count; index++)
        array_set_ref(array, (int32_t)index, found.items[index]);
    meta_free(found.items);
    found = (struct synchronizers){0};
    return array;
}
