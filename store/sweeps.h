/* Sweeps and their results in the store. A result belongs to its cell's hash and to no sweep, so sweeps share them. */
#pragma once

#include "store/experiment.pb-c.h"
#include "store/store.h"

enum { SWEEP_NAME_LIMIT = 200, RESULT_BYTES_LIMIT = 8 << 10 };

/* A hash of the whole experiment, in hexadecimal. */
struct sweep_id {
    char text[33];
};

struct sweep_id sweep_id_of(const Experiment *experiment);

/* Replaces a sweep of the same name. */
bool sweeps_put(struct store *store, const Sweep *sweep, struct problem *problem);
/* Has the experiment count as running until the store is closed, or the process ends in whatever way. */
void sweeps_mark_running(struct store *store, const Experiment *experiment);
bool sweeps_is_running(struct store *store, const Experiment *experiment);
/* By its name, its id, or "last". The caller frees it with sweep__free_unpacked. */
Sweep *sweeps_find(struct store *store, const char *reference, struct problem *problem);
/* Appends a Sweep * for each, which the caller frees likewise, even after a failure. */
bool sweeps_list(struct store *store, struct buffer *sweeps, struct problem *problem);
/* With the results of `cells`, which go first: a kill leaves a sweep that can be removed again. */
bool sweeps_remove(struct store *store, const char *name, struct span cells, struct problem *problem);

/* A cell's first result stays. */
bool sweeps_put_result(struct store *store, const struct blob_id *cell, struct span result, struct problem *problem);
/* Appends a frame for each of `cells`, which is empty if the cell has no result. */
bool sweeps_get_results(struct store *store, struct span cells, struct buffer *results, struct problem *problem);
bool sweeps_forget_results(struct store *store, struct span cells, struct problem *problem);
