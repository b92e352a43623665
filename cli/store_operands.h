/* The store and the recordings that a command line names. Each function exits with a message if it cannot deliver, and
 * what it returns lives as long as the process. */
#pragma once

#include "cli/flags.h"
#include "store/store.h"

/* The same one at each call. */
struct store *operand_store(const struct invocation *invocation);
const char *operand_store_path(const struct invocation *invocation);

/* Where replays keep their checkpoints and results. */
const char *operand_cache_path(const struct invocation *invocation);
/* Those of one recording, or of all for NULL. */
void operand_remove_checkpoints(const struct invocation *invocation, const struct recording_key *key);

/* The recording that an operand names. */
struct recording_key operand_key(const struct invocation *invocation, size_t operand);
const struct recording *operand_recording(const struct invocation *invocation, size_t operand);
/* A struct recording for each member of a group: by name, so that the order is the same in any store. */
const struct buffer *operand_group(const struct invocation *invocation, const char *name);

/* The directory of replay/snapshots/boot_cache.h, or NULL if there is to be none. It is the user's, since `run` has no
 * store. */
const char *operand_boot_cache_path(void);
/* The same, even while the cache is turned off. */
const char *operand_user_cache_path(void);

/* Says once where a cut recording begins. */
void operand_note_beginning(const struct recording *recording);
