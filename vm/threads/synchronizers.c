/* Finds the locks of java.util.concurrent that are held. */
#include "vm/threads/synchronizers.h"

#include "vm/classes/loader.h"
#include "vm/inspect/locks.h"
#include "vm/objects/heap_search.h"
#include "vm/objects/object.h"

static struct synchronizers found MACHINE_STATE;

static void note_if_held(jref object, void *held)
{
    if (deadlock_synchronizer_owner(object))
        vector_push((struct synchronizers *)held, object);
}

static void visit_found(root_visitor visit, void *context)
{
    for (uint32_t index = 0; index < found.count; index++)
        visit(&found.items[index], context);
}

struct synchronizers synchronizers_find(void)
{
    struct synchronizers held = {0};
    heap_search(note_if_held, &held);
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
