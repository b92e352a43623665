/* What Unsafe knows of classes and their layout. */
#include "vm/classes/mirror.h"
#include "vm/classlib/reflection.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/world/world.h"

#define UNSAFE "jdk/internal/misc/Unsafe"

enum { LOAD_AVERAGE_SCALE = 65536 };

static const struct field *reflected_field(jref reflected, bool must_be_static)
{
    const struct field *field = reflection_field(reflected);
    if (!(field->access & ACC_STATIC) != must_be_static)
        return field;
    throw_plain("java/lang/IllegalArgumentException");
    return NULL;
}

NATIVE(unsafe_field_offset, UNSAFE ".objectFieldOffset0(Ljava/lang/reflect/Field;)J")
{
    const struct field *field = reflected_field(args[1].ref, false);
    return long_value(field ? field->offset : 0);
}

NATIVE(unsafe_static_offset, UNSAFE ".staticFieldOffset0(Ljava/lang/reflect/Field;)J")
{
    const struct field *field = reflected_field(args[1].ref, true);
    return long_value(field ? field->offset : 0);
}

NATIVE(unsafe_static_base, UNSAFE ".staticFieldBase0(Ljava/lang/reflect/Field;)Ljava/lang/Object;")
{
    const struct field *field = reflected_field(args[1].ref, true);
    return ref_value(field ? field->holder->mirror : 0);
}

NATIVE(unsafe_named_offset, UNSAFE ".objectFieldOffset1(Ljava/lang/Class;Ljava/lang/String;)J")
{
    const struct field *field = class_declared_field(mirror_class(args[1].ref), string_to_symbol(args[2].ref));
    return field ? long_value(field->offset) : throw_plain("java/lang/InternalError");
}

NATIVE(unsafe_needs_initialising, UNSAFE ".shouldBeInitialized0(Ljava/lang/Class;)Z")
{
    return bool_value(mirror_class(args[1].ref)->state != CLASS_INITIALISED);
}

NATIVE(unsafe_initialise, UNSAFE ".ensureClassInitialized0(Ljava/lang/Class;)V")
{
    class_initialise_resumably(mirror_class(args[1].ref));
    return NO_VALUE;
}

/* HotSpot means to throw an exception whose class does not exist, and programs see this in its place. */
static union value refuse_non_array(void)
{
    return throw_new("java/lang/NoClassDefFoundError", "java/lang/InvalidClassException");
}

NATIVE(unsafe_array_base, UNSAFE ".arrayBaseOffset0(Ljava/lang/Class;)I")
{
    return class_is_array(mirror_class(args[1].ref)) ? int_value(ARRAY_HEADER_BYTES) : refuse_non_array();
}

NATIVE(unsafe_array_scale, UNSAFE ".arrayIndexScale0(Ljava/lang/Class;)I")
{
    const struct class *class = mirror_class(args[1].ref);
    return class_is_array(class) ? int_value(1 << class->element_shift) : refuse_non_array();
}

NATIVE(unsafe_allocate_instance, UNSAFE ".allocateInstance(Ljava/lang/Class;)Ljava/lang/Object;")
{
    if (!args[1].ref)
        return throw_null_pointer();
    struct class *class = mirror_class(args[1].ref);
    if (class->kind == CLASS_MIRROR)
        return throw_new("java/lang/IllegalAccessException", "%s", class_external_name(class));
    if (class->primitive)
        return throw_plain("java/lang/InstantiationException");
    if (!class->file || class->access & (ACC_ABSTRACT | ACC_INTERFACE))
        return throw_new("java/lang/InstantiationException", "%s", class_external_name(class));
    return ref_value(reflection_allocate(class));
}

NATIVE(unsafe_throw, UNSAFE ".throwException(Ljava/lang/Throwable;)V")
{
    return args[1].ref ? throw_object(args[1].ref) : throw_null_pointer();
}

/* The world knows the last minute's only, and the result says how many were stored. */
NATIVE(unsafe_load_average, UNSAFE ".getLoadAverage0([DI)I")
{
    if (args[2].i == 0)
        return int_value(0);
    int64_t load = WORLD_ASK(host_figure, WORLD_FIGURE_LOAD_AVERAGE);
    if (load < 0)
        return int_value(-1);
    *(double *)array_elements(args[1].ref) = (double)load / LOAD_AVERAGE_SCALE;
    return int_value(1);
}
