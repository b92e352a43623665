/* The natives that tell how classes belong together: inner classes, nests and sealed hierarchies. */
#include "vm/natives/lang/class_nesting.h"

#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/linking/access.h"
#include "vm/linking/resolve.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"

#define CLASS "java/lang/Class"

enum { WRITTEN_FLAGS = 0x7fff };

/* A row of the InnerClasses attribute; the first three are constant pool indexes, or 0. */
struct inner_class {
    uint16_t inner, outer, simple_name, access;
};

static uint32_t inner_class_count(const struct class *class)
{
    return class->file && class->file->inner_classes.bytes ? read_u2(class->file->inner_classes.bytes) : 0;
}

static struct inner_class inner_class_at(const struct class *class, size_t position)
{
    const uint8_t *row = class->file->inner_classes.bytes + 2 + 8 * position;
    return (struct inner_class){read_u2(row), read_u2(row + 2), read_u2(row + 4), read_u2(row + 6)};
}

/* Compares names first, so that it loads no class needlessly. False also with an exception pending. */
static bool refers_to(struct class *user, uint16_t index, struct class *class)
{
    return index && constant_text(user->file, index) == class->name && resolve_class(user, index) == class;
}

/* The row about the class itself; all zero if there is none. */
static struct inner_class own_row(const struct class *class)
{
    for (uint32_t i = 0; i < inner_class_count(class); i++) {
        struct inner_class row = inner_class_at(class, i);
        if (row.inner && constant_text(class->file, row.inner) == class->name)
            return row;
    }
    return (struct inner_class){0};
}

static bool check_agreement(struct class *outer, struct class *inner, bool is_member)
{
    for (uint32_t i = 0; i < inner_class_count(outer) && !exception_pending(); i++) {
        struct inner_class row = inner_class_at(outer, i);
        if ((is_member ? refers_to(outer, row.outer, outer) : !row.outer) && refers_to(outer, row.inner, inner))
            return true;
    }
    if (!exception_pending())
        throw_new("java/lang/IncompatibleClassChangeError", "%s and %s disagree on InnerClasses attribute",
                  class_external_name(outer), class_external_name(inner));
    return false;
}

int32_t class_modifiers(struct class *class)
{
    const struct class *element = class_element(class);
    struct inner_class row = own_row(element);
    int32_t access = (row.inner ? row.access : element->access) & WRITTEN_FLAGS & ~ACC_SUPER;
    if (class_is_array(class))
        access = (access & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)) | ACC_ABSTRACT | ACC_FINAL;
    return access;
}

NATIVE(class_get_modifiers, CLASS ".getModifiers()I")
{
    return int_value(class_modifiers(mirror_class(args[0].ref)));
}

NATIVE(reflection_get_access_flags, "jdk/internal/reflect/Reflection.getClassAccessFlags(Ljava/lang/Class;)I")
{
    struct class *class = mirror_class(args[0].ref);
    return int_value(class_is_array(class) ? 0 : class->access & WRITTEN_FLAGS);
}

NATIVE_ALIAS_SINCE(later_jdks, reflection_get_access_flags, CLASS ".getClassAccessFlagsRaw0()I");

NATIVE(class_get_simple_name, CLASS ".getSimpleBinaryName0()Ljava/lang/String;")
{
    struct class *class = mirror_class(args[0].ref);
    uint16_t name = own_row(class).simple_name;
    return ref_value(name ? string_intern_symbol(class, class->file->constants[name].utf8) : 0);
}

NATIVE(class_get_declaring_class, CLASS ".getDeclaringClass0()Ljava/lang/Class;")
{
    struct class *class = mirror_class(args[0].ref);
    struct inner_class row = own_row(class);
    if (!row.inner)
        return NO_VALUE;
    const uint8_t *enclosing = class->file->enclosing_method.bytes;
    uint16_t index = row.outer || !enclosing ? row.outer : read_u2(enclosing);
    struct class *outer = index ? resolve_class(class, index) : NULL;
    return ref_value(outer && check_agreement(outer, class, row.outer) && row.outer ? outer->mirror : 0);
}

NATIVE(class_get_declared_classes, CLASS ".getDeclaredClasses0()[Ljava/lang/Class;")
{
    struct class *class = mirror_class(args[0].ref);
    struct class_list members = {0};
    for (uint32_t i = 0; i < inner_class_count(class) && !exception_pending(); i++) {
        struct inner_class row = inner_class_at(class, i);
        struct class *inner = row.inner && refers_to(class, row.outer, class) ? resolve_class(class, row.inner) : NULL;
        if (inner)
            vector_push(&members, inner);
    }
    return ref_value(mirror_array_from_list(&members));
}

NATIVE(class_get_enclosing_method, CLASS ".getEnclosingMethod0()[Ljava/lang/Object;")
{
    struct class *class = mirror_class(args[0].ref);
    const uint8_t *enclosing = class->file ? class->file->enclosing_method.bytes : NULL;
    struct class *outer = enclosing ? resolve_class(class, read_u2(enclosing)) : NULL;
    jref info = outer ? array_new_of(KNOWN_CLASS("java/lang/Object"), 3) : 0;
    if (!info)
        return NO_VALUE;
    ROOTED(info);
    array_set_ref(info, 0, outer->mirror);
    const union constant *constants = class->file->constants;
    uint16_t method = read_u2(enclosing + 2);
    for (int32_t i = 1; method && i <= 2 && !exception_pending(); i++) {
        jref text = string_new(constants[i == 1 ? constants[method].first : constants[method].second].utf8->text);
        array_set_ref(info, i, text);
    }
    return ref_value(info);
}

NATIVE(class_get_nest_host, CLASS ".getNestHost0()Ljava/lang/Class;")
{
    struct class *host = class_nest_host(mirror_class(args[0].ref));
    return ref_value(host ? host->mirror : 0);
}

NATIVE(reflection_are_nest_mates, "jdk/internal/reflect/Reflection.areNestMates(Ljava/lang/Class;Ljava/lang/Class;)Z")
{
    return bool_value(class_are_nest_mates(mirror_class(args[0].ref), mirror_class(args[1].ref)));
}

/* Adds the classes of a list attribute that can be resolved and, if `host` is given, that are in its nest. */
static void add_resolvable(struct class_list *classes, struct class *user, struct attribute list, struct class *host)
{
    for (size_t i = 0; list.bytes && i < read_u2(list.bytes); i++) {
        struct class *class = resolve_class(user, read_u2(list.bytes + 2 + 2 * i));
        if (class && class->file && (!host || class_nest_host(class) == host))
            vector_push(classes, class);
        if (exception_pending_is("java/lang/VirtualMachineError"))
            return;
        exception_take();
    }
}

NATIVE(class_get_nest_members, CLASS ".getNestMembers0()[Ljava/lang/Class;")
{
    struct class *host = class_nest_host(mirror_class(args[0].ref));
    if (!host)
        return NO_VALUE;
    struct class_list members = {0};
    vector_push(&members, host);
    if (!host->is_hidden)
        add_resolvable(&members, host, host->file->nest_members, host);
    return ref_value(mirror_array_from_list(&members));
}

NATIVE(class_get_permitted_subclasses, CLASS ".getPermittedSubclasses0()[Ljava/lang/Class;")
{
    struct class *class = mirror_class(args[0].ref);
    if (!class->file || !class->file->permitted_subclasses.bytes)
        return NO_VALUE;
    struct class_list permitted = {0};
    add_resolvable(&permitted, class, class->file->permitted_subclasses, NULL);
    return ref_value(mirror_array_from_list(&permitted));
}
