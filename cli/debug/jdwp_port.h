/* The port on which a Java debugger attaches. Whoever connects can read all of the recorded run, so it is on loopback.
 */
#pragma once

#include <stdint.h>

/* Says where it listens, or exits with a message. */
int jdwp_port_listen(uint64_t port);
/* Waits for a connection that begins with JDWP's handshake. */
int jdwp_port_accept(int listener);
/* Closes it without losing what was sent last. */
void jdwp_port_hang_up(int connection);
