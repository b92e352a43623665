/* Reading objects, fields and edges from a heap graph. */
#include "analysis/heap/graph.h"

#include "analysis/heap/hprof_format.h"
#include "vm/inspect/values.h"

#include <string.h>
#include <sys/mman.h>

uint32_t graph_type_bytes(const struct heap_graph *graph, char type)
{
    switch (type) {
    case 'L':
        return graph->layout.reference_bytes;
    case 'J':
    case 'D':
        return 8;
    case 'I':
    case 'F':
        return 4;
    case 'C':
    case 'S':
        return 2;
    default:
        return 1;
    }
}

uint64_t graph_read(const struct heap_graph *graph, const uint8_t *place, char type)
{
    uint32_t bytes = graph_type_bytes(graph, type);
    if (graph->layout.is_dump)
        return hprof_read(place, bytes);
    return bytes == 4   ? *(const uint32_t *)place
           : bytes == 8 ? *(const uint64_t *)place
           : bytes == 2 ? *(const uint16_t *)place
                        : *place;
}

uint64_t graph_id(const struct heap_graph *graph, object_number object)
{
    const uint8_t *data = graph_data(graph, object);
    if (!graph->layout.is_dump)
        return (uintptr_t)data - graph->base;
    uint32_t id_bytes = graph->layout.reference_bytes;
    char element = graph_class_of(graph, object)->element;
    return hprof_read(graph_is_class(graph, object) ? data : data - hprof_head_bytes(element, id_bytes), id_bytes);
}

object_number graph_find_id(const struct heap_graph *graph, uint64_t id)
{
    GRAPH_EACH_OBJECT (object, graph)
        if (graph_id(graph, object) == id)
            return object;
    return 0;
}

object_number graph_find_class(const struct heap_graph *graph, const char *name, object_number after)
{
    for (object_number class = after + 1; class <= graph->class_count; class ++)
        if (strcmp(graph->classes[class].name, name) == 0)
            return class;
    return 0;
}

bool graph_extends(const struct heap_graph *graph, object_number class, const char *name)
{
    for (; class; class = graph->classes[class].super)
        if (strcmp(graph->classes[class].name, name) == 0)
            return true;
    return false;
}

uint32_t graph_length(const struct heap_graph *graph, object_number array)
{
    char element = graph_class_of(graph, array)->element;
    const uint8_t *data = graph_data(graph, array);
    if (!element)
        return 0;
    if (!graph->layout.is_dump)
        return ((const struct array *)data)->length;
    return hprof_read(data - 4 - (element == 'L' ? graph->layout.reference_bytes : 1), 4);
}

const uint8_t *graph_elements(const struct heap_graph *graph, object_number array)
{
    return graph_data(graph, array) + (graph->layout.is_dump ? 0 : ARRAY_HEADER_BYTES);
}

static const struct graph_field *fields_of(const struct heap_graph *graph, object_number object, uint32_t *count)
{
    bool is_class = graph_is_class(graph, object);
    const struct graph_class *class = is_class ? &graph->classes[object] : graph_class_of(graph, object);
    *count = is_class ? class->static_count : class->field_count;
    return is_class ? class->statics : class->fields;
}

const struct graph_field *graph_find_field(const struct heap_graph *graph, object_number object, const char *name)
{
    uint32_t count = 0;
    const struct graph_field *fields = object ? fields_of(graph, object, &count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(fields[i].name, name) == 0)
            return &fields[i];
    return NULL;
}

object_number graph_get_object(const struct heap_graph *graph, object_number object, const char *name)
{
    const struct graph_field *field = graph_find_field(graph, object, name);
    if (field)
        for (struct graph_edge edge = graph_edges(graph, object); graph_next_edge(&edge);)
            if (edge.field == field)
                return edge.target;
    return 0;
}

int64_t graph_integer(uint64_t bits, char type)
{
    return type == 'B' ? (int8_t)bits : type == 'S' ? (int16_t)bits : type == 'I' ? (int32_t)bits : (int64_t)bits;
}

double graph_real(uint64_t bits, char type)
{
    union value value = {bits};
    return type == 'F' ? value.f : value.d;
}

int64_t graph_get_integer(const struct heap_graph *graph, object_number object, const char *name)
{
    const struct graph_field *field = graph_find_field(graph, object, name);
    if (!field || strchr("LFD", field->type))
        return 0;
    return graph_integer(graph_read(graph, graph_data(graph, object) + field->offset, field->type), field->type);
}

struct graph_edge graph_edges(const struct heap_graph *graph, object_number object)
{
    struct graph_edge edge = {
        .graph = graph, .next_edge = graph->first_edges[object], .end_edge = graph->first_edges[object + 1]};
    if (graph_class_of(graph, object)->element == 'L') {
        edge.data = graph_elements(graph, object);
        edge.slot_count = graph_length(graph, object);
    } else {
        edge.data = graph_data(graph, object);
        edge.fields = fields_of(graph, object, &edge.slot_count);
    }
    return edge;
}

