/* A heap as a graph, be it the paused machine's or a dump's.
 *
 * Objects are numbered from 1, and 0 is null. The first are the java.lang.Class objects, and a class has the number of
 * its object. The graph holds sizes and edges; the values of fields are read where they lie, in the machine or in the
 * file, so a graph of the machine is void once that runs on. */
#pragma once

#include "base/buffer_items.h"
#include "base/problem.h"

typedef uint32_t object_number;

enum {
    GRAPH_OBJECT_LIMIT = INT32_MAX - 1,
    GRAPH_CLASS_BITS = 24,
    GRAPH_CLASS_LIMIT = (1 << GRAPH_CLASS_BITS) - 1,
};

/* In an edge: it is the referent of a Reference, and is not what keeps its target alive. */
#define EDGE_WEAK 0x80000000U

struct graph_field {
    const char *name; /* in angle brackets if only the VM has it */
    object_number declarer;
    uint32_t offset; /* from the object's data */
    char type;       /* descriptor letter; L for every reference */
    bool is_static, is_referent;
};

enum graph_strength { STRENGTH_NONE, STRENGTH_SOFT, STRENGTH_WEAK, STRENGTH_FINAL, STRENGTH_PHANTOM };

struct graph_class {
    const char *name; /* java.util.HashMap$Node, byte[] */
    object_number super, loader;
    char element; /* an array's descriptor letter, or 0 */
    enum graph_strength strength;
    bool is_permanent; /* never unloaded, so its instances have no edge to it */
    uint32_t instance_bytes, metaspace_bytes;
    /* Its own fields first, and then each superclass's. */
    struct graph_field *fields, *statics;
    uint32_t field_count, own_field_count, static_count;
};

#define GRAPH_ROOT_KINDS(X)                                                           \
    X(ROOT_VM, "held by the VM")                                                      \
    X(ROOT_CLASS, "class")                                                            \
    X(ROOT_THREAD, "thread")                                                          \
    X(ROOT_FRAME, "local variable")                                                   \
    X(ROOT_NATIVE, "held by native code")                                             \
    X(ROOT_JNI_GLOBAL, "JNI global reference")                                        \
    X(ROOT_FROZEN, "presumably a virtual thread's frame, which this dump leaves out") \
    X(ROOT_CUT_OFF, "presumably the part of the dump that is missing")                \
    X(ROOT_MONITOR, "monitor in use")

#define ROOT_ENUMERATOR(kind, words) kind,
enum graph_root_kind { GRAPH_ROOT_KINDS(ROOT_ENUMERATOR) };
#undef ROOT_ENUMERATOR

struct graph_root {
    object_number object;
    enum graph_root_kind kind;
    uint32_t thread;      /* its place among the threads, from 1; or 0 */
    uint32_t frame;       /* its place among the graph's frames, from 1; or 0 */
    const char *variable; /* or NULL */
};

enum { LINE_UNKNOWN = -1, LINE_NATIVE = -3 };

struct graph_frame {
    object_number class; /* or 0 */
    const char *method, *descriptor, *file;
    int32_t line;
};

struct graph_thread {
    object_number object;
    uint32_t first_frame, frame_count; /* innermost first, from 0; virtual threads may share theirs */
};

/* Where an object's identifier and an array's length lie, before or after its data. */
struct graph_layout {
    bool is_dump;             /* big-endian; otherwise the machine's own */
    uint32_t reference_bytes; /* in the data */
};

/* How the VM that wrote a dump had laid out its objects. */
struct object_model {
    uint32_t header_bytes, array_header_bytes, reference_bytes, alignment;
    bool fills_inherited_gaps; /* with a subclass's fields, as HotSpot does from JDK 15 on */
};

struct dump_facts {
    uint64_t millis;        /* since 1970 */
    uint32_t number, count; /* this one's place among the dumps of its file, from 1; and how many there are */
    uint64_t cut_offset;    /* where a truncated one stops making sense; 0 if it is whole */
    struct object_model model;
};

struct heap_graph {
    struct graph_layout layout;
    struct dump_facts dump; /* all zero for the machine */
    uintptr_t base;
    size_t mapped_bytes; /* of a file at `base` that the graph owns */

