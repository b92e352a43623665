/* Classes, fields and methods, for reading. Nothing here collects, loads a class or runs Java.
 *
 * They live in the METADATA arena and never move, so a pointer holds until its class is unloaded or another snapshot
 * is restored. How a method runs (`entry`, `compiled_entry`, `translation`) is its tier's own, and not for readers. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/arena/text.h"
#include "vm/classfile/classfile.h"
#include "vm/inspect/threads.h"
#include "vm/inspect/values.h"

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

/* Calls `method` with the site's arguments, followed by the appendix if there is one. */
struct linked_call {
    struct method *method;
    jref *appendix;
    const uint8_t *site; /* invokedynamic's bytecode: each instruction is linked on its own */
    struct linked_call *next;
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
    uint64_t address_words;                    /* see layout_may_read_address */
    struct reference_run *runs;                /* inherited fields too, but not Reference.referent */
    struct reference_run *static_runs;         /* in the mirror */
    struct class *component;                   /* arrays only */
    struct class *display[CLASS_DISPLAY_SIZE]; /* superclasses by depth, itself included; NULL beyond */

    const struct symbol *name; /* internal form: java/lang/String, [I, int */
    struct class *super;
    struct class *array_class; /* once it exists */
    struct loader *loader;
    struct module *module;
    struct classfile *file;                 /* NULL for arrays and primitives */
    struct attribute untransformed;         /* the class file that a retransformation starts from */
    VECTOR(struct attribute) redefinitions; /* the class files that have replaced its code, in their order */
    VECTOR(struct method *) successors;     /* the methods that those made */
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
    bool is_privileged;      /* the JDK's annotations count in it, whatever its loader */
    bool awaits_reentry;     /* its initialiser has yet to get back to it; see vm/threads/reentry.h */
    struct package *package; /* equal pointers mean the same run-time package; of the element type for an array */
    struct class_unit *unit;
    const char *external_name;
    uint32_t metaspace_bytes;
    struct class *nest_host; /* NULL until class_nest_host */
    const char *nest_error;  /* why the class is not in the nest that it claims, or NULL */
    VECTOR(struct resolution_failure) failures;
    VECTOR(void *) parts; /* the other blocks that it owns: linked calls, and methods that the VM made up */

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

/* Where the VM keeps its own 32-bit fields in a mirror. They are fixed so that collectors need no look-up. */
enum { MIRROR_CLASS_OFFSET = 12, MIRROR_BYTES_OFFSET = 16 };

/* NULL only while the mirror is being made. */
static inline struct class *mirror_class(jref mirror)
{
    return wide_pointer(*(uint32_t *)((char *)object_at(mirror) + MIRROR_CLASS_OFFSET));
}

static inline uint32_t mirror_bytes(jref mirror)
{
    return *(uint32_t *)((char *)object_at(mirror) + MIRROR_BYTES_OFFSET);
}

static inline bool method_is_virtual(const struct method *method)
{
    return !(method->access & (ACC_STATIC | ACC_PRIVATE)) && method->name->text[0] != '<';
}

/* Whether it has been made ready to run, which its first call does. */
static inline bool method_is_translated(const struct method *method)
{
    return method->translation != NULL;
}

/* Look among the declared members only; NULL if there is none. */
struct method *class_declared_method(const struct class *class, const struct symbol *name,
                                     const struct symbol *descriptor);
struct field *class_declared_field(const struct class *class, const struct symbol *name);
/* Fields may share a name if their types differ. Unlike class_declared_field, this does not see injected ones. */
struct field *class_declared_field_of_type(const struct class *class, const struct symbol *name,
                                           const struct symbol *descriptor);
/* The nearest virtual method in a class or its superclasses, else what its interfaces give; or NULL. */
struct method *dispatch_find_instance_method(struct class *class, const struct symbol *name,
                                             const struct symbol *descriptor);

/* The name as Class.getName gives it. Valid for as long as the class; never collects. */
const char *class_external_name(struct class *class);
/* The field at an offset in an object, or the static field there in a mirror; NULL if there is none. */
const struct field *layout_field_at(jref holder, uint64_t offset);
/* As Class.getModifiers. Never collects. */
int32_t class_modifiers(struct class *class);
/* Appends java.util.Map$Entry for an internal name, and returns text_chars(text). */
const char *describe_dotted(struct text *text, const char *name, size_t length);
