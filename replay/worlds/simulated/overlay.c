/* The simulated file system: the names that the program has used, over those of the host.
 *
 * A path is absolute, and its directories are no symbolic links. An entry without a node hides what the host has. */
#include "replay/worlds/simulated/parts.h"
#include "vm/arena/text.h"
#include "vm/classfile/symbol_map.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { LARGEST_FILE_BYTES = 128 << 20, PERMISSIONS = 07777, CREATION_MASK = 022, OVERLAY_DEVICE = 0x5151 };
enum { MOST_LINKS = 40 };

struct entry {
    const struct symbol *path;
    struct simulated_node *node;
};

struct path {
    char text[PATH_MAX];
};

static struct {
    struct symbol_map by_path;
    VECTOR(struct entry *) entries;
    int64_t last_inode;
} overlay MACHINE_STATE;

static struct entry *entry_at(const char *path)
{
    return symbol_map_get(&overlay.by_path, symbol_of(path));
}

static void count_name(struct simulated_node *node, int change)
{
    if (node && S_ISREG(node->status.mode))
        node->status.links += change;
}

static void set_entry(const char *path, struct simulated_node *node)
{
    struct entry *entry = entry_at(path);
    if (!entry) {
        entry = meta_copy(&(struct entry){.path = symbol_of(path)}, sizeof *entry);
        symbol_map_put(&overlay.by_path, entry->path, entry);
        vector_push(&overlay.entries, entry);
    }
    count_name(entry->node, -1);
    count_name(entry->node = node, 1);
}

static struct world_call host_call(enum world_operation operation, const char *path, int64_t argument)
{
    struct world_call call = {
        .operation = operation, .arguments = {WORLD_CURRENT_DIRECTORY, argument}, .inputs = {{path, strlen(path)}}};
    call.result = simulated_ask_host(&call);
    return call;
}

static struct path parent_of(const char *path)
{
    struct path parent;
    snprintf(parent.text, sizeof parent.text, "%.*s", (int)MAX(strrchr(path, '/') - path, 1), path);
    return parent;
}

/* What follows the directory in a path below it; otherwise NULL. */
static const char *below(const char *directory, const char *path)
{
    size_t length = directory[1] ? strlen(directory) : 0;
    return strncmp(path, directory, length) == 0 && path[length] == '/' && path[length + 1] ? path + length + 1 : NULL;
}

/* Whether the host may have something at a path that has no entry. */
static bool shows_host(const char *path)
{
    const struct entry *parent = entry_at(parent_of(path).text);
    return !parent || (parent->node && !parent->node->made);
}

/* Replaces a path with what the host says that it leads to, if it is the host's. */
static void follow_links(struct path *path)
{
    if (entry_at(path->text) || !shows_host(path->text))
        return;
    struct world_call real = host_call(WORLD_real_path, path->text, 0);
    if (real.result == 0)
        snprintf(path->text, sizeof path->text, "%.*s", (int)real.output.length, (const char *)real.output.data);
}

static int64_t status_at(const char *path, struct world_file_status *status)
{
    const struct entry *entry = entry_at(path);
    if (entry && entry->node) {
        *status = entry->node->status;
        return 0;
    }
    if (entry || !shows_host(path))
        return -ENOENT;
    struct world_call call = host_call(WORLD_status, path, AT_SYMLINK_NOFOLLOW);
    if (call.result == 0)
        memcpy(status, call.output.data, sizeof *status);
    return call.result;
}

static int64_t require_directory(const char *path)
{
    struct world_file_status status;
    int64_t failure = status_at(path, &status);
    return failure ? failure : S_ISDIR(status.mode) ? 0 : -ENOTDIR;
}

static int64_t start_path(int64_t directory, struct world_bytes name, struct path *path)
{
    strcpy(path->text, "/");
    if (name.length && *(const char *)name.data == '/')
        return 0;
    if (directory == WORLD_CURRENT_DIRECTORY) {
        struct world_call here = host_call(WORLD_real_path, ".", 0);
        snprintf(path->text, sizeof path->text, "%.*s", (int)here.output.length, (const char *)here.output.data);
        return name.length ? here.result : -ENOENT;
    }
    const struct simulated_file *file = simulated_file_of(directory);
    if (file && file->path)
        strcpy(path->text, file->path);
    return !file ? -EBADF : file->path ? 0 : -ENOTDIR;
}

