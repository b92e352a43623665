/* Finding damage without replaying. */
#pragma once

#include "store/store.h"

bool check_blob(const struct blob_id *id, struct span content);

/* Reads every event and compares them with the summary. With `sound_blobs` it also checks each blob that is not in that
 * set, and adds it. */
bool check_events(struct store *store, const struct recording *recording, struct blob_set *sound_blobs,
                  struct problem *problem);
