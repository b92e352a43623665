/* reprise run: a live run that leaves no recording. */
#include "cli/command.h"
#include "cli/java/launching.h"

static int run(const struct invocation *invocation)
{
    return launching_exit_status(launching_run(launching_prepare(invocation), NULL));
}

const struct command run_command = {
    .name = "run",
    .operands = "JAVA_ARGS",
    .summary = "Run a Java program without recording it",
    .example = "reprise run --seed 7 -cp classes Main",
    .style = OPERANDS_JAVA_ARGS,
    /* --store is accepted so that a script can give it to every command. */
    .flags = FLAG(seed) | FLAG(boot_seed) | FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(store),
    .run = run,
};
