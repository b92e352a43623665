/* Makes a graph of a dump, in three passes: one checks the file and counts, one numbers the objects, and one turns
 * identifiers into edges. Pages of the file are given back behind each pass, so that the reader needs less memory than
 * the file has bytes. */
#include "analysis/heap/frozen_threads.h"
#include "analysis/heap/hprof.h"
#include "analysis/heap/hprof_parser.h"
#include "analysis/heap/orphans.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { WINDOW_BYTES = 4 << 20 };

#define FILE_BYTES_LIMIT (1ULL << (64 - GRAPH_CLASS_BITS))

/* One entry of the heap. */
struct entry {
    enum hprof_entry tag;
    const uint8_t *start, *values;
    uint64_t id, class_id; /* for a primitive array, the code of its type */
    uint32_t length;       /* in elements, or an instance's bytes */
};

struct reader {
    struct hprof_parser parser;
    struct buffer segments; /* a struct hprof_cursor for each */
    struct buffer roots;    /* the start of each one's entry */
    uint64_t object_count;
    const uint8_t *released;

    /* From identifiers to objects. Neighbours in the heap fall into neighbouring buckets. */
    uint64_t *ids;
    object_number *buckets, *chains;
    uint32_t bucket_mask;
    struct buffer edges;
};

bool hprof_reject(struct hprof_parser *parser, const uint8_t *place, const char *fault)
{
    return problem_set(parser->problem, "%s is damaged at offset %zu: %s", parser->name,
                       place ? (size_t)(place - parser->file.data) : 0, fault);
}

struct hprof_cursor hprof_find_record(const struct hprof_parser *parser, const struct key_map *map, uint64_t key)
{
    uint32_t place = key_map_get(map, key);
    return place ? BUFFER_ITEMS(&parser->records, struct hprof_cursor)[place - 1]
                 : (struct hprof_cursor){parser->file.data, parser->file.data, true};
}

const char *hprof_text(struct hprof_parser *parser, uint64_t id)
{
    enum { LONGEST_NAME = 1000 };
    struct hprof_cursor text = hprof_find_record(parser, &parser->texts, id);
    if (!cursor_skip(&text, parser->id_bytes))
        return NULL;
    size_t length = MIN((size_t)(text.end - text.at), (size_t)LONGEST_NAME);
    return memcpy(graph_allocate(parser->graph, length, 1), text.at, length);
}

static void release_behind(struct reader *reader, const uint8_t *place)
{
    const struct heap_graph *graph = reader->parser.graph;
    if (graph->mapped_bytes && (size_t)(place - reader->released) >= WINDOW_BYTES) {
        madvise((void *)graph->base, graph->mapped_bytes, MADV_DONTNEED);
        reader->released = place;
    }
}

/* The bytes of a root after its object's identifier, or -1 if the tag is no root's. */
static int root_tail_bytes(enum hprof_entry tag, uint32_t id_bytes)
{
    switch (tag) {
    case HPROF_ROOT_UNKNOWN:
    case HPROF_ROOT_STICKY_CLASS:
    case HPROF_ROOT_MONITOR:
        return 0;
    case HPROF_ROOT_JNI_GLOBAL:
        return (int)id_bytes;
    case HPROF_ROOT_NATIVE_STACK:
    case HPROF_ROOT_THREAD_BLOCK:
        return 4;
    case HPROF_ROOT_JNI_LOCAL:
    case HPROF_ROOT_FRAME:
    case HPROF_ROOT_THREAD:
        return 8;
    default:
        return -1;
    }
}

