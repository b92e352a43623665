/* Evacuating marked regions while the program runs, behind a load barrier. */
#pragma once

#include "vm/gc/spaces/regions.h"

struct relocation {
    /* For each kind of region, that of the regions which its objects go to; REGION_FREE leaves the kind alone. */
    enum region_kind destinations[REGION_HUMONGOUS + 1];
    size_t least_garbage_bytes; /* of a region that is worth it */
    uint32_t spare;             /* so many regions stay free */
    bool ages_in_place;         /* a region that is not chosen takes the kind of its destination */
};

/* In the pause that ends a marking with MARK_COUNTS. It frees the empty regions, and chooses the emptiest others. If
 * there are any, it moves what the roots refer to, and turns the barrier on. Returns how many it chose. */
uint32_t relocation_begin(const struct relocation *plan);

/* A collector's `resolve`. */
jref relocation_resolve(jref object);

/* Each does a little, and is false once its phase is done. The first moves what is left. The second then makes all
 * slots lead to the new places, and settles the old regions; a settled one is known by its cards. */
bool relocation_copy_step(void);
bool relocation_update_step(void);

/* Turns the barrier off, and frees the regions. */
void relocation_end(void);
