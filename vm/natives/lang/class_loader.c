/* The natives of java.lang.ClassLoader. */
#include "vm/classes/class_definition.h"
#include "vm/classes/class_events.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/launch/options.h"
#include "vm/linking/access.h"
#include "vm/natives/lang/class_names.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/offheap/offheap.h"

#define LOADER "java/lang/ClassLoader"
#define DIRECTIVES "java/lang/AssertionStatusDirectives"

/* The flags of defineClass0. */
enum { DEFINE_NEST_MATE = 1, DEFINE_HIDDEN = 2, DEFINE_STRONG = 4, DEFINE_PRIVILEGED = 8 };

static bool take_array(struct class_definition *definition, jref array, int32_t offset, int32_t length)
{
    if (!array)
        throw_null_pointer();
    else if (length < 0)
        throw_plain("java/lang/ArrayIndexOutOfBoundsException");
    else if (offset < 0 || offset > array_length(array) - length)
        throw_new("java/lang/ArrayIndexOutOfBoundsException", "Array region %d..%lld out of bounds for length %d",
                  offset, (long long)offset + length, array_length(array));
    if (exception_pending())
        return false;
    definition->bytes = meta_copy((const char *)array_elements(array) + offset, (size_t)length);
    definition->length = (size_t)length;
    return true;
}

/* Finishes defineClass1 and defineClass2, whose other arguments are alike. */
static union value define_for_loader(struct class_definition *definition, const union value *args)
{
    LOCAL_TEXT(source);
    definition->loader = loader_of(args[0].ref);
    definition->name = args[1].ref ? class_name_from_string(args[1].ref) : NULL;
    definition->protection_domain = args[5].ref;
    definition->source = args[6].ref ? string_to_utf8(args[6].ref, &source) : "__JVM_DefineClass__";
    struct class *class = class_define(definition);
    return ref_value(class ? class->mirror : 0);
}

NATIVE(loader_define_from_array, LOADER ".defineClass1(Ljava/lang/ClassLoader;Ljava/lang/String;[BII"
                                        "Ljava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;")
{
    struct class_definition definition = {0};
    return take_array(&definition, args[2].ref, args[3].i, args[4].i) ? define_for_loader(&definition, args) : NO_VALUE;
}

NATIVE(unsafe_define_class, "jdk/internal/misc/Unsafe.defineClass0(Ljava/lang/String;[BIILjava/lang/ClassLoader;"
                            "Ljava/security/ProtectionDomain;)Ljava/lang/Class;")
{
    return loader_define_from_array((union value[]){args[5], args[1], args[2], args[3], args[4], args[6], NO_VALUE});
}

NATIVE(loader_define_from_buffer,
       LOADER ".defineClass2(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;II"
              "Ljava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;")
{
    int64_t address = OBJECT_FIELD(int64_t, args[2].ref, LIBRARY_FIELD(buffer_address));
    size_t length = (size_t)args[4].i;
    const void *bytes = length ? offheap_access(address + args[3].i, length, false) : "";
    if (!bytes)
        return NO_VALUE;
    return define_for_loader(&(struct class_definition){.bytes = meta_copy(bytes, length), .length = length}, args);
}

NATIVE(loader_define_for_lookup, LOADER ".defineClass0(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BII"
                                        "Ljava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;")
{
    struct class *lookup = mirror_class(args[1].ref);
    int32_t flags = args[8].i;
    struct class_definition definition = {.loader = lookup->loader,
                                          .name = args[2].ref ? class_name_from_string(args[2].ref) : NULL,
                                          .is_hidden = flags & DEFINE_HIDDEN,
                                          .is_strong = flags & DEFINE_STRONG,
                                          .is_privileged = flags & DEFINE_PRIVILEGED,
                                          .nest_host = flags & DEFINE_NEST_MATE ? class_nest_host(lookup) : NULL};
    if (exception_pending() || !take_array(&definition, args[3].ref, args[4].i, args[5].i))
        return NO_VALUE;
    definition.source = definition.nest_host ? class_external_name(definition.nest_host) : "__JVM_LookupDefineClass__";
    definition.protection_domain = args[6].ref;
    definition.class_data = args[9].ref;
    struct class *class = class_define(&definition);
    /* Nothing else keeps a hidden class from being unloaded yet. */
    jref mirror = class ? class->mirror : 0;
    ROOTED(mirror);
    return ref_value(class && (args[7].i ? class_initialise(class) : class_link(class)) ? mirror : 0);
}

NATIVE(loader_find_bootstrap_class, LOADER ".findBootstrapClass(Ljava/lang/String;)Ljava/lang/Class;")
{
    struct class *class = args[0].ref ? loader_try_load(loader_boot(), class_name_from_string(args[0].ref)) : NULL;
    return ref_value(class ? class->mirror : 0);
}

/* Every loadClass that follows the protocol starts here, which is how observers see a request being delegated. */
NATIVE(loader_find_loaded_class, LOADER ".findLoadedClass0(Ljava/lang/String;)Ljava/lang/Class;")
{
    if (!args[1].ref)
        return NO_VALUE;
    const struct symbol *name = class_name_from_string(args[1].ref);
    struct loader *loader = loader_of(args[0].ref);
    struct class *class = loader_find_loaded(loader, name);
    if (!class)
        class_event_step(CLASS_STEP_ASKED, name, loader, NULL);
    return ref_value(class ? class->mirror : 0);
}

static bool store_assertion_rules(const jref *directives, bool of_packages, uint32_t names_offset,
                                  uint32_t flags_offset)
{
    int32_t count = 0;
    for (uint32_t i = 0; i < options.assertion_rules.count; i++)
        count += options.assertion_rules.items[i].is_package == of_packages;
    jref names = array_new_of(KNOWN_CLASS("java/lang/String"), count);
    ROOTED(names);
    jref flags = names ? array_new_primitive('Z', count) : 0;
    ROOTED(flags);
    for (uint32_t i = 0, filled = 0; i < options.assertion_rules.count && !exception_pending(); i++) {
        const struct assertion_rule *rule = &options.assertion_rules.items[i];
        if (rule->is_package != of_packages)
            continue;
        jref name = string_new(rule->name);
        array_set_ref(names, (int32_t)filled, name);
        ((bool *)array_elements(flags))[filled++] = rule->enabled;
    }
    object_set_ref(*directives, names_offset, names);
    object_set_ref(*directives, flags_offset, flags);
    return !exception_pending();
}

NATIVE(loader_retrieve_directives, LOADER ".retrieveDirectives()Ljava/lang/AssertionStatusDirectives;")
{
    jref directives = reflection_allocate(KNOWN_CLASS(DIRECTIVES));
    if (!directives)
        return NO_VALUE;
    ROOTED(directives);
    OBJECT_FIELD(bool, directives, KNOWN_FIELD(DIRECTIVES, "deflt")) = options.assertions;
    bool filled = store_assertion_rules(&directives, false, KNOWN_FIELD(DIRECTIVES, "classes"),
                                        KNOWN_FIELD(DIRECTIVES, "classEnabled")) &&
                  store_assertion_rules(&directives, true, KNOWN_FIELD(DIRECTIVES, "packages"),
                                        KNOWN_FIELD(DIRECTIVES, "packageEnabled"));
    return ref_value(filled ? directives : 0);
}
