/* The keys of a sweep's tasks on a standing server. They lie in a batch script, which others may read, so they open
 * only what the tasks need, and only while the server has that sweep.
 *
 * They follow from the server's own secret and the sweep's id, so it stores none and knows them after a restart. */
#pragma once

#include "cluster/network/keys.h"
#include "cluster/network/wire.h"
#include "store/sweeps.h"

struct key_pair task_keys_for(const struct key *server_secret, const char *sweep_id);
/* Whether it is the public key for one of the store's sweeps, and for which. */
bool task_keys_find(struct store *store, const struct key *server_secret, const struct key *key, struct sweep_id *id);
/* A task may read its sweep and that one's recordings, and read and add results. */
bool task_keys_permit(struct store *store, const char *sweep_id, const StoreRequest *request, struct problem *problem);
