/* Such a dump has the objects that the frames hold, and nothing leads to them. HotSpot collects before it dumps unless
 * it is asked not to, so objects that no root reaches are taken to be the frames'. That is not done if there are more
 * of them than the frames could plausibly refer to, for then they are garbage. Which thread holds which is lost. */
#include "analysis/heap/frozen_threads.h"

#include "analysis/heap/jdk_fields.h"
#include "analysis/heap/orphans.h"
#include "base/key_map.h"

#include <string.h>

enum {
    MOST_ORPHANS_A_THREAD = 32,
    MOST_WRAPPERS = 4,
    PREVAILING_PERCENT = 90,
};

object_number frozen_threads_task(const struct heap_graph *graph, object_number thread)
{
    object_number body =
        graph_get_object(graph, graph_get_object(graph, thread, JDK_VIRTUAL_CONTINUATION), JDK_CONTINUATION_BODY);
    object_number task = graph_get_object(graph, body, JDK_VIRTUAL_BODY_TASK);
    for (int depth = 0; task && depth < MOST_WRAPPERS; depth++) {
        if (strncmp(graph_class_of(graph, task)->name, "java.util.concurrent.", strlen("java.util.concurrent.")) != 0)
            break;
        task = graph_get_object(graph, task, JDK_WRAPPER_TASK) ?: graph_get_object(graph, task, JDK_FUTURE_TASK) ?: task;
    }
    return task;
}

static bool has_frozen_frames(const struct heap_graph *graph, object_number thread)
{
    object_number continuation = graph_get_object(graph, thread, JDK_VIRTUAL_CONTINUATION);
    return graph_get_object(graph, continuation, JDK_CONTINUATION_CHUNK) &&
           !graph_get_object(graph, thread, JDK_VIRTUAL_CARRIER);
}

/* Returns one of those that run the task which nearly all of them run; or 0. */
static uint32_t add_threads(struct heap_graph *graph, object_number class, const bool *is_recorded, uint32_t *count)
{
    struct key_map by_task = {0};
    uint32_t commonest = 0;
    uint64_t most = 0;
    GRAPH_EACH_OBJECT (object, graph) {
        if (graph_class_number(graph, object) != class || is_recorded[object] || !graph_is_live(graph, object) ||
            !has_frozen_frames(graph, object))
            continue;
        BUFFER_PUSH(&graph->threads, struct graph_thread, {.object = object});
        uint32_t place = BUFFER_COUNT(&graph->threads, struct graph_thread);
        BUFFER_PUSH(&graph->roots, struct graph_root, {object, ROOT_THREAD, .thread = place});
        uint64_t alike = ++*key_map_at(&by_task, graph_class_number(graph, frozen_threads_task(graph, object)));
        commonest = alike > most ? place : commonest;
        most = alike > most ? alike : most;
        ++*count;
    }
    key_map_free(&by_task);
    return most * 100 >= (uint64_t)*count * PREVAILING_PERCENT ? commonest : 0;
}

bool frozen_threads_recover(struct heap_graph *graph)
{
    object_number class = graph_find_class(graph, JDK_VIRTUAL_THREAD, 0);
    if (!class)
        return false;
    bool *is_recorded = graph_new_array(graph->object_count + 1ULL, sizeof *is_recorded);
    bool has_frozen_record = false;
    BUFFER_EACH (struct graph_thread, thread, &graph->threads) {
        is_recorded[thread->object] = true;
        has_frozen_record |= has_frozen_frames(graph, thread->object);
    }
    uint32_t count = 0, holder = has_frozen_record ? 0 : add_threads(graph, class, is_recorded, &count);
    LOCAL_BUFFER(orphans);
    if (count)
        orphans_find(graph, &orphans);
    free(is_recorded);
    if (!count || BUFFER_COUNT(&orphans, object_number) > (uint64_t)count * MOST_ORPHANS_A_THREAD)
        return false;
    BUFFER_EACH (object_number, orphan, &orphans)
        BUFFER_PUSH(&graph->roots, struct graph_root, {*orphan, ROOT_FROZEN, .thread = holder});
    return true;
}
