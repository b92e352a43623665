/* The cache of replays: one directory, with a file RECORDING-BUILD-KIND-KEY for each item. */
#include "replay/snapshots/cache.h"

#include "base/buffer_items.h"
#include "base/packed_file.h"
#include "replay/snapshots/snapshot.h"
#include "store/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum action { FIND_LATEST, OPEN, BEGIN, KEEP, DROP };

enum { SMALL_ITEM_LIMIT = 64 << 20 };

static const char *const kind_names[CACHE_KINDS] = {"checkpoint", "landmark", "result", "reads"};
static const struct packed_format small_item_format = {"reprise cache\n", "an item of the cache", 1, 1};

static struct {
    int exchange;
    bool (*ask)(struct cache_request request, struct cache_answer *answer);
} parent;

void cache_connect(int exchange, bool (*ask)(struct cache_request request, struct cache_answer *answer))
{
    parent.exchange = exchange;
    parent.ask = ask;
}

static bool ask_parent(enum action action, enum cache_kind kind, uint64_t *key)
{
    struct cache_answer answer;
    if (!parent.ask || !parent.ask((struct cache_request){action, kind, *key}, &answer) || !answer.done)
        return false;
    *key = answer.key;
    return true;
}

bool cache_find_latest(enum cache_kind kind, uint64_t *key)
{
    return ask_parent(FIND_LATEST, kind, key);
}

int cache_open(enum cache_kind kind, uint64_t key)
{
    return ask_parent(OPEN, kind, &key) ? parent.exchange : -1;
}

int cache_begin(enum cache_kind kind)
{
    return ask_parent(BEGIN, kind, &(uint64_t){0}) ? parent.exchange : -1;
}

void cache_keep(enum cache_kind kind, uint64_t key)
{
    ask_parent(KEEP, kind, &key);
}

void cache_drop(enum cache_kind kind, uint64_t key)
{
    ask_parent(DROP, kind, &key);
}

bool cache_load(enum cache_kind kind, uint64_t key, struct buffer *content)
{
    int descriptor = cache_open(kind, key);
    if (descriptor < 0)
        return false;
    struct problem ignored;
    struct packed_reader *file = packed_reader_open(descriptor, "the cache", &small_item_format);
    packed_read(file, content, SMALL_ITEM_LIMIT);
    return packed_reader_close(file, &ignored);
}

void cache_store(enum cache_kind kind, uint64_t key, struct span content)
{
    int descriptor = content.length <= SMALL_ITEM_LIMIT ? cache_begin(kind) : -1;
    if (descriptor < 0)
        return;
    struct problem ignored;
    struct packed_writer *file = packed_writer_open(descriptor, "the cache", &small_item_format);
    packed_write(file, content.data, content.length);
    if (packed_writer_close(file, &ignored))
        cache_keep(kind, key);
}

struct item {
    char name[NAME_MAX + 1];
    uint64_t bytes;
    struct timespec used;
};

/* A store may have been put into a folder that had a `cache` of its own. */
static bool is_item_name(const char *name)
{
    int length = 0;
    sscanf(name, "%*16[0-9a-f]-%*16[0-9a-f]-%n", &length);
    return length == sizeof "0123456789abcdef-0123456789abcdef-" - 1;
}

/* Appends a struct item for each one whose name starts so. */
static void list_items(int directory, const char *prefix, struct buffer *items)
{
    int copy = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = copy < 0 ? NULL : fdopendir(copy);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 || !is_item_name(entry->d_name) ||
            fstatat(directory, entry->d_name, &status, 0) < 0 || !S_ISREG(status.st_mode))
            continue;
        struct item item = {.bytes = status.st_size, .used = status.st_mtim};
        snprintf(item.name, sizeof item.name, "%s", entry->d_name);
        buffer_append(items, &item, sizeof item);
    }
    closedir(listing);
}

static int most_recent_first(const void *a, const void *b)
{
    const struct timespec *first = &((const struct item *)a)->used, *second = &((const struct item *)b)->used;
    if (first->tv_sec != second->tv_sec)
        return first->tv_sec > second->tv_sec ? -1 : 1;
    return (first->tv_nsec < second->tv_nsec) - (first->tv_nsec > second->tv_nsec);
}

static void keep_within_limit(const struct cache *cache)
{
    LOCAL_BUFFER(items);
    list_items(cache->directory, "", &items);
    uint64_t total = 0;
    BUFFER_SORT(&items, struct item, most_recent_first);
    BUFFER_EACH (struct item, item, &items)
        if ((total += item->bytes) > cache->limit_bytes)
            unlinkat(cache->directory, item->name, 0);
}

