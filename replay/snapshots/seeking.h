/* Brings a replay to an instant, forwards or backwards, by way of the checkpoints on disk; and leaves checkpoints as it
 * goes. It runs inside the sandbox, and a process has one.
 *
 * A seek may pass over any part of the run and go through another twice, so other observers should ignore what they
 * hear during one. Whenever it restores a checkpoint, no probe is selected afterwards. */
#pragma once

#include "replay/log/instant.h"
#include "replay/log/replayer.h"

/* It must be among the replayer's observers; replaying_start sees to that. `checkpoint_seconds` is the least processor
 * time between two checkpoints. */
struct observer *seeking_observer(double checkpoint_seconds, bool shows_progress);

/* The first seek must come before any replayer_run. Each returns as replayer_run does.
 *
 * A tick pauses at the first stop point from there on, where the machine can be saved. A throw pauses where the
 * exception is pending and its thread's stack is whole; so does `end` if the main thread died of one, and otherwise it
 * pauses at the call of exit, or when the last thread that is no daemon is done. The machine can run on from those, but
 * can be saved for this process alone. An incomplete recording may have none of them: then `end` is REPLAY_SAME. */
enum replay_outcome seeking_reach(struct replayer *replayer, const struct instant *instant);

/* Runs forwards and passes over nothing, for analyses that must hear all. Their callbacks may call seeking_pause_here.
 */
enum replay_outcome seeking_run(struct replayer *replayer, uint64_t tick);
/* Makes those runs pause at a throw or at the end too; seeking_found then says so. NULL undoes it. The instant must
 * outlive the runs. Of an exception that ended the main thread they learn only when its stack is gone. */
void seeking_watch(const struct instant *instant);
/* Where what was found is. */
uint64_t seeking_found_tick(void);
/* From a callback: makes the running replay return REPLAY_PAUSED, and returns when it runs on. */
void seeking_pause_here(void);

/* Has `function` called at each pause on the way, where the machine can be saved; NULL for none. */
void seeking_call_at_pauses(void (*function)(void));

/* Goes back to the first stop point of the run. */
enum replay_outcome seeking_rewind(struct replayer *replayer);

/* After a seek for a throw: false if the run has no such throw, and `*count` is how many of that class it has. */
bool seeking_found(uint64_t *count);