static void find_slot(struct graph_edge *edge)
{
    const struct heap_graph *graph = edge->graph;
    edge->field = NULL;
    edge->index = -1;
    while (edge->next_slot < edge->slot_count) {
        size_t slot = edge->next_slot++;
        if (!edge->fields) {
            if (graph_read(graph, edge->data + slot * graph->layout.reference_bytes, 'L')) {
                edge->index = slot;
                return;
            }
        } else if (edge->fields[slot].type == 'L' && graph_read(graph, edge->data + edge->fields[slot].offset, 'L')) {
            edge->field = &edge->fields[slot];
            return;
        }
    }
}

bool graph_next_edge(struct graph_edge *edge)
{
    while (edge->next_edge < edge->end_edge) {
        uint32_t target = edge->graph->edges[edge->next_edge++];
        find_slot(edge);
        edge->target = target & ~EDGE_WEAK;
        edge->is_weak = target & EDGE_WEAK;
        if (edge->target)
            return true;
    }
    return false;
}

struct graph_edge graph_edge_between(const struct heap_graph *graph, object_number from, object_number to)
{
    struct graph_edge found = {.index = -1};
    for (struct graph_edge edge = graph_edges(graph, from); graph_next_edge(&edge);)
        if (edge.target == to) {
            found = edge;
            if (!edge.is_weak)
                break;
        }
    return found;
}

void graph_free(struct heap_graph *graph)
{
    if (graph->mapped_bytes)
        munmap((void *)graph->base, graph->mapped_bytes);
    BUFFER_EACH (void *, block, &graph->owned)
        free(*block);
    buffer_free(&graph->owned);
    buffer_free(&graph->roots);
    buffer_free(&graph->threads);
    buffer_free(&graph->frames);
    *graph = (struct heap_graph){0};
}

void *graph_new_array(size_t count, size_t size)
{
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    void *array = problem_require_memory(calloc(count, size));
    /* Traversals are bound by misses of the address cache. */
    uintptr_t start = align_up((uintptr_t)array, HUGE_PAGE_BYTES),
              end = ((uintptr_t)array + count * size) & -(uintptr_t)HUGE_PAGE_BYTES;
    if (start < end)
        madvise((void *)start, end - start, MADV_HUGEPAGE);
    return array;
}

void *graph_allocate(struct heap_graph *graph, size_t count, size_t size)
{
    return *BUFFER_PUSH(&graph->owned, void *, graph_new_array(count + 1, size));
}

const char *graph_class_name(struct heap_graph *graph, const char *internal, size_t length)
{
    size_t dimensions = 0;
    while (dimensions < length && internal[dimensions] == '[')
        dimensions++;
    const char *element = internal + dimensions;
    length -= dimensions;
    if (dimensions && length > 2 && *element == 'L') {
        element++;
        length -= 2;
    } else if (dimensions && length == 1 && hprof_type_name(*element)) {
        element = hprof_type_name(*element);
        length = strlen(element);
    }
    char *name = graph_allocate(graph, length + 2 * dimensions, 1);
    for (size_t i = 0; i < length; i++) {
        /* The name of a hidden class ends in an address, which Java shows after a slash. */
        bool is_address_next = i + 2 < length && element[i + 1] == '0' && element[i + 2] == 'x';
        name[i] = element[i] == '+' && is_address_next ? '/' : element[i] == '/' ? '.' : element[i];
    }
    for (size_t i = 0; i < 2 * dimensions; i++)
        name[length + i] = "[]"[i % 2];
    return name;
}

static void mark(struct heap_graph *graph, object_number object, struct buffer *gray)
{
    if (graph_is_live(graph, object))
        return;
    graph->live[object / 64] |= 1ULL << object % 64;
    if (graph->first_edges[object] != graph->first_edges[object + 1])
        BUFFER_PUSH(gray, object_number, object);
}

void graph_mark_live(struct heap_graph *graph)
{
    graph->live = graph_allocate(graph, graph->object_count / 64, sizeof *graph->live);
    LOCAL_BUFFER(gray);
    LOCAL_BUFFER(keeping); /* edges that keep their target if nothing else does */
    graph->live[0] = 1;
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        mark(graph, root->object, &gray);
    for (size_t next = 0;;) {
        while (gray.length) {
            gray.length -= sizeof(object_number);
            object_number object = *(object_number *)(gray.data + gray.length);
            for (uint32_t i = graph->first_edges[object]; i < graph->first_edges[object + 1]; i++) {
                if (!(graph->edges[i] & EDGE_WEAK)) {
                    mark(graph, graph->edges[i], &gray);
                    continue;
                }
                enum graph_strength strength = graph_class_of(graph, object)->strength;
                if (strength == STRENGTH_SOFT || strength == STRENGTH_FINAL)
                    BUFFER_PUSH(&keeping, uint32_t, i);
            }
        }
        if (next == BUFFER_COUNT(&keeping, uint32_t))
            break;
        uint32_t *edge = &graph->edges[BUFFER_ITEMS(&keeping, uint32_t)[next++]];
        if (!graph_is_live(graph, *edge & ~EDGE_WEAK))
            mark(graph, *edge &= ~EDGE_WEAK, &gray);
    }
    graph->live[0] &= ~1ULL;
}
