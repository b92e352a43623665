/* Reads the heap for those outside the machine, whichever collector has it. */
#include "vm/inspect/heap.h"

#include "vm/classfile/descriptor.h"
#include "vm/gc/collector.h"
#include "vm/gc/object_model.h"
#include "vm/gc/script_playback.h"
#include "vm/inspect/objects.h"

union value object_peek(jref object, size_t offset, char type)
{
    if (descriptor_is_reference(type))
        return ref_value(object_peek_ref(object, (uint32_t)offset));
    return value_load((const char *)object_at(object) + offset, type);
}

struct peeking {
    slot_visitor visit;
    void *context;
};

static void peek_slot(jref *slot, void *context)
{
    const struct peeking *peeking = context;
    peeking->visit(&(jref){heap_resolve(*slot)}, peeking->context);
}

void heap_visit_slots(jref object, void (*visit)(jref *slot, void *context), void *context)
{
    model_visit(object, FOLLOW_ALL, peek_slot, &(struct peeking){visit, context});
}

bool heap_follows_script(void)
{
    return playback_is_on();
}

struct young_layout heap_young_layout(void)
{
    return collector->young_layout ? collector->young_layout() : (struct young_layout){0};
}
