/* The machine's side of the world: every request and answer passes through the digest here. */
#include "vm/world/world.h"

#include "vm/arena/pool.h"
#include "vm/bindings.h"
#include "vm/world/digest.h"

#include <unistd.h>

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

bool world_is_silent(const struct world_call *call)
{
    return world_operation_info[call->operation].traits & WORLD_QUIET && call->result == 0 && !call->output.length;
}

int64_t world_perform_quietly(struct world_call *call)
{
    host_bindings.world->perform(host_bindings.world, call);
    if (world_is_silent(call))
        return 0;
    digest_add(call->operation);
    digest_add((uint64_t)call->result);
    digest_add_bytes(call->output.data, call->output.length);
    OBSERVE(performing, call);
    OBSERVE(performed, call);
    return call->result;
}

static bool is_output_stream(int64_t number)
{
    return number == STDOUT_FILENO || number == STDERR_FILENO;
}

int world_printed_stream(const struct world_call *call)
{
    if (call->operation == WORLD_write && is_output_stream(call->arguments[0]))
        return (int)call->arguments[0];
    bool writes = call->operation == WORLD_write || call->operation == WORLD_write_at;
    return writes && is_output_stream(call->arguments[2]) ? (int)call->arguments[2] : 0;
}

int64_t world_settle(int64_t figure)
{
    return world_perform(&(struct world_call){.operation = WORLD_settle, .result = figure});
}
