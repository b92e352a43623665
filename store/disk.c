/* The disk space of a store: the reserve, deleting on a full disk, and compaction. */
#include "store/disk.h"

#include "store/wiping.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/user.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 256 << 20,
    RESERVE_SHARE = 10, /* of a small disk, one part in so many */
    BALLAST_BYTES = 256 << 10,
    FIRST_STEP_ROWS = 64,
};

static const char data_file[] = "data.mdb", ballast_file[] = "reserve", compact_file[] = "compacting";

/* A file system that tells no size has a reserve of nothing, and any room. */
static uint64_t available_bytes(int descriptor, uint64_t *reserve)
{
    struct statvfs disk;
    *reserve = 0;
    if (fstatvfs(descriptor, &disk) < 0 || !disk.f_blocks)
        return INT64_MAX;
    *reserve = MIN((uint64_t)RESERVE_BYTES, disk.f_blocks * disk.f_frsize / RESERVE_SHARE);
    return disk.f_bavail * disk.f_frsize;
}

static bool leaves_reserve(int descriptor, uint64_t bytes, uint64_t *reserve)
{
    uint64_t available = available_bytes(descriptor, reserve);
    return available >= *reserve + bytes;
}

bool disk_has_room(int descriptor, uint64_t bytes)
{
    return leaves_reserve(descriptor, bytes, &(uint64_t){0});
}

/* The data file may be a link to another disk. */
static int data_descriptor(const struct store *store)
{
    int data = store->directory;
    mdb_env_get_fd(store->environment, &data);
    return data;
}

uint64_t disk_spare_bytes(const struct store *store)
{
    uint64_t reserve, available = available_bytes(data_descriptor(store), &reserve);
    return available - MIN(available, reserve);
}

/* Free pages may be too scattered to use, so the file can grow all the same: by half the reserve at most. */
static bool fits_in_freed_pages(const struct store *store, uint64_t bytes)
{
    uint64_t reserve;
    return bytes <= store->reusable_bytes && available_bytes(data_descriptor(store), &reserve) >= reserve / 2;
}

static bool check_reserve(const struct store *store, uint64_t bytes, struct problem *problem)
{
    uint64_t reserve;
    return leaves_reserve(data_descriptor(store), bytes, &reserve) ||
           problem_set(problem, "cannot write to the store %s: disk full, but for a reserve of %.1f MiB", store->path,
                       (double)reserve / (1 << 20));
}

bool disk_check_room(const struct store *store, struct problem *problem)
{
    return store_check_writable(store, problem) && check_reserve(store, 0, problem);
}

struct disk_usage disk_used(struct transaction *transaction)
{
    struct disk_usage usage = {0};
    for (enum table table = 0; table < TABLE_COUNT && !transaction->failed; table++) {
        MDB_stat counts = {0};
        mdb_stat(transaction->handle, transaction->store->tables[table], &counts);
        usage.tree_bytes += (counts.ms_branch_pages + counts.ms_leaf_pages) * PAGE_SIZE;
        usage.bytes += counts.ms_overflow_pages * PAGE_SIZE;
        usage.rows += counts.ms_entries;
    }
    usage.bytes += usage.tree_bytes;
    return usage;
}

struct disk_growth disk_claim(struct transaction *transaction, struct disk_usage before)
{
    struct disk_usage now = disk_used(transaction);
    if (now.bytes <= before.bytes)
        return (struct disk_growth){0};
    /* Keys that are hashes scatter, so each new row may change a page of its own. */
    struct disk_growth growth = {now.bytes - before.bytes,
                                 MIN((now.rows - before.rows) * PAGE_SIZE, before.tree_bytes)};
    struct problem problem;
    struct store *store = transaction->store;
    uint64_t bytes = growth.added_bytes + growth.copied_bytes;
    store->was_full = !fits_in_freed_pages(store, bytes) && !check_reserve(store, bytes, &problem);
    if (store->was_full)
        transaction_fail(transaction, "%s", problem.text);
    else
        store->reusable_bytes -= MIN(store->reusable_bytes, growth.added_bytes);
    return growth;
}

/* All zero if it is missing. */
static struct stat file_status(const struct store *store, const char *name)
{
    struct stat status;
    return fstatat(store->directory, name, &status, 0) == 0 ? status : (struct stat){0};
}

