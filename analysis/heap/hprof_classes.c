/* The classes of a dump: their names, ancestry and fields. */
#include "analysis/heap/hprof_parser.h"
#include "analysis/heap/jdk_fields.h"

#include <sys/param.h>

enum { DEPTH_LIMIT = 4096, VM_FIELDS = 4 };

/* The identifiers that follow a class's own and a serial number. Two more are reserved. */
static const char *const vm_field_names[VM_FIELDS] = {"<super>", "<classLoader>", "<signers>", "<protectionDomain>"};

static struct dumped_class *dumped_class(const struct hprof_parser *parser, object_number class)
{
    return &BUFFER_ITEMS(&parser->dumped, struct dumped_class)[class];
}

static bool skip_values(const struct hprof_parser *parser, struct hprof_cursor *cursor, uint32_t name_bytes,
                        bool has_values)
{
    for (uint32_t count = cursor_take(cursor, 2); count > 0 && !cursor->is_short; count--) {
        cursor_skip(cursor, name_bytes);
        char type = hprof_type_letter(cursor_take(cursor, 1));
        if (!type && !cursor->is_short)
            return false;
        cursor_skip(cursor, has_values ? graph_type_bytes(parser->graph, type) : 0);
    }
    return true;
}

static bool skip_to_statics(const struct hprof_parser *parser, struct hprof_cursor *cursor)
{
    cursor_skip(cursor, 7 * parser->id_bytes + 8);
    return skip_values(parser, cursor, 2, true);
}

bool hprof_skip_class(const struct hprof_parser *parser, struct hprof_cursor *cursor)
{
    return skip_to_statics(parser, cursor) && skip_values(parser, cursor, parser->id_bytes, true) &&
           skip_values(parser, cursor, parser->id_bytes, false);
}

static struct graph_field read_field(struct hprof_parser *parser, struct hprof_cursor *cursor, object_number class)
{
    const char *name = hprof_text(parser, cursor_take(cursor, parser->id_bytes));
    return (struct graph_field){
        .name = name ? name : "?", .declarer = class, .type = hprof_type_letter(cursor_take(cursor, 1))};
}

static void read_fields(struct hprof_parser *parser, object_number number)
{
    struct heap_graph *graph = parser->graph;
    struct graph_class *class = &graph->classes[number];
    const uint8_t *entry = dumped_class(parser, number)->entry;
    struct hprof_cursor cursor = {.at = entry, .end = parser->file.data + parser->file.length};
    skip_to_statics(parser, &cursor);
    uint32_t count = cursor_take(&cursor, 2);
    class->statics = graph_allocate(graph, count + VM_FIELDS, sizeof *class->statics);
    while (class->static_count < count) {
        struct graph_field *field = &class->statics[class->static_count++];
        *field = read_field(parser, &cursor, number);
        field->is_static = true;
        field->offset = cursor_skip(&cursor, graph_type_bytes(graph, field->type)) - entry;
    }
    for (uint32_t i = 0; i < VM_FIELDS; i++)
        class->statics[class->static_count++] = (struct graph_field){
            vm_field_names[i], number, (i + 1) * parser->id_bytes + 4, .type = 'L', .is_static = true};

    class->own_field_count = cursor_take(&cursor, 2);
    class->fields = graph_allocate(graph, class->own_field_count, sizeof *class->fields);
    for (uint32_t i = 0; i < class->own_field_count; i++) {
        class->fields[i] = read_field(parser, &cursor, number);
        class->fields[i].is_referent = strcmp(class->fields[i].name, JDK_REFERENCE_REFERENT) == 0 &&
                                       strcmp(class->name, "java.lang.ref.Reference") == 0;
    }
}

static void define_class(struct hprof_parser *parser, object_number number)
{
    struct graph_class *class = &parser->graph->classes[number];
    const uint8_t *entry = dumped_class(parser, number)->entry;
    uint32_t id_bytes = parser->id_bytes;
    struct hprof_cursor load = hprof_find_record(parser, &parser->class_names, hprof_read(entry, id_bytes));
    cursor_skip(&load, 8 + id_bytes);
    struct hprof_cursor text = hprof_find_record(parser, &parser->texts, cursor_take(&load, id_bytes));
    cursor_skip(&text, id_bytes);
    size_t length = text.is_short ? 0 : MIN((size_t)(text.end - text.at), (size_t)UINT16_MAX);
    class->name = length ? graph_class_name(parser->graph, (const char *)text.at, length) : "?";
    class->super = key_map_get(&parser->classes, hprof_read(entry + id_bytes + 4, id_bytes));
    read_fields(parser, number);

    length = strlen(class->name);
    if (length < 2 || strcmp(class->name + length - 2, "[]") != 0)
        return;
    class->element = 'L';
    for (size_t code = 0; code < sizeof HPROF_TYPES; code++) {
        const char *primitive = hprof_type_name(hprof_type_letter(code));
        if (primitive && strlen(primitive) == length - 2 && strncmp(class->name, primitive, length - 2) == 0) {
            class->element = hprof_type_letter(code);
            parser->primitive_arrays[code] = number;
        }
    }
}

