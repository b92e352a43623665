/* Mapped files, whose copies lie in the MAPPED arena and are reached through offheap_access. Only a fault collects. */
#pragma once

#include "vm/world/world.h"

/* Java's addresses for them are outside all arenas, so that native code can be shown the file itself at the same ones.
 * Without CHANGE_followed_native_memory they are those of the copies. */
#define MAPPING_ADDRESSES_START 0x270000000000UL

/* The values of FileChannelImpl's MAP_RO, MAP_RW and MAP_PV. */
enum mapping_mode { MAPPING_READ_ONLY, MAPPING_SHARED, MAPPING_PRIVATE };

/* Returns the address of a new mapping, or a negative errno. It does not need the descriptor to stay open. */
int64_t mapping_create(int descriptor, enum mapping_mode mode, int64_t offset, int64_t length);
/* These return 0 or a negative errno. */
int64_t mapping_destroy(int64_t address);
int64_t mapping_sync(int64_t address, int64_t length);
/* Whether an address is in the range of all mappings. */
bool mapping_could_cover(int64_t address);
/* Whether a mapping has this address, and native code cannot be shown it: its writes exist only in the copy. */
bool mapping_is_hidden(int64_t address);
/* Lets native code use the mapping with this address, if there is one that is not hidden. */
void mapping_show(int64_t address);
/* Whether all of a range has been brought in. */
bool mapping_is_loaded(int64_t address, int64_t length);

/* Whether other processes may write to this address too. */
bool mapping_is_shared(int64_t address);
/* Replaces the 4 or 8 bytes just read at such an address, atomically, if the file still has them. If not, it returns
 * false, and `found` has the file's bytes or InternalError is pending. */
bool mapping_exchange(int64_t address, const void *replacement, void *found, size_t length);
/* Performs a quiet call, and puts what the world has instead into its first input. False if there is no such memory. */
bool mapping_take_news(struct world_call *call);

bool mapping_exists_of(struct world_file_identity file);
/* To be told after a file's bytes from `start` up to `end` were changed through a descriptor. */
void mapping_file_changed(struct world_file_identity file, int64_t start, int64_t end);
