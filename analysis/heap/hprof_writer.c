/* Writes a graph as HPROF 1.0.2 with identifiers of 8 bytes, as HotSpot does. */
#include "analysis/heap/hprof.h"
#include "analysis/heap/hprof_format.h"
#include "base/key_map.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

enum { ID_BYTES = 8, SEGMENT_BYTES = 1 << 20, EMPTY_TRACE = 1 };

/* The length of a record has 32 bits, so HotSpot too cuts longer arrays. */
#define ARRAY_BYTES_LIMIT (UINT32_MAX - 64ULL)

struct writer {
    const struct heap_graph *graph;
    int descriptor, error;
    z_stream *gzip; /* or NULL */
    uint64_t written;
    struct buffer out;     /* records that are whole */
    struct buffer segment; /* entries of the heap that have no record yet */
    struct key_map texts;
};

static void emit(struct writer *writer, const void *bytes, size_t length)
{
    if (!writer->error && !descriptor_write_all(writer->descriptor, bytes, length))
        writer->error = errno;
    writer->written += length;
}

static void flush(struct writer *writer, bool is_last)
{
    z_stream *gzip = writer->gzip;
    if (gzip) {
        gzip->next_in = writer->out.data;
        gzip->avail_in = writer->out.length;
        do {
            uint8_t packed[1 << 14];
            gzip->next_out = packed;
            gzip->avail_out = sizeof packed;
            deflate(gzip, is_last ? Z_FINISH : Z_NO_FLUSH);
            emit(writer, packed, sizeof packed - gzip->avail_out);
        } while (gzip->avail_out == 0);
        gzip->next_out = NULL;
    } else {
        emit(writer, writer->out.data, writer->out.length);
    }
    writer->out.length = 0;
}

static void put(struct buffer *buffer, uint64_t value, uint32_t bytes)
{
    uint64_t big_endian = htobe64(value);
    memcpy(buffer_extend(buffer, bytes), (uint8_t *)&big_endian + sizeof value - bytes, bytes);
}

static void begin_record(struct writer *writer, enum hprof_record tag, uint64_t length)
{
    if (writer->out.length >= SEGMENT_BYTES)
        flush(writer, false);
    put(&writer->out, tag, 1);
    put(&writer->out, 0, 4);
    put(&writer->out, length, 4);
}

/* Writes the text's record if it has none, so call it outside any other. */
static uint64_t text_id(struct writer *writer, const char *text)
{
    size_t length = strlen(text);
    uint64_t *id = key_map_at(&writer->texts, XXH3_64bits(text, length));
    if (!*id) {
        *id = writer->texts.count;
        begin_record(writer, HPROF_TEXT, ID_BYTES + length);
        put(&writer->out, *id, ID_BYTES);
        buffer_append(&writer->out, text, length);
    }
    return *id;
}

static uint64_t class_name_id(struct writer *writer, const struct graph_class *class)
{
    LOCAL_BUFFER(name);
    size_t length = strlen(class->name);
    for (; length > 2 && memcmp(class->name + length - 2, "[]", 2) == 0; length -= 2)
        buffer_append(&name, "[", 1);
    bool is_array = name.length > 0;
    char letter = 'L';
    for (const char *each = HPROF_TYPES; is_array && *each; each++)
        if (hprof_type_name(*each) && strlen(hprof_type_name(*each)) == length &&
            memcmp(class->name, hprof_type_name(*each), length) == 0)
            letter = *each;
    buffer_append(&name, &letter, is_array);
    for (size_t i = 0; letter == 'L' && i < length; i++)
        BUFFER_PUSH(&name, char, class->name[i] == '.' ? '/' : class->name[i] == '/' ? '+' : class->name[i]);
    buffer_append(&name, ";", is_array && letter == 'L');
    buffer_append(&name, "", 1);
    return text_id(writer, (const char *)name.data);
}

static uint64_t id_of(const struct writer *writer, object_number object)
{
    return graph_is_live(writer->graph, object) ? graph_id(writer->graph, object) : 0;
}

