/* Resolution of constant pool entries (section 5.4.3 of the specification), in HotSpot's order of checks. */
#include "vm/linking/resolve.h"

#include "vm/classes/class_events.h"
#include "vm/classes/class_text.h"
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/library.h"
#include "vm/classlib/versions.h"
#include "vm/linking/access.h"
#include "vm/linking/call_site.h"
#include "vm/linking/constraints.h"
#include "vm/linking/dispatch.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"

#include <string.h>

#define INCOMPATIBLE_CHANGE "java/lang/IncompatibleClassChangeError"

static jref *find_failure(const struct class *from, uint64_t key)
{
    for (uint32_t i = 0; i < from->failures.count; i++)
        if (from->failures.items[i].key == key)
            return from->failures.items[i].error;
    return NULL;
}

void resolve_remember_failure(struct class *from, uint64_t key)
{
    if (!exception_pending_is("java/lang/LinkageError") || find_failure(from, key))
        return;
    jref *error = class_new_root(from);
    *error = current_thread->exception;
    vector_push(&from->failures, (struct resolution_failure){key, error});
}

bool resolve_repeat_failure(struct class *from, uint64_t key)
{
    jref *first = find_failure(from, key);
    if (!first)
        return false;
    /* A new error, so that its stack trace is of this attempt. Only the JDK's are sure to have the constructor. */
    struct class *kind = class_of(*first);
    if (kind->loader->kind != LOADER_BOOT) {
        throw_object(*first);
        return true;
    }
    jref error =
        call_new(kind->name->text, "(Ljava/lang/String;)V", object_ref(*first, LIBRARY_FIELD(throwable_message)));
    if (!error)
        return true;
    uint32_t cause_offset = LIBRARY_FIELD(throwable_cause);
    if (object_ref(*first, cause_offset) != *first)
        object_set_ref(error, cause_offset, object_ref(*first, cause_offset));
    throw_object(error);
    return true;
}

struct class *resolve_class(struct class *from, uint16_t index)
{
    union resolved *entry = &from->resolved[index];
    if (entry->class)
        return entry->class;
    if (resolve_repeat_failure(from, index))
        return NULL;
    struct class *class = loader_load(from->loader, library_linked_name(from, constant_text(from->file, index)));
    bool resolved = class && loader_check_package_access(from->loader, class, from) && access_check_class(from, class);
    /* Another thread may have settled the entry meanwhile, and then its outcome holds. */
    if (entry->class) {
        if (exception_pending_is("java/lang/LinkageError"))
            exception_take();
        return exception_pending() ? NULL : entry->class;
    }
    if (!resolved) {
        resolve_remember_failure(from, index);
        return NULL;
    }
    if (resolve_repeat_failure(from, index))
        return NULL;
    class_event_step(CLASS_STEP_RESOLVED, class->name, from->loader, from);
    return entry->class = class;
}

static struct class *resolve_named_class(struct class *from, uint16_t member_index)
{
    return resolve_class(from, from->file->constants[member_index].first);
}

static struct field *find_field(const struct class *class, const struct symbol *name, const struct symbol *descriptor)
{
    for (; class; class = class->super) {
        struct field *field = class_declared_field_of_type(class, name, descriptor);
        for (uint32_t i = 0; !field && i < class->interface_count; i++)
            field = find_field(class->interfaces[i], name, descriptor);
        if (field)
            return field;
    }
    return NULL;
}

struct field *resolve_named_field(struct class *from, struct class *named, const struct symbol *name,
                                  const struct symbol *descriptor)
{
    struct field *field = find_field(named, name, descriptor);
    if (!field) {
        LOCAL_TEXT(type);
        if (library_version() >= 21)
            throw_new("java/lang/NoSuchFieldError", "Class %s does not have member field '%s %s'",
                      class_external_name(named), describe_type(&type, descriptor->text), name->text);
        else
            throw_new("java/lang/NoSuchFieldError", "%s", name->text);
        return NULL;
    }
    if (from && (!access_check_field(from, named, field) || !constraints_add_field(from, field)))
        return NULL;
    return field;
}

static bool check_final_update(struct method *from, struct class *named, const struct field *field)
{
    enum { FIRST_VERSION_THAT_CHECKS_THE_METHOD = 53 };
    bool is_static = field->access & ACC_STATIC;
    const struct symbol *initialiser = is_static ? SYMBOL("<clinit>") : SYMBOL("<init>");
    LOCAL_TEXT(source);
    if (field->holder != from->holder)
        text_printf(&source, "class (%s) than the field's declaring class", class_external_name(from->holder));
    else if (from->holder->file->major_version >= FIRST_VERSION_THAT_CHECKS_THE_METHOD && from->name != initialiser)
        text_printf(&source, "method (%s) than the initializer method %s ", from->name->text, initialiser->text);
    else
        return true;
    throw_new("java/lang/IllegalAccessError", "Update to %s final field %s.%s attempted from a different %s",
              is_static ? "static" : "non-static", class_external_name(named), field->name->text, text_chars(&source));
    return false;
}

