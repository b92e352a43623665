/* Gets the bytes of a dump into memory: a plain file is mapped, and anything else is first unpacked into one. */
#include "analysis/heap/hprof.h"
#include "analysis/heap/hprof_format.h"
#include "base/scratch_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static const char gzip_magic[] = "\x1f\x8b";

static bool starts_with(int descriptor, const char *magic)
{
    char start[sizeof HPROF_MAGIC];
    size_t length = strlen(magic);
    return pread(descriptor, start, length, 0) == (ssize_t)length && memcmp(start, magic, length) == 0;
}

bool hprof_is_likely(int descriptor)
{
    return starts_with(descriptor, HPROF_MAGIC) || starts_with(descriptor, gzip_magic);
}

static bool copy_unpacked(gzFile packed, int plain, const char *name, const char *folder, struct problem *problem)
{
    static uint8_t block[1 << 18];
    uint64_t total = 0;
    for (int count; (count = gzread(packed, block, sizeof block)) > 0; total += count) {
        if (!descriptor_write_all(plain, block, count))
            return problem_set(problem, "cannot unpack %s into %s: %s; set TMPDIR to a folder with room", name, folder,
                               strerror(errno));
        /* The reader will say what is wrong with it. */
        if (total == 0 && memcmp(block, HPROF_MAGIC, strlen(HPROF_MAGIC)) != 0)
            return true;
    }
    int code;
    gzerror(packed, &code);
    if (code == Z_ERRNO)
        return problem_set(problem, "cannot read %s: %s", name, strerror(errno));
    /* A stream that only ends early leaves a truncated dump. */
    return code == Z_OK || code == Z_BUF_ERROR ||
           problem_set(problem, "%s is damaged at offset %" PRId64 " of its gzip stream", name,
                       (int64_t)gzoffset(packed));
}

/* A descriptor of a file without a name, or -1. */
static int unpack(int descriptor, const char *name, struct problem *problem)
{
    const char *folder = scratch_parent();
    char *path = NULL;
    int plain =
        mkostemp(problem_require_memory(asprintf(&path, "%s/reprise-XXXXXX", folder) < 0 ? NULL : path), O_CLOEXEC);
    if (plain < 0)
        problem_set(problem, "cannot unpack %s into %s: %s", name, folder, strerror(errno));
    else
        unlink(path);
    free(path);
    if (plain < 0)
        return -1;
    gzFile packed = problem_require_memory(gzdopen(dup(descriptor), "rb"));
    gzbuffer(packed, 1 << 17);
    bool is_whole = copy_unpacked(packed, plain, name, folder, problem);
    gzclose(packed);
    if (!is_whole)
        close(plain);
    return is_whole ? plain : -1;
}

bool hprof_read_file(int descriptor, const char *name, uint32_t number, struct heap_graph *graph,
                     struct problem *problem)
{
    struct stat status;
    bool is_plain = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && !starts_with(descriptor, gzip_magic);
    int plain = is_plain ? descriptor : unpack(descriptor, name, problem);
    if (plain < 0)
        return false;
    size_t length = fstat(plain, &status) == 0 ? status.st_size : 0;
    const uint8_t *bytes = length ? mmap(NULL, length, PROT_READ, MAP_PRIVATE, plain, 0) : (const void *)"";
    int error = errno;
    if (!is_plain)
        close(plain);
    if (bytes == MAP_FAILED)
        return problem_set(problem, "cannot read %s: %s", name, strerror(error));
    graph->mapped_bytes = length;
    return hprof_read_bytes((struct span){bytes, length}, name, number, graph, problem);
}
