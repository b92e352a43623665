/* Each dump is a census, and the suspects are found as in a recording. Two instants justify no verdict. */
#include "analysis/oom/dump_growth.h"

#include "analysis/oom/retained_set.h"
#include "base/printable.h"

struct history dump_growth_begin(const struct heap_graph *earlier)
{
    struct history history = {0};
    struct ownership ownership;
    ownership_find(&ownership, earlier, &history.holders);
    history_add_census(&history, &ownership, 0);
    ownership_free(&ownership);
    return history;
}

static json_t *describe(const struct history *history, const struct ownership *ownership,
                        const struct suspects *suspects, const struct suspect *suspect)
{
    struct retained_set retained = retained_set_of(ownership, suspects, suspect);
    json_t *report = json_pack("{so sI sI sf sI so so}", "holder",
                               printable_json(holders_at(&history->holders, suspect->holder)->name), "growth_bytes",
                               (json_int_t)suspect->growth, "retained_bytes", (json_int_t)suspect->amount, "share",
                               (double)suspect->amount / suspects->total, "objects", (json_int_t)retained.objects,
                               "path", names_path(ownership->graph, &ownership->tree, retained.pile, false), "classes",
                               retained_set_classes(&retained, ownership->graph));
    buffer_free(&retained.members);
    return report;
}

json_t *dump_growth_report(struct history *history, const struct heap_graph *later)
{
    struct ownership ownership;
    struct suspects suspects;
    ownership_find(&ownership, later, &history->holders);
    history_add_census(history, &ownership, 1);
    suspects_find(&suspects, history, &ownership, MEASURE_HEAP);
    json_t *list = json_array();
    for (const struct suspect *suspect = suspects.list; suspect < suspects.list + suspects.count; suspect++)
        if (suspect->urgency > 0)
            json_array_append_new(list, describe(history, &ownership, &suspects, suspect));
    json_t *report =
        json_pack("{sI sI so}", "earlier_live_bytes", (json_int_t)history_tally(history, 0, 0).amounts[MEASURE_HEAP],
                  "live_bytes", (json_int_t)suspects.total, "suspects", list);
    suspects_free(&suspects);
    ownership_free(&ownership);
    history_free(history);
    return report;
}
