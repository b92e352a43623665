/* Counts objects by class. Classes of one name from several loaders share a row. */
#include "analysis/heap/histogram.h"

#include "base/printable.h"

#include <string.h>
#include <xxhash.h>

struct row {
    char *name;
    struct class_share share;
};

void histogram_add(struct histogram *histogram, const char *class_name, int64_t instances, int64_t bytes)
{
    uint64_t *place = key_map_at(&histogram->by_name, XXH3_64bits(class_name, strlen(class_name)));
    if (!*place) {
        BUFFER_PUSH(&histogram->rows, struct row, {.name = problem_require_memory(strdup(class_name))});
        *place = BUFFER_COUNT(&histogram->rows, struct row);
    }
    struct class_share *share = &BUFFER_ITEMS(&histogram->rows, struct row)[*place - 1].share;
    share->instances += instances;
    share->bytes += bytes;
}

struct class_share *histogram_shares(const struct heap_graph *graph)
{
    return problem_require_memory(calloc(graph->class_count + 1, sizeof(struct class_share)));
}

void histogram_add_shares(struct histogram *histogram, const struct heap_graph *graph, struct class_share *shares)
{
    for (object_number class = 0; class <= graph->class_count; class ++)
        if (shares[class].instances)
            histogram_add(histogram, graph->classes[class].name, shares[class].instances, shares[class].bytes);
    free(shares);
}

void histogram_add_graph(struct histogram *histogram, const struct heap_graph *graph, bool all, int sign)
{
    struct class_share *shares = histogram_shares(graph);
    GRAPH_EACH_OBJECT (object, graph)
        if (all || graph_is_live(graph, object))
            histogram_count(shares, graph, object);
    for (object_number class = 0; class <= graph->class_count; class ++)
        shares[class] = (struct class_share){shares[class].instances * sign, shares[class].bytes * sign};
    histogram_add_shares(histogram, graph, shares);
}

static int most_bytes_first(const void *a, const void *b)
{
    const struct row *first = a, *second = b;
    int order = LARGER_FIRST(first->share.bytes, second->share.bytes);
    return order ? order : strcmp(first->name, second->name);
}

json_t *histogram_finish(struct histogram *histogram, size_t limit)
{
    json_t *rows = json_array();
    BUFFER_SORT(&histogram->rows, struct row, most_bytes_first);
    BUFFER_EACH (struct row, row, &histogram->rows) {
        if (json_array_size(rows) < limit && (row->share.instances || row->share.bytes))
            json_array_append_new(rows,
                                  json_pack("{sosIsI}", "class", printable_json(row->name), "instances",
                                            (json_int_t)row->share.instances, "bytes", (json_int_t)row->share.bytes));
        free(row->name);
    }
    buffer_free(&histogram->rows);
    key_map_free(&histogram->by_name);
    return rows;
}
