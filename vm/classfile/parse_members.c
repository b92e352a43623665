/* Parses fields, methods and record components, with their attributes. */
#include "vm/arena/pool.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/key_table.h"
#include "vm/classfile/parser.h"
#include "vm/classfile/source_names.h"

enum {
    COMMON_FLAGS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNTHETIC,
    FIELD_FLAGS = COMMON_FLAGS | ACC_VOLATILE | ACC_TRANSIENT | ACC_ENUM,
    METHOD_FLAGS = COMMON_FLAGS | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT,
    MAX_ARGUMENT_SLOTS = 255,
};

static bool take_signature(struct classfile_parser *parser, struct member_info *member)
{
    TRY(parser_need(parser, 2));
    uint16_t index = take_u2(parser);
    REQUIRE(parser, parser_has(parser, index, CONSTANT_UTF8), "Invalid Signature attribute at constant pool index %u",
            index);
    member->signature = parser_text(parser, index);
    return true;
}

/* `members` are `count` structures of `size` bytes, each of which starts with a member_info. */
static bool check_distinct(struct classfile_parser *parser, const char *what, const void *members, size_t size,
                           uint16_t count)
{
    if (!parser->strict || count < 2)
        return true;
    LOCAL_KEY_TABLE(seen);
    for (uint32_t i = 0; i < count; i++) {
        const struct member_info *member = (const void *)((const char *)members + i * size);
        if ((*key_table_at(&seen, key_of_symbols(member->name, member->descriptor)))++ == 0)
            continue;
        LOCAL_TEXT(dotted);
        source_append_class(&dotted, member->descriptor->text, member->descriptor->length);
        return parser_refuse(parser, "Duplicate %s name \"%s\" with signature \"%s\"", what, member->name->text,
                             text_chars(&dotted));
    }
    return true;
}

static bool take_constant_value(struct classfile_parser *parser, struct field_info *field, uint32_t length)
{
    REQUIRE(parser, !field->constant_value, "Duplicate ConstantValue attribute");
    REQUIRE(parser, length == 2, "Invalid ConstantValue field attribute length %u", length);
    TRY(parser_need(parser, 2));
    uint16_t index = field->constant_value = take_u2(parser);
    REQUIRE(parser, index > 0 && index < parser->file->constant_count,
            "Bad initial value index %u in ConstantValue attribute", index);
    char type = field->member.descriptor->text[0];
    REQUIRE(parser, type != '[', "Unable to set initial value %u", index);
    if (type == 'L') {
        REQUIRE(parser,
                field->member.descriptor == SYMBOL("Ljava/lang/String;") && parser_has(parser, index, CONSTANT_STRING),
                "Bad string initial value");
        return true;
    }
    enum constant_tag tag = type == 'J'   ? CONSTANT_LONG
                            : type == 'D' ? CONSTANT_DOUBLE
                            : type == 'F' ? CONSTANT_FLOAT
                                          : CONSTANT_INTEGER;
    REQUIRE(parser, parser_has(parser, index, tag), "Inconsistent constant value type");
    return true;
}

static bool take_field_attribute(struct classfile_parser *parser, struct attribute_reader *reader,
                                 struct field_info *field)
{
    struct member_info *member = &field->member;
    switch (reader->kind) {
    case ATTRIBUTE_ConstantValue:
        return member->access & ACC_STATIC ? take_constant_value(parser, field, reader->length)
                                           : parser_skip(parser, reader->length);
    case ATTRIBUTE_Synthetic:
    case ATTRIBUTE_Deprecated:
        return attributes_take_flag(parser, reader, "field", &member->access);
    case ATTRIBUTE_Signature:
        TRY(attributes_once(parser, reader));
        REQUIRE(parser, reader->length == 2, "Wrong size %u for field's Signature attribute", reader->length);
        return take_signature(parser, member);
    default:
        return attributes_take_other(parser, reader, &member->annotations, &member->type_annotations);
    }
}

