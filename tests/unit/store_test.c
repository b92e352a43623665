/* The store without a machine: what goes in comes out, and every failure leaves it whole. */
#include "store/database.h"
#include "store/export.h"
#include "tests/unit/sample_recording.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct problem problem;

static struct store *open_store(const char *path)
{
    struct store *store = store_open(path, &problem);
    CU_ASSERT_PTR_NOT_NULL_FATAL(store);
    return store;
}

static bool is_as_made(const struct event_reader *reader, const Event *made)
{
    LOCAL_BUFFER(blob);
    const WorldEvent *world = reader->event->world;
    struct span output = {world->output.data, world->output.len};
    if (world->has_blob && chunk_read_blob(&reader->chunk, world->blob, &blob, &problem))
        output = buffer_span(&blob);
    return reader->event->tick == made->tick && world->result == made->world->result &&
           output.length == made->world->output.len &&
           memcmp(output.data, made->world->output.data, output.length) == 0;
}

/* Asserts that the recording is a sound beginning of its sample, and returns how many events it has. */
static size_t count_sample(struct store *store, const struct recording_key *key, unsigned seed, size_t longest_output)
{
    struct recording recording = {0};
    struct blob_set sound = {0};
    CU_ASSERT_FATAL(store_load(store, key, &recording, &problem));
    CU_ASSERT(check_events(store, &recording, &sound, &problem));
    struct stored_chunks chunks = store_chunks(store, &recording);
    struct event_reader reader = {.source = &chunks.source, .with_blobs = true};
    struct sample sample = {.random = seed};
    size_t count = 0;
    for (; event_reader_next(&reader, &problem) && reader.event; count++)
        CU_ASSERT_FATAL(is_as_made(&reader, sample_next(&sample, longest_output)));
    event_reader_free(&reader);
    blob_set_free(&sound);
    recording_free(&recording);
    return count;
}

static size_t count_rows(struct store *store, enum table table)
{
    size_t count = 0;
    struct transaction transaction = transaction_read(store, &problem);
    for (struct scan scan = scan_begin(&transaction, table, (struct span){0}); scan_next(&scan);)
        count++;
    CU_ASSERT(transaction_end(&transaction));
    return count;
}

/* Returns a descriptor of the export. */
static int export_sample(unsigned seed, size_t events, size_t longest_output)
{
    struct store *store = open_store("origin");
    struct recording recording = {0};
    struct recording_key key;
    int file = memfd_create("export", 0);
    CU_ASSERT_FATAL(sample_record(store, seed, events, longest_output, &key) &&
                    store_load(store, &key, &recording, &problem));
    struct stored_chunks chunks = store_chunks(store, &recording);
    CU_ASSERT_FATAL(export_write(&chunks.source, &recording, file, "export", &problem));
    recording_free(&recording);
    store_close(store);
    return file;
}

static bool import(struct store *store, int file, struct recording_key *key)
{
    lseek(file, 0, SEEK_SET);
    return export_import(store, file, "export", NULL, key, &problem);
}

TEST(store, events_come_back_through_an_export)
{
    enum { EVENTS = 1500 };
    int file = export_sample(1, EVENTS, SAMPLE_OUTPUT_LIMIT);
    struct store *store = open_store("store");
    struct recording_key key;
    CU_ASSERT_FATAL(import(store, file, &key));
    CU_ASSERT(count_rows(store, TABLE_chunks) > 1);
    CU_ASSERT_EQUAL(count_sample(store, &key, 1, SAMPLE_OUTPUT_LIMIT), EVENTS);

    CU_ASSERT(store_remove(store, &key, &problem));
    for (enum table table = TABLE_meta + 1; table < TABLE_COUNT; table++)
        CU_ASSERT_EQUAL(count_rows(store, table), 0);
}

TEST(store, a_reader_returns_to_any_event)
{
    enum { EVENTS = 1500, STEP = 97 };
    static struct event_position positions[EVENTS];
    static uint64_t ticks[EVENTS];
    struct store *store = open_store("store");
    struct recording recording = {0};
    struct recording_key key;
    CU_ASSERT_FATAL(sample_record(store, 2, EVENTS, SAMPLE_OUTPUT_LIMIT, &key) &&
                    store_load(store, &key, &recording, &problem));
    struct stored_chunks chunks = store_chunks(store, &recording);
    struct event_reader reader = {.source = &chunks.source};
    for (size_t i = 0; event_reader_next(&reader, &problem) && reader.event; i++) {
        positions[i] = reader.position;
        ticks[i] = reader.event->tick;
    }
    for (int i = EVENTS - 2; i >= 0; i -= STEP) {
        CU_ASSERT(event_reader_seek(&reader, positions[i], &problem) && reader.event->tick == ticks[i]);
        CU_ASSERT(event_reader_next(&reader, &problem) && reader.event->tick == ticks[i + 1]);
    }
}