static inline bool read_entry(struct hprof_parser *parser, struct hprof_cursor *cursor, struct entry *entry)
{
    uint32_t id_bytes = parser->id_bytes;
    *entry = (struct entry){.start = cursor->at};
    entry->tag = cursor_take(cursor, 1);
    if (entry->tag == HPROF_CLASS) {
        if (!hprof_skip_class(parser, cursor))
            return hprof_reject(parser, entry->start, "a class has a field of no known type");
    } else if (entry->tag == HPROF_INSTANCE) {
        entry->id = cursor_take(cursor, id_bytes);
        cursor_skip(cursor, 4);
        entry->class_id = cursor_take(cursor, id_bytes);
        entry->length = cursor_take(cursor, 4);
        entry->values = cursor_skip(cursor, entry->length);
    } else if (entry->tag == HPROF_OBJECT_ARRAY || entry->tag == HPROF_PRIMITIVE_ARRAY) {
        bool of_objects = entry->tag == HPROF_OBJECT_ARRAY;
        entry->id = cursor_take(cursor, id_bytes);
        cursor_skip(cursor, 4);
        entry->length = cursor_take(cursor, 4);
        entry->class_id = cursor_take(cursor, of_objects ? id_bytes : 1);
        char type = of_objects ? 'L' : hprof_type_letter(entry->class_id);
        if (!cursor->is_short && (!type || (type == 'L' && !of_objects) || entry->length > INT32_MAX))
            return hprof_reject(parser, entry->start, "an array has no known type, or a negative length");
        entry->values = cursor_skip(cursor, (uint64_t)entry->length * graph_type_bytes(parser->graph, type));
    } else if (root_tail_bytes(entry->tag, id_bytes) >= 0) {
        cursor_skip(cursor, id_bytes + root_tail_bytes(entry->tag, id_bytes));
    } else {
        return hprof_reject(parser, entry->start, "an entry of the heap is of no known kind");
    }
    return !cursor->is_short || hprof_reject(parser, entry->start, "an entry of the heap runs past its record's end");
}

/* One that is cut counts up to its last whole entry. */
static bool survey_segment(struct reader *reader, struct hprof_cursor body, bool is_cut)
{
    struct hprof_parser *parser = &reader->parser;
    struct hprof_cursor *segment = BUFFER_PUSH(&reader->segments, struct hprof_cursor, body);
    for (struct entry entry; body.at < body.end; release_behind(reader, body.at)) {
        if (!read_entry(parser, &body, &entry)) {
            segment->end = entry.start;
            return is_cut;
        }
        if (entry.values) {
            reader->object_count++;
        } else if (entry.tag != HPROF_CLASS) {
            BUFFER_PUSH(&reader->roots, const uint8_t *, entry.start);
        } else {
            uint64_t id = hprof_read(entry.start + 1, parser->id_bytes);
            if (!id || key_map_get(&parser->classes, id))
                continue;
            *key_map_at(&parser->classes, id) = BUFFER_COUNT(&parser->dumped, struct dumped_class);
            BUFFER_PUSH(&parser->dumped, struct dumped_class, {.entry = entry.start + 1});
        }
    }
    return true;
}

/* Files the body under the number that it has at `offset`. */
static void index_record(struct hprof_parser *parser, struct key_map *map, struct hprof_cursor body, uint32_t offset,
                         uint32_t bytes)
{
    BUFFER_PUSH(&parser->records, struct hprof_cursor, body);
    cursor_skip(&body, offset);
    *key_map_at(map, cursor_take(&body, bytes)) = BUFFER_COUNT(&parser->records, struct hprof_cursor);
}

static bool read_header(struct hprof_parser *parser, struct hprof_cursor *file)
{
    const uint8_t *magic = cursor_skip(file, sizeof HPROF_MAGIC + 1);
    if (!magic || memcmp(magic, HPROF_MAGIC, strlen(HPROF_MAGIC)) != 0)
        return problem_set(parser->problem, "%s is not a heap dump: at offset 0 it lacks \"JAVA PROFILE\"",
                           parser->name);
    if (magic[strlen(HPROF_MAGIC)] != '1' && magic[strlen(HPROF_MAGIC)] != '2')
        return problem_set(parser->problem,
                           "%s is of a version of HPROF other than 1.0.1 and 1.0.2, at offset %zu; "
                           "convert Android's with hprof-conv",
                           parser->name, strlen(HPROF_MAGIC));
    const uint8_t *size = file->at;
    parser->id_bytes = parser->graph->layout.reference_bytes = cursor_take(file, 4);
    parser->graph->dump.millis = cursor_take(file, 8);
    if (file->is_short)
        return problem_set(parser->problem, "%s is truncated at offset %zu, in its header", parser->name,
                           parser->file.length);
    return parser->id_bytes == 4 || parser->id_bytes == 8 ||
           hprof_reject(parser, size, "its identifiers have neither 4 nor 8 bytes");
}