/* On success every directory on the way exists. */
static int64_t resolve(int64_t directory, struct world_bytes name, bool follows_last, struct path *path)
{
    int64_t failure = start_path(directory, name, path);
    for (const char *at = name.data, *end = at + name.length; !failure && at < end;) {
        const char *slash = memchr(at, '/', (size_t)(end - at));
        size_t length = (size_t)((slash ? slash : end) - at), used = strlen(path->text);
        if (used + length + 2 > sizeof path->text || length > NAME_MAX)
            return -ENAMETOOLONG;
        if (length == 2 && at[0] == '.' && at[1] == '.') {
            *path = parent_of(path->text);
        } else if (length > 1 || (length == 1 && *at != '.')) {
            snprintf(path->text + used, sizeof path->text - used, "%s%.*s", used > 1 ? "/" : "", (int)length, at);
            if (slash || follows_last)
                follow_links(path);
            failure = slash ? require_directory(path->text) : 0;
        }
        at += length + 1;
    }
    return failure;
}

static int64_t resolve_place(const struct world_call *call, bool follows_last, struct path *path)
{
    return resolve(call->arguments[0], call->inputs[0], follows_last, path);
}

struct world_bytes simulated_written_content(struct world_bytes name)
{
    struct path path;
    const struct entry *entry = resolve(WORLD_CURRENT_DIRECTORY, name, true, &path) ? NULL : entry_at(path.text);
    const struct simulated_node *node = entry ? entry->node : NULL;
    return node && node->content ? (struct world_bytes){node->content, (size_t)node->status.size}
                                 : (struct world_bytes){0};
}

/* Brings what is at a path into the overlay. */
static int64_t node_at(const char *path, struct simulated_node **node)
{
    struct simulated_node found = {.host_file = -1};
    int64_t failure = status_at(path, &found.status);
    if (!failure && !entry_at(path)) {
        if (S_ISREG(found.status.mode) && (found.host_file = simulated_host_file(path)) < 0)
            return found.host_file;
        count_name(&found, -1);
        set_entry(path, meta_copy(&found, sizeof found));
    }
    *node = failure ? NULL : entry_at(path)->node;
    return failure;
}

/* Whether the host would allow it. */
static int64_t check_access(const char *path, int wanted)
{
    const struct entry *entry = entry_at(path);
    if (!entry || !entry->node || !entry->node->made)
        return host_call(WORLD_access, path, wanted).result;
    return (entry->node->status.mode >> 6 & wanted) == wanted ? 0 : -EACCES;
}

struct simulated_node *simulated_node_new(int64_t mode)
{
    struct world_file_time now = simulated_file_time();
    struct world_file_status status = {{OVERLAY_DEVICE, ++overlay.last_inode},
                                       .mode = mode & ~CREATION_MASK,
                                       .links = !S_ISREG(mode),
                                       .accessed = now,
                                       .modified = now,
                                       .changed = now,
                                       .born = now};
    return meta_copy(&(struct simulated_node){status, .host_file = -1, .made = true}, sizeof(struct simulated_node));
}

static int64_t make_node(const char *path, int64_t mode, struct simulated_node **node)
{
    int64_t failure = check_access(parent_of(path).text, W_OK) ?: simulated_disk_refusal(true);
    if (failure)
        return failure;
    *node = simulated_node_new(mode);
    set_entry(path, *node);
    simulated_disk_adopt(*node, path, true);
    simulated_disk_note_move(*node, NULL, path);
    return 0;
}

struct simulated_node *simulated_node_at(const char *path)
{
    struct simulated_node *node = NULL;
    node_at(path, &node);
    return node;
}

int64_t simulated_node_read(const struct simulated_node *node, int64_t position, struct world_call *call, size_t most)
{
    if (S_ISDIR(node->status.mode) || position < 0)
        return position < 0 ? -EINVAL : -EISDIR;
    if (node->host_file >= 0) {
        int64_t count = simulated_host_read(node->host_file, position, simulated_output(call, most), most);
        call->output.length = (size_t)MAX(count, 0);
        return count;
    }
    size_t count = MIN(most, (size_t)MAX(node->status.size - position, 0));
    if (count)
        simulated_output_append(call, node->content + position, count);
    return (int64_t)count;
}

