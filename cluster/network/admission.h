/* Who may use a port on loopback. Every user of the host can connect to one, so the kernel is asked whose socket the
 * other end is. */
#pragma once

#include "base/problem.h"

/* Whether an accepted TCP connection comes from someone who can read the store without it: the owner of its directory,
 * this process's user, or root. False also if that cannot be told, as when the other end has been closed. */
bool admission_check(int connection, const char *store_directory, struct problem *problem);
