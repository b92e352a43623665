/* Packing files into pieces, and unpacking them. */
#include "cluster/file_bundle.h"

#include "base/waiting.h"
#include "store/check.h"
#include "store/copying.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 4 << 20 };

bool file_bundle_finish(struct file_bundle *bundle, struct problem *problem)
{
    struct blob_id id;
    if (!copying_keep_blob(bundle->store, buffer_span(&bundle->piece), &id, problem))
        return false;
    buffer_append(&bundle->pieces, &id, sizeof id);
    bundle->piece.length = 0;
    return waiting_may_go_on(problem);
}

void file_bundle_free(struct file_bundle *bundle)
{
    buffer_free(&bundle->pieces);
    buffer_free(&bundle->piece);
    blob_set_free(&bundle->paths);
}

void file_bundle_add_directory(struct file_bundle *bundle, const char *path)
{
    char marked[PATH_MAX + 1];
    buffer_append_frame(&bundle->piece, marked, snprintf(marked, sizeof marked, "%.*s/", PATH_MAX - 1, path));
    buffer_append_frame(&bundle->piece, NULL, 0);
}

static bool add_content(struct file_bundle *bundle, const char *path, int descriptor, uint64_t left,
                        struct problem *problem)
{
    LOCAL_BUFFER(part);
    do {
        if (bundle->piece.length >= PIECE_BYTES && !file_bundle_finish(bundle, problem))
            return false;
        size_t length = MIN(left, PIECE_BYTES - bundle->piece.length);
        part.length = 0;
        if (!descriptor_read_all(descriptor, buffer_extend(&part, length), length))
            return problem_set(problem, "cannot read %s: %s", path, errno ? strerror(errno) : "it has become shorter");
        buffer_append_frame(&bundle->piece, path, strlen(path));
        buffer_append_frame(&bundle->piece, part.data, length);
        left -= length;
    } while (left);
    return true;
}

static bool add_file(struct file_bundle *bundle, const FTSENT *file, struct problem *problem)
{
    struct blob_id name = blob_id_of((struct span){(const uint8_t *)file->fts_path, file->fts_pathlen});
    if (!blob_set_add(&bundle->paths, &name))
        return true;
    if ((bundle->bytes += file->fts_statp->st_size) > FILE_BUNDLE_BYTES_LIMIT)
        return problem_set(problem, "with %s, the files for the nodes are over the limit of 2 GiB", file->fts_path);
    int descriptor = open(file->fts_path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return problem_set(problem, "cannot read %s: %s", file->fts_path, strerror(errno));
    bool added = add_content(bundle, file->fts_path, descriptor, file->fts_statp->st_size, problem);
    close(descriptor);
    return added;
}

bool file_bundle_add(struct file_bundle *bundle, const char *path, bool (*is_wanted)(const char *path),
                     struct problem *problem)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, NULL);
    if (!walk)
        return problem_set(problem, "cannot read %s: %s", path, strerror(errno));
    bool sound = true;
    for (FTSENT *entry; sound && (entry = fts_read(walk));) {
        if (is_wanted && !is_wanted(entry->fts_path))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_D)
            file_bundle_add_directory(bundle, entry->fts_path);
        else if (entry->fts_info == FTS_F)
            sound = add_file(bundle, entry, problem);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            sound = problem_set(problem, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    fts_close(walk);
    return sound;
}

bool file_bundle_fetch(struct peer *peer, const struct blob_id *id, struct buffer *content, struct problem *problem)
{
    ProtobufCBinaryData ids = wire_bytes((struct span){id->bytes, sizeof *id});
    LOCAL_REPLY(reply) = peer_ask(peer, REQUEST(READ_BLOBS, read_blobs, ids), problem);
    if (!reply)
        return false;
    struct span rest = wire_span(reply->frames), name, packed;
    return (span_take_frame(&rest, &name) && span_take_frame(&rest, &packed) && chunk_decompress(packed, content) &&
            check_blob(id, buffer_span(content))) ||
           problem_set(problem, "a blob does not match its hash");
}

static bool make_parents(char *path, size_t existing_length)
{
    for (char *slash = path + existing_length; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool exists = mkdir(path, 0700) == 0 || errno == EEXIST;
        *slash = '/';
        if (!exists)
            return false;
    }
    return true;
}

static bool append_to_file(const char *path, struct span bytes)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    bool written = descriptor_write_all(descriptor, bytes.data, bytes.length);
    return close(descriptor) == 0 && written;
}

static bool unload_part(const char *directory, struct span name, struct span bytes, struct problem *problem)
{
    char path[PATH_MAX];
    size_t start = strlen(directory);
    if (!name.length || start + name.length >= sizeof path || name.data[0] != '/' ||
        memmem(name.data, name.length, "/../", strlen("/../")))
        return problem_set(problem, "a file that was sent has a path that is too long, or leads out of its directory");
    snprintf(path, sizeof path, "%s%.*s", directory, (int)name.length, name.data);
    return (make_parents(path, start) && (name.data[name.length - 1] == '/' || append_to_file(path, bytes))) ||
           problem_set(problem, "cannot write %s: %s; TMPDIR chooses another place", path, strerror(errno));
}

bool file_bundle_unpack(struct peer *peer, struct span pieces, const char *directory, struct problem *problem)
{
    LOCAL_BUFFER(piece);
    for (size_t i = 0; i < blob_id_count(pieces); i++) {
        if (!waiting_may_go_on(problem) || !file_bundle_fetch(peer, blob_id_at(pieces, i), &piece, problem))
            return false;
        struct span rest = buffer_span(&piece), name, bytes;
        while (span_take_frame(&rest, &name) && span_take_frame(&rest, &bytes))
            if (!unload_part(directory, name, bytes, problem))
                return false;
    }
    return true;
}
