/* reprise compact: gives the store's free space back to the file system. */
#include "cli/command.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "store/disk.h"

static int compact(const struct invocation *invocation)
{
    struct problem problem;
    uint64_t before, after;
    struct store *store = operand_store(invocation);
    if (!store_check_writable(store, &problem))
        fail("%s", problem.text);
    /* First, since that makes room for the copy. */
    operand_remove_checkpoints(invocation, NULL);
    if (!disk_compact(store, &before, &after, &problem))
        fail("%s", problem.text);
    if (invocation->flags[FLAG_json])
        output_json(json_pack("{sIsI}", "before_bytes", (json_int_t)before, "after_bytes", (json_int_t)after));
    else
        printf("the store took %s, and now takes %s\n", output_size(before).text, output_size(after).text);
    return 0;
}

const struct command compact_command = {
    .name = "compact",
    .operands = "",
    .summary = "Shorten the store's file, and drop the checkpoints of replays",
    .example = "reprise compact",
    .needs_no_machine = true,
    .flags = FLAG(json) | FLAG(store),
    .run = compact,
};
