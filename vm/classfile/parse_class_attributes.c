/* Parses the attributes of the class itself. */
#include "vm/arena/pool.h"
#include "vm/classfile/key_table.h"
#include "vm/classfile/parser.h"

enum {
    INNER_CLASS_FLAGS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE |
                        ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM,
    LOADABLE_TAGS = 1 << CONSTANT_INTEGER | 1 << CONSTANT_FLOAT | 1 << CONSTANT_LONG | 1 << CONSTANT_DOUBLE |
                    1 << CONSTANT_CLASS | 1 << CONSTANT_STRING | 1 << CONSTANT_METHOD_HANDLE |
                    1 << CONSTANT_METHOD_TYPE | 1 << CONSTANT_DYNAMIC,
};

static bool take_bootstrap(struct classfile_parser *parser, struct bootstrap_info *bootstrap, const uint8_t *end)
{
    TRY(parser_need(parser, 4));
    bootstrap->method_handle = take_u2(parser);
    bootstrap->argument_count = take_u2(parser);
    bootstrap->arguments = parser->at;
    REQUIRE(parser, parser_has(parser, bootstrap->method_handle, CONSTANT_METHOD_HANDLE),
            "bootstrap_method_index %u has bad constant type", bootstrap->method_handle);
    REQUIRE(parser, end - parser->at >= 2L * bootstrap->argument_count,
            "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    for (uint32_t i = 0; i < bootstrap->argument_count; i++) {
        uint16_t index = take_u2(parser);
        REQUIRE(parser, LOADABLE_TAGS & 1 << constant_tag_at(parser->file, index),
                "argument_index %u has bad constant type", index);
    }
    return true;
}

static bool take_bootstraps(struct classfile_parser *parser, uint32_t length)
{
    struct classfile *file = parser->file;
    REQUIRE(parser, length >= 2, "Invalid BootstrapMethods attribute length %u", length);
    TRY(parser_need(parser, length));
    const uint8_t *end = parser->at + length;
    file->bootstrap_count = take_u2(parser);
    REQUIRE(parser, parser->bootstraps_named <= file->bootstrap_count, "Short length on BootstrapMethods");
    file->bootstraps = meta_allocate(file->bootstrap_count * sizeof *file->bootstraps);
    for (uint32_t i = 0; i < file->bootstrap_count; i++)
        TRY(take_bootstrap(parser, &file->bootstraps[i], end));
    REQUIRE(parser, parser->at == end, "Bad length on BootstrapMethods");
    return true;
}

static bool take_enclosing_method(struct classfile_parser *parser, uint32_t length)
{
    REQUIRE(parser, length == 4, "Wrong EnclosingMethod attribute length %u", length);
    TRY(parser_need(parser, 4));
    parser->file->enclosing_method = (struct attribute){parser->at, length};
    uint16_t class = take_u2(parser), method = take_u2(parser);
    REQUIRE(parser, class, "Invalid class index in EnclosingMethod attribute");
    REQUIRE(parser, parser_has(parser, class, CONSTANT_CLASS),
            "Invalid or out-of-bounds class index in EnclosingMethod attribute");
    REQUIRE(parser, !method || parser_has(parser, method, CONSTANT_NAME_AND_TYPE),
            "Invalid or out-of-bounds method index in EnclosingMethod attribute");
    return true;
}

static bool take_index(struct classfile_parser *parser, uint16_t *index)
{
    TRY(parser_need(parser, 2));
    *index = take_u2(parser);
    return true;
}

