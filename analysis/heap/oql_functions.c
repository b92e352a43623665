/* The functions of jhat's OQL, some of which MAT has too. Each can also be called as a method of its first argument. */
#include "analysis/heap/oql_tree.h"
#include "base/key_map.h"

#include <inttypes.h>
#include <string.h>

object_number oql_require_object(struct oql_run *run, const struct oql_node *node, struct oql_value value)
{
    if (value.type != OQL_OBJECT && value.type != OQL_NULL)
        oql_fail(run, node, "%s needs an object of the heap, not %.80s", node->name, oql_to_text(run, value));
    return value.type == OQL_OBJECT ? value.object : 0;
}

OQL_FUNCTION(size_of)
{
    object_number object = oql_require_object(run, node, operands[0]);
    return oql_integer(object ? (int64_t)graph_bytes(run->graph, object) : 0);
}

OQL_FUNCTION(retained_size_of)
{
    object_number object = oql_require_object(run, node, operands[0]);
    return oql_integer(object ? (int64_t)inspector_retained(run->inspector, object) : 0);
}

OQL_FUNCTION(class_of_object)
{
    object_number object = oql_require_object(run, node, operands[0]);
    return oql_object(object ? graph_class_number(run->graph, object) : 0);
}

OQL_FUNCTION(id_of)
{
    object_number object = oql_require_object(run, node, operands[0]);
    return object ? oql_take_text(run, names_format("0x%" PRIx64, graph_id(run->graph, object))) : oql_object(0);
}

OQL_FUNCTION(referrers)
{
    object_number object = oql_require_object(run, node, operands[0]);
    size_t count = 0;
    const object_number *from = object ? inspector_referrers(run->inspector, object, &count) : NULL;
    struct buffer items = {0};
    for (size_t i = 0; i < count; i++)
        BUFFER_PUSH(&items, struct oql_value, oql_object(from[i]));
    return oql_take_list(run, &items);
}

/* Only through fields and elements, or by way of its class everything would be reached. */
static struct oql_value follow_references(struct oql_run *run, object_number start, bool is_transitive)
{
    struct buffer items = {0};
    struct key_map seen = {0};
    *key_map_at(&seen, start) = is_transitive;
    size_t next = 0;
    for (object_number from = start; from;) {
        for (struct graph_edge edge = graph_edges(run->graph, from); graph_next_edge(&edge);)
            if ((edge.field || edge.index >= 0) && !key_map_get(&seen, edge.target)) {
                *key_map_at(&seen, edge.target) = 1;
                BUFFER_PUSH(&items, struct oql_value, oql_object(edge.target));
            }
        from = is_transitive && next < BUFFER_COUNT(&items, struct oql_value)
                   ? BUFFER_ITEMS(&items, struct oql_value)[next++].object
                   : 0;
    }
    key_map_free(&seen);
    return oql_take_list(run, &items);
}

OQL_FUNCTION(referees)
{
    return follow_references(run, oql_require_object(run, node, operands[0]), false);
}

OQL_FUNCTION(reachables)
{
    return follow_references(run, oql_require_object(run, node, operands[0]), true);
}

OQL_FUNCTION(heap_objects)
{
    const struct heap_graph *graph = run->graph;
    bool is_class = operands[0].type == OQL_OBJECT && graph_is_class(graph, operands[0].object);
    const char *name = is_class           ? graph->classes[operands[0].object].name
                       : operands[0].type ? oql_to_text(run, operands[0])
                                          : "java.lang.Object";
    bool *chosen = oql_choose_classes(run, node, name, !operands[1].type || oql_is_true(operands[1]));
    struct buffer items = {0};
    GRAPH_EACH_OBJECT (object, graph)
        if (graph_is_live(graph, object) && (chosen[graph_class_number(graph, object)] || !operands[0].type))
            BUFFER_PUSH(&items, struct oql_value, oql_object(object));
    free(chosen);
    return oql_take_list(run, &items);
}

OQL_FUNCTION(heap_classes)
{
    struct buffer items = {0};
    for (object_number class = 1; class <= run->graph->class_count; class ++)
        if (graph_is_live(run->graph, class))
            BUFFER_PUSH(&items, struct oql_value, oql_object(class));
    return oql_take_list(run, &items);
}

