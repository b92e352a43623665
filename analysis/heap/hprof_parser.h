/* What the parts of the HPROF reader share. */
#pragma once

#include "analysis/heap/graph.h"
#include "analysis/heap/hprof_format.h"
#include "base/key_map.h"

/* Reading past `end` gives zeros and sets `is_short`, so a series of reads needs one check. */
struct hprof_cursor {
    const uint8_t *at, *end;
    bool is_short;
};

static inline const uint8_t *cursor_skip(struct hprof_cursor *cursor, uint64_t bytes)
{
    const uint8_t *start = cursor->at;
    bool fits = bytes <= (uint64_t)(cursor->end - start);
    cursor->is_short |= !fits;
    cursor->at = fits ? start + bytes : cursor->end;
    return fits ? start : NULL;
}

static inline uint64_t cursor_take(struct hprof_cursor *cursor, uint32_t bytes)
{
    const uint8_t *place = cursor_skip(cursor, bytes);
    return place ? hprof_read(place, bytes) : 0;
}

/* What the file says of a class, beside what the graph keeps. */
struct dumped_class {
    const uint8_t *entry; /* from its identifier on; NULL for a class that the reader made up */
    uint64_t value_bytes; /* of an instance in the file */
    uint32_t depth;
    bool is_laid_out;
};

struct hprof_parser {
    struct heap_graph *graph;
    struct span file;
    const char *name;
    struct problem *problem;
    uint32_t id_bytes;

    /* Each of these maps gives a place in `records`, from 1. */
    struct buffer records; /* a struct hprof_cursor for the body of each */
    struct key_map texts, class_names, classes_by_serial, frames, traces;

    struct buffer dumped; /* a struct dumped_class for each class, from 0 */
    struct key_map classes;
    object_number primitive_arrays[sizeof HPROF_TYPES];
};

/* Always false. */
bool hprof_reject(struct hprof_parser *parser, const uint8_t *place, const char *fault);

/* A cursor with nothing left if there is no such record. */
struct hprof_cursor hprof_find_record(const struct hprof_parser *parser, const struct key_map *map, uint64_t key);
/* A copy that the graph owns; NULL if there is none. */
const char *hprof_text(struct hprof_parser *parser, uint64_t id);

/* Goes past a class's entry. False if it has a type that is none. */
bool hprof_skip_class(const struct hprof_parser *parser, struct hprof_cursor *cursor);
/* Makes the graph's classes from `dumped`, but for their loaders and their instances' fields. */
bool hprof_define_classes(struct hprof_parser *parser);
/* Gives a class the fields of its instances. False if they cannot fit in the bytes that the first instance has. */
bool hprof_lay_out(struct hprof_parser *parser, object_number class, uint64_t value_bytes);

/* Works out the object model, and each object's size. Until then graph->words has the arrays' lengths. `ids` is by
 * object. */
void hprof_size_objects(const struct hprof_parser *parser, const uint64_t *ids);
