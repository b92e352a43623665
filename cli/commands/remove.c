/* reprise remove: deletes a recording, and the blobs that only it used. */
#include "cli/command.h"
#include "cli/opening.h"
#include "cli/output.h"
#include "replay/snapshots/cache.h"

static int remove_recording(const struct invocation *invocation)
{
    struct recording_key key = opening_key(invocation, 0);
    struct problem problem;
    if (!store_remove(opening_store(invocation), &key, &problem))
        fail("%s", problem.text);
    cache_remove(opening_cache_path(invocation), &key);
    return 0;
}

const struct command remove_command = {
    .name = "remove",
    .operands = "REC",
    .summary = "Delete a recording, and what only it used",
    .example = "reprise remove first",
    .needs_no_machine = true,
    .flags = FLAG(store),
    .run = remove_recording,
};
