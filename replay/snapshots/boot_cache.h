/* Machines that have booted, kept on disk with every step of their boot.
 *
 * A boot is a function of the build, the launch and the world's answers. The first two are the key. Nothing here says
 * when the answers have changed: whoever uses a kept boot must first get each of its answers again, from the host or
 * from a recording. A failure to find or keep one is never an error. */
#pragma once

#include "base/bytes.h"
#include "store/recording.pb-c.h"
#include "vm/machine.h"

/* A world operation or a class event. */
struct boot_step {
    Event *event;
    uint64_t digest;              /* all of the machine's */
    struct world_bytes inputs[2]; /* all of an operation's */
};

/* All zero is none. */
struct kept_boot {
    struct span file, steps, memory;
    uint64_t tick, threads;
};

uint64_t boot_cache_key(const struct machine_launch *launch);

/* False unless the file is whole, has this key, and can have been written by this user alone. */
bool boot_cache_find(const char *directory, uint64_t key, struct kept_boot *boot);
void kept_boot_free(struct kept_boot *boot);

/* Takes the first step from `rest`, which begins as a kept boot's `steps`. Start with a zero `step`: each call frees
 * the one before, and so does a call with nothing left. */
bool boot_step_next(struct span *rest, struct boot_step *step);
void boot_step_free(struct boot_step *step);
void boot_step_append(struct buffer *steps, const struct boot_step *step);

/* Replaces the machine. It works inside a sandbox. */
void kept_boot_restore(const struct kept_boot *boot, uint64_t seed);

/* Keeping a machine costs more than booting it, so that is for boots that go as the one before did. These two remember
 * that one's digest. */
bool boot_cache_recall(const char *directory, uint64_t key, uint64_t *digest);
void boot_cache_remember(const char *directory, uint64_t key, uint64_t digest);

/* Keeps the machine, which machine_pause_when_booted has paused. */
void boot_cache_keep(const char *directory, uint64_t key, struct span steps, uint64_t threads);

/* Forgets every boot. One has its command line and what it read, and which of them came from a given recording, perhaps
 * under another build, cannot be told. */
void boot_cache_clear(const char *directory);