static bool take_class_attribute(struct classfile_parser *parser, struct attribute_reader *reader,
                                 struct attribute *record)
{
    struct classfile *file = parser->file;
    uint16_t index = 0;
    switch (reader->kind) {
    case ATTRIBUTE_SourceFile:
        REQUIRE(parser, reader->length == 2, "Wrong SourceFile attribute length");
        TRY(attributes_once(parser, reader) && take_index(parser, &index));
        REQUIRE(parser, parser_has(parser, index, CONSTANT_UTF8),
                "Invalid SourceFile attribute at constant pool index %u", index);
        file->source_file = parser_text(parser, index);
        return true;
    case ATTRIBUTE_Signature:
        TRY(attributes_once(parser, reader));
        REQUIRE(parser, reader->length == 2, "Wrong Signature attribute length %u", reader->length);
        TRY(take_index(parser, &index));
        REQUIRE(parser, parser_has(parser, index, CONSTANT_UTF8),
                "Invalid constant pool index %u in Signature attribute", index);
        file->signature = parser_text(parser, index);
        return true;
    case ATTRIBUTE_NestHost:
        TRY(attributes_once(parser, reader));
        REQUIRE(parser, !file->nest_members.bytes, "Conflicting NestMembers and NestHost attributes");
        REQUIRE(parser, reader->length == 2, "Wrong NestHost attribute length");
        TRY(take_index(parser, &file->nest_host));
        REQUIRE(parser, parser_has(parser, file->nest_host, CONSTANT_CLASS),
                "Nest-host class_info_index %u has bad constant type", file->nest_host);
        return true;
    case ATTRIBUTE_NestMembers:
        REQUIRE(parser, !file->nest_host, "Conflicting NestHost and NestMembers attributes");
        return attributes_keep(parser, reader, &file->nest_members);
    case ATTRIBUTE_PermittedSubclasses:
        if (file->access & ACC_FINAL)
            return parser_refuse_plainly(parser, "PermittedSubclasses attribute in final class file %s", parser->name);
        return attributes_keep(parser, reader, &file->permitted_subclasses);
    case ATTRIBUTE_SourceDebugExtension:
        return attributes_keep(parser, reader, &file->source_debug_extension);
    case ATTRIBUTE_InnerClasses:
        return attributes_keep(parser, reader, &file->inner_classes);
    case ATTRIBUTE_Record:
        return attributes_keep(parser, reader, record);
    case ATTRIBUTE_Synthetic:
    case ATTRIBUTE_Deprecated:
        return attributes_take_flag(parser, reader, "classfile", &file->access);
    case ATTRIBUTE_EnclosingMethod:
        return attributes_once(parser, reader) && take_enclosing_method(parser, reader->length);
    case ATTRIBUTE_BootstrapMethods:
        return attributes_once(parser, reader) && take_bootstraps(parser, reader->length);
    default:
        return attributes_take_other(parser, reader, &file->annotations, &file->type_annotations);
    }
}

static bool take_inner_class(struct classfile_parser *parser)
{
    uint16_t inner = take_u2(parser), outer = take_u2(parser), name = take_u2(parser), access = take_u2(parser);
    REQUIRE(parser, parser_has(parser, inner, CONSTANT_CLASS), "inner_class_info_index %u has bad constant type",
            inner);
    REQUIRE(parser, !outer || parser_has(parser, outer, CONSTANT_CLASS),
            "outer_class_info_index %u has bad constant type", outer);
    REQUIRE(parser, !outer || constant_text(parser->file, outer)->text[0] != '[', "Outer class is an array class");
    REQUIRE(parser, !name || parser_has(parser, name, CONSTANT_UTF8), "inner_name_index %u has bad constant type",
            name);
    REQUIRE(parser, !parser->strict || inner != outer, "Class is both outer and inner class");
    return legal_class_access(parser, &access, INNER_CLASS_FLAGS);
}

/* The index of the first entry of InnerClasses from which the outer classes go round in a circle, or `count`. */
static uint32_t first_circular_entry(const struct classfile *file, const uint8_t *entries, uint32_t count)
{
    LOCAL_KEY_TABLE(outer_of);   /* by name: the constant of the outer class */
    LOCAL_KEY_TABLE(reached_by); /* by name: one more than the first entry whose walk came there */
    for (size_t i = count; i-- > 0;)
        *key_table_at(&outer_of, narrow_pointer(constant_text(file, read_u2(entries + 8 * i)))) =
            read_u2(entries + 8 * i + 2);
    for (uint32_t i = 0; i < count; i++) {
        for (uint16_t outer = read_u2(entries + 8UL * i + 2); outer;) {
            uint64_t name = narrow_pointer(constant_text(file, outer));
            uint32_t *reached = key_table_at(&reached_by, name);
            if (*reached == i + 1)
                return i;
            if (*reached)
                break;
            *reached = i + 1;
            outer = (uint16_t)*key_table_at(&outer_of, name);
        }
    }
    return count;
}