static void resize(struct simulated_node *node, int64_t size)
{
    if (size > LARGEST_FILE_BYTES)
        simulated_refuse("a change to a file of more than %d MB", LARGEST_FILE_BYTES >> 20);
    if ((size_t)size > node->capacity) {
        node->capacity = (size_t)(size + size / 2);
        node->content = meta_resize(node->content, node->capacity);
    }
    int64_t kept = MIN(size, node->status.size);
    for (int64_t done = 0, count = 1; node->host_file >= 0 && done < kept && count > 0; done += count)
        count = simulated_host_read(node->host_file, done, node->content + done, (size_t)(kept - done));
    if (size > kept)
        memset(node->content + kept, 0, (size_t)(size - kept));
    node->host_file = -1;
    node->status.size = size;
    node->status.modified = node->status.changed = simulated_file_time();
}

int64_t simulated_node_resize(struct simulated_node *node, int64_t size)
{
    if (size < 0)
        return -EINVAL;
    if (size != node->status.size)
        simulated_disk_note_resize(node, size);
    resize(node, size);
    return 0;
}

int64_t simulated_node_write(struct simulated_node *node, int64_t position, struct world_bytes bytes)
{
    if (position < 0 || position > INT64_MAX / 2)
        return -EINVAL;
    if (bytes.length) {
        resize(node, MAX(node->status.size, position + (int64_t)bytes.length));
        simulated_disk_note_write(node, position, bytes);
        memcpy(node->content + position, bytes.data, bytes.length);
    }
    return (int64_t)bytes.length;
}

static int64_t open_device(const char *path, int flags)
{
    bool is_random = strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0;
    if (!is_random && strcmp(path, "/dev/null") != 0)
        simulated_refuse("the special file %s", path);
    return simulated_adopt(simulated_file_new(is_random ? SIMULATED_RANDOM : SIMULATED_NULL, flags));
}

/* The descriptor that an absolute path is a name for, or -1. The host must not be asked: it would speak of its own. */
static int64_t descriptor_called(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (strcmp(path, streams[i]) == 0)
            return (int64_t)i;
    if (strcmp(path, "/dev/tty") == 0)
        return STDERR_FILENO;
    const char *folder = below("/dev/fd", path) || below("/proc", path) ? strstr(path, "/fd/") : NULL;
    const char *number = folder ? folder + strlen("/fd/") : "";
    return *number && !number[strspn(number, "0123456789")] ? strtol(number, NULL, 10) : -1;
}

/* The standard stream that a call's place leads to, through any symbolic links; otherwise NULL. */
static struct simulated_file *stream_at(const struct world_call *call)
{
    struct path name, path;
    snprintf(name.text, sizeof name.text, "%.*s", (int)call->inputs[0].length, (const char *)call->inputs[0].data);
    int64_t descriptor = descriptor_called(name.text);
    for (int links = 0; descriptor < 0 && links < MOST_LINKS; links++) {
        struct world_file_status status;
        if (resolve(call->arguments[0], (struct world_bytes){name.text, strlen(name.text)}, false, &path))
            return NULL;
        if ((descriptor = descriptor_called(path.text)) >= 0)
            break;
        if (status_at(path.text, &status) || !S_ISLNK(status.mode))
            return NULL;
        struct world_bytes target = host_call(WORLD_read_link, path.text, 0).output;
        bool is_absolute = target.length && *(const char *)target.data == '/';
        if (!target.length ||
            snprintf(name.text, sizeof name.text, "%s/%.*s", is_absolute ? "" : parent_of(path.text).text,
                     (int)target.length, (const char *)target.data) >= PATH_MAX)
            return NULL;
    }
    bool is_own = descriptor <= STDERR_FILENO || descriptor >= simulated_descriptor_start();
    struct simulated_file *file = is_own ? simulated_file_of(descriptor) : NULL;
    return file && (descriptor <= STDERR_FILENO || file->kind == SIMULATED_OUTPUT) ? file : NULL;
}

