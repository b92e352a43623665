/* Saving and restoring the machine, in this process's memory or through a stream. snapshot.c tells how.
 *
 * Call these only while the machine is not running. They work inside a sandbox. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct snapshot;

/* Both take time in proportion to the machine's memory. Snapshots may be restored in any order, and any number of
 * times. One that is taken before machine_create leads back to having no machine. */
struct snapshot *snapshot_take(void);
void snapshot_restore(struct snapshot *snapshot);
/* Takes NULL. */
void snapshot_free(struct snapshot *snapshot);
/* Of all snapshots together. */
uint64_t snapshot_total_bytes(void);

/* Gives the machine's memory back to the host, which snapshot_restore does not. A restore must follow. */
void snapshot_discard_machine(void);

/* Differs between any two builds. Only the build that wrote a stream may read it. */
uint64_t snapshot_build(void);
/* `get` is asked for the same lengths that `put` was given, in the same order. If it fails, or the stream has memory
 * that is not the machine's, the result is false and there is no machine. */
void snapshot_write(void (*put)(void *stream, const void *bytes, size_t length), void *stream);
bool snapshot_read(bool (*get)(void *stream, void *bytes, size_t length), void *stream);
