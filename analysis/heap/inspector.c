/* Browsing a heap: its dominator tree, single objects, and paths from the roots. */
#include "analysis/heap/inspector.h"

#include "analysis/heap/jdk_fields.h"
#include "base/buffer_items.h"
#include "base/printable.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { TEXT_CHARS = 200, LONGEST_PATH = 200 };

static uint32_t *new_array(size_t count)
{
    return graph_new_array(count + 2, sizeof(uint32_t));
}

void inspector_free(struct inspector *inspector)
{
    dominators_free(&inspector->dominators);
    free(inspector->first_referrers);
    free(inspector->referrers);
    free(inspector->instance_counts);
    free(inspector->first_children);
    free(inspector->next_siblings);
}

uint64_t inspector_retained(struct inspector *inspector, object_number object)
{
    if (!inspector->dominators.parents)
        inspector->dominators = dominators_find(inspector->graph);
    return inspector->dominators.retained[object];
}

object_number inspector_dominator(struct inspector *inspector, object_number object)
{
    inspector_retained(inspector, object);
    return inspector->dominators.parents[object];
}

uint32_t inspector_instance_count(struct inspector *inspector, object_number class)
{
    const struct heap_graph *graph = inspector->graph;
    if (!inspector->instance_counts) {
        inspector->instance_counts = new_array(graph->class_count);
        GRAPH_EACH_OBJECT (object, graph)
            inspector->instance_counts[graph_class_number(graph, object)] += graph_is_live(graph, object);
    }
    return inspector->instance_counts[class];
}

/* A counting sort of the edges by their target: the first round counts, and the second fills in from the back. */
static void find_referrers(struct inspector *inspector)
{
    const struct heap_graph *graph = inspector->graph;
    uint32_t *first = inspector->first_referrers = new_array(graph->object_count);
    for (int round = 0; round < 2; round++) {
        object_number *latest = new_array(graph->object_count);
        for (object_number from = graph->object_count; from > 0; from--)
            for (uint32_t i = graph->first_edges[from]; graph_is_live(graph, from) && i < graph->first_edges[from + 1];
                 i++) {
                object_number to = graph->edges[i] & ~EDGE_WEAK;
                if (!to || latest[to] == from)
                    continue;
                latest[to] = from;
                if (round == 0)
                    first[to]++;
                else
                    inspector->referrers[--first[to]] = from;
            }
        free(latest);
        for (size_t object = 1; round == 0 && object <= graph->object_count + 1; object++)
            first[object] += first[object - 1];
        if (round == 0)
            inspector->referrers = new_array(first[graph->object_count]);
    }
}

const object_number *inspector_referrers(struct inspector *inspector, object_number object, size_t *count)
{
    if (!inspector->referrers)
        find_referrers(inspector);
    *count = inspector->first_referrers[object + 1] - inspector->first_referrers[object];
    return inspector->referrers + inspector->first_referrers[object];
}

static object_number find_static(const struct heap_graph *graph, const char *words)
{
    const char *dot = strrchr(words, '.');
    if (!dot)
        return 0;
    char *name = names_format("%.*s", (int)(dot - words), words);
    object_number found = 0;
    for (object_number class = 0; !found && (class = graph_find_class(graph, name, class));)
        found = graph_get_object(graph, class, dot + 1);
    free(name);
    return found;
}

/* Of several that retain as much, the middle one: those at the ends are often the newest, which only a variable holds.
 */
static object_number find_instance(struct inspector *inspector, const char *name)
{
    const struct heap_graph *graph = inspector->graph;
    LOCAL_BUFFER(largest);
    uint64_t most = 0;
    for (object_number class = 0; (class = graph_find_class(graph, name, class));)
        GRAPH_EACH_OBJECT (object, graph) {
            if (graph_class_number(graph, object) != class || inspector_retained(inspector, object) < most)
                continue;
            if (inspector_retained(inspector, object) > most)
                largest.length = 0;
            most = inspector_retained(inspector, object);
            BUFFER_PUSH(&largest, object_number, object);
        }
    size_t count = BUFFER_COUNT(&largest, object_number);
    return count ? BUFFER_ITEMS(&largest, object_number)[count / 2] : 0;
}

