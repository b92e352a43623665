/* The list of recordings, as the rest of the store sees it inside a transaction. */
#pragma once

#include "store/database.h"

/* for (struct catalog_scan each = catalog_scan(&transaction); catalog_next(&each);) visits them from the oldest on. */
struct catalog_scan {
    struct recording_key key;
    Summary *summary; /* NULL if it is damaged */
    bool is_importing;
    struct scan scan;
};

struct catalog_scan catalog_scan(struct transaction *transaction);
/* The scan must be taken to its end. */
bool catalog_next(struct catalog_scan *each);

/* Makes it a nameless import, which no command sees and store_remove_abandoned finds. */
void catalog_hide(struct transaction *transaction, const struct recording_key *key);
/* False once it is hidden so. */
bool catalog_has(struct transaction *transaction, const struct recording_key *key);
