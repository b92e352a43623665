/* Who may use which class and member, and what HotSpot says when the answer is no. */
#include "vm/linking/access.h"

#include "vm/classes/class_text.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classfile/bytecode.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/versions.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"

#define ILLEGAL_ACCESS "java/lang/IllegalAccessError"
#define INCOMPATIBLE_CHANGE "java/lang/IncompatibleClassChangeError"

enum class_access { ACCESS_ALLOWED, ACCESS_NOT_PUBLIC, ACCESS_NOT_READ, ACCESS_NOT_EXPORTED };

/* Whether an attribute that is a list of classes has this name in it. */
static bool lists_class(const struct classfile *file, struct attribute list, const struct symbol *name)
{
    for (size_t i = 0; list.bytes && i < read_u2(list.bytes); i++)
        if (constant_text(file, read_u2(list.bytes + 2 + 2 * i)) == name)
            return true;
    return false;
}

static void note_unresolved_host(struct class *class, struct text *error)
{
    jref exception = exception_take();
    text_printf(error, "Nest host resolution of %s with host %s failed: %s", class_external_name(class),
                constant_text(class->file, class->file->nest_host)->text, class_external_name(class_of(exception)));
    jref message = object_ref(exception, LIBRARY_FIELD(throwable_message));
    if (message) {
        text_printf(error, ": ");
        string_to_modified_utf8(message, error);
    }
}

static void check_membership(struct class *class, struct class *host, struct text *error)
{
    const char *reason = NULL;
    if (host->package != class->package)
        reason = "types are in different packages";
    else if (!host->file)
        reason = "host is not an instance class";
    else if (!lists_class(host->file, host->file->nest_members, class->name))
        reason = "current type is not listed as a nest member";
    if (!reason)
        return;
    text_printf(error, "Type %s (loader: ", class_external_name(class));
    describe_loader(error, class->loader);
    text_printf(error, ") is not a nest member of type %s (loader: ", class_external_name(host));
    describe_loader(error, host->loader);
    text_printf(error, "): %s", reason);
}

struct class *class_nest_host(struct class *class)
{
    if (class->nest_host)
        return class->nest_host;
    if (!class->file || !class->file->nest_host || class->is_hidden)
        return class->nest_host = class;
    struct class *host = resolve_class(class, class->file->nest_host);
    if (exception_pending_is("java/lang/VirtualMachineError"))
        return NULL;
    LOCAL_TEXT(error);
    if (host)
        check_membership(class, host, &error);
    else
        note_unresolved_host(class, &error);
    if (error.length)
        class->nest_error = meta_copy(error.chars, error.length);
    return class->nest_host = error.length ? class : host;
}

bool class_are_nest_mates(struct class *first, struct class *second)
{
    struct class *host = class_nest_host(first);
    return host && host == class_nest_host(second);
}

static enum class_access judge_class(const struct class *from, const struct class *class)
{
    if (from->package == class->package || from->is_magic_accessor || class->primitive)
        return ACCESS_ALLOWED;
    if (!(class->access & ACC_PUBLIC))
        return ACCESS_NOT_PUBLIC;
    if (!module_reads(from->module, class->module))
        return ACCESS_NOT_READ;
    return package_is_exported_to(class->package, from->module) ? ACCESS_ALLOWED : ACCESS_NOT_EXPORTED;
}

static const char *describe_module(struct text *text, const struct module *module)
{
    if (module->name)
        text_printf(text, "module %s", module->name->text);
    else
        text_printf(text, "unnamed module @0x%x", (unsigned)object_identity_hash(module_object(module)));
    return text_chars(text);
}

static bool refuse_across_modules(const char *prefix, struct class *from, struct class *class,
                                  enum class_access verdict)
{
    LOCAL_TEXT(from_text);
    LOCAL_TEXT(to_text);
    LOCAL_TEXT(reason);
    const char *from_module = describe_module(&from_text, from->module);
    const char *to_module = describe_module(&to_text, class->module);
    if (verdict == ACCESS_NOT_READ) {
        text_printf(&reason, "%s does not read %s", from_module, to_module);
    } else {
        text_printf(&reason, "%s does not export ", to_module);
        describe_dotted(&reason, class->package->name->text, class->package->name->length);
        text_printf(&reason, " to %s", from_module);
    }
    throw_new(ILLEGAL_ACCESS, "%sclass %s (in %s) cannot access class %s (in %s) because %s", prefix,
              class_external_name(from), from_module, class_external_name(class), to_module, text_chars(&reason));
    return false;
}

bool access_check_class(struct class *from, struct class *class)
{
    class = class_element(class);
    enum class_access verdict = judge_class(from, class);
    if (verdict == ACCESS_ALLOWED)
        return true;
    if (verdict != ACCESS_NOT_PUBLIC)
        return refuse_across_modules("", from, class, verdict);
    LOCAL_TEXT(origins);
    throw_new(ILLEGAL_ACCESS, "failed to access class %s from class %s (%s)", class_external_name(class),
              class_external_name(from), describe_origins(&origins, class, from));
    return false;
}

static bool permits(const struct class *supertype, const struct class *class)
{
    if (!supertype->file->permitted_subclasses.bytes)
        return true;
    return supertype->module == class->module && (class->access & ACC_PUBLIC || supertype->package == class->package) &&
           lists_class(supertype->file, supertype->file->permitted_subclasses, class->name);
}

/* Appends where a class is: in which module or else package, and of which loader. */
static const char *describe_home(struct text *text, const struct class *class, bool as_module)
{
    if (as_module)
        text_printf(text, "module '%s' with loader ",
                    class->module->name ? class->module->name->text : "unnamed module");
    else
        text_printf(text, "package '%s' with classloader ",
                    class->package->name->length ? class->package->name->text : "unnamed");
    return describe_loader(text, class->loader);
}

