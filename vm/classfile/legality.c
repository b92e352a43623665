/* Which texts, names, descriptors and access flags a class file may hold. */
#include "vm/classfile/parser.h"

#include <string.h>

enum { AS_FIELD_NAME = 1, AS_METHOD_NAME = 2, AS_FIELD_DESCRIPTOR = 4, AS_METHOD_DESCRIPTOR = 8 };
enum { VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED };

static bool is_continuation(const uint8_t *byte, const uint8_t *end)
{
    return byte < end && (*byte & 0xc0) == 0x80;
}

static bool is_modified_utf8(const uint8_t *at, const uint8_t *end, bool overlong_allowed)
{
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        if ((word | (word - 0x0101010101010101U)) & 0x8080808080808080U)
            break;
    }
    while (at < end) {
        uint8_t first = *at++;
        if (first >= 1 && first < 0x80)
            continue;
        if (first < 0xc0 || first >= 0xf0 || !is_continuation(at, end))
            return false;
        uint32_t unit = (first & 0x1fU) << 6 | (*at++ & 0x3fU);
        bool shortest = unit == 0 || unit >= 0x80;
        if (first >= 0xe0) {
            if (!is_continuation(at++, end))
                return false;
            shortest = unit << 6 >= 0x800;
        }
        if (!shortest && !overlong_allowed)
            return false;
    }
    return true;
}

bool legal_utf8(struct classfile_parser *parser, const uint8_t *bytes, uint32_t length)
{
    REQUIRE(parser, !parser->strict || is_modified_utf8(bytes, bytes + length, parser->file->major_version <= 47),
            "Illegal UTF8 string in constant pool");
    return true;
}

/* Before version 49 names were Java identifiers. Every character beyond ASCII counts as a letter here. Returns where
 * the identifier ends, or NULL if there is none. */
static const char *skip_identifier(const char *start, bool qualified)
{
    const char *at = start;
    for (;; at++) {
        char c = *at;
        if (qualified && c == '/') {
            if (at[1] == '/')
                return NULL;
        } else if (!((c & 0x80) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
                     (at > start && c >= '0' && c <= '9'))) {
            return at > start ? at : NULL;
        }
    }
}

static bool is_qualified_name(const char *name, size_t length)
{
    if (length == 0 || name[0] == '/' || name[length - 1] == '/')
        return false;
    for (size_t i = 0; i < length; i++)
        if (name[i] == '.' || name[i] == ';' || name[i] == '[' || (name[i] == '/' && name[i + 1] == '/'))
            return false;
    return true;
}

static bool is_member_name(const struct classfile_parser *parser, const struct symbol *name, const char *forbidden)
{
    if (parser->file->major_version < 49)
        return skip_identifier(name->text, false) == name->text + name->length;
    return name->length > 0 && strcspn(name->text, forbidden) == name->length;
}

/* Returns what follows a field type, or NULL. Two faults have messages of their own, which then stay the first. */
static const char *skip_field_type(struct classfile_parser *parser, const char *type)
{
    size_t dimensions = 0;
    while (type[dimensions] == '[')
        dimensions++;
    if (dimensions > 255) {
        parser_refuse(parser, "Array type descriptor has more than 255 dimensions");
        return NULL;
    }
    type += dimensions;
    if (*type != 'L')
        return *type && strchr("IZJBCDFS", *type) ? type + 1 : NULL;
    type++;
    if (parser->file->major_version < 49) {
        const char *end = skip_identifier(type, true);
        return end && *end == ';' ? end + 1 : NULL;
    }
    const char *end = strchr(type, ';');
    if (end && !is_qualified_name(type, (size_t)(end - type))) {
        parser_refuse(parser, "Class name is empty or contains illegal character in descriptor");
        return NULL;
    }
    return end ? end + 1 : NULL;
}

bool legal_class_name(struct classfile_parser *parser, const struct symbol *name)
{
    if (!parser->strict)
        return true;
    const char *end = name->text + name->length;
    bool legal = name->text[0] == '['               ? skip_field_type(parser, name->text) == end
                 : parser->file->major_version < 49 ? skip_identifier(name->text, true) == end
                                                    : is_qualified_name(name->text, name->length);
    REQUIRE(parser, legal, "Illegal class name \"%s\"", name->text);
    return true;
}

/* Whether a check has still to be made. A failed check ends the parse, so it can be noted as passed at once. */
static bool is_due(struct classfile_parser *parser, uint16_t index, uint8_t check)
{
    if (!parser->strict || parser->legal_as[index] & check)
        return false;
    parser->legal_as[index] |= check;
    return true;
}

bool legal_field_name(struct classfile_parser *parser, uint16_t name)
{
    const struct symbol *text = parser_text(parser, name);
    if (!is_due(parser, name, AS_FIELD_NAME) || is_member_name(parser, text, ".;[/"))
        return true;
    return parser_refuse_plainly(parser, "Illegal field name \"%s\" in class %s", text->text, parser->name);
}

bool legal_method_name(struct classfile_parser *parser, uint16_t name)
{
    const struct symbol *text = parser_text(parser, name);
    if (!is_due(parser, name, AS_METHOD_NAME) || text == SYMBOL("<init>") || text == SYMBOL("<clinit>") ||
        is_member_name(parser, text, ".;[/<>"))
        return true;
    return parser_refuse_plainly(parser, "Illegal method name \"%s\" in class %s", text->text, parser->name);
}

