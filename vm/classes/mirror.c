/* Makes the java.lang.Class objects. No constructor runs: the VM fills in the fields. */
#include "vm/classes/mirror.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/layout.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classlib/fields.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"

static struct class *java_lang_class MACHINE_STATE;

void mirror_update_module(struct class *class)
{
    object_set_ref(class->mirror, LIBRARY_FIELD(class_module), module_object(class->module));
}

/* What earlier JDKs ask natives for. */
static void fill_declared_fields(struct class *class)
{
    OBJECT_FIELD(uint16_t, class->mirror, LIBRARY_FIELD(class_modifiers)) = (uint16_t)class_modifiers(class);
    OBJECT_FIELD(bool, class->mirror, LIBRARY_FIELD(class_is_primitive)) = class->primitive != 0;
    if (class->component && class->component->mirror)
        object_set_ref(class->mirror, LIBRARY_FIELD(class_protection_domain),
                       object_ref(class->component->mirror, LIBRARY_FIELD(class_protection_domain)));
}

bool mirror_create(struct class *class)
{
    if (!java_lang_class)
        return true;
    uint32_t bytes = layout_statics(class, java_lang_class->instance_bytes);
    jref mirror = heap_allocate(bytes);
    if (!mirror)
        return false;
    object_at(mirror)->class = narrow_pointer(java_lang_class);
    OBJECT_FIELD(uint32_t, mirror, MIRROR_CLASS_OFFSET) = narrow_pointer(class);
    OBJECT_FIELD(uint32_t, mirror, MIRROR_BYTES_OFFSET) = bytes;
    class->mirror = mirror;
    OBSERVE(allocated, mirror);
    object_set_ref(mirror, LIBRARY_FIELD(class_loader), loader_object(class->loader));
    if (class->component)
        object_set_ref(mirror, LIBRARY_FIELD(class_component), class->component->mirror);
    mirror_update_module(class);
    if (library_has_field(FIELD_class_modifiers))
        fill_declared_fields(class);
    return true;
}

void mirror_bootstrap(struct class *class_class)
{
    java_lang_class = class_class;
    struct class_unit *unit = class_unit_first();
    for (uint32_t i = 0; i < unit->classes.count; i++)
        if (!mirror_create(unit->classes.items[i]))
            machine_fail("the heap is too small to start");
}

jref mirror_array(struct class *const *classes, uint32_t count)
{
    jref array = array_new_of(java_lang_class, (int32_t)count);
    for (uint32_t i = 0; array && i < count; i++)
        array_set_ref(array, (int32_t)i, classes[i]->mirror);
    return array;
}

jref mirror_array_from_list(struct class_list *list)
{
    jref array = exception_pending() ? 0 : mirror_array(list->items, list->count);
    meta_free(list->items);
    return array;
}

ARCHIVE_PART(mirrors)
{
    ARCHIVE_POINTER(archive, CLASS, java_lang_class);
}
