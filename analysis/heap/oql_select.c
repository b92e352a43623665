/* Runs a query and its subqueries: goes through the rows, and gathers the results. */
#include "analysis/heap/oql_tree.h"
#include "base/printable.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

/* The whole query's results become JSON at once, so that each row's memory can be freed. A subquery's are kept. */
struct oql_results {
    json_t *json; /* or NULL */
    size_t limit;
    struct buffer items;
};

/* One select, while it runs. */
struct oql_pass {
    struct oql_run *run;
    struct oql_select *select;
    struct oql_results *results;
    struct key_map seen; /* by hash, for DISTINCT */
    bool *is_selected;   /* by object, for AS RETAINED SET */
    int64_t row_count;
};

static json_t *to_json(const struct heap_graph *graph, struct oql_value value)
{
    if (value.type == OQL_LIST || value.type == OQL_RECORD) {
        json_t *items = value.type == OQL_LIST ? json_array() : json_object();
        for (uint32_t i = 0; value.type == OQL_LIST && i < value.count; i++)
            json_array_append_new(items, to_json(graph, value.items[i]));
        for (uint32_t i = 0; value.type == OQL_RECORD && i + 1 < value.count; i += 2) {
            json_t *name = printable_json(value.items[i].text);
            json_object_set_new(items, json_string_value(name), to_json(graph, value.items[i + 1]));
            json_decref(name);
        }
        return items;
    }
    if (value.type == OQL_BOOLEAN || value.type == OQL_INTEGER || value.type == OQL_REAL)
        return inspector_primitive(value.integer, value.type == OQL_REAL ? 'D' : value.type == OQL_INTEGER ? 'J' : 'Z');
    return value.type == OQL_TEXT     ? printable_json(value.text)
           : value.type == OQL_OBJECT ? inspector_mention(graph, value.object)
                                      : json_null();
}

static void free_since(struct buffer *blocks, size_t length)
{
    for (; blocks->length > length; blocks->length -= sizeof(void *))
        free(BUFFER_ITEMS(blocks, void *)[BUFFER_COUNT(blocks, void *) - 1]);
}

/* Equal values of one kind have equal hashes, and so have equal numbers. */
static uint64_t hash_of(struct oql_value value)
{
    if (value.type == OQL_TEXT)
        return XXH3_64bits(value.text, strlen(value.text));
    if (value.type == OQL_BOOLEAN ||
        (value.type == OQL_REAL && fabs(value.real) < 0x1p63 && value.real == trunc(value.real)))
        value = oql_integer(value.type == OQL_REAL ? (int64_t)value.real : value.integer);
    uint64_t hash = value.type == OQL_OBJECT                              ? value.object
                    : value.type == OQL_INTEGER || value.type == OQL_REAL ? value.integer
                                                                          : 0;
    for (uint32_t i = 0; i < value.count; i++)
        hash = XXH3_64bits_withSeed(&hash, sizeof hash, hash_of(value.items[i]));
    return XXH3_64bits_withSeed(&hash, sizeof hash, value.type);
}

/* As in MAT, a number stands for the object that has it as its @objectId, or else as its address. */
static struct oql_value to_object(struct oql_run *run, const struct oql_node *node, struct oql_value value)
{
    if (value.type != OQL_INTEGER)
        return value;
    uint64_t number = value.integer;
    object_number object = number <= run->graph->object_count ? number : graph_find_id(run->graph, number);
    return object || !number ? oql_object(object) : oql_fail(run, node, "this heap has no object 0x%" PRIx64, number);
}

static bool wants_more(const struct oql_pass *pass)
{
    return !pass->run->has_failed &&
           (!pass->results->json || json_array_size(pass->results->json) < pass->results->limit);
}

static void add_result(struct oql_pass *pass, struct oql_value value)
{
    if (!pass->results->json)
        BUFFER_PUSH(&pass->results->items, struct oql_value, value);
    else if (wants_more(pass))
        json_array_append_new(pass->results->json, to_json(pass->run->graph, value));
}

