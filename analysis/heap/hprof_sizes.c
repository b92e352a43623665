/* The sizes of a dump's objects, which it does not store.
 *
 * HotSpot's identifiers are addresses, and most objects end where the next one starts. So each of its object models is
 * tried on a sample, and the one that explains the distances best is taken. If none does, Unsafe's constants decide. */
#include "analysis/heap/hprof_parser.h"
#include "analysis/heap/jdk_fields.h"

#include <sys/param.h>

enum {
    WORD_BYTES = 8,
    LARGEST_ALIGNMENT = 256,
    SAMPLE_RUNS = 16,
    RUN_OBJECTS = 2048,
    FEWEST_SAMPLES = 100,
    /* Garbage may lie between two objects, but they never overlap. */
    OVERLAP_PENALTY = 16,
};

struct placed_object {
    uint64_t address;
    object_number object;
};

static uint32_t bytes_in_vm(const struct heap_graph *graph, struct object_model model, char type)
{
    return type == 'L' ? model.reference_bytes : graph_type_bytes(graph, type);
}

/* Up to JDK 14 each class's fields follow its superclass's: the widest first, and references last. Only the room before
 * a long is filled out of turn. Returns where they end. */
static uint64_t append_fields(const struct heap_graph *graph, struct object_model model,
                              const struct graph_field *fields, uint32_t count, uint64_t end)
{
    enum { GAP_BYTES = 4 };
    uint64_t wide = 0, narrow = 0, references = 0;
    for (const struct graph_field *field = fields; field < fields + count; field++) {
        uint32_t bytes = bytes_in_vm(graph, model, field->type);
        *(field->type == 'L' ? &references : bytes == WORD_BYTES ? &wide : &narrow) += bytes;
    }
    if (wide && end % WORD_BYTES) {
        uint64_t *filling = narrow || model.reference_bytes > GAP_BYTES ? &narrow : &references;
        *filling -= MIN(*filling, (uint64_t)GAP_BYTES);
        end += GAP_BYTES;
    }
    return roundup(end + wide + narrow, model.reference_bytes) + references;
}

static uint64_t instance_bytes(const struct heap_graph *graph, struct object_model model,
                               const struct graph_class *class)
{
    uint64_t end = model.header_bytes;
    for (uint32_t first = class->field_count, after = first; first-- > 0;)
        if (model.fills_inherited_gaps) {
            end += bytes_in_vm(graph, model, class->fields[first].type);
        } else if (!first || class->fields[first - 1].declarer != class->fields[first].declarer) {
            end = append_fields(graph, model, class->fields + first, after - first, end);
            after = first;
        }
    return roundup(end, model.alignment);
}

static void size_classes(struct heap_graph *graph, struct object_model model)
{
    for (object_number class = 1; class <= graph->class_count; class ++)
        graph->classes[class].instance_bytes = instance_bytes(graph, model, &graph->classes[class]);
}

/* The classes must have been sized for this model. */
static uint64_t object_bytes(const struct heap_graph *graph, struct object_model model, object_number object)
{
    const struct graph_class *class = graph_class_of(graph, object);
    uint64_t bytes = class->element ? model.array_header_bytes +
                                          (uint64_t)graph->words[object] * bytes_in_vm(graph, model, class->element)
                                    : class->instance_bytes;
    const struct graph_class *mirrored = graph_is_class(graph, object) ? &graph->classes[object] : NULL;
    for (uint32_t i = 0; mirrored && i < mirrored->static_count; i++)
        bytes += mirrored->statics[i].name[0] == '<' ? 0 : bytes_in_vm(graph, model, mirrored->statics[i].type);
    return (bytes + model.alignment - 1) & -(uint64_t)model.alignment;
}

