/* reprise profile: every allocation of a recorded run, by site. */
#include "analysis/oom/allocation_profile.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/heap/heap_text.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"

#include <errno.h>
#include <string.h>

enum { DEFAULT_DEPTH = 64, DEFAULT_ROWS = 25 };

static int count_allocations(struct replaying *replaying, struct replayer *replayer)
{
    const struct invocation *invocation = replaying->invocation;
    const struct allocation_profile_options *options = replaying->context;
    replaying_check(replayer, allocation_profile_begin(replayer, options));
    replaying_reach(replayer, &replaying->at);
    if (!replayer_has_run(replayer))
        fail("the recording ends before its machine has run, so it has no heap");
    replaying_check(replayer, allocation_profile_run(replayer));
    json_t *rows = allocation_profile_rows();
    if (options->lifetimes && (fflush(options->lifetimes) != 0 || ferror(options->lifetimes)))
        fail("cannot write %s: %s", invocation->flags[FLAG_lifetimes], strerror(errno));
    if (!invocation->flags[FLAG_json] && !invocation->flags[FLAG_collapsed]) {
        heap_text_profile(rows, flag_number(invocation, FLAG_top, DEFAULT_ROWS));
        return 0;
    }
    while (json_array_size(rows) > flag_number(invocation, FLAG_top, SIZE_MAX))
        json_array_remove(rows, json_array_size(rows) - 1);
    (invocation->flags[FLAG_json] ? output_json : heap_text_collapsed)(rows);
    return 0;
}

static int profile(const struct invocation *invocation)
{
    uint64_t depth = flag_number(invocation, FLAG_depth, DEFAULT_DEPTH);
    if (!depth || depth > CALL_STACK_LIMIT)
        fail("--depth needs a number from 1 to %d", CALL_STACK_LIMIT);
    struct allocation_profile_options options = {depth, .precision_bytes = flag_size(invocation, FLAG_precision, 0)};
    struct replaying replaying = {.invocation = invocation,
                                  .body = count_allocations,
                                  .context = &options,
                                  .observers = allocation_profile_observers()};
    if (!invocation->flags[FLAG_lifetimes]) {
        if (invocation->flags[FLAG_precision])
            fail("--precision goes with --lifetimes");
        replaying.remembers = true;
        return replaying_start(&replaying);
    }
    operand_recording(invocation, 0);
    struct result_file file = result_file_open(invocation->flags[FLAG_lifetimes]);
    options.lifetimes = problem_require_memory(fdopen(file.whole.descriptor, "w"));
    replaying.sandbox.writable[replaying.sandbox.writable_count++] = file.whole.descriptor;
    int status = replaying_start(&replaying);
    result_file_close(&file, status == 0);
    return status;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "REC",
    .summary = "Count every allocation of a run by site, and what survived",
    .example = "reprise profile last --top 10",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(at) | FLAG(top) | FLAG(depth) | FLAG(collapsed) | FLAG(lifetimes) | FLAG(precision) | FLAG(json) |
             FLAG(store),
    .run = profile,
};
