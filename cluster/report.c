/* Storing, fetching and reading reports. */
#include "cluster/report.h"

#include <string.h>

bool report_put(struct peer *peer, struct blob_id cell, json_t *report, struct problem *problem)
{
    char *text = problem_require_memory(json_dumps(report, JSON_COMPACT | JSON_REAL_PRECISION(12)));
    json_decref(report);
    CellResult result = CELL_RESULT__INIT;
    result.cell = (ProtobufCBinaryData){sizeof cell, cell.bytes};
    result.report = (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
    bool stored = peer_tell(peer, REQUEST(PUT_RESULT, put_result, &result), problem);
    free(text);
    return stored;
}

static json_t *parse_report(struct span text)
{
    json_t *report = json_loadb((const char *)text.data, text.length, 0, NULL);
    if (json_is_object(report))
        return report;
    json_decref(report);
    return json_pack("{ssss}", "outcome", "crashed", "cause", "its stored result cannot be read");
}

bool report_get(struct peer *peer, const struct blob_id *cells, size_t count, json_t **reports, struct problem *problem)
{
    ProtobufCBinaryData ids = wire_bytes((struct span){cells->bytes, count * sizeof *cells});
    LOCAL_REPLY(reply) = peer_ask(peer, REQUEST(GET_RESULTS, get_results, ids), problem);
    if (!reply)
        return false;
    struct span rest = wire_span(reply->frames), text;
    for (size_t i = 0; i < count; i++)
        reports[i] = span_take_frame(&rest, &text) && text.length ? parse_report(text) : NULL;
    return true;
}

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
