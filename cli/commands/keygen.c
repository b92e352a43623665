/* reprise keygen: gives the store a key pair unless it has one, and prints the public key. */
#include "cli/command.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "cluster/network/keys.h"

static int keygen(const struct invocation *invocation)
{
    struct key_pair own;
    struct problem problem;
    operand_store(invocation); /* which creates its directory */
    if (!keys_ensure_own(operand_store_path(invocation), &own, &problem))
        fail("%s", problem.text);
    if (invocation->flags[FLAG_json])
        output_json(json_pack("{ss}", "public_key", key_text(&own.public).text));
    else
        puts(key_text(&own.public).text);
    return 0;
}

const struct command keygen_command = {
    .name = "keygen",
    .operands = "",
    .summary = "Make the store's key pair, and print its public key",
    .example = "reprise keygen >> clients.txt",
    .flags = FLAG(json) | FLAG(store),
    .run = keygen,
};
