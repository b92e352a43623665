/* Builds vtables when a class is defined, and fills in interface tables as calls need them. */
#include "vm/linking/dispatch.h"

#include "vm/classes/class_text.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/versions.h"
#include "vm/interp/interpreter.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"

#include <string.h>

struct method_list {
    struct method **items;
    uint32_t count, capacity;
};

static bool same_signature(const struct method *first, const struct method *second)
{
    return first->name == second->name && first->descriptor == second->descriptor;
}

static void collect_maximally_specific(struct class *class, const struct symbol *name, const struct symbol *descriptor,
                                       struct method_list *found)
{
    /* An interface comes after its superinterfaces, so from the end a method meets those that hide it first. */
    for (uint32_t i = class->all_interfaces.count; i-- > 0;) {
        struct method *method = class_declared_method(class->all_interfaces.items[i], name, descriptor);
        if (!method || !method_is_virtual(method))
            continue;
        bool hidden = false;
        for (uint32_t j = 0; j < found->count && !hidden; j++)
            hidden = class_is_subtype(found->items[j]->holder, method->holder);
        if (!hidden)
            vector_push(found, method);
    }
}

struct method *dispatch_find_in_interfaces(struct class *class, const struct symbol *name,
                                           const struct symbol *descriptor, bool *conflict)
{
    struct method_list found = {0};
    collect_maximally_specific(class, name, descriptor, &found);
    struct method *chosen = found.count ? found.items[found.count - 1] : NULL;
    uint32_t defaults = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        if (!(found.items[i]->access & ACC_ABSTRACT)) {
            chosen = found.items[i];
            defaults++;
        }
    }
    meta_free(found.items);
    *conflict = defaults > 1;
    return chosen;
}

static bool comes_from_interface(const struct method *entry)
{
    return class_is_interface(entry->holder) || method_stands_for_conflict(entry);
}

int32_t dispatch_find_interface_slot(const struct class *class, const struct symbol *name,
                                     const struct symbol *descriptor)
{
    for (uint32_t slot = class->vtable_length; slot-- > 0;)
        if (class->vtable[slot]->name == name && class->vtable[slot]->descriptor == descriptor)
            return (int32_t)slot;
    return -1;
}

struct method *dispatch_find_instance_method(struct class *class, const struct symbol *name,
                                             const struct symbol *descriptor)
{
    for (struct class *each = class; each; each = each->super) {
        struct method *method = class_declared_method(each, name, descriptor);
        if (method && method_is_virtual(method))
            return method;
    }
    int32_t slot = dispatch_find_interface_slot(class, name, descriptor);
    return slot < 0 ? NULL : class->vtable[slot];
}

/* A vtable under construction, with its slots chained by the hash of name and descriptor. */
struct vtable_builder {
    struct class *class;
    struct method **slots;
    uint32_t length, mask;
    uint32_t *buckets, *chain; /* slot numbers plus one */
};

static uint32_t *bucket_of(const struct vtable_builder *builder, const struct method *method)
{
    return &builder->buckets[(method->name->hash * 31 + method->descriptor->hash) & builder->mask];
}

static uint32_t add_slot(struct vtable_builder *builder, struct method *method)
{
    uint32_t *bucket = bucket_of(builder, method);
    builder->slots[builder->length] = method;
    builder->chain[builder->length] = *bucket;
    *bucket = ++builder->length;
    return builder->length - 1;
}

/* A class overrides a slot if it can see any of the methods that its superclasses have had there. In old class files
 * only the nearest counts. */
static bool can_override(const struct class *class, uint32_t slot)
{
    enum { FIRST_TRANSITIVE_VERSION = 51 };
    for (const struct class *each = class->super; each && slot < each->vtable_length; each = each->super) {
        const struct method *entry = each->vtable[slot];
        if (entry->access & (ACC_PUBLIC | ACC_PROTECTED) || entry->holder->package == class->package)
            return true;
        if (class->file->major_version < FIRST_TRANSITIVE_VERSION)
            break;
    }
    return false;
}

