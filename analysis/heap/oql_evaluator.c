/* Evaluates OQL's expressions over a heap graph. A field of null is null, and a boxed number counts as its value. */
#include "analysis/heap/oql_tree.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_OPERANDS = 3 };

static const struct oql_value null_value;

struct oql_value oql_fail(struct oql_run *run, const struct oql_node *node, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!run->has_failed)
        oql_complain(run->query, node->place, run->problem, "%s", cause);
    run->has_failed = true;
    return null_value;
}

struct oql_value oql_take_text(struct oql_run *run, char *text)
{
    return (struct oql_value){OQL_TEXT, .text = *BUFFER_PUSH(&run->scratch, char *, text)};
}

struct oql_value oql_take_list(struct oql_run *run, struct buffer *items)
{
    return (struct oql_value){OQL_LIST, BUFFER_COUNT(items, struct oql_value),
                              .items = *BUFFER_PUSH(&run->scratch, void *, items->data)};
}

bool oql_is_true(struct oql_value value)
{
    switch (value.type) {
    case OQL_NULL:
        return false;
    case OQL_BOOLEAN:
    case OQL_INTEGER:
        return value.integer;
    case OQL_REAL:
        return value.real < 0 || value.real > 0;
    default:
        return value.type != OQL_TEXT || *value.text;
    }
}

static struct oql_value read_primitive(const struct heap_graph *graph, const uint8_t *place, char type)
{
    uint64_t bits = graph_read(graph, place, type);
    if (type == 'F' || type == 'D')
        return (struct oql_value){OQL_REAL, .real = graph_real(bits, type)};
    return type == 'Z' ? oql_boolean(bits) : oql_integer(graph_integer(bits, type));
}

struct oql_value oql_unbox(const struct heap_graph *graph, struct oql_value value)
{
    const struct graph_field *field = value.type == OQL_OBJECT ? inspector_box_field(graph, value.object) : NULL;
    return field ? read_primitive(graph, graph_data(graph, value.object) + field->offset, field->type) : value;
}

const char *oql_text_of(struct oql_run *run, struct oql_value value)
{
    if (value.type != OQL_OBJECT)
        return value.type == OQL_TEXT ? value.text : NULL;
    char *text = names_string(run->graph, value.object, SIZE_MAX);
    text = text ? text : names_chars(run->graph, value.object, SIZE_MAX);
    return text ? oql_take_text(run, text).text : NULL;
}

const char *oql_to_text(struct oql_run *run, struct oql_value value)
{
    const char *text = oql_text_of(run, value);
    value = oql_unbox(run->graph, value);
    if (text || value.type == OQL_NULL || value.type == OQL_BOOLEAN)
        return text ? text : value.type == OQL_NULL ? "null" : value.integer ? "true" : "false";
    return oql_take_text(run, value.type == OQL_INTEGER  ? names_format("%" PRId64, value.integer)
                              : value.type == OQL_REAL   ? names_format("%.15g", value.real)
                              : value.type == OQL_OBJECT ? names_of_object(run->graph, value.object)
                                                         : names_format("(%" PRIu32 " items)", value.count))
        .text;
}

static bool is_number(struct oql_value value)
{
    return value.type == OQL_BOOLEAN || value.type == OQL_INTEGER || value.type == OQL_REAL;
}

static long double number_of(struct oql_value value)
{
    return value.type == OQL_REAL ? (long double)value.real : (long double)value.integer;
}

int oql_compare(struct oql_run *run, struct oql_value a, struct oql_value b)
{
    if (a.type == OQL_OBJECT && b.type == OQL_OBJECT)
        return LARGER_FIRST(b.object, a.object);
    a = oql_unbox(run->graph, a);
    b = oql_unbox(run->graph, b);
    if (is_number(a) && is_number(b))
        return isunordered(number_of(a), number_of(b)) ? 1 : LARGER_FIRST(number_of(b), number_of(a));
    if ((a.type == OQL_TEXT || b.type == OQL_TEXT) && oql_text_of(run, a) && oql_text_of(run, b))
        return strcmp(oql_text_of(run, a), oql_text_of(run, b));
    if (a.type != b.type)
        return LARGER_FIRST(b.type, a.type);
    int order = LARGER_FIRST(b.count, a.count);
    for (uint32_t i = 0; !order && i < a.count; i++)
        order = oql_compare(run, a.items[i], b.items[i]);
    return order;
}