object_number inspector_find(struct inspector *inspector, const char *words, struct problem *problem)
{
    const char *digits = strchr(words, '@') ? strrchr(words, '@') + 1 : words;
    char *end;
    uint64_t id = strtoull(digits, &end, 0);
    bool is_id = end > digits && !*end;
    object_number found = is_id ? graph_find_id(inspector->graph, id) : find_static(inspector->graph, words);
    found = found || is_id ? found : find_instance(inspector, words);
    if (!found && is_id)
        problem_set(problem, "this heap has no object %s; an id holds for one instant, since objects move", digits);
    else if (!found)
        problem_set(problem, "\"%s\" is no object's id, no static field that holds one, and no class with an instance",
                    words);
    return found;
}

const struct graph_field *inspector_box_field(const struct heap_graph *graph, object_number object)
{
    const struct graph_field *field = graph_find_field(graph, object, JDK_BOX_VALUE);
    bool is_box = field && field->type != 'L' && !field->is_static &&
                  strncmp(graph->classes[field->declarer].name, "java.lang.", strlen("java.lang.")) == 0;
    return is_box ? field : NULL;
}

/* Enum's own field, which one of a subclass may hide. */
static char *name_of_constant(const struct heap_graph *graph, object_number object)
{
    if (!graph_extends(graph, graph_class_number(graph, object), "java.lang.Enum"))
        return NULL;
    for (struct graph_edge edge = graph_edges(graph, object); graph_next_edge(&edge);)
        if (edge.field && strcmp(edge.field->name, JDK_ENUM_NAME) == 0 &&
            strcmp(graph->classes[edge.field->declarer].name, "java.lang.Enum") == 0)
            return names_string(graph, edge.target, TEXT_CHARS);
    return NULL;
}

/* An array of chars is often a buffer, whose text ends where the zeros begin. */
static size_t count_chars(const struct heap_graph *graph, object_number object)
{
    if (graph_class_of(graph, object)->element != 'C')
        return names_string_units(graph, object).count;
    size_t count = graph_length(graph, object);
    while (count && !graph_read(graph, graph_elements(graph, object) + 2 * (count - 1), 'C'))
        count--;
    return count;
}

json_t *inspector_mention(const struct heap_graph *graph, object_number object)
{
    const struct graph_class *class = graph_class_of(graph, object);
    bool is_class = graph_is_class(graph, object), is_instance = !is_class && !class->element;
    size_t chars = count_chars(graph, object);
    char *text = is_class         ? names_format("%s", graph->classes[object].name)
                 : class->element ? names_chars(graph, object, MIN(chars, TEXT_CHARS))
                                  : names_string(graph, object, TEXT_CHARS);
    const struct graph_field *box = is_instance ? inspector_box_field(graph, object) : NULL;
    char *constant = is_instance ? name_of_constant(graph, object) : NULL;
    return json_pack(
        "{so so sI so* so* so* so* so*}", "id", names_json("0x%" PRIx64, graph_id(graph, object)), "class",
        printable_json(class->name), "bytes", (json_int_t)graph_bytes(graph, object), "length",
        class->element ? json_integer(graph_length(graph, object)) : NULL, "text", text ? names_take_json(text) : NULL,
        "text_length", chars > TEXT_CHARS ? json_integer((json_int_t)chars) : NULL, "boxed",
        box ? inspector_primitive(graph_read(graph, graph_data(graph, object) + box->offset, box->type), box->type)
            : NULL,
        "constant", constant ? names_take_json(constant) : NULL);
}

json_t *inspector_primitive(uint64_t bits, char type)
{
    if (type == 'Z')
        return json_boolean(bits);
    if (type != 'F' && type != 'D')
        return json_integer(graph_integer(bits, type));
    double number = graph_real(bits, type);
    return isfinite(number) ? json_real(number)
                            : json_string(isnan(number) ? "NaN"
                                          : number < 0  ? "-Infinity"
                                                        : "Infinity");
}

/* Class.field, or [12]. NULL if the one does not refer to the other. */
static json_t *name_of_step(const struct heap_graph *graph, object_number from, object_number to)
{
    struct graph_edge edge = graph_edge_between(graph, from, to);
    return !edge.target      ? NULL
           : edge.index >= 0 ? names_json("[%" PRId64 "]", edge.index)
                             : names_take_json(names_edge(graph, from, to));
}

