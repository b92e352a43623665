/* Transactions. LMDB has no checksums, so each value is sealed with one that also covers its key. */
#include "store/database.h"

#include "store/locks.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/user.h>
#include <xxhash.h>

enum { READ_BYTES_KEPT = 8 << 20 };

static _Thread_local volatile bool in_transaction;

bool store_is_being_read(void)
{
    return in_transaction;
}

void transaction_fail(struct transaction *transaction, const char *format, ...)
{
    if (transaction->failed)
        return;
    transaction->failed = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(transaction->problem->text, sizeof transaction->problem->text, format, arguments);
    va_end(arguments);
}

static bool succeeded(struct transaction *transaction, int code)
{
    /* LMDB reports a short write as EIO. */
    if (code != MDB_SUCCESS)
        transaction_fail(transaction, "cannot %s the store %s: %s%s", transaction->writing ? "write to" : "read",
                         transaction->store->path, mdb_strerror(code), code == EIO ? " (is its disk full?)" : "");
    return code == MDB_SUCCESS;
}

static struct transaction begin(struct store *store, bool writing, struct problem *problem)
{
    struct transaction transaction = {.store = store, .problem = problem, .writing = writing};
    in_transaction = true;
    if (!store->environment)
        transaction_fail(&transaction, "the store %s can no longer be opened", store->path);
    else if (writing && !store_check_writable(store, problem))
        transaction.failed = true;
    else
        succeeded(&transaction, locks_begin(&transaction));
    return transaction;
}

/* Being overtaken also replaces an earlier failure, which may be damage that is not there. */
static bool can_go_on(struct transaction *transaction)
{
    if (transaction->handle && !transaction->was_overtaken && locks_is_overtaken(transaction)) {
        transaction->failed = transaction->was_overtaken = true;
        problem_set(transaction->problem, "the store %s changed while this process was held up reading it; try again",
                    transaction->store->path);
    }
    return !transaction->failed;
}

struct transaction transaction_read(struct store *store, struct problem *problem)
{
    return begin(store, false, problem);
}

static const char deletion_key[] = {'d', 'e', 'l', 'e', 't', 'i', 'o', 'n'};

void transaction_note_deletion(struct transaction *transaction)
{
    uint64_t commit = mdb_txn_id(transaction->handle);
    transaction_put(transaction, TABLE_meta, KEY(deletion_key), KEY(commit));
}

/* LMDB uses the buffers of pages that it wrote for other pages, without clearing them. So rows that have been deleted
 * and wiped since would get back into the file, in the parts that the new pages leave unfilled. */
static bool may_hold_deleted_rows(struct transaction *transaction)
{
    struct store *store = transaction->store;
    uint64_t before = store->last_deletion;
    struct span value;
    /* This one is to open the tables of a new store, though another process may have made them meanwhile. */
    if (transaction->failed || !store->tables[TABLE_meta])
        return false;
    if (transaction_get(transaction, TABLE_meta, KEY(deletion_key), &value) == VALUE_INTACT &&
        value.length == sizeof before)
        memcpy(&store->last_deletion, value.data, sizeof before);
    bool had_written = store->has_written;
    store->has_written = true;
    return had_written && store->last_deletion != before;
}

struct transaction transaction_write(struct store *store, struct problem *problem)
{
    for (;;) {
        struct transaction transaction = begin(store, true, problem);
        if (!may_hold_deleted_rows(&transaction))
            return transaction;
        transaction_end(&transaction);
        database_renew(store);
    }
}

/* Pages of the map count as this process's memory, which would then grow with the length of a recording. */
static void give_back_read_pages(struct store *store)
{
    if (store->read_bytes < READ_BYTES_KEPT)
        return;
    uintptr_t start = store->read_low & PAGE_MASK;
    madvise((void *)start, store->read_high - start, MADV_DONTNEED);
    store->read_bytes = 0;
}

bool transaction_end(struct transaction *transaction)
{
    if (!can_go_on(transaction))
        mdb_txn_abort(transaction->handle);
    else
        succeeded(transaction, mdb_txn_commit(transaction->handle));
    if (transaction->handle)
        locks_end(transaction);
    give_back_read_pages(transaction->store);
    in_transaction = false;
    return !transaction->failed;
}

