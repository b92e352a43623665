/* The disk space of a store: its reserve, and compaction. */
#include "store/space.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RESERVE_BYTES = 256 << 10 };

static const char data_file[] = "data.mdb", reserve_file[] = "reserve", compact_file[] = "compacting";

static uint64_t file_size(const struct store *store, const char *name)
{
    struct stat status;
    return fstatat(store->directory, name, &status, 0) == 0 ? status.st_size : 0;
}

void database_fill_reserve(struct store *store)
{
    if (file_size(store, reserve_file) >= RESERVE_BYTES)
        return;
    int descriptor = openat(store->directory, reserve_file, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    posix_fallocate(descriptor, 0, RESERVE_BYTES);
    close(descriptor);
}

void database_release_reserve(struct store *store)
{
    unlinkat(store->directory, reserve_file, 0);
}

/* Returns 0 or a code of LMDB's. A kill at any instant leaves the old file or the new one in place. */
static int replace_with_compact_copy(struct store *store)
{
    int copy = openat(store->directory, compact_file, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (copy < 0)
        return errno;
    int code = mdb_env_copyfd2(store->environment, copy, MDB_CP_COMPACT);
    if (!code && (fsync(copy) < 0 || renameat(store->directory, compact_file, store->directory, data_file) < 0 ||
                  fsync(store->directory) < 0))
        code = errno;
    close(copy);
    unlinkat(store->directory, compact_file, 0);
    return code;
}

bool store_compact(struct store *store, uint64_t *before_bytes, uint64_t *after_bytes, struct problem *problem)
{
    if (!store_check_writable(store, problem))
        return false;
    if (!database_lock(store, 0, F_WRLCK))
        return problem_set(problem, "another process is using the store %s; compact it when that has ended",
                           store->path);
    *before_bytes = file_size(store, data_file);
    if (!store_remove_abandoned(store, problem))
        return false;
    database_release_reserve(store);
    int code = replace_with_compact_copy(store);
    if (code)
        return problem_set(problem, "cannot compact the store %s, which takes room for a copy of what it holds: %s",
                           store->path, mdb_strerror(code));
    *after_bytes = file_size(store, data_file);
    database_fill_reserve(store);
    return true;
}
