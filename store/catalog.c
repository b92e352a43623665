/* Which recordings a store has: creating, listing, finding and loading them.
 *
 * There is no index that could disagree with the summaries: ten thousand of those are read in a few milliseconds. */
#include "store/catalog.h"

#include "store/disk.h"

#include <ctype.h>
#include <endian.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/param.h>

struct recording_id_text recording_id_text(const struct recording_key *key)
{
    struct recording_id_text id;
    sodium_bin2hex(id.text, sizeof id.text, key->id, sizeof key->id);
    return id;
}

void recording_free(struct recording *recording)
{
    summary__free_unpacked(recording->summary, NULL);
    launch__free_unpacked(recording->launch, NULL);
    *recording = (struct recording){0};
}

struct catalog_scan catalog_scan(struct transaction *transaction)
{
    return (struct catalog_scan){.scan = scan_begin(transaction, TABLE_summaries, (struct span){0})};
}

bool catalog_next(struct catalog_scan *each)
{
    summary__free_unpacked(each->summary, NULL);
    each->summary = NULL;
    while (scan_next(&each->scan)) {
        if (each->scan.key.length != sizeof each->key) {
            transaction_fail(each->scan.transaction, "the store %s is damaged: its list of recordings cannot be read",
                             each->scan.transaction->store->path);
            continue;
        }
        struct span value;
        memcpy(&each->key, each->scan.key.data, sizeof each->key);
        if (scan_value(&each->scan, &value) == VALUE_INTACT)
            each->summary = summary__unpack(NULL, value.length, value.data);
        each->is_importing = each->summary && each->summary->state == SUMMARY__STATE__importing;
        return true;
    }
    return false;
}

bool store_list(struct store *store, struct buffer *keys, struct problem *problem)
{
    struct transaction transaction = transaction_read(store, problem);
    for (struct catalog_scan each = catalog_scan(&transaction); catalog_next(&each);)
        if (!each.is_importing)
            buffer_append(keys, &each.key, sizeof each.key);
    return transaction_end(&transaction);
}

static bool is_named(const Summary *summary, const char *name)
{
    return summary && strcmp(summary->name, name) == 0;
}

bool store_find(struct store *store, const char *reference, struct recording_key *key, struct problem *problem)
{
    bool wants_last = strcmp(reference, "last") == 0, found = false;
    size_t prefix_matches = 0;
    struct transaction transaction = transaction_read(store, problem);
    for (struct catalog_scan each = catalog_scan(&transaction); catalog_next(&each);) {
        if (each.is_importing)
            continue;
        if (wants_last || is_named(each.summary, reference)) {
            *key = each.key;
            found = true;
        } else if (!found && *reference &&
                   strncmp(recording_id_text(&each.key).text, reference, strlen(reference)) == 0) {
            *key = each.key;
            prefix_matches++;
        }
    }
    if (!found && prefix_matches == 0)
        transaction_fail(&transaction, "there is no recording \"%s\" in the store %s; `reprise list` shows what it has",
                         reference, store->path);
    if (!found && prefix_matches > 1)
        transaction_fail(&transaction, "the ids of %zu recordings start with \"%s\"; give more digits", prefix_matches,
                         reference);
    return transaction_end(&transaction);
}

static void *load_message(struct transaction *transaction, enum table table, const struct recording_key *key,
                          const ProtobufCMessageDescriptor *type)
{
    struct span value;
    enum lookup lookup = transaction_get(transaction, table, KEY(*key), &value);
    void *message = lookup == VALUE_INTACT ? protobuf_c_message_unpack(type, NULL, value.length, value.data) : NULL;
    if (!message)
        transaction_fail(transaction, "the %s record of recording %s is %s", type->name, recording_id_text(key).text,
                         lookup == VALUE_MISSING ? "missing" : "damaged");
    return message;
}

bool store_load(struct store *store, const struct recording_key *key, struct recording *recording,
                struct problem *problem)
{
    struct transaction transaction = transaction_read(store, problem);
    recording->key = *key;
    recording->summary = load_message(&transaction, TABLE_summaries, key, &summary__descriptor);
    recording->launch = load_message(&transaction, TABLE_launches, key, &launch__descriptor);
    return transaction_end(&transaction);
}

