/* Makes array classes and primitive classes. */
#include "vm/classes/array_class.h"

#include "vm/arena/failure.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/layout.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/gc/heap.h"

#include <string.h>

enum { ARRAY_METASPACE_BYTES = 504 };

static const struct {
    char type;
    const char *name;
} primitive_types[] = {{'Z', "boolean"}, {'B', "byte"},  {'C', "char"},   {'S', "short"}, {'I', "int"},
                       {'J', "long"},    {'F', "float"}, {'D', "double"}, {'V', "void"}};

static struct class *primitives['Z' - 'A' + 1] MACHINE_STATE;
static struct class *array_interfaces[2] MACHINE_STATE;

static struct class *object_class(void)
{
    return array_interfaces[0]->super;
}

/* Gives the class the loader, module and unit of `like`. */
static bool finish(struct class *class, const struct class *like)
{
    class->state = CLASS_INITIALISED;
    class->loader = like->loader;
    class->module = like->module;
    class->package = like->package;
    class->access |= ACC_ABSTRACT | ACC_FINAL;
    class_index_interfaces(class);
    class_index_superclasses(class);
    if (!mirror_create(class))
        return false;
    class_unit_add(like->unit, class);
    return true;
}

static const struct symbol *array_name(const struct class *component)
{
    LOCAL_TEXT(name);
    if (component->primitive)
        text_printf(&name, "[%c", component->primitive);
    else
        text_printf(&name, class_is_array(component) ? "[%s" : "[L%s;", component->name->text);
    return symbol_intern(name.chars, name.length);
}

struct class *class_array_of(struct class *component)
{
    if (component->array_class)
        return component->array_class;
    size_t charge = component->loader->kind == LOADER_BOOT ? heap_boot_metaspace_charge(ARRAY_METASPACE_BYTES)
                                                           : ARRAY_METASPACE_BYTES;
    if (!heap_charge_metaspace(charge))
        return NULL;
    struct class *object = object_class();
    struct class *class = meta_allocate(sizeof *class + object->vtable_length * sizeof(struct method *));
    class->name = array_name(component);
    class->kind = component->primitive ? CLASS_PRIMITIVE_ARRAY : CLASS_REFERENCE_ARRAY;
    class->access = component->access & ACC_PUBLIC;
    class->component = component;
    class->address_words = component->primitive ? LAYOUT_HEADER_WORDS : UINT64_MAX;
    class->element_shift = layout_type_shift(component->primitive);
    class->instance_bytes = ARRAY_HEADER_BYTES;
    class->metaspace_bytes = charge;
    class->super = object;
    class->interfaces = array_interfaces;
    class->interface_count = COUNT_OF(array_interfaces);
    class->vtable_length = object->vtable_length;
    memcpy(class->vtable, object->vtable, object->vtable_length * sizeof(struct method *));
    return finish(class, component) ? (component->array_class = class) : NULL;
}

void array_class_bootstrap(struct class *cloneable, struct class *serializable)
{
    array_interfaces[0] = cloneable;
    array_interfaces[1] = serializable;
    for (size_t i = 0; i < COUNT_OF(primitive_types); i++) {
        struct class *class = meta_allocate(sizeof *class);
        class->name = symbol_of(primitive_types[i].name);
        class->kind = CLASS_PRIMITIVE;
        class->primitive = primitive_types[i].type;
        class->access = ACC_PUBLIC;
        primitives[class->primitive - 'A'] = class;
        if (!finish(class, object_class()) || (class->primitive != 'V' && !class_array_of(class)))
            machine_fail("the heap is too small to start");
    }
}

struct class *class_primitive(char type)
{
    return type >= 'A' && type <= 'Z' ? primitives[type - 'A'] : NULL;
}

struct class *class_primitive_array(char type)
{
    return primitives[type - 'A']->array_class;
}
