/* The files of a store: opening, locking and closing them. */
#include "store/database.h"

#include "store/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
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

enum {
    LOCK_FILE_BYTES = 64 << 10, /* LMDB fits a reader into each 64 bytes of it */
    EMPTY_DATA_BYTES = 8 << 10,
};

static const char data_file[] = "data.mdb", lock_file[] = "lock.mdb", presence_file[] = "presence";

#define TABLE_NAME(name) #name,
static const char *const table_names[TABLE_COUNT] = {TABLES(TABLE_NAME)};

static int open_file(const struct store *store, const char *name, int flags)
{
    return openat(store->directory, name, O_RDWR | O_CREAT | O_CLOEXEC | flags, 0600);
}

static uint64_t file_size(const struct store *store, const char *name)
{
    struct stat status;
    return fstatat(store->directory, name, &status, 0) == 0 ? status.st_size : 0;
}

/* Returns 0 or an errno. */
static int allocate_file(const struct store *store, const char *name, size_t size)
{
    if (file_size(store, name) >= size)
        return 0;
    int descriptor = open_file(store, name, 0);
    if (descriptor < 0)
        return errno;
    int code = posix_fallocate(descriptor, 0, size);
    close(descriptor);
    return code;
}

static struct flock byte_lock(uint64_t byte, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte & INT64_MAX, .l_len = 1};
}

bool database_lock(struct store *store, uint64_t byte, short type)
{
    struct flock lock = byte_lock(byte, type);
    return fcntl(store->presence, F_OFD_SETLK, &lock) == 0;
}

bool database_is_locked(struct store *store, uint64_t byte)
{
    struct flock lock = byte_lock(byte, F_WRLCK);
    return fcntl(store->presence, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static int enter_directory(struct store *store)
{
    int code = directory_create(store->path);
    if (code)
        return code;
    struct flock shared = byte_lock(0, F_RDLCK);
    if ((store->directory = open(store->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        (store->presence = open_file(store, presence_file, 0)) < 0 || fcntl(store->presence, F_OFD_SETLKW, &shared) < 0)
        return errno;
    /* LMDB would leave it sparse and map it, which on a full disk ends in SIGBUS. */
    return allocate_file(store, lock_file, LOCK_FILE_BYTES);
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
    code = mdb_env_open(store->environment, store->path, MDB_NOTLS | MDB_NOMETASYNC, 0600);
    /* A first page that was written alone would be refused for ever. */
    if (code == ENOSPC && file_size(store, data_file) < EMPTY_DATA_BYTES)
        close(open_file(store, data_file, O_TRUNC));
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

bool store_reopen(struct store *store, struct problem *problem)
{
    int code = enter_directory(store);
    if (code || (code = open_environment(store)))
        return problem_set(problem, "cannot open the store %s: %s; --store or REPRISE_STORE chooses another",
                           store->path, mdb_strerror(code));
    return open_tables(store, problem);
}

static void detach(struct store *store)
{
    mdb_env_close(store->environment);
    if (store->presence >= 0)
        close(store->presence);
    if (store->directory >= 0)
        close(store->directory);
    *store = (struct store){.path = store->path, .directory = -1, .presence = -1};
}

struct store *store_open(const char *path, struct problem *problem)
{
    if (sodium_init() < 0) {
        problem_set(problem, "cannot initialise libsodium");
        return NULL;
    }
    struct store *store = problem_require_memory(malloc(sizeof *store));
    *store = (struct store){.path = problem_require_memory(strdup(path)), .directory = -1, .presence = -1};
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

bool store_owns_file(const char *path)
{
    char real[PATH_MAX + sizeof presence_file];
    if (!realpath(path, real))
        return false;
    char *name = strrchr(real, '/') + 1;
    bool has_such_a_name = !strcmp(name, data_file) || !strcmp(name, lock_file) || !strcmp(name, presence_file);
    memcpy(name, presence_file, sizeof presence_file);
    return has_such_a_name && access(real, F_OK) == 0;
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