struct field *resolve_field(struct method *from, uint16_t index, enum bytecode access)
{
    struct class *class = from->holder;
    struct class *named = resolve_named_class(class, index);
    if (!named)
        return NULL;
    struct field *field = class->resolved[index].field;
    if (!field)
        field = resolve_named_field(class, named, constant_member_name(class->file, index),
                                    constant_member_descriptor(class->file, index));
    if (!field)
        return NULL;
    class->resolved[index].field = field;
    bool wants_static = access == BC_getstatic || access == BC_putstatic;
    if (wants_static != !!(field->access & ACC_STATIC)) {
        throw_new(INCOMPATIBLE_CHANGE, "Expected %s field %s.%s", wants_static ? "static" : "non-static",
                  class_external_name(named), field->name->text);
        return NULL;
    }
    bool writes = access == BC_putfield || access == BC_putstatic;
    return writes && field->access & ACC_FINAL && !check_final_update(from, named, field) ? NULL : field;
}

/* A method as a call site names it. */
struct method_reference {
    struct class *from, *named;
    const struct symbol *name, *descriptor;
    enum bytecode invoke;
    enum constant_tag tag; /* CONSTANT_UNUSED if it is not from a constant pool */
};

static bool throw_about_method(const char *error, const char *before, struct class *holder,
                               const struct method_reference *reference, const char *after)
{
    LOCAL_TEXT(method);
    throw_new(error, "%s'%s'%s", before, describe_signature(&method, holder, reference->name, reference->descriptor),
              after);
    return false;
}

