/* Each of the older operations is a diagnostic command under another name. */
#include "cli/java/diagnostic_commands.h"

#include "analysis/heap/histogram.h"
#include "analysis/heap/machine_graph.h"
#include "analysis/heap/names.h"
#include "analysis/oom/spaces.h"
#include "analysis/state/system_properties.h"
#include "cli/heap/dumps.h"
#include "cli/heap/heap_text.h"
#include "cli/java/perf_counters.h"
#include "vm/inspect/thread_dump.h"
#include "vm/launch/options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WORDS = 16 };

/* The words after a command's name. */
struct words {
    const char *items[MOST_WORDS];
    size_t count;
};

/* What follows the option's = sign, "true" if there is none, or NULL if it is not given. */
static const char *option(const struct words *words, const char *name)
{
    for (size_t i = 0, length = strlen(name); i < words->count; i++)
        if (strncmp(words->items[i], name, length) == 0 && strchr("=", words->items[i][length]))
            return words->items[i][length] ? words->items[i] + length + 1 : "true";
    return NULL;
}

static void print_threads(const struct words *words)
{
    (void)words;
    LOCAL_TEXT(dump);
    thread_dump(&dump);
    fputs(text_chars(&dump), stdout);
}

static void print_histogram(const struct words *words)
{
    (void)words;
    struct heap_graph graph;
    machine_graph_build(&graph);
    struct histogram histogram = {0};
    histogram_add_graph(&histogram, &graph, true, 1);
    heap_text_histogram(histogram_finish(&histogram, SIZE_MAX), SIZE_MAX);
}

static void dump_heap(const struct words *words)
{
    const char *path = option(words, "filename"), *overwrite = option(words, "-overwrite");
    for (size_t i = 0; !path && i < words->count; i++)
        path = words->items[i][0] == '-' ? NULL : words->items[i];
    if (!path) {
        puts("GC.heap_dump needs the name of a file");
        return;
    }
    fflush(stdout);
    dumps_write(&(struct dump_order){path, STDOUT_FILENO, dumps_gzip_level(option(words, "-gz")),
                                     .overwrites = overwrite && strcmp(overwrite, "true") == 0});
}

static void print_heap(const struct words *words)
{
    (void)words;
    size_t index;
    json_t *pool, *pools = json_object_get(spaces_summary(), "pools");
    json_array_foreach(pools, index, pool)
    {
        printf(" %-24s total %lldK, used %lldK\n", json_string_value(json_object_get(pool, "name")),
               json_integer_value(json_object_get(pool, "capacity_bytes")) >> 10,
               json_integer_value(json_object_get(pool, "used_bytes")) >> 10);
    }
}

/* The collection came before the copy was made. */
static void collect(const struct words *words)
{
    (void)words;
    puts("Command executed successfully");
}

static void print_command_line(const struct words *words)
{
    (void)words;
    fputs("VM Arguments:\njvm_args:", stdout);
    for (uint32_t i = 0; i < options.vm_arguments.count; i++)
        printf(" %s", options.vm_arguments.items[i]);
    printf("\njava_command: %s\njava_class_path (initial): %s\nLauncher Type: SUN_STANDARD\n",
           options_property("sun.java.command") ?: "", options_property("java.class.path") ?: "");
}

static void print_flags(const struct words *words)
{
    (void)words;
    const char *name;
    json_t *value, *sizes = json_object_get(spaces_summary(), "flags");
    json_object_foreach(sizes, name, value)
    {
        if (!options_flag(name))
            printf("-XX:%s=%lld ", name, json_integer_value(value));
    }
    for (uint32_t i = 0; i < options.flags.count; i++) {
        struct property flag = options.flags.items[i];
        if (strcmp(flag.value, "true") == 0 || strcmp(flag.value, "false") == 0)
            printf("-XX:%c%s ", *flag.value == 't' ? '+' : '-', flag.name);
        else
            printf("-XX:%s=%s ", flag.name, flag.value);
    }
    putchar('\n');
}

