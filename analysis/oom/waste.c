/* Adds up waste by text, or by class and holder. */
#include "analysis/oom/waste.h"

#include "analysis/heap/collections.h"
#include "analysis/oom/ownership.h"
#include "base/printable.h"

#include <xxhash.h>

enum { OVERSIZED_FACTOR = 4 };

struct waste_group {
    object_number example;
    uint32_t holder, holder_count; /* the holder of the most of them */
    uint64_t count, bytes, elements, slots;
};

struct waste_table {
    struct buffer groups;
    struct key_map places; /* from 1 */
};

struct waste_search {
    const struct heap_graph *graph;
    struct holders holders;
    struct ownership ownership;
    bool *is_counted; /* by object: an array that strings share, or a set's map */
    struct waste_table strings, empty, oversized;
};

static uint32_t holder_of(const struct waste_search *search, object_number object)
{
    return BUFFER_ITEMS(&search->ownership.holdings, struct holding)[search->ownership.holding_of[object]].holder;
}

static struct waste_group *group_at(struct waste_table *table, uint64_t key, object_number example, uint32_t holder)
{
    uint64_t *place = key_map_at(&table->places, key);
    if (!*place) {
        BUFFER_PUSH(&table->groups, struct waste_group, {.example = example, .holder = holder});
        *place = BUFFER_COUNT(&table->groups, struct waste_group);
    }
    return &BUFFER_ITEMS(&table->groups, struct waste_group)[*place - 1];
}

/* The first string with a text is needed, and the others are waste. Up to JDK 6 a substring has part of an array. */
static void find_duplicate_strings(struct waste_search *search)
{
    const struct heap_graph *graph = search->graph;
    struct key_map firsts = {0}, by_holder = {0};
    GRAPH_EACH_OBJECT (object, graph) {
        struct string_units units = names_string_units(graph, graph_is_live(graph, object) ? object : 0);
        if (!units.array)
            continue;
        bool has_own_array =
            !search->is_counted[units.array] && (units.type != 'C' || units.count == graph_length(graph, units.array));
        search->is_counted[units.array] = true;
        uint64_t text = XXH3_64bits_withSeed(units.bytes.data, units.bytes.length, units.type);
        uint64_t *first = key_map_at(&firsts, text);
        if (!*first) {
            *first = object;
            continue;
        }
        struct waste_group *group = group_at(&search->strings, text, *first, 0);
        group->count++;
        group->bytes += graph_bytes(graph, object) + (has_own_array ? graph_bytes(graph, units.array) : 0);
        uint64_t held = ++*key_map_at(&by_holder, *first << 32 | holder_of(search, object));
        if (held > group->holder_count) {
            group->holder = holder_of(search, object);
            group->holder_count = held;
        }
    }
    key_map_free(&firsts);
    key_map_free(&by_holder);
}

static void weigh_collection(struct waste_search *search, object_number object, struct java_collection collection)
{
    const struct heap_graph *graph = search->graph;
    uint64_t slots = collection.array ? graph_length(graph, collection.array) : 0;
    if (collection.size && (slots <= (uint64_t)collection.size * OVERSIZED_FACTOR || slots <= collection.slots_needed))
        return;
    uint32_t holder = holder_of(search, object);
    struct waste_group *group = group_at(collection.size ? &search->oversized : &search->empty,
                                         (uint64_t)holder << 32 | graph_class_number(graph, object), object, holder);
    group->count++;
    group->elements += collection.size;
    group->slots += slots;
    /* An array without room is one that all new lists share. */
    if (collection.size)
        group->bytes +=
            (slots - collection.slots_needed) * (graph->dump.model.reference_bytes ?: graph->layout.reference_bytes);
    else
        group->bytes += graph_bytes(graph, object) +
                        (collection.store != object ? graph_bytes(graph, collection.store) : 0) +
                        (slots ? graph_bytes(graph, collection.array) : 0);
}

/* The first round finds the maps that are only the insides of sets. */
static void find_spare_room(struct waste_search *search)
{
    const struct heap_graph *graph = search->graph;
    const struct collection_kind **kinds = graph_new_array(graph->class_count + 1, sizeof(void *));
    for (object_number class = 1; class <= graph->class_count; class ++)
        kinds[class] = collections_kind_of(graph, class);
    for (int round = 0; round < 2; round++)
        GRAPH_EACH_OBJECT (object, graph) {
            const struct collection_kind *kind = kinds[graph_class_number(graph, object)];
            if (!kind || !graph_is_live(graph, object) || search->is_counted[object])
                continue;
            struct java_collection collection = collections_describe(graph, object, kind);
            search->is_counted[collection.store] |= collection.store != object;
            if (round == 1 && collection.kind)
                weigh_collection(search, object, collection);
        }
    free(kinds);
}

static int most_bytes_first(const void *a, const void *b)
{
    const struct waste_group *first = a, *second = b;
    return LARGER_FIRST(first->bytes, second->bytes) ?: LARGER_FIRST(second->example, first->example);
}

static json_t *describe_group(const struct waste_search *search, const struct waste_group *group)
{
    const struct heap_graph *graph = search->graph;
    json_t *row =
        json_pack("{sI sI so?}", "bytes", (json_int_t)group->bytes, "count", (json_int_t)group->count, "holder",
                  group->holder ? printable_json(holders_at(&search->holders, group->holder)->name) : NULL);
    char *text = names_string(graph, group->example, WASTE_TEXT_CHARS);
    json_object_update_new(
        row, text ? json_pack("{so sI}", "text", names_take_json(text), "length",
                              (json_int_t)names_string_units(graph, group->example).count)
                  : json_pack("{so sI sI}", "class", printable_json(graph_class_of(graph, group->example)->name),
                              "elements", (json_int_t)group->elements, "slots", (json_int_t)group->slots));
    return row;
}

/* Frees the table. */
static json_t *describe_table(const struct waste_search *search, struct waste_table *table, size_t most_rows)
{
    json_t *rows = json_array();
    uint64_t count = 0, bytes = 0;
    BUFFER_SORT(&table->groups, struct waste_group, most_bytes_first);
    BUFFER_EACH (struct waste_group, group, &table->groups) {
        count += group->count;
        bytes += group->bytes;
        if (json_array_size(rows) < most_rows)
            json_array_append_new(rows, describe_group(search, group));
    }
    buffer_free(&table->groups);
    key_map_free(&table->places);
    return json_pack("{sI sI so}", "bytes", (json_int_t)bytes, "count", (json_int_t)count, "rows", rows);
}

json_t *waste_report(const struct heap_graph *graph, size_t most_rows)
{
    struct waste_search search = {graph, .is_counted = graph_new_array(graph->object_count + 1ULL, sizeof(bool))};
    ownership_find(&search.ownership, graph, &search.holders);
    find_duplicate_strings(&search);
    find_spare_room(&search);
    uint64_t live_bytes = 0;
    GRAPH_EACH_OBJECT (object, graph)
        live_bytes += graph_is_live(graph, object) ? graph_bytes(graph, object) : 0;
    json_t *report = json_pack("{sI so so so}", "live_bytes", (json_int_t)live_bytes, "duplicate_strings",
                               describe_table(&search, &search.strings, most_rows), "empty_collections",
                               describe_table(&search, &search.empty, most_rows), "oversized_collections",
                               describe_table(&search, &search.oversized, most_rows));
    ownership_free(&search.ownership);
    holders_free(&search.holders);
    free(search.is_counted);
    return report;
}
