/* The tables of sweeps and of results. */
#include "store/sweeps.h"

#include "base/buffer_items.h"
#include "store/disk.h"

#include <ctype.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* See store/locks.h. */
#define SWEEP_BYTES (1UL << 61)

enum { NAMES_SHOWN_BYTES = 400, LOCK_DIGITS = 15 };

struct sweep_id sweep_id_of(const Experiment *experiment)
{
    LOCAL_BUFFER(packed);
    buffer_append_message(&packed, &experiment->base);
    struct blob_id hash = blob_id_of(buffer_span(&packed));
    struct sweep_id id;
    sodium_bin2hex(id.text, sizeof id.text, hash.bytes, sizeof id.text / 2);
    return id;
}

static uint64_t lock_byte_of(const Experiment *experiment)
{
    return SWEEP_BYTES + strtoull(sweep_id_of(experiment).text + sizeof(struct sweep_id) - 1 - LOCK_DIGITS, NULL, 16);
}

void sweeps_mark_running(struct store *store, const Experiment *experiment)
{
    database_lock(store, lock_byte_of(experiment), F_RDLCK);
}

bool sweeps_is_running(struct store *store, const Experiment *experiment)
{
    return database_is_locked(store, lock_byte_of(experiment));
}

static bool is_valid_name(const char *name)
{
    for (const char *each = name; *each; each++)
        if (iscntrl((unsigned char)*each))
            return false;
    return *name && *name != '-' && strlen(name) <= SWEEP_NAME_LIMIT && strcmp(name, "last") != 0;
}

bool sweeps_put(struct store *store, const Sweep *sweep, struct problem *problem)
{
    if (!is_valid_name(sweep->name))
        return problem_set(problem,
                           "a sweep cannot be called \"%.250s\": a name has 1 to %d bytes and no control character, "
                           "does not start with \"-\" and is not \"last\"",
                           sweep->name, SWEEP_NAME_LIMIT);
    struct span name = {(const uint8_t *)sweep->name, strlen(sweep->name)};
    struct transaction transaction = transaction_write(store, problem);
    struct disk_usage used_before = disk_used(&transaction);
    transaction_put_message(&transaction, TABLE_sweeps, name, &sweep->base);
    disk_claim(&transaction, used_before);
    return transaction_end(&transaction);
}

bool sweeps_list(struct store *store, struct buffer *sweeps, struct problem *problem)
{
    struct transaction transaction = transaction_read(store, problem);
    for (struct scan scan = scan_begin(&transaction, TABLE_sweeps, (struct span){0}); scan_next(&scan);) {
        struct span value;
        Sweep *sweep = scan_value(&scan, &value) == VALUE_INTACT ? sweep__unpack(NULL, value.length, value.data) : NULL;
        if (sweep)
            BUFFER_PUSH(sweeps, Sweep *, sweep);
    }
    return transaction_end(&transaction);
}

static bool is_meant(const Sweep *sweep, const char *reference, const Sweep *best_so_far)
{
    if (strcmp(reference, "last") == 0)
        return !best_so_far || sweep->started_millis >= best_so_far->started_millis;
    return strcmp(sweep->name, reference) == 0 ||
           (!best_so_far && strcmp(sweep_id_of(sweep->experiment).text, reference) == 0);
}

Sweep *sweeps_find(struct store *store, const char *reference, struct problem *problem)
{
    LOCAL_BUFFER(names);
    Sweep *found = NULL;
    struct transaction transaction = transaction_read(store, problem);
    for (struct scan scan = scan_begin(&transaction, TABLE_sweeps, (struct span){0}); scan_next(&scan);) {
        struct span value;
        Sweep *sweep = scan_value(&scan, &value) == VALUE_INTACT ? sweep__unpack(NULL, value.length, value.data) : NULL;
        if (sweep && names.length < NAMES_SHOWN_BYTES) {
            buffer_append(&names, ", ", names.length ? 2 : 0);
            buffer_append(&names, sweep->name, strlen(sweep->name));
        }
        bool is_better = sweep && is_meant(sweep, reference, found);
        sweep__free_unpacked(is_better ? found : sweep, NULL);
        found = is_better ? sweep : found;
    }
    buffer_append(&names, "none", names.length ? 0 : strlen("none"));
    if (!found)
        transaction_fail(&transaction, "there is no sweep \"%.250s\"; the store %s has %.*s", reference, store->path,
                         (int)names.length, names.data);
    if (transaction_end(&transaction))
        return found;
    sweep__free_unpacked(found, NULL);
    return NULL;
}

bool sweeps_put_result(struct store *store, const struct blob_id *cell, struct span result, struct problem *problem)
{
    if (!result.length || result.length > RESULT_BYTES_LIMIT)
        return problem_set(problem, "a result has from 1 to %d bytes, not %zu", RESULT_BYTES_LIMIT, result.length);
    struct span stored;
    struct transaction transaction = transaction_write(store, problem);
    struct disk_usage used_before = disk_used(&transaction);
    if (transaction_get(&transaction, TABLE_results, KEY(*cell), &stored) != VALUE_INTACT)
        transaction_put(&transaction, TABLE_results, KEY(*cell), result);
    disk_claim(&transaction, used_before);
    return transaction_end(&transaction);
}

bool sweeps_get_results(struct store *store, struct span cells, struct buffer *results, struct problem *problem)
{
    struct transaction transaction = transaction_read(store, problem);
    for (size_t i = 0; i < blob_id_count(cells); i++) {
        struct span result;
        /* A damaged result counts as none, so that its cell runs again. */
        enum lookup lookup = transaction_get(&transaction, TABLE_results, KEY(*blob_id_at(cells, i)), &result);
        buffer_append_frame(results, result.data, lookup == VALUE_INTACT ? result.length : 0);
    }
    return transaction_end(&transaction);
}

static bool delete_results(struct transaction *transaction, size_t rows, const void *subject)
{
    struct span cells = *(const struct span *)subject;
    size_t i = 0;
    for (; i < blob_id_count(cells) && rows; i++)
        for (struct scan scan = scan_begin(transaction, TABLE_results, KEY(*blob_id_at(cells, i))); scan_next(&scan);) {
            scan_delete(&scan);
            rows--;
        }
    return i == blob_id_count(cells);
}

bool sweeps_forget_results(struct store *store, struct span cells, struct problem *problem)
{
    return disk_delete(store, delete_results, &cells, problem);
}

static bool delete_sweep(struct transaction *transaction, size_t rows, const void *name)
{
    (void)rows;
    struct span key = {name, strlen(name)};
    for (struct scan scan = scan_begin(transaction, TABLE_sweeps, key); scan_next(&scan);)
        if (scan.key.length == key.length)
            scan_delete(&scan);
    return true;
}

bool sweeps_remove(struct store *store, const char *name, struct span cells, struct problem *problem)
{
    return sweeps_forget_results(store, cells, problem) && disk_delete(store, delete_sweep, name, problem);
}
