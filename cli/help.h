/* What reprise says about itself, all of it from the tables of commands and flags. */
#pragma once

#include "cli/command.h"

#include <stdio.h>

/* Of the release, and of its package. */
#define REPRISE_VERSION "1.0"

void help_print_overview(FILE *stream);
void help_print_command(const struct command *command);
/* The man page, in roff. */
void help_print_manual(void);