SIMULATED(open)
{
    int flags = (int)call->arguments[1];
    bool writes = (flags & O_ACCMODE) != O_RDONLY;
    struct path path;
    struct simulated_node *node = NULL;
    struct simulated_file *stream = flags & (O_NOFOLLOW | O_DIRECTORY) ? NULL : stream_at(call);
    if (stream)
        return flags & O_CREAT && flags & O_EXCL ? -EEXIST : simulated_adopt(stream);
    int64_t failure = resolve_place(call, !(flags & O_NOFOLLOW), &path);
    if (failure)
        return failure;
    failure = node_at(path.text, &node);
    if (failure == -ENOENT && flags & O_CREAT)
        failure = make_node(path.text, S_IFREG | (call->arguments[2] & PERMISSIONS), &node);
    else if (!failure && flags & O_CREAT && flags & O_EXCL)
        failure = -EEXIST;
    else if (!failure && writes)
        failure = check_access(path.text, W_OK);
    if (failure || !node)
        return failure;

    int64_t mode = node->status.mode;
    if (S_ISLNK(mode))
        return -ELOOP;
    if (S_ISDIR(mode) ? writes || call->arguments[3] : flags & O_DIRECTORY)
        return S_ISDIR(mode) ? -EISDIR : -ENOTDIR;
    if (!S_ISDIR(mode) && !S_ISREG(mode))
        return open_device(path.text, flags);
    if (writes)
        simulated_disk_adopt(node, path.text, false);
    if (writes && flags & O_TRUNC)
        simulated_node_resize(node, 0);
    if (writes)
        simulated_output_append(call, &node->status.identity, sizeof node->status.identity);
    struct simulated_file *file = simulated_file_new(SIMULATED_FILE, flags);
    file->node = node;
    file->path = meta_copy(path.text, strlen(path.text));
    return simulated_adopt(file);
}

static bool names_descriptor(const struct world_call *call)
{
    return call->arguments[0] != WORLD_CURRENT_DIRECTORY && !call->inputs[0].length;
}

static int64_t status_of_place(const struct world_call *call, struct world_file_status *status)
{
    const struct simulated_file *file = names_descriptor(call) ? simulated_file_of(call->arguments[0])
                                        : call->arguments[1] & AT_SYMLINK_NOFOLLOW ? NULL
                                                                                   : stream_at(call);
    if (file || names_descriptor(call)) {
        if (!file)
            return -EBADF;
        int64_t type = file->kind >= SIMULATED_SOCKET ? S_IFSOCK : file->kind >= SIMULATED_INPUT ? S_IFIFO : S_IFCHR;
        *status = file->node ? file->node->status : (struct world_file_status){.mode = type | S_IRUSR | S_IWUSR};
        return 0;
    }
    struct path path;
    int64_t failure = resolve_place(call, !(call->arguments[1] & AT_SYMLINK_NOFOLLOW), &path);
    return failure ? failure : status_at(path.text, status);
}

SIMULATED(status)
{
    struct world_file_status status;
    int64_t failure = status_of_place(call, &status);
    if (!failure)
        simulated_output_append(call, &status, sizeof status);
    return failure;
}

SIMULATED(file_mode)
{
    struct world_file_status status = {0};
    int64_t failure = status_of_place(call, &status);
    return failure ? failure : status.mode;
}

static int64_t resolve_existing(int64_t directory, struct world_bytes name, bool follows_last, struct path *path)
{
    int64_t failure = resolve(directory, name, follows_last, path);
    return failure ? failure : status_at(path->text, &(struct world_file_status){0});
}

SIMULATED(access)
{
    if (!names_descriptor(call) && stream_at(call))
        return call->arguments[1] & X_OK ? -EACCES : 0;
    struct path path;
    int64_t failure = resolve_existing(call->arguments[0], call->inputs[0], true, &path);
    return failure ? failure : check_access(path.text, (int)call->arguments[1]);
}

SIMULATED(real_path)
{
    struct path path;
    int64_t failure = resolve_existing(WORLD_CURRENT_DIRECTORY, call->inputs[0], true, &path);
    if (!failure)
        simulated_output_append(call, path.text, strlen(path.text));
    return failure;
}

SIMULATED(read_link)
{
    struct path path;
    int64_t failure = resolve_existing(call->arguments[0], call->inputs[0], false, &path);
    const struct entry *entry = failure ? NULL : entry_at(path.text);
    if (failure || (entry && !S_ISLNK(entry->node->status.mode)))
        return failure ? failure : -EINVAL;
    struct world_call link = host_call(WORLD_read_link, path.text, 0);
    call->output = link.output;
    return link.result;
}

SIMULATED(volume_status)
{
    struct path path;
    int64_t failure = resolve_existing(WORLD_CURRENT_DIRECTORY, call->inputs[0], true, &path);
    if (failure)
        return failure;
    while (entry_at(path.text) && entry_at(path.text)->node->made)
        path = parent_of(path.text);
    struct world_call volume = host_call(WORLD_volume_status, path.text, 0);
    call->output = volume.output;
    return volume.result;
}

