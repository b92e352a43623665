/* Opening the files that a command line names. */
#include "cli/files.h"

#include "cli/output.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

struct result_file result_file_open(const char *path)
{
    struct result_file file = {.path = path};
    if (store_owns_file(path))
        fail("cannot write %s: it is part of a store of recordings", path);
    /* A limit on the size of files is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (!whole_file_open(&file.whole, path, WHOLE_FILE_REPLACE))
        fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

void result_file_close(struct result_file *file, bool keep)
{
    if (!whole_file_close(&file->whole, keep) && keep)
        fail("cannot write %s: %s", file->path, strerror(errno));
}

void result_file_fill(struct result_file *file, struct span content)
{
    if (!whole_file_close(&file->whole, descriptor_write_all(file->whole.descriptor, content.data, content.length)))
        fail("cannot write %s: %s", file->path, strerror(errno));
}

int input_file_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        fail("cannot read %s: %s", path, strerror(errno));
    return descriptor;
}