OQL_FUNCTION(heap_roots)
{
    struct buffer items = {0};
    BUFFER_EACH (struct graph_root, root, &run->graph->roots)
        BUFFER_PUSH(&items, struct oql_value, oql_object(root->object));
    return oql_take_list(run, &items);
}

OQL_FUNCTION(heap_find_class)
{
    return oql_object(graph_find_class(run->graph, oql_to_text(run, operands[0]), 0));
}

OQL_FUNCTION(heap_find_object)
{
    return oql_object(graph_find_id(run->graph, strtoull(oql_to_text(run, operands[0]), NULL, 0)));
}

/* Evaluates the callback with two variables set: `first`, and the one after it. */
static struct oql_value call_back(struct oql_run *run, const struct oql_node *node, enum oql_variable first,
                                  struct oql_value a, struct oql_value b)
{
    struct oql_value *variables = run->variables + first, outer[] = {variables[0], variables[1]};
    variables[0] = a;
    variables[1] = b;
    struct oql_value result = oql_evaluate(run, node->operands->next);
    memcpy(variables, outer, sizeof outer);
    return result;
}

OQL_FUNCTION(map)
{
    struct oql_value list = oql_to_list(run, operands[0]);
    struct buffer items = {0};
    for (uint32_t i = 0; i < list.count; i++)
        BUFFER_PUSH(&items, struct oql_value,
                    node->operands->next ? call_back(run, node, OQL_IT, list.items[i], oql_integer(i)) : list.items[i]);
    return oql_take_list(run, &items);
}

OQL_FUNCTION(filter)
{
    struct oql_value list = oql_to_list(run, operands[0]);
    struct buffer items = {0};
    for (uint32_t i = 0; i < list.count; i++)
        if (!node->operands->next || oql_is_true(call_back(run, node, OQL_IT, list.items[i], oql_integer(i))))
            BUFFER_PUSH(&items, struct oql_value, list.items[i]);
    return oql_take_list(run, &items);
}

OQL_FUNCTION(count)
{
    return oql_integer(filter(run, node, operands).count);
}

OQL_FUNCTION(any)
{
    return oql_boolean(filter(run, node, operands).count);
}

/* Of a text, in UTF-16 units as Java has it. */
OQL_FUNCTION(length)
{
    const char *text = oql_text_of(run, operands[0]);
    int64_t units = 0;
    for (const unsigned char *next = (const unsigned char *)text; next && *next; next++)
        units += ((*next & 0xc0) != 0x80) + (*next >= 0xf0);
    return oql_integer(text ? units : oql_to_list(run, operands[0]).count);
}

OQL_FUNCTION(sum)
{
    struct oql_value terms = map(run, node, operands), total = oql_integer(0);
    for (uint32_t i = 0; i < terms.count; i++)
        total = terms.items[i].type == OQL_NULL ? total : oql_calculate(run, node, '+', total, terms.items[i]);
    return total;
}

/* A callback may say whether lhs beats rhs. */
static struct oql_value find_extreme(struct oql_run *run, const struct oql_node *node, struct oql_value values,
                                     int direction)
{
    struct oql_value list = oql_to_list(run, values), best = oql_object(0);
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i].type &&
            (!best.type || (node->operands->next ? oql_is_true(call_back(run, node, OQL_LEFT, list.items[i], best))
                                                 : oql_compare(run, list.items[i], best) * direction > 0)))
            best = list.items[i];
    return best;
}

OQL_FUNCTION(minimum)
{
    return find_extreme(run, node, operands[0], -1);
}

OQL_FUNCTION(maximum)
{
    return find_extreme(run, node, operands[0], 1);
}

struct sorting {
    struct oql_run *run;
    const struct oql_node *node; /* NULL for the values' own order */
};

static int compare_items(const void *a, const void *b, void *context)
{
    const struct sorting *sorting = context;
    struct oql_value first = *(const struct oql_value *)a, second = *(const struct oql_value *)b;
    if (!sorting->node)
        return oql_compare(sorting->run, first, second);
    return oql_compare(sorting->run, call_back(sorting->run, sorting->node, OQL_LEFT, first, second), oql_integer(0));
}

