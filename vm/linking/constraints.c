/* For each class name, the sets of loaders that must give it one meaning. */
#include "vm/linking/constraints.h"

#include "vm/archive.h"
#include "vm/classes/class_text.h"
#include "vm/classes/loader.h"
#include "vm/linking/dispatch.h"
#include "vm/objects/exception.h"

#include <string.h>

struct constraint {
    struct class *class; /* NULL until one of the loaders has it */
    VECTOR(struct loader *) loaders;
    struct constraint *next; /* for the same name */
};

static struct symbol_map constraints MACHINE_STATE;

static struct constraint *find_constraint(const struct symbol *name, const struct loader *loader)
{
    for (struct constraint *each = symbol_map_get(&constraints, name); each; each = each->next)
        for (uint32_t i = 0; i < each->loaders.count; i++)
            if (each->loaders.items[i] == loader)
                return each;
    return NULL;
}

static struct class *meaning(const struct symbol *name, const struct loader *loader,
                             const struct constraint *constraint)
{
    return constraint && constraint->class ? constraint->class : loader_find_loaded(loader, name);
}

/* Moves a loader, with all that are tied to it, into `joined`. */
static void join(struct constraint *joined, struct loader *loader, struct constraint *constraint)
{
    if (!constraint) {
        vector_push(&joined->loaders, loader);
    } else if (constraint != joined) {
        while (constraint->loaders.count)
            vector_push(&joined->loaders, constraint->loaders.items[--constraint->loaders.count]);
        meta_free(constraint->loaders.items);
        *constraint = (struct constraint){.next = constraint->next};
    }
}

static bool constrain(const struct symbol *name, struct loader *first, struct loader *second)
{
    struct class *loaded = loader_find_loaded(first, name);
    if (loaded && loaded == loader_find_loaded(second, name))
        return true;
    struct constraint *of_first = find_constraint(name, first), *of_second = find_constraint(name, second);
    struct class *first_class = meaning(name, first, of_first), *second_class = meaning(name, second, of_second);
    if (first_class && second_class && first_class != second_class)
        return false;
    struct constraint *joined = of_first ? of_first : of_second;
    if (!joined) {
        joined = meta_allocate(sizeof *joined);
        joined->next = symbol_map_get(&constraints, name);
        symbol_map_put(&constraints, name, joined);
    }
    join(joined, first, of_first);
    join(joined, second, of_second);
    joined->class = first_class ? first_class : second_class;
    return true;
}

/* Returns the first type that the loaders cannot agree on, or NULL. */
static const struct symbol *constrain_descriptor(const struct symbol *descriptor, const struct class *first,
                                                 const struct class *second)
{
    if (first->loader == second->loader || first->is_magic_accessor)
        return NULL;
    for (const char *at = strchr(descriptor->text, 'L'); at; at = strchr(at, 'L')) {
        const char *start = at + 1;
        at = strchr(start, ';');
        /* Only the JDK's loaders can define these, and most types are such. */
        if (strncmp(start, "java/", strlen("java/")) == 0)
            continue;
        const struct symbol *name = symbol_intern(start, (size_t)(at - start));
        if (constrain(name, first->loader, second->loader))
            continue;
        const char *array = start - 1;
        while (array > descriptor->text && array[-1] == '[')
            array--;
        return *array == '[' ? symbol_intern(array, (size_t)(at + 1 - array)) : name;
    }
    return NULL;
}

static bool throw_violation(struct text *message, struct class *first, struct class *second)
{
    text_printf(message, " (");
    describe_origin(message, first, true);
    if (second) {
        text_printf(message, "; ");
        describe_origin(message, second, true);
    }
    throw_new("java/lang/LinkageError", "loader constraint violation%s)", text_chars(message));
    return false;
}

bool constraints_admit_class(struct loader *loader, struct class *class)
{
    struct constraint *constraint = find_constraint(class->name, loader);
    if (!constraint)
        return true;
    struct class *existing = constraint->class;
    if (!existing || existing == class) {
        constraint->class = class;
        return true;
    }
    LOCAL_TEXT(message);
    text_printf(&message, ": loader ");
    describe_loader(&message, loader);
    text_printf(&message, " wants to load %s %s.", class_kind_word(class), class_external_name(class));
    if (existing->loader == loader)
        return throw_violation(&message, class, NULL);
    text_printf(&message, " A different %s with the same name was previously loaded by ", class_kind_word(existing));
    describe_loader(&message, existing->loader);
    text_printf(&message, ".");
    return throw_violation(&message, existing, NULL);
}

bool constraints_add_field(struct class *from, const struct field *field)
{
    struct class *holder = field->holder;
    const struct symbol *type = constrain_descriptor(field->descriptor, from, holder);
    if (!type)
        return true;
    LOCAL_TEXT(message);
    LOCAL_TEXT(type_name);
    describe_dotted(&type_name, type->text, type->length);
    text_printf(&message, ": when resolving field \"%s\" of type %s, the class loader ", field->name->text,
                text_chars(&type_name));
    describe_loader(&message, from->loader);
    text_printf(&message, " of the current class, %s, and the class loader ", class_external_name(from));
    describe_loader(&message, holder->loader);
    text_printf(&message, " for the field's defining %s, %s, have different Class objects for type %s",
                class_kind_word(holder), class_external_name(holder), text_chars(&type_name));
    return throw_violation(&message, from, holder);
}

