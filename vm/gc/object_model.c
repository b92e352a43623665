/* The parts of the object model that are not in the tracers' inner loops. */
#include "vm/gc/object_model.h"

#include "vm/classes/class_events.h"
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/versions.h"
#include "vm/gc/flags.h"
#include "vm/gc/metaspace.h"
#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/services.h"
#include "vm/objects/object.h"
#include "vm/threads/thread.h"

uint32_t model_referent_offset MACHINE_STATE;

void model_learn_references(void)
{
    model_referent_offset = LIBRARY_FIELD(reference_referent);
}

bool model_has_queue(jref reference)
{
    return object_ref(reference, LIBRARY_FIELD(reference_queue)) != 0;
}

void model_link_pending(jref reference, jref rest)
{
    object_set_ref(reference, LIBRARY_FIELD(reference_next_pending), rest);
    /* A Finalizer keeps its referent, so the library tells that it is no longer active by this. */
    if (model_strength(reference) == REFERENCE_FINAL)
        object_set_ref(reference, LIBRARY_FIELD(reference_next), reference);
}

void model_visit_roots(bool unloading, slot_visitor visit, void *context)
{
    (unloading ? class_unloading_visit_roots : roots_visit)(visit, context);
    references_visit_roots(visit, context);
    pause_work.root_bytes += (uint64_t)metaspace_usage().used;
}

void model_begin_unloading(void)
{
    if (gc_flags.unload_classes)
        class_unloading_begin();
}

void model_keep_live_classes(bool (*survives)(jref *slot), slot_visitor keep, void *context)
{
    class_unloading_acquit(survives, keep, context);
}

void model_unload_dead_classes(void)
{
    class_unloading_end(pause_event.scope != GC_FULL);
}

uint64_t model_unloaded_classes(void)
{
    return class_event_counts().unloaded;
}

bool model_has_class(jref object)
{
    uintptr_t address = (uintptr_t)class_of(object);
    if (address - ARENA_METADATA_START >= ARENA_METADATA_SIZE || address % sizeof(void *))
        return false;
    const struct class *class = class_of(object);
    if (class->kind >= CLASS_PRIMITIVE || !class->name || !object_size(object))
        return false;
    /* Only while the first classes are loaded does a class that is not unloaded lack a mirror. */
    return class->mirror || class->loader == loader_boot();
}

const char *model_class_name(jref object)
{
    return class_of(object)->name->text;
}

bool heap_pretenures(const struct method *method, uint32_t offset, const struct class *class)
{
    const struct reprise_policy *lent = gc_services.policy;
    if (!lent || !lent->pretenures)
        return false;
    const struct class *holder = method->holder;
    return lent->pretenures(&(struct reprise_site){class->name->text, holder->name->text, method->name->text, offset,
                                                   classfile_line_number(holder->file, method->info, offset)});
}

uint16_t model_jdk_version(void)
{
    return library_version();
}

uint32_t model_user_thread_count(void)
{
    uint32_t count = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        count += !thread->daemon;
    return count;
}