static struct object_model declared_model(const struct hprof_parser *parser)
{
    const struct heap_graph *graph = parser->graph;
    object_number internal = graph_find_class(graph, "jdk.internal.misc.Unsafe", 0);
    object_number unsafe = internal ? internal : graph_find_class(graph, "sun.misc.Unsafe", 0);
    int64_t start = graph_get_integer(graph, unsafe, JDK_UNSAFE_ARRAY_START);
    if (start != 12 && start != 16 && start != 20 && start != 24)
        start = parser->id_bytes == 4 ? 12 : 16;
    return (struct object_model){MIN(start - 4, 16), start,
                                 graph_get_integer(graph, unsafe, JDK_UNSAFE_REFERENCE_BYTES) == 8 ? 8 : 4, WORD_BYTES,
                                 .fills_inherited_gaps = internal || !unsafe};
}

static int lowest_first(const void *a, const void *b)
{
    return LARGER_FIRST(((const struct placed_object *)b)->address, ((const struct placed_object *)a)->address);
}

/* Runs of objects that are neighbours in the file, and so mostly in the heap. */
static void take_sample(const struct heap_graph *graph, const uint64_t *ids, struct buffer *sample)
{
    uint64_t stride = MAX((graph->object_count - graph->class_count) / SAMPLE_RUNS, (uint32_t)RUN_OBJECTS);
    for (uint64_t first = graph->class_count + 1; first <= graph->object_count; first += stride)
        for (uint64_t object = first; object < first + RUN_OBJECTS && object <= graph->object_count; object++)
            BUFFER_PUSH(sample, struct placed_object, {ids[object], object});
    BUFFER_SORT(sample, struct placed_object, lowest_first);
}

static int64_t score(struct heap_graph *graph, struct object_model model, const struct buffer *sample)
{
    const struct placed_object *placed = BUFFER_ITEMS(sample, struct placed_object);
    int64_t points = 0;
    size_classes(graph, model);
    for (size_t i = 1; i < BUFFER_COUNT(sample, struct placed_object); i++) {
        uint64_t bytes = object_bytes(graph, model, placed[i - 1].object);
        uint64_t distance = placed[i].address - placed[i - 1].address;
        /* Identifiers that are merely evenly spaced would fit whatever is smaller than their step. */
        points += bytes > distance ? -OVERLAP_PENALTY : bytes == distance && bytes > model.alignment;
    }
    return points;
}

static struct object_model infer_model(const struct hprof_parser *parser, const uint64_t *ids)
{
    /* Of 32 bits or compact; with a compressed class pointer; with a whole one, from JDK 22 on and before. */
    static const uint32_t headers[][2] = {{8, 12}, {12, 16}, {16, 20}, {16, 24}};
    LOCAL_BUFFER(sample);
    take_sample(parser->graph, ids, &sample);
    uint64_t address_bits = LARGEST_ALIGNMENT;
    BUFFER_EACH (struct placed_object, placed, &sample)
        address_bits |= placed->address;
    struct object_model declared = declared_model(parser), best = declared;
    if (address_bits % WORD_BYTES || BUFFER_COUNT(&sample, struct placed_object) < FEWEST_SAMPLES)
        return declared;
    best.alignment = address_bits & -address_bits;
    int64_t most = score(parser->graph, best, &sample);
    for (size_t i = 0; i < 4 * sizeof headers / sizeof *headers; i++) {
        struct object_model model = {headers[i / 4][0], headers[i / 4][1], i & 1 ? 8 : 4, best.alignment, i & 2};
        int64_t points = score(parser->graph, model, &sample);
        best = points > most ? model : best;
        most = MAX(most, points);
    }
    return most > 0 ? best : declared;
}

void hprof_size_objects(const struct hprof_parser *parser, const uint64_t *ids)
{
    struct heap_graph *graph = parser->graph;
    struct object_model model = graph->dump.model = infer_model(parser, ids);
    size_classes(graph, model);
    GRAPH_EACH_OBJECT (object, graph)
        graph->words[object] = object_bytes(graph, model, object) / WORD_BYTES;
}
