/* A confined replay notes the stack as each step is asked of the world. */
#include "cli/cluster/traffic_stacks.h"

#include "analysis/state/threads.h"
#include "cli/replay_query.h"
#include "vm/machine.h"

struct gatherer {
    struct observer observer;
    const struct traffic *traffic;
    const size_t *steps;
    size_t count;
    json_t *stacks;
};

/* All that one thread asks of the world at one tick, it asks from one stack. */
static void performing(struct observer *observer, const struct world_call *call)
{
    (void)call;
    struct gatherer *self = (struct gatherer *)observer;
    for (size_t next; (next = json_array_size(self->stacks)) < self->count;) {
        const struct traffic_step *step = traffic_step(self->traffic, self->steps[next]);
        if (step->tick != machine_tick() || step->thread != machine_thread())
            return;
        json_array_append_new(self->stacks, threads_stack_json(current_thread));
    }
}

static json_t *gather(struct replayer *replayer, void *context)
{
    struct gatherer *self = context;
    self->stacks = json_array();
    replaying_run(replayer, traffic_step(self->traffic, self->steps[self->count - 1])->tick + 1);
    return self->stacks;
}

json_t *traffic_stacks(const struct invocation *invocation, const struct recording_key *recording,
                       const struct traffic *traffic, const size_t *steps, size_t count)
{
    struct gatherer gatherer = {{.performing = performing}, traffic, steps, .count = count};
    return replay_query(invocation, recording, (struct question){gather, &gatherer, &gatherer.observer});
}
