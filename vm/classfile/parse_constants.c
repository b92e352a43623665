/* Parses the constant pool in three passes: the entries, what they point at, and the texts that they reach. */
#include "vm/arena/pool.h"
#include "vm/classfile/parser.h"

enum { CONSTANT_MODULE = 19, CONSTANT_PACKAGE = 20 };

enum reference_kind {
    GET_FIELD = 1,
    PUT_STATIC = 4,
    INVOKE_VIRTUAL,
    INVOKE_STATIC,
    INVOKE_SPECIAL,
    NEW_INVOKE_SPECIAL,
    INVOKE_INTERFACE,
};

/* By tag: the bytes that follow it, and the first class file version that has it. */
static const struct {
    uint8_t size, since;
} entry_table[] = {
    [CONSTANT_UTF8] = {2, 45},           [CONSTANT_INTEGER] = {4, 45},
    [CONSTANT_FLOAT] = {4, 45},          [CONSTANT_LONG] = {8, 45},
    [CONSTANT_DOUBLE] = {8, 45},         [CONSTANT_CLASS] = {2, 45},
    [CONSTANT_STRING] = {2, 45},         [CONSTANT_FIELD] = {4, 45},
    [CONSTANT_METHOD] = {4, 45},         [CONSTANT_INTERFACE_METHOD] = {4, 45},
    [CONSTANT_NAME_AND_TYPE] = {4, 45},  [CONSTANT_METHOD_HANDLE] = {3, 51},
    [CONSTANT_METHOD_TYPE] = {2, 51},    [CONSTANT_DYNAMIC] = {4, 55},
    [CONSTANT_INVOKE_DYNAMIC] = {4, 51}, [CONSTANT_MODULE] = {2, 53},
    [CONSTANT_PACKAGE] = {2, 53},
};

static bool read_text(struct classfile_parser *parser, union constant *constant)
{
    uint16_t length = take_u2(parser);
    TRY(parser_need(parser, length + 1U) && legal_utf8(parser, parser->at, length));
    constant->utf8 = symbol_intern((const char *)parser->at, length);
    parser->at += length;
    return true;
}

/* Each entry also makes sure of the byte after it, which is the next one's tag. */
static bool read_entries(struct classfile_parser *parser)
{
    struct classfile *file = parser->file;
    for (uint32_t index = 1; index < file->constant_count; index++) {
        uint8_t tag = *parser->at++;
        REQUIRE(parser,
                tag < COUNT_OF(entry_table) && entry_table[tag].size &&
                    (tag < CONSTANT_MODULE || file->major_version >= entry_table[tag].since),
                "Unknown constant tag %u", tag);
        REQUIRE(parser, file->major_version >= entry_table[tag].since,
                "Class file version does not support constant tag %u", tag);
        REQUIRE(parser, entry_table[tag].size < 8 || index + 1 < file->constant_count, "Invalid constant pool entry %u",
                index);
        TRY(parser_need(parser, entry_table[tag].size + 1U));
        file->tags[index] = tag;
        union constant *constant = &file->constants[index];
        switch (tag) {
        case CONSTANT_UTF8:
            TRY(read_text(parser, constant));
            break;
        case CONSTANT_INTEGER:
        case CONSTANT_FLOAT:
            constant->bits = take_u4(parser);
            break;
        case CONSTANT_LONG:
        case CONSTANT_DOUBLE:
            constant->bits = (uint64_t)take_u4(parser) << 32;
            constant->bits |= take_u4(parser);
            index++;
            break;
        case CONSTANT_METHOD_HANDLE:
            constant->first = *parser->at++;
            constant->second = take_u2(parser);
            break;
        default:
            constant->first = take_u2(parser);
            if (entry_table[tag].size == 4)
                constant->second = take_u2(parser);
            if (tag >= CONSTANT_MODULE && !parser->module_tag)
                parser->module_tag = tag;
        }
    }
    return true;
}

static bool points_at(struct classfile_parser *parser, uint16_t index, enum constant_tag tag)
{
    REQUIRE(parser, parser_has(parser, index, tag), "Invalid constant pool index %u", index);
    return true;
}

static bool check_handle_target(struct classfile_parser *parser, uint32_t index, union constant handle)
{
    uint16_t target = handle.second;
    REQUIRE(parser, target > 0 && target < parser->file->constant_count, "Invalid constant pool index %u", target);
    REQUIRE(parser, handle.first >= GET_FIELD && handle.first <= INVOKE_INTERFACE,
            "Bad method handle kind at constant pool index %u", index);
    uint8_t tag = parser->file->tags[target];
    const char *expected = NULL;
    if (handle.first <= PUT_STATIC) {
        expected = tag == CONSTANT_FIELD ? NULL : "a field";
    } else if (handle.first == INVOKE_INTERFACE) {
        expected = tag == CONSTANT_INTERFACE_METHOD ? NULL : "an interface method";
    } else if (tag != CONSTANT_METHOD) {
        bool takes_either = handle.first == INVOKE_STATIC || handle.first == INVOKE_SPECIAL;
        if (!takes_either || tag != CONSTANT_INTERFACE_METHOD || parser->file->major_version < 52)
            expected = "a method";
    }
    return !expected || parser_refuse_plainly(parser, "Invalid constant pool index %u in class file %s (not %s)",
                                              target, parser->name, expected);
}

