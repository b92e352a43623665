/* Fetching and storing results. */
#include "cluster/sweep/result_table.h"

#include <stdlib.h>

bool result_table_open(struct result_table *results, struct peer *peer, const char *reference, struct problem *problem)
{
    LOCAL_REPLY(reply) = peer_ask(peer, REQUEST(FIND_SWEEP, find_sweep, (char *)reference), problem);
    if (!reply || !(reply->sweep || problem_set(problem, "the answer does not describe a sweep")) ||
        !cells_check(reply->sweep->experiment, problem))
        return false;
    size_t count = cells_replays(reply->sweep->experiment).end;
    *results = (struct result_table){peer, reply->sweep, reply->sweep->experiment, count,
                                     problem_require_memory(calloc(count + 1, sizeof(json_t *)))};
    reply->sweep = NULL;
    return true;
}

void result_table_close(struct result_table *results)
{
    for (size_t i = 0; i < results->cell_count; i++)
        json_decref(results->reports[i]);
    free(results->reports);
    sweep__free_unpacked(results->sweep, NULL);
}

/* As many cells as one request may name. */
struct cell_batch {
    size_t count, indexes[CELLS_PER_REQUEST];
    struct blob_id ids[CELLS_PER_REQUEST];
};

/* Takes the next cells whose report is `wanted` off the front of `range`. False if there are none. */
static bool take_batch(const struct result_table *results, struct cell_range *range,
                       bool (*wanted)(const json_t *report), struct cell_batch *batch)
{
    for (batch->count = 0; range->first < range->end && batch->count < CELLS_PER_REQUEST; range->first++)
        if (wanted(results->reports[range->first])) {
            batch->indexes[batch->count] = range->first;
            batch->ids[batch->count++] = cells_at(results->experiment, range->first).id;
        }
    return batch->count > 0;
}

static ProtobufCBinaryData batch_ids(struct cell_batch *batch)
{
    return (ProtobufCBinaryData){batch->count * sizeof *batch->ids, batch->ids->bytes};
}

static bool is_missing(const json_t *report)
{
    return !report;
}

bool result_table_refresh(struct result_table *results, struct cell_range range, struct problem *problem)
{
    struct cell_batch batch;
    while (take_batch(results, &range, is_missing, &batch)) {
        json_t *reports[CELLS_PER_REQUEST];
        if (!report_get(results->peer, batch.ids, batch.count, reports, problem))
            return false;
        for (size_t i = 0; i < batch.count; i++)
            results->reports[batch.indexes[i]] = reports[i];
    }
    return true;
}

size_t result_table_count_missing(const struct result_table *results, struct cell_range range)
{
    size_t count = 0;
    for (size_t i = range.first; i < range.end; i++)
        count += !results->reports[i];
    return count;
}

bool result_table_is_finished(const struct result_table *results)
{
    return !results->experiment->is_growing && !result_table_count_missing(results, cells_replays(results->experiment));
}

bool result_table_put(struct result_table *results, size_t index, json_t *report, struct problem *problem)
{
    /* Another process may have been first, and then its result is the cell's. */
    return report_put(results->peer, cells_at(results->experiment, index).id, report, problem) &&
           result_table_refresh(results, (struct cell_range){index, index + 1}, problem);
}

static bool is_mishap(const json_t *report)
{
    return report_has_outcome(report, "crashed") || report_has_outcome(report, "timeout") ||
           (json_object_get(report, "on_hotspot") && !report_has_outcome(report, "same"));
}

bool result_table_forget_mishaps(struct result_table *results, struct cell_range range, struct problem *problem)
{
    struct cell_batch batch;
    while (take_batch(results, &range, is_mishap, &batch)) {
        if (!peer_tell(results->peer, REQUEST(FORGET_RESULTS, forget_results, batch_ids(&batch)), problem))
            return false;
        for (size_t i = 0; i < batch.count; i++) {
            json_decref(results->reports[batch.indexes[i]]);
            results->reports[batch.indexes[i]] = NULL;
        }
    }
    return true;
}