static void index_names(struct hprof_parser *parser, enum hprof_record tag, struct hprof_cursor body)
{
    if (tag == HPROF_TEXT) {
        index_record(parser, &parser->texts, body, 0, parser->id_bytes);
    } else if (tag == HPROF_LOAD_CLASS) {
        index_record(parser, &parser->classes_by_serial, body, 0, 4);
        index_record(parser, &parser->class_names, body, 4, parser->id_bytes);
    } else if (tag == HPROF_FRAME) {
        index_record(parser, &parser->frames, body, 0, parser->id_bytes);
    } else if (tag == HPROF_TRACE) {
        index_record(parser, &parser->traces, body, 0, 4);
    }
}

static bool is_heap(enum hprof_record tag)
{
    return tag == HPROF_HEAP || tag == HPROF_HEAP_SEGMENT;
}

/* Of the body, what the file has. Older VMs fill in a heap's length last, so it is 0 if they died while writing. */
static struct hprof_cursor take_record(struct hprof_cursor *file, enum hprof_record *tag)
{
    *tag = cursor_take(file, 1);
    cursor_skip(file, 4);
    uint64_t length = cursor_take(file, 4);
    const uint8_t *start = file->at;
    bool is_unfinished =
        is_heap(*tag) && !length && start < file->end && *start >= HPROF_CLASS && *start <= HPROF_PRIMITIVE_ARRAY;
    cursor_skip(file, is_unfinished ? UINT64_MAX : length);
    return (struct hprof_cursor){.at = start, .end = file->at};
}

static bool is_at_header(struct hprof_cursor file)
{
    const uint8_t *magic = cursor_skip(&file, strlen(HPROF_MAGIC));
    return magic && memcmp(magic, HPROF_MAGIC, strlen(HPROF_MAGIC)) == 0;
}

/* Goes as far as the end of the heap that is wanted. The old agent wrote several, which share the names; and files that
 * were joined have a header each. */
static bool survey_records(struct reader *reader, struct hprof_cursor *file)
{
    struct hprof_parser *parser = &reader->parser;
    struct dump_facts *dump = &parser->graph->dump;
    for (bool is_in_heap = false; file->at < file->end;) {
        if (is_at_header(*file) && is_in_heap && dump->count == dump->number)
            break;
        if (is_at_header(*file)) {
            is_in_heap = false;
            key_map_free(&parser->traces);
            if (!read_header(parser, file))
                return false;
        }
        enum hprof_record tag;
        struct hprof_cursor body = take_record(file, &tag);
        dump->count += is_heap(tag) && !is_in_heap;
        is_in_heap = tag == HPROF_HEAP_SEGMENT || (is_in_heap && tag != HPROF_HEAP_END);
        if (is_heap(tag) && dump->count == dump->number && !survey_segment(reader, body, file->is_short))
            return false;
        if (!file->is_short)
            index_names(parser, tag, body);
        if (dump->count == dump->number && !is_in_heap && !file->is_short)
            return true;
    }
    BUFFER_EACH (struct hprof_cursor, segment, &reader->segments)
        dump->cut_offset = segment->end - parser->file.data;
    return true;
}

