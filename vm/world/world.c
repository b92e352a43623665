/* The machine's side of the world: every request and answer passes through the digest here. */
#include "vm/world/world.h"

#include "vm/bindings.h"
#include "vm/memory/pool.h"
#include "vm/runtime/digest.h"

int64_t world_perform(struct world_call *call)
{
    digest_add(call->operation);
    digest_add_bytes(call->arguments, sizeof call->arguments);
    for (size_t i = 0; i < COUNT_OF(call->inputs); i++)
        digest_add_bytes(call->inputs[i].data, call->inputs[i].length);
    OBSERVE(performing, call);
    host_bindings.world->perform(host_bindings.world, call);
    digest_add((uint64_t)call->result);
    digest_add_bytes(call->output.data, call->output.length);
    OBSERVE(performed, call);
    return call->result;
}

int64_t world_settle(int64_t figure)
{
    return world_perform(&(struct world_call){.operation = WORLD_settle, .result = figure});
}
