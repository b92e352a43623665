/* Deleted rows leave the store's file, and nothing else does. */
#include "store/disk.h"
#include "store/wiping.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 400, LONGEST_VALUE = 10000, TRACE_BYTES = 24, DOOMED = 'd', KEPT = 'k' };

static struct problem problem;

/* Each has its letter as the start of its key, and as every byte of its value. */
static void put_rows(struct store *store, enum table table, uint8_t letter, unsigned seed, size_t count)
{
    uint8_t value[LONGEST_VALUE];
    memset(value, letter, sizeof value);
    struct transaction transaction = transaction_write(store, &problem);
    for (size_t i = 0; i < count; i++) {
        uint8_t key[] = {letter, rand_r(&seed), rand_r(&seed), rand_r(&seed), rand_r(&seed)};
        size_t length = rand_r(&seed) % (i % 4 ? 300 : LONGEST_VALUE);
        transaction_put(&transaction, table, KEY(key), (struct span){value, length});
    }
    CU_ASSERT_FATAL(transaction_end(&transaction));
}

static size_t count_intact(struct transaction *transaction)
{
    size_t count = 0;
    struct span value;
    for (struct scan scan = scan_begin(transaction, TABLE_blobs, (struct span){0}); scan_next(&scan);)
        count += scan_value(&scan, &value) == VALUE_INTACT;
    return count;
}

static bool delete_doomed(struct transaction *transaction, size_t rows, const void *subject)
{
    (void)rows, (void)subject;
    uint8_t letter = DOOMED;
    for (struct scan scan = scan_begin(transaction, TABLE_blobs, KEY(letter)); scan_next(&scan);)
        scan_delete(&scan);
    return true;
}

static bool delete_and_wipe(struct store *store)
{
    return disk_delete(store, delete_doomed, NULL, &problem) && wipe_unused(store, &(struct wiped){0}, &problem);
}

static bool has_trace(void)
{
    uint8_t trace[TRACE_BYTES];
    memset(trace, DOOMED, sizeof trace);
    struct stat status = {0};
    int file = open("store/data.mdb", O_RDONLY);
    CU_ASSERT_FATAL(fstat(file, &status) == 0);
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, file, 0);
    bool found = memmem(bytes, status.st_size, trace, sizeof trace) != NULL;
    munmap(bytes, status.st_size);
    close(file);
    return found;
}

/* Returns a process that does that when `go` becomes readable. */
static pid_t start_deleter(struct store *store, int go)
{
    pid_t child = store_fork(store, &problem);
    if (child == 0)
        _exit(!(read(go, &(char){0}, 1) == 1 && store_reopen(store, &problem) && delete_and_wipe(store)));
    return child;
}

static bool succeeds(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

TEST(wiping, no_trace_stays_and_the_other_rows_do)
{
    struct store *store = store_open("store", &problem);
    for (unsigned round = 1; round <= 10; round++) {
        put_rows(store, TABLE_blobs, DOOMED, round, ROWS);
        put_rows(store, TABLE_blobs, KEPT, round, ROWS);
        CU_ASSERT(has_trace());
        CU_ASSERT(delete_and_wipe(store));
        CU_ASSERT(!has_trace());
        struct transaction transaction = transaction_read(store, &problem);
        CU_ASSERT_EQUAL(count_intact(&transaction), (size_t)round * ROWS);
        CU_ASSERT(transaction_end(&transaction));
    }
    store_close(store);
}

TEST(wiping, another_writer_does_not_bring_them_back)
{
    int go[2];
    CU_ASSERT_FATAL(pipe(go) == 0);
    struct store *store = store_open("store", &problem);
    pid_t deleter = start_deleter(store, go[0]);
    put_rows(store, TABLE_blobs, DOOMED, 1, ROWS);
    CU_ASSERT(write(go[1], "x", 1) == 1 && succeeds(deleter));
    put_rows(store, TABLE_results, KEPT, 1, ROWS / 10);
    CU_ASSERT(!has_trace());
    store_close(store);
}

TEST(wiping, a_reader_keeps_what_it_began_with)
{
    int go[2];
    CU_ASSERT_FATAL(pipe(go) == 0);
    struct store *store = store_open("store", &problem);
    put_rows(store, TABLE_blobs, DOOMED, 1, ROWS);
    pid_t deleter = start_deleter(store, go[0]);
    struct transaction transaction = transaction_read(store, &problem);
    CU_ASSERT(write(go[1], "x", 1) == 1);
    usleep(300 * 1000);
    CU_ASSERT_EQUAL(count_intact(&transaction), ROWS);
    CU_ASSERT(transaction_end(&transaction) && succeeds(deleter) && !has_trace());
    store_close(store);
}