/* For Properties.load, whose escapes are JSON's but for the quotation mark and the backspace. */
static void print_property_text(const char *text, bool is_name)
{
    char *escaped = json_dumps(json_string(text), JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    for (const char *at = escaped + 1; at[1]; at++) {
        if (*at == '\\' && (at[1] == '"' || at[1] == 'b'))
            fputs(*++at == 'b' ? "\\u0008" : "\"", stdout);
        else if (*at == '\\')
            printf("\\%c", *++at);
        else
            printf(strchr("=:#!", *at) || (*at == ' ' && (is_name || at == escaped + 1)) ? "\\%c" : "%c", *at);
    }
    free(escaped);
}

static void print_properties(const struct words *words)
{
    (void)words;
    const char *name;
    json_t *value, *properties = system_properties_json();
    json_object_foreach(properties, name, value)
    {
        print_property_text(name, true);
        putchar('=');
        print_property_text(json_string_value(value), false);
        putchar('\n');
    }
}

static void print_uptime(const struct words *words)
{
    (void)words;
    printf("%.3f s\n", perf_counters_uptime_seconds());
}

static void print_version(const struct words *words)
{
    (void)words;
    printf("%s version %s\nJDK %s\n", options_property("java.vm.name"), options_property("java.vm.version"),
           json_string_value(json_object_get(system_properties_json(), "java.version")) ?: "");
}

static void print_help(const struct words *words);

static const struct {
    const char *name;
    void (*run)(const struct words *words);
} commands[] = {
    {"GC.class_histogram", print_histogram},
    {"GC.heap_dump", dump_heap},
    {"GC.heap_info", print_heap},
    {"GC.run", collect},
    {"Thread.print", print_threads},
    {"VM.command_line", print_command_line},
    {"VM.flags", print_flags},
    {"VM.system_properties", print_properties},
    {"VM.uptime", print_uptime},
    {"VM.version", print_version},
    {"help", print_help},
};

static void print_help(const struct words *words)
{
    (void)words;
    puts("The following commands are available:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        puts(commands[i].name);
}

/* In place. Quotation marks of either kind hold a word together. */
static struct words split(char *line)
{
    struct words words = {0};
    for (char *at = line; *(at += strspn(at, " \n")) && words.count < MOST_WORDS;) {
        char *end = at, quote = 0;
        words.items[words.count++] = at;
        for (; *at && (quote || !strchr(" \n", *at)); at++)
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? '\0' : *at;
            else
                *end++ = *at;
        at += *at != '\0';
        *end = '\0';
    }
    return words;
}

static bool run_line(const char *line)
{
    struct words words = split(names_format("%s", line));
    for (size_t i = 0; words.count && i < COUNT_OF(commands); i++)
        if (strcmp(words.items[0], commands[i].name) == 0) {
            memmove(words.items, words.items + 1, --words.count * sizeof *words.items);
            puts("0");
            commands[i].run(&words);
            return true;
        }
    return false;
}

bool diagnostic_asks_for_collection(const struct attach_request *request)
{
    char line[ATTACH_REQUEST_BYTES];
    snprintf(line, sizeof line, "%s", request->arguments[0]);
    struct words words = split(line);
    return strcmp(request->operation, "jcmd") == 0 && words.count && strcmp(words.items[0], "GC.run") == 0;
}

static void inspect_heap(const char *path)
{
    int file = *path ? open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR) : STDOUT_FILENO;
    if (file < 0) {
        printf("0\nUnable to create %s: %s\n", path, strerror(errno));
        return;
    }
    int connection = dup(STDOUT_FILENO);
    dprintf(connection, "0\n");
    dup2(file, STDOUT_FILENO);
    print_histogram(NULL);
    if (*path)
        dprintf(connection, fflush(stdout) == 0 ? "Heap inspection file created: %s\n" : "Unable to write %s\n", path);
}

void diagnostic_answer(const struct attach_request *request)
{
    const char *operation = request->operation, *const *arguments = request->arguments;
    if (strcmp(operation, "jcmd") == 0) {
        if (!run_line(arguments[0]))
            printf("1\nreprise has no diagnostic command \"%s\"; `help` lists those that it has\n", arguments[0]);
    } else if (strcmp(operation, "threaddump") == 0) {
        run_line("Thread.print");
    } else if (strcmp(operation, "properties") == 0) {
        run_line("VM.system_properties");
    } else if (strcmp(operation, "inspectheap") == 0) {
        inspect_heap(arguments[1]);
    } else if (strcmp(operation, "dumpheap") == 0) {
        dprintf(STDOUT_FILENO, "0\n");
        dumps_write(&(struct dump_order){arguments[0], STDOUT_FILENO, .gzip_level = dumps_gzip_level(arguments[2])});
    } else {
        printf("1\nreprise does not support the attach operation \"%s\"\n", operation);
    }
}
