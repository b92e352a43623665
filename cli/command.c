/* The table of commands. */
#include "cli/command.h"

#include <string.h>

#define COMMAND_ADDRESS(name) &name##_command,
const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS) NULL};

const struct command *command_named(const char *name)
{
    const struct command *const *each = commands;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}