static void write_names(struct writer *writer)
{
    const struct heap_graph *graph = writer->graph;
    for (object_number number = 1; number <= graph->class_count; number++) {
        const struct graph_class *class = &graph->classes[number];
        if (!graph_is_live(graph, number))
            continue;
        uint64_t name = class_name_id(writer, class);
        begin_record(writer, HPROF_LOAD_CLASS, 8 + 2 * ID_BYTES);
        put(&writer->out, number, 4);
        put(&writer->out, id_of(writer, number), ID_BYTES);
        put(&writer->out, EMPTY_TRACE, 4);
        put(&writer->out, name, ID_BYTES);
        for (uint32_t i = 0; i < class->own_field_count; i++)
            text_id(writer, class->fields[i].name);
        for (uint32_t i = 0; i < class->static_count; i++)
            text_id(writer, class->statics[i].name);
    }
    text_id(writer, "<constant>");
}

/* HotSpot marks the thread that ran out of memory with a frame of the error's constructor, and readers look for that.
 */
static bool is_marked(const struct writer *writer, uint32_t thread_serial)
{
    return thread_serial && thread_serial == writer->graph->failed_thread;
}

static void write_trace(struct writer *writer, uint32_t thread_serial, struct graph_thread thread)
{
    uint64_t count = thread.frame_count + is_marked(writer, thread_serial);
    begin_record(writer, HPROF_TRACE, 12 + count * ID_BYTES);
    put(&writer->out, EMPTY_TRACE + thread_serial, 4);
    put(&writer->out, thread_serial, 4);
    put(&writer->out, count, 4);
    if (is_marked(writer, thread_serial))
        put(&writer->out, BUFFER_COUNT(&writer->graph->frames, struct graph_frame) + 1, ID_BYTES);
    for (uint32_t i = 0; i < thread.frame_count; i++)
        put(&writer->out, thread.first_frame + i + 1, ID_BYTES);
}

static void write_frame(struct writer *writer, uint32_t serial, const struct graph_frame *frame)
{
    uint64_t names[] = {text_id(writer, frame->method), text_id(writer, frame->descriptor ? frame->descriptor : "()V"),
                        text_id(writer, frame->file ? frame->file : "Unknown Source")};
    begin_record(writer, HPROF_FRAME, 4 * ID_BYTES + 8);
    put(&writer->out, serial, ID_BYTES);
    for (size_t i = 0; i < 3; i++)
        put(&writer->out, names[i], ID_BYTES);
    put(&writer->out, frame->class, 4);
    put(&writer->out, (uint32_t)frame->line, 4);
}

static void write_stacks(struct writer *writer)
{
    uint32_t serial = 0;
    BUFFER_EACH (struct graph_frame, frame, &writer->graph->frames)
        write_frame(writer, ++serial, frame);
    object_number error = graph_find_class(writer->graph, "java.lang.OutOfMemoryError", 0);
    if (writer->graph->failed_thread)
        write_frame(writer, ++serial,
                    &(struct graph_frame){error, "<init>", "()V", "OutOfMemoryError.java", LINE_UNKNOWN});
    write_trace(writer, serial = 0, (struct graph_thread){0});
    BUFFER_EACH (struct graph_thread, thread, &writer->graph->threads)
        write_trace(writer, ++serial, *thread);
}

static void end_segment(struct writer *writer)
{
    if (!writer->segment.length)
        return;
    begin_record(writer, HPROF_HEAP_SEGMENT, writer->segment.length);
    buffer_append(&writer->out, writer->segment.data, writer->segment.length);
    writer->segment.length = 0;
}

static void begin_entry(struct writer *writer, struct buffer *into, enum hprof_entry tag, object_number object)
{
    if (writer->segment.length >= SEGMENT_BYTES)
        end_segment(writer);
    put(into, tag, 1);
    put(into, id_of(writer, object), ID_BYTES);
    if (tag >= HPROF_CLASS && tag <= HPROF_PRIMITIVE_ARRAY)
        put(into, EMPTY_TRACE, 4);
}

static uint32_t bytes_in_file(const struct writer *writer, char type)
{
    return type == 'L' ? ID_BYTES : graph_type_bytes(writer->graph, type);
}