static void refuse_unpermitted(struct class *class, struct class *sealed)
{
    const char *name = class_external_name(class), *sealed_name = class_external_name(sealed);
    bool by_module = sealed->module != class->module;
    if (library_version() < 25) {
        const char *relation = !class_is_interface(sealed) ? "inherit from sealed class"
                               : class_is_interface(class) ? "extend sealed interface"
                                                           : "implement sealed interface";
        throw_new(INCOMPATIBLE_CHANGE, "class %s cannot %s %s", name, relation, sealed_name);
    } else if (by_module || (!(class->access & ACC_PUBLIC) && sealed->package != class->package)) {
        LOCAL_TEXT(home);
        LOCAL_TEXT(sealed_home);
        throw_new(INCOMPATIBLE_CHANGE, "Failed same %s subclass %s is in %s, and sealed class %s is in %s",
                  by_module ? "module check:" : "package check: non-public", name,
                  describe_home(&home, class, by_module), sealed_name, describe_home(&sealed_home, sealed, by_module));
    } else {
        throw_new(INCOMPATIBLE_CHANGE,
                  "Failed listed permitted subclass check: class %s is not a permitted subclass of %s", name,
                  sealed_name);
    }
}

static bool check_supertype(struct class *class, struct class *supertype)
{
    bool is_interface = class_is_interface(supertype);
    if (!permits(supertype, class)) {
        refuse_unpermitted(class, supertype);
        return false;
    }
    enum class_access verdict = judge_class(class, supertype);
    if (verdict == ACCESS_ALLOWED)
        return true;
    if (verdict != ACCESS_NOT_PUBLIC)
        return refuse_across_modules(
            is_interface ? "superinterface check failed: " : "superclass access check failed: ", class, supertype,
            verdict);
    LOCAL_TEXT(origins);
    const char *role = is_interface                       ? "superinterface"
                       : supertype->access & ACC_ABSTRACT ? "abstract superclass"
                                                          : "superclass";
    throw_new(ILLEGAL_ACCESS, "class %s cannot access its %s %s (%s)", class_external_name(class), role,
              class_external_name(supertype), describe_origins(&origins, class, supertype));
    return false;
}

bool access_check_supertypes(struct class *class)
{
    struct class *super = class->super;
    if (!super)
        return true;
    if (super->access & ACC_FINAL) {
        throw_new(INCOMPATIBLE_CHANGE, "class %s cannot inherit from final class %s", class_external_name(class),
                  class_external_name(super));
        return false;
    }
    /* A subclass of the reflection accessors would escape every check. JDK 25 has no such accessors. */
    if (library_version() < 25 && class->loader->kind != LOADER_BOOT && class->loader->kind != LOADER_REFLECTION &&
        super->package->name == SYMBOL("jdk/internal/reflect")) {
        LOCAL_TEXT(loader);
        throw_new(ILLEGAL_ACCESS, "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                  class_external_name(class), describe_loader(&loader, class->loader), class_external_name(super));
        return false;
    }
    if (!check_supertype(class, super))
        return false;
    for (uint32_t i = class->interface_count; i-- > 0;)
        if (!check_supertype(class, class->interfaces[i]))
            return false;
    return true;
}

/* False also with an exception pending. */
static bool may_use_member(struct class *from, struct class *named, struct class *holder, uint16_t access)
{
    if (access & ACC_PUBLIC || from == holder || from->is_magic_accessor)
        return true;
    if (access & ACC_PROTECTED && !class_is_interface(from) && class_is_subtype(from, holder) &&
        (access & ACC_STATIC || class_is_subtype(from, named) || class_is_subtype(named, from)))
        return true;
    return access & ACC_PRIVATE ? class_are_nest_mates(from, holder) : from->package == holder->package;
}

static bool refuse_member(struct class *from, struct class *holder, uint16_t access, const char *member)
{
    if (exception_pending())
        return false;
    LOCAL_TEXT(message);
    text_printf(&message, "class %s tried to access %s%s%s%s (", class_external_name(from),
                access & ACC_ABSTRACT ? "abstract " : "", access & ACC_PROTECTED ? "protected " : "",
                access & ACC_PRIVATE ? "private " : "", member);
    describe_origins(&message, from, holder);
    text_printf(&message, ")");
    if (access & ACC_PRIVATE && (from->nest_error || holder->nest_error))
        text_printf(&message, ", (%s%s%s)", from->nest_error ? from->nest_error : "",
                    from->nest_error && holder->nest_error ? ", " : "", holder->nest_error ? holder->nest_error : "");
    throw_new(ILLEGAL_ACCESS, "%s", text_chars(&message));
    return false;
}

bool access_check_field(struct class *from, struct class *named, const struct field *field)
{
    if (may_use_member(from, named, field->holder, field->access))
        return true;
    LOCAL_TEXT(member);
    text_printf(&member, "field %s.%s", class_external_name(field->holder), field->name->text);
    return refuse_member(from, field->holder, field->access, text_chars(&member));
}

bool access_check_method(struct class *from, struct class *named, const struct method *method)
{
    if (class_is_array(named) && method->name == SYMBOL("clone"))
        return true;
    if (may_use_member(from, named, method->holder, method->access))
        return true;
    LOCAL_TEXT(member);
    text_printf(&member, "method '");
    describe_method(&member, method);
    text_printf(&member, "'");
    return refuse_member(from, method->holder, method->access, text_chars(&member));
}
