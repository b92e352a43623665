/* Sums up the part of the spanning tree that is a suspect's. */
#include "analysis/oom/retained_set.h"

#include "analysis/heap/histogram.h"
#include "analysis/heap/jdk_fields.h"
#include "base/printable.h"

#include <string.h>
#include <sys/param.h>

enum { CLASSES_REPORTED = 3, LONGEST_DESCENT = 16 };

static enum shape shape_of(const struct heap_graph *graph, object_number object)
{
    for (object_number class = graph_class_number(graph, object); class; class = graph->classes[class].super) {
        const char *name = graph->classes[class].name;
        if (strcmp(name, "jdk.internal.ref.CleanerImpl") == 0)
            return SHAPE_CLEANER;
        if (!names_is_library(name) || strchr(name, '$'))
            continue;
        if (strstr(name, "BlockingQueue") || strstr(name, "BlockingDeque") || strstr(name, "TransferQueue"))
            return SHAPE_BLOCKING_QUEUE;
        if (strstr(name, "Queue") || strstr(name, "Deque") || strcmp(name, "java.util.LinkedList") == 0)
            return SHAPE_QUEUE;
    }
    return SHAPE_OTHER;
}

/* A queue from outside the JDK is not looked through, so the holder is its array. */
static bool is_array_of_queue(const struct ownership *ownership, object_number object)
{
    const struct heap_graph *graph = ownership->graph;
    object_number owner = object ? spanning_parent(&ownership->tree, object) : 0;
    if (!owner || graph_class_of(graph, object)->element != 'L')
        return false;
    const char *name = graph_class_of(graph, owner)->name, *word = strstr(name, "Queue") ?: strstr(name, "Deque");
    return word && !word[strlen("Queue")] && !names_is_library(name);
}

struct retained_set retained_set_of(const struct ownership *ownership, const struct suspects *suspects,
                                    const struct suspect *suspect)
{
    const struct heap_graph *graph = ownership->graph;
    const struct spanning_tree *tree = &ownership->tree;
    struct retained_set retained = {0};
    int64_t due_cleanups = 0; /* less those that are not due */
    /* At 0, the heaviest of the objects that the holder itself refers to. */
    uint64_t *weights = problem_require_memory(calloc(graph->object_count + 1, sizeof *weights));
    object_number *heaviest = problem_require_memory(calloc(graph->object_count + 1, sizeof *heaviest));
    for (uint32_t i = 0; i < tree->count; i++)
        if (suspect_holds(suspects, suspect, ownership, tree->order[i]))
            BUFFER_PUSH(&retained.members, object_number, tree->order[i]);
    retained.objects = BUFFER_COUNT(&retained.members, object_number);
    for (uint32_t i = retained.objects; i-- > 0;) {
        object_number object = BUFFER_ITEMS(&retained.members, object_number)[i],
                      parent = spanning_parent(tree, object);
        if (graph_class_of(graph, object)->strength == STRENGTH_PHANTOM)
            due_cleanups += graph_is_live(graph, graph_get_object(graph, object, JDK_REFERENCE_REFERENT)) ? -1 : 1;
        retained.heap_bytes += graph_bytes(graph, object);
        retained.largest_bytes = MAX(retained.largest_bytes, graph_bytes(graph, object));
        retained.threads += ownership_amount(ownership, object, MEASURE_THREADS);
        retained.loaders += ownership_amount(ownership, object, MEASURE_LOADERS);
        retained.loader = ownership_amount(ownership, object, MEASURE_LOADERS) ? object : retained.loader;
        weights[object] += ownership_amount(ownership, object, suspects->measure);
        parent = suspect_holds(suspects, suspect, ownership, parent) ? parent : 0;
        weights[parent] += weights[object];
        if (!heaviest[parent] || weights[object] >= weights[heaviest[parent]])
            heaviest[parent] = object;
    }
    retained.pile = heaviest[0];
    retained.shape = is_array_of_queue(ownership, retained.pile) ? SHAPE_QUEUE : SHAPE_OTHER;
    for (int steps = 0; steps < LONGEST_DESCENT; steps++) {
        object_number next = heaviest[retained.pile];
        retained.shape = MAX(retained.shape, shape_of(graph, retained.pile));
        bool is_nearly_all = next && weights[next] * 5 > weights[retained.pile] * 2;
        if (!is_nearly_all || graph_class_number(graph, next) == graph_class_number(graph, retained.pile) ||
            (graph_class_of(graph, retained.pile)->element && weights[next] * 4 < weights[retained.pile] * 3))
            break;
        retained.pile = next;
    }
    /* An action that refers to its own object never runs: that is a leak. */
    if (retained.shape == SHAPE_CLEANER && due_cleanups <= 0)
        retained.shape = SHAPE_OTHER;
    free(weights);
    free(heaviest);
    return retained;
}

json_t *retained_set_classes(const struct retained_set *retained, const struct heap_graph *graph)
{
    struct histogram histogram = {0};
    struct class_share *shares = histogram_shares(graph);
    BUFFER_EACH (object_number, object, &retained->members)
        histogram_count(shares, graph, *object);
    histogram_add_shares(&histogram, graph, shares);
    return histogram_finish(&histogram, CLASSES_REPORTED);
}

static void increase(json_t *object, const char *key, json_int_t amount)
{
    json_object_set_new(object, key, json_integer(json_integer_value(json_object_get(object, key)) + amount));
}

json_t *retained_set_loaders(const struct ownership *ownership, const struct suspects *suspects,
                             const struct suspect *suspect)
{
    const struct heap_graph *graph = ownership->graph;
    json_t *list = json_array();
    struct key_map places = {0}, seen = {0};
    for (object_number class = 1; class <= graph->class_count; class ++) {
        object_number loader = graph->classes[class].loader;
        if (!ownership_amount(ownership, loader, MEASURE_LOADERS) ||
            !suspect_holds(suspects, suspect, ownership, loader))
            continue;
        uint64_t *place = key_map_at(&places, graph_class_number(graph, loader));
        if (!*place) {
            json_array_append_new(list,
                                  json_pack("{so so}", "class", printable_json(graph_class_of(graph, loader)->name),
                                            "path", names_path(graph, &ownership->tree, loader, true)));
            *place = json_array_size(list);
        }
        json_t *group = json_array_get(list, *place - 1);
        increase(group, "instances", (*key_map_at(&seen, loader))++ == 0);
        increase(group, "classes", 1);
        if (!graph->layout.is_dump)
            increase(group, "metaspace_bytes", graph->classes[class].metaspace_bytes);
    }
    key_map_free(&places);
    key_map_free(&seen);
    return list;
}
