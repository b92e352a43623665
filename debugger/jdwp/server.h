/* Serves one Java debugger over JDWP. It runs inside the sandbox, after travel_begin. */
#pragma once

#include "replay/log/replayer.h"

/* For travel_options: whether the debugger has sent something. */
bool jdwp_has_command(void);

/* `socket` has had its handshake, and the machine is where the debugger is to find it. True once the run has ended or
 * the debugger has taken its leave; false if the connection broke. */
bool jdwp_serve(struct replayer *replayer, int socket);
