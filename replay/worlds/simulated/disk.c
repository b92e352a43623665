/* Contents change by a file's number, and names by path, so each can be lost without the other.
 *
 * A power cut keeps the changes of one directory's names in order, as file systems do. A file's writes may survive in
 * any combination, and a write in part. */
#include "replay/worlds/simulated/disk.h"

#include "base/key_map.h"
#include "replay/worlds/simulated/parts.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum change_kind { NEW_NODE, HOSTS_NODE, MOVE, WRITE, RESIZE };

/* What becomes of a file's changes that were not synced. */
enum fate { ALL_LOST = 1, ALL_KEPT, END_LOST, SOME_LOST, FATE_COUNT = SOME_LOST };

/* Two runs of bytes follow: the data of a write; or paths with their zero bytes, of which a move may lack either. */
struct change {
    enum change_kind kind;
    uint32_t node;
    int64_t number; /* a mode, a position or a size */
    struct world_file_time time;
    uint32_t lengths[2];
    uint64_t is_durable;
};

static struct {
    struct simulated_queue log;
    VECTOR(struct simulated_node *) nodes; /* by number, less one */
    VECTOR(size_t) unsynced;               /* places in the log */
    bool is_mounting;
} disk MACHINE_STATE;

static bool is_logging(void)
{
    return simulated_options.disk && !disk.is_mounting;
}

static size_t size_of(const struct change *change)
{
    return align_up(sizeof *change + change->lengths[0] + change->lengths[1], _Alignof(struct change));
}

static const char *part_of(const struct change *change, int which)
{
    return change->lengths[which] ? (const char *)(change + 1) + (which ? change->lengths[0] : 0) : NULL;
}

static struct change *change_at(size_t place)
{
    return (struct change *)(disk.log.bytes + place);
}

static struct world_bytes path_bytes(const char *path)
{
    return (struct world_bytes){path, path ? strlen(path) + 1 : 0};
}

static void append(enum change_kind kind, const struct simulated_node *node, int64_t number, struct world_bytes first,
                   struct world_bytes second)
{
    struct change change = {
        kind,       node->number, number, simulated_file_time(), {(uint32_t)first.length, (uint32_t)second.length},
        kind < MOVE};
    size_t place = disk.log.end;
    if (!change.is_durable)
        vector_push(&disk.unsynced, place);
    simulated_queue_add(&disk.log, &change, sizeof change);
    simulated_queue_add(&disk.log, first.data, first.length);
    simulated_queue_add(&disk.log, second.data, second.length);
    simulated_queue_add(&disk.log, &(uint64_t){0}, place + size_of(&change) - disk.log.end);
}

/* One that is removed keeps its name. */
static void rename_node(struct simulated_node *node, const char *path)
{
    if (!path)
        return;
    meta_free((char *)node->name);
    node->name = meta_copy(path, strlen(path));
}

static void number_node(struct simulated_node *node, const char *path)
{
    vector_push(&disk.nodes, node);
    node->number = disk.nodes.count;
    rename_node(node, path);
}

void simulated_disk_adopt(struct simulated_node *node, const char *path, bool is_new)
{
    if (!is_logging() || node->number)
        return;
    number_node(node, path);
    append(is_new ? NEW_NODE : HOSTS_NODE, node, node->status.mode, path_bytes(path), path_bytes(NULL));
}

void simulated_disk_note_move(struct simulated_node *node, const char *from, const char *to)
{
    if (!is_logging())
        return;
    append(MOVE, node, 0, path_bytes(from), path_bytes(to));
    rename_node(node, to);
    simulated_options.disk->acted(!from ? DISK_CREATED : to ? DISK_RENAMED : DISK_REMOVED, node->name);
}

void simulated_disk_note_write(struct simulated_node *node, int64_t position, struct world_bytes bytes)
{
    if (!is_logging() || !node->number)
        return;
    append(WRITE, node, position, bytes, path_bytes(NULL));
    simulated_options.disk->acted(DISK_WRITTEN, node->name);
}

void simulated_disk_note_resize(struct simulated_node *node, int64_t size)
{
    if (!is_logging() || !node->number)
        return;
    append(RESIZE, node, size, path_bytes(NULL), path_bytes(NULL));
    simulated_options.disk->acted(size ? DISK_RESIZED : DISK_EMPTIED, node->name);
}

int64_t simulated_disk_refusal(bool grows)
{
    return simulated_options.disk ? -simulated_options.disk->refuses(grows) : 0;
}

static size_t parent_length(const char *path)
{
    return (size_t)(strrchr(path, '/') - path);
}

static bool is_in(const char *directory, const char *path)
{
    size_t length = directory[1] ? strlen(directory) : 0;
    return path && parent_length(path) == length && strncmp(path, directory, length) == 0;
}

