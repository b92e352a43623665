/* Reads each recording's log, without replaying it. */
#include "cli/cluster/group_traffic.h"

#include "base/buffer_items.h"
#include "cli/cluster/group_faults.h"
#include "cli/output.h"
#include "cli/store_operands.h"

struct group_traffic group_traffic_load(const struct invocation *invocation, const char *name)
{
    struct problem problem;
    struct group_traffic group = {.recordings = *operand_group(invocation, name)};
    group_faults_sort(&group.recordings);
    size_t index = 0;
    BUFFER_EACH (struct recording, recording, &group.recordings) {
        struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
        if (!traffic_add_node(&group.traffic, &chunks.source, group_faults_is_later_life(&group.recordings, index++),
                              &problem))
            fail("recording \"%s\" is damaged: %s", recording->summary->name, problem.text);
    }
    traffic_join(&group.traffic);
    return group;
}

const struct recording *group_traffic_owner(const struct group_traffic *group, size_t side)
{
    return BUFFER_ITEMS(&group->recordings, struct recording) + traffic_side(&group->traffic, side)->node;
}
