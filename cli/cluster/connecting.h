/* The servers that a command line names. These exit with a message if they cannot deliver. */
#pragma once

#include "cli/flags.h"
#include "cluster/network/client.h"
#include "cluster/network/transfer.h"

struct endpoint connecting_endpoint(const char *text);

/* With the key of the invocation's store, and the patience that --patience gives. */
struct peer *connecting_client(const struct invocation *invocation, const char *endpoint);
/* --server if it is given, else the invocation's store. It lives as long as the process. */
struct peer *connecting_keeper(const struct invocation *invocation);

/* As transfer_run, with a progress bar. */
void connecting_transfer(struct transfer *transfer, const char *reference);

/* All of push or of pull. */
int connecting_copy(const struct invocation *invocation, bool pushes);
