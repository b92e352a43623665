/* Making a class from a class file (section 5.3.5 of the specification). */
#pragma once

#include "vm/classes/class.h"

struct class_definition {
    struct loader *loader;
    const struct symbol *name; /* that the class must have or, if hidden, is to be called after; or NULL */
    uint8_t *bytes;            /* from meta_allocate; class_define takes them over */
    size_t length;
    const char *source;     /* for the load event */
    jref protection_domain; /* class_define roots both */
    jref class_data;

    bool was_searched_for; /* by the boot loader: if the class exists by now, that is the answer and no error */
    bool is_hidden;
    bool is_strong;          /* a hidden class that lives as long as its loader */
    bool is_privileged;      /* the JDK's annotations count, whatever the loader */
    struct class *nest_host; /* that a hidden class joins, or NULL */

    /* For agent_transform. */
    struct class *redefined; /* or NULL */
    bool is_retransformation;
    struct attribute untransformed; /* what the retransformable transformers were given, if one of them changed it */
};

/* May collect and run Java. Returns NULL with an exception pending. */
struct class *class_define(struct class_definition *definition);

/* Builds a class of a portable checkpoint, with no mirror, and tells nobody. It takes over the draft, which has its
 * name, unit, module, package, supertypes and flags, and the bytes. NULL if those do not fit together. */
struct class *class_define_again(struct class *draft, struct attribute file);

/* Throws what the parser or the verifier reported, and frees the message. */
void class_throw_error(struct class_error *error);
