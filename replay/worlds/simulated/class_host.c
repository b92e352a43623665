/* Maps files ahead of time, and answers the overlay's questions about them from memory. */
#include "replay/worlds/simulated/class_host.h"

#include "base/buffer_items.h"
#include "replay/worlds/live/live.h"
#include "replay/worlds/simulated/parts.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* A class path may name a home directory. */
enum { MOST_FOLDERS = 64, MOST_VISITS = 20000, DESCRIPTOR_LIMIT = 4096 };

struct host_file {
    char *path;
    struct span content; /* without data for one that is only known to exist */
};

static struct {
    struct world *jdk;     /* or NULL */
    struct buffer folders; /* those whose files are all known; each path with its last slash */
    struct buffer files;
    size_t visits, folders_tried;
    const char *open_paths[DESCRIPTOR_LIMIT];
    struct buffer working_directory; /* the recorded one */
} host;

static const char random_device[] = "/dev/urandom";

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_extension(const char *path, const char *extension)
{
    return strrchr(path, '.') && strcmp(strrchr(path, '.'), extension) == 0;
}

static const char *add_file(const char *path, bool is_readable)
{
    struct host_file *file = BUFFER_PUSH(&host.files, struct host_file, {.path = problem_require_memory(strdup(path))});
    struct stat status;
    bool is_wanted = is_readable && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int descriptor = is_wanted ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0)
        return file->path;
    const void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes != MAP_FAILED)
        file->content = (struct span){bytes, status.st_size};
    close(descriptor);
    return file->path;
}

/* Takes the path. */
static void add_folder(char *folder)
{
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    size_t before = host.files.length;
    for (FTSENT *entry; walk && host.visits < MOST_VISITS && (entry = fts_read(walk)); host.visits++)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            add_file(entry->fts_path, entry->fts_info == FTS_F && has_extension(entry->fts_name, ".class"));
    if (walk)
        fts_close(walk);
    if (host.files.length > before && host.visits < MOST_VISITS)
        BUFFER_PUSH(&host.folders, char *, folder);
    else
        free(folder);
}

static void add_jdk(const char *home)
{
    static const char *const files[] = {"lib/modules", "lib/tzdb.dat", "conf/security/java.security",
                                        "conf/logging.properties"};
    struct problem ignored;
    host.jdk = live_world_create(home, ignored.text, sizeof ignored.text);
    for (size_t i = 0; host.jdk && i < sizeof files / sizeof *files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", home, files[i]);
        add_file(path, true);
    }
}

/* Jars and random devices do not depend on a position, so they can be opened again. */
static void note_open(const WorldEvent *call)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)call->input.len, call->input.len ? (const char *)call->input.data : "");
    const char *kept = strcmp(path, random_device) == 0 || strcmp(path, "/dev/random") == 0 ? random_device : NULL;
    BUFFER_EACH (struct host_file, file, &host.files)
        kept = has_extension(path, ".jar") && strcmp(file->path, path) == 0 ? file->path : kept;
    if (!kept && *path == '/' && has_extension(path, ".jar") && host.visits++ < MOST_VISITS)
        kept = add_file(path, true);
    host.open_paths[call->result] = kept;
}

static void note_platform(const WorldEvent *call)
{
    static const char key[] = "\0user.dir";
    const char *texts = (const char *)call->output.data;
    const char *value = call->output.len ? memmem(texts, call->output.len, key, sizeof key) : NULL;
    if (value) {
        value += sizeof key;
        buffer_append(&host.working_directory, value, strnlen(value, texts + call->output.len - value));
    }
}

const char *class_host_open_path(int64_t descriptor)
{
    return (uint64_t)descriptor < DESCRIPTOR_LIMIT ? host.open_paths[descriptor] : NULL;
}

