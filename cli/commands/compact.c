/* reprise compact: gives the store's free space back to the file system. */
#include "cli/command.h"
#include "cli/opening.h"
#include "cli/output.h"
#include "replay/snapshots/cache.h"

static int compact(const struct invocation *invocation)
{
    struct problem problem;
    uint64_t before, after;
    if (!store_compact(opening_store(invocation), &before, &after, &problem))
        fail("%s", problem.text);
    cache_remove(opening_cache_path(invocation), NULL);
    if (invocation->flags[FLAG_json])
        output_json(json_pack("{sIsI}", "before_bytes", (json_int_t)before, "after_bytes", (json_int_t)after));
    else
        printf("the store took %s, and now takes %s\n", output_size(before).text, output_size(after).text);
    return 0;
}

const struct command compact_command = {
    .name = "compact",
    .operands = "",
    .summary = "Return the space of removed recordings to the file system",
    .example = "reprise compact",
    .needs_no_machine = true,
    .flags = FLAG(json) | FLAG(store),
    .run = compact,
};
