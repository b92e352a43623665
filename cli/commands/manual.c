/* reprise manual: the man page. */
#include "cli/help.h"

static int manual(const struct invocation *invocation)
{
    (void)invocation;
    help_print_manual();
    return 0;
}

const struct command manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Print the man page",
    .example = "reprise manual | man -l -",
    .run = manual,
};