void disk_fill_ballast(struct store *store)
{
    if (file_status(store, ballast_file).st_size >= BALLAST_BYTES)
        return;
    int descriptor = openat(store->directory, ballast_file, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    posix_fallocate(descriptor, 0, BALLAST_BYTES);
    close(descriptor);
}

bool disk_delete(struct store *store, deletion *delete_some, const void *subject, struct problem *problem)
{
    if (!store_check_writable(store, problem))
        return false;
    for (size_t rows = SIZE_MAX;;) {
        struct transaction transaction = transaction_write(store, problem);
        transaction_note_deletion(&transaction);
        bool was_all = delete_some(&transaction, rows, subject), committed = transaction_end(&transaction);
        if (committed ? was_all : rows == 1)
            return committed;
        rows = rows == SIZE_MAX ? FIRST_STEP_ROWS : committed ? rows * 2 : howmany(rows, 4);
        unlinkat(store->directory, ballast_file, 0);
        struct problem ignored;
        wipe_unused(store, &(struct wiped){0}, &ignored);
    }
}

/* Returns 0 or a code of LMDB's. A kill at any instant leaves the old file or the new one in place. */
static int replace_with_compact_copy(struct store *store)
{
    struct stat old = file_status(store, data_file);
    int copy = openat(store->directory, compact_file, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (copy < 0)
        return errno;
    int code = fchown(copy, old.st_uid, old.st_gid) < 0 || fchmod(copy, old.st_mode & ACCESSPERMS) < 0
                   ? errno
                   : mdb_env_copyfd2(store->environment, copy, MDB_CP_COMPACT);
    if (!code && (fsync(copy) < 0 || renameat(store->directory, compact_file, store->directory, data_file) < 0 ||
                  fsync(store->directory) < 0))
        code = errno;
    close(copy);
    unlinkat(store->directory, compact_file, 0);
    return code;
}

/* Where the file has holes its space is back already, so a shorter one is not worth the reserve, or an error. */
static bool shorten(struct store *store, const struct wiped *wiped, struct problem *problem)
{
    /* A copy would take the link's place, on the wrong disk, and leave the recordings in the old file too. */
    struct stat entry;
    if (fstatat(store->directory, data_file, &entry, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(entry.st_mode))
        return wiped->has_holes ||
               problem_set(problem, "cannot compact the store %s: its %s is a link; link the whole folder instead",
                           store->path, data_file);
    if (wiped->has_holes && !disk_has_room(store->directory, wiped->used_bytes))
        return true;
    int code = replace_with_compact_copy(store);
    return !code || wiped->has_holes ||
           problem_set(problem, "cannot compact the store %s, which takes room for a copy of what it holds: %s",
                       store->path, mdb_strerror(code));
}

static bool wipe_all_removed(struct store *store, struct wiped *wiped, struct problem *problem)
{
    /* A compaction that was killed has left its copy. One that is running would have kept this process out. */
    unlinkat(store->directory, compact_file, 0);
    return store_remove_abandoned(store, problem) && wipe_unused(store, wiped, problem);
}

bool disk_give_back(struct store *store, struct problem *problem)
{
    struct wiped wiped;
    if (!wipe_all_removed(store, &wiped, problem))
        return false;
    /* So all copying together takes no longer than writing what has been removed did. */
    bool is_half_unused = wiped.used_bytes <= (uint64_t)file_status(store, data_file).st_size / 2;
    bool done = !is_half_unused || !database_lock(store, 0, F_WRLCK) || shorten(store, &wiped, problem);
    disk_fill_ballast(store);
    return done;
}

static uint64_t bytes_on_disk(const struct store *store)
{
    struct stat status = file_status(store, data_file);
    return MIN(status.st_size, status.st_blocks * S_BLKSIZE);
}

bool disk_compact(struct store *store, uint64_t *before_bytes, uint64_t *after_bytes, struct problem *problem)
{
    if (!store_check_writable(store, problem))
        return false;
    if (!database_lock(store, 0, F_WRLCK))
        return problem_set(problem, "another process is using the store %s; compact it when that has ended",
                           store->path);
    *before_bytes = bytes_on_disk(store);
    struct wiped wiped;
    bool done = wipe_all_removed(store, &wiped, problem) && shorten(store, &wiped, problem);
    *after_bytes = bytes_on_disk(store);
    disk_fill_ballast(store);
    return done;
}
