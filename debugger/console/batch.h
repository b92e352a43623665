/* The console for programs, such as the web page. Each line of standard input is a JSON array of flags, and each answer
 * a line of standard output: {"result": ...} or {"error": "..."}. docs/debugger.md has the flags and fields.
 *
 * A question says where it starts, so its answer does not depend on the questions before it. */
#pragma once

#include "replay/log/replayer.h"

/* After travel_begin. Returns at the end of the input. */
void console_serve_batch(struct replayer *replayer, struct chunk_source *source);