/* The name and the descriptor of a field or a record component; the two texts say which in a message. */
static bool take_typed_name(struct classfile_parser *parser, struct member_info *member, const char *name_role,
                            const char *descriptor_role)
{
    uint16_t name = take_u2(parser), descriptor = take_u2(parser);
    REQUIRE(parser, parser_has(parser, name, CONSTANT_UTF8), "Invalid constant pool index %u for %s", name, name_role);
    member->name = parser_text(parser, name);
    TRY(legal_field_name(parser, name));
    REQUIRE(parser, parser_has(parser, descriptor, CONSTANT_UTF8), "Invalid constant pool index %u for %s", descriptor,
            descriptor_role);
    member->descriptor = parser_text(parser, descriptor);
    return legal_field_descriptor(parser, member->name, descriptor);
}

static bool parse_field(struct classfile_parser *parser, struct field_info *field)
{
    struct member_info *member = &field->member;
    TRY(parser_need(parser, 8));
    member->access = take_u2(parser) & FIELD_FLAGS;
    TRY(legal_field_access(parser, member->access));
    TRY(take_typed_name(parser, member, "field name", "field signature"));
    struct attribute_reader reader = {.bad_name = "Invalid field attribute", .owner = " for field"};
    for (uint16_t count = take_u2(parser); count > 0; count--)
        TRY(attributes_next(parser, &reader) && take_field_attribute(parser, &reader, field));
    member->marks = attributes_marks(parser, member->annotations) & MARK_CONTENDED;
    return true;
}

bool parse_fields(struct classfile_parser *parser)
{
    struct classfile *file = parser->file;
    TRY(parser_need(parser, 2));
    file->field_count = take_u2(parser);
    file->fields = meta_allocate(file->field_count * sizeof *file->fields);
    for (uint32_t i = 0; i < file->field_count; i++)
        TRY(parse_field(parser, &file->fields[i]));
    return check_distinct(parser, "field", file->fields, sizeof *file->fields, file->field_count);
}

static bool take_exceptions(struct classfile_parser *parser, struct method_info *method, uint32_t length)
{
    method->exceptions = (struct attribute){parser->at, length};
    TRY(parser_need(parser, 2));
    uint32_t count = take_u2(parser);
    TRY(parser_need(parser, 2UL * count));
    for (uint32_t i = 0; i < count; i++) {
        uint16_t index = take_u2(parser);
        REQUIRE(parser, parser_has(parser, index, CONSTANT_CLASS), "Exception name has bad type at constant pool %u",
                index);
    }
    REQUIRE(parser, length == 2 + 2 * count, "Exceptions attribute has wrong length");
    return true;
}

static bool take_method_attribute(struct classfile_parser *parser, struct attribute_reader *reader,
                                  struct method_info *method)
{
    struct member_info *member = &method->member;
    switch (reader->kind) {
    case ATTRIBUTE_Code:
        REQUIRE(parser, !(member->access & (ACC_NATIVE | ACC_ABSTRACT)),
                "Code attribute in native or abstract methods");
        return attributes_once(parser, reader) && parse_code(parser, method, reader->length);
    case ATTRIBUTE_Exceptions:
        return attributes_once(parser, reader) && take_exceptions(parser, method, reader->length);
    case ATTRIBUTE_MethodParameters:
        TRY(attributes_once(parser, reader) && parser_need(parser, 1));
        if (reader->length != *parser->at * 4U + 1)
            return parser_refuse_plainly(parser, "Invalid MethodParameters method attribute length %u in class file",
                                         reader->length);
        method->parameters = (struct attribute){parser->at, reader->length};
        return parser_skip(parser, reader->length);
    case ATTRIBUTE_Synthetic:
    case ATTRIBUTE_Deprecated:
        return attributes_take_flag(parser, reader, "method", &member->access);
    case ATTRIBUTE_Signature:
        TRY(attributes_once(parser, reader));
        REQUIRE(parser, reader->length == 2, "Invalid Signature attribute length %u", reader->length);
        return take_signature(parser, member);
    case ATTRIBUTE_RuntimeVisibleParameterAnnotations:
        return attributes_keep(parser, reader, &method->parameter_annotations);
    case ATTRIBUTE_RuntimeInvisibleParameterAnnotations:
        return attributes_keep(parser, reader, NULL);
    case ATTRIBUTE_AnnotationDefault:
        return attributes_keep(parser, reader, &method->annotation_default);
    default:
        return attributes_take_other(parser, reader, &member->annotations, &member->type_annotations);
    }
}

