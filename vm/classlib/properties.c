/* Walks the ConcurrentHashMap inside System.props. */
#include "vm/inspect/library.h"

#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/objects/object.h"

#define MAP "java/util/concurrent/ConcurrentHashMap"
#define NODE_FIELD(node, name) object_ref(node, KNOWN_FIELD(MAP "$Node", name))

void properties_visit(void (*visit)(jref name, jref value, void *context), void *context)
{
    jref properties = library_static_ref(FIELD_system_properties);
    jref map = properties ? object_ref(properties, KNOWN_FIELD("java/util/Properties", "map")) : 0;
    jref table = map ? object_ref(map, KNOWN_FIELD(MAP, "table")) : 0;
    for (int32_t i = 0; table && i < array_length(table); i++) {
        jref node = array_ref(table, i);
        if (node && class_of(node)->name == SYMBOL(MAP "$TreeBin"))
            node = object_ref(node, KNOWN_FIELD(MAP "$TreeBin", "first"));
        for (; node; node = NODE_FIELD(node, "next"))
            visit(NODE_FIELD(node, "key"), NODE_FIELD(node, "val"), context);
    }
}
