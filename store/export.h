/* Exports: a recording with all its blobs in one portable file. `file_name` is for messages. */
#pragma once

#include "store/store.h"

bool export_write(struct chunk_source *source, const struct recording *recording, int descriptor, const char *file_name,
                  struct problem *problem);

/* Adds the recording in an export, which may be forged, to the store, and gives its key. It appears only once all of it
 * has been read and checked. With a `new_name` it also gets a new id. One that the store already has is checked and
 * left as it is. */
bool export_import(struct store *store, int descriptor, const char *file_name, const char *new_name,
                   struct recording_key *key, struct problem *problem);
