/* reprise push: copies to a server what it lacks of some recordings. */
#include "cli/checkpointing.h"
#include "cli/cluster/connecting.h"
#include "cli/command.h"
#include "cli/output.h"

static void add_checkpoints(const struct invocation *invocation, size_t operand)
{
    struct amended amended;
    struct problem problem;
    checkpointing_amend(invocation, operand, &amended);
    if (!amended_store(&amended, &problem))
        fail("cannot add checkpoints to \"%s\": %s", amended.summary.name, problem.text);
    checkpointing_close(&amended);
}

static int push(const struct invocation *invocation)
{
    for (size_t i = 0; invocation->flags[FLAG_with_checkpoints] && i + 1 < invocation->operand_count; i++)
        add_checkpoints(invocation, i);
    return connecting_copy(invocation, true);
}

const struct command push_command = {
    .name = "push",
    .operands = "REC... ENDPOINT",
    .summary = "Copy recordings to a server",
    .example = "reprise push last tcp://127.0.0.1:7477",
    .flags = FLAG(follow) | FLAG(with_checkpoints) | FLAG(patience) | FLAG(json) | FLAG(store),
    .needs_no_machine = true,
    .run = push,
};