static struct method *find_method(struct class *named, const struct symbol *name, const struct symbol *descriptor)
{
    for (struct class *each = named; each; each = each->super) {
        struct method *method = class_declared_method(each, name, descriptor);
        /* An interface has only the public instance methods of Object. */
        if (method &&
            (each == named || !class_is_interface(named) || (method->access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC))
            return method;
    }
    bool conflict;
    return dispatch_find_in_interfaces(named, name, descriptor, &conflict);
}

static bool check_kind_of_class(const struct method_reference *reference)
{
    struct class *named = reference->named;
    bool is_interface = class_is_interface(named);
    if (reference->invoke == (is_interface ? BC_invokevirtual : BC_invokeinterface)) {
        throw_new(INCOMPATIBLE_CHANGE, "Found %s %s, but %s was expected", is_interface ? "interface" : "class",
                  class_external_name(named), is_interface ? "class" : "interface");
        return false;
    }
    if (reference->tag == (is_interface ? CONSTANT_METHOD : CONSTANT_INTERFACE_METHOD))
        return throw_about_method(INCOMPATIBLE_CHANGE, "Method ", named, reference,
                                  is_interface ? " must be InterfaceMethodref constant"
                                               : " must be Methodref constant");
    return true;
}

static struct method *resolve_method(const struct method_reference *reference)
{
    struct class *from = reference->from, *named = reference->named;
    struct method *method = find_method(named, reference->name, reference->descriptor);
    if (!method) {
        throw_about_method("java/lang/NoSuchMethodError", "", named, reference, "");
        return NULL;
    }
    if (from && (!access_check_method(from, named, method) || !constraints_add_method(from, named, method)))
        return NULL;
    return method;
}

static bool check_static(const struct method_reference *reference, const struct method *method)
{
    bool is_static = method->access & ACC_STATIC;
    if (is_static == (reference->invoke == BC_invokestatic))
        return true;
    if (!is_static)
        return throw_about_method(INCOMPATIBLE_CHANGE, "Expected static method ", method->holder, reference, "");
    if (class_is_interface(reference->named))
        return throw_about_method(INCOMPATIBLE_CHANGE, "Expected instance not static method ", reference->named,
                                  reference, "");
    return throw_about_method(INCOMPATIBLE_CHANGE, "Expecting non-static method ", method->holder, reference, "");
}

static bool is_same_or_direct_interface(const struct class *class, const struct class *interface)
{
    for (uint32_t i = 0; i < class->interface_count; i++)
        if (class->interfaces[i] == interface)
            return true;
    return class == interface;
}

static bool check_special(const struct method_reference *reference, const struct method *method)
{
    struct class *from = reference->from, *named = reference->named;
    LOCAL_TEXT(text);
    if (method->name == SYMBOL("<init>") && method->holder != named) {
        throw_new("java/lang/NoSuchMethodError", "%s: method '%s' not found", class_external_name(named),
                  describe_signature(&text, NULL, method->name, method->descriptor));
        return false;
    }
    if (from && class_is_interface(named) && !from->is_magic_accessor && !is_same_or_direct_interface(from, named)) {
        text_printf(&text, ", is %s superinterface of %s",
                    library_version() >= 25 ? "not in a direct" : "in an indirect", class_external_name(from));
        return throw_about_method(INCOMPATIBLE_CHANGE, "Interface method reference: ", method->holder, reference,
                                  text_chars(&text));
    }
    return true;
}

static bool bind_special(const struct method_reference *reference, struct call_target *target)
{
    struct class *from = reference->from, *start = reference->named;
    struct method *method = target->method;
    if (!check_special(reference, method))
        return false;
    /* super.m() starts from the direct superclass, whichever superclass the reference names. */
    if (from && from != start && method->name != SYMBOL("<init>") && !class_is_interface(start) &&
        class_is_subtype(from, start)) {
        start = from->super;
        struct method *nearer = find_method(start, method->name, method->descriptor);
        while (nearer->access & ACC_STATIC)
            nearer = find_method(nearer->holder->super, method->name, method->descriptor);
        if (nearer != method && !constraints_add_method(from, reference->named, nearer))
            return false;
        method = nearer;
    }
    bool conflict = false;
    if (class_is_interface(method->holder) && method->holder != start)
        dispatch_find_in_interfaces(start, method->name, method->descriptor, &conflict);
    if (conflict) {
        dispatch_throw_conflict(start, method);
        return false;
    }
    if (method->access & ACC_ABSTRACT)
        return throw_about_method("java/lang/AbstractMethodError", "", reference->named, reference, "");
    target->method = method;
    return true;
}

static bool bind_call(const struct method_reference *reference, struct method *method, struct call_target *target)
{
    *target = (struct call_target){.kind = CALL_DIRECT, .method = method, .named = reference->named};
    if (!check_static(reference, method))
        return false;
    if (reference->invoke == BC_invokespecial)
        return bind_special(reference, target);
    /* Even for a private method or one of Object, since only selection checks the receiver's class. */
    bool must_select = reference->invoke == BC_invokeinterface && reference->tag != CONSTANT_UNUSED;
    bool is_fixed = !method_is_virtual(method) || (method->access | method->holder->access) & ACC_FINAL;
    bool is_of_interface = class_is_interface(method->holder);
    if (reference->invoke == BC_invokestatic) {
        target->kind = CALL_STATIC;
    } else if (must_select || (!is_fixed && is_of_interface && class_is_interface(reference->named))) {
        target->kind = CALL_INTERFACE;
    } else if (!is_fixed) {
        target->kind = CALL_VIRTUAL;
        target->vtable_index = (uint32_t)(is_of_interface ? dispatch_find_interface_slot(reference->named, method->name,
                                                                                         method->descriptor)
                                                          : method->vtable_index);
    }
    return true;
}

/* `cache` is where the resolved method is kept. A polymorphic call leaves it alone, for its link. */
static bool resolve_reference(const struct method_reference *reference, struct method **cache,
                              struct call_target *target)
{
    if (!check_kind_of_class(reference))
        return false;
    struct method *polymorphic = call_site_find_polymorphic(reference->named, reference->name);
    if (polymorphic) {
        *target = (struct call_target){.kind = CALL_POLYMORPHIC, .method = polymorphic, .named = reference->named};
        return (!reference->from || access_check_method(reference->from, reference->named, polymorphic)) &&
               check_static(reference, polymorphic);
    }
    struct method *method = *cache ? *cache : resolve_method(reference);
    if (!method)
        return false;
    *cache = method;
    return bind_call(reference, method, target);
}

bool resolve_call(struct class *from, uint16_t index, enum bytecode invoke, struct call_target *target)
{
    struct method_reference reference = {.from = from,
                                         .named = resolve_named_class(from, index),
                                         .name = constant_member_name(from->file, index),
                                         .descriptor = constant_member_descriptor(from->file, index),
                                         .invoke = invoke,
                                         .tag = from->file->tags[index]};
    return reference.named && resolve_reference(&reference, &from->resolved[index].method, target);
}

bool resolve_named_call(struct class *from, struct class *named, const struct symbol *name,
                        const struct symbol *descriptor, enum bytecode invoke, struct call_target *target)
{
    struct method *unkept = NULL;
    return resolve_reference(&(struct method_reference){from, named, name, descriptor, invoke, CONSTANT_UNUSED},
                             &unkept, target);
}

void throw_class_cast(struct class *actual, struct class *wanted)
{
    LOCAL_TEXT(origins);
    throw_new("java/lang/ClassCastException", "class %s cannot be cast to class %s (%s)", class_external_name(actual),
              class_external_name(wanted), describe_origins(&origins, actual, wanted));
}