static void offer(struct oql_pass *pass, struct oql_value value)
{
    const struct oql_select *select = pass->select;
    if (select->gives_objects || select->gives_retained_set) {
        for (uint32_t i = value.type == OQL_RECORD; i < value.count; i += 1 + (value.type == OQL_RECORD))
            offer(pass, value.items[i]);
        if (value.type == OQL_LIST || value.type == OQL_RECORD)
            return;
        value = oql_object(
            oql_require_object(pass->run, select->selection, to_object(pass->run, select->selection, value)));
        if (!value.type)
            return;
    }
    if (pass->is_selected)
        pass->is_selected[value.object] = true;
    else if (!select->is_distinct || !(*key_map_at(&pass->seen, hash_of(value)))++)
        add_result(pass, value);
}

/* What a function lists becomes so many results; a list in brackets stays one. */
static void take_row(struct oql_pass *pass, struct oql_value row)
{
    struct oql_run *run = pass->run;
    struct oql_select *select = pass->select;
    size_t scratch = run->scratch.length, kept = pass->results->items.length;
    select->row = row;
    bool matches = !select->condition || oql_is_true(oql_evaluate(run, select->condition));
    pass->row_count += matches;
    if (matches && !select->counts_rows) {
        struct oql_value value = oql_evaluate(run, select->selection);
        bool is_spread = value.type == OQL_LIST && select->selection->kind != OQL_NEW_LIST;
        for (uint32_t i = 0; i < (is_spread ? value.count : 1); i++)
            offer(pass, is_spread ? value.items[i] : value);
    }
    if (pass->results->items.length == kept)
        free_since(&run->scratch, scratch);
}

/* A Java array counts as one. */
static struct oql_value source_items(struct oql_run *run, struct oql_node *source)
{
    struct oql_value value = oql_evaluate(run, source);
    if (value.type == OQL_LIST)
        return value;
    struct buffer items = {0};
    BUFFER_PUSH(&items, struct oql_value, value);
    return oql_take_list(run, &items);
}

static bool *choose_source(struct oql_run *run, const struct oql_select *select)
{
    if (select->names_class)
        return oql_choose_classes(run, select->source, select->source->name, select->takes_subclasses);
    bool *chosen = problem_require_memory(calloc(run->graph->class_count + 1, sizeof *chosen));
    struct oql_value items = source_items(run, select->source);
    for (uint32_t i = 0; i < items.count; i++) {
        struct oql_value item = to_object(run, select->source, items.items[i]);
        if (item.type == OQL_OBJECT && graph_is_class(run->graph, item.object))
            chosen[item.object] = true;
        else if (item.type)
            oql_fail(run, select->source, "%.80s is no class; \"from objects\" takes the objects themselves",
                     oql_to_text(run, item));
    }
    if (select->takes_subclasses)
        oql_choose_subclasses(run->graph, chosen);
    return chosen;
}

static void take_rows(struct oql_pass *pass)
{
    struct oql_run *run = pass->run;
    const struct oql_select *select = pass->select;
    const struct heap_graph *graph = run->graph;
    if (select->takes_objects && !select->names_class && !select->takes_subclasses) {
        struct oql_value items = source_items(run, select->source);
        for (uint32_t i = 0; i < items.count && wants_more(pass); i++)
            if (items.items[i].type)
                take_row(pass, to_object(run, select->source, items.items[i]));
        return;
    }
    bool *chosen = choose_source(run, select);
    object_number last = select->takes_objects ? graph->class_count : graph->object_count;
    for (object_number object = 1; object <= last && wants_more(pass); object++)
        if (chosen[select->takes_objects ? object : graph_class_number(graph, object)] && graph_is_live(graph, object))
            take_row(pass, oql_object(object));
    free(chosen);
}

static void reach(bool *is_reached, struct buffer *gray, uint32_t edge)
{
    if (edge && !(edge & EDGE_WEAK) && !is_reached[edge]) {
        is_reached[edge] = true;
        BUFFER_PUSH(gray, object_number, edge);
    }
}

/* The selected objects, and all that only they keep alive. That is more than they dominate one by one. */
static void add_retained_set(struct oql_pass *pass)
{
    const struct heap_graph *graph = pass->run->graph;
    size_t bytes = (graph->object_count + 1ULL) * sizeof(bool);
    bool *is_reached = memcpy(graph_new_array(bytes, 1), pass->is_selected, bytes);
    LOCAL_BUFFER(gray);
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        reach(is_reached, &gray, root->object);
    while (gray.length) {
        gray.length -= sizeof(object_number);
        object_number object = *(object_number *)(gray.data + gray.length);
        for (uint32_t i = graph->first_edges[object]; i < graph->first_edges[object + 1]; i++)
            reach(is_reached, &gray, graph->edges[i]);
    }
    GRAPH_EACH_OBJECT (object, graph)
        if (pass->is_selected[object] || (graph_is_live(graph, object) && !is_reached[object]))
            add_result(pass, oql_object(object));
    free(is_reached);
}

