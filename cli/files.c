/* Opening the files that a command line names. */
#include "cli/files.h"

#include "cli/output.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct result_file result_file_open(const char *path)
{
    struct result_file file = {.path = path};
    struct stat status;
    if (store_owns_file(path))
        fail("cannot write %s: it is part of a store of recordings", path);
    /* A limit on the size of files is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file.descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    } else {
        int length = asprintf(&file.temporary, "%s.XXXXXX", path);
        file.descriptor = mkostemp(problem_require_memory(length < 0 ? NULL : file.temporary), O_CLOEXEC);
    }
    if (file.descriptor < 0)
        fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

void result_file_close(struct result_file *file, bool keep)
{
    int error = 0;
    if (keep && file->temporary && (fsync(file->descriptor) < 0 || rename(file->temporary, file->path) < 0))
        error = errno;
    close(file->descriptor);
    if (file->temporary && (error || !keep))
        unlink(file->temporary);
    free(file->temporary);
    if (error)
        fail("cannot write %s: %s", file->path, strerror(error));
}

int input_file_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        fail("cannot read %s: %s", path, strerror(errno));
    return descriptor;
}