bool constraints_add_method(struct class *from, struct class *named, const struct method *method)
{
    struct class *holder = method->holder;
    const struct symbol *type = constrain_descriptor(method->descriptor, from, holder);
    if (!type)
        return true;
    LOCAL_TEXT(message);
    text_printf(&message, ": when resolving %smethod '", class_is_interface(named) ? "interface " : "");
    describe_signature(&message, named, method->name, method->descriptor);
    text_printf(&message, "' the class loader ");
    describe_loader(&message, from->loader);
    text_printf(&message, " of the current class, %s, and the class loader ", from->name->text);
    describe_loader(&message, holder->loader);
    text_printf(&message,
                " for the method's defining class, %s, have different Class objects for the type %s used in the "
                "signature",
                holder->name->text, type->text);
    return throw_violation(&message, from, holder);
}

static void describe_disagreement(struct text *message, const struct symbol *type)
{
    text_printf(message, " have different Class objects for the type ");
    describe_dotted(message, type->text, type->length);
    text_printf(message, " used in the signature");
}

static bool constrain_override(struct class *class, const struct method *selected, const struct method *overridden)
{
    const struct symbol *type = constrain_descriptor(selected->descriptor, selected->holder, overridden->holder);
    if (!type)
        return true;
    LOCAL_TEXT(message);
    text_printf(&message, " for class %s: when selecting overriding method '", class_external_name(class));
    describe_method(&message, selected);
    text_printf(&message, "' the class loader ");
    describe_loader(&message, selected->holder->loader);
    text_printf(&message, " of the selected method's type %s, and the class loader ",
                class_external_name(selected->holder));
    describe_loader(&message, overridden->holder->loader);
    text_printf(&message, " for its super type %s", class_external_name(overridden->holder));
    describe_disagreement(&message, type);
    return throw_violation(&message, selected->holder, overridden->holder);
}

static bool constrain_implementation(struct class *class, const struct method *declared)
{
    if (!method_is_virtual(declared))
        return true;
    const struct method *selected = dispatch_find_instance_method(class, declared->name, declared->descriptor);
    if (!selected || selected->access & ACC_ABSTRACT || !(selected->access & ACC_PUBLIC))
        return true;
    const struct symbol *type = constrain_descriptor(declared->descriptor, selected->holder, declared->holder);
    if (!type)
        return true;
    LOCAL_TEXT(message);
    text_printf(&message, " in interface itable initialization for class %s: when selecting method '",
                class_external_name(class));
    describe_method(&message, declared);
    text_printf(&message, "' the class loader ");
    describe_loader(&message, declared->holder->loader);
    text_printf(&message, " for super interface %s, and the class loader ", class_external_name(declared->holder));
    describe_loader(&message, selected->holder->loader);
    text_printf(&message, " of the selected method's %s, %s", class_kind_word(selected->holder),
                class_external_name(selected->holder));
    describe_disagreement(&message, type);
    return throw_violation(&message, declared->holder, selected->holder);
}

bool constraints_add_overrides(struct class *class)
{
    if (class->loader->kind == LOADER_BOOT || class_is_interface(class))
        return true;
    struct class *super = class->super;
    for (uint32_t i = 0; i < super->vtable_length; i++)
        if (class->vtable[i] != super->vtable[i] && !constrain_override(class, class->vtable[i], super->vtable[i]))
            return false;
    /* The superclass's interfaces come first, and are covered by its own constraints and those above. */
    for (uint32_t i = super->all_interfaces.count; i < class->all_interfaces.count; i++) {
        const struct class *interface = class->all_interfaces.items[i];
        for (uint32_t j = 0; j < interface->method_count; j++)
            if (!constrain_implementation(class, &interface->methods[j]))
                return false;
    }
    return true;
}

/* One that binds a living loader to an unloaded class stays, or Java could tell when this was called. */
static struct constraint *without_unloaded(struct constraint *chain)
{
    for (struct constraint **link = &chain, *each; (each = *link);) {
        vector_keep_if(&each->loaders, loader, !loader->unit->is_unloaded);
        if (each->loaders.count > (each->class ? 0 : 1)) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        meta_free(each->loaders.items);
        meta_free(each);
    }
    return chain;
}

void constraints_forget_unloaded(void)
{
    struct symbol_map old = constraints;
    constraints = (struct symbol_map){0};
    for (uint32_t i = 0; i < old.capacity; i++) {
        struct constraint *chain = without_unloaded(old.entries[i].value);
        if (chain)
            symbol_map_put(&constraints, old.entries[i].key, chain);
    }
    meta_free(old.entries);
}

static void *transfer_chain(struct archive *archive, void *chain)
{
    struct constraint *first = chain;
    for (struct constraint **link = &first; archive_below(archive, *link != NULL, 2); link = &(*link)->next) {
        struct constraint *constraint = *link = *link ?: meta_allocate(sizeof *constraint);
        ARCHIVE_LIVING(archive, LOADER, &constraint->loaders);
        struct class *class = archive_knows(archive, constraint->class) ? constraint->class : NULL;
        if (ARCHIVE_POINTER(archive, CLASS, class))
            constraint->class = class;
    }
    return first;
}

ARCHIVE_PART(constraints)
{
    archive_map(archive, &constraints, transfer_chain);
}
