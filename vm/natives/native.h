/* How a native method of the class library is defined. There is no central list: the linker gathers the definitions.
 *
 *     NATIVE(object_hash_code, "java/lang/Object.hashCode()I")
 *     {
 *         return int_value(object_identity_hash(args[0].ref));
 *     }
 *
 * A new one takes NATIVE_SINCE instead, which is below.
 *
 * `args` is laid out like the method's first locals: the receiver first, two slots for a long or a double. It is a
 * root, so args[n].ref is right even after a collection; a copy of it is not. registerNatives()V and initIDs()V need no
 * definition. A native method without one throws UnsatisfiedLinkError that names it. */
#pragma once

#include "vm/classes/class.h"
#include "vm/revision.h"

typedef union value (*native_function)(union value *args);

/* Its size is a multiple of its alignment, so that the linker leaves no gaps between two. */
struct __attribute__((aligned(32))) native_entry {
    const char *signature;
    native_function function;
    enum revision_change change; /* the method is missing in revisions without it */
};

#define NATIVE_JOIN_(left, right) left##right
#define NATIVE_JOIN(left, right) NATIVE_JOIN_(left, right)

/* Binds one more method to a function that is already declared. */
#define NATIVE_ALIAS_SINCE(change, function, signature)                      \
    static const struct native_entry NATIVE_JOIN(native_entry_, __COUNTER__) \
        __attribute__((used, section("native_table"))) = {signature, function, CHANGE_##change}

/* A run that met the UnsatisfiedLinkError of a missing method must meet it again in its replay. So a method that the
 * first revision lacks names the row of vm/revision_changes.h that brought it. */
#define NATIVE_SINCE(change, function, signature)    \
    static union value function(union value *args);  \
    NATIVE_ALIAS_SINCE(change, function, signature); \
    static union value function(union value *args __attribute__((unused)))

#define NATIVE(function, signature) NATIVE_SINCE(original, function, signature)
#define NATIVE_ALIAS(function, signature) NATIVE_ALIAS_SINCE(original, function, signature)

/* Defines a method that returns a boolean or an int, and whose whole and true behaviour here is this constant. */
#define NATIVE_CONSTANT(signature, constant)                   \
    NATIVE(NATIVE_JOIN(native_constant_, __LINE__), signature) \
    {                                                          \
        return int_value(constant);                            \
    }                                                          \
    _Static_assert(__builtin_constant_p(constant), "the result of " signature " must be a constant")

/* Shared bodies for methods whose whole and true behaviour here is one of these. */
union value native_do_nothing(union value *args); /* also false, 0 and null */
union value native_true(union value *args);

/* Whether it is one by which the JDK's C code looks up fields and methods. */
bool native_only_prepares(const struct method *method);

/* The function that reprise itself has for a native method, or NULL. */
native_function native_find_built_in(const struct method *method);

/* Finds the function of a native method, or returns NULL with UnsatisfiedLinkError pending. */
native_function native_bind(struct method *method);
