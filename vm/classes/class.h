/* Classes, fields and methods at run time. They live in the METADATA arena and never move. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/classfile/classfile.h"
#include "vm/objects/value.h"
#include "vm/threads/thread.h"

struct class_unit;
struct instruction;
struct loader;
struct module;
struct package;
struct translation;

struct field {
    struct class *holder;
    const struct symbol *name, *descriptor;
    const struct field_info *info; /* NULL for a field that the VM injected */
    uint32_t offset;               /* in the instance or, if static, in the holder's mirror */
    uint16_t access;
};

struct method {
    /* The interpreter's, set up by interpreter_prepare_method. */
    struct instruction *entry;
    const void *compiled_entry; /* what compiled code calls */
    int32_t tick_length;
    uint16_t argument_slots; /* with the receiver */
    struct translation *translation;
    union value (*native)(union value *args);
    struct method *successor; /* once it is redefined: the method of new frames, which is not among its holder's */

    struct class *holder;
    const struct symbol *name, *descriptor;
    const struct method_info *info; /* NULL for a method that the VM made up */
    int32_t vtable_index;           /* -1 if it has none */
    uint16_t access;
    uint16_t marks; /* enum vm_mark; every method of a hidden class has MARK_HIDDEN */
};

enum class_kind {
    CLASS_INSTANCE,  /* ordinary classes and interfaces */
    CLASS_MIRROR,    /* java.lang.Class, whose instances differ in size since they hold static fields */
    CLASS_REFERENCE, /* java.lang.ref.Reference and its subclasses */
    CLASS_REFERENCE_ARRAY,
    CLASS_PRIMITIVE_ARRAY,
    CLASS_PRIMITIVE, /* int.class and its kin, void included */
};

enum class_state { CLASS_LOADED, CLASS_LINKED, CLASS_INITIALISING, CLASS_INITIALISED, CLASS_ERRONEOUS };

enum reference_strength { REFERENCE_NONE, REFERENCE_SOFT, REFERENCE_WEAK, REFERENCE_FINAL, REFERENCE_PHANTOM };

/* Adjacent reference fields. */
struct reference_run {
    uint32_t offset, count;
};

/* What a constant pool entry resolved to; all zero until then. */
union resolved {
    struct class *class;
    struct field *field;
    struct method *method;
    jref *cell; /* strings, method types, method handles and dynamic constants; from class_new_root */
    void *link; /* a signature-polymorphic call, as vm/linking/call_site.c linked it */
};

/* One of a class's direct or indirect interfaces, in a hash table. */
struct interface_entry {
    struct class *interface;  /* NULL in an empty entry */
    struct method **selected; /* parallel to interface->methods; it and its items are NULL until first used */
};

/* Unused bytes between instance fields, which a subclass may fill. */
struct field_gap {
    uint32_t offset, size;
};

/* A resolution that failed, and so must fail again. */
struct resolution_failure {
    uint64_t key;
    jref *error;
};

enum { CLASS_DISPLAY_SIZE = 8 };

struct class
{
    uint32_t instance_bytes; /* aligned, with the header; for java.lang.Class without static fields */
    uint8_t kind;            /* enum class_kind */
    uint8_t state;           /* enum class_state; arrays and primitives are born initialised */
    uint8_t element_shift;   /* arrays: log2 of an element's size */
    uint8_t depth;           /* index in `display`; CLASS_DISPLAY_SIZE for interfaces, arrays and deeper classes */
    uint8_t strength;        /* enum reference_strength */
    char primitive;          /* a primitive's descriptor letter, or 0 */
    bool has_finalizer;      /* a finalize() that does more than return */
    bool is_hidden;
    uint16_t access;
    uint16_t run_count, static_run_count;
    jref mirror;
    struct reference_run *runs;                /* inherited fields too, but not Reference.referent */
    struct reference_run *static_runs;         /* in the mirror */
    struct class *component;                   /* arrays only */
    struct class *display[CLASS_DISPLAY_SIZE]; /* superclasses by depth, itself included; NULL beyond */

