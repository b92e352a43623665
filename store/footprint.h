/* What a recording takes of a store: its chunks, and once each blob that it uses, whether or not others do too. */
#pragma once

#include "store/database.h"

/* Zero if the store cannot be read. */
uint64_t footprint_bytes(struct store *store, const struct recording_key *key);

/* Notes the figure of a recording that will grow no more, so that listing it need not look up its blobs. */
void footprint_note(struct transaction *transaction, const struct recording_key *key);
