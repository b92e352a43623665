/* The simulated world's files as a disk that outlives the machine.
 *
 * A disk is the log of all changes to the host's files, each marked once a sync has made it durable. A new machine
 * replays it. A power cut takes changes out of it. */
#pragma once

#include "base/bytes.h"

enum disk_act { DISK_WRITTEN, DISK_RESIZED, DISK_EMPTIED, DISK_SYNCED, DISK_CREATED, DISK_RENAMED, DISK_REMOVED };

struct simulated_disk {
    /* Any sync makes all earlier changes of names durable, as ext4's journal does. POSIX asks for the directory's. */
    bool syncs_names;
    void (*acted)(enum disk_act act, const char *path);
    /* 0, or the errno with which a write or a sync is to fail. */
    int (*refuses)(bool grows);
};

/* Before the program changes any file. */
void simulated_disk_mount(struct span log);
void simulated_disk_sync_all(void);

/* Appends the log as the next life finds it after a crash of the process alone. */
void simulated_disk_save(struct buffer *log);

/* The same after a power cut. With the seed 0 all that was not synced is lost; with another, some of it survives, or is
 * torn. `lost` hears of each loss: of bytes, or with 0 of a change of a name or a size. */
void simulated_disk_cut_power(struct buffer *log, uint64_t seed, void (*lost)(const char *path, size_t bytes));