struct oql_value oql_calculate(struct oql_run *run, const struct oql_node *node, char sign, struct oql_value a,
                               struct oql_value b)
{
    if (sign == '+' && (oql_text_of(run, a) || oql_text_of(run, b)))
        return oql_take_text(run, names_format("%s%s", oql_to_text(run, a), oql_to_text(run, b)));
    a = oql_unbox(run->graph, a);
    b = oql_unbox(run->graph, b);
    if (a.type == OQL_NULL || b.type == OQL_NULL)
        return null_value;
    if (!is_number(a) || !is_number(b))
        return oql_fail(run, node, "%s is no number", oql_to_text(run, is_number(a) ? b : a));
    long double x = number_of(a), y = number_of(b);
    long double result = sign == '+'   ? x + y
                         : sign == '-' ? x - y
                         : sign == '*' ? x * y
                         : sign == '/' ? x / y
                                       : fmodl(x, y);
    if (a.type != OQL_REAL && b.type != OQL_REAL && fabsl(result) <= INT64_MAX && result == (int64_t)result)
        return oql_integer((int64_t)result);
    return (struct oql_value){OQL_REAL, .real = (double)result};
}

static struct oql_value evaluate_binary(struct oql_run *run, const struct oql_node *node)
{
    char sign = node->name[0];
    struct oql_value a = oql_evaluate(run, node->operands);
    if (sign == '&' || sign == '|')
        return oql_is_true(a) == (sign == '|') ? a : oql_evaluate(run, node->operands->next);
    struct oql_value b = oql_evaluate(run, node->operands->next);
    if (b.type == OQL_TEXT && node->operands->next->is_character && oql_unbox(run->graph, a).type == OQL_INTEGER &&
        strchr("=!<>", sign))
        b = oql_integer(*b.text);
    if (sign == '=' || sign == '!')
        return oql_boolean((oql_compare(run, a, b) == 0) == (sign == '='));
    if (sign != '<' && sign != '>')
        return oql_calculate(run, node, sign, a, b);
    if (a.type == OQL_NULL || b.type == OQL_NULL)
        return oql_boolean(false);
    a = oql_unbox(run->graph, a);
    b = oql_unbox(run->graph, b);
    if (is_number(a) && is_number(b) && isunordered(number_of(a), number_of(b)))
        return oql_boolean(false);
    const char *first = oql_text_of(run, a), *second = oql_text_of(run, b);
    if (!(first && second) && !(is_number(a) && is_number(b)))
        return oql_fail(run, node, "%.80s and %.80s have no order", oql_to_text(run, a), oql_to_text(run, b));
    int order = first ? strcmp(first, second) : oql_compare(run, a, b);
    return oql_boolean(order == 0 ? node->name[1] == '=' : (order < 0) == (sign == '<'));
}

struct oql_value oql_to_list(struct oql_run *run, struct oql_value value)
{
    if (value.type == OQL_LIST)
        return value;
    const struct heap_graph *graph = run->graph;
    char element = value.type == OQL_OBJECT ? graph_class_of(graph, value.object)->element : 0;
    struct buffer items = {0};
    if (!element && value.type != OQL_NULL)
        BUFFER_PUSH(&items, struct oql_value, value);
    for (size_t i = 0; element && i < graph_length(graph, value.object); i++)
        BUFFER_PUSH(&items, struct oql_value,
                    element == 'L'
                        ? null_value
                        : read_primitive(graph,
                                         graph_elements(graph, value.object) + i * graph_type_bytes(graph, element),
                                         element));
    if (element == 'L')
        for (struct graph_edge edge = graph_edges(graph, value.object); graph_next_edge(&edge) && edge.index >= 0;)
            BUFFER_ITEMS(&items, struct oql_value)[edge.index] = oql_object(edge.target);
    return oql_take_list(run, &items);
}

