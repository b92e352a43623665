/* Finds the dead objects that no other refers to, and then those in cycles. */
#include "analysis/heap/orphans.h"

#include <string.h>

enum { REACHED = 1, REFERRED_TO = 2 };

/* A collector leaves fillers in its gaps, and the VM's own references to classes are not dumped. */
static bool may_be_held(const struct heap_graph *graph, object_number object)
{
    return !graph_is_live(graph, object) && !graph_is_class(graph, object) &&
           strncmp(graph_class_of(graph, object)->name, "jdk.internal.vm.Filler", strlen("jdk.internal.vm.Filler")) !=
               0;
}

/* One that refers to a cycle counts for it. A cycle that nothing refers to has the first of its members count. */
void orphans_find(const struct heap_graph *graph, struct buffer *orphans)
{
    uint8_t *marks = graph_new_array(graph->object_count + 1ULL, 1);
    GRAPH_EACH_OBJECT (object, graph)
        for (uint32_t i = graph->first_edges[object]; may_be_held(graph, object) && i < graph->first_edges[object + 1];
             i++)
            if (!(graph->edges[i] & EDGE_WEAK))
                marks[graph->edges[i]] |= REFERRED_TO;
    LOCAL_BUFFER(gray);
    for (int takes_cycles = 0; takes_cycles < 2; takes_cycles++)
        GRAPH_EACH_OBJECT (object, graph) {
            if (!may_be_held(graph, object) || marks[object] & REACHED ||
                (marks[object] & REFERRED_TO && !takes_cycles))
                continue;
            BUFFER_PUSH(orphans, object_number, object);
            BUFFER_PUSH(&gray, object_number, object);
            while (gray.length) {
                gray.length -= sizeof(object_number);
                object_number next = *(object_number *)(gray.data + gray.length);
                if (!next || graph_is_live(graph, next) || marks[next] & REACHED)
                    continue;
                marks[next] |= REACHED;
                for (uint32_t i = graph->first_edges[next]; i < graph->first_edges[next + 1]; i++)
                    if (!(graph->edges[i] & EDGE_WEAK))
                        BUFFER_PUSH(&gray, object_number, graph->edges[i]);
            }
        }
    free(marks);
}
