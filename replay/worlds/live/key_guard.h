/* Keeps reprise's own secret keys out of the machine, and so out of recordings: a server hands those to every client.
 *
 * REPRISE_KEY is in neither the program's environment nor its children's. Where a key comes in all the same, from a
 * store's file "key" or through a process that could read one, the program gets asterisks in its place. Only the key's
 * own text is recognised, not a copy that was encoded or compressed. */
#pragma once

#include "vm/world/world.h"

/* Until this is called nothing is guarded. reprise itself can still read REPRISE_KEY. `warn` is called when a key is
 * first masked. */
void key_guard_start(void (*warn)(void));
/* The store need not have a key yet. */
void key_guard_add_store(const char *directory);

/* Whether the program must not have this entry of `environ`. */
bool key_guard_withholds(const char *entry);

/* For what reaches the program past the live world. Writes only where it finds a key. */
void key_guard_mask(char *text, size_t length);

/* For every call that the live world has answered. */
struct live_world;
void key_guard_screen(struct live_world *world, struct world_call *call);
