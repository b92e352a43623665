/* The parts of the object model that are not in the tracers' inner loops. */
#include "vm/gc/object_model.h"

#include "vm/gc/references.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/object.h"
#include "vm/runtime/thread.h"

uint32_t model_referent_offset MACHINE_STATE;

void model_learn_references(void)
{
    model_referent_offset = KNOWN_FIELD("java/lang/ref/Reference", "referent");
}

void model_link_pending(jref reference, jref rest)
{
    object_set_ref(reference, KNOWN_FIELD("java/lang/ref/Reference", "discovered"), rest);
    /* A Finalizer keeps its referent, so the library tells that it is no longer active by this. */
    if (model_strength(reference) == REFERENCE_FINAL)
        object_set_ref(reference, KNOWN_FIELD("java/lang/ref/Reference", "next"), reference);
}

void model_visit_roots(slot_visitor visit, void *context)
{
    roots_visit(visit, context);
    references_visit_roots(visit, context);
}

bool model_has_class(jref object)
{
    uintptr_t address = (uintptr_t)class_of(object);
    if (address - ARENA_METADATA_START >= ARENA_METADATA_SIZE || address % sizeof(void *))
        return false;
    return class_of(object)->kind < CLASS_PRIMITIVE && class_of(object)->name && model_bytes(object);
}

const char *model_class_name(jref object)
{
    return class_of(object)->name->text;
}

uint32_t model_user_thread_count(void)
{
    uint32_t count = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        count += !thread->daemon;
    return count;
}
