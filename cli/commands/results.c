/* reprise results: what a sweep has found so far. */
#include "cli/cluster/connecting.h"
#include "cli/cluster/findings.h"
#include "cli/command.h"
#include "cli/output.h"

static int results(const struct invocation *invocation)
{
    findings_prepare(invocation);
    struct problem problem;
    struct ledger ledger;
    if (!ledger_open(&ledger, connecting_keeper(invocation), invocation->operands[0], &problem) ||
        !ledger_refresh(&ledger, ledger_all(&ledger), &problem))
        fail("%s", problem.text);
    findings_print(invocation, &ledger);
    struct cell_range cells = plan_replays(ledger.experiment);
    size_t missing = ledger_count_missing(&ledger, cells);
    if (missing)
        say("%zu of %zu cells have no result yet", missing, cells.end - cells.first);
    ledger_close(&ledger);
    return 0;
}

const struct command results_command = {
    .name = "results",
    .operands = "SWEEP",
    .summary = "Show a finished or running sweep",
    .example = "reprise results last --goal pause --plots plots",
    .flags =
        FLAG(goal) | FLAG(server) | FLAG(patience) | FLAG(plots) | FLAG(curves) | FLAG(csv) | FLAG(json) | FLAG(store),
    .run = results,
};