static bool is_synced_by(const struct change *change, const struct simulated_node *node, const char *directory)
{
    if (change->kind != MOVE)
        return change->node == node->number;
    return simulated_options.disk->syncs_names ||
           (directory && (is_in(directory, part_of(change, 0)) || is_in(directory, part_of(change, 1))));
}

int64_t simulated_disk_sync(const struct simulated_node *node, const char *path)
{
    int64_t failure = simulated_disk_refusal(false);
    if (failure || !is_logging())
        return failure;
    uint32_t left = 0;
    for (uint32_t i = 0; i < disk.unsynced.count; i++) {
        struct change *change = change_at(disk.unsynced.items[i]);
        change->is_durable = is_synced_by(change, node, S_ISDIR(node->status.mode) ? path : NULL);
        if (!change->is_durable)
            disk.unsynced.items[left++] = disk.unsynced.items[i];
    }
    disk.unsynced.count = left;
    simulated_options.disk->acted(DISK_SYNCED, node->name ?: path ?: "");
    return 0;
}

void simulated_disk_sync_all(void)
{
    while (disk.unsynced.count)
        change_at(disk.unsynced.items[--disk.unsynced.count])->is_durable = true;
}

static void replay(const struct change *change)
{
    if (change->kind < MOVE) {
        struct simulated_node *node = change->kind == HOSTS_NODE ? simulated_node_at(part_of(change, 0)) : NULL;
        number_node(node ?: simulated_node_new(change->number), part_of(change, 0));
        return;
    }
    struct simulated_node *node = disk.nodes.items[change->node - 1];
    if (change->kind == MOVE) {
        simulated_node_move(node, part_of(change, 0), part_of(change, 1));
        rename_node(node, part_of(change, 1));
    } else if (change->kind == WRITE) {
        simulated_node_write(node, change->number, (struct world_bytes){change + 1, change->lengths[0]});
    } else {
        simulated_node_resize(node, change->number);
    }
    if (change->kind != MOVE || !change->lengths[0])
        node->status.modified = node->status.changed = change->time;
}

void simulated_disk_mount(struct span log)
{
    simulated_queue_add(&disk.log, log.data, log.length);
    disk.is_mounting = true;
    for (size_t place = 0; place < disk.log.end; place += size_of(change_at(place))) {
        replay(change_at(place));
        if (!change_at(place)->is_durable)
            vector_push(&disk.unsynced, place);
    }
    disk.is_mounting = false;
}

void simulated_disk_save(struct buffer *log)
{
    buffer_append(log, disk.log.bytes, disk.log.end);
}

/* How much of a change survives: all its bytes, some of a write's, or -1 for nothing. `fates` are by file and by
 * directory. */
static int64_t survivor(const struct change *change, uint64_t seed, size_t place, struct key_map *fates)
{
    const char *path = change->kind == MOVE ? part_of(change, 1) ?: part_of(change, 0) : NULL;
    uint64_t key = path ? XXH3_64bits(path, parent_length(path)) : change->node, *fate = key_map_at(fates, key);
    uint64_t luck = XXH3_64bits_withSeed(&place, sizeof place, seed);
    if (!*fate)
        *fate = seed ? 1 + XXH3_64bits_withSeed(&key, sizeof key, ~seed) % (path ? END_LOST : FATE_COUNT) : ALL_LOST;
    if (*fate == ALL_LOST)
        return -1;
    if (*fate == ALL_KEPT || luck % 2)
        return change->lengths[0];
    if (*fate == END_LOST)
        *fate = ALL_LOST;
    return change->kind == WRITE && luck / 2 % 2 ? (int64_t)(luck / 4 % change->lengths[0]) : -1;
}

void simulated_disk_cut_power(struct buffer *log, uint64_t seed, void (*lost)(const char *path, size_t bytes))
{
    struct key_map fates = {0};
    for (size_t place = 0; place < disk.log.end; place += size_of(change_at(place))) {
        struct change change = *change_at(place);
        int64_t kept = change.is_durable ? change.lengths[0] : survivor(change_at(place), seed, place, &fates);
        if (kept < change.lengths[0])
            lost(disk.nodes.items[change.node - 1]->name,
                 change.kind == WRITE ? change.lengths[0] - (size_t)(kept > 0 ? kept : 0) : 0);
        if (kept < 0)
            continue;
        change.lengths[0] = (uint32_t)kept;
        change.is_durable = true;
        buffer_append(log, &change, sizeof change);
        buffer_append(log, change_at(place) + 1, size_of(&change) - sizeof change);
    }
    key_map_free(&fates);
}
