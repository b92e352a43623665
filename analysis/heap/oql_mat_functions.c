/* The attributes and functions that only Eclipse MAT's OQL has. An attribute of what lacks it is null. */
#include "analysis/heap/collections.h"
#include "analysis/heap/oql_tree.h"

#include <inttypes.h>
#include <string.h>

static struct oql_value text_value(const char *text)
{
    return (struct oql_value){text ? OQL_TEXT : OQL_NULL, .text = text};
}

struct oql_value oql_open_collection(struct oql_run *run, struct oql_value value)
{
    const struct heap_graph *graph = run->graph;
    if (value.type != OQL_OBJECT)
        return value;
    struct java_collection collection =
        collections_describe(graph, value.object, collections_kind_of(graph, graph_class_number(graph, value.object)));
    if (!collection.kind)
        return value;
    LOCAL_BUFFER(entries);
    collections_list(graph, &collection, &entries);
    struct buffer items = {0};
    BUFFER_EACH (struct collection_entry, entry, &entries) {
        struct oql_value *item = BUFFER_PUSH(&items, struct oql_value, oql_object(entry->key));
        if (!collection.is_map)
            continue;
        struct oql_value members[] = {text_value("key"), *item, text_value("value"), oql_object(entry->value)};
        struct buffer record = {0};
        buffer_append(&record, members, sizeof members);
        *item = oql_take_list(run, &record);
        item->type = OQL_RECORD;
    }
    return oql_take_list(run, &items);
}

static const struct graph_class *as_class(struct oql_run *run, const struct oql_node *node, struct oql_value value)
{
    object_number object = oql_require_object(run, node, value);
    return graph_is_class(run->graph, object) ? &run->graph->classes[object] : NULL;
}

OQL_FUNCTION(object_number_of)
{
    object_number object = oql_require_object(run, node, operands[0]);
    return object ? oql_integer(object) : oql_object(0);
}

OQL_FUNCTION(address_of)
{
    object_number object = oql_require_object(run, node, operands[0]);
    return object ? oql_integer((int64_t)graph_id(run->graph, object)) : oql_object(0);
}

OQL_FUNCTION(length_of)
{
    if (operands[0].type == OQL_LIST)
        return oql_integer(operands[0].count);
    object_number object = oql_require_object(run, node, operands[0]);
    return object && graph_class_of(run->graph, object)->element ? oql_integer(graph_length(run->graph, object))
                                                                 : oql_object(0);
}

OQL_FUNCTION(size_of)
{
    const struct heap_graph *graph = run->graph;
    object_number object = operands[0].type == OQL_OBJECT ? operands[0].object : 0;
    struct java_collection collection =
        collections_describe(graph, object, collections_kind_of(graph, graph_class_number(graph, object)));
    struct oql_value size = collection.kind ? oql_integer(collection.size) : length_of(run, node, operands);
    return object && !size.type ? oql_fail(run, node, "%s is no array, and no collection that is known",
                                           graph_class_of(graph, object)->name)
                                : size;
}

OQL_FUNCTION(element_of)
{
    return oql_element_at(run, node, operands[0], operands[1]);
}

static struct oql_value member_of_entry(struct oql_value entry, uint32_t place)
{
    return entry.type == OQL_RECORD && place < entry.count ? entry.items[place] : oql_object(0);
}

OQL_FUNCTION(key_of)
{
    (void)run;
    return member_of_entry(operands[0], 1);
}

OQL_FUNCTION(value_of)
{
    (void)run;
    return member_of_entry(operands[0], 3);
}

OQL_FUNCTION(technical_name)
{
    const struct heap_graph *graph = run->graph;
    const struct graph_class *class = as_class(run, node, operands[0]);
    object_number object = oql_require_object(run, node, operands[0]);
    if (!object)
        return oql_object(0);
    const struct graph_class *named = class ? class : graph_class_of(graph, object);
    uint64_t address = graph_id(graph, object);
    if (class || !named->element)
        return oql_take_text(run, names_format("%s%s @ 0x%" PRIx64, class ? "class " : "", named->name, address));
    const char *brackets = strchrnul(named->name, '[');
    return oql_take_text(run,
                         names_format("%.*s[%" PRIu32 "%s @ 0x%" PRIx64, (int)(brackets - named->name), named->name,
                                      graph_length(graph, object), brackets + (*brackets != '\0'), address));
}

