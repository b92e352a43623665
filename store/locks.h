/* Who may do what to a store, and when. LMDB's own locks belong to a process id, which containers repeat, and go when
 * the process closes any descriptor of their file, as a recorded program may. These belong to one open `presence`:
 *
 *   byte 0                 shared by every user; exclusive while the store's files are replaced
 *   a recording's number   exclusive, by the process that writes it
 *   HOLD_BYTES + that      shared, by those that read it; exclusive while its oldest part is dropped
 *   SWEEP_BYTES + a hash   shared, by the processes that run that sweep
 *   WRITER_BYTE            exclusive, for a write transaction
 *   READER_BYTES + N       shared, for a transaction that reads what commit N left
 *
 * LMDB, not knowing of readers, spares the pages of the last two commits. So a writer waits for the readers of the one
 * before those, but only for the length of a lease: a reader that was stopped then fails, rather than stall the rest.
 * Readers wait for nobody. */
#pragma once

#include "store/database.h"

/* The functions that return an int give 0 or an errno. */
int locks_enter(struct store *store);
/* Sets `uses_lmdb_locks`. Those of the store's users that have only LMDB's locks and those that have only ours must
 * never be there together, so whoever comes first decides. */
int locks_choose_kind(struct store *store);

/* False if somebody has a store_hold on it. */
bool locks_bar_holders(struct store *store, const struct recording_key *key, bool bars);

int locks_take_writer(struct store *store);
void locks_drop_writer(struct store *store);

/* As mdb_txn_begin. If that fails, nothing is held. */
int locks_begin(struct transaction *transaction);
void locks_end(struct transaction *transaction);
/* For a writer that spares only the pages of the last commit. False if an earlier one is still read after a lease. */
bool locks_await_earlier_readers(struct store *store);
/* Whether a writer may have reused pages that this reader sees. */
bool locks_is_overtaken(const struct transaction *transaction);
