/* The race detector's notes on each field and element, kept only for the objects that it hears of. */
#pragma once

#include "vm/inspect/objects.h"

enum { LANE_BITS = 18 };

/* A thread has a lane in every clock. One that is known to have ended hands its lane on. */
struct stamp {
    uint64_t time : 44, lane : LANE_BITS;
    uint64_t is_ordered : 1;
    uint64_t has_more : 1; /* the note is the index of a clock, for a write, or of a struct readers */
};

struct shadow_cell {
    struct stamp write, read;
    uint32_t write_note, read_note; /* otherwise a method's tag */
};

/* It passes to the next object at its address, with the cells as they are. Stamps from before `since` are void. */
struct shadow {
    uint64_t since;
    uint32_t number;        /* of the object */
    uint8_t shift;          /* from an offset to its cell */
    bool is_behind_final;   /* a final field has led to it */
    size_t count, capacity; /* of the cells */
    struct shadow_cell *cells;
    struct shadow_cell first_cells[];
};

/* By half the reference, since an object takes at least two units of alignment. */
extern struct shadow **shadows;

void shadow_prepare(void);
/* Makes it that of this object, from `now` on. */
struct shadow *shadow_adopt(jref holder, uint64_t now);
/* For an offset that has no cell of its own yet. */
struct shadow_cell *shadow_widen(struct shadow *shadow, uint64_t offset);

/* NULL unless the object has one that is no older than `floor`. */
static inline struct shadow *shadow_find(jref holder, uint64_t floor)
{
    struct shadow *shadow = shadows[holder / 2];
    return shadow && shadow->number == object_at(holder)->number && shadow->since >= floor ? shadow : NULL;
}

/* Valid until the next call for that shadow. */
static inline struct shadow_cell *shadow_cell(struct shadow *shadow, uint64_t offset)
{
    uint64_t index = offset >> shadow->shift;
    return index < shadow->count && index << shadow->shift == offset ? &shadow->cells[index]
                                                                     : shadow_widen(shadow, offset);
}