OQL_FUNCTION(sort)
{
    struct oql_value list = oql_to_list(run, operands[0]);
    struct buffer items = {0};
    if (list.count) {
        buffer_append(&items, list.items, list.count * sizeof *list.items);
        qsort_r(items.data, list.count, sizeof *list.items, compare_items,
                &(struct sorting){run, node->operands->next ? node : NULL});
    }
    return oql_take_list(run, &items);
}

OQL_FUNCTION(top)
{
    struct oql_value list = sort(run, node, operands);
    uint64_t most = operands[2].type == OQL_INTEGER ? (uint64_t)operands[2].integer : 10;
    list.count = list.count < most ? list.count : most;
    return list;
}

OQL_FUNCTION(unique)
{
    struct oql_value list = sort(run, node, operands);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list.count; i++)
        if (!kept || oql_compare(run, list.items[kept - 1], list.items[i]) != 0)
            list.items[kept++] = list.items[i];
    list.count = kept;
    return list;
}

OQL_FUNCTION(to_string)
{
    return (struct oql_value){OQL_TEXT, .text = oql_to_text(run, operands[0])};
}

OQL_FUNCTION(starts_with)
{
    const char *text = oql_text_of(run, operands[0]), *part = oql_to_text(run, operands[1]);
    return oql_boolean(text && strncmp(text, part, strlen(part)) == 0);
}

OQL_FUNCTION(ends_with)
{
    const char *text = oql_text_of(run, operands[0]), *part = oql_to_text(run, operands[1]);
    return oql_boolean(text && strlen(text) >= strlen(part) && strcmp(text + strlen(text) - strlen(part), part) == 0);
}

OQL_FUNCTION(includes)
{
    const char *text = oql_text_of(run, operands[0]);
    return oql_boolean(text && strstr(text, oql_to_text(run, operands[1])));
}

OQL_FUNCTION(equals)
{
    const char *text = oql_text_of(run, operands[0]);
    return oql_boolean(oql_compare(run, text ? (struct oql_value){OQL_TEXT, .text = text} : operands[0], operands[1]) ==
                       0);
}

static const struct oql_function functions[] = {
    {"sizeof", 1, 1, 0, size_of},
    {"rsizeof", 1, 1, 0, retained_size_of},
    {"classof", 1, 1, 0, class_of_object},
    {"objectid", 1, 1, 0, id_of},
    {"referrers", 1, 1, 0, referrers},
    {"referees", 1, 1, 0, referees},
    {"reachables", 1, 1, 0, reachables},
    /* The same, as MAT calls them. */
    {"@usedHeapSize", 1, 1, 0, size_of},
    {"@retainedHeapSize", 1, 1, 0, retained_size_of},
    {"@clazz", 1, 1, 0, class_of_object},
    {"@valueArray", 1, 1, 0, map},
    {"@referenceArray", 1, 1, 0, map},
    {"inbounds", 1, 1, 0, referrers},
    {"outbounds", 1, 1, 0, referees},
    {"snapshot.@classes", 0, 0, 0, heap_classes},

    {"heap.objects", 0, 2, 0, heap_objects},
    {"heap.classes", 0, 0, 0, heap_classes},
    {"heap.roots", 0, 0, 0, heap_roots},
    {"heap.findClass", 1, 1, 0, heap_find_class},
    {"heap.findObject", 1, 1, 0, heap_find_object},
    {"map", 2, 2, 2, map},
    {"toArray", 1, 1, 0, map},
    {"filter", 2, 2, 2, filter},
    {"count", 1, 2, 2, count},
    {"contains", 2, 2, 2, any},
    {"length", 1, 1, 0, length},
    {"sum", 1, 2, 2, sum},
    {"min", 1, 2, 2, minimum},
    {"max", 1, 2, 2, maximum},
    {"sort", 1, 2, 2, sort},
    {"top", 2, 3, 2, top},
    {"unique", 1, 1, 0, unique},
    {"toString", 1, 1, 0, to_string},
    {"startsWith", 2, 2, 0, starts_with},
    {"endsWith", 2, 2, 0, ends_with},
    {"includes", 2, 2, 0, includes},
    {"equals", 2, 2, 0, equals},
};

const struct oql_function *oql_function_named(const char *name)
{
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return oql_mat_function_named(name);
}
