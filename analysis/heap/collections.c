/* Reads collections through their private fields. One of an older JDK that has other fields is not recognised. A dump
 * may be damaged or show one in the middle of a change, so every walk ends after as many steps as there are elements.
 */
#include "analysis/heap/collections.h"

#include "analysis/heap/jdk_fields.h"

#include <string.h>
#include <sys/param.h>

enum storage { STORED_IN_ARRAY, STORED_IN_RING, STORED_IN_BUCKETS, STORED_IN_CHAIN, STORED_IN_TREE, STORED_IN_MAP };

struct collection_kind {
    const char *class_name;
    enum storage storage;
    const char *start, *size; /* fields; without a size, the array is full */
    bool is_set;
};

static const struct collection_kind kinds[] = {
    {"java.util.ArrayList", STORED_IN_ARRAY, JDK_LIST_ELEMENTS, JDK_COLLECTION_SIZE, false},
    {"java.util.Vector", STORED_IN_ARRAY, JDK_LIST_ELEMENTS, JDK_VECTOR_SIZE, false},
    {"java.util.PriorityQueue", STORED_IN_ARRAY, JDK_PRIORITY_QUEUE_ELEMENTS, JDK_COLLECTION_SIZE, false},
    {"java.util.concurrent.CopyOnWriteArrayList", STORED_IN_ARRAY, JDK_COPYING_LIST_ELEMENTS, NULL, false},
    {"java.util.ArrayDeque", STORED_IN_RING, JDK_DEQUE_ELEMENTS, JDK_DEQUE_TAIL, false},
    {"java.util.LinkedList", STORED_IN_CHAIN, JDK_CHAIN_FIRST, JDK_COLLECTION_SIZE, false},
    {"java.util.HashMap", STORED_IN_BUCKETS, JDK_MAP_TABLE, JDK_COLLECTION_SIZE, false},
    {"java.util.WeakHashMap", STORED_IN_BUCKETS, JDK_MAP_TABLE, JDK_COLLECTION_SIZE, false},
    {"java.util.Hashtable", STORED_IN_BUCKETS, JDK_MAP_TABLE, JDK_COLLECTION_COUNT, false},
    {"java.util.concurrent.ConcurrentHashMap", STORED_IN_BUCKETS, JDK_MAP_TABLE, JDK_CONCURRENT_MAP_SIZE, false},
    {"java.util.TreeMap", STORED_IN_TREE, JDK_TREE_ROOT, JDK_COLLECTION_SIZE, false},
    {"java.util.HashSet", STORED_IN_MAP, JDK_INNER_MAP, NULL, true},
    {"java.util.TreeSet", STORED_IN_MAP, JDK_INNER_TREE, NULL, true},
    {"java.util.Properties", STORED_IN_MAP, JDK_INNER_MAP, NULL, false},
};

/* A subclass may have a field of the same name. */
static const struct graph_field *declared_field(const struct heap_graph *graph, object_number class,
                                                const struct collection_kind *kind, const char *name)
{
    const struct graph_class *known = &graph->classes[class];
    for (const struct graph_field *field = known->fields; field < known->fields + known->field_count; field++)
        if (strcmp(field->name, name) == 0 && strcmp(graph->classes[field->declarer].name, kind->class_name) == 0)
            return field;
    return NULL;
}

const struct collection_kind *collections_kind_of(const struct heap_graph *graph, object_number class)
{
    for (object_number each = class; each; each = graph->classes[each].super)
        for (const struct collection_kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++)
            if (strcmp(graph->classes[each].name, kind->class_name) == 0 &&
                declared_field(graph, class, kind, kind->start) &&
                (!kind->size || declared_field(graph, class, kind, kind->size)))
                return kind;
    return NULL;
}

static object_number start_of(const struct heap_graph *graph, object_number object, const struct collection_kind *kind)
{
    const struct graph_field *field = declared_field(graph, graph_class_number(graph, object), kind, kind->start);
    for (struct graph_edge edge = graph_edges(graph, object); graph_next_edge(&edge);)
        if (edge.field == field)
            return edge.target;
    return 0;
}

static uint64_t size_of(const struct heap_graph *graph, const struct java_collection *collection)
{
    const struct collection_kind *kind = collection->kind;
    uint64_t slots = collection->array ? graph_length(graph, collection->array) : 0;
    if (!kind->size)
        return slots;
    const struct graph_field *field =
        declared_field(graph, graph_class_number(graph, collection->store), kind, kind->size);
    uint64_t size = graph_read(graph, graph_data(graph, collection->store) + field->offset, field->type);
    if (kind->storage == STORED_IN_RING)
        return slots ? (size + slots - (uint64_t)graph_get_integer(graph, collection->store, JDK_DEQUE_HEAD)) % slots
                     : 0;
    object_number cells = graph_get_object(graph, collection->store, JDK_CONCURRENT_MAP_CELLS);
    if (cells)
        for (struct graph_edge edge = graph_edges(graph, cells); graph_next_edge(&edge);)
            size += (uint64_t)graph_get_integer(graph, edge.target, JDK_CELL_VALUE);
    return size;
}