static uint32_t count_heaps(struct hprof_cursor file)
{
    enum { HEADER_BYTES = sizeof HPROF_MAGIC + 1 + 4 + 8 };
    uint32_t count = 0;
    for (bool is_in_heap = false; file.at < file.end;) {
        enum hprof_record tag = HPROF_HEAP_END;
        if (is_at_header(file))
            cursor_skip(&file, HEADER_BYTES);
        else
            take_record(&file, &tag);
        count += is_heap(tag) && !is_in_heap;
        is_in_heap = tag == HPROF_HEAP_SEGMENT || (is_in_heap && tag != HPROF_HEAP_END);
    }
    return count;
}

static bool survey(struct reader *reader)
{
    struct hprof_parser *parser = &reader->parser;
    struct dump_facts *dump = &parser->graph->dump;
    struct hprof_cursor file = {.at = parser->file.data, .end = parser->file.data + parser->file.length};
    if (!read_header(parser, &file) || !survey_records(reader, &file))
        return false;
    if (dump->count && dump->count < dump->number)
        return problem_set(parser->problem, "%s has no dump number %" PRIu32 ": it holds %" PRIu32, parser->name,
                           dump->number, dump->count);
    if (!dump->count || (dump->cut_offset && !parser->classes.count))
        return problem_set(parser->problem, "%s is truncated: it ends at offset %zu, before any object", parser->name,
                           parser->file.length);
    dump->count += count_heaps(file);
    return true;
}

static inline object_number *bucket_of(const struct reader *reader, uint64_t id)
{
    return &reader->buckets[((id >> 5) + ((id >> 20) * 0x9e3779b97f4a7c15U >> 32)) & reader->bucket_mask];
}

static inline object_number find_object(const struct reader *reader, uint64_t id)
{
    object_number object = *bucket_of(reader, id);
    while (object && reader->ids[object] != id)
        object = reader->chains[object];
    return object;
}

static inline void index_object(struct reader *reader, object_number object, uint64_t id)
{
    object_number *bucket = bucket_of(reader, id);
    reader->ids[object] = id;
    reader->chains[object] = *bucket;
    *bucket = object;
}

/* What is wrong with it, or NULL. */
static inline const char *add_object(struct reader *reader, const struct entry *entry)
{
    struct hprof_parser *parser = &reader->parser;
    struct heap_graph *graph = parser->graph;
    object_number class = entry->tag == HPROF_PRIMITIVE_ARRAY ? parser->primitive_arrays[entry->class_id]
                                                              : key_map_get(&parser->classes, entry->class_id);
    if (!class || (entry->tag == HPROF_OBJECT_ARRAY && graph->classes[class].element != 'L'))
        return "an object is of a class that the dump does not have";
    const struct dumped_class *dumped = &BUFFER_ITEMS(&parser->dumped, struct dumped_class)[class];
    if (entry->tag == HPROF_INSTANCE &&
        (!(dumped->is_laid_out || hprof_lay_out(parser, class, entry->length)) || dumped->value_bytes != entry->length))
        return "an object does not have the fields of its class";
    object_number object = ++graph->object_count;
    graph->places[object] = (uint64_t)(entry->values - parser->file.data) << GRAPH_CLASS_BITS | class;
    graph->words[object] = entry->length;
    index_object(reader, object, entry->id);
    return NULL;
}

static bool add_objects(struct reader *reader, struct hprof_cursor *segment)
{
    struct hprof_parser *parser = &reader->parser;
    for (struct entry entry; segment->at < segment->end; release_behind(reader, segment->at)) {
        if (!read_entry(parser, segment, &entry))
            return false;
        const char *fault = entry.values ? add_object(reader, &entry) : NULL;
        /* Its class, or one above that, may have been cut off. */
        if (fault && !parser->graph->dump.cut_offset)
            return hprof_reject(parser, entry.start, fault);
    }
    return true;
}

