/* Prints the VM's logs, unbuffered so that they keep their place among the program's output. An observer cannot change
 * a run, so a log that cannot be written is dropped. */
#include "replay/log_printer.h"

#include "base/buffer_items.h"
#include "base/problem.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct log_file {
    char *pattern;
    int descriptor;
};

static struct buffer log_files;

static void print(struct observer *observer, int descriptor, const char *text, size_t length)
{
    (void)observer;
    descriptor_write_all(descriptor, text, length);
}

/* As HotSpot does: %p is the process id, and %t the time. */
static void expand(const char *pattern, struct buffer *path)
{
    for (const char *next = pattern; *next; next++) {
        char word[32];
        struct tm now;
        if (next[0] != '%' || (next[1] != 'p' && next[1] != 't'))
            buffer_append(path, next, 1);
        else if (*++next == 'p')
            buffer_append(path, word, snprintf(word, sizeof word, "%d", getpid()));
        else if (localtime_r(&(time_t){time(NULL)}, &now))
            buffer_append(path, word, strftime(word, sizeof word, "%F_%H-%M-%S", &now));
    }
    buffer_append(path, "", 1);
}

/* An earlier log becomes PATH.0, PATH.1 and so on. */
static void set_aside(const char *path)
{
    struct stat status;
    bool is_in_the_way = lstat(path, &status) == 0 && S_ISREG(status.st_mode);
    for (int number = 0; is_in_the_way; number++) {
        char *other = NULL;
        int length = asprintf(&other, "%s.%d", path, number);
        problem_require_memory(length < 0 ? NULL : other);
        is_in_the_way = lstat(other, &status) == 0;
        if (!is_in_the_way)
            (void)rename(path, other);
        free(other);
    }
}

static int descriptor_for(const char *pattern)
{
    BUFFER_EACH (struct log_file, file, &log_files)
        if (strcmp(file->pattern, pattern) == 0)
            return file->descriptor;
    LOCAL_BUFFER(expanded);
    expand(pattern, &expanded);
    const char *path = (const char *)expanded.data;
    set_aside(path);
    struct log_file file = {problem_require_memory(strdup(pattern)),
                            open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};
    if (file.descriptor < 0)
        fprintf(stderr, "reprise: warning: cannot write the log %s: %s\n", path, strerror(errno));
    buffer_append(&log_files, &file, sizeof file);
    return file.descriptor;
}

static void write_to_file(struct observer *observer, const char *path, const char *text, size_t length)
{
    print(observer, descriptor_for(path), text, length);
}

struct observer log_printer(struct observer *next)
{
    return (struct observer){.logged = print, .logged_to_file = write_to_file, .keeps_no_metadata = true, .next = next};
}
