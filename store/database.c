/* The files of a store: opening and closing them. */
#include "store/database.h"

#include "base/directory.h"
#include "store/locks.h"
#include "store/network.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAP_BYTES (1UL << 40)
#define LMDB_MAGIC 0xBEEFC0DE

enum { EMPTY_DATA_BYTES = 8 << 10, LMDB_MAGIC_OFFSET = 16 };

static const char data_file[] = "data.mdb", lock_file[] = "lock.mdb", presence_file[] = "presence", key_file[] = "key";

#define TABLE_NAME(name) #name,
static const char *const table_names[TABLE_COUNT] = {TABLES(TABLE_NAME)};

static int open_file(const struct store *store, const char *name, int flags)
{
    int created = openat(store->directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (created < 0)
        return errno == EEXIST ? openat(store->directory, name, O_RDWR | O_CLOEXEC | flags) : -1;
    store_share(store, created);
    return created;
}

static uint64_t file_size(const struct store *store, const char *name)
{
    struct stat status;
    return fstatat(store->directory, name, &status, 0) == 0 ? status.st_size : 0;
}

static bool denies_writing(int code)
{
    return code == EACCES || code == EPERM || code == EROFS;
}

/* Returns 0 or an errno, as do those that follow. */
static int enter_to_write(struct store *store)
{
    if (faccessat(store->directory, data_file, W_OK, AT_EACCESS) < 0 && denies_writing(errno))
        return errno;
    if ((store->presence = open_file(store, presence_file, 0)) < 0 ||
        (store->lmdb_locks = open_file(store, lock_file, 0)) < 0)
        return errno;
    int code = locks_enter(store);
    return code ? code : locks_choose_kind(store);
}

/* Others may be able to write to it, so it is locked if it can be. */
static int enter_to_read(struct store *store)
{
    if (store->presence < 0)
        store->presence = openat(store->directory, presence_file, O_RDONLY | O_CLOEXEC);
    locks_enter(store);
    return 0;
}

static int enter_directory(struct store *store)
{
    int code = store->why_read_only ? 0 : directory_create(store->path);
    if (code)
        return code;
    if ((store->directory = open(store->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return errno;
    if (!store->why_read_only && denies_writing(code = enter_to_write(store)) && store_exists(store->path))
        store->why_read_only = "it is read-only";
    return store->why_read_only ? enter_to_read(store) : code;
}

/* LMDB would print a line of its own and abort. */
static void abort_quietly(MDB_env *environment, const char *message)
{
    (void)environment;
    (void)message;
    abort();
}

/* Under `ulimit -v`, most of the address space is left for other uses. LMDB maps at least what the file holds. */
static size_t map_bytes(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? MIN(MAP_BYTES, limit.rlim_cur / 4 & PAGE_MASK) : MAP_BYTES;
}

static int open_environment(struct store *store)
{
    int code = mdb_env_create(&store->environment), descriptor;
    if (code || (code = mdb_env_set_maxdbs(store->environment, TABLE_COUNT)) ||
        (code = mdb_env_set_mapsize(store->environment, map_bytes())) ||
        (code = mdb_env_set_assert(store->environment, abort_quietly)))
        return code;
    /* Without the second sync a power cut can undo the last commit, but not damage the store. */
    unsigned flags = MDB_NOTLS | MDB_NOMETASYNC | (store->uses_lmdb_locks ? 0 : MDB_NOLOCK) |
                     (store->why_read_only ? MDB_RDONLY : 0);
    bool may_create = !store->why_read_only && file_size(store, data_file) < EMPTY_DATA_BYTES;
    if (may_create && (code = locks_take_writer(store)))
        return code;
    code = mdb_env_open(store->environment, store->path, flags, 0600);
    /* A first page that was written alone would be refused for ever. */
    if (may_create && code == ENOSPC && file_size(store, data_file) < EMPTY_DATA_BYTES)
        close(open_file(store, data_file, O_TRUNC));
    if (may_create)
        locks_drop_writer(store);
    if (code || (code = mdb_env_get_fd(store->environment, &descriptor)))
        return code;
    return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? 0 : errno;
}

static void open_table(struct transaction *transaction, enum table table)
{
    struct store *store = transaction->store;
    unsigned flags = transaction->writing ? MDB_CREATE : 0;
    int code =
        transaction->failed ? 0 : mdb_dbi_open(transaction->handle, table_names[table], flags, &store->tables[table]);
    if (code)
        transaction_fail(transaction, "cannot open the table \"%s\" of the store %s: %s", table_names[table],
                         store->path, mdb_strerror(code));
}

static void agree_on_format(struct transaction *transaction)
{
    static const char key[] = {'f', 'o', 'r', 'm', 'a', 't'};
    uint32_t format = STORE_FORMAT;
    struct span value;
    enum lookup lookup = transaction_get(transaction, TABLE_meta, KEY(key), &value);
    if (lookup == VALUE_MISSING && transaction->writing)
        transaction_put(transaction, TABLE_meta, KEY(key), KEY(format));
    else if (lookup != VALUE_INTACT || value.length != sizeof format)
        transaction_fail(transaction, "the store %s is damaged: its format cannot be read", transaction->store->path);
    else
        memcpy(&format, value.data, sizeof format);
    if (format != STORE_FORMAT)
        transaction_fail(transaction,
                         "the store %s has format %u, and this release reads format %d; use a newer reprise",
                         transaction->store->path, format, STORE_FORMAT);
}

static bool open_tables(struct store *store, struct problem *problem)
{
    MDB_envinfo info;
    mdb_env_info(store->environment, &info);
    bool is_new = info.me_last_txnid == 0;
    struct transaction transaction = is_new ? transaction_write(store, problem) : transaction_read(store, problem);
    open_table(&transaction, TABLE_meta);
    agree_on_format(&transaction);
    for (enum table table = TABLE_meta + 1; table < TABLE_COUNT; table++)
        open_table(&transaction, table);
    return transaction_end(&transaction);
}

static bool refuse_opening(const struct store *store, const char *reason, struct problem *problem)
{
    return problem_set(problem, "cannot open the store %s: %s; --store or REPRISE_STORE chooses another", store->path,
                       reason);
}

static bool open_data(struct store *store, struct problem *problem)
{
    int code = open_environment(store);
    return code ? refuse_opening(store, mdb_strerror(code), problem) : open_tables(store, problem);
}

static void close_data(struct store *store)
{
    mdb_env_close(store->environment);
    store->environment = NULL;
    store->read_bytes = 0;
    store->has_written = false;
    store->tables[TABLE_meta] = 0;
}

void database_renew(struct store *store)
{
    struct problem ignored; /* the next transaction fails */
    close_data(store);
    if (!open_data(store, &ignored))
        close_data(store);
}

static struct store detached(char *path)
{
    return (struct store){.path = path, .directory = -1, .presence = -1, .lmdb_locks = -1};
}

static void close_descriptors(const struct store *store)
{
    const int descriptors[] = {store->lmdb_locks, store->presence, store->directory};
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

static void detach(struct store *store)
{
    close_data(store);
    close_descriptors(store);
    *store = detached(store->path);
}

bool store_reopen(struct store *store, struct problem *problem)
{
    if (network_forbids_writing(store->path)) {
        store->why_read_only = "it is on a network file system, where writers on two hosts would damage it";
        if (!store_exists(store->path))
            return refuse_opening(store, store->why_read_only, problem);
    }
    int code = enter_directory(store);
    if (code ? refuse_opening(store, strerror(code), problem) : open_data(store, problem))
        return true;
    detach(store);
    return false;
}

bool store_check_writable(const struct store *store, struct problem *problem)
{
    return !store->why_read_only ||
           problem_set(problem, "cannot write to the store %s: %s; --store or REPRISE_STORE chooses another",
                       store->path, store->why_read_only);
}

struct handover {
    struct store *store;
    void *(*body)(void *argument);
    void *argument;
    struct problem *problem;
    bool has_own_descriptors, is_open;
    sem_t done;
};

/* False before Linux 5.9. Copies of the other descriptors would keep the program's pipes open. */
static bool keep_only_descriptors_of(const struct store *store)
{
    int highest = MAX(MAX(store->directory, store->presence), MAX(store->lmdb_locks, STDERR_FILENO));
    if (close_range(highest + 1, UINT_MAX, CLOSE_RANGE_UNSHARE) < 0)
        return false;
    for (int each = 0; each < highest; each++)
        if (each != store->directory && each != store->presence && each != store->lmdb_locks && each != STDERR_FILENO)
            close(each);
    return true;
}

static void *take_over(void *argument)
{
    struct handover *shared = argument;
    shared->has_own_descriptors = keep_only_descriptors_of(shared->store);
    shared->is_open = open_data(shared->store, shared->problem);
    struct handover handover = *shared;
    if (!handover.is_open)
        detach(handover.store);
    sem_post(&shared->done);
    if (handover.is_open) {
        handover.body(handover.argument);
        detach(handover.store);
    }
    return NULL;
}

bool database_start_thread(struct store *store, pthread_t *thread, void *(*body)(void *argument), void *argument,
                           struct problem *problem)
{
    close_data(store);
    const struct store before = *store;
    struct handover handover = {.store = store, .body = body, .argument = argument, .problem = problem};
    sem_init(&handover.done, 0, 0);
    int code = pthread_create(thread, NULL, take_over, &handover);
    if (code) {
        open_data(store, problem);
        return problem_set(problem, "cannot start the thread that writes to the store: %s", strerror(code));
    }
    TEMP_FAILURE_RETRY(sem_wait(&handover.done));
    if (handover.has_own_descriptors)
        close_descriptors(&before);
    if (!handover.is_open)
        database_join_thread(store, *thread);
    return handover.is_open;
}

void database_join_thread(struct store *store, pthread_t thread)
{
    pthread_join(thread, NULL);
    struct problem ignored; /* the next transaction fails */
    if (store_exists(store->path))
        store_reopen(store, &ignored);
}

struct store *store_open(const char *path, struct problem *problem)
{
    if (sodium_init() < 0) {
        problem_set(problem, "cannot initialise libsodium");
        return NULL;
    }
    struct store *store = problem_require_memory(malloc(sizeof *store));
    *store = detached(problem_require_memory(strdup(path)));
    if (store_reopen(store, problem))
        return store;
    store_close(store);
    return NULL;
}

bool store_exists(const char *path)
{
    char file[PATH_MAX];
    return snprintf(file, sizeof file, "%s/%s", path, data_file) < PATH_MAX && access(file, F_OK) == 0;
}

bool store_stat_data(const struct store *store, struct stat *status)
{
    return fstatat(store->directory, data_file, status, 0) == 0;
}

void store_share(const struct store *store, int descriptor)
{
    struct stat data, status;
    if (!store_stat_data(store, &data) || fstat(descriptor, &status) < 0)
        return;
    /* Only root can give a file away, and only a group's members can give it to the group. */
    bool has_group = fchown(descriptor, data.st_uid, data.st_gid) == 0 || fchown(descriptor, -1, data.st_gid) == 0;
    mode_t writers =
        S_IRWXU | (has_group && data.st_mode & S_IWGRP ? S_IRWXG : 0) | (data.st_mode & S_IWOTH ? S_IRWXO : 0);
    fchmod(descriptor, S_ISDIR(status.st_mode) ? writers : writers & DEFFILEMODE);
}

/* The data file alone is a whole store, so it is known by its content. */
static bool is_lmdb_file(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return errno == EACCES;
    uint32_t magic;
    bool matches = pread(file, &magic, sizeof magic, LMDB_MAGIC_OFFSET) == sizeof magic && magic == LMDB_MAGIC;
    close(file);
    return matches;
}

bool store_owns_file(const char *path)
{
    char real[PATH_MAX + sizeof presence_file];
    if (!realpath(path, real))
        return false;
    char *name = strrchr(real, '/') + 1;
    if (strcmp(name, data_file) != 0 && strcmp(name, lock_file) != 0 && strcmp(name, presence_file) != 0 &&
        strcmp(name, key_file) != 0)
        return false;
    memcpy(name, presence_file, sizeof presence_file);
    if (access(real, F_OK) == 0)
        return true;
    memcpy(name, data_file, sizeof data_file);
    return is_lmdb_file(real);
}

void store_close(struct store *store)
{
    detach(store);
    free(store->path);
    free(store);
}

pid_t store_fork(struct store *store, struct problem *problem)
{
    detach(store);
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        problem_set(problem, "cannot start a process: %s", strerror(errno));
    if (child <= 0 || store_reopen(store, problem))
        return child;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return -1;
}
