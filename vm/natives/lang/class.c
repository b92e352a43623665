/* The natives of java.lang.Class that are about the class as a whole. */
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classes/module.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/classlib/versions.h"
#include "vm/compiler/leaf.h"
#include "vm/launch/options.h"
#include "vm/natives/lang/class_names.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"
#include "vm/threads/reentry.h"

#include <string.h>

#define CLASS "java/lang/Class"
#define CLASS_NOT_FOUND "java/lang/ClassNotFoundException"

/* Whether a name with slashes has the form of a class's or an array's, so that a loader may be asked for it. */
static bool is_well_formed(const struct symbol *name)
{
    const char *start = name->text + strspn(name->text, "["), *end = name->text + name->length;
    if (start != name->text) {
        if (*start != 'L')
            return true;
        if (end[-1] != ';')
            return false;
        start++;
        end--;
    }
    size_t length = (size_t)(end - start);
    return length && strcspn(start, ";[") == length && *start != '/' && end[-1] != '/' && !strstr(start, "//");
}

NATIVE(class_for_name, CLASS ".forName0(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;")
{
    if (!args[0].ref)
        return throw_null_pointer();
    LOCAL_TEXT(given);
    if (strchr(string_to_modified_utf8(args[0].ref, &given), '/'))
        return throw_new(CLASS_NOT_FOUND, "%s", text_chars(&given));
    const struct symbol *name = class_name_from_string(args[0].ref);
    struct loader *loader = loader_of(args[2].ref);
    struct class *class = is_well_formed(name) ? loader_try_load(loader, name) : NULL;
    if (!class)
        return exception_pending() ? NO_VALUE : throw_new(CLASS_NOT_FOUND, "%s", name->text);
    if (args[3].ref && !is_reentering() && !loader_check_package_access(loader, class, mirror_class(args[3].ref)))
        return NO_VALUE;
    return args[1].i && !class_initialise_resumably(class) ? NO_VALUE : ref_value(class->mirror);
}

NATIVE(class_get_primitive, CLASS ".getPrimitiveClass(Ljava/lang/String;)Ljava/lang/Class;")
{
    if (!args[0].ref)
        return throw_null_pointer();
    const struct symbol *name = string_to_symbol(args[0].ref);
    for (const char *type = "ZBCSIJFDV"; *type; type++)
        if (class_primitive(*type)->name == name)
            return ref_value(class_primitive(*type)->mirror);
    return throw_new(CLASS_NOT_FOUND, "%s", name->text);
}

NATIVE(class_is_instance, CLASS ".isInstance(Ljava/lang/Object;)Z")
{
    return bool_value(args[1].ref && class_is_subtype(class_of(args[1].ref), mirror_class(args[0].ref)));
}
LEAF(class_is_instance);

static struct leaf_attempt test_assignability(union value *args)
{
    return args[1].ref
               ? ATTEMPT_DONE(bool_value(class_is_subtype(mirror_class(args[1].ref), mirror_class(args[0].ref))))
               : ATTEMPT_FAILED;
}

NATIVE(class_is_assignable_from, CLASS ".isAssignableFrom(Ljava/lang/Class;)Z")
{
    return args[1].ref ? test_assignability(args).result : throw_null_pointer();
}
LEAF(class_is_assignable_from, .attempt = test_assignability);

NATIVE(class_tell_interface, CLASS ".isInterface()Z")
{
    return bool_value(class_is_interface(mirror_class(args[0].ref)));
}
LEAF(class_tell_interface);

NATIVE(class_tell_array, CLASS ".isArray()Z")
{
    return bool_value(class_is_array(mirror_class(args[0].ref)));
}
LEAF(class_tell_array);

NATIVE(class_tell_primitive, CLASS ".isPrimitive()Z")
{
    return bool_value(mirror_class(args[0].ref)->primitive);
}
LEAF(class_tell_primitive);

NATIVE(class_tell_hidden, CLASS ".isHidden()Z")
{
    return bool_value(mirror_class(args[0].ref)->is_hidden);
}

