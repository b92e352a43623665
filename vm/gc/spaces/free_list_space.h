/* A space whose objects stay where they are. Its holes are kept in lists by size, and above them all it bumps. */
#pragma once

#include "vm/gc/spaces/bump_space.h"

enum { FREE_LIST_COUNT = 192 };

struct free_list_space {
    struct bump_space range; /* everything from its top on is free */
    size_t used, listed;     /* bytes; slivers too small for any object are in neither */
    uintptr_t swept, sweep_end;
    jref lists[FREE_LIST_COUNT];
    uint64_t occupied[FREE_LIST_COUNT / 64]; /* which lists are not empty */
};

/* From `least` to `most` bytes out of the smallest hole that will do, or the empty extent. */
struct extent free_list_take(struct free_list_space *space, size_t least, size_t most);
/* As free_list_take, but grows the space by the policy's steps if it must. */
struct extent free_list_take_growing(struct free_list_space *space, size_t least, size_t most);
void free_list_give_back(struct free_list_space *space, struct extent unused);

/* Takes whole pages out of the holes until the next sweep, and returns their memory to the host. Returns how many
 * bytes it found, at most `bytes`, which is a number of pages. */
size_t free_list_withdraw_pages(struct free_list_space *space, size_t bytes);

/* Empties the lists, for a space that has been compacted or is about to be swept. */
void free_list_forget_holes(struct free_list_space *space);

/* Sweeping lists what MARKS leaves unmarked, and clears STARTS there. It changes neither MARKS nor `used`. Allocation
 * may go on between the steps, each of which covers about so many bytes and returns true if it was the last. */
void free_list_begin_sweep(struct free_list_space *space);
bool free_list_sweep(struct free_list_space *space, size_t bytes);

struct heap_pool free_list_pool(const struct free_list_space *space, const char *name, size_t max);