static bool check_references(struct classfile_parser *parser, uint32_t index)
{
    union constant constant = parser->file->constants[index];
    switch (parser->file->tags[index]) {
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
        return points_at(parser, constant.first, CONSTANT_CLASS) &&
               points_at(parser, constant.second, CONSTANT_NAME_AND_TYPE);
    case CONSTANT_NAME_AND_TYPE:
        return points_at(parser, constant.first, CONSTANT_UTF8) && points_at(parser, constant.second, CONSTANT_UTF8);
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
        return points_at(parser, constant.first, CONSTANT_UTF8);
    case CONSTANT_METHOD_HANDLE:
        return check_handle_target(parser, index, constant);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        if (constant.first >= parser->bootstraps_named)
            parser->bootstraps_named = constant.first + 1U;
        return points_at(parser, constant.second, CONSTANT_NAME_AND_TYPE);
    default:
        return true;
    }
}

static bool check_name_and_type(struct classfile_parser *parser, union constant pair)
{
    const struct symbol *name = parser_text(parser, pair.first), *descriptor = parser_text(parser, pair.second);
    if (descriptor->length == 0 || name->length == 0)
        return parser_refuse_plainly(parser, "Illegal zero length constant pool entry at %d in class %s",
                                     descriptor->length == 0 ? pair.second : pair.first, parser->name);
    if (descriptor->text[0] == '(')
        return legal_method_name(parser, pair.first) &&
               legal_method_descriptor(parser, name, pair.second, parser->jdk < 21);
    return legal_field_name(parser, pair.first) && legal_field_descriptor(parser, name, pair.second);
}

static bool check_member(struct classfile_parser *parser, uint16_t index)
{
    const struct classfile *file = parser->file;
    const struct symbol *name = constant_member_name(file, index),
                        *descriptor = constant_member_descriptor(file, index);
    uint8_t tag = file->tags[index];
    bool is_method = tag != CONSTANT_FIELD && tag != CONSTANT_DYNAMIC;
    if (is_method != (descriptor->text[0] == '(')) {
        const char *what = is_method ? "Method" : tag == CONSTANT_FIELD ? "Field" : "CONSTANT_Dynamic";
        return parser_refuse_descriptor(parser, what, name, descriptor);
    }
    REQUIRE(parser, tag != CONSTANT_METHOD || name->text[0] != '<' || name == SYMBOL("<init>"),
            "Bad method name at constant pool index %u", file->constants[file->constants[index].second].first);
    return tag != CONSTANT_METHOD ||
           legal_method_descriptor(parser, name, file->constants[file->constants[index].second].second, true);
}

static bool check_handle_name(struct classfile_parser *parser, union constant handle)
{
    if (handle.first < INVOKE_VIRTUAL || handle.first > NEW_INVOKE_SPECIAL)
        return true;
    uint16_t name = parser->file->constants[parser->file->constants[handle.second].second].first;
    bool constructs = handle.first == NEW_INVOKE_SPECIAL;
    REQUIRE(parser, constructs == (parser_text(parser, name) == SYMBOL("<init>")),
            "Bad %s name at constant pool index %u", constructs ? "constructor" : "method", name);
    return true;
}

static bool check_texts(struct classfile_parser *parser, uint16_t index)
{
    union constant constant = parser->file->constants[index];
    switch (parser->file->tags[index]) {
    case CONSTANT_CLASS:
        return legal_class_name(parser, parser_text(parser, constant.first));
    case CONSTANT_NAME_AND_TYPE:
        return check_name_and_type(parser, constant);
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return check_member(parser, index);
    case CONSTANT_METHOD_HANDLE:
        return check_handle_name(parser, constant);
    case CONSTANT_METHOD_TYPE:
        return legal_method_descriptor(parser, SYMBOL("type"), constant.first, false);
    default:
        return true;
    }
}

bool parse_constants(struct classfile_parser *parser)
{
    struct classfile *file = parser->file;
    TRY(parser_need(parser, 3));
    uint16_t count = take_u2(parser);
    REQUIRE(parser, count >= 1, "Illegal constant pool size %u", count);
    file->constant_count = count;
    file->tags = meta_allocate(count);
    file->constants = meta_allocate(count * sizeof *file->constants);
    if (parser->strict)
        parser->legal_as = meta_allocate(count);
    TRY(read_entries(parser));
    if (parser->module_tag)
        return true; /* The class's access flags decide which error this is. */
    for (uint32_t index = 1; index < count; index++)
        TRY(check_references(parser, index));
    for (uint32_t index = 1; parser->strict && index < count; index++)
        TRY(check_texts(parser, (uint16_t)index));
    return true;
}