struct oql_value oql_element_at(struct oql_run *run, const struct oql_node *node, struct oql_value array,
                                struct oql_value index)
{
    const struct heap_graph *graph = run->graph;
    array = oql_open_collection(run, array);
    char element = array.type == OQL_OBJECT ? graph_class_of(graph, array.object)->element : 0;
    if (array.type == OQL_NULL || index.type == OQL_NULL)
        return null_value;
    if (index.type != OQL_INTEGER || (!element && array.type != OQL_LIST))
        return oql_fail(run, node, "[] needs an array or a collection, and a whole number");
    if ((uint64_t)index.integer >= (element ? graph_length(graph, array.object) : array.count))
        return null_value;
    if (!element)
        return array.items[index.integer];
    if (element != 'L')
        return read_primitive(
            graph, graph_elements(graph, array.object) + index.integer * graph_type_bytes(graph, element), element);
    struct graph_edge edge = graph_edges(graph, array.object);
    while (graph_next_edge(&edge) && edge.index < index.integer)
        continue;
    return oql_object(edge.index == index.integer ? edge.target : 0);
}

/* Both ends of a range count, and a negative one is from the back. */
static struct oql_value evaluate_index(struct oql_run *run, const struct oql_node *node)
{
    struct oql_value array = oql_evaluate(run, node->operands), first = oql_evaluate(run, node->operands->next);
    if (!node->operands->next->next)
        return oql_element_at(run, node, array, first);
    struct oql_value last = oql_evaluate(run, node->operands->next->next);
    array = oql_open_collection(run, array);
    if (array.type == OQL_NULL || first.type == OQL_NULL || last.type == OQL_NULL)
        return null_value;
    if (first.type != OQL_INTEGER || last.type != OQL_INTEGER ||
        !(array.type == OQL_LIST || (array.type == OQL_OBJECT && graph_class_of(run->graph, array.object)->element)))
        return oql_fail(run, node, "[:] needs an array or a collection, and whole numbers");
    struct oql_value list = oql_to_list(run, array);
    int64_t count = list.count, from = MAX(first.integer + (first.integer < 0 ? count : 0), 0);
    int64_t to = MIN(last.integer + (last.integer < 0 ? count : 0), count - 1);
    return from > to ? (struct oql_value){OQL_LIST, .items = NULL}
                     : (struct oql_value){OQL_LIST, to - from + 1, .items = list.items + from};
}

/* A class has its own and its inherited static fields, and the properties that jhat gives it. */
static bool find_field(const struct heap_graph *graph, object_number object, const char *name, struct oql_value *value)
{
    const struct graph_field *field = graph_find_field(graph, object, name);
    const struct graph_class *class = graph_is_class(graph, object) ? &graph->classes[object] : NULL;
    if (class && strcmp(name, "name") == 0)
        *value = (struct oql_value){OQL_TEXT, .text = class->name};
    else if (field)
        *value = field->type == 'L' ? oql_object(graph_get_object(graph, object, name))
                                    : read_primitive(graph, graph_data(graph, object) + field->offset, field->type);
    else if (graph_class_of(graph, object)->element && strcmp(name, "length") == 0)
        *value = oql_integer(graph_length(graph, object));
    else if (class && (strcmp(name, "statics") == 0 || strcmp(name, "superclass") == 0 || strcmp(name, "loader") == 0))
        *value = oql_object(name[1] == 't' ? object : name[1] == 'u' ? class->super : class->loader);
    else
        return class && class->super && find_field(graph, class->super, name, value);
    return true;
}

static struct oql_value evaluate_field(struct oql_run *run, struct oql_node *node)
{
    struct oql_value holder = oql_evaluate(run, node->operands), value = null_value;
    bool is_found = holder.type == OQL_OBJECT && find_field(run->graph, holder.object, node->name, &value);
    for (uint32_t i = 0; holder.type == OQL_RECORD && !is_found && i < holder.count; i += 2)
        if ((is_found = strcmp(holder.items[i].text, node->name) == 0))
            value = holder.items[i + 1];
    if (!is_found && strcmp(node->name, "length") == 0 && (holder.type == OQL_LIST || oql_text_of(run, holder))) {
        value = oql_function_named("length")->call(run, node, &holder);
        is_found = true;
    }
    node->was_found |= is_found;
    if (!is_found && holder.type != OQL_NULL)
        node->lacked_by = holder.type == OQL_OBJECT ? graph_class_of(run->graph, holder.object)->name : "this value";
    return value;
}

bool oql_matches(struct oql_run *run, const struct oql_node *node, const char *text)
{
    int outcome = pcre2_match(node->pattern, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, run->match, NULL);
    if (outcome < 0 && outcome != PCRE2_ERROR_NOMATCH)
        oql_fail(run, node, "this regular expression takes too long on \"%.80s\"", text);
    return outcome >= 0;
}