TEST(store, any_flipped_bit_of_an_export_is_reported)
{
    int file = export_sample(3, 3, 200);
    off_t size = lseek(file, 0, SEEK_END);
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    struct store *store = open_store("store");
    struct recording_key key;
    mdb_env_set_flags(store->environment, MDB_NOSYNC, true);
    for (off_t bit = 0; bit < size * 8; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        CU_ASSERT_FATAL(!import(store, file, &key));
        CU_ASSERT_FATAL(strstr(problem.text, "export is damaged") != NULL);
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    CU_ASSERT_EQUAL(count_rows(store, TABLE_summaries) + count_rows(store, TABLE_blobs), 0);
    CU_ASSERT(import(store, file, &key));
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

/* The disk ends a little later each time, also in the middle of a page, until it is large enough. */
TEST(store, survives_a_disk_that_ends_anywhere)
{
    enum { EVENTS = 12, STEP_BYTES = 3000 };
    int file = export_sample(5, EVENTS, SAMPLE_OUTPUT_LIMIT), failures = 0;
    for (bool all_fit = false; !all_fit; failures += !all_fit) {
        char path[32];
        snprintf(path, sizeof path, "store%d", failures);
        struct recording_key recorded, imported;
        limit_files((rlim_t)failures * STEP_BYTES);
        struct store *store = store_open(path, &problem);
        if (store)
            mdb_env_set_flags(store->environment, MDB_NOSYNC, true);
        bool is_recorded = store && sample_record(store, 4, EVENTS, SAMPLE_OUTPUT_LIMIT, &recorded);
        bool is_imported = store && import(store, file, &imported);
        limit_files(RLIM_INFINITY);
        if (store)
            store_close(store);

        store = open_store(path);
        bool is_listed = store_find(store, "sample4", &recorded, &problem);
        CU_ASSERT_EQUAL(is_listed && count_sample(store, &recorded, 4, SAMPLE_OUTPUT_LIMIT) == EVENTS, is_recorded);
        CU_ASSERT_EQUAL(store_find(store, "sample5", &imported, &problem), is_imported);
        CU_ASSERT(import(store, file, &imported));
        CU_ASSERT_EQUAL(count_sample(store, &imported, 5, SAMPLE_OUTPUT_LIMIT), EVENTS);
        store_close(store);
        all_fit = is_recorded && is_imported;
    }
    CU_ASSERT(failures > 20);
}

TEST(store, an_ambiguous_prefix_is_refused)
{
    struct store *store = open_store("store");
    struct recording_key first, second, found;
    Summary summary;
    CU_ASSERT_FATAL(sample_create(store, 0x1ab, &first, &summary) && sample_create(store, 0x2ab, &second, &summary));
    CU_ASSERT(!store_find(store, "ab0", &found, &problem) && strstr(problem.text, "2 recordings"));
    CU_ASSERT(store_find(store, "ab01", &found, &problem) && memcmp(&found, &first, sizeof found) == 0);
    CU_ASSERT(store_find(store, "last", &found, &problem) && memcmp(&found, &second, sizeof found) == 0);
}

TEST(store, a_newer_format_is_refused)
{
    static const char key[] = {'f', 'o', 'r', 'm', 'a', 't'};
    uint32_t format = STORE_FORMAT + 1;
    struct store *store = open_store("store");
    struct transaction transaction = transaction_write(store, &problem);
    transaction_put(&transaction, TABLE_meta, KEY(key), KEY(format));
    CU_ASSERT(transaction_end(&transaction));
    store_close(store);
    CU_ASSERT(!store_open("store", &problem) && strstr(problem.text, "use a newer reprise"));
}

static const char churned_key[] = {'c', 'h', 'u', 'r', 'n'};

/* Each commit frees the pages of the one before. */
static bool churn(struct store *store, int commits)
{
    static uint8_t value[20000];
    mdb_env_set_flags(store->environment, MDB_NOSYNC, true);
    for (int i = 0; i < commits; i++) {
        memset(value, i, sizeof value);
        struct transaction transaction = transaction_write(store, &problem);
        transaction_put(&transaction, TABLE_meta, KEY(churned_key), KEY(value));
        if (!transaction_end(&transaction))
            return false;
    }
    return true;
}

TEST(store, a_reader_keeps_its_pages_while_others_write)
{
    enum { WRITERS = 2, COMMITS = 300 };
    struct store *store = open_store("store");
    CU_ASSERT_FATAL(churn(store, 1));
    for (int i = 0; i < WRITERS; i++)
        if (store_fork(store, &problem) == 0)
            _exit(!store_reopen(store, &problem) || !churn(store, COMMITS));
    for (int ended = 0, status; ended < WRITERS;) {
        struct span first, second;
        struct transaction transaction = transaction_read(store, &problem);
        CU_ASSERT_FATAL(transaction_get(&transaction, TABLE_meta, KEY(churned_key), &first) == VALUE_INTACT);
        uint8_t filler = first.data[0];
        usleep(2000);
        CU_ASSERT_FATAL(transaction_get(&transaction, TABLE_meta, KEY(churned_key), &second) == VALUE_INTACT);
        CU_ASSERT_FATAL(second.data[0] == filler && transaction_end(&transaction));
        if (waitpid(-1, &status, WNOHANG) > 0) {
            CU_ASSERT_EQUAL(status, 0);
            ended++;
        }
    }
    MDB_envinfo info;
    mdb_env_info(store->environment, &info);
    CU_ASSERT_EQUAL(info.me_last_txnid, 2 + WRITERS * COMMITS);
}

TEST(store, a_reader_that_outstays_its_lease_fails_only_if_writers_went_on)
{
    struct store *reader = open_store("store"), *writer = open_store("store");
    for (int commits = 1; commits <= 2; commits++) {
        struct transaction transaction = transaction_read(reader, &problem);
        transaction.lease_start_millis -= 60000;
        CU_ASSERT(churn(writer, commits));
        CU_ASSERT_EQUAL(transaction_end(&transaction), commits == 1);
    }
    CU_ASSERT(strstr(problem.text, "try again") != NULL);
}
