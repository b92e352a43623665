/* The properties whose names and values are strings, as JSON. */
#include "analysis/state/system_properties.h"

#include "base/printable.h"
#include "vm/inspect/library.h"
#include "vm/inspect/objects.h"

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

static void add_property(jref name, jref value, void *properties)
{
    if (!is_string(name) || !is_string(value))
        return;
    json_t *key = string_json(name);
    json_object_set_new(properties, json_string_value(key), string_json(value));
    json_decref(key);
}

json_t *system_properties_json(void)
{
    json_t *properties = json_object();
    properties_visit(add_property, properties);
    return properties;
}