static void run_selects(struct oql_run *run, struct oql_select *select, struct oql_results *results)
{
    for (; select; select = select->united) {
        struct oql_pass pass = {run, select, results,
                                .is_selected = select->gives_retained_set
                                                   ? graph_new_array(run->graph->object_count + 1ULL, sizeof(bool))
                                                   : NULL};
        if (select->source)
            take_rows(&pass);
        else
            take_row(&pass, oql_object(0));
        if (select->counts_rows)
            add_result(&pass, oql_integer(pass.row_count));
        if (pass.is_selected)
            add_retained_set(&pass);
        key_map_free(&pass.seen);
        free(pass.is_selected);
    }
}

static struct oql_value first_column(const struct oql_select *select, struct oql_value result)
{
    return select->has_columns && result.type == OQL_RECORD && result.count ? result.items[1] : result;
}

struct oql_value oql_select_all(struct oql_run *run, struct oql_select *select)
{
    if (select->answer.type)
        return select->answer;
    size_t scratch = run->scratch.length;
    struct oql_results results = {0};
    run_selects(run, select, &results);
    struct oql_value list = oql_take_list(run, &results.items);
    for (const struct oql_select *each = select; each; each = each->united)
        if (each->is_correlated || (each->source_scope && each->source_scope->is_correlated))
            return list;
    buffer_append(&run->lasting, run->scratch.data + scratch, run->scratch.length - scratch);
    run->scratch.length = scratch;
    return select->answer = list;
}

/* Hashes will not do where a Java string or box is to be compared with a plain value. */
bool oql_is_member(struct oql_run *run, struct oql_value value, struct oql_node *list)
{
    struct oql_value items = oql_to_list(run, oql_open_collection(run, oql_evaluate(run, list)));
    struct oql_select *select = list->kind == OQL_SUBQUERY ? list->select : NULL;
    if (select && select->answer.type) {
        for (uint32_t i = select->has_objects || select->has_others ? items.count : 0; i < items.count; i++) {
            struct oql_value member = first_column(select, items.items[i]);
            *key_map_at(&select->members, hash_of(member)) = true;
            select->has_objects |= member.type == OQL_OBJECT;
            select->has_others |= member.type != OQL_OBJECT && member.type != OQL_NULL;
        }
        if (value.type == OQL_NULL || !(value.type == OQL_OBJECT ? select->has_others : select->has_objects))
            return key_map_get(&select->members, hash_of(value));
    }
    for (uint32_t i = 0; i < items.count; i++)
        if (oql_compare(run, value, select ? first_column(select, items.items[i]) : items.items[i]) == 0)
            return true;
    return false;
}

json_t *oql_run(struct oql_query *query, struct inspector *inspector, size_t limit, struct problem *problem)
{
    struct oql_run run = {query, inspector, inspector->graph, .problem = problem,
                          .match = problem_require_memory(pcre2_match_data_create(1, NULL))};
    struct oql_results results = {.json = json_array(), .limit = limit};
    run_selects(&run, query->select, &results);
    for (const struct oql_node *node = query->newest; node; node = node->older)
        if (node->lacked_by && !node->was_found && node->is_bare)
            oql_fail(&run, node, "nothing is called %s, and %s has no such field", node->name, node->lacked_by);
        else if (node->lacked_by && !node->was_found)
            oql_fail(&run, node, "%s has no field %s", node->lacked_by, node->name);
    for (struct oql_select *select = query->newest_select; select; select = select->older) {
        key_map_free(&select->members);
        select->answer = oql_object(0);
        select->has_objects = select->has_others = false;
    }
    free_since(&run.scratch, 0);
    free_since(&run.lasting, 0);
    buffer_free(&run.scratch);
    buffer_free(&run.lasting);
    pcre2_match_data_free(run.match);
    if (!run.has_failed)
        return results.json;
    json_decref(results.json);
    return NULL;
}
