/* The natives of sun.instrument.InstrumentationImpl. Those of an instance take the agent's number first. */
#include "vm/classes/agent.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classes/redefinition.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"

#include <string.h>

#define INSTRUMENTATION "sun/instrument/InstrumentationImpl"

NATIVE(instrumentation_is_modifiable, INSTRUMENTATION ".isModifiableClass0(JLjava/lang/Class;)Z")
{
    return bool_value(class_is_modifiable(mirror_class(args[3].ref)));
}

NATIVE(instrumentation_may_retransform, INSTRUMENTATION ".isRetransformClassesSupported0(J)Z")
{
    return bool_value(agent_numbered(args[1].j)->may_retransform);
}

NATIVE_SINCE(later_jdks, instrumentation_jar, INSTRUMENTATION ".jarFile(J)Ljava/lang/String;")
{
    const char *jar = agent_numbered(args[1].j)->jar;
    return ref_value(platform_string_new(jar, strlen(jar)));
}

static jref field_of_definition(jref definition, const struct symbol *name)
{
    return object_ref(definition, class_declared_field(class_of(definition), name)->offset);
}

/* `subjects` are ClassDefinitions, or else the classes to retransform. */
static union value redefine(jref subjects, bool are_definitions)
{
    if (!subjects)
        return throw_null_pointer();
    VECTOR(struct redefinition) requests = {0};
    for (int32_t i = 0; !exception_pending() && i < array_length(subjects); i++) {
        jref subject = array_ref(subjects, i);
        jref mirror = subject && are_definitions ? field_of_definition(subject, SYMBOL("mClass")) : subject;
        jref bytes = subject && are_definitions ? field_of_definition(subject, SYMBOL("mClassFile")) : 0;
        size_t length = bytes ? (size_t)array_length(bytes) : 0;
        if (!mirror)
            throw_null_pointer();
        else if (!class_is_modifiable(mirror_class(mirror)))
            throw_plain("java/lang/instrument/UnmodifiableClassException");
        else
            vector_push(&requests,
                        (struct redefinition){mirror_class(mirror),
                                              bytes ? meta_copy(array_elements(bytes), length) : NULL, length});
    }
    if (exception_pending())
        while (requests.count)
            meta_free(requests.items[--requests.count].bytes);
    else
        classes_redefine(requests.items, requests.count);
    meta_free(requests.items);
    return NO_VALUE;
}

NATIVE(instrumentation_retransform, INSTRUMENTATION ".retransformClasses0(J[Ljava/lang/Class;)V")
{
    return redefine(args[3].ref, false);
}

NATIVE(instrumentation_redefine, INSTRUMENTATION ".redefineClasses0(J[Ljava/lang/instrument/ClassDefinition;)V")
{
    return redefine(args[3].ref, true);
}

NATIVE(instrumentation_set_transformers, INSTRUMENTATION ".setHasTransformers(JZ)V")
{
    agent_numbered(args[1].j)->has_transformers[false] = args[3].i;
    return NO_VALUE;
}

NATIVE(instrumentation_set_retransformers, INSTRUMENTATION ".setHasRetransformableTransformers(JZ)V")
{
    agent_numbered(args[1].j)->has_transformers[true] = args[3].i;
    return NO_VALUE;
}

NATIVE(instrumentation_append, INSTRUMENTATION ".appendToClassLoaderSearch0(JLjava/lang/String;Z)V")
{
    agent_append_to_search(args[3].ref, args[4].i);
    return NO_VALUE;
}

NATIVE(instrumentation_object_size, INSTRUMENTATION ".getObjectSize0(JLjava/lang/Object;)J")
{
    jref object = args[3].ref;
    struct class *class = class_of(object);
    if (class_is_array(class))
        return long_value((int64_t)array_bytes(class, array_length(object)));
    return long_value(class->kind == CLASS_MIRROR ? mirror_bytes(object) : class->instance_bytes);
}

NATIVE(instrumentation_loaded_classes, INSTRUMENTATION ".getAllLoadedClasses0(J)[Ljava/lang/Class;")
{
    struct class_list classes = {0};
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; !unit->might_be_gone && i < unit->classes.count; i++)
            if (!unit->classes.items[i]->primitive)
                vector_push(&classes, unit->classes.items[i]);
    return ref_value(mirror_array_from_list(&classes));
}

static void add_with_arrays(struct class_list *classes, struct class *class)
{
    for (; class; class = class->array_class)
        vector_push(classes, class);
}

NATIVE(instrumentation_initiated_classes,
       INSTRUMENTATION ".getInitiatedClasses0(JLjava/lang/ClassLoader;)[Ljava/lang/Class;")
{
    const struct symbol_map *known = &loader_of(args[3].ref)->classes;
    struct class_list classes = {0};
    for (uint32_t i = 0; i < known->capacity; i++)
        add_with_arrays(&classes, known->entries[i].value);
    for (const char *type = "ZBCSIJFD"; *type; type++)
        add_with_arrays(&classes, class_primitive_array(*type));
    return ref_value(mirror_array_from_list(&classes));
}

NATIVE(instrumentation_load_agent, INSTRUMENTATION ".loadAgent0(Ljava/lang/String;)V")
{
    LOCAL_TEXT(jar);
    LOCAL_TEXT(error);
    if (!agent_start(AGENT_OF_EXECUTABLE_JAR, string_to_utf8(args[0].ref, &jar), "", &error) && !exception_pending())
        throw_new("java/lang/InternalError", "%s", text_chars(&error));
    return NO_VALUE;
}
