/* Wiping what deleted rows leave behind in the store's file. */
#pragma once

#include "store/database.h"

struct wiped {
    uint64_t used_bytes; /* of the pages that hold rows */
    bool has_holes;      /* the file system has taken the other pages back; if not, they are zeros */
};

/* Makes every byte that belongs to no row zero. It works in place, so it needs no room on the disk, and other processes
 * may have the store open. A kill at any instant does no harm. A damaged file is left as it is. */
bool wipe_unused(struct store *store, struct wiped *wiped, struct problem *problem);