static bool number_objects(struct reader *reader)
{
    struct hprof_parser *parser = &reader->parser;
    struct heap_graph *graph = parser->graph;
    uint64_t classes = BUFFER_COUNT(&parser->dumped, struct dumped_class) + sizeof HPROF_TYPES;
    uint64_t most = reader->object_count + classes;
    if (most > GRAPH_OBJECT_LIMIT || classes > GRAPH_CLASS_LIMIT || parser->file.length >= FILE_BYTES_LIMIT)
        return problem_set(parser->problem, "%s is past the limits of %d objects, %d classes and 1 TB", parser->name,
                           GRAPH_OBJECT_LIMIT, GRAPH_CLASS_LIMIT);
    graph->places = graph_allocate(graph, most, sizeof *graph->places);
    graph->words = graph_allocate(graph, most, sizeof *graph->words);
    graph->first_edges = graph_allocate(graph, most + 1, sizeof *graph->first_edges);
    if (!hprof_define_classes(parser))
        return false;

    for (reader->bucket_mask = 1; reader->bucket_mask < most / 2;)
        reader->bucket_mask = 2 * reader->bucket_mask + 1;
    reader->buckets = graph_new_array(reader->bucket_mask + 1ULL, sizeof *reader->buckets);
    reader->chains = graph_new_array(most, sizeof *reader->chains);
    reader->ids = graph_new_array(most, sizeof *reader->ids);
    graph->object_count = graph->class_count;
    BUFFER_EACH (struct hprof_cursor, segment, &reader->segments)
        if (!add_objects(reader, segment))
            return false;
    for (object_number class = 1; class <= graph->class_count; class ++)
        if (BUFFER_ITEMS(&parser->dumped, struct dumped_class)[class].entry)
            index_object(reader, class, graph_id(graph, class));
    hprof_size_objects(parser, reader->ids);
    return true;
}

static void find_loaders(struct reader *reader)
{
    static const char *const built_in[] = {"jdk.internal.loader.ClassLoaders$", "sun.misc.Launcher$"};
    struct heap_graph *graph = reader->parser.graph;
    for (object_number number = 1; number <= graph->class_count; number++) {
        struct graph_class *class = &graph->classes[number];
        const struct graph_field *field = graph_find_field(graph, number, "<classLoader>");
        class->loader =
            field ? find_object(reader, graph_read(graph, graph_data(graph, number) + field->offset, field->type)) : 0;
        class->is_permanent = !class->loader;
        for (size_t i = 0; class->loader && i < sizeof built_in / sizeof *built_in; i++)
            class->is_permanent |=
                strncmp(graph_class_of(graph, class->loader)->name, built_in[i], strlen(built_in[i])) == 0;
        /* Of the hidden classes, only a lambda's lasts as long as its loader. */
        class->is_permanent &= !strchr(class->name, '/') || strstr(class->name, "$$Lambda$");
    }
}

static inline void add_edge(struct reader *reader, const uint8_t *slot, bool is_weak)
{
    uint64_t id = hprof_read(slot, reader->parser.id_bytes);
    if (id)
        BUFFER_PUSH(&reader->edges, uint32_t, find_object(reader, id) | (is_weak ? EDGE_WEAK : 0));
}

static bool link_objects(struct reader *reader)
{
    struct heap_graph *graph = reader->parser.graph;
    GRAPH_EACH_OBJECT (object, graph) {
        const struct graph_class *class = graph_class_of(graph, object);
        const uint8_t *data = graph_data(graph, object);
        bool is_class = graph_is_class(graph, object);
        const struct graph_field *fields = is_class ? graph->classes[object].statics : class->fields;
        for (uint32_t i = 0, count = is_class ? graph->classes[object].static_count : class->field_count; i < count;
             i++)
            if (fields[i].type == 'L')
                add_edge(reader, data + fields[i].offset, fields[i].is_referent && class->strength);
        for (size_t i = 0, length = class->element == 'L' ? graph_length(graph, object) : 0; i < length; i++) {
            add_edge(reader, data + i * reader->parser.id_bytes, false);
            release_behind(reader, data + i * reader->parser.id_bytes);
        }
        if (!class->is_permanent)
            BUFFER_PUSH(&reader->edges, uint32_t, graph_class_number(graph, object));
        if (BUFFER_COUNT(&reader->edges, uint32_t) > UINT32_MAX)
            return problem_set(reader->parser.problem, "%s is past the limit of %u references", reader->parser.name,
                               UINT32_MAX);
        graph->first_edges[object + 1] = BUFFER_COUNT(&reader->edges, uint32_t);
        if (!is_class && class->element != 'L')
            release_behind(reader, data);
    }
    graph->edges = *BUFFER_PUSH(&graph->owned, void *, reader->edges.data);
    reader->edges = (struct buffer){0};
    return true;
}