static json_t *name_of_root(const struct heap_graph *graph, object_number object)
{
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        if (root->object == object)
            return names_take_json(names_root(graph, root));
    return NULL;
}

static json_t *mention_via(const struct heap_graph *graph, object_number object, json_t *via)
{
    json_t *mention = inspector_mention(graph, object);
    json_object_set_new(mention, "via", via ? via : json_null());
    return mention;
}

static void find_children(struct inspector *inspector)
{
    const struct heap_graph *graph = inspector->graph;
    inspector_retained(inspector, 0);
    inspector->first_children = new_array(graph->object_count);
    inspector->next_siblings = new_array(graph->object_count);
    for (object_number object = graph->object_count; object > 0; object--)
        if (inspector->dominators.retained[object]) {
            inspector->next_siblings[object] = inspector->first_children[inspector->dominators.parents[object]];
            inspector->first_children[inspector->dominators.parents[object]] = object;
        }
}

object_number inspector_first_child(struct inspector *inspector, object_number parent)
{
    if (!inspector->first_children)
        find_children(inspector);
    return inspector->first_children[parent];
}

static int most_retained_first(const void *a, const void *b, void *retained)
{
    object_number first = *(const object_number *)a, second = *(const object_number *)b;
    int order = LARGER_FIRST(((uint64_t *)retained)[first], ((uint64_t *)retained)[second]);
    return order ? order : LARGER_FIRST(second, first);
}

/* Sorts whenever twice as many as are wanted have gathered, so a million siblings cost little more than a look each. */
static void find_largest_children(const struct inspector *inspector, object_number parent, size_t width,
                                  struct buffer *largest)
{
    uint64_t *retained = inspector->dominators.retained, least = 0;
    for (object_number child = inspector->first_children[parent]; child; child = inspector->next_siblings[child]) {
        if (retained[child] > least)
            BUFFER_PUSH(largest, object_number, child);
        size_t count = BUFFER_COUNT(largest, object_number);
        if (count / 2 <= width && inspector->next_siblings[child])
            continue;
        qsort_r(largest->data, count, sizeof(object_number), most_retained_first, retained);
        largest->length = MIN(count, width) * sizeof(object_number);
        least = count > width ? retained[BUFFER_ITEMS(largest, object_number)[width]] : 0;
    }
}

static json_int_t count_children(const struct inspector *inspector, object_number parent)
{
    json_int_t count = 0;
    for (object_number child = inspector->first_children[parent]; child; child = inspector->next_siblings[child])
        count++;
    return count;
}

