/* reprise pull: copies from a server what this store lacks of some recordings. */
#include "cli/cluster/connecting.h"
#include "cli/command.h"

static int pull(const struct invocation *invocation)
{
    return connecting_copy(invocation, false);
}

const struct command pull_command = {
    .name = "pull",
    .operands = "REC... ENDPOINT",
    .summary = "Copy recordings from a server",
    .example = "reprise pull last tcp://127.0.0.1:7477",
    .flags = FLAG(follow) | FLAG(patience) | FLAG(json) | FLAG(store),
    .run = pull,
};
