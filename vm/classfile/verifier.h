/* Bytecode verification of one parsed class file: by stack maps from version 50 on, by type inference before that.
 *
 * The verifier keeps no state between calls, so `load` may run Java, verify other classes, and be preempted. */
#pragma once

#include "vm/classfile/classfile.h"

struct class; /* opaque here */

/* How the verifier learns about other classes. It never asks about an array class. */
struct class_hierarchy {
    /* Resolves an internal name through the defining loader of `from`, without linking or initialising the result.
     * NULL ends the verification with VERIFY_LOAD_FAILED. It is not asked for `from` itself. */
    struct class *(*load)(struct class *from, const struct symbol *name);

    /* These neither fail nor run Java. */
    const struct classfile *(*file)(const struct class *class);
    struct class *(*super)(const struct class *class);                        /* NULL for java.lang.Object */
    bool (*same_package)(const struct class *one, const struct class *other); /* same loader, same package name */
    uint16_t (*jdk)(void); /* whose HotSpot it follows; may be NULL for the first that the machine runs */
};

enum verify_outcome {
    VERIFY_PASSED,
    VERIFY_REFUSED,     /* `error` says why: a VerifyError or a ClassFormatError */
    VERIFY_LOAD_FAILED, /* whatever `load` left pending is the error */
};

/* `file` is the class's or a revision of that, and not a trusted one. The superclasses must be loaded. Whether a class
 * needs verifying is the caller's to say. */
enum verify_outcome verifier_verify(struct class *class, const struct classfile *file,
                                    const struct class_hierarchy *hierarchy, struct class_error *error);