    const struct symbol *name; /* internal form: java/lang/String, [I, int */
    struct class *super;
    struct class *array_class; /* once it exists */
    struct loader *loader;
    struct module *module;
    struct classfile *file;         /* NULL for arrays and primitives */
    struct attribute untransformed; /* the class file that a retransformation starts from */
    union resolved *resolved;
    uint16_t field_count, method_count, interface_count;
    struct field *fields;      /* declared ones in class-file order, then injected ones */
    struct method *methods;    /* in class-file order */
    struct class **interfaces; /* direct ones */

    /* Supertypes and member look-up. */
    struct interface_entry *interface_table;
    uint32_t interface_mask;
    uint32_t superclass_count;
    VECTOR(struct class *) all_interfaces; /* direct and indirect ones, each once */
    uint16_t *method_index, *field_index;  /* hash tables of positions plus one; NULL for a few members */

    /* What the layout of a subclass starts from. */
    VECTOR(struct field_gap) gaps;
    uint32_t fields_end;
    bool is_padded; /* it or a superclass uses @Contended */

    bool is_magic_accessor;  /* generated by reflection: exempt from verification and access checks */
    struct package *package; /* equal pointers mean the same run-time package; of the element type for an array */
    struct class_unit *unit;
    const char *external_name;
    uint32_t metaspace_bytes;
    struct class *nest_host; /* NULL until class_nest_host */
    const char *nest_error;  /* why the class is not in the nest that it claims, or NULL */
    VECTOR(struct resolution_failure) failures;

    struct thread *initialiser; /* while CLASS_INITIALISING */
    struct wait_queue initialisation_waiters;
    jref *initialisation_error; /* the cause to give once CLASS_ERRONEOUS, or NULL */

    uint32_t vtable_length;
    struct method *vtable[];
};

static inline struct class *class_of(jref object)
{
    return wide_pointer(object_at(object)->class);
}

static inline bool class_is_array(const struct class *class)
{
    return class->component != NULL;
}

static inline bool class_is_interface(const struct class *class)
{
    return class->access & ACC_INTERFACE;
}

/* The entry of `interface` in the class's table, or the empty entry where it would be. */
static inline struct interface_entry *class_interface_entry(const struct class *class, const struct class *interface)
{
    uint32_t position = narrow_pointer(interface) * 0x9e3779b1U >> 12;
    for (;; position++) {
        struct interface_entry *entry = &class->interface_table[position & class->interface_mask];
        if (entry->interface == interface || !entry->interface)
            return entry;
    }
}

/* What is left of a type without its array dimensions. */
static inline struct class *class_element(struct class *class)
{
    while (class->component)
        class = class->component;
    return class;
}

bool class_has_secondary_supertype(struct class *class, struct class *supertype);

/* Whether a value of `class` may be assigned to `supertype`. Never collects. */
static inline bool class_is_subtype(struct class *class, struct class *supertype)
{
    if (supertype->depth < CLASS_DISPLAY_SIZE)
        return class->display[supertype->depth] == supertype;
    return class == supertype || class_has_secondary_supertype(class, supertype);
}

/* Look among the declared members only; NULL if there is none. */
struct method *class_declared_method(const struct class *class, const struct symbol *name,
                                     const struct symbol *descriptor);
struct field *class_declared_field(const struct class *class, const struct symbol *name);
/* Fields may share a name if their types differ. Unlike class_declared_field, this does not see injected ones. */
struct field *class_declared_field_of_type(const struct class *class, const struct symbol *name,
                                           const struct symbol *descriptor);

/* Fill in the tables behind the functions above: the first once `super` and `interfaces` are set, the second once the
 * members are, and the third once the class has its final address. */
void class_index_interfaces(struct class *class);
void class_index_members(struct class *class);
void class_index_superclasses(struct class *class);

/* The name as Class.getName gives it. Valid for as long as the class; never collects. */
const char *class_external_name(struct class *class);

/* A new slot that holds null and is a root for as long as the class lives. */
jref *class_new_root(struct class *class);

/* Link, or link and initialise, as chapter 5 of the specification says. False with an exception pending. May run Java.
 * class_initialise also returns true to the thread that is in the middle of initialising the class. */
bool class_link(struct class *class);
bool class_initialise(struct class *class);
/* The verification that is part of linking, for the class's file or a revision of it. */
bool class_verify(struct class *class, const struct classfile *file);
