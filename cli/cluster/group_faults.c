/* Each recording's finding says which life it is, and each fault there at which tick of which life it struck. */
#include "cli/cluster/group_faults.h"

#include "analysis/hunt/finding.h"
#include "base/buffer_items.h"
#include "base/printable.h"

#include <string.h>
#include <sys/param.h>

static const struct recording *recording_at(const struct buffer *recordings, size_t index)
{
    return BUFFER_ITEMS(recordings, const struct recording) + index;
}

static int by_version(const void *a, const void *b)
{
    return strverscmp(((const struct recording *)a)->summary->name, ((const struct recording *)b)->summary->name);
}

static bool have_same(const json_t *a, const json_t *b, const char *field)
{
    return json_equal(json_object_get(a, field), json_object_get(b, field));
}

void group_faults_sort(struct buffer *recordings)
{
    json_t *finding = finding_of(recording_at(recordings, 0));
    if (json_object_get(finding, "node"))
        BUFFER_SORT(recordings, struct recording, by_version);
    json_decref(finding);
}

bool group_faults_is_later_life(const struct buffer *recordings, size_t index)
{
    if (!index)
        return false;
    json_t *own = finding_of(recording_at(recordings, index)),
           *before = finding_of(recording_at(recordings, index - 1));
    bool is_later = have_same(own, before, "node") && json_integer_value(json_object_get(own, "life")) >
                                                          json_integer_value(json_object_get(before, "life"));
    json_decref(own);
    json_decref(before);
    return is_later;
}

/* The number of the last step that a node took by that tick, in this life or an earlier one; or 0. */
static size_t last_step_by(const struct traffic *traffic, const struct timeline *timeline, size_t node, uint64_t tick)
{
    size_t first = node, number = 0;
    while (first && BUFFER_ITEMS(&traffic->later_lives, bool)[first])
        first--;
    for (size_t i = 0; i < timeline->count; i++) {
        size_t owner = traffic_side(traffic, traffic_step(traffic, i)->side)->node;
        if (owner >= first && (owner < node || (owner == node && traffic_step(traffic, i)->tick <= tick)))
            number = MAX(number, timeline->numbers[i]);
    }
    return number;
}

json_t *group_faults_steps(const struct buffer *recordings, const struct traffic *traffic,
                           const struct timeline *timeline)
{
    json_t *steps = json_array();
    for (size_t node = 0; node < BUFFER_COUNT(recordings, struct recording); node++) {
        json_t *finding = finding_of(recording_at(recordings, node)), *faults = json_object_get(finding, "faults"),
               *fault;
        size_t index;
        json_array_foreach(faults, index, fault)
        {
            const json_t *after = json_object_get(fault, "after");
            json_int_t tick = json_integer_value(json_object_get(after, "tick"));
            if (have_same(finding, after, "node") && have_same(finding, after, "life"))
                json_array_append_new(
                    steps, json_pack("{ss sI so sI sO? sO?}", "kind", "fault", "after",
                                     (json_int_t)last_step_by(traffic, timeline, node, (uint64_t)tick), "recording",
                                     printable_json(recording_at(recordings, node)->summary->name), "tick", tick,
                                     "fault", json_object_get(fault, "kind"), "text", json_object_get(fault, "text")));
        }
        json_decref(finding);
    }
    return steps;
}