static bool take_method_header(struct classfile_parser *parser, struct member_info *member)
{
    uint16_t version = parser->file->major_version;
    uint16_t access = take_u2(parser), name = take_u2(parser), descriptor = take_u2(parser);
    REQUIRE(parser, parser_has(parser, name, CONSTANT_UTF8), "Illegal constant pool index %u for method name", name);
    member->name = parser_text(parser, name);
    TRY(legal_method_name(parser, name));
    REQUIRE(parser, parser_has(parser, descriptor, CONSTANT_UTF8),
            "Illegal constant pool index %u for method signature", descriptor);
    member->descriptor = parser_text(parser, descriptor);

    if (member->name == SYMBOL("<clinit>")) {
        REQUIRE(parser, version < 51 || (access & ACC_STATIC), "Method <clinit> is not static");
        access = ACC_STATIC | (version >= 51 && version <= 60 ? access & ACC_STRICT : 0);
    } else {
        TRY(legal_method_access(parser, member->name, access));
    }
    member->access = access & METHOD_FLAGS;
    if (member->name == SYMBOL("<init>") && (parser->file->access & ACC_INTERFACE))
        return parser_refuse_plainly(parser, "Interface cannot have a method named <init>, class file %s",
                                     parser->name);
    TRY(legal_method_descriptor(parser, member->name, descriptor, true));
    REQUIRE(parser,
            !parser->strict ||
                descriptor_parameter_slots(member->descriptor->text) + !(access & ACC_STATIC) <= MAX_ARGUMENT_SLOTS,
            "Too many arguments in method signature");
    return true;
}

static bool parse_method(struct classfile_parser *parser, struct method_info *method)
{
    struct member_info *member = &method->member;
    TRY(parser_need(parser, 8) && take_method_header(parser, member));
    struct attribute_reader reader = {.bad_name = "Invalid method attribute name", .owner = " for method"};
    for (uint16_t count = take_u2(parser); count > 0; count--)
        TRY(attributes_next(parser, &reader) && take_method_attribute(parser, &reader, method));
    REQUIRE(parser, method->code || (member->access & (ACC_NATIVE | ACC_ABSTRACT)),
            "Absent Code attribute in method that is not native or abstract");
    member->marks = attributes_marks(parser, member->annotations) & ~MARK_CONTENDED;
    return !parser->strict || !method->code || parse_compare_local_tables(parser, method);
}

bool parse_methods(struct classfile_parser *parser)
{
    struct classfile *file = parser->file;
    TRY(parser_need(parser, 2));
    file->method_count = take_u2(parser);
    file->methods = meta_allocate(file->method_count * sizeof *file->methods);
    for (uint32_t i = 0; i < file->method_count; i++)
        TRY(parse_method(parser, &file->methods[i]));
    return check_distinct(parser, "method", file->methods, sizeof *file->methods, file->method_count);
}

static bool parse_component(struct classfile_parser *parser, struct member_info *member)
{
    TRY(parser_need(parser, 6));
    TRY(take_typed_name(parser, member, "name in Record attribute", "descriptor in Record attribute"));
    struct attribute_reader reader = {.bad_name = "Invalid Record attribute name", .owner = " for Record component"};
    for (uint16_t count = take_u2(parser); count > 0; count--) {
        TRY(attributes_next(parser, &reader));
        if (reader.kind != ATTRIBUTE_Signature) {
            TRY(attributes_take_other(parser, &reader, &member->annotations, &member->type_annotations));
            continue;
        }
        TRY(attributes_once(parser, &reader));
        REQUIRE(parser, reader.length == 2, "Invalid Signature attribute length %u in Record component", reader.length);
        TRY(take_signature(parser, member));
    }
    return true;
}

bool parse_record_components(struct classfile_parser *parser, struct attribute record)
{
    struct classfile *file = parser->file;
    parser->at = record.bytes;
    TRY(parser_need(parser, 2));
    file->is_record = true;
    file->component_count = take_u2(parser);
    file->components = meta_allocate(file->component_count * sizeof *file->components);
    for (uint32_t i = 0; i < file->component_count; i++)
        TRY(parse_component(parser, &file->components[i]));
    REQUIRE(parser, parser->at == record.bytes + record.length, "Record attribute has wrong length");
    return true;
}
