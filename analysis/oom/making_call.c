/* Goes out along the stack that holds the suspect, or else the one that failed. */
#include "analysis/oom/making_call.h"

#include "analysis/heap/machine_graph.h"
#include "analysis/oom/own_code.h"
#include "analysis/oom/usage.h"
#include "vm/gc/statistics.h"

#include <string.h>

enum { FEWEST_EARLIER_CALLS = 3, OUTLIER_FACTOR = 8 };

struct candidate_frames {
    const struct graph_frame *first, *end; /* those that may have made the suspect, from the innermost out */
    object_number thread;
    bool hold_it;
};

/* What a field of the user's keeps outlives the call. A library may keep a call's work in fields of its own. */
static struct candidate_frames find_frames(const struct evidence *evidence, object_number pile, bool is_users)
{
    const struct heap_graph *graph = evidence->ownership->graph;
    const struct spanning_tree *tree = &evidence->ownership->tree;
    while (spanning_parent(tree, pile))
        pile = spanning_parent(tree, pile);
    const struct graph_root *root =
        &BUFFER_ITEMS(&graph->roots, struct graph_root)[tree->parents[pile] & ~SPANNING_ROOT];
    const struct graph_frame *frames = BUFFER_ITEMS(&graph->frames, struct graph_frame);
    uint32_t place = root->frame ? root->thread : is_users ? 0 : evidence->thread;
    if (!place)
        return (struct candidate_frames){0};
    const struct graph_thread *thread = &BUFFER_ITEMS(&graph->threads, struct graph_thread)[place - 1];
    const struct graph_frame *innermost = frames + thread->first_frame, *end = innermost + thread->frame_count;
    bool hold_it = root->frame && (is_users || frames + root->frame < end);
    return (struct candidate_frames){hold_it ? frames + root->frame - 1 : innermost, end, thread->object, hold_it};
}

static bool is_users_frame(const struct heap_graph *graph, const struct graph_frame *frame)
{
    return own_code_has(graph->classes[frame->class].name);
}

/* The user's calls, and those that the user's code makes. A thread's outermost frame is no operation. */
static bool is_operation(const struct heap_graph *graph, const struct candidate_frames *frames,
                         const struct graph_frame *frame)
{
    return frame + 1 < frames->end && !strchr(graph->classes[frame->class].name, '/') &&
           (is_users_frame(graph, frame) || is_users_frame(graph, frame + 1));
}

static uint64_t key_of(const struct heap_graph *graph, const struct graph_frame *frame)
{
    return call_count_key(graph->classes[frame->class].name, frame->method, frame->descriptor);
}

bool making_call_choose(const struct evidence *evidence, object_number pile, bool is_users)
{
    const struct heap_graph *graph = evidence->ownership->graph;
    struct candidate_frames frames = find_frames(evidence, pile, is_users);
    for (const struct graph_frame *frame = frames.first; frame != frames.end; frame++)
        if (is_operation(graph, &frames, frame))
            *key_map_at(&evidence->seen->calls.chosen, key_of(graph, frame)) = 1;
    return evidence->seen->calls.chosen.count;
}

static uint64_t count_under_way(const struct heap_graph *graph, const struct graph_frame *call)
{
    uint64_t count = 0;
    BUFFER_EACH (struct graph_thread, thread, &graph->threads)
        for (uint32_t i = 0; i < thread->frame_count; i++) {
            const struct graph_frame *frame =
                &BUFFER_ITEMS(&graph->frames, struct graph_frame)[thread->first_frame + i];
            count +=
                frame->class == call->class && frame->method == call->method && frame->descriptor == call->descriptor;
        }
    return count;
}

static struct making_call compare_with_earlier(const struct evidence *evidence, const struct graph_frame *frame,
                                               object_number thread, const struct buffer *specimens)
{
    const struct heap_graph *graph = evidence->ownership->graph;
    const struct call_count *count = &evidence->seen->calls;
    uint64_t key = key_of(graph, frame), latest = key + object_at(machine_graph_reference(graph, thread))->number;
    uint64_t calls = key_map_get(&count->calls, key), began = key_map_get(&count->latest_bytes, latest), made = 0;
    uint64_t under_way = calls ? count_under_way(graph, frame) : 0;
    if (!began || calls < under_way + FEWEST_EARLIER_CALLS || !observations_know_ages(evidence->seen))
        return (struct making_call){0};
    BUFFER_EACH (struct specimen, specimen, specimens)
        made += specimen->number > key_map_get(&count->latest_objects, latest);
    struct making_call call = {.earlier_calls = calls - under_way, .bytes = heap_statistics().allocated_bytes - began};
    call.earlier_bytes = (began - key_map_get(&count->first_bytes, key)) / call.earlier_calls;
    call.is_outlier =
        made * 4 >= BUFFER_COUNT(specimens, struct specimen) * 3 && call.bytes / OUTLIER_FACTOR >= call.earlier_bytes;
    return call;
}

/* Of the innermost operation, whose variables or callees hold the suspect. */
static bool is_building_result(const struct graph_frame *frame)
{
    const char *result = strchr(frame->descriptor, ')');
    return result && result[1] != 'V' && !strstr(frame->descriptor, ")Ljava/lang/Void;");
}

struct making_call making_call_find(const struct evidence *evidence, object_number pile, bool is_users,
                                    const struct buffer *specimens)
{
    const struct heap_graph *graph = evidence->ownership->graph;
    struct candidate_frames frames = find_frames(evidence, pile, is_users);
    struct making_call found = {0};
    const struct graph_frame *builder = NULL, *outlier = NULL;
    for (const struct graph_frame *frame = frames.first; frame != frames.end; frame++) {
        if (!is_operation(graph, &frames, frame))
            continue;
        builder = builder ?: frame;
        struct making_call call = compare_with_earlier(evidence, frame, frames.thread, specimens);
        if (call.is_outlier && !(outlier && is_users_frame(graph, outlier))) {
            found = call;
            outlier = frame;
        }
    }
    found.is_building_result = frames.hold_it && builder && is_building_result(builder);
    const struct graph_frame *frame = outlier ?: found.is_building_result ? builder : NULL;
    found.method = frame ? names_format("%s.%s", graph->classes[frame->class].name, frame->method) : NULL;
    return found;
}
