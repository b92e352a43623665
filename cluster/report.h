/* Reports: the results of cells and of a hunt's parts, as JSON objects that a peer keeps by a hash. */
#pragma once

#include "cluster/network/peer.h"

#include <jansson.h>

/* Takes the report over. A cell's first one stays. */
bool report_put(struct peer *peer, struct blob_id cell, json_t *report, struct problem *problem);
/* Gives NULL for a cell that has none. `count` is from 1 to CELLS_PER_REQUEST. */
bool report_get(struct peer *peer, const struct blob_id *cells, size_t count, json_t **reports,
                struct problem *problem);

/* A report may be forged, so these give "" and 0 for what is not there. */
const char *report_text(const json_t *report, const char *name);
double report_number(const json_t *report, const char *name);
bool report_has_outcome(const json_t *report, const char *outcome);
