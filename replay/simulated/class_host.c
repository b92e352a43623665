/* Reads class files ahead of time, and answers the overlay's questions about them from memory. */
#include "replay/simulated/class_host.h"

#include "replay/live/live.h"
#include "replay/simulated/parts.h"
#include "store/buffer_items.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* A class path may name a home directory. */
enum { MOST_FOLDERS = 64, MOST_VISITS = 20000, MOST_BYTES = 64 << 20 };

struct class_file {
    char *path;
    struct buffer content;
};

static struct {
    struct world *jdk;     /* or NULL */
    struct buffer folders; /* their paths, each with its last slash */
    struct buffer files;
    size_t visits, bytes;
} host;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_class_file(const char *path)
{
    return strrchr(path, '.') && strcmp(strrchr(path, '.'), ".class") == 0;
}

static bool is_within_limits(void)
{
    return host.visits < MOST_VISITS && host.bytes < MOST_BYTES;
}

static void read_folder(char *folder)
{
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && is_within_limits() && (entry = fts_read(walk)); host.visits++) {
        bool is_wanted =
            entry->fts_info == FTS_F && is_class_file(entry->fts_name) && entry->fts_statp->st_size < MOST_BYTES;
        int descriptor = is_wanted ? open(entry->fts_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
        if (descriptor < 0)
            continue;
        struct class_file *file =
            BUFFER_PUSH(&host.files, struct class_file, {.path = problem_require_memory(strdup(entry->fts_path))});
        size_t size = entry->fts_statp->st_size;
        if (!descriptor_read_all(descriptor, buffer_extend(&file->content, size), size))
            file->content.length = 0;
        host.bytes += size;
        close(descriptor);
    }
    if (walk)
        fts_close(walk);
}

static void note_source(const char *url)
{
    if (!starts_with(url, "file:/") || url[strlen(url) - 1] != '/' ||
        BUFFER_COUNT(&host.folders, char *) == MOST_FOLDERS)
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
    read_folder(*BUFFER_PUSH(&host.folders, char *, path));
}

static bool leads_to(const char *folder, const char *path)
{
    return starts_with(path, folder) && (path[strlen(folder)] == '/' || strcmp(folder, "/") == 0);
}

/* A file's place from 1, 0 for a folder on the way to one, or -ENOENT. */
static int64_t look_up(struct world_bytes name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)name.length, (const char *)name.data);
    BUFFER_EACH (struct class_file, file, &host.files)
        if (strcmp(file->path, path) == 0 || leads_to(path, file->path))
            return leads_to(path, file->path) ? 0 : file - BUFFER_ITEMS(&host.files, struct class_file) + 1;
    BUFFER_EACH (char *, folder, &host.folders)
        if (starts_with(path, *folder) && is_class_file(path) && is_within_limits() && host.files.length)
            return -ENOENT;
    simulated_refuse("the file %s", path);
}

static struct buffer content_of(int64_t file)
{
    return file ? BUFFER_ITEMS(&host.files, struct class_file)[file - 1].content : (struct buffer){0};
}

static int64_t answer_about_path(struct world_call *call)
{
    static struct world_file_status status;
    int64_t file = look_up(call->inputs[0]);
    if (file < 0 || call->operation == WORLD_open)
        return file;
    status = (struct world_file_status){
        {1, file}, file ? S_IFREG | 0444 : S_IFDIR | 0555, 1, .size = (int64_t)content_of(file).length};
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
    } else if (operation == WORLD_status || operation == WORLD_real_path || operation == WORLD_access ||
               operation == WORLD_open) {
        call->result = answer_about_path(call);
    } else if (operation == WORLD_read_at) {
        struct buffer content = content_of(call->arguments[0]);
        size_t start = MIN((size_t)call->arguments[2], content.length);
        call->output =
            (struct world_bytes){content.data + start, MIN((size_t)call->arguments[1], content.length - start)};
        call->result = (int64_t)call->output.length;
    } else {
        simulated_refuse("the host's answer to %s", world_operation_info[operation].name);
    }
}

struct world *class_host_create(const struct recording *recording, struct chunk_source *source)
{
    static struct world world = {.perform = perform};
    struct problem ignored;
    for (size_t i = 0; i < recording->launch->n_arguments && !host.jdk; i++) {
        const char *home = strstr(recording->launch->arguments[i], "-Djava.home=");
        host.jdk = home ? live_world_create(strchr(home, '=') + 1, ignored.text, sizeof ignored.text) : NULL;
    }
    struct event_reader reader = {.source = source};
    while (event_reader_next(&reader, &ignored) && reader.event)
        if (reader.event->kind_case == EVENT__KIND_CLASS && reader.event->class_->source)
            note_source(reader.event->class_->source);
    event_reader_free(&reader);
    return &world;
}
