/* Writes a recording while it is made. A thread of its own hashes, compresses and commits, twice a second, so that the
 * recording reaches the disk also while the program is idle or stuck in a system call. It also drops the oldest part.
 */
#pragma once

#include "store/retention.h"

struct writer;

/* Takes over `store` until writer_finish. `stopped` is called once, from either thread, if the recording has to end
 * early: the disk is full with nothing left to drop, or it has added `max_bytes` to the store. Later events are
 * dropped.
 */
struct writer *writer_start(struct store *store, const struct recording_key *key, uint64_t max_bytes,
                            struct retention_goal keep, void (*stopped)(const char *reason), struct problem *problem);

/* Copies an event, with its absolute tick, and the summary that counts it. The summary's name must outlive the writer.
 * If `share_output` is set, the output of this world event becomes a blob. Waits only if the disk is far behind. */
void writer_append(struct writer *writer, const Event *event, bool share_output, const Summary *summary);

/* Cheap enough to ask at each slice. False while one is being taken. */
bool writer_wants_checkpoint(const struct writer *writer);
/* Begins one before the next event. Of `checkpoint` only its instant and its counts matter. */
void writer_begin_checkpoint(struct writer *writer, const Checkpoint *checkpoint);
/* These two are for any one thread. The first waits until the piece is stored, and says whether it is. */
bool writer_add_piece(struct writer *writer, struct span piece);
void writer_end_checkpoint(struct writer *writer, bool is_whole);

/* Commits what is left and frees the writer. False if the recording ended early. */
bool writer_finish(struct writer *writer);
