/* The process that edits the console's lines and lists source files for it; see debugger/console/terminal_protocol.h.
 */
#pragma once

#include "cli/debug/other_end.h"

#include <sys/types.h>

struct terminal {
    pid_t process;
    int channel;
    int moves; /* a pipe that no replay has */
};

/* Before the store is opened. Exits with a message if it cannot start. */
struct terminal terminal_start(const struct invocation *invocation);
/* After a console has ended: whether another is to start, and where. */
bool terminal_has_moved(const struct terminal *terminal, struct group_place *place);
/* Waits for it to end. */
void terminal_stop(struct terminal terminal);