static struct oql_value evaluate_match(struct oql_run *run, const struct oql_node *node)
{
    struct oql_value subject = oql_evaluate(run, node->operands);
    return oql_boolean(subject.type != OQL_NULL && oql_matches(run, node, oql_to_text(run, subject)));
}

void oql_choose_subclasses(const struct heap_graph *graph, bool *chosen)
{
    for (object_number class = 1; class <= graph->class_count; class ++)
        for (object_number super = class; super && !chosen[class]; super = graph->classes[super].super)
            chosen[class] = chosen[super];
}

bool *oql_choose_classes(struct oql_run *run, const struct oql_node *node, const char *name, bool subclasses)
{
    const struct heap_graph *graph = run->graph;
    struct heap_graph owner = {0};
    const char *wanted = *name == '[' ? graph_class_name(&owner, name, strlen(name)) : name;
    bool *chosen = problem_require_memory(calloc(graph->class_count + 1, sizeof *chosen));
    bool is_pattern = node->pattern && !graph_find_class(graph, wanted, 0), has_any = false;
    for (object_number class = 1; class <= graph->class_count; class ++) {
        const char *each = graph->classes[class].name;
        chosen[class] = is_pattern ? oql_matches(run, node, each) : strcmp(each, wanted) == 0;
        has_any |= chosen[class];
    }
    if (!has_any)
        oql_fail(run, node, "no class %s is loaded; give its package too, and $ before a nested class", name);
    if (subclasses)
        oql_choose_subclasses(graph, chosen);
    graph_free(&owner);
    return chosen;
}

static struct oql_value evaluate_instance_test(struct oql_run *run, struct oql_node *node)
{
    if (!node->was_found)
        free(oql_choose_classes(run, node, node->name, false));
    node->was_found = true;
    struct oql_value value = oql_evaluate(run, node->operands);
    return oql_boolean(value.type == OQL_OBJECT &&
                       graph_extends(run->graph, graph_class_number(run->graph, value.object), node->name));
}

static struct oql_value evaluate_call(struct oql_run *run, const struct oql_node *node)
{
    struct oql_value operands[MOST_OPERANDS] = {0};
    int count = 0;
    for (struct oql_node *operand = node->operands; operand; operand = operand->next, count++)
        operands[count] = count + 1 == node->function->callback ? null_value : oql_evaluate(run, operand);
    return run->has_failed ? null_value : node->function->call(run, node, operands);
}

static struct oql_value evaluate_items(struct oql_run *run, const struct oql_node *node)
{
    struct buffer items = {0};
    for (struct oql_node *operand = node->operands; operand; operand = operand->next)
        BUFFER_PUSH(&items, struct oql_value, oql_evaluate(run, operand));
    struct oql_value value = oql_take_list(run, &items);
    value.type = node->kind == OQL_NEW_LIST ? OQL_LIST : OQL_RECORD;
    return value;
}

struct oql_value oql_evaluate(struct oql_run *run, struct oql_node *node)
{
    if (run->has_failed)
        return null_value;
    switch (node->kind) {
    case OQL_CONSTANT:
        return node->constant;
    case OQL_VARIABLE:
        return node->variable == OQL_ROW ? node->select->row : run->variables[node->variable];
    case OQL_FIELD:
        return evaluate_field(run, node);
    case OQL_INDEX:
        return evaluate_index(run, node);
    case OQL_CALL:
        return evaluate_call(run, node);
    case OQL_NOT:
        return oql_boolean(!oql_is_true(oql_evaluate(run, node->operands)));
    case OQL_BINARY:
        return evaluate_binary(run, node);
    case OQL_CHOICE:
        return oql_evaluate(run, oql_is_true(oql_evaluate(run, node->operands)) ? node->operands->next
                                                                                : node->operands->next->next);
    case OQL_INSTANCE_TEST:
        return evaluate_instance_test(run, node);
    case OQL_MATCH:
        return evaluate_match(run, node);
    case OQL_MEMBERSHIP:
        return oql_boolean(oql_is_member(run, oql_evaluate(run, node->operands), node->operands->next));
    case OQL_SUBQUERY: {
        /* As in MAT, where this is how to ask whether there is any. */
        struct oql_value results = oql_select_all(run, node->select);
        return results.count ? results : null_value;
    }
    default:
        return evaluate_items(run, node);
    }
}
