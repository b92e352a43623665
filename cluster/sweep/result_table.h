/* A sweep and the results that its cells have so far, as this process knows them. The peer has the truth. */
#pragma once

#include "cluster/report.h"
#include "cluster/sweep/cells.h"

struct result_table {
    struct peer *peer;
    Sweep *sweep;
    const Experiment *experiment;
    size_t cell_count; /* searches included */
    json_t **reports;  /* for each cell: an object, or NULL */
};

/* Finds a sweep by its name, its id or "last". No result is known yet. */
bool result_table_open(struct result_table *results, struct peer *peer, const char *reference, struct problem *problem);
void result_table_close(struct result_table *results);

static inline struct cell_range result_table_all(const struct result_table *results)
{
    return (struct cell_range){0, results->cell_count};
}

/* Asks the peer for the results that are not known yet. */
bool result_table_refresh(struct result_table *results, struct cell_range range, struct problem *problem);
size_t result_table_count_missing(const struct result_table *results, struct cell_range range);

/* Whether no replay lacks its result, and none is still to be added. */
bool result_table_is_finished(const struct result_table *results);

/* Stores a cell's result, and takes it over. */
bool result_table_put(struct result_table *results, size_t index, json_t *report, struct problem *problem);
/* Removes the known results that another run might not repeat: crashes, timeouts, and any failure on HotSpot. */
bool result_table_forget_mishaps(struct result_table *results, struct cell_range range, struct problem *problem);
