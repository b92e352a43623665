/* The locks of a store. */
#include "store/locks.h"
#include "base/host_clock.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Beyond any recording's number. */
#define HOLD_BYTES (1UL << 59)
#define WRITER_BYTE (1UL << 62)
#define READER_BYTES (WRITER_BYTE + 1)

enum { COMMITS_SPARED = 2, LEASE_MILLIS = 10000, POLL_MICROS = 500 };

static struct flock byte_lock(uint64_t byte, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte & INT64_MAX, .l_len = 1};
}

static int set_lock(int file, int command, uint64_t byte, short type)
{
    struct flock lock = byte_lock(byte, type);
    return TEMP_FAILURE_RETRY(fcntl(file, command, &lock)) == 0 ? 0 : errno;
}

bool database_lock(struct store *store, uint64_t byte, short type)
{
    return set_lock(store->presence, F_OFD_SETLK, byte, type) == 0;
}

bool database_is_locked(struct store *store, uint64_t byte)
{
    struct flock lock = byte_lock(byte, F_WRLCK);
    return fcntl(store->presence, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void store_hold(struct store *store, const struct recording_key *key)
{
    set_lock(store->presence, F_OFD_SETLKW, HOLD_BYTES + be64toh(key->big_endian_number), F_RDLCK);
}

bool locks_bar_holders(struct store *store, const struct recording_key *key, bool bars)
{
    return database_lock(store, HOLD_BYTES + be64toh(key->big_endian_number), bars ? F_WRLCK : F_UNLCK);
}

int locks_enter(struct store *store)
{
    return set_lock(store->presence, F_OFD_SETLKW, 0, F_RDLCK);
}

/* Each of LMDB's users shares byte 0 of its lock file. One that finds itself alone sets the file up, and any other
 * refuses a file that does not start with a magic number. */
int locks_choose_kind(struct store *store)
{
    if (set_lock(store->lmdb_locks, F_OFD_SETLK, 0, F_WRLCK) == 0 && ftruncate(store->lmdb_locks, 0) < 0)
        return errno;
    uint32_t magic = 0;
    int code = set_lock(store->lmdb_locks, F_OFD_SETLKW, 0, F_RDLCK);
    if (!code && pread(store->lmdb_locks, &magic, sizeof magic, 0) < 0)
        return errno;
    store->uses_lmdb_locks = magic != 0;
    return code;
}

int locks_take_writer(struct store *store)
{
    return set_lock(store->presence, F_OFD_SETLKW, WRITER_BYTE, F_WRLCK);
}

void locks_drop_writer(struct store *store)
{
    database_lock(store, WRITER_BYTE, F_UNLCK);
}

static uint64_t last_commit(const struct store *store)
{
    MDB_envinfo info;
    mdb_env_info(store->environment, &info);
    return info.me_last_txnid;
}

/* Readers of still older commits have been waited for by earlier writers. */
static void await_readers(struct store *store)
{
    uint64_t last = last_commit(store), start = host_clock_millis(CLOCK_MONOTONIC);
    while (last >= COMMITS_SPARED && database_is_locked(store, READER_BYTES + last - COMMITS_SPARED) &&
           host_clock_millis(CLOCK_MONOTONIC) - start <= LEASE_MILLIS)
        usleep(POLL_MICROS);
}

/* Stops LMDB's list of readers at one of an earlier commit. A line has a process, a thread, and a commit or "-". */
static int find_earlier_reader(const char *line, void *last)
{
    const char *word = strrchr(line, ' ');
    return word && isdigit((unsigned char)word[1]) && strtoull(word, NULL, 10) < *(uint64_t *)last ? -1 : 0;
}

bool locks_await_earlier_readers(struct store *store)
{
    uint64_t last = last_commit(store), start = host_clock_millis(CLOCK_MONOTONIC);
    while (mdb_reader_list(store->environment, find_earlier_reader, &last) < 0 ||
           database_is_locked(store, READER_BYTES + last - 1)) {
        if (host_clock_millis(CLOCK_MONOTONIC) - start > LEASE_MILLIS)
            return false;
        usleep(POLL_MICROS);
    }
    return true;
}

static int begin_writing(struct transaction *transaction)
{
    struct store *store = transaction->store;
    int code = locks_take_writer(store);
    if (code)
        return code;
    await_readers(store);
    /* A reader that was killed would otherwise keep pages from being used again. */
    if (store->uses_lmdb_locks)
        mdb_reader_check(store->environment, NULL);
    code = mdb_txn_begin(store->environment, NULL, 0, &transaction->handle);
    /* LMDB's lock file names the last commit too. If that were left from before a compaction, this one would be lost.
     */
    if (!code && mdb_txn_id(transaction->handle) != last_commit(store) + 1) {
        mdb_txn_abort(transaction->handle);
        transaction->handle = NULL;
        code = ESTALE;
    }
    if (code)
        locks_drop_writer(store);
    return code;
}

static int begin_reading(struct transaction *transaction)
{
    struct store *store = transaction->store;
    for (;;) {
        transaction->lease_start_millis = host_clock_millis(CLOCK_MONOTONIC);
        transaction->commit = last_commit(store);
        /* A read-only store may have no `presence`, or lie where nothing can be locked. */
        int code = set_lock(store->presence, F_OFD_SETLK, READER_BYTES + transaction->commit, F_RDLCK);
        if (code && !store->why_read_only)
            return code;
        code = mdb_txn_begin(store->environment, NULL, MDB_RDONLY, &transaction->handle);
        /* After another commit, the lock may have come too late or be on the wrong byte. */
        if (!code && last_commit(store) == transaction->commit)
            return 0;
        mdb_txn_abort(transaction->handle);
        transaction->handle = NULL;
        locks_end(transaction);
        if (code)
            return code;
    }
}

int locks_begin(struct transaction *transaction)
{
    return transaction->writing ? begin_writing(transaction) : begin_reading(transaction);
}

void locks_end(struct transaction *transaction)
{
    database_lock(transaction->store, transaction->writing ? WRITER_BYTE : READER_BYTES + transaction->commit, F_UNLCK);
}

bool locks_is_overtaken(const struct transaction *transaction)
{
    return !transaction->writing && !transaction->store->uses_lmdb_locks &&
           last_commit(transaction->store) - transaction->commit >= COMMITS_SPARED &&
           host_clock_millis(CLOCK_MONOTONIC) - transaction->lease_start_millis >= LEASE_MILLIS;
}
