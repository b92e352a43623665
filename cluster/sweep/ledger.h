/* A sweep and the results that its cells have so far, as this process knows them. The peer has the truth. */
#pragma once

#include "cluster/report.h"
#include "cluster/sweep/plan.h"

struct ledger {
    struct peer *peer;
    Sweep *sweep;
    const Experiment *experiment;
    size_t cell_count; /* searches included */
    json_t **reports;  /* for each cell: an object, or NULL */
};

/* Finds a sweep by its name, its id or "last". No result is known yet. */
bool ledger_open(struct ledger *ledger, struct peer *peer, const char *reference, struct problem *problem);
void ledger_close(struct ledger *ledger);

static inline struct cell_range ledger_all(const struct ledger *ledger)
{
    return (struct cell_range){0, ledger->cell_count};
}

/* Asks the peer for the results that are not known yet. */
bool ledger_refresh(struct ledger *ledger, struct cell_range range, struct problem *problem);
size_t ledger_count_missing(const struct ledger *ledger, struct cell_range range);

/* Stores a cell's result, and takes it over. */
bool ledger_put(struct ledger *ledger, size_t index, json_t *report, struct problem *problem);
/* Removes the known results that another run might not repeat: crashes and timeouts. */
bool ledger_forget_mishaps(struct ledger *ledger, struct problem *problem);