void catalog_hide(struct transaction *transaction, const struct recording_key *key)
{
    Summary hidden = SUMMARY__INIT;
    hidden.name = "";
    hidden.state = SUMMARY__STATE__importing;
    transaction_put_message(transaction, TABLE_summaries, KEY(*key), &hidden.base);
}

bool catalog_has(struct transaction *transaction, const struct recording_key *key)
{
    struct span value;
    enum lookup lookup = transaction_get(transaction, TABLE_summaries, KEY(*key), &value);
    Summary *summary = lookup == VALUE_INTACT ? summary__unpack(NULL, value.length, value.data) : NULL;
    bool is_hidden = is_named(summary, "");
    summary__free_unpacked(summary, NULL);
    return lookup != VALUE_MISSING && !is_hidden;
}

bool store_has(struct store *store, const struct recording_key *key)
{
    struct problem ignored;
    struct transaction transaction = transaction_read(store, &ignored);
    bool present = catalog_has(&transaction, key);
    return !transaction_end(&transaction) || present;
}

bool store_is_writing(struct store *store, const struct recording_key *key)
{
    return database_is_locked(store, be64toh(key->big_endian_number));
}

void store_stop_writing(struct store *store, const struct recording_key *key)
{
    database_lock(store, be64toh(key->big_endian_number), F_UNLCK);
}

bool store_is_valid_name(const char *name)
{
    for (const char *each = name; *each; each++)
        if (iscntrl((unsigned char)*each))
            return false;
    return *name && *name != '-' && strlen(name) <= RECORDING_NAME_LIMIT && strcmp(name, "last") != 0;
}

static bool check_name(const char *name, struct problem *problem)
{
    return store_is_valid_name(name) ||
           problem_set(problem,
                       "a recording cannot be called \"%.*s\": a name has 1 to %d bytes and no control character, "
                       "does not start with \"-\" and is not \"last\"",
                       (int)MIN(strcspn(name, "\n"), RECORDING_NAME_LIMIT + 1UL), name, RECORDING_NAME_LIMIT);
}

static void refuse_if_named(struct store *store, struct transaction *transaction, const struct catalog_scan *each,
                            const char *name)
{
    if (is_named(each->summary, name) && (!each->is_importing || store_is_writing(store, &each->key)))
        transaction_fail(transaction,
                         "the store already has a recording called \"%s\"; remove it, or give another --name", name);
}

bool store_check_new_name(struct store *store, const char *name, struct problem *problem)
{
    if (!store_check_writable(store, problem) || !check_name(name, problem))
        return false;
    struct transaction transaction = transaction_read(store, problem);
    for (struct catalog_scan each = catalog_scan(&transaction); catalog_next(&each);)
        refuse_if_named(store, &transaction, &each, name);
    return transaction_end(&transaction);
}

bool store_create(struct store *store, struct recording_key *key, const Summary *summary, const Launch *launch,
                  struct problem *problem)
{
    if (!store_check_writable(store, problem) || !check_name(summary->name, problem))
        return false;
    disk_fill_ballast(store);
    uint64_t number = 1;
    struct transaction transaction = transaction_write(store, problem);
    for (struct catalog_scan each = catalog_scan(&transaction); catalog_next(&each);) {
        number = be64toh(each.key.big_endian_number) + 1;
        if (memcmp(each.key.id, key->id, sizeof key->id) == 0)
            transaction_fail(&transaction, "the store already has recording %s", recording_id_text(key).text);
        refuse_if_named(store, &transaction, &each, summary->name);
    }
    /* The writer of a recording that was removed may still hold its number. */
    while (database_is_locked(store, number))
        number++;
    database_lock(store, number, F_WRLCK);
    key->big_endian_number = htobe64(number);
    transaction_put_message(&transaction, TABLE_summaries, KEY(*key), &summary->base);
    transaction_put_message(&transaction, TABLE_launches, KEY(*key), &launch->base);
    return transaction_end(&transaction);
}