NATIVE_SINCE(later_jdks, class_file_version, CLASS ".getClassFileVersion0()I")
{
    const struct classfile *file = class_element(mirror_class(args[0].ref))->file;
    return int_value(file ? (int32_t)((uint32_t)file->minor_version << 16 | file->major_version)
                          : LIBRARY_CLASS_FILE_OFFSET + library_version());
}

NATIVE(class_tell_record, CLASS ".isRecord0()Z")
{
    const struct classfile *file = mirror_class(args[0].ref)->file;
    return bool_value(file && file->is_record);
}

NATIVE(class_init_name, CLASS ".initClassName()Ljava/lang/String;")
{
    struct class *class = mirror_class(args[0].ref);
    jref name = string_intern_symbol(class, symbol_of(class_external_name(class)));
    object_set_ref(args[0].ref, KNOWN_FIELD(CLASS, "name"), name);
    return ref_value(name);
}

NATIVE(class_get_superclass, CLASS ".getSuperclass()Ljava/lang/Class;")
{
    struct class *class = mirror_class(args[0].ref);
    return ref_value(class->super && !class_is_interface(class) ? class->super->mirror : 0);
}
LEAF(class_get_superclass);

NATIVE(class_get_interfaces, CLASS ".getInterfaces0()[Ljava/lang/Class;")
{
    struct class *class = mirror_class(args[0].ref);
    return ref_value(mirror_array(class->interfaces, class->interface_count));
}

NATIVE(class_get_signers, CLASS ".getSigners()[Ljava/lang/Object;")
{
    jref signers = object_ref(args[0].ref, LIBRARY_FIELD(class_signers));
    return ref_value(signers ? object_clone(signers) : 0);
}

NATIVE(class_set_signers, CLASS ".setSigners([Ljava/lang/Object;)V")
{
    if (mirror_class(args[0].ref)->file)
        object_set_ref(args[0].ref, LIBRARY_FIELD(class_signers), args[1].ref);
    return NO_VALUE;
}

NATIVE(class_get_protection_domain, CLASS ".getProtectionDomain0()Ljava/security/ProtectionDomain;")
{
    struct class *element = class_element(mirror_class(args[0].ref));
    return ref_value(object_ref(element->mirror, LIBRARY_FIELD(class_protection_domain)));
}

NATIVE(class_get_generic_signature, CLASS ".getGenericSignature0()Ljava/lang/String;")
{
    const struct classfile *file = mirror_class(args[0].ref)->file;
    return ref_value(file && file->signature ? string_new(file->signature->text) : 0);
}

NATIVE(class_get_annotations, CLASS ".getRawAnnotations()[B")
{
    const struct classfile *file = mirror_class(args[0].ref)->file;
    return ref_value(file ? reflection_attribute_bytes(file->annotations) : 0);
}

NATIVE(class_get_type_annotations, CLASS ".getRawTypeAnnotations()[B")
{
    const struct classfile *file = mirror_class(args[0].ref)->file;
    return ref_value(file ? reflection_attribute_bytes(file->type_annotations) : 0);
}

/* The last rule for a class or package with exactly this name, or NULL. */
static const struct assertion_rule *find_rule(const char *name, size_t length, bool is_package)
{
    for (uint32_t i = options.assertion_rules.count; i-- > 0;) {
        const struct assertion_rule *rule = &options.assertion_rules.items[i];
        if (rule->is_package == is_package && strncmp(rule->name, name, length) == 0 && !rule->name[length])
            return rule;
    }
    return NULL;
}

NATIVE(class_desired_assertion_status, CLASS ".desiredAssertionStatus0(Ljava/lang/Class;)Z")
{
    struct class *class = mirror_class(args[0].ref);
    if (!class->file)
        return bool_value(false);
    const char *name = class_external_name(class);
    const struct assertion_rule *rule = find_rule(name, strlen(name), false);
    size_t package_length = class->package->name->length;
    if (!rule && !package_length)
        rule = find_rule(name, 0, true);
    for (size_t length = package_length; !rule && length; length--)
        if (name[length] == '.')
            rule = find_rule(name, length, true);
    if (rule)
        return bool_value(rule->enabled);
    return bool_value(class->loader->kind == LOADER_BOOT ? options.system_assertions : options.assertions);
}