static void note_source(const char *url)
{
    if (!starts_with(url, "file:/") || url[strlen(url) - 1] != '/' || host.folders_tried == MOST_FOLDERS)
        return;
    char *path = problem_require_memory(strdup(url)), *to = path;
    for (const char *from = url + strlen("file:"); *from; from++) {
        bool is_escape = *from == '%' && from[1] && from[2];
        *to++ = is_escape ? (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from;
        from += is_escape ? 2 : 0;
    }
    *to = '\0';
    BUFFER_EACH (char *, known, &host.folders)
        if (starts_with(path, *known)) {
            free(path);
            return;
        }
    host.folders_tried++;
    add_folder(path);
}

static bool leads_to(const char *folder, const char *path)
{
    return starts_with(path, folder) && (path[strlen(folder)] == '/' || strcmp(folder, "/") == 0);
}

enum { FOLDER = 0, DEVICE = INT32_MAX };

/* One of those, a file's place from 1, or -ENOENT. */
static int64_t look_up(struct world_bytes name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)name.length, (const char *)name.data);
    if (leads_to(path, random_device) || strcmp(path, random_device) == 0 || strcmp(path, "/dev/random") == 0)
        return leads_to(path, random_device) ? FOLDER : DEVICE;
    BUFFER_EACH (struct host_file, file, &host.files) {
        if (leads_to(path, file->path))
            return FOLDER;
        if (strcmp(file->path, path) == 0 && !file->content.data)
            simulated_refuse("the file %s", path);
        if (strcmp(file->path, path) == 0)
            return file - BUFFER_ITEMS(&host.files, struct host_file) + 1;
    }
    BUFFER_EACH (char *, folder, &host.folders)
        if (starts_with(path, *folder))
            return -ENOENT;
    simulated_refuse("the file %s", path);
}

static struct span content_of(int64_t file)
{
    return file == FOLDER || file == DEVICE ? (struct span){0}
                                            : BUFFER_ITEMS(&host.files, struct host_file)[file - 1].content;
}

static int64_t answer_about_path(struct world_call *call)
{
    static struct world_file_status status;
    int64_t file = look_up(call->inputs[0]);
    if (file < 0 || call->operation == WORLD_open)
        return file;
    status = (struct world_file_status){{1, file},
                                        (file == FOLDER   ? S_IFDIR
                                         : file == DEVICE ? S_IFCHR
                                                          : S_IFREG) |
                                            0555,
                                        1,
                                        .size = (int64_t)content_of(file).length};
    if (call->operation != WORLD_access)
        call->output = call->operation == WORLD_status ? (struct world_bytes){&status, sizeof status} : call->inputs[0];
    return 0;
}

static void perform(struct world *world, struct world_call *call)
{
    (void)world;
    enum world_operation operation = call->operation;
    call->output = (struct world_bytes){0};
    if ((operation == WORLD_boot_class || operation == WORLD_boot_package) && host.jdk) {
        host.jdk->perform(host.jdk, call);
    } else if (operation == WORLD_real_path && call->inputs[0].length == 1 &&
               *(const char *)call->inputs[0].data == '.' && host.working_directory.length) {
        call->output = (struct world_bytes){host.working_directory.data, host.working_directory.length};
        call->result = 0;
    } else if (operation == WORLD_status || operation == WORLD_real_path || operation == WORLD_access ||
               operation == WORLD_open) {
        call->result = answer_about_path(call);
    } else if (operation == WORLD_read_at) {
        struct span content = content_of(call->arguments[0]);
        size_t start = MIN((size_t)call->arguments[2], content.length);
        call->output =
            (struct world_bytes){content.data + start, MIN((size_t)call->arguments[1], content.length - start)};
        call->result = (int64_t)call->output.length;
    } else {
        simulated_refuse("the host's answer to %s", world_operation_info[operation].name);
    }
}

struct world *class_host_create(struct chunk_source *source, uint64_t tick, const char *jdk_home)
{
    static struct world world = {.perform = perform};
    if (jdk_home)
        add_jdk(jdk_home);
    struct event_reader reader = {.source = source};
    struct problem ignored;
    while (event_reader_next(&reader, &ignored) && reader.event && reader.event->tick <= tick) {
        const WorldEvent *call = reader.event->kind_case == EVENT__KIND_WORLD ? reader.event->world : NULL;
        if (reader.event->kind_case == EVENT__KIND_CLASS && reader.event->class_->source)
            note_source(reader.event->class_->source);
        else if (call && call->operation == WORLD_platform && !host.working_directory.length)
            note_platform(call);
        else if (call && call->operation == WORLD_open && (uint64_t)call->result < DESCRIPTOR_LIMIT)
            note_open(call);
        else if (call && call->operation == WORLD_close && call->n_arguments &&
                 (uint64_t)call->arguments[0] < DESCRIPTOR_LIMIT)
            host.open_paths[call->arguments[0]] = NULL;
    }
    event_reader_free(&reader);
    return &world;
}
