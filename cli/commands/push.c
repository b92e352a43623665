/* reprise push: copies to a server what it lacks of some recordings. */
#include "cli/cluster/connecting.h"
#include "cli/command.h"

static int push(const struct invocation *invocation)
{
    return connecting_copy(invocation, true);
}

const struct command push_command = {
    .name = "push",
    .operands = "REC... ENDPOINT",
    .summary = "Copy recordings to a server",
    .example = "reprise push last tcp://127.0.0.1:7477",
    .flags = FLAG(follow) | FLAG(patience) | FLAG(json) | FLAG(store),
    .run = push,
};
