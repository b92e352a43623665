/* Which holder keeps each live object.
 *
 * A holder is something that a user can find in the source: a field of the program's own classes, a static field, a
 * local variable, a ThreadLocal. Each object is given to exactly one, along the path that explains it best: from the
 * program's static fields if there is one, else from the JDK's, a ThreadLocal, a frame, and last a cleaner or the
 * finalizer's queue. The JDK's own structures, such as its root logger, stay the JDK's even if the program refers to
 * them. Unlike a dominator tree this finds an owner for what is shared, and costs one traversal. */
#pragma once

#include "analysis/heap/names.h"
#include "base/key_map.h"

/* What an object can take up. */
enum measure {
    MEASURE_HEAP,
    MEASURE_OBJECTS,
    MEASURE_METASPACE,
    MEASURE_DIRECT,
    MEASURE_THREADS,
    MEASURE_LOADERS,
    MEASURE_KINDS
};

enum holder_kind {
    HOLDER_FIELD,
    HOLDER_VARIABLE,
    HOLDER_THREAD_LOCAL,
    HOLDER_EXECUTOR,  /* its queue of tasks */
    HOLDER_THREADS,   /* all that run the same method */
    HOLDER_FINALIZER, /* the dead objects of one class that wait for it */
    HOLDER_VM,
    HOLDER_SOFT,
};

struct holder {
    char *name;
    enum holder_kind kind;
};

/* Holders are known by name, so one table serves the graphs of several instants. They are numbered from 1. All zero is
 * the empty table. */
struct holders {
    struct buffer list;
    struct key_map by_name;
};

static inline const struct holder *holders_at(const struct holders *holders, uint32_t holder)
{
    return &BUFFER_ITEMS(&holders->list, struct holder)[holder - 1];
}

void holders_free(struct holders *holders);

struct tally {
    uint64_t references; /* how many objects the holder refers to itself */
    uint64_t amounts[MEASURE_KINDS];
};

/* A holder at one place among the others: AuditTrail.visits within Main.AUDIT. No holder is within itself. */
struct holding {
    uint32_t holder, outer;
    struct tally tally; /* with all that is within it */
};

struct ownership {
    const struct heap_graph *graph;
    struct spanning_tree tree;
    uint32_t *holding_of;   /* by object */
    struct buffer holdings; /* the first has everything, and the outer ones come before the inner */
    uint8_t *class_traits;
    struct key_map loaders; /* those that can be unloaded */
};

void ownership_find(struct ownership *ownership, const struct heap_graph *graph, struct holders *holders);
void ownership_free(struct ownership *ownership);

/* What the object itself takes up. */
uint64_t ownership_amount(const struct ownership *ownership, object_number object, enum measure measure);

/* Replaces the content of `tallies` with a struct tally for each holder, from 0, which stands for everything. */
void ownership_tally(const struct ownership *ownership, const struct holders *holders, struct buffer *tallies);
