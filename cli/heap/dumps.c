/* Reads the dump that a command line names, and writes HotSpot's dump on OutOfMemoryError. */
#include "cli/heap/dumps.h"

#include "analysis/heap/hprof.h"
#include "analysis/heap/machine_graph.h"
#include "analysis/heap/names.h"
#include "base/host_clock.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "vm/launch/options.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A file that is no dump does not hide a recording of its name. */
static bool names_dump(const struct invocation *invocation)
{
    const char *word = invocation->operands[0];
    struct stat status;
    if (stat(word, &status) != 0 || S_ISDIR(status.st_mode))
        return strstr(word, ".hprof");
    if (!S_ISREG(status.st_mode))
        return true;
    int descriptor = input_file_open(word);
    bool is_likely = hprof_is_likely(descriptor);
    close(descriptor);
    return is_likely || !store_find(operand_store(invocation), word, &(struct recording_key){0}, &(struct problem){0});
}

bool dumps_read_source(const struct invocation *invocation, flag_set needing_recording, struct heap_graph *graph)
{
    if (!names_dump(invocation))
        return false;
    const char *path = invocation->operands[0];
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        if (needing_recording >> flag & 1 && invocation->flags[flag])
            fail("%s needs a recording, and %s is a dump of one instant", flag_info[flag].spelling, path);
    int descriptor = input_file_open(path);
    struct problem problem;
    *graph = (struct heap_graph){0};
    /* Left to itself, malloc raises this until the arrays that each phase frees are no longer given back. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    if (!hprof_read_file(descriptor, path, graph, &problem))
        fail("%s", problem.text);
    close(descriptor);
    return true;
}

/* HeapDumpPath is a file, or a folder for the usual name. */
static char *choose_path(bool is_gzipped)
{
    const char *given = options_flag("HeapDumpPath") ? options_flag("HeapDumpPath") : "";
    struct stat status;
    if (*given && (stat(given, &status) != 0 || !S_ISDIR(status.st_mode)))
        return names_format("%s", given);
    const char *slash = *given && given[strlen(given) - 1] != '/' ? "/" : "";
    return names_format("%s%sjava_pid%d.hprof%s", given, slash, getpid(), is_gzipped ? ".gz" : "");
}

/* With HotSpot's words, which scripts look for; and like HotSpot it replaces no file. */
static void on_ran_out(struct observer *observer, const char *message)
{
    if (!options_flag_is_on("HeapDumpOnOutOfMemoryError", false))
        return;
    observer->ran_out = NULL;
    int gzip_level =
        options_flag("HeapDumpGzipLevel") ? (int)MIN(strtoul(options_flag("HeapDumpGzipLevel"), NULL, 10), 9) : 0;
    char *path = choose_path(gzip_level);
    dprintf(STDOUT_FILENO, "java.lang.OutOfMemoryError: %s\nDumping heap to %s ...\n", message, path);
    double start = host_clock_seconds(CLOCK_REALTIME);
    struct whole_file file;
    if (!whole_file_open(&file, path, WHOLE_FILE_NEW)) {
        dprintf(STDOUT_FILENO, "Unable to create %s: %s\n", path, strerror(errno));
        free(path);
        return;
    }
    struct heap_graph graph;
    machine_graph_build(&graph);
    graph.failed_thread = machine_graph_current_thread();
    uint64_t bytes = hprof_write(&graph, file.descriptor, (uint64_t)(start * 1000), gzip_level);
    if (whole_file_close(&file, bytes > 0))
        dprintf(STDOUT_FILENO, "Heap dump file created [%" PRIu64 " bytes in %.3f secs]\n", bytes,
                host_clock_seconds(CLOCK_REALTIME) - start);
    else
        dprintf(STDOUT_FILENO, "Unable to create %s: %s\n", path, strerror(errno));
    graph_free(&graph);
    free(path);
}

struct observer *dumps_observer(void)
{
    static struct observer observer = {.ran_out = on_ran_out};
    return &observer;
}
