/* Walks the ConcurrentHashMap inside System.props. */
#include "analysis/system_properties.h"

#include "replay/printable.h"
#include "vm/runtime/java_string.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/object.h"

#define NODE_FIELD(node, name) object_ref(node, KNOWN_FIELD("java/util/concurrent/ConcurrentHashMap$Node", name))

static bool is_string(jref object)
{
    return object && class_of(object)->name == SYMBOL("java/lang/String");
}

static json_t *string_json(jref string)
{
    LOCAL_TEXT(text);
    string_to_utf8(string, &text);
    return printable_json(text_chars(&text));
}

static void add_bin(json_t *properties, jref node)
{
    if (node && class_of(node)->name == SYMBOL("java/util/concurrent/ConcurrentHashMap$TreeBin"))
        node = object_ref(node, KNOWN_FIELD("java/util/concurrent/ConcurrentHashMap$TreeBin", "first"));
    for (; node; node = NODE_FIELD(node, "next")) {
        if (!is_string(NODE_FIELD(node, "key")) || !is_string(NODE_FIELD(node, "val")))
            continue;
        json_t *name = string_json(NODE_FIELD(node, "key"));
        json_object_set_new(properties, json_string_value(name), string_json(NODE_FIELD(node, "val")));
        json_decref(name);
    }
}

json_t *system_properties_json(void)
{
    json_t *properties = json_object();
    const struct class *system = loader_find_loaded(loader_boot(), SYMBOL("java/lang/System"));
    jref props = system ? object_ref(system->mirror, class_declared_field(system, SYMBOL("props"))->offset) : 0;
    jref map = props ? object_ref(props, KNOWN_FIELD("java/util/Properties", "map")) : 0;
    jref table = map ? object_ref(map, KNOWN_FIELD("java/util/concurrent/ConcurrentHashMap", "table")) : 0;
    for (int32_t i = 0; table && i < array_length(table); i++)
        add_bin(properties, array_ref(table, i));
    return properties;
}
