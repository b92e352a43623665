/* Reads the dump that a command line names, and writes those of a live machine. */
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

/* FILE#2 is the second dump in FILE, unless a file has that very name. The caller frees the path. */
static char *split_name(const char *word, uint32_t *number)
{
    enum { MOST_DIGITS = 9 };
    const char *mark = strrchr(word, '#');
    size_t digits = mark ? strspn(mark + 1, "0123456789") : 0;
    bool is_numbered =
        digits && digits <= MOST_DIGITS && !mark[digits + 1] && mark[1] != '0' && access(word, F_OK) != 0;
    *number = is_numbered ? strtoul(mark + 1, NULL, 10) : 0;
    return names_format("%.*s", (int)(is_numbered ? (size_t)(mark - word) : strlen(word)), word);
}

/* A file that is no dump does not hide a recording of its name. */
static bool is_dump_path(const struct invocation *invocation, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return strstr(path, ".hprof");
    if (!S_ISREG(status.st_mode))
        return true;
    int descriptor = input_file_open(path);
    bool is_likely = hprof_is_likely(descriptor);
    close(descriptor);
    return is_likely || !store_find(operand_store(invocation), invocation->operands[0], &(struct recording_key){0},
                                    &(struct problem){0});
}

bool dumps_is_source(const struct invocation *invocation, flag_set needing_recording)
{
    char *path = split_name(invocation->operands[0], &(uint32_t){0});
    bool is_dump = is_dump_path(invocation, path);
    free(path);
    for (enum flag flag = 0; is_dump && flag < FLAG_COUNT; flag++)
        if (needing_recording >> flag & 1 && invocation->flags[flag])
            fail("%s needs a recording, and %s is a dump of one instant", flag_info[flag].spelling,
                 invocation->operands[0]);
    return is_dump;
}

void dumps_read(const char *word, struct heap_graph *graph)
{
    uint32_t number;
    char *path = split_name(word, &number);
    int descriptor = input_file_open(path);
    struct problem problem;
    *graph = (struct heap_graph){0};
    /* Left to itself, malloc raises this until the arrays that each phase frees are no longer given back. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    if (!hprof_read_file(descriptor, path, number ? number : 1, graph, &problem))
        fail("%s", problem.text);
    close(descriptor);
    if (graph->dump.count > 1 && !number)
        say("%s holds %" PRIu32 " dumps. This is the first; name the next as '%s#2'", path, graph->dump.count, path);
    if (graph->dump.cut_offset)
        say("%s is truncated, so this answer is partial: it has only the %" PRIu32 " objects before offset %" PRIu64
            ", and takes all of them for live",
            word, graph->object_count, graph->dump.cut_offset);
    free(path);
}

static void read_whole(const char *word, struct heap_graph *graph)
{
    dumps_read(word, graph);
    if (graph->dump.cut_offset)
        fail("%s cannot be compared: what is missing from it would pass for a change", word);
}

uint64_t dumps_read_earlier(const char *word, struct heap_graph *graph)
{
    char *path = split_name(word, &(uint32_t){0});
    if (access(path, F_OK) != 0)
        fail("--diff of a dump needs an earlier dump, and there is no file %s", path);
    free(path);
    read_whole(word, graph);
    return graph->dump.millis;
}

void dumps_read_later(const char *word, struct heap_graph *graph, uint64_t earlier_millis)
{
    read_whole(word, graph);
    if (graph->dump.millis < earlier_millis)
        say("%s is the older of the two dumps, so what has grown shows as shrunk; --diff takes the older one", word);
}

json_t *dumps_mark(const struct heap_graph *graph, json_t *report)
{
    if (graph->layout.is_dump && json_is_object(report))
        json_object_update_new(report, json_pack("{sb sI}", "partial", graph->dump.cut_offset != 0, "dumps_in_file",
                                                 (json_int_t)graph->dump.count));
    return report;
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

/* dprintf leaks its buffer when the descriptor is -1. */
__attribute__((format(printf, 2, 3))) static void tell(const struct dump_order *order, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (order->report >= 0)
        vdprintf(order->report, format, arguments);
    va_end(arguments);
}

static int refuse(const struct dump_order *order, int error)
{
    tell(order, "Unable to create %s: %s\n", order->path, strerror(error));
    return error;
}

/* With HotSpot's words, which scripts look for. */
int dumps_write(const struct dump_order *order)
{
    tell(order, "Dumping heap to %s ...\n", order->path);
    double start = host_clock_seconds(CLOCK_REALTIME);
    struct whole_file file;
    if (!whole_file_open(&file, order->path, order->overwrites ? WHOLE_FILE_REPLACE : WHOLE_FILE_NEW))
        return refuse(order, errno);
    struct heap_graph graph;
    machine_graph_build(&graph);
    graph.failed_thread = order->has_failed ? machine_graph_current_thread() : 0;
    uint64_t bytes = hprof_write(&graph, file.descriptor, (uint64_t)(start * 1000), order->gzip_level);
    int error = whole_file_close(&file, bytes > 0) ? 0 : errno ?: EIO;
    graph_free(&graph);
    if (error)
        return refuse(order, error);
    tell(order, "Heap dump file created [%" PRIu64 " bytes in %.3f secs]\n", bytes,
         host_clock_seconds(CLOCK_REALTIME) - start);
    return 0;
}

int dumps_gzip_level(const char *text)
{
    return text ? (int)MIN(strtoul(text, NULL, 10), 9) : 0;
}

void dumps_write_if_asked(const char *message)
{
    if (!options_flag_is_on("HeapDumpOnOutOfMemoryError", false))
        return;
    int gzip_level = dumps_gzip_level(options_flag("HeapDumpGzipLevel"));
    char *path = choose_path(gzip_level);
    dprintf(STDOUT_FILENO, "java.lang.OutOfMemoryError: %s\n", message);
    dumps_write(&(struct dump_order){path, STDOUT_FILENO, gzip_level, .has_failed = true});
    free(path);
}
