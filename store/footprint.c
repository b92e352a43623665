/* Adds up the lengths of a recording's rows, without reading its chunks or blobs. */
#include "store/footprint.h"

#include <string.h>
#include <sys/param.h>
#include <sys/user.h>

enum { ROW_HEADER_BYTES = 10, PAGE_HEADER_BYTES = 16 };

/* A leaf has room for a whole number of rows, and on average holds seven tenths of that. */
static uint64_t share_of_leaf(size_t row_length)
{
    return PAGE_SIZE * 10 / ((PAGE_SIZE - PAGE_HEADER_BYTES) / row_length * 7);
}

/* A value of half a page or more gets whole pages. The rest lies in the leaves of a tree. */
static uint64_t row_bytes(size_t key_length, size_t value_length)
{
    size_t row = ROW_HEADER_BYTES + key_length;
    if (row + value_length < (PAGE_SIZE - PAGE_HEADER_BYTES) / 2)
        return share_of_leaf(row + value_length);
    return share_of_leaf(row + sizeof(uint64_t)) + roundup(PAGE_HEADER_BYTES + value_length, PAGE_SIZE);
}

static uint64_t bytes_under(struct transaction *transaction, enum table table, struct span prefix)
{
    uint64_t bytes = 0;
    for (struct scan scan = scan_begin(transaction, table, prefix); scan_next(&scan);)
        bytes += row_bytes(scan.key.length, scan.sealed.mv_size);
    return bytes;
}

static uint64_t add_up(struct transaction *transaction, const struct recording_key *key)
{
    uint64_t bytes = bytes_under(transaction, TABLE_launches, KEY(*key)) +
                     bytes_under(transaction, TABLE_chunks, KEY(*key)) +
                     bytes_under(transaction, TABLE_uses, KEY(*key));
    struct blob_set counted = {0};
    for (struct scan scan = scan_begin(transaction, TABLE_uses, KEY(*key)); scan_next(&scan);) {
        struct span ids;
        scan_value(&scan, &ids);
        for (size_t i = 0; i < blob_id_count(ids); i++)
            if (blob_set_add(&counted, blob_id_at(ids, i)))
                bytes += bytes_under(transaction, TABLE_blobs, KEY(*blob_id_at(ids, i)));
    }
    blob_set_free(&counted);
    return bytes;
}

uint64_t footprint_bytes(struct store *store, const struct recording_key *key)
{
    struct problem ignored;
    struct span noted;
    uint64_t bytes;
    struct transaction transaction = transaction_read(store, &ignored);
    if (transaction_get(&transaction, TABLE_meta, KEY(*key), &noted) == VALUE_INTACT && noted.length == sizeof bytes)
        memcpy(&bytes, noted.data, sizeof bytes);
    else
        bytes = add_up(&transaction, key);
    return transaction_end(&transaction) ? bytes : 0;
}

void footprint_note(struct transaction *transaction, const struct recording_key *key)
{
    uint64_t bytes = add_up(transaction, key);
    transaction_put(transaction, TABLE_meta, KEY(*key), KEY(bytes));
}