json_t *inspector_dominators(struct inspector *inspector, object_number parent, size_t width, size_t depth)
{
    const struct heap_graph *graph = inspector->graph;
    if (!inspector->first_children)
        find_children(inspector);
    const uint64_t *retained = inspector->dominators.retained;
    json_t *rows = json_array();
    LOCAL_BUFFER(largest);
    if (depth)
        find_largest_children(inspector, parent, width, &largest);
    BUFFER_EACH (object_number, child, &largest) {
        json_t *row =
            mention_via(graph, *child, parent ? name_of_step(graph, parent, *child) : name_of_root(graph, *child));
        json_object_update_new(row, json_pack("{sI sf sI so}", "retained_bytes", (json_int_t)retained[*child], "share",
                                              (double)retained[*child] / retained[0], "child_count",
                                              count_children(inspector, *child), "children",
                                              inspector_dominators(inspector, *child, width, depth - 1)));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *describe_target(struct inspector *inspector, object_number object)
{
    if (!object)
        return json_null();
    json_t *mention = inspector_mention(inspector->graph, object);
    json_object_set_new(mention, "retained_bytes", json_integer(inspector_retained(inspector, object)));
    return mention;
}

static json_t *describe_fields(struct inspector *inspector, object_number object, size_t width)
{
    const struct heap_graph *graph = inspector->graph;
    char element = graph_class_of(graph, object)->element;
    struct graph_edge edge = graph_edges(graph, object);
    const struct graph_field *fields = element ? NULL : edge.fields;
    size_t count = element ? MIN(graph_length(graph, object), width) : edge.slot_count;
    bool has_edge = graph_next_edge(&edge);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        char type = fields ? fields[i].type : element;
        const uint8_t *place = fields ? graph_data(graph, object) + fields[i].offset
                                      : graph_elements(graph, object) + i * graph_type_bytes(graph, type);
        bool is_edge = has_edge && (fields ? edge.field == &fields[i] : edge.index == (int64_t)i);
        json_t *value = type == 'L' ? describe_target(inspector, is_edge ? edge.target : 0)
                                    : inspector_primitive(graph_read(graph, place, type), type);
        json_array_append_new(list, json_pack("{so ss# so}", "name",
                                              fields ? printable_json(fields[i].name) : names_json("[%zu]", i), "type",
                                              &type, 1, "value", value));
        has_edge = is_edge ? graph_next_edge(&edge) : has_edge;
    }
    return list;
}

json_t *inspector_object(struct inspector *inspector, object_number object, size_t width)
{
    const struct heap_graph *graph = inspector->graph;
    json_t *report = describe_target(inspector, object), *referrers = json_array(), *roots = json_array();
    size_t count;
    const object_number *from = inspector_referrers(inspector, object, &count);
    for (size_t i = 0; i < MIN(count, width); i++)
        json_array_append_new(referrers, mention_via(graph, from[i], name_of_step(graph, from[i], object)));
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        if (root->object == object && json_array_size(roots) < width)
            json_array_append_new(roots, names_take_json(names_root(graph, root)));
    json_object_update_new(report, json_pack("{so so so sI so}", "dominator",
                                             describe_target(inspector, inspector->dominators.parents[object]),
                                             "fields", describe_fields(inspector, object, width), "referrers",
                                             referrers, "referrer_count", (json_int_t)count, "roots", roots));
    return report;
}

static void add_to_tree(struct spanning_tree *tree, object_number object, object_number parent)
{
    if (object && !(object & EDGE_WEAK) && !tree->parents[object]) {
        tree->parents[object] = parent;
        tree->order[tree->count++] = object;
    }
}

static struct spanning_tree search_breadth_first(const struct heap_graph *graph, object_number goal)
{
    struct spanning_tree tree = {new_array(graph->object_count), new_array(graph->object_count), 0};
    const struct graph_root *roots = BUFFER_ITEMS(&graph->roots, struct graph_root);
    for (int from_frames = 0; from_frames < 2; from_frames++) {
        uint32_t next = tree.count;
        for (uint32_t i = 0; i < BUFFER_COUNT(&graph->roots, struct graph_root); i++)
            if ((roots[i].thread && roots[i].kind != ROOT_THREAD) == from_frames)
                add_to_tree(&tree, roots[i].object, SPANNING_ROOT | i);
        for (; next < tree.count && !tree.parents[goal]; next++)
            for (uint32_t i = graph->first_edges[tree.order[next]]; i < graph->first_edges[tree.order[next] + 1]; i++)
                add_to_tree(&tree, graph->edges[i], tree.order[next]);
    }
    return tree;
}

json_t *inspector_path(const struct heap_graph *graph, object_number object)
{
    struct spanning_tree tree = search_breadth_first(graph, object);
    size_t length = 0;
    for (; tree.parents[object]; object = spanning_parent(&tree, object))
        tree.order[length++] = object;
    json_t *steps = json_array();
    for (size_t i = length; i-- > 0;) {
        size_t skipped = length - i > LONGEST_PATH / 2 && i > LONGEST_PATH / 2 ? i - LONGEST_PATH / 2 : 0;
        i -= skipped;
        object_number each = tree.order[i], parent = spanning_parent(&tree, each);
        const struct graph_root *roots = BUFFER_ITEMS(&graph->roots, struct graph_root);
        json_t *step =
            mention_via(graph, each,
                        parent ? name_of_step(graph, parent, each)
                               : names_take_json(names_root(graph, &roots[tree.parents[each] & ~SPANNING_ROOT])));
        if (skipped)
            json_object_set_new(step, "skipped", json_integer(skipped));
        json_array_append_new(steps, step);
    }
    free(tree.parents);
    free(tree.order);
    return steps;
}
