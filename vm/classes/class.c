/* Questions about a class that exists: its supertypes, its declared members and its name. */
#include "vm/classes/class.h"

#include <string.h>

/* Up to this many members are scanned rather than hashed. */
enum { FEW_MEMBERS = 6 };

static uint32_t table_mask(uint32_t count)
{
    return count ? (4U << (31 - __builtin_clz(count))) - 1 : 0;
}

static void add_interface(struct class *class, struct class *interface)
{
    struct interface_entry *entry = class_interface_entry(class, interface);
    if (!entry->interface) {
        entry->interface = interface;
        vector_push(&class->all_interfaces, interface);
    }
}

static void add_interfaces_of(struct class *class, const struct class *supertype)
{
    for (uint32_t i = 0; i < supertype->all_interfaces.count; i++)
        add_interface(class, supertype->all_interfaces.items[i]);
}

void class_index_interfaces(struct class *class)
{
    uint32_t bound = class->super ? class->super->all_interfaces.count : 0;
    for (uint32_t i = 0; i < class->interface_count; i++)
        bound += 1 + class->interfaces[i]->all_interfaces.count;
    class->interface_mask = table_mask(bound);
    class->interface_table = meta_allocate((class->interface_mask + 1) * sizeof *class->interface_table);
    if (class->super)
        add_interfaces_of(class, class->super);
    for (uint32_t i = 0; i < class->interface_count; i++)
        add_interfaces_of(class, class->interfaces[i]);
    for (uint32_t i = 0; i < class->interface_count; i++)
        add_interface(class, class->interfaces[i]);
}

void class_index_superclasses(struct class *class)
{
    if (class->super) {
        class->superclass_count = class->super->superclass_count + 1;
        memcpy(class->display, class->super->display, sizeof class->display);
    }
    class->depth = CLASS_DISPLAY_SIZE;
    if (class->file && !class_is_interface(class) && class->superclass_count < CLASS_DISPLAY_SIZE) {
        class->depth = (uint8_t) class->superclass_count;
        class->display[class->depth] = class;
    }
}

bool class_has_secondary_supertype(struct class *class, struct class *supertype)
{
    if (class_is_interface(supertype))
        return class_interface_entry(class, supertype)->interface != NULL;
    if (class_is_array(supertype))
        return class_is_array(class) && class_is_subtype(class->component, supertype->component);
    while (class->superclass_count > supertype->superclass_count)
        class = class->super;
    return class == supertype;
}

static uint32_t method_hash(const struct symbol *name, const struct symbol *descriptor)
{
    return name->hash * 31 + descriptor->hash;
}

static void index_insert(uint16_t *index, uint32_t mask, uint32_t hash, uint32_t position)
{
    while (index[hash & mask])
        hash++;
    index[hash & mask] = (uint16_t)(position + 1);
}

void class_index_members(struct class *class)
{
    if (class->method_count > FEW_MEMBERS) {
        uint32_t mask = table_mask(class->method_count);
        class->method_index = meta_allocate((mask + 1) * sizeof(uint16_t));
        for (uint32_t i = 0; i < class->method_count; i++)
            index_insert(class->method_index, mask, method_hash(class->methods[i].name, class->methods[i].descriptor),
                         i);
    }
    if (class->field_count > FEW_MEMBERS) {
        uint32_t mask = table_mask(class->field_count);
        class->field_index = meta_allocate((mask + 1) * sizeof(uint16_t));
        for (uint32_t i = 0; i < class->field_count; i++)
            index_insert(class->field_index, mask, class->fields[i].name->hash, i);
    }
}

struct method *class_declared_method(const struct class *class, const struct symbol *name,
                                     const struct symbol *descriptor)
{
    if (!class->method_index) {
        for (uint32_t i = 0; i < class->method_count; i++)
            if (class->methods[i].name == name && class->methods[i].descriptor == descriptor)
                return &class->methods[i];
        return NULL;
    }
    uint32_t mask = table_mask(class->method_count);
    for (uint32_t hash = method_hash(name, descriptor); class->method_index[hash & mask]; hash++) {
        struct method *method = &class->methods[class->method_index[hash & mask] - 1];
        if (method->name == name && method->descriptor == descriptor)
            return method;
    }
    return NULL;
}

static bool field_matches(const struct field *field, const struct symbol *name, const struct symbol *descriptor)
{
    return field->name == name && (!descriptor || (field->descriptor == descriptor && field->info));
}

struct field *class_declared_field_of_type(const struct class *class, const struct symbol *name,
                                           const struct symbol *descriptor)
{
    if (!class->field_index) {
        for (uint32_t i = 0; i < class->field_count; i++)
            if (field_matches(&class->fields[i], name, descriptor))
                return &class->fields[i];
        return NULL;
    }
    uint32_t mask = table_mask(class->field_count);
    for (uint32_t hash = name->hash; class->field_index[hash & mask]; hash++) {
        struct field *field = &class->fields[class->field_index[hash & mask] - 1];
        if (field_matches(field, name, descriptor))
            return field;
    }
    return NULL;
}

struct field *class_declared_field(const struct class *class, const struct symbol *name)
{
    return class_declared_field_of_type(class, name, NULL);
}

const char *class_external_name(struct class *class)
{
    if (class->external_name)
        return class->external_name;
    char *name = meta_copy(class->name->text, class->name->length);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    if (class_element(class)->is_hidden)
        *strrchr(name, '+') = '/';
    return class->external_name = name;
}
