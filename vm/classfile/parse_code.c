/* Parses a Code attribute, and reads the tables inside it. */
#include "vm/arena/pool.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/key_table.h"
#include "vm/classfile/parser.h"

enum { LOCAL_ENTRY_BYTES = 10 };

static bool take_handlers(struct classfile_parser *parser, struct method_info *method)
{
    TRY(parser_need(parser, 2));
    method->handler_count = take_u2(parser);
    if (method->handler_count == 0)
        return true;
    TRY(parser_need(parser, 8UL * method->handler_count));
    method->handlers = meta_allocate(method->handler_count * sizeof *method->handlers);
    for (uint32_t i = 0; i < method->handler_count; i++) {
        struct handler_info *handler = &method->handlers[i];
        handler->start = take_u2(parser);
        handler->end = take_u2(parser);
        handler->handler = take_u2(parser);
        handler->catch_type = take_u2(parser);
        REQUIRE(parser, handler->start < handler->end && handler->end <= method->code_length,
                "Illegal exception table range");
        REQUIRE(parser, handler->handler < method->code_length, "Illegal exception table handler");
        REQUIRE(parser, !handler->catch_type || parser_has(parser, handler->catch_type, CONSTANT_CLASS),
                "Catch type in exception table has bad constant type");
    }
    return true;
}

static bool take_line_numbers(struct classfile_parser *parser, const struct method_info *method, uint32_t length)
{
    TRY(parser_need(parser, 2));
    uint32_t count = take_u2(parser);
    REQUIRE(parser, length == 2 + 4 * count, "LineNumberTable attribute has wrong length");
    const uint8_t *entries = parser->at;
    TRY(parser_skip(parser, 4UL * count));
    for (size_t i = 0; parser->strict && i < count; i++)
        REQUIRE(parser, read_u2(entries + 4 * i) < method->code_length, "Invalid pc in LineNumberTable");
    return true;
}

static bool take_local(struct classfile_parser *parser, const struct method_info *method, const char *table,
                       bool generic)
{
    uint16_t start = take_u2(parser), length = take_u2(parser), name = take_u2(parser), type = take_u2(parser);
    uint16_t slot = take_u2(parser);
    REQUIRE(parser, start < method->code_length, "Invalid start_pc %u in %s", start, table);
    REQUIRE(parser, (uint32_t)start + length <= method->code_length, "Invalid length %u in %s", length, table);
    REQUIRE(parser, parser_has(parser, name, CONSTANT_UTF8), "Name index %u in %s has bad constant type", name, table);
    REQUIRE(parser, parser_has(parser, type, CONSTANT_UTF8), "Signature index %u in %s has bad constant type", type,
            table);
    TRY(legal_field_name(parser, name));
    TRY(generic || legal_field_descriptor(parser, parser_text(parser, name), type));
    uint32_t slots = generic ? 1 : descriptor_slots(parser_text(parser, type)->text[0]);
    REQUIRE(parser, slot + slots <= method->max_locals, "Invalid index %u in %s", slot, table);
    return true;
}

static bool take_locals(struct classfile_parser *parser, const struct method_info *method, uint32_t length,
                        bool generic)
{
    const char *table = generic ? "LocalVariableTypeTable" : "LocalVariableTable";
    TRY(parser_need(parser, 2));
    uint32_t count = take_u2(parser);
    REQUIRE(parser, length == 2 + LOCAL_ENTRY_BYTES * count, "%s has wrong length", table);
    if (!parser->strict)
        return parser_skip(parser, length - 2);
    TRY(parser_need(parser, length - 2));
    for (; count > 0; count--)
        TRY(take_local(parser, method, table, generic));
    return true;
}

static bool take_code_attribute(struct classfile_parser *parser, struct attribute_reader *reader,
                                struct method_info *method)
{
    switch (reader->kind) {
    case ATTRIBUTE_LineNumberTable:
        return take_line_numbers(parser, method, reader->length);
    case ATTRIBUTE_LocalVariableTable:
    case ATTRIBUTE_LocalVariableTypeTable:
        return take_locals(parser, method, reader->length, reader->kind == ATTRIBUTE_LocalVariableTypeTable);
    case ATTRIBUTE_StackMapTable:
        return attributes_keep(parser, reader, &method->stack_map);
    default:
        return parser_skip(parser, reader->length);
    }
}