static bool find_latest(const struct cache *cache, const char *stem, uint64_t *key)
{
    LOCAL_BUFFER(items);
    list_items(cache->directory, stem, &items);
    uint64_t most = *key;
    bool found = false;
    BUFFER_EACH (struct item, item, &items) {
        char *end;
        uint64_t number = strtoull(item->name + strlen(stem), &end, 10);
        if (!*end && number <= most && (!found || number > *key)) {
            *key = number;
            found = true;
        }
    }
    return found;
}

static bool copy_file(int from, int to)
{
    off_t offset = 0;
    ssize_t count;
    while ((count = sendfile(to, from, &offset, 1 << 30)) > 0)
        ;
    return count == 0;
}

/* The child shares the position in the file. */
static bool empty_exchange(const struct cache *cache)
{
    return ftruncate(cache->exchange, 0) == 0 && lseek(cache->exchange, 0, SEEK_SET) == 0;
}

static bool copy_out(const struct cache *cache, const char *name)
{
    int file = openat(cache->directory, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    futimens(file, NULL);
    bool done = empty_exchange(cache) && copy_file(file, cache->exchange) && lseek(cache->exchange, 0, SEEK_SET) == 0;
    close(file);
    return done;
}

static bool copy_in(const struct cache *cache, const char *name)
{
    struct stat item;
    if (fstat(cache->exchange, &item) < 0 || !disk_has_room(cache->directory, item.st_size))
        return false;
    char temporary[2 * NAME_MAX];
    snprintf(temporary, sizeof temporary, "%s.%08" PRIx32, name, randombytes_random());
    int file = openat(cache->directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    store_share(cache->store, file);
    bool done = copy_file(cache->exchange, file) && renameat(cache->directory, temporary, cache->directory, name) == 0;
    close(file);
    if (!done)
        unlinkat(cache->directory, temporary, 0);
    /* A removal empties the cache last, so either it finds this item, or this finds the recording gone. */
    if (!store_has(cache->store, &cache->key))
        unlinkat(cache->directory, name, 0);
    keep_within_limit(cache);
    return empty_exchange(cache) && done;
}

struct cache_answer cache_serve(const struct cache *cache, struct cache_request request)
{
    struct cache_answer answer = {false, request.key};
    if (request.kind >= CACHE_KINDS || (cache->has_other_heap && request.kind != CACHE_LAST_READS))
        return answer;
    char stem[128], name[NAME_MAX];
    snprintf(stem, sizeof stem, "%s-%s%.0" PRIx64 "-", cache->prefix, kind_names[request.kind], cache->variant);
    snprintf(name, sizeof name, "%s%" PRIu64, stem, request.key);
    if (request.action == FIND_LATEST)
        answer.done = find_latest(cache, stem, &answer.key);
    else if (request.action == OPEN)
        answer.done = copy_out(cache, name);
    else if (request.action == BEGIN)
        answer.done = empty_exchange(cache);
    else if (request.action == KEEP)
        answer.done = copy_in(cache, name);
    else if (request.action == DROP)
        answer.done = unlinkat(cache->directory, name, 0) == 0;
    return answer;
}

bool cache_create(struct cache *cache, const char *directory, struct store *store, const struct recording_key *key,
                  uint64_t limit_bytes)
{
    bool is_new = mkdir(directory, 0700) == 0;
    *cache =
        (struct cache){.store = store,
                       .key = *key,
                       .directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC | (is_new ? O_NOFOLLOW : 0)),
                       .exchange = memfd_create("exchange", MFD_CLOEXEC),
                       .limit_bytes = limit_bytes};
    snprintf(cache->prefix, sizeof cache->prefix, "%s-%016" PRIx64, recording_id_text(key).text, snapshot_build());
    if (is_new && cache->directory >= 0)
        store_share(store, cache->directory);
    if (cache->directory >= 0 && cache->exchange >= 0)
        return true;
    cache_close(cache);
    return false;
}

void cache_close(struct cache *cache)
{
    if (cache->directory >= 0)
        close(cache->directory);
    if (cache->exchange >= 0)
        close(cache->exchange);
}

int cache_remove(const char *directory, const struct recording_key *key)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), code = 0;
    if (descriptor < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : errno;
    LOCAL_BUFFER(items);
    list_items(descriptor, key ? recording_id_text(key).text : "", &items);
    BUFFER_EACH (struct item, item, &items)
        if (unlinkat(descriptor, item->name, 0) < 0 && errno != ENOENT)
            code = errno;
    close(descriptor);
    return code;
}