static bool add_declared_method(struct vtable_builder *builder, struct method *method)
{
    struct class *class = builder->class;
    for (uint32_t link = *bucket_of(builder, method); link; link = builder->chain[link - 1]) {
        struct method *inherited = builder->slots[link - 1];
        if (!same_signature(inherited, method) || !can_override(class, link - 1))
            continue;
        if (inherited->access & ACC_FINAL) {
            throw_new("java/lang/IncompatibleClassChangeError", "class %s overrides final method %s.%s%s",
                      class_external_name(class), class_external_name(inherited->holder), method->name->text,
                      method->descriptor->text);
            return false;
        }
        if (!class_is_interface(class)) {
            builder->slots[link - 1] = method;
            method->vtable_index = (int32_t)link - 1;
        }
    }
    /* Fewer classes can override a package-private method than what it overrides, so it needs a slot of its own. */
    if (!class_is_interface(class) && (method->vtable_index < 0 || !(method->access & (ACC_PUBLIC | ACC_PROTECTED))))
        method->vtable_index = (int32_t)add_slot(builder, method);
    return true;
}

static struct method *make_conflict(struct class *class, const struct method *like, uint32_t slot)
{
    struct method *method = meta_allocate(sizeof *method);
    method->holder = class;
    method->name = like->name;
    method->descriptor = like->descriptor;
    method->argument_slots = like->argument_slots;
    method->access = ACC_PUBLIC | ACC_ABSTRACT | ACC_SYNTHETIC;
    method->vtable_index = (int32_t)slot;
    return method;
}

static void add_interface_method(struct vtable_builder *builder, struct method *method)
{
    uint32_t link = *bucket_of(builder, method);
    while (link && !same_signature(builder->slots[link - 1], method))
        link = builder->chain[link - 1];
    uint32_t slot = link ? link - 1 : add_slot(builder, method);
    struct method *entry = builder->slots[slot];
    if (!comes_from_interface(entry) || entry->holder == builder->class)
        return;
    bool conflict;
    struct method *chosen = dispatch_find_in_interfaces(builder->class, method->name, method->descriptor, &conflict);
    builder->slots[slot] = conflict ? make_conflict(builder->class, method, slot) : chosen;
}

static bool fill_vtable(struct vtable_builder *builder, uint32_t first_new_interface)
{
    struct class *class = builder->class;
    for (uint32_t i = 0; class->super && i < class->super->vtable_length; i++)
        add_slot(builder, class->super->vtable[i]);
    for (uint32_t i = 0; i < class->method_count; i++)
        if (method_is_virtual(&class->methods[i]) && !add_declared_method(builder, &class->methods[i]))
            return false;
    for (uint32_t i = first_new_interface; i < class->all_interfaces.count; i++) {
        struct class *interface = class->all_interfaces.items[i];
        for (uint32_t j = 0; j < interface->method_count; j++)
            if (method_is_virtual(&interface->methods[j]))
                add_interface_method(builder, &interface->methods[j]);
    }
    return true;
}

static struct class *install_vtable(const struct vtable_builder *builder)
{
    struct class *draft = builder->class;
    struct class *class = meta_allocate(sizeof *class + builder->length * sizeof(struct method *));
    *class = *draft;
    class->vtable_length = builder->length;
    for (uint32_t i = 0; i < class->method_count; i++)
        class->methods[i].holder = class;
    for (uint32_t slot = 0; slot < builder->length; slot++) {
        struct method *entry = class->vtable[slot] = builder->slots[slot];
        if (entry->holder == draft) {
            entry->holder = class;
            vector_push(&class->parts, entry);
            interpreter_prepare_method(entry);
        }
    }
    return class;
}

struct class *dispatch_append_vtable(struct class *class)
{
    uint32_t first_new_interface = class->super ? class->super->all_interfaces.count : 0;
    if (class_is_interface(class))
        first_new_interface = class->all_interfaces.count;
    uint32_t bound = (class->super ? class->super->vtable_length : 0) + class->method_count + 1;
    for (uint32_t i = first_new_interface; i < class->all_interfaces.count; i++)
        bound += class->all_interfaces.items[i]->method_count;

    struct vtable_builder builder = {.class = class, .mask = (2U << (31 - __builtin_clz(bound))) - 1};
    builder.slots = meta_allocate(bound * sizeof(struct method *) + (bound + builder.mask + 1) * sizeof(uint32_t));
    builder.chain = (uint32_t *)(builder.slots + bound);
    builder.buckets = builder.chain + bound;
    struct class *finished = fill_vtable(&builder, first_new_interface) ? install_vtable(&builder) : NULL;
    meta_free(builder.slots);
    return finished;
}

