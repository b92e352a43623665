/* What the parts of the class file parser share. Nothing outside vm/classfile includes this.
 *
 * A function that returns bool returns false once it has refused the file. Checks come in HotSpot's order, so that a
 * file with several faults gets HotSpot's message. */
#pragma once

#include "vm/classfile/bytecode.h"
#include "vm/classfile/classfile.h"
#include "vm/classfile/try.h"

struct classfile_parser {
    const uint8_t *at, *end;
    struct classfile *file;
    struct class_error *error;
    const char *name;          /* what messages call the class */
    uint16_t jdk;              /* whose checks it makes */
    bool strict;               /* the file is not trusted */
    bool privileged;           /* vm_marks count */
    uint8_t module_tag;        /* of the first constant that only a module-info may have */
    uint32_t bootstraps_named; /* how many bootstrap methods the constants presuppose */
    uint8_t *legal_as;         /* by constant pool index: the checks that a text has passed already */
};

/* Refuse with a ClassFormatError. parser_refuse adds " in class file NAME", as most messages end. */
bool parser_refuse(struct classfile_parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
bool parser_refuse_plainly(struct classfile_parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
bool parser_refuse_as(struct classfile_parser *parser, const char *error_class, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

#define REQUIRE(parser, condition, ...)                \
    do {                                               \
        if (!(condition))                              \
            return parser_refuse(parser, __VA_ARGS__); \
    } while (0)

/* Must come before the bytes are taken. */
static inline bool parser_need(struct classfile_parser *parser, size_t count)
{
    return count <= (size_t)(parser->end - parser->at) || parser_refuse_plainly(parser, "Truncated class file");
}

static inline bool parser_skip(struct classfile_parser *parser, size_t count)
{
    TRY(parser_need(parser, count));
    parser->at += count;
    return true;
}

static inline uint16_t take_u2(struct classfile_parser *parser)
{
    parser->at += 2;
    return read_u2(parser->at - 2);
}

static inline uint32_t take_u4(struct classfile_parser *parser)
{
    parser->at += 4;
    return read_u4(parser->at - 4);
}

static inline bool parser_has(const struct classfile_parser *parser, uint32_t index, enum constant_tag tag)
{
    return constant_tag_at(parser->file, index) == tag;
}

static inline const struct symbol *parser_text(const struct classfile_parser *parser, uint16_t index)
{
    return parser->file->constants[index].utf8;
}

/* name, first class file version that knows it. The commonest come first. */
#define ATTRIBUTES(X)                           \
    X(Code, 45)                                 \
    X(LineNumberTable, 45)                      \
    X(LocalVariableTable, 45)                   \
    X(StackMapTable, 50)                        \
    X(Signature, 49)                            \
    X(LocalVariableTypeTable, 49)               \
    X(Exceptions, 45)                           \
    X(ConstantValue, 45)                        \
    X(RuntimeVisibleAnnotations, 49)            \
    X(SourceFile, 45)                           \
    X(InnerClasses, 45)                         \
    X(MethodParameters, 45)                     \
    X(NestHost, 55)                             \
    X(NestMembers, 55)                          \
    X(BootstrapMethods, 51)                     \
    X(EnclosingMethod, 49)                      \
    X(Deprecated, 45)                           \
    X(Synthetic, 45)                            \
    X(RuntimeInvisibleAnnotations, 49)          \
    X(RuntimeVisibleParameterAnnotations, 49)   \
    X(RuntimeInvisibleParameterAnnotations, 49) \
    X(RuntimeVisibleTypeAnnotations, 49)        \
    X(RuntimeInvisibleTypeAnnotations, 49)      \
    X(AnnotationDefault, 49)                    \
    X(SourceDebugExtension, 45)                 \
    X(Record, 60)                               \
    X(PermittedSubclasses, 61)

#define ATTRIBUTE_ENUMERATOR(name, since) ATTRIBUTE_##name,
enum attribute_kind { ATTRIBUTES(ATTRIBUTE_ENUMERATOR) ATTRIBUTE_UNKNOWN };
#undef ATTRIBUTE_ENUMERATOR

/* Reads one table of attributes. After attributes_next the parser stands at the attribute's body. */
struct attribute_reader {
    const char *bad_name; /* how the message for a bad name index starts */
    const char *owner;    /* as in "Multiple Signature attributes for method"; empty for a class */
    uint32_t seen;        /* a bit for each kind that has passed attributes_once */
    enum attribute_kind kind;
    uint32_t length;
};

/* attribute_reader.c */
bool attributes_next(struct classfile_parser *parser, struct attribute_reader *reader);
/* Refuses a second attribute of the current kind. */
bool attributes_once(struct classfile_parser *parser, struct attribute_reader *reader);
/* attributes_once, and steps over the body, which `body` gets unless it is NULL. */
bool attributes_keep(struct classfile_parser *parser, struct attribute_reader *reader, struct attribute *body);
/* For Synthetic and Deprecated. `place` is "field", "method" or "classfile". */
bool attributes_take_flag(struct classfile_parser *parser, const struct attribute_reader *reader, const char *place,
                          uint16_t *access);
/* Keeps the annotations that everything may have, and steps over any other attribute. */
bool attributes_take_other(struct classfile_parser *parser, struct attribute_reader *reader,
                           struct attribute *annotations, struct attribute *type_annotations);
/* The vm_marks among a RuntimeVisibleAnnotations attribute. */
uint16_t attributes_marks(const struct classfile_parser *parser, struct attribute annotations);

/* legality.c. Each passes anything unless the parser is strict. Texts are given by constant pool index. */
bool legal_utf8(struct classfile_parser *parser, const uint8_t *bytes, uint32_t length);
bool legal_class_name(struct classfile_parser *parser, const struct symbol *name);
bool legal_field_name(struct classfile_parser *parser, uint16_t name);
bool legal_method_name(struct classfile_parser *parser, uint16_t name);
bool legal_field_descriptor(struct classfile_parser *parser, const struct symbol *name, uint16_t descriptor);
/* With `suits_name`, that of an initialiser must be one that it can have. */
bool legal_method_descriptor(struct classfile_parser *parser, const struct symbol *name, uint16_t descriptor,
                             bool suits_name);
bool legal_field_access(struct classfile_parser *parser, uint16_t access);
bool legal_method_access(struct classfile_parser *parser, const struct symbol *name, uint16_t access);
/* Drops from `access` what its class file version does not know, and checks the rest. */
bool legal_class_access(struct classfile_parser *parser, uint16_t *access, uint16_t known);
bool parser_refuse_descriptor(struct classfile_parser *parser, const char *what, const struct symbol *name,
                              const struct symbol *descriptor);

bool parse_constants(struct classfile_parser *parser);
bool parse_fields(struct classfile_parser *parser);
bool parse_methods(struct classfile_parser *parser);
bool parse_code(struct classfile_parser *parser, struct method_info *method, uint32_t length);
/* Checks the local variable tables of a method's code against each other. */
bool parse_compare_local_tables(struct classfile_parser *parser, const struct method_info *method);
bool parse_record_components(struct classfile_parser *parser, struct attribute record);
bool parse_class_attributes(struct classfile_parser *parser);
