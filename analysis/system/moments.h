/* Recognises a node's telling moments among its calls to the world, and puts them into words. */
#pragma once

#include "analysis/system/fault.h"
#include "replay/worlds/simulated/disk.h"
#include "replay/worlds/simulated/network.h"
#include "vm/world/world.h"

void moments_begin(const char *const *hosts);

/* Around each call. The last is false if that was no moment. `words` may be NULL, and else gets three lines: what the
 * node did, where, and the thread's name. */
void moments_begin_call(void);
void moments_note_packet(const struct packet *packet, const void *bytes);
void moments_note_disk(enum disk_act act, const char *path);
bool moments_end_call(const struct world_call *call, struct node_moment *moment, struct buffer *words);

/* For a power cut. The second appends nothing if nothing was lost. */
void moments_note_loss(const char *path, size_t bytes);
void moments_describe_losses(struct buffer *words);

/* Appends the main thread's innermost frame of the program's, if it has one. */
void moments_describe_main_thread(struct buffer *words);