void dispatch_throw_conflict(struct class *class, const struct method *method)
{
    struct method_list found = {0};
    collect_maximally_specific(class, method->name, method->descriptor, &found);
    LOCAL_TEXT(names);
    for (uint32_t i = found.count; i-- > 0;)
        text_printf(&names, " %s.%s", found.items[i]->holder->name->text, method->name->text);
    meta_free(found.items);
    throw_new("java/lang/IncompatibleClassChangeError", "Conflicting default methods:%s", text_chars(&names));
}

static void throw_unimplemented(struct class *receiver, const struct method *resolved, const struct method *selected)
{
    /* Through an interface, HotSpot before 25 reports conflicting defaults as a missing method. */
    bool is_conflict = method_stands_for_conflict(selected);
    if (is_conflict && (!class_is_interface(resolved->holder) || library_version() >= 25)) {
        dispatch_throw_conflict(selected->holder, selected);
        return;
    }
    LOCAL_TEXT(message);
    if (receiver)
        text_printf(&message, "Receiver class %s does not define or inherit an implementation of the",
                    class_external_name(receiver));
    else
        text_printf(&message, "Missing implementation of");
    text_printf(&message, " resolved method '%s", resolved->access & ACC_ABSTRACT ? "abstract " : "");
    describe_signature(&message, NULL, resolved->name, resolved->descriptor);
    text_printf(&message, "' of %s %s.", class_kind_word(resolved->holder), class_external_name(resolved->holder));
    if (selected != resolved && !is_conflict && !class_is_interface(selected->holder)) {
        text_printf(&message, " Selected method is 'abstract ");
        describe_method(&message, selected);
        text_printf(&message, "'.");
    }
    throw_new("java/lang/AbstractMethodError", "%s", text_chars(&message));
}

void throw_abstract_method(struct class *receiver, struct method *selected)
{
    throw_unimplemented(receiver, selected, selected);
}

static struct method *throw_not_implemented_by(struct class *receiver, struct class *interface)
{
    throw_new("java/lang/IncompatibleClassChangeError", "Class %s does not implement the requested interface %s",
              class_external_name(receiver), class_external_name(interface));
    return NULL;
}

__attribute__((noinline)) static struct method *select_slowly(struct class *receiver, struct class *named,
                                                              struct method *resolved)
{
    if (!class_is_subtype(receiver, named))
        return throw_not_implemented_by(receiver, named);
    if (!class_is_interface(resolved->holder))
        return select_method(receiver, resolved);
    struct method *selected = resolved;
    if (method_is_virtual(resolved)) {
        selected = dispatch_find_instance_method(receiver, resolved->name, resolved->descriptor);
        if (!(selected->access & ACC_PUBLIC)) {
            LOCAL_TEXT(name);
            throw_new("java/lang/IllegalAccessError", "'%s'",
                      describe_signature(&name, receiver, selected->name, selected->descriptor));
            return NULL;
        }
        if (selected->access & ACC_ABSTRACT) {
            throw_unimplemented(receiver, resolved, selected);
            return NULL;
        }
    }
    struct interface_entry *entry = class_interface_entry(receiver, resolved->holder);
    if (!entry->selected)
        entry->selected = meta_allocate(resolved->holder->method_count * sizeof(struct method *));
    return entry->selected[resolved - resolved->holder->methods] = selected;
}

struct method *dispatch_known_selection(struct class *receiver, struct class *named, struct method *resolved)
{
    struct class *holder = resolved->holder;
    if (!class_is_interface(holder)) {
        struct method *selected = resolved->vtable_index < 0 ? resolved : receiver->vtable[resolved->vtable_index];
        return class_is_subtype(receiver, named) && !(selected->access & ACC_ABSTRACT) ? selected : NULL;
    }
    struct method **table = class_interface_entry(receiver, holder)->selected;
    bool is_known = table && (named == holder || class_interface_entry(receiver, named)->interface);
    return is_known ? table[resolved - holder->methods] : NULL;
}

struct method *select_interface_method(struct class *receiver, struct class *named, struct method *resolved)
{
    struct method *selected = dispatch_known_selection(receiver, named, resolved);
    return selected ? selected : select_slowly(receiver, named, resolved);
}

struct method *select_method(struct class *receiver, struct method *resolved)
{
    if (class_is_interface(resolved->holder))
        return select_interface_method(receiver, resolved->holder, resolved);
    struct method *selected = resolved->vtable_index < 0 ? resolved : receiver->vtable[resolved->vtable_index];
    if (selected->access & ACC_ABSTRACT) {
        throw_unimplemented(receiver, resolved, selected);
        return NULL;
    }
    return selected;
}
