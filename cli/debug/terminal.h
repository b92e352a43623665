/* The process that edits the console's lines and lists source files for it; see debugger/console/terminal_protocol.h.
 */
#pragma once

#include <sys/types.h>

struct terminal {
    pid_t process;
    int channel;
};

/* `source_path` has directories, with colons between them. Exits with a message if it cannot start. */
struct terminal terminal_start(const char *source_path);
/* Waits for it to end. */
void terminal_stop(struct terminal terminal);