bool parse_code(struct classfile_parser *parser, struct method_info *method, uint32_t length)
{
    const uint8_t *start = parser->at;
    TRY(parser_need(parser, 8));
    method->max_stack = take_u2(parser);
    method->max_locals = take_u2(parser);
    method->code_length = take_u4(parser);
    REQUIRE(parser,
            !parser->strict ||
                descriptor_parameter_slots(method->member.descriptor->text) + !(method->member.access & ACC_STATIC) <=
                    method->max_locals,
            "Arguments can't fit into locals");
    REQUIRE(parser, method->code_length > 0 && method->code_length <= UINT16_MAX, "Invalid method Code length %u",
            method->code_length);
    method->code = parser->at;
    TRY(parser_skip(parser, method->code_length) && take_handlers(parser, method) && parser_need(parser, 2));

    const uint8_t *attributes = parser->at;
    struct attribute_reader reader = {.bad_name = "Invalid code attribute name", .owner = ""};
    for (uint16_t count = take_u2(parser); count > 0; count--)
        TRY(attributes_next(parser, &reader) && take_code_attribute(parser, &reader, method));
    method->code_attributes = (struct attribute){attributes, (uint32_t)(parser->at - attributes)};
    REQUIRE(parser, (size_t)(parser->at - start) == length, "Code segment has wrong length");
    return true;
}

struct code_table code_table_open(const struct classfile *file, const struct method_info *method,
                                  const struct symbol *name)
{
    const struct attribute *all = &method->code_attributes;
    if (!all->bytes)
        return (struct code_table){0};
    return (struct code_table){.file = file,
                               .name = name,
                               .entry_size = name == SYMBOL("LineNumberTable") ? 4 : LOCAL_ENTRY_BYTES,
                               .at = all->bytes + 2,
                               .table_end = all->bytes + 2,
                               .end = all->bytes + all->length};
}

const uint8_t *code_table_next(struct code_table *table)
{
    while (table->at == table->table_end) {
        if (table->at == table->end)
            return NULL;
        const uint8_t *header = table->at;
        table->table_end = header + 6 + read_u4(header + 2);
        table->at = table->file->constants[read_u2(header)].utf8 == table->name ? header + 8 : table->table_end;
    }
    table->at += table->entry_size;
    return table->at - table->entry_size;
}

/* All of a local's entry but its type. */
static uint64_t local_key(const uint8_t *entry)
{
    return (uint64_t)read_u4(entry) << 32 | (uint32_t)read_u2(entry + 4) << 16 | read_u2(entry + 8);
}

bool parse_compare_local_tables(struct classfile_parser *parser, const struct method_info *method)
{
    enum { UNDECLARED, DECLARED, GIVEN_GENERIC_TYPE };
    if (parser->file->major_version < 49)
        return true;
    LOCAL_KEY_TABLE(locals);
    struct code_table table = code_table_open(parser->file, method, SYMBOL("LocalVariableTable"));
    for (const uint8_t *entry; (entry = code_table_next(&table));)
        REQUIRE(parser, (*key_table_at(&locals, local_key(entry)))++ == UNDECLARED,
                "Duplicated LocalVariableTable attribute entry for '%s'",
                parser_text(parser, read_u2(entry + 4))->text);
    if (locals.count == 0)
        return true;
    table = code_table_open(parser->file, method, SYMBOL("LocalVariableTypeTable"));
    for (const uint8_t *entry; (entry = code_table_next(&table));) {
        const char *name = parser_text(parser, read_u2(entry + 4))->text;
        uint32_t state = (*key_table_at(&locals, local_key(entry)))++;
        if (state == UNDECLARED)
            return parser_refuse_plainly(parser, "LVTT entry for '%s' in class file %s does not match any LVT entry",
                                         name, parser->name);
        REQUIRE(parser, state != GIVEN_GENERIC_TYPE, "Duplicated LocalVariableTypeTable attribute entry for '%s'",
                name);
    }
    return true;
}

int classfile_line_number(const struct classfile *file, const struct method_info *method, uint32_t offset)
{
    int line = -1;
    uint32_t nearest = 0;
    struct code_table table = code_table_open(file, method, SYMBOL("LineNumberTable"));
    for (const uint8_t *entry; (entry = code_table_next(&table));) {
        uint32_t start = read_u2(entry);
        if (start == offset)
            return read_u2(entry + 2);
        if (start < offset && start >= nearest) {
            nearest = start;
            line = read_u2(entry + 2);
        }
    }
    return line;
}