    uint32_t object_count, class_count;
    uint64_t *places; /* the offset of the data from `base`, shifted over the number of the class */
    uint32_t *words;  /* HotSpot's size of the object, in units of 8 bytes */
    /* An object's edges are, in order: one for each of its reference fields, static fields or elements that is not
     * null (0 if it leads nowhere), and then what the VM holds for it. */
    uint32_t *first_edges, *edges;
    uint64_t *live; /* a bit for each object that a full collection would keep */

    struct graph_class *classes;
    object_number class_class, string_class;
    struct buffer roots, threads, frames;
    uint32_t failed_thread; /* for writing a dump: the one that has run out of memory, from 1; or 0 */
    struct buffer owned;    /* pointers to free */
};

#define GRAPH_EACH_OBJECT(object, graph) for (object_number object = 1; object <= (graph)->object_count; object++)

static inline object_number graph_class_number(const struct heap_graph *graph, object_number object)
{
    return graph->places[object] & GRAPH_CLASS_LIMIT;
}

static inline const struct graph_class *graph_class_of(const struct heap_graph *graph, object_number object)
{
    return &graph->classes[graph_class_number(graph, object)];
}

static inline bool graph_is_class(const struct heap_graph *graph, object_number object)
{
    return object && object <= graph->class_count;
}

static inline const uint8_t *graph_data(const struct heap_graph *graph, object_number object)
{
    return (const uint8_t *)(graph->base + (graph->places[object] >> GRAPH_CLASS_BITS));
}

static inline uint64_t graph_bytes(const struct heap_graph *graph, object_number object)
{
    return graph->words[object] * 8ULL;
}

static inline bool graph_is_live(const struct heap_graph *graph, object_number object)
{
    return graph->live[object / 64] >> object % 64 & 1;
}

/* Its address, or the identifier that a dump gives it. */
uint64_t graph_id(const struct heap_graph *graph, object_number object);
/* 0 if there is none. It looks at every object. */
object_number graph_find_id(const struct heap_graph *graph, uint64_t id);
/* The first class of that name after `after`, or 0. */
object_number graph_find_class(const struct heap_graph *graph, const char *name, object_number after);
bool graph_extends(const struct heap_graph *graph, object_number class, const char *name);

uint32_t graph_type_bytes(const struct heap_graph *graph, char type);
/* The bits of a value, zero-extended. */
uint64_t graph_read(const struct heap_graph *graph, const uint8_t *place, char type);
/* 0 for what is no array. */
uint32_t graph_length(const struct heap_graph *graph, object_number array);
const uint8_t *graph_elements(const struct heap_graph *graph, object_number array);

/* An object's field or a class's static field; NULL if it has none of that name. */
const struct graph_field *graph_find_field(const struct heap_graph *graph, object_number object, const char *name);
/* Both give 0 for null, and where there is no such field of such a type. */
object_number graph_get_object(const struct heap_graph *graph, object_number object, const char *name);
int64_t graph_get_integer(const struct heap_graph *graph, object_number object, const char *name);
/* The value of bits of any integral type. */
int64_t graph_integer(uint64_t bits, char type);
/* And of a float or a double. */
double graph_real(uint64_t bits, char type);

/* for (struct graph_edge edge = graph_edges(graph, object); graph_next_edge(&edge);) */
struct graph_edge {
    object_number target;
    bool is_weak;
    const struct graph_field *field; /* or NULL */
    int64_t index;                   /* of an element; otherwise -1 */

    const struct heap_graph *graph;
    const uint8_t *data;
    const struct graph_field *fields;
    uint32_t next_slot, slot_count, next_edge, end_edge;
};

struct graph_edge graph_edges(const struct heap_graph *graph, object_number object);
bool graph_next_edge(struct graph_edge *edge);
/* The first edge between the two, one that is not weak if there is any. */
struct graph_edge graph_edge_between(const struct heap_graph *graph, object_number from, object_number to);

void graph_free(struct heap_graph *graph);

/* For those who build one. */

/* A zeroed array for the caller to free. It may be large, and used in no order. */
void *graph_new_array(size_t count, size_t size);
/* Zeroed memory that lasts as long as the graph. */
void *graph_allocate(struct heap_graph *graph, size_t count, size_t size);
/* A class's name as users write it, from one such as java/lang/String or [[I. */
const char *graph_class_name(struct heap_graph *graph, const char *internal, size_t length);
/* Finds the live objects. A soft or final referent that nothing else keeps alive stops being weak. */
void graph_mark_live(struct heap_graph *graph);