static MDB_val to_lmdb(struct span span)
{
    return (MDB_val){span.length, (void *)span.data};
}

static uint64_t checksum(struct span key, struct span value)
{
    return XXH3_64bits_withSeed(value.data, value.length, XXH3_64bits(key.data, key.length));
}

static void note_read(struct store *store, struct span value)
{
    uintptr_t start = (uintptr_t)value.data, end = start + value.length;
    store->read_low = store->read_bytes ? MIN(store->read_low, start) : start;
    store->read_high = store->read_bytes ? MAX(store->read_high, end) : end;
    store->read_bytes += value.length + PAGE_SIZE;
}

static enum lookup unseal(struct transaction *transaction, struct span key, MDB_val sealed, struct span *value)
{
    uint64_t seal;
    *value = (struct span){0};
    if (sealed.mv_size < sizeof seal || sealed.mv_size > CHUNK_BYTES_LIMIT)
        return VALUE_DAMAGED;
    memcpy(&seal, sealed.mv_data, sizeof seal);
    *value = (struct span){(const uint8_t *)sealed.mv_data + sizeof seal, sealed.mv_size - sizeof seal};
    if (seal != checksum(key, *value))
        return VALUE_DAMAGED;
    /* A writer's values may be in malloc's memory instead of the map. */
    if (!transaction->writing)
        note_read(transaction->store, *value);
    return VALUE_INTACT;
}

enum lookup transaction_get(struct transaction *transaction, enum table table, struct span key, struct span *value)
{
    *value = (struct span){0};
    if (!can_go_on(transaction))
        return VALUE_MISSING;
    MDB_val lmdb_key = to_lmdb(key), sealed;
    int code = mdb_get(transaction->handle, transaction->store->tables[table], &lmdb_key, &sealed);
    if (code == MDB_NOTFOUND || !succeeded(transaction, code))
        return VALUE_MISSING;
    return unseal(transaction, key, sealed, value);
}

void transaction_put(struct transaction *transaction, enum table table, struct span key, struct span value)
{
    uint64_t seal = checksum(key, value);
    MDB_val lmdb_key = to_lmdb(key), sealed = {.mv_size = sizeof seal + value.length};
    MDB_dbi handle = transaction->store->tables[table];
    if (transaction->failed ||
        !succeeded(transaction, mdb_put(transaction->handle, handle, &lmdb_key, &sealed, MDB_RESERVE)))
        return;
    memcpy(mempcpy(sealed.mv_data, &seal, sizeof seal), value.data, value.length);
}

void transaction_put_message(struct transaction *transaction, enum table table, struct span key,
                             const ProtobufCMessage *message)
{
    LOCAL_BUFFER(packed);
    protobuf_c_message_pack(message, buffer_extend(&packed, protobuf_c_message_get_packed_size(message)));
    transaction_put(transaction, table, key, buffer_span(&packed));
}

struct scan scan_begin(struct transaction *transaction, enum table table, struct span prefix)
{
    struct scan scan = {.transaction = transaction, .prefix = prefix};
    if (can_go_on(transaction))
        succeeded(transaction, mdb_cursor_open(transaction->handle, transaction->store->tables[table], &scan.cursor));
    return scan;
}

bool scan_next(struct scan *scan)
{
    MDB_cursor_op step = scan->started ? MDB_NEXT : scan->prefix.length ? MDB_SET_RANGE : MDB_FIRST;
    MDB_val key = to_lmdb(scan->prefix);
    scan->started = true;
    int code = can_go_on(scan->transaction) ? mdb_cursor_get(scan->cursor, &key, &scan->sealed, step) : MDB_NOTFOUND;
    if (code != MDB_NOTFOUND && succeeded(scan->transaction, code) && key.mv_size >= scan->prefix.length &&
        (!scan->prefix.length || memcmp(key.mv_data, scan->prefix.data, scan->prefix.length) == 0)) {
        scan->key = (struct span){key.mv_data, key.mv_size};
        return true;
    }
    mdb_cursor_close(scan->cursor);
    return false;
}

enum lookup scan_value(struct scan *scan, struct span *value)
{
    return unseal(scan->transaction, scan->key, scan->sealed, value);
}

void scan_delete(struct scan *scan)
{
    succeeded(scan->transaction, mdb_cursor_del(scan->cursor, 0));
}
