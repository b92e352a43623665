/* The group's logs are read at the first question. */
#include "cli/debug/other_end.h"

#include "analysis/timeline/timeline.h"
#include "base/buffer_items.h"
#include "cli/cluster/group_traffic.h"
#include "cli/output.h"
#include "cli/store_operands.h"

#include <inttypes.h>
#include <string.h>

static struct group_traffic group;

static size_t step_count(void)
{
    return BUFFER_COUNT(&group.traffic.steps, struct traffic_step);
}

static size_t last_step(const struct recording_key *key, enum traffic_kind kind, const struct group_place *place)
{
    size_t any = TRAFFIC_NONE, own = TRAFFIC_NONE;
    for (size_t i = 0; i < step_count(); i++) {
        const struct traffic_step *step = traffic_step(&group.traffic, i);
        if (step->kind != kind || step->tick > place->tick ||
            memcmp(group_traffic_owner(&group, step->side)->key.id, key->id, sizeof key->id) != 0)
            continue;
        any = i;
        own = step->thread == place->thread ? i : own;
    }
    return own == TRAFFIC_NONE ? any : own;
}

/* Of the first of its bytes. */
static size_t other_end_of(size_t index)
{
    const struct traffic_step *step = traffic_step(&group.traffic, index);
    if (step->kind == TRAFFIC_RECEIVE) {
        struct causes causes = timeline_causes(&group.traffic, index);
        return causes.count ? causes.steps[0] : TRAFFIC_NONE;
    }
    size_t partner = traffic_side(&group.traffic, step->side)->partner;
    for (size_t i = 0; i < step_count(); i++) {
        const struct traffic_step *other = traffic_step(&group.traffic, i);
        if (other->side == partner && other->kind == TRAFFIC_RECEIVE && step->offset - other->offset < other->bytes)
            return i;
    }
    return TRAFFIC_NONE;
}

bool other_end_find(const struct invocation *invocation, bool is_receive, struct group_place *place,
                    struct problem *problem)
{
    struct invocation present = *invocation;
    present.operands = (char *[]){*place->recording.text ? place->recording.text : invocation->operands[0], NULL};
    const struct recording *recording = operand_recording(&present, 0);
    if (!recording->launch->group)
        return problem_set(problem, "this recording is in no group; `record --group` puts several into one");
    if (!group.recordings.length)
        group = group_traffic_load(invocation, recording->launch->group);

    const char *done = is_receive ? "received" : "sent", *other_done = is_receive ? "sent" : "received";
    size_t own = last_step(&recording->key, is_receive ? TRAFFIC_RECEIVE : TRAFFIC_SEND, place);
    if (own == TRAFFIC_NONE)
        return problem_set(problem, "it has %s nothing over TCP so far", done);
    const struct traffic_step *step = traffic_step(&group.traffic, own);
    size_t found = other_end_of(own);
    if (found == TRAFFIC_NONE)
        return problem_set(problem, "no recording of its group %s what it %s at tick %" PRIu64, other_done, done,
                           step->tick);
    const struct traffic_step *other = traffic_step(&group.traffic, found);
    const struct recording *owner = group_traffic_owner(&group, other->side);
    printf("%" PRIu64 " byte%s %s at tick %" PRIu64 "; going to ", step->bytes, step->bytes == 1 ? "" : "s", done,
           step->tick);
    printable_print(stdout, owner->summary->name);
    printf(", where it has just %s the first\n", other_done);
    *place = (struct group_place){recording_id_text(&owner->key), other->tick, other->thread};
    return true;
}