/* An entry that is there twice is an error. A table that only contradicts itself is ignored. */
static bool check_inner_consistency(struct classfile_parser *parser, const uint8_t *entries, uint32_t count)
{
    uint32_t fault = first_circular_entry(parser->file, entries, count);
    bool identical = false;
    LOCAL_KEY_TABLE(first_of); /* by inner class constant: one more than its first entry */
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *entry = entries + 8UL * i;
        uint32_t *first = key_table_at(&first_of, read_u2(entry));
        if (!*first) {
            *first = i + 1;
        } else if (*first - 1 < fault) {
            fault = *first - 1;
            const uint8_t *other = entries + 8UL * fault;
            identical = read_u4(entry + 2) == read_u4(other + 2) &&
                        !((read_u2(entry + 6) ^ read_u2(other + 6)) & INNER_CLASS_FLAGS);
        }
    }
    REQUIRE(parser, !identical || parser->file->major_version < 49, "Duplicate entry in InnerClasses attribute");
    if (fault < count)
        parser->file->inner_classes = (struct attribute){0};
    return true;
}

static bool check_inner_classes(struct classfile_parser *parser, struct attribute *table)
{
    uint32_t declared_length = table->length;
    uint16_t count = 0;
    parser->at = table->bytes;
    TRY(take_index(parser, &count) && parser_need(parser, 8UL * count));
    for (uint32_t i = 0; i < count; i++)
        TRY(take_inner_class(parser));
    uint32_t length = table->length = 2 + 8U * count;
    TRY(!parser->strict || check_inner_consistency(parser, table->bytes + 2, count));
    REQUIRE(parser, declared_length == length || parser->file->major_version < 49,
            "Wrong InnerClasses attribute length");
    return true;
}

static bool check_class_list(struct classfile_parser *parser, struct attribute list, const char *attribute,
                             const char *element)
{
    uint16_t count = 0;
    parser->at = list.bytes;
    TRY(take_index(parser, &count) && parser_need(parser, 2UL * count));
    for (uint32_t i = 0; i < count; i++) {
        uint16_t index = take_u2(parser);
        REQUIRE(parser, parser_has(parser, index, CONSTANT_CLASS), "%s class_info_index %u has bad constant type",
                element, index);
    }
    REQUIRE(parser, list.length == 2 + 2U * count, "Wrong %s attribute length", attribute);
    return true;
}

bool parse_class_attributes(struct classfile_parser *parser)
{
    struct classfile *file = parser->file;
    struct attribute record = {0};
    struct attribute_reader reader = {.bad_name = "Attribute name has bad constant pool", .owner = ""};
    TRY(parser_need(parser, 2));
    for (uint16_t count = take_u2(parser); count > 0; count--)
        TRY(attributes_next(parser, &reader) && take_class_attribute(parser, &reader, &record));
    file->marks = attributes_marks(parser, file->annotations) & MARK_CONTENDED;

    const uint8_t *end = parser->at;
    TRY(!file->inner_classes.bytes || check_inner_classes(parser, &file->inner_classes));
    TRY(!file->nest_members.bytes || check_class_list(parser, file->nest_members, "NestMembers", "Nest member"));
    TRY(!record.bytes || parse_record_components(parser, record));
    TRY(!file->permitted_subclasses.bytes ||
        check_class_list(parser, file->permitted_subclasses, "PermittedSubclasses", "Permitted subclass"));
    parser->at = end;
    REQUIRE(parser, !parser->bootstraps_named || file->bootstraps, "Missing BootstrapMethods attribute");
    return true;
}