/* Old dumps leave out some classes that they have instances of. These have no entry, and so no identifier. */
static object_number make_up_class(struct hprof_parser *parser, const char *internal_name, char element)
{
    struct heap_graph *graph = parser->graph;
    BUFFER_PUSH(&parser->dumped, struct dumped_class, {0});
    graph->classes[++graph->class_count] =
        (struct graph_class){.name = graph_class_name(graph, internal_name, strlen(internal_name)), .element = element};
    return graph->class_count;
}

static bool check_ancestry(struct hprof_parser *parser)
{
    struct heap_graph *graph = parser->graph;
    for (object_number class = 1; class <= graph->class_count; class ++) {
        uint32_t depth = 1;
        object_number super = graph->classes[class].super;
        for (; super && !dumped_class(parser, super)->depth && depth <= DEPTH_LIMIT;
             super = graph->classes[super].super)
            depth++;
        depth += dumped_class(parser, super)->depth;
        if (depth > DEPTH_LIMIT)
            return hprof_reject(parser, dumped_class(parser, class)->entry, "a class's superclasses have no end");
        dumped_class(parser, class)->depth = depth;
    }
    return true;
}

bool hprof_define_classes(struct hprof_parser *parser)
{
    struct heap_graph *graph = parser->graph;
    graph->class_count = BUFFER_COUNT(&parser->dumped, struct dumped_class) - 1;
    graph->classes = graph_allocate(graph, graph->class_count + sizeof HPROF_TYPES, sizeof *graph->classes);
    graph->classes[0].name = "?";
    for (object_number class = 1; class <= graph->class_count; class ++)
        define_class(parser, class);
    for (size_t code = 0; code < sizeof HPROF_TYPES; code++) {
        char letter = hprof_type_letter(code);
        if (letter && letter != 'L' && !parser->primitive_arrays[code])
            parser->primitive_arrays[code] = make_up_class(parser, (char[]){'[', letter, 0}, letter);
    }
    graph->string_class = graph_find_class(graph, "java.lang.String", 0);
    graph->class_class = graph_find_class(graph, "java.lang.Class", 0);
    if (!graph->class_class)
        graph->class_class = make_up_class(parser, "java/lang/Class", 0);
    for (object_number class = 1; class <= graph->class_count; class ++) {
        const uint8_t *entry = dumped_class(parser, class)->entry;
        graph->places[class] =
            (uint64_t)(entry ? entry - parser->file.data : 0) << GRAPH_CLASS_BITS | graph->class_class;
    }
    return check_ancestry(parser);
}

static enum graph_strength strength_of(const struct heap_graph *graph, object_number class)
{
    static const char *const names[] = {[STRENGTH_SOFT] = "java.lang.ref.SoftReference",
                                        [STRENGTH_WEAK] = "java.lang.ref.WeakReference",
                                        [STRENGTH_FINAL] = "java.lang.ref.FinalReference",
                                        [STRENGTH_PHANTOM] = "java.lang.ref.PhantomReference"};
    for (enum graph_strength strength = STRENGTH_SOFT; strength <= STRENGTH_PHANTOM; strength++)
        if (graph_extends(graph, class, names[strength]))
            return strength;
    return STRENGTH_NONE;
}

bool hprof_lay_out(struct hprof_parser *parser, object_number number, uint64_t value_bytes)
{
    struct heap_graph *graph = parser->graph;
    struct graph_class *class = &graph->classes[number];
    /* Each field takes a byte of the file, which bounds the work. */
    uint64_t count = 0;
    for (object_number each = number; each; each = graph->classes[each].super)
        count += graph->classes[each].own_field_count;
    if (count > value_bytes || class->element)
        return false;

    struct graph_field *fields = graph_allocate(graph, count, sizeof *fields);
    uint64_t offset = 0;
    for (object_number each = number; each; each = graph->classes[each].super)
        for (uint32_t i = 0; i < graph->classes[each].own_field_count; i++) {
            struct graph_field *field = &fields[class->field_count++];
            *field = graph->classes[each].fields[i];
            field->offset = offset;
            offset += graph_type_bytes(graph, field->type);
        }
    class->fields = fields;
    class->strength = strength_of(graph, number);
    dumped_class(parser, number)->value_bytes = offset;
    dumped_class(parser, number)->is_laid_out = true;
    return true;
}
