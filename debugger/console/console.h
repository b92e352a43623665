/* The debugger's console. It runs inside the sandbox, after travel_begin. */
#pragma once

#include "replay/log/instant.h"
#include "replay/log/replayer.h"

/* Takes commands until they end. `channel` leads to the terminal; see terminal_protocol.h. `at` is NULL for the start,
 * and `thread` 0 for the one that runs there. */
void console_run(struct replayer *replayer, struct chunk_source *source, int channel, const struct instant *at,
                 uint32_t thread);
