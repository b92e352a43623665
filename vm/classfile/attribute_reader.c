/* Walks tables of attributes, and handles those that classes, fields, methods and record components share. */
#include "vm/classfile/parser.h"

#define ATTRIBUTE_ROW(name, since) {#name, since},
static const struct {
    const char *name;
    uint16_t since;
} attribute_table[] = {ATTRIBUTES(ATTRIBUTE_ROW)};

static enum attribute_kind kind_of(const struct symbol *name, uint16_t version)
{
    static const struct symbol *names[ATTRIBUTE_UNKNOWN] MACHINE_STATE;
    for (int kind = 0; kind < ATTRIBUTE_UNKNOWN; kind++) {
        if (!names[kind])
            names[kind] = symbol_of(attribute_table[kind].name);
        if (names[kind] == name)
            return version >= attribute_table[kind].since ? kind : ATTRIBUTE_UNKNOWN;
    }
    return ATTRIBUTE_UNKNOWN;
}

bool attributes_next(struct classfile_parser *parser, struct attribute_reader *reader)
{
    TRY(parser_need(parser, 6));
    uint16_t name = take_u2(parser);
    reader->length = take_u4(parser);
    REQUIRE(parser, parser_has(parser, name, CONSTANT_UTF8), "%s index %u", reader->bad_name, name);
    reader->kind = kind_of(parser_text(parser, name), parser->file->major_version);
    return true;
}

bool attributes_once(struct classfile_parser *parser, struct attribute_reader *reader)
{
    enum attribute_kind kind = reader->kind;
    if (reader->seen & 1U << kind) {
        bool names_owner = kind != ATTRIBUTE_Code && kind != ATTRIBUTE_Exceptions && kind != ATTRIBUTE_MethodParameters;
        return parser_refuse(parser, "Multiple %s attributes%s", attribute_table[kind].name,
                             names_owner ? reader->owner : "");
    }
    reader->seen |= 1U << kind;
    return true;
}

bool attributes_keep(struct classfile_parser *parser, struct attribute_reader *reader, struct attribute *body)
{
    TRY(attributes_once(parser, reader));
    if (body)
        *body = (struct attribute){parser->at, reader->length};
    return parser_skip(parser, reader->length);
}

bool attributes_take_flag(struct classfile_parser *parser, const struct attribute_reader *reader, const char *place,
                          uint16_t *access)
{
    REQUIRE(parser, reader->length == 0, "Invalid %s %s attribute length %u", attribute_table[reader->kind].name, place,
            reader->length);
    if (reader->kind == ATTRIBUTE_Synthetic)
        *access |= ACC_SYNTHETIC;
    return true;
}

bool attributes_take_other(struct classfile_parser *parser, struct attribute_reader *reader,
                           struct attribute *annotations, struct attribute *type_annotations)
{
    switch (reader->kind) {
    case ATTRIBUTE_RuntimeVisibleAnnotations:
        return attributes_keep(parser, reader, annotations);
    case ATTRIBUTE_RuntimeVisibleTypeAnnotations:
        return attributes_keep(parser, reader, type_annotations);
    case ATTRIBUTE_RuntimeInvisibleAnnotations:
    case ATTRIBUTE_RuntimeInvisibleTypeAnnotations:
        return attributes_keep(parser, reader, NULL);
    default:
        return parser_skip(parser, reader->length);
    }
}

/* Annotations are not part of the format check, so a malformed one only ends the search: these return an offset at or
 * past the attribute's end. */
enum { MAX_ANNOTATION_DEPTH = 64 };

static size_t skip_values(struct attribute body, size_t at, bool named, int depth)
{
    if (at + 2 > body.length || depth > MAX_ANNOTATION_DEPTH)
        return body.length;
    uint16_t count = read_u2(body.bytes + at);
    at += 2;
    for (; count > 0; count--) {
        at += named ? 2 : 0;
        if (at >= body.length)
            return body.length;
        uint8_t tag = body.bytes[at++];
        if (tag == '[')
            at = skip_values(body, at, false, depth + 1);
        else if (tag == '@')
            at = skip_values(body, at + 2, true, depth + 1);
        else
            at += tag == 'e' ? 4 : 2;
    }
    return at;
}

static uint16_t mark_of(const struct symbol *type)
{
    if (type == SYMBOL("Ljdk/internal/reflect/CallerSensitive;"))
        return MARK_CALLER_SENSITIVE;
    if (type == SYMBOL("Ljdk/internal/vm/annotation/Hidden;"))
        return MARK_HIDDEN;
    if (type == SYMBOL("Ljava/lang/invoke/LambdaForm$Compiled;"))
        return MARK_LAMBDA_FORM;
    return type == SYMBOL("Ljdk/internal/vm/annotation/Contended;") ? MARK_CONTENDED : 0;
}

uint16_t attributes_marks(const struct classfile_parser *parser, struct attribute annotations)
{
    if (!parser->privileged || annotations.length < 2)
        return 0;
    uint16_t marks = 0;
    size_t at = 2;
    for (uint16_t count = read_u2(annotations.bytes); count > 0 && at + 4 <= annotations.length; count--) {
        uint16_t type = read_u2(annotations.bytes + at);
        if (!parser_has(parser, type, CONSTANT_UTF8))
            break;
        marks |= mark_of(parser_text(parser, type));
        at = skip_values(annotations, at + 2, true, 0);
    }
    return marks;
}
