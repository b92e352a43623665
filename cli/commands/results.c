/* reprise results: what a sweep has found so far. */
#include "cli/cluster/connecting.h"
#include "cli/cluster/sweep_output.h"
#include "cli/command.h"
#include "cli/output.h"

static int results(const struct invocation *invocation)
{
    sweep_output_prepare(invocation);
    struct problem problem;
    struct result_table results;
    if (!result_table_open(&results, connecting_keeper(invocation), invocation->operands[0], &problem) ||
        !result_table_refresh(&results, result_table_all(&results), &problem))
        fail("%s", problem.text);
    sweep_output_print(invocation, &results);
    struct cell_range cells = cells_replays(results.experiment);
    size_t missing = result_table_count_missing(&results, cells);
    if (missing)
        say("%zu of %zu cells have no result yet", missing, cells.end - cells.first);
    else if (!result_table_is_finished(&results))
        say("the sweep has more cells to choose");
    result_table_close(&results);
    return 0;
}

const struct command results_command = {
    .name = "results",
    .operands = "SWEEP",
    .summary = "Show a finished or running sweep",
    .example = "reprise results last --goal pause --plots plots",
    .flags = FLAG(goal) | FLAG(fit) | FLAG(server) | FLAG(patience) | FLAG(plots) | FLAG(curves) | FLAG(csv) |
             FLAG(json) | FLAG(store),
    .run = results,
};
