/* The port on which a Java debugger attaches. That can read all of the recorded run, so the port is on loopback, and
 * for the store's owner alone. */
#pragma once

#include <stdint.h>

/* Says where it listens, or exits with a message. */
int jdwp_port_listen(uint64_t port);
/* Waits for a connection of the store's owner that begins with JDWP's handshake. */
int jdwp_port_accept(int listener, const char *store_directory);
/* Closes it without losing what was sent last. */
void jdwp_port_hang_up(int connection);
