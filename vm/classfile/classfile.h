/* A parsed class file. Parsing checks the format, so every index and descriptor in here can be trusted. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/arena/text.h"
#include "vm/classfile/symbol.h"

enum access_flag {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SYNCHRONIZED = 0x20,
    ACC_SUPER = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_BRIDGE = 0x40,
    ACC_TRANSIENT = 0x80,
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_STRICT = 0x800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

/* The JDK's annotations that speak to the VM. They count only in privileged class files. */
enum vm_mark {
    MARK_CALLER_SENSITIVE = 0x1, /* @CallerSensitive */
    MARK_HIDDEN = 0x2,           /* @Hidden */
    MARK_LAMBDA_FORM = 0x4,      /* @LambdaForm.Compiled */
    MARK_CONTENDED = 0x8,        /* @Contended */
};

enum constant_tag {
    CONSTANT_UNUSED = 0,
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_STRING = 8,
    CONSTANT_FIELD = 9,
    CONSTANT_METHOD = 10,
    CONSTANT_INTERFACE_METHOD = 11,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE = 16,
    CONSTANT_DYNAMIC = 17,
    CONSTANT_INVOKE_DYNAMIC = 18,
};

union constant {
    const struct symbol *utf8;
    uint64_t bits; /* of a number; an int or a float is zero-extended */
    struct {
        uint16_t first, second; /* the entry's items in class-file order; a method handle's `first` is its kind */
    };
};

/* The body of an attribute, inside the class file's bytes. `bytes` is NULL when the attribute is absent. */
struct attribute {
    const uint8_t *bytes;
    uint32_t length;
};

/* What fields, methods and record components have in common. */
struct member_info {
    const struct symbol *name, *descriptor;
    const struct symbol *signature; /* or NULL */
    struct attribute annotations, type_annotations;
    uint16_t access;
    uint16_t marks;
};

struct field_info {
    struct member_info member;
    uint16_t constant_value; /* constant pool index for a static field, or 0 */
};

struct handler_info {
    uint16_t start, end, handler, catch_type;
};

struct method_info {
    struct member_info member;
    uint16_t max_stack, max_locals, handler_count;
    uint16_t ldc_base; /* to be added to the one byte of an ldc; 0 but in a merged revision */
    uint32_t code_length;
    const uint8_t *code; /* NULL for abstract and native methods */
    struct handler_info *handlers;
    struct attribute code_attributes; /* the Code attribute's own attributes, from their count on */
    struct attribute stack_map, exceptions, parameters, parameter_annotations, annotation_default;
};

struct bootstrap_info {
    uint16_t method_handle, argument_count;
    const uint8_t *arguments; /* big-endian constant pool indexes */
};

struct classfile {
    const uint8_t *bytes;
    uint32_t length;
    uint16_t minor_version, major_version, access, marks;
    uint16_t constant_count, interface_count, field_count, method_count, bootstrap_count, component_count;
    uint16_t this_class, super_class, nest_host; /* constant pool indexes; 0 when absent */
    bool is_record;                              /* has a Record attribute */
    bool is_hidden;                              /* only the constant this_class means the class itself */
    uint8_t *tags;
    union constant *constants;
    uint16_t *interfaces;
    struct field_info *fields;
    struct method_info *methods;
    struct bootstrap_info *bootstraps;
    struct member_info *components;
    const struct symbol *name, *source_file, *signature;
    struct attribute annotations, type_annotations, inner_classes, enclosing_method, nest_members, permitted_subclasses,
        source_debug_extension;
};

/* Why a class file was refused: the internal name of the error's class, and its message. */
struct class_error {
    const char *class_name;
    struct text message;
};

struct parse_request {
    const uint8_t *bytes; /* must outlive the result */
    size_t length;
    const struct symbol *name; /* that the loader expects, or NULL */
    bool privileged;           /* vm_marks count */
    bool trusted;              /* the checks that HotSpot makes only when it verifies are left out */
    bool hidden;               /* `name` is the class's name whatever the file says */
    uint16_t jdk;              /* whose class files are the newest allowed; 0 for the first that the machine runs */
    bool preview;              /* --enable-preview */
};

/* Returns NULL and fills `error` on a refusal. */
struct classfile *classfile_parse(const struct parse_request *request, struct class_error *error);
/* Both leave out the bytes. */
void classfile_visit_blocks(struct classfile *file, block_visitor visit);
void classfile_free(struct classfile *file);

/* The source line of a bytecode offset, or -1. */
int classfile_line_number(const struct classfile *file, const struct method_info *method, uint32_t offset);

/* Walks the entries of all of a method's LineNumberTable, LocalVariableTable or LocalVariableTypeTable attributes.
 * The indexes in a trusted file's entries have not been checked. */
struct code_table {
    const struct classfile *file;
    const struct symbol *name;
    const uint8_t *at, *table_end, *end;
    uint32_t entry_size;
};

struct code_table code_table_open(const struct classfile *file, const struct method_info *method,
                                  const struct symbol *name);
/* The next entry's bytes, or NULL. */
const uint8_t *code_table_next(struct code_table *table);

/* CONSTANT_UNUSED for an index that names no constant. */
static inline enum constant_tag constant_tag_at(const struct classfile *file, uint32_t index)
{
    return index < file->constant_count ? file->tags[index] : CONSTANT_UNUSED;
}

/* The text behind a class, string or method-type constant. */
static inline const struct symbol *constant_text(const struct classfile *file, uint16_t index)
{
    return file->constants[file->constants[index].first].utf8;
}

/* The name and the descriptor of a field, method, dynamic or invokedynamic constant. */
static inline const struct symbol *constant_member_name(const struct classfile *file, uint16_t index)
{
    return file->constants[file->constants[file->constants[index].second].first].utf8;
}

static inline const struct symbol *constant_member_descriptor(const struct classfile *file, uint16_t index)
{
    return file->constants[file->constants[file->constants[index].second].second].utf8;
}