/* What a string, an array of chars, a box or a thread says. */
OQL_FUNCTION(specific_name)
{
    const struct heap_graph *graph = run->graph;
    object_number object = oql_require_object(run, node, operands[0]);
    if (object && graph_extends(graph, graph_class_number(graph, object), "java.lang.Thread"))
        return oql_take_text(run, names_thread(graph, object));
    return text_value(object && oql_unbox(graph, operands[0]).type != OQL_OBJECT ? oql_to_text(run, operands[0])
                                                                                 : oql_text_of(run, operands[0]));
}

OQL_FUNCTION(display_name)
{
    struct oql_value technical = technical_name(run, node, operands), specific = specific_name(run, node, operands);
    return technical.type && specific.type ? oql_take_text(run, names_format("%s  %s", technical.text, specific.text))
                                           : technical;
}

OQL_FUNCTION(root_info)
{
    object_number object = oql_require_object(run, node, operands[0]);
    struct buffer items = {0};
    if (object && !inspector_dominator(run->inspector, object))
        BUFFER_EACH (struct graph_root, root, &run->graph->roots)
            if (root->object == object)
                BUFFER_PUSH(&items, struct oql_value, oql_take_text(run, names_root(run->graph, root)));
    return items.length ? oql_take_list(run, &items) : oql_object(0);
}

/* Each once, though it may be a root for several reasons. */
OQL_FUNCTION(root_objects)
{
    struct buffer items = {0};
    struct key_map seen = {0};
    BUFFER_EACH (struct graph_root, root, &run->graph->roots)
        if (!(*key_map_at(&seen, root->object))++)
            BUFFER_PUSH(&items, struct oql_value, oql_object(root->object));
    key_map_free(&seen);
    return oql_take_list(run, &items);
}

OQL_FUNCTION(dominated)
{
    object_number object = oql_require_object(run, node, operands[0]);
    struct buffer items = {0};
    for (object_number child = object ? inspector_first_child(run->inspector, object) : 0; child;
         child = run->inspector->next_siblings[child])
        BUFFER_PUSH(&items, struct oql_value, oql_object(child));
    return oql_take_list(run, &items);
}

OQL_FUNCTION(dominator_of)
{
    return oql_object(inspector_dominator(run->inspector, oql_require_object(run, node, operands[0])));
}

OQL_FUNCTION(class_name)
{
    const struct graph_class *class = as_class(run, node, operands[0]);
    return text_value(class ? class->name : NULL);
}

OQL_FUNCTION(superclass)
{
    const struct graph_class *class = as_class(run, node, operands[0]);
    return oql_object(class ? class->super : 0);
}

OQL_FUNCTION(has_superclass)
{
    return oql_boolean(superclass(run, node, operands).type);
}

OQL_FUNCTION(is_array_type)
{
    const struct graph_class *class = as_class(run, node, operands[0]);
    return oql_boolean(class && class->element);
}

/* The boot loader has the number and the address 0. */
OQL_FUNCTION(loader_number)
{
    const struct graph_class *class = as_class(run, node, operands[0]);
    return class ? oql_integer(class->loader) : oql_object(0);
}

OQL_FUNCTION(loader_address)
{
    const struct graph_class *class = as_class(run, node, operands[0]);
    return class ? oql_integer(class->loader ? (int64_t)graph_id(run->graph, class->loader) : 0) : oql_object(0);
}

OQL_FUNCTION(instance_count)
{
    return as_class(run, node, operands[0]) ? oql_integer(inspector_instance_count(run->inspector, operands[0].object))
                                            : oql_object(0);
}