/* A reference that is not null takes the object's next edge. */
static uint64_t take_value(const struct writer *writer, const uint8_t *place, char type, const uint32_t **edge)
{
    uint64_t bits = graph_read(writer->graph, place, type);
    return type == 'L' && bits ? id_of(writer, *(*edge)++ & ~EDGE_WEAK) : bits;
}

static uint32_t instance_bytes(const struct writer *writer, object_number class)
{
    uint32_t bytes = 0;
    for (const struct graph_class *classes = writer->graph->classes; class; class = classes[class].super)
        for (uint32_t i = 0; i < classes[class].own_field_count; i++)
            bytes += bytes_in_file(writer, classes[class].fields[i].type);
    return bytes;
}

static void put_field(struct writer *writer, struct buffer *into, const char *name, char type)
{
    put(into, text_id(writer, name), ID_BYTES);
    put(into, hprof_type_code(type), 1);
}

/* What the VM holds for a class becomes static fields, as HotSpot's <resolved_references> is one. */
static void write_class(struct writer *writer, object_number number)
{
    static const char *const in_head[] = {"<super>", "<classLoader>", "<signers>", "<protectionDomain>"};
    const struct heap_graph *graph = writer->graph;
    const struct graph_class *class = &graph->classes[number];
    const uint32_t *edge = graph->edges + graph->first_edges[number],
                   *end = graph->edges + graph->first_edges[number + 1];
    uint64_t head[6] = {id_of(writer, class->super), id_of(writer, class->loader)};
    LOCAL_BUFFER(statics);
    uint32_t count = 0;
    for (const struct graph_field *field = class->statics; field < class->statics + class->static_count; field++) {
        uint64_t value = take_value(writer, graph_data(graph, number) + field->offset, field->type, &edge);
        size_t place = 0;
        while (place < 4 && strcmp(field->name, in_head[place]) != 0)
            place++;
        if (place < 4) {
            head[place] = value;
        } else if (count < UINT16_MAX) {
            put_field(writer, &statics, field->name, field->type);
            put(&statics, value, bytes_in_file(writer, field->type));
            count++;
        }
    }
    for (; edge < end && count < UINT16_MAX; edge++)
        if (*edge != class->super) {
            put_field(writer, &statics, "<constant>", 'L');
            put(&statics, id_of(writer, *edge), ID_BYTES);
            count++;
        }

    struct buffer *into = &writer->segment;
    begin_entry(writer, into, HPROF_CLASS, number);
    for (size_t i = 0; i < 6; i++)
        put(into, head[i], ID_BYTES);
    put(into, instance_bytes(writer, number), 4);
    put(into, 0, 2);
    put(into, count, 2);
    buffer_append(into, statics.data, statics.length);
    put(into, class->own_field_count, 2);
    for (uint32_t i = 0; i < class->own_field_count; i++)
        put_field(writer, into, class->fields[i].name, class->fields[i].type);
}

static void write_instance(struct writer *writer, object_number object)
{
    const struct heap_graph *graph = writer->graph;
    const struct graph_class *class = graph_class_of(graph, object);
    const uint32_t *edge = graph->edges + graph->first_edges[object];
    struct buffer *into = &writer->segment;
    begin_entry(writer, into, HPROF_INSTANCE, object);
    put(into, id_of(writer, graph_class_number(graph, object)), ID_BYTES);
    put(into, instance_bytes(writer, graph_class_number(graph, object)), 4);
    for (const struct graph_field *field = class->fields; field < class->fields + class->field_count; field++)
        put(into, take_value(writer, graph_data(graph, object) + field->offset, field->type, &edge),
            bytes_in_file(writer, field->type));
}