static struct graph_frame read_frame(struct hprof_parser *parser, uint64_t id)
{
    struct hprof_cursor record = hprof_find_record(parser, &parser->frames, id);
    cursor_skip(&record, parser->id_bytes);
    struct graph_frame frame = {0};
    frame.method = hprof_text(parser, cursor_take(&record, parser->id_bytes));
    frame.method = frame.method ? frame.method : "?";
    frame.descriptor = hprof_text(parser, cursor_take(&record, parser->id_bytes));
    frame.file = hprof_text(parser, cursor_take(&record, parser->id_bytes));
    struct hprof_cursor load = hprof_find_record(parser, &parser->classes_by_serial, cursor_take(&record, 4));
    cursor_skip(&load, 4);
    frame.class = key_map_get(&parser->classes, cursor_take(&load, parser->id_bytes));
    frame.line = (int32_t)cursor_take(&record, 4);
    return frame;
}

static void add_thread(struct reader *reader, object_number object, uint32_t trace_serial)
{
    struct hprof_parser *parser = &reader->parser;
    struct buffer *frames = &parser->graph->frames;
    struct graph_thread thread = {.object = object, .first_frame = BUFFER_COUNT(frames, struct graph_frame)};
    struct hprof_cursor trace = hprof_find_record(parser, &parser->traces, trace_serial);
    cursor_skip(&trace, 12);
    /* Threads that share a long trace must not multiply it. */
    for (uint64_t id; id = cursor_take(&trace, parser->id_bytes), !trace.is_short; thread.frame_count++) {
        if (BUFFER_COUNT(frames, struct graph_frame) >= MIN(parser->file.length / parser->id_bytes, (size_t)INT32_MAX))
            break;
        BUFFER_PUSH(frames, struct graph_frame, read_frame(parser, id));
    }
    BUFFER_PUSH(&parser->graph->threads, struct graph_thread, thread);
}

/* The stacks come early in a file, and the entries that tie them to their threads' objects may come last. */
static void add_cut_off_threads(struct reader *reader, struct key_map *threads)
{
    struct hprof_parser *parser = &reader->parser;
    for (uint32_t serial = 1; serial <= parser->traces.count; serial++) {
        struct hprof_cursor trace = hprof_find_record(parser, &parser->traces, serial);
        cursor_skip(&trace, 4);
        uint32_t thread = cursor_take(&trace, 4);
        if (!thread || key_map_get(threads, thread))
            continue;
        add_thread(reader, 0, serial);
        *key_map_at(threads, thread) = BUFFER_COUNT(&parser->graph->threads, struct graph_thread);
    }
}

