/* Fetching and storing results. */
#include "cluster/ledger.h"

#include "store/buffer_items.h"

#include <string.h>

const char *report_text(const json_t *report, const char *name)
{
    const char *text = json_string_value(json_object_get(report, name));
    return text ? text : "";
}

double report_number(const json_t *report, const char *name)
{
    return json_number_value(json_object_get(report, name));
}

bool report_has_outcome(const json_t *report, const char *outcome)
{
    return strcmp(report_text(report, "outcome"), outcome) == 0;
}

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

static json_t *parse_report(struct span text)
{
    json_t *report = json_loadb((const char *)text.data, text.length, 0, NULL);
    if (json_is_object(report))
        return report;
    json_decref(report);
    return json_pack("{ssss}", "outcome", "crashed", "cause", "its stored result cannot be read");
}

bool ledger_refresh(struct ledger *ledger, struct cell_range range, struct problem *problem)
{
    struct batch batch;
    while (take_batch(ledger, &range, is_missing, &batch)) {
        LOCAL_REPLY(reply) = peer_ask(ledger->peer, REQUEST(GET_RESULTS, get_results, batch_ids(&batch)), problem);
        if (!reply)
            return false;
        struct span rest = wire_span(reply->frames), text;
        for (size_t i = 0; i < batch.count && span_take_frame(&rest, &text); i++)
            if (text.length)
                ledger->reports[batch.indexes[i]] = parse_report(text);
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
    struct blob_id id = plan_cell(ledger->experiment, index).id;
    char *text = problem_require_memory(json_dumps(report, JSON_COMPACT | JSON_REAL_PRECISION(12)));
    json_decref(report);
    CellResult result = CELL_RESULT__INIT;
    result.cell = (ProtobufCBinaryData){sizeof id, id.bytes};
    result.report = (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
    bool stored = peer_tell(ledger->peer, REQUEST(PUT_RESULT, put_result, &result), problem);
    free(text);
    /* Another process may have been first, and then its result is the cell's. */
    return stored && ledger_refresh(ledger, (struct cell_range){index, index + 1}, problem);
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