/* A long one is a segment by itself, so that it need not be held in memory. */
static void write_array(struct writer *writer, object_number array)
{
    const struct heap_graph *graph = writer->graph;
    char type = graph_class_of(graph, array)->element;
    uint64_t bytes = bytes_in_file(writer, type),
             length = MIN((uint64_t)graph_length(graph, array), ARRAY_BYTES_LIMIT / bytes);
    struct buffer *into = &writer->segment;
    if (length * bytes >= SEGMENT_BYTES) {
        end_segment(writer);
        begin_record(writer, HPROF_HEAP_SEGMENT, 1 + hprof_head_bytes(type, ID_BYTES) + length * bytes);
        into = &writer->out;
    }
    begin_entry(writer, into, type == 'L' ? HPROF_OBJECT_ARRAY : HPROF_PRIMITIVE_ARRAY, array);
    put(into, length, 4);
    if (type == 'L')
        put(into, id_of(writer, graph_class_number(graph, array)), ID_BYTES);
    else
        put(into, hprof_type_code(type), 1);
    const uint32_t *edge = graph->edges + graph->first_edges[array];
    const uint8_t *element = graph_elements(graph, array);
    for (uint64_t done = 0, count; done < length; done += count) {
        count = MIN(length - done, (uint64_t)SEGMENT_BYTES);
        if (bytes == 1)
            buffer_append(into, element + done, count);
        else
            for (uint64_t i = done, step = graph_type_bytes(graph, type); i < done + count; i++)
                put(into, take_value(writer, element + i * step, type, &edge), bytes);
        if (into == &writer->out)
            flush(writer, false);
    }
}

static void write_root(struct writer *writer, const struct graph_root *root)
{
    static const enum hprof_entry tags[] = {
        [ROOT_VM] = HPROF_ROOT_UNKNOWN,          [ROOT_CLASS] = HPROF_ROOT_STICKY_CLASS,
        [ROOT_THREAD] = HPROF_ROOT_THREAD,       [ROOT_FRAME] = HPROF_ROOT_FRAME,
        [ROOT_NATIVE] = HPROF_ROOT_NATIVE_STACK, [ROOT_JNI_GLOBAL] = HPROF_ROOT_JNI_GLOBAL,
        [ROOT_MONITOR] = HPROF_ROOT_MONITOR,     [ROOT_FROZEN] = HPROF_ROOT_UNKNOWN};
    struct buffer *into = &writer->segment;
    begin_entry(writer, into, tags[root->kind], root->object);
    if (root->kind == ROOT_JNI_GLOBAL)
        put(into, 0, ID_BYTES);
    if (root->kind == ROOT_THREAD || root->kind == ROOT_FRAME || root->kind == ROOT_NATIVE)
        put(into, root->thread, 4);
    const struct graph_thread *threads = BUFFER_ITEMS(&writer->graph->threads, struct graph_thread);
    if (root->kind == ROOT_THREAD)
        put(into, EMPTY_TRACE + root->thread, 4);
    else if (root->kind == ROOT_FRAME)
        put(into,
            root->frame ? root->frame - 1 - threads[root->thread - 1].first_frame + is_marked(writer, root->thread)
                        : UINT32_MAX,
            4);
}

static void write_heap(struct writer *writer)
{
    const struct heap_graph *graph = writer->graph;
    GRAPH_EACH_OBJECT (object, graph) {
        if (!graph_is_live(graph, object) || writer->error)
            continue;
        if (graph_is_class(graph, object))
            write_class(writer, object);
        else if (graph_class_of(graph, object)->element)
            write_array(writer, object);
        else
            write_instance(writer, object);
    }
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        write_root(writer, root);
    end_segment(writer);
    begin_record(writer, HPROF_HEAP_END, 0);
}

uint64_t hprof_write(const struct heap_graph *graph, int descriptor, uint64_t millis, int gzip_level)
{
    enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    z_stream gzip = {0};
    struct writer writer = {.graph = graph, .descriptor = descriptor, .gzip = gzip_level ? &gzip : NULL};
    if (gzip_level &&
        deflateInit2(&gzip, gzip_level, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        problem_require_memory(NULL);
    buffer_append(&writer.out, HPROF_MAGIC "2", sizeof HPROF_MAGIC + 1);
    put(&writer.out, ID_BYTES, 4);
    put(&writer.out, millis, 8);
    write_names(&writer);
    write_stacks(&writer);
    write_heap(&writer);
    flush(&writer, true);
    if (gzip_level)
        deflateEnd(&gzip);
    buffer_free(&writer.out);
    buffer_free(&writer.segment);
    key_map_free(&writer.texts);
    errno = writer.error;
    return writer.error ? 0 : writer.written;
}