static void add_roots(struct reader *reader)
{
    static const enum graph_root_kind kinds[UINT8_MAX + 1] = {
        [HPROF_ROOT_JNI_GLOBAL] = ROOT_JNI_GLOBAL, [HPROF_ROOT_JNI_LOCAL] = ROOT_NATIVE,
        [HPROF_ROOT_FRAME] = ROOT_FRAME,           [HPROF_ROOT_NATIVE_STACK] = ROOT_NATIVE,
        [HPROF_ROOT_STICKY_CLASS] = ROOT_CLASS,    [HPROF_ROOT_THREAD_BLOCK] = ROOT_NATIVE,
        [HPROF_ROOT_MONITOR] = ROOT_MONITOR,       [HPROF_ROOT_THREAD] = ROOT_THREAD};
    struct heap_graph *graph = reader->parser.graph;
    uint32_t id_bytes = reader->parser.id_bytes;
    struct key_map threads = {0};
    BUFFER_EACH (const uint8_t *, entry, &reader->roots) {
        const uint8_t *tail = *entry + 1 + id_bytes;
        if (**entry != HPROF_ROOT_THREAD)
            continue;
        add_thread(reader, find_object(reader, hprof_read(*entry + 1, id_bytes)), hprof_read(tail + 4, 4));
        *key_map_at(&threads, hprof_read(tail, 4)) = BUFFER_COUNT(&graph->threads, struct graph_thread);
    }
    if (graph->dump.cut_offset)
        add_cut_off_threads(reader, &threads);
    BUFFER_EACH (const uint8_t *, entry, &reader->roots) {
        const uint8_t *tail = *entry + 1 + id_bytes;
        struct graph_root root = {.object = find_object(reader, hprof_read(*entry + 1, id_bytes)),
                                  .kind = kinds[**entry]};
        if (root.kind == ROOT_THREAD || root.kind == ROOT_FRAME || root.kind == ROOT_NATIVE)
            root.thread = key_map_get(&threads, hprof_read(tail, 4));
        const struct graph_thread *thread =
            root.thread ? BUFFER_ITEMS(&graph->threads, struct graph_thread) + root.thread - 1 : NULL;
        if (root.kind == ROOT_FRAME && thread && hprof_read(tail + 4, 4) < thread->frame_count)
            root.frame = thread->first_frame + hprof_read(tail + 4, 4) + 1;
        if (root.object)
            BUFFER_PUSH(&graph->roots, struct graph_root, root);
    }
    /* HotSpot lists only the boot loader's classes, and no array's. */
    for (object_number class = 1; class <= graph->class_count; class ++)
        if (graph->classes[class].is_permanent && graph->classes[class].static_count)
            BUFFER_PUSH(&graph->roots, struct graph_root, {.object = class, .kind = ROOT_CLASS});
    key_map_free(&threads);
}

/* Without all roots and references, nothing can be called garbage. */
static bool keep_orphans(struct heap_graph *graph)
{
    LOCAL_BUFFER(orphans);
    orphans_find(graph, &orphans);
    BUFFER_EACH (object_number, orphan, &orphans)
        BUFFER_PUSH(&graph->roots, struct graph_root, {.object = *orphan, .kind = ROOT_CUT_OFF});
    return orphans.length;
}

bool hprof_read_bytes(struct span bytes, const char *name, uint32_t number, struct heap_graph *graph,
                      struct problem *problem)
{
    struct reader reader = {.parser = {.graph = graph, .file = bytes, .name = name, .problem = problem},
                            .released = bytes.data};
    struct hprof_parser *parser = &reader.parser;
    graph->layout.is_dump = true;
    graph->dump.number = number;
    graph->base = (uintptr_t)bytes.data;
    BUFFER_PUSH(&parser->dumped, struct dumped_class, {0});
    bool is_read = survey(&reader) && number_objects(&reader) && (find_loaders(&reader), link_objects(&reader));
    if (is_read)
        add_roots(&reader);

    struct buffer *buffers[] = {&reader.segments, &reader.roots, &reader.edges, &parser->records, &parser->dumped};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        buffer_free(buffers[i]);
    struct key_map *maps[] = {&parser->texts,  &parser->class_names, &parser->classes_by_serial,
                              &parser->frames, &parser->traces,      &parser->classes};
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++)
        key_map_free(maps[i]);
    free(reader.ids);
    free(reader.buckets);
    free(reader.chains);
    if (is_read)
        graph_mark_live(graph);
    if (is_read && (graph->dump.cut_offset ? keep_orphans(graph) : frozen_threads_recover(graph)))
        graph_mark_live(graph);
    return is_read;
}
