/* The natives of java.lang.reflect.Array. */
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/reflection.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"

#include <string.h>

#define ARRAY "java/lang/reflect/Array"
#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"

enum { MAX_DIMENSIONS = 255 };

static bool check_array(jref array, bool must_be_primitive)
{
    if (!array)
        throw_null_pointer();
    else if (!class_is_array(class_of(array)))
        throw_new(ILLEGAL_ARGUMENT, "Argument is not an array");
    else if (must_be_primitive && class_of(array)->kind != CLASS_PRIMITIVE_ARRAY)
        throw_new(ILLEGAL_ARGUMENT, "Argument is not an array of primitive type");
    return !exception_pending();
}

static bool check_index(jref array, int32_t index)
{
    if (index < 0 || index >= array_length(array))
        throw_plain("java/lang/ArrayIndexOutOfBoundsException");
    return !exception_pending();
}

static size_t element_offset(jref array, int32_t index)
{
    return ARRAY_HEADER_BYTES + ((size_t)index << class_of(array)->element_shift);
}

static char element_type(jref array)
{
    return class_of(array)->component->primitive;
}

static union value get_primitive(jref array, int32_t index, char wanted)
{
    if (!check_array(array, true) || !check_index(array, index))
        return NO_VALUE;
    union value value = object_read(array, element_offset(array, index), element_type(array));
    return reflection_widen(&value, element_type(array), wanted)
               ? value
               : throw_new(ILLEGAL_ARGUMENT, "argument type mismatch");
}

static union value set_primitive(jref array, int32_t index, union value value, char given)
{
    if (!check_array(array, true) || !check_index(array, index))
        return NO_VALUE;
    if (!given || !reflection_widen(&value, given, element_type(array)))
        return throw_new(ILLEGAL_ARGUMENT, "argument type mismatch");
    object_write(array, element_offset(array, index), element_type(array), value);
    return NO_VALUE;
}

#define PRIMITIVE_ACCESSORS(Name, type)                                            \
    NATIVE(array_get_##type, ARRAY ".get" #Name "(Ljava/lang/Object;I)" #type)     \
    {                                                                              \
        return get_primitive(args[0].ref, args[1].i, #type[0]);                    \
    }                                                                              \
    NATIVE(array_set_##type, ARRAY ".set" #Name "(Ljava/lang/Object;I" #type ")V") \
    {                                                                              \
        return set_primitive(args[0].ref, args[1].i, args[2], #type[0]);           \
    }

PRIMITIVE_ACCESSORS(Boolean, Z)
PRIMITIVE_ACCESSORS(Byte, B)
PRIMITIVE_ACCESSORS(Char, C)
PRIMITIVE_ACCESSORS(Short, S)
PRIMITIVE_ACCESSORS(Int, I)
PRIMITIVE_ACCESSORS(Long, J)
PRIMITIVE_ACCESSORS(Float, F)
PRIMITIVE_ACCESSORS(Double, D)

NATIVE(array_get_length, ARRAY ".getLength(Ljava/lang/Object;)I")
{
    return check_array(args[0].ref, false) ? int_value(array_length(args[0].ref)) : NO_VALUE;
}

NATIVE(array_get, ARRAY ".get(Ljava/lang/Object;I)Ljava/lang/Object;")
{
    jref array = args[0].ref;
    if (!check_array(array, false) || !check_index(array, args[1].i))
        return NO_VALUE;
    char type = element_type(array);
    if (!type)
        return ref_value(array_ref(array, args[1].i));
    return ref_value(object_box(type, object_read(array, element_offset(array, args[1].i), type)));
}

NATIVE(array_set, ARRAY ".set(Ljava/lang/Object;ILjava/lang/Object;)V")
{
    jref array = args[0].ref, element = args[2].ref;
    if (!check_array(array, false))
        return NO_VALUE;
    if (element_type(array)) {
        if (!element)
            return throw_plain(ILLEGAL_ARGUMENT);
        union value value = NO_VALUE;
        char given = object_unbox(element, &value);
        return set_primitive(array, args[1].i, value, given);
    }
    if (!check_index(array, args[1].i))
        return NO_VALUE;
    if (element && !class_is_subtype(class_of(element), class_of(array)->component))
        return throw_new(ILLEGAL_ARGUMENT, "array element type mismatch");
    array_set_ref(array, args[1].i, element);
    return NO_VALUE;
}

static struct class *add_dimensions(struct class *class, uint32_t dimensions)
{
    if (class->primitive == 'V' || strspn(class->name->text, "[") + dimensions > MAX_DIMENSIONS) {
        throw_plain(ILLEGAL_ARGUMENT);
        return NULL;
    }
    while (class && dimensions--)
        class = class_array_of(class);
    return class;
}

NATIVE(array_new_instance, ARRAY ".newArray(Ljava/lang/Class;I)Ljava/lang/Object;")
{
    if (!args[0].ref)
        return throw_null_pointer();
    if (args[1].i < 0)
        return throw_new("java/lang/NegativeArraySizeException", "%d", args[1].i);
    struct class *component = mirror_class(args[0].ref);
    struct class *class = component->array_class ? component->array_class : add_dimensions(component, 1);
    return ref_value(class ? array_new(class, args[1].i) : 0);
}

NATIVE(array_new_nested_instance, ARRAY ".multiNewArray(Ljava/lang/Class;[I)Ljava/lang/Object;")
{
    if (!args[0].ref || !args[1].ref)
        return throw_null_pointer();
    uint32_t dimensions = (uint32_t)array_length(args[1].ref);
    if (dimensions == 0 || dimensions > MAX_DIMENSIONS)
        return throw_plain(ILLEGAL_ARGUMENT);
    union value lengths[MAX_DIMENSIONS];
    for (uint32_t i = 0; i < dimensions; i++) {
        lengths[i] = int_value(((int32_t *)array_elements(args[1].ref))[i]);
        if (lengths[i].i < 0)
            return throw_new("java/lang/NegativeArraySizeException", "%d", lengths[i].i);
    }
    struct class *class = add_dimensions(mirror_class(args[0].ref), dimensions);
    return ref_value(class ? array_new_nested(class, dimensions, lengths) : 0);
}