struct java_collection collections_describe(const struct heap_graph *graph, object_number object,
                                            const struct collection_kind *kind)
{
    bool is_set = kind && kind->is_set;
    if (kind && kind->storage == STORED_IN_MAP) {
        object = start_of(graph, object, kind);
        kind = object ? collections_kind_of(graph, graph_class_number(graph, object)) : NULL;
    }
    if (!kind || kind->storage == STORED_IN_MAP)
        return (struct java_collection){0};
    object_number start = start_of(graph, object, kind);
    struct java_collection collection = {
        kind, object, start && graph_class_of(graph, start)->element == 'L' ? start : 0,
        .is_map = !is_set && (kind->storage == STORED_IN_BUCKETS || kind->storage == STORED_IN_TREE)};
    uint64_t size = MIN(size_of(graph, &collection), (uint64_t)INT32_MAX), buckets = 1;
    while (buckets * 3 < size * 4)
        buckets *= 2;
    collection.size = size;
    collection.slots_needed = kind->storage == STORED_IN_BUCKETS ? MIN(buckets, (uint64_t)INT32_MAX) : size;
    return collection;
}

struct listing {
    const struct heap_graph *graph;
    struct buffer *entries;
    uint32_t left;
};

static void add_entry(struct listing *listing, object_number node)
{
    const struct heap_graph *graph = listing->graph;
    BUFFER_PUSH(listing->entries, struct collection_entry,
                {graph_get_object(graph, node, JDK_ENTRY_KEY) ?: graph_get_object(graph, node, JDK_NODE_ITEM)
                     ?: graph_get_object(graph, node, JDK_REFERENCE_REFERENT),
                 graph_get_object(graph, node, JDK_ENTRY_VALUE) ?: graph_get_object(graph, node, JDK_CONCURRENT_ENTRY_VALUE)});
    listing->left--;
}

static void list_chain(struct listing *listing, object_number node, const char *link)
{
    for (; node && listing->left; node = graph_get_object(listing->graph, node, link))
        add_entry(listing, node);
}

static void list_buckets(struct listing *listing, const struct java_collection *map)
{
    const struct heap_graph *graph = listing->graph;
    object_number oldest = graph_extends(graph, graph_class_number(graph, map->store), "java.util.LinkedHashMap")
                               ? graph_get_object(graph, map->store, JDK_LINKED_MAP_FIRST)
                               : 0;
    if (graph_find_field(graph, oldest, JDK_NODE_AFTER))
        list_chain(listing, oldest, JDK_NODE_AFTER);
    else if (map->array)
        /* A crowded bucket of a ConcurrentHashMap has a node that is no entry. */
        for (struct graph_edge edge = graph_edges(graph, map->array); graph_next_edge(&edge) && edge.index >= 0;)
            list_chain(listing, graph_get_object(graph, edge.target, JDK_CHAIN_FIRST) ?: edge.target, JDK_NODE_NEXT);
}

static void list_tree(struct listing *listing, object_number node)
{
    enum { DEEPEST = 64 }; /* of a red-black tree with 2^31 nodes */
    object_number path[DEEPEST];
    for (size_t depth = 0; listing->left && (node || depth);)
        if (node && depth < DEEPEST) {
            path[depth++] = node;
            node = graph_get_object(listing->graph, node, JDK_NODE_LEFT);
        } else {
            add_entry(listing, path[--depth]);
            node = graph_get_object(listing->graph, path[depth], JDK_NODE_RIGHT);
        }
}

static void list_array(const struct heap_graph *graph, const struct java_collection *list, struct buffer *entries)
{
    uint64_t slots = graph_length(graph, list->array), size = MIN(list->size, slots);
    uint64_t head = list->kind->storage == STORED_IN_RING ? graph_get_integer(graph, list->store, JDK_DEQUE_HEAD) : 0;
    if (!size)
        return;
    struct collection_entry *added = memset(buffer_extend(entries, size * sizeof *added), 0, size * sizeof *added);
    for (struct graph_edge edge = graph_edges(graph, list->array); graph_next_edge(&edge) && edge.index >= 0;)
        if ((edge.index + slots - head) % slots < size)
            added[(edge.index + slots - head) % slots].key = edge.target;
}

void collections_list(const struct heap_graph *graph, const struct java_collection *collection, struct buffer *entries)
{
    struct listing listing = {graph, entries, MIN(collection->size, graph->object_count)};
    enum storage storage = collection->kind->storage;
    if (storage == STORED_IN_BUCKETS)
        list_buckets(&listing, collection);
    else if (storage == STORED_IN_CHAIN)
        list_chain(&listing, start_of(graph, collection->store, collection->kind), JDK_NODE_NEXT);
    else if (storage == STORED_IN_TREE)
        list_tree(&listing, start_of(graph, collection->store, collection->kind));
    else if (collection->array)
        list_array(graph, collection, entries);
}
