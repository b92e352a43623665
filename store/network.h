/* Stores on network file systems. Hosts do not see one another's writes through a mapping, nor always one another's
 * locks, whereas the processes of one host share both. So only one host may write to such a store: the one that its
 * directory, hosts/NAME, is called after. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* If the directory is on a network file system, or would be once created, appends this host's place in it. */
void network_choose_directory(char *path, size_t size);
bool network_forbids_writing(const char *path);