/* Appends texts. */
static void list_names(const char *directory, const struct simulated_node *node, struct text *names)
{
    struct world_bytes host = node->made ? (struct world_bytes){0} : simulated_host_listing(directory);
    for (size_t at = 0; at < host.length; at += strlen((const char *)host.data + at) + 1) {
        const char *name = (const char *)host.data + at;
        LOCAL_TEXT(path);
        text_printf(&path, "%s/%s", directory[1] ? directory : "", name);
        if (!entry_at(path.chars))
            text_append(names, name, strlen(name) + 1);
    }
    for (uint32_t i = 0; i < overlay.entries.count; i++) {
        const char *name = below(directory, overlay.entries.items[i]->path->text);
        if (name && !strchr(name, '/') && overlay.entries.items[i]->node)
            text_append(names, name, strlen(name) + 1);
    }
}

static bool is_empty(const char *directory, const struct simulated_node *node)
{
    LOCAL_TEXT(names);
    list_names(directory, node, &names);
    return names.length == 0;
}

struct hashed_name {
    uint64_t hash;
    const char *name;
};

static int compare_hashes(const void *a, const void *b)
{
    uint64_t first = ((const struct hashed_name *)a)->hash, second = ((const struct hashed_name *)b)->hash;
    return (first > second) - (first < second);
}

/* By a seeded hash of the names, as ext4 has them, so that two listings of a directory agree. */
static void output_names(struct world_call *call, struct simulated_node *directory, const struct text *names)
{
    VECTOR(struct hashed_name) all = {0};
    for (size_t at = 0; at < names->length; at += strlen(names->chars + at) + 1)
        vector_push(&all, (struct hashed_name){0, names->chars + at});
    if (all.count > 1 && !directory->has_order) {
        directory->has_order = true;
        directory->order = simulated_choose(SIMULATED_LISTING, UINT32_MAX);
    }
    for (uint32_t i = 0; i < all.count; i++)
        all.items[i].hash = XXH3_64bits_withSeed(all.items[i].name, strlen(all.items[i].name), directory->order);
    if (directory->order && all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, compare_hashes);
    for (uint32_t i = 0; i < all.count; i++)
        simulated_output_append(call, all.items[i].name, strlen(all.items[i].name) + 1);
    meta_free(all.items);
}

SIMULATED(list)
{
    struct simulated_file *file = simulated_file_of(call->arguments[0]);
    if (!file || !file->node || !S_ISDIR(file->node->status.mode))
        return file ? -ENOTDIR : -EBADF;
    LOCAL_TEXT(names);
    if (file->position++ == 0)
        list_names(file->path, file->node, &names);
    output_names(call, file->node, &names);
    return 0;
}

/* mkdir and rmdir take a slash at the end. */
static struct world_bytes without_last_slashes(struct world_bytes name)
{
    while (name.length > 1 && ((const char *)name.data)[name.length - 1] == '/')
        name.length--;
    return name;
}

SIMULATED(make_directory)
{
    struct path path;
    struct simulated_node *node;
    int64_t failure = resolve(call->arguments[0], without_last_slashes(call->inputs[0]), false, &path);
    if (failure || status_at(path.text, &(struct world_file_status){0}) == 0)
        return failure ? failure : -EEXIST;
    return make_node(path.text, S_IFDIR | (call->arguments[1] & PERMISSIONS), &node);
}

/* Whether a name can make way for a directory, or for a file. */
static int64_t check_removal(const char *path, const struct simulated_node *node, bool as_directory)
{
    if (S_ISDIR(node->status.mode) != as_directory)
        return as_directory ? -ENOTDIR : -EISDIR;
    return as_directory && !is_empty(path, node) ? -ENOTEMPTY : check_access(parent_of(path).text, W_OK);
}

SIMULATED(remove)
{
    struct path path;
    struct simulated_node *node;
    int64_t failure = resolve(call->arguments[0], without_last_slashes(call->inputs[0]), false, &path);
    if (failure || (failure = node_at(path.text, &node)) ||
        (failure = check_removal(path.text, node, call->arguments[1] & AT_REMOVEDIR)))
        return failure;
    simulated_disk_adopt(node, path.text, false);
    simulated_disk_note_move(node, path.text, NULL);
    set_entry(path.text, NULL);
    return 0;
}

