/* What the two verifiers share: types, the classes behind them, scratch memory and the limits on effort.
 *
 * A function that returns bool returns false once the verification has ended, and `outcome` then says how. The first
 * ending stands, so a predicate that may load a class just answers false, and its caller's refusal is dropped. */
#pragma once

#include "vm/classfile/decoder.h"
#include "vm/classfile/key_table.h"
#include "vm/classfile/try.h"
#include "vm/classfile/verifier.h"

/* The type of one slot. The high half counts array dimensions. The low half is a primitive's descriptor letter, one of
 * the constants below, or the narrow pointer of a class's name. So no array's name is ever built. */
typedef uint64_t vtype;

enum {
    TYPE_TOP = 0,
    TYPE_INT = 'I',
    TYPE_FLOAT = 'F',
    TYPE_LONG = 'J',
    TYPE_LONG_2ND,
    TYPE_DOUBLE = 'D',
    TYPE_DOUBLE_2ND,
    TYPE_VOID = 'V',
    TYPE_ANY_REFERENCE = 0x100, /* these three are only ever expected */
    TYPE_ANY_CATEGORY_1,
    TYPE_ANY_CATEGORY_2,
    TYPE_RETURN_ADDRESS = 0x10000, /* plus the subroutine's place */
    TYPE_NEW = 0x20000,            /* plus the offset of the `new` */
    TYPE_UNINITIALISED_THIS = 0x30000,
    TYPE_NULL,
};

#define ONE_DIMENSION ((vtype)1 << 32)

static inline vtype type_named(const struct symbol *name)
{
    return narrow_pointer(name);
}

static inline const struct symbol *type_name(vtype type)
{
    return wide_pointer((uint32_t)type);
}

static inline uint32_t type_dimensions(vtype type)
{
    return (uint32_t)(type >> 32);
}

/* The type without its dimensions. */
static inline vtype type_element(vtype type)
{
    return (uint32_t)type;
}

static inline bool type_is_array(vtype type)
{
    return type >= ONE_DIMENSION;
}

static inline bool type_is_class(vtype type)
{
    return type > TYPE_NULL && type < ONE_DIMENSION;
}

/* Null or initialised. */
static inline bool type_is_reference(vtype type)
{
    return type >= TYPE_NULL;
}

static inline bool type_is_new(vtype type)
{
    return type >= TYPE_NEW && type < TYPE_UNINITIALISED_THIS;
}

static inline bool type_is_uninitialised(vtype type)
{
    return type >= TYPE_NEW && type <= TYPE_UNINITIALISED_THIS;
}

/* Such a type takes two slots, and the second has the type that is one greater. */
static inline bool type_is_wide(vtype type)
{
    return type == TYPE_LONG || type == TYPE_DOUBLE;
}

static inline bool type_is_second_half(vtype type)
{
    return type_is_wide(type - 1);
}

/* What a field, a parameter or a result of this type is on the stack. */
static inline vtype type_on_stack(vtype type)
{
    return type == 'Z' || type == 'B' || type == 'C' || type == 'S' ? TYPE_INT : type;
}

/* Whether it is null or an array that an instruction with this opcode_array_element may use. */
static inline bool type_is_array_of(vtype type, char element)
{
    if (type == TYPE_NULL || (element == 'B' && type == ONE_DIMENSION + 'Z'))
        return true;
    return element == 'L' ? type > ONE_DIMENSION + TYPE_NULL : type == ONE_DIMENSION + (vtype)element;
}

/* A method descriptor as types. */
struct signature {
    vtype result; /* as declared, so perhaps boolean; or TYPE_VOID */
    uint32_t slot_count;
    vtype slots[];
};

/* Zeroed memory that is given back all at once. */
struct verifier_memory {
    struct scratch_chunk *chunks;
    size_t used, room; /* of the newest chunk */
};

struct verification {
    struct class *class;
    const struct class_hierarchy *hierarchy;
    const struct classfile *file;
    const struct method_info *method;
    enum verify_outcome outcome;
    struct class_error *error;
    bool final; /* the refusal is not one after which type inference is tried */

    vtype this_type, super_type, object, throwable, cloneable, serializable;
    uint64_t *constants;      /* by index, once needed: a class's or a descriptor's vtype, or a struct signature */
    struct key_table classes; /* from a name to its class, and from a class to its alias */
    struct verifier_memory class_scratch, method_scratch;
    size_t method_bytes;
    int64_t effort_left;
};

static inline bool verification_follows(const struct verification *v, uint16_t jdk_or_later)
{
    return v->hierarchy->jdk && v->hierarchy->jdk() >= jdk_or_later;
}

/* Returns whether this is the first ending, in which case the caller writes the message. */
bool verification_refuse(struct verification *v, const char *error_class) __attribute__((cold));
bool verification_too_complex(struct verification *v) __attribute__((cold));

/* Accounts for work that is not bounded by the size of the file. A step is about a slot visited. */
static inline bool verification_spend(struct verification *v, size_t steps)
{
    return (v->effort_left -= (int64_t)steps) >= 0 || verification_too_complex(v);
}

/* Lasts until the next method. It always succeeds, but past the limit the next verification_spend fails. */
void *verification_allocate(struct verification *v, size_t size) __attribute__((returns_nonnull));
void *scratch_allocate(struct verifier_memory *scratch, size_t size) __attribute__((returns_nonnull));
void verification_begin_method(struct verification *v, const struct method_info *method);
void verification_free(struct verification *v);

vtype type_of_class_constant(struct verification *v, uint16_t index);
/* The class in a field or method constant. */
vtype type_of_member_class(struct verification *v, uint16_t index);
/* Of a field or a dynamic constant, as it is on the stack. */
vtype type_of_field(struct verification *v, uint16_t index);
/* What ldc or ldc2_w pushes; TYPE_TOP if the constant cannot be loaded. */
vtype type_of_loadable(struct verification *v, uint16_t index);
/* TYPE_TOP for an unknown code. */
vtype type_of_new_array(int32_t code);
const struct signature *signature_of_member(struct verification *v, uint16_t index);
/* Writes the types of the receiver and the parameters of the current method, and returns how many slots they take. */
uint32_t verification_entry_locals(struct verification *v, vtype *locals, vtype *result);
/* A type that stands for exactly this class, which the verified class's loader may not know by its name. */
vtype type_alias_of(struct verification *v, struct class *class);

/* The class of a type for which type_is_class holds; NULL if it cannot be loaded. */
struct class *verification_load(struct verification *v, vtype type);
bool verification_is_interface(const struct verification *v, const struct class *class);
bool verification_extends(struct verification *v, const struct class *class, const struct class *ancestor);
/* Whether the type has the name of one of the verified class's superclasses. */
bool verification_names_superclass(struct verification *v, vtype type);
/* Sets `restricted` if the field or method constant names a protected member of a superclass in another package, which
 * may be used only through the verified class. */
bool verification_find_protected(struct verification *v, uint16_t index, bool *restricted);
/* Whether a field constant names the verified class and a field that it declares. */
bool verification_is_own_field(struct verification *v, uint16_t index);

/* The two verifiers. Each does the current method. */
bool verify_by_stack_maps(struct verification *v);
bool verify_by_inference(struct verification *v);