OQL_FUNCTION(defined_classes)
{
    object_number loader = oql_require_object(run, node, operands[0]);
    struct buffer items = {0};
    for (object_number class = 1; loader && class <= run->graph->class_count; class ++)
        if (run->graph->classes[class].loader == loader)
            BUFFER_PUSH(&items, struct oql_value, oql_object(class));
    return oql_take_list(run, &items);
}

OQL_FUNCTION(classes_by_name)
{
    bool *chosen = oql_choose_classes(run, node, oql_to_text(run, operands[0]), oql_is_true(operands[1]));
    struct buffer items = {0};
    for (object_number class = 1; class <= run->graph->class_count; class ++)
        if (chosen[class])
            BUFFER_PUSH(&items, struct oql_value, oql_object(class));
    free(chosen);
    return oql_take_list(run, &items);
}

/* The right operand is one of MAT's own interfaces, without its package. */
OQL_FUNCTION(implements)
{
    const struct heap_graph *graph = run->graph;
    object_number object = operands[0].type == OQL_OBJECT ? operands[0].object : 0;
    char element = graph_class_of(graph, object)->element;
    const struct {
        const char *name;
        bool holds;
    } interfaces[] = {
        {"IObject", true},
        {"IClass", graph_is_class(graph, object)},
        {"IInstance", !element && !graph_is_class(graph, object)},
        {"IArray", element},
        {"IObjectArray", element == 'L'},
        {"IPrimitiveArray", element && element != 'L'},
        {"IClassLoader", graph_extends(graph, graph_class_number(graph, object), "java.lang.ClassLoader")}};
    const char *name = oql_to_text(run, operands[1]), *dot = strrchr(name, '.');
    for (size_t i = 0; i < sizeof interfaces / sizeof *interfaces; i++)
        if (strcmp(interfaces[i].name, dot ? dot + 1 : name) == 0)
            return oql_boolean(object && interfaces[i].holds);
    return oql_fail(run, node,
                    "implements takes one of MAT's interfaces, such as IClass or IArray; a heap does not say which a "
                    "class implements");
}

OQL_FUNCTION(to_hex)
{
    struct oql_value number = oql_unbox(run->graph, operands[0]);
    if (number.type != OQL_INTEGER)
        return number.type ? oql_fail(run, node, "toHex needs a whole number") : number;
    return oql_take_text(run, names_format("0x%" PRIx64, (uint64_t)number.integer));
}

OQL_FUNCTION(itself)
{
    (void)run;
    return operands[0];
}

static const struct oql_function functions[] = {
    {"@objectId", 1, 1, 0, object_number_of},
    {"@objectAddress", 1, 1, 0, address_of},
    {"@length", 1, 1, 0, length_of},
    {"@key", 1, 1, 0, key_of},
    {"@value", 1, 1, 0, value_of},
    {"@technicalName", 1, 1, 0, technical_name},
    {"@classSpecificName", 1, 1, 0, specific_name},
    {"@displayName", 1, 1, 0, display_name},
    {"@GCRootInfo", 1, 1, 0, root_info},
    {"@name", 1, 1, 0, class_name},
    {"@superClass", 1, 1, 0, superclass},
    {"@classLoaderId", 1, 1, 0, loader_number},
    {"@classLoaderAddress", 1, 1, 0, loader_address},
    {"@numberOfObjects", 1, 1, 0, instance_count},
    {"@definedClasses", 1, 1, 0, defined_classes},
    {"hasSuperClass", 1, 1, 0, has_superclass},
    {"isArrayType", 1, 1, 0, is_array_type},
    {"size", 1, 1, 0, size_of},
    {"get", 2, 2, 0, element_of},
    {"getValueAt", 2, 2, 0, element_of},
    {"dominators", 1, 1, 0, dominated},
    {"dominatorof", 1, 1, 0, dominator_of},
    {"snapshot.getClassesByName", 2, 2, 0, classes_by_name},
    {"snapshot.@GCRoots", 0, 0, 0, root_objects},
    {"implements", 2, 2, 0, implements},
    {"toHex", 1, 1, 0, to_hex},
    {"eval", 1, 1, 0, itself},
};

const struct oql_function *oql_mat_function_named(const char *name)
{
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}