static void move(struct simulated_node *node, const char *from, const char *to)
{
    for (uint32_t i = 0, count = overlay.entries.count; i < count; i++) {
        struct entry *entry = overlay.entries.items[i];
        const char *rest = entry->node ? below(from, entry->path->text) : NULL;
        LOCAL_TEXT(path);
        if (rest) {
            text_printf(&path, "%s/%s", to, rest);
            set_entry(path.chars, entry->node);
            set_entry(entry->path->text, NULL);
        }
    }
    node->made = true;
    set_entry(to, node);
    set_entry(from, NULL);
}

void simulated_node_move(struct simulated_node *node, const char *from, const char *to)
{
    bool is_there = from && simulated_node_at(from) == node;
    if (!to) {
        if (is_there && (!S_ISDIR(node->status.mode) || is_empty(from, node)))
            set_entry(from, NULL);
    } else if (require_directory(parent_of(to).text) == 0) {
        node->made = true;
        if (is_there)
            move(node, from, to);
        else
            set_entry(to, node);
    }
}

SIMULATED(rename)
{
    struct path from, to;
    struct simulated_node *node, *replaced;
    int64_t failure = resolve_place(call, false, &from);
    if (failure || (failure = resolve(call->arguments[1], call->inputs[1], false, &to)) ||
        (failure = node_at(from.text, &node)) || strcmp(from.text, to.text) == 0)
        return failure;
    if (below(from.text, to.text))
        return -EINVAL;
    if (node_at(to.text, &replaced) == 0 &&
        (replaced == node || (failure = check_removal(to.text, replaced, S_ISDIR(node->status.mode)))))
        return failure;
    if (!S_ISREG(node->status.mode) && !node->made)
        simulated_refuse("renaming %s, a directory or link that was there before the run", from.text);
    simulated_disk_adopt(node, from.text, false);
    simulated_disk_note_move(node, from.text, to.text);
    move(node, from.text, to.text);
    return 0;
}

SIMULATED(make_link)
{
    struct path from, to;
    struct simulated_node *node, *other;
    if (call->arguments[0])
        simulated_refuse("a new symbolic link");
    int64_t failure = resolve(WORLD_CURRENT_DIRECTORY, call->inputs[0], false, &from);
    if (failure || (failure = node_at(from.text, &node)) ||
        (failure = resolve(WORLD_CURRENT_DIRECTORY, call->inputs[1], false, &to)))
        return failure;
    if (node_at(to.text, &other) == 0)
        return -EEXIST;
    if (S_ISDIR(node->status.mode))
        return -EPERM;
    if (!S_ISREG(node->status.mode))
        simulated_refuse("a link to %s, which is no regular file", from.text);
    if ((failure = check_access(parent_of(to.text).text, W_OK) ?: simulated_disk_refusal(true)))
        return failure;
    simulated_disk_adopt(node, from.text, false);
    simulated_disk_note_move(node, NULL, to.text);
    node->made = true;
    set_entry(to.text, node);
    return 0;
}

/* The status that a call is to change. */
static int64_t status_to_change(const struct world_call *call, int64_t flags, struct world_file_status **status)
{
    struct path path;
    struct simulated_node *node = NULL;
    int64_t failure = 0;
    if (names_descriptor(call) && simulated_file_of(call->arguments[0]))
        node = simulated_file_of(call->arguments[0])->node;
    else if (!(failure = resolve_place(call, !(flags & AT_SYMLINK_NOFOLLOW), &path)))
        failure = node_at(path.text, &node);
    *status = node ? &node->status : NULL;
    return failure ? failure : node ? 0 : -EINVAL;
}

SIMULATED(change_mode)
{
    struct world_file_status *status;
    int64_t failure = status_to_change(call, 0, &status);
    if (status)
        status->mode = (status->mode & S_IFMT) | (call->arguments[1] & PERMISSIONS);
    return failure;
}

SIMULATED(change_owner)
{
    struct world_file_status *status;
    int64_t failure = status_to_change(call, call->arguments[1], &status);
    if (status && (int32_t)call->arguments[2] != -1)
        status->user = call->arguments[2];
    if (status && (int32_t)call->arguments[3] != -1)
        status->group = call->arguments[3];
    return failure;
}

SIMULATED(change_times)
{
    struct world_file_status *status;
    int64_t failure = status_to_change(call, call->arguments[1], &status);
    const struct world_file_times *times = call->inputs[1].data;
    if (status && times->accessed.nanos != UTIME_OMIT)
        status->accessed = times->accessed;
    if (status && times->modified.nanos != UTIME_OMIT)
        status->modified = times->modified;
    return failure;
}
