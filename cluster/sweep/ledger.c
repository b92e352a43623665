/* Fetching and storing results. */
#include "cluster/sweep/ledger.h"

#include <stdlib.h>

bool ledger_open(struct ledger *ledger, struct peer *peer, const char *reference, struct problem *problem)
{
    LOCAL_REPLY(reply) = peer_ask(peer, REQUEST(FIND_SWEEP, find_sweep, (char *)reference), problem);
    if (!reply || !(reply->sweep || problem_set(problem, "the answer does not describe a sweep")) ||
        !plan_check(reply->sweep->experiment, problem))
        return false;
    size_t count = plan_replays(reply->sweep->experiment).end;
    *ledger = (struct ledger){peer, reply->sweep, reply->sweep->experiment, count,
                              problem_require_memory(calloc(count, sizeof(json_t *)))};
    reply->sweep = NULL;
    return true;
}

void ledger_close(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->cell_count; i++)
        json_decref(ledger->reports[i]);
    free(ledger->reports);
    sweep__free_unpacked(ledger->sweep, NULL);
}

/* As many cells as one request may name. */
struct batch {
    size_t count, indexes[CELLS_PER_REQUEST];
    struct blob_id ids[CELLS_PER_REQUEST];
};

/* Takes the next cells whose report is `wanted` off the front of `range`. False if there are none. */
static bool take_batch(const struct ledger *ledger, struct cell_range *range, bool (*wanted)(const json_t *report),
                       struct batch *batch)
{
    for (batch->count = 0; range->first < range->end && batch->count < CELLS_PER_REQUEST; range->first++)
        if (wanted(ledger->reports[range->first])) {
            batch->indexes[batch->count] = range->first;
            batch->ids[batch->count++] = plan_cell(ledger->experiment, range->first).id;
        }
    return batch->count > 0;
}

static ProtobufCBinaryData batch_ids(struct batch *batch)
{
    return (ProtobufCBinaryData){batch->count * sizeof *batch->ids, batch->ids->bytes};
}

static bool is_missing(const json_t *report)
{
    return !report;
}

bool ledger_refresh(struct ledger *ledger, struct cell_range range, struct problem *problem)
{
    struct batch batch;
    while (take_batch(ledger, &range, is_missing, &batch)) {
        json_t *reports[CELLS_PER_REQUEST];
        if (!report_get(ledger->peer, batch.ids, batch.count, reports, problem))
            return false;
        for (size_t i = 0; i < batch.count; i++)
            ledger->reports[batch.indexes[i]] = reports[i];
    }
    return true;
}

size_t ledger_count_missing(const struct ledger *ledger, struct cell_range range)
{
    size_t count = 0;
    for (size_t i = range.first; i < range.end; i++)
        count += !ledger->reports[i];
    return count;
}

bool ledger_put(struct ledger *ledger, size_t index, json_t *report, struct problem *problem)
{
    /* Another process may have been first, and then its result is the cell's. */
    return report_put(ledger->peer, plan_cell(ledger->experiment, index).id, report, problem) &&
           ledger_refresh(ledger, (struct cell_range){index, index + 1}, problem);
}

static bool is_mishap(const json_t *report)
{
    return report_has_outcome(report, "crashed") || report_has_outcome(report, "timeout");
}

bool ledger_forget_mishaps(struct ledger *ledger, struct problem *problem)
{
    struct batch batch;
    for (struct cell_range range = ledger_all(ledger); take_batch(ledger, &range, is_mishap, &batch);) {
        if (!peer_tell(ledger->peer, REQUEST(FORGET_RESULTS, forget_results, batch_ids(&batch)), problem))
            return false;
        for (size_t i = 0; i < batch.count; i++) {
            json_decref(ledger->reports[batch.indexes[i]]);
            ledger->reports[batch.indexes[i]] = NULL;
        }
    }
    return true;
}