bool parser_refuse_descriptor(struct classfile_parser *parser, const char *what, const struct symbol *name,
                              const struct symbol *descriptor)
{
    return parser_refuse_plainly(parser, "%s \"%s\" in class %s has illegal signature \"%s\"", what, name->text,
                                 parser->name, descriptor->text);
}

bool legal_field_descriptor(struct classfile_parser *parser, const struct symbol *name, uint16_t descriptor)
{
    const struct symbol *text = parser_text(parser, descriptor);
    return !is_due(parser, descriptor, AS_FIELD_DESCRIPTOR) ||
           skip_field_type(parser, text->text) == text->text + text->length ||
           parser_refuse_descriptor(parser, "Field", name, text);
}

static bool is_method_descriptor(struct classfile_parser *parser, const char *at, bool must_be_void)
{
    if (*at++ != '(')
        return false;
    while (at && *at != ')')
        at = skip_field_type(parser, at);
    if (!at || (at[1] != 'V' && must_be_void))
        return false;
    at = at[1] == 'V' ? at + 2 : skip_field_type(parser, at + 1);
    return at && !*at;
}

bool legal_method_descriptor(struct classfile_parser *parser, const struct symbol *name, uint16_t descriptor,
                             bool suits_name)
{
    const struct symbol *text = parser_text(parser, descriptor);
    bool special = suits_name && name->text[0] == '<';
    if (!parser->strict || (!special && !is_due(parser, descriptor, AS_METHOD_DESCRIPTOR)))
        return true;
    bool bad_initialiser =
        special && name == SYMBOL("<clinit>") && text != SYMBOL("()V") && parser->file->major_version >= 51;
    return (!bad_initialiser && is_method_descriptor(parser, text->text, special)) ||
           parser_refuse_descriptor(parser, "Method", name, text);
}

static bool has_all(uint16_t access, uint16_t flags)
{
    return (access & flags) == flags;
}

static bool has_two_visibilities(uint16_t access)
{
    return __builtin_popcount(access & VISIBILITY) > 1;
}

/* `flags` if the class file's version is from `first` to `last`, else none. */
static uint16_t in_versions(const struct classfile_parser *parser, uint16_t first, uint16_t last, uint16_t flags)
{
    return parser->file->major_version >= first && parser->file->major_version <= last ? flags : 0;
}

bool legal_class_access(struct classfile_parser *parser, uint16_t *access, uint16_t known)
{
    uint16_t flags = *access & (known | in_versions(parser, 53, UINT16_MAX, ACC_MODULE));
    if (flags & ACC_INTERFACE)
        flags |= in_versions(parser, 0, 49, ACC_ABSTRACT);
    *access = flags;
    if (flags & ACC_MODULE)
        return parser_refuse_as(parser, "java/lang/NoClassDefFoundError",
                                "%s is not a class because access_flag ACC_MODULE is set", parser->name);
    uint16_t forbidden = flags & ACC_INTERFACE ? ACC_SUPER | ACC_ENUM : ACC_ANNOTATION;
    bool illegal = has_all(flags, ACC_ABSTRACT | ACC_FINAL) || ((flags & ACC_INTERFACE) && !(flags & ACC_ABSTRACT)) ||
                   (flags & in_versions(parser, 49, UINT16_MAX, forbidden));
    return !parser->strict || !illegal ||
           parser_refuse_plainly(parser, "Illegal class modifiers in class %s: 0x%X", parser->name, flags);
}

bool legal_field_access(struct classfile_parser *parser, uint16_t access)
{
    bool illegal = has_two_visibilities(access) || has_all(access, ACC_FINAL | ACC_VOLATILE);
    if (parser->file->access & ACC_INTERFACE)
        illegal |= !has_all(access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) ||
                   (access & (ACC_TRANSIENT | in_versions(parser, 49, UINT16_MAX, ACC_ENUM)));
    return !parser->strict || !illegal ||
           parser_refuse_plainly(parser, "Illegal field modifiers in class %s: 0x%X", parser->name, access);
}

static bool is_illegal_method(const struct classfile_parser *parser, const struct symbol *name, uint16_t access)
{
    uint16_t version = parser->file->major_version;
    bool in_interface = parser->file->access & ACC_INTERFACE;
    if (in_interface && version < 49)
        return !has_all(access, ACC_PUBLIC | ACC_ABSTRACT) || (access & (ACC_STATIC | ACC_FINAL | ACC_NATIVE));

    uint16_t forbidden = 0;
    if (access & ACC_ABSTRACT)
        forbidden |= ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC | in_versions(parser, 49, 60, ACC_STRICT) |
                     in_versions(parser, 49, UINT16_MAX, ACC_SYNCHRONIZED);
    if (in_interface) {
        if (!(access & VISIBILITY) || (version < 52 && !(access & ACC_ABSTRACT)))
            return true;
        forbidden |= ACC_NATIVE | ACC_PROTECTED | ACC_FINAL | ACC_SYNCHRONIZED;
    } else if (name == SYMBOL("<init>")) {
        forbidden |= ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                     in_versions(parser, 49, UINT16_MAX, ACC_BRIDGE);
    }
    return has_two_visibilities(access) || (access & forbidden);
}

bool legal_method_access(struct classfile_parser *parser, const struct symbol *name, uint16_t access)
{
    return !parser->strict || !is_illegal_method(parser, name, access) ||
           parser_refuse_plainly(parser, "Method %s in class %s has illegal modifiers: 0x%X", name->text, parser->name,
                                 access);
}
