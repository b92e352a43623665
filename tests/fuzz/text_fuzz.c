/* Gives libFuzzer's inputs to the parsers of what people type and of what tools send. The first byte chooses one.
 * `REPRISE_SEED_FILE=FILE` writes a first input for each, as FILE-0 and so on. */
/* clang-format off */
/* links: analysis/heap/names analysis/hunt/plan. analysis/hunt/stored_plan analysis/suite/selection analysis/system/fault. analysis/system/stored_faults base cli/cluster/goal_syntax cli/debug/source_index cli/flags cli/hunt/manifest cli/hunt/system_file cli/java/attach_socket cli/java/diagnostic_commands cli/java/word_list cluster/sweep/hotspot_pauses debugger/core/ids debugger/dap/messages debugger/eval/datum debugger/eval/expression replay/worlds/live/host_limits store/experiment vm/arena/arena vm/arena/text vm/gc/flags vm/gc/prices vm/launch/option_syntax vm/launch/spelling */
/* clang-format on */
#include "analysis/hunt/stored_plan.h"
#include "analysis/suite/selection.h"
#include "analysis/system/stored_faults.h"
#include "base/lines.h"
#include "cli/cluster/goal_syntax.h"
#include "cli/debug/source_index.h"
#include "cli/hunt/manifest.h"
#include "cli/hunt/system_file.h"
#include "cli/java/diagnostic_commands.h"
#include "cli/java/word_list.h"
#include "cli/output.h"
#include "cluster/sweep/hotspot_pauses.h"
#include "debugger/dap/adapter.h"
#include "debugger/dap/requests.h"
#include "debugger/eval/expression.h"
#include "replay/worlds/live/host_limits.h"
#include "vm/arena/pool.h"
#include "vm/gc/flags.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <zip.h>

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input, with a zero byte after it. */
static char *text;
static size_t length;

static char folder[] = "/tmp/reprise-fuzz-XXXXXX", path[sizeof folder + sizeof "/Input.java"];
static jmp_buf refusal;
static struct problem problem;

/* A parser that ends the process with its message frees nothing. */
int __lsan_is_turned_off(void) /* NOLINT(*-reserved-identifier,cert-dcl*) */
{
    return 1;
}

void fail(const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    longjmp(refusal, 1);
}

/* There is no machine, and ASan sees more in the host's memory. */
void *meta_resize(void *block, size_t size)
{
    return problem_require_memory(realloc(block, size));
}

void meta_free(void *block)
{
    free(block);
}

/* A system file names folders to copy, and this machine's are not to be read. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int scandir(const char *name, struct dirent ***entries, int (*filter)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    (void)name, (void)entries, (void)filter, (void)compare;
    errno = ENOENT;
    return -1;
}

/* While it is set, each file that is opened holds a part of the input. The parts end in zero bytes, and the last is
 * every file of every control group. */
static bool invents_files;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
FILE *fopen(const char *name, const char *mode)
{
    if (!invents_files)
        return fopen64(name, mode);
    char *part = text;
    int skipped = strcmp(name, "/proc/self/cgroup") == 0 ? 0 : strcmp(name, "/proc/self/mountinfo") == 0 ? 1 : 2;
    for (; skipped && part + strlen(part) < text + length; skipped--)
        part += strlen(part) + 1;
    return fmemopen(part, strlen(part), "r");
}

static void write_file(const char *name, const char *bytes, size_t count)
{
    FILE *file = fopen(name, "we");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0)
        abort();
}

static const char *as_file(void)
{
    write_file(path, text, length);
    return path;
}

static void system_file(void)
{
    static struct system_file file;
    system_file_read(as_file(), &file);
}

static void typed_lines(void)
{
    struct lines lines;
    if (!lines_open(&lines, as_file(), &problem))
        return;
    while (lines_next(&lines))
        continue;
    lines_close(&lines, &problem);
}

static void argument_file(void)
{
    struct word_list words = {0};
    word_list_split_file(&words, text);
    word_list_split_variable(&words, text);
    word_list_free(&words);
}

static void goal(void)
{
    goal_parse(text, &(Experiment)EXPERIMENT__INIT, &problem);
}

static void price(void)
{
    LOCAL_TEXT(option);
    LOCAL_TEXT(error);
    text_printf(&option, "-XX:Cost=%s", text);
    heap_take_option(text_chars(&option), &error);
}

static void test_selection(void)
{
    json_t *list = json_pack("[s]", text);
    struct test_selection selection = {list, NULL, list};
    if (list && selection_is_tag_expression(text))
        selection_has_tags(&selection, "fast,db");
    selection_may_have(&selection, "shop.CartTest$Inner");
    selection_has(&selection, "shop.CartTest#adds[12][3]");
    json_decref(list);
}

static void expression(void)
{
    expression_free(expression_parse(text, &problem));
}

static void source_package(void)
{
    source_index_fits(as_file(), "com/example/Input.java");
}

static void manifest(void)
{
    zip_t *jar = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    zip_file_add(jar, "META-INF/MANIFEST.MF", zip_source_buffer(jar, text, length, 0), 0);
    zip_set_file_compression(jar, 0, ZIP_CM_STORE, 0);
    zip_close(jar);
    LOCAL_BUFFER(paths);
    manifest_class_path(path, &paths);
}

static void stored_plan(void)
{
    json_t *stored = json_loadb(text, length, 0, NULL);
    struct kept_plan kept = {0};
    stored_plan_read(stored, &kept);
    buffer_free(&kept.plan.choices);
    buffer_free(&kept.knowledge);
    json_decref(stored);
}

static void stored_faults(void)
{
    static struct system system = {.nodes = {{.name = "a"}, {.name = "b"}}, .count = 2};
    json_t *stored = json_loadb(text, length, 0, NULL);
    struct fault_plan plan = {0};
    stored_faults_read(stored, &system, &plan);
    buffer_free(&plan.faults);
    json_decref(stored);
}

static void adapter_messages(void)
{
    int file = open(as_file(), O_RDONLY | O_CLOEXEC);
    dup2(file, STDIN_FILENO);
    close(file);
    for (json_t *message; (message = dap_receive());)
        json_decref(message);
}

/* It is not answered, since a request may name a file to write. */
static void attach_request(void)
{
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    /* Without a name it gets a new one, which is no file. */
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) < 0 ||
        listen(listener, 1) < 0 || getsockname(listener, (struct sockaddr *)&address, &size) < 0)
        abort();
    int tool = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (tool < 0 || connect(tool, (struct sockaddr *)&address, size) < 0 || write(tool, text, length) < 0)
        abort();
    shutdown(tool, SHUT_WR);
    struct attach_request request;
    if (attach_socket_accept(listener, &request)) {
        diagnostic_asks_for_collection(&request);
        close(request.connection);
    }
    close(tool);
    close(listener);
}

static void hotspot_log(void)
{
    json_t *report = json_object();
    hotspot_pauses_add(report, as_file());
    json_decref(report);
}

static void control_groups(void)
{
    invents_files = true;
    struct memory_limits memory = host_limits_memory(true);
    if (!host_limits_processors(true) || !memory.total_bytes || memory.free_bytes > memory.total_bytes)
        abort();
    invents_files = false;
}

#define PARSER(function, sample)             \
    {                                        \
        function, sample, sizeof(sample) - 1 \
    }
static const struct {
    void (*parse)(void);
    const char *sample;
    size_t sample_length;
} parsers[] = {
    PARSER(system_file, "faults = default, io-error # c\nat-once = 2\npatience = 20s\ndisk = ext4\nknown = 'x'\n[a]\n"
                        "java = -cp \"c d\" A#b \\\n  x\nenv E = v ; c\nfile d/f = 1\\n\nstart = 1.5 min\n"
                        "on-exit = restart\ndriver = yes\n[b]\nfiles = f\n"),
    PARSER(typed_lines, "\xef\xbb\xbfgc = \"a b\", 'c'\xc2\xa0\xe2\x80\x9cx\xe2\x80\x9d # c\r\n\rname: it's\n"),
    PARSER(argument_file, "-cp \"a b\\\n  c\\t\" # c\r\n'd'e"),
    PARSER(goal, "footprint, pause <= 50ms, latency<1s,gc<10%,heap<512m"),
    PARSER(price, "copied_bytes:0.25"),
    PARSER(test_selection, "!(fast | any()) & none(), db"),
    PARSER(test_selection, "*Test.adds()[1*"),
    PARSER(expression,
           "!(#12.a[i + 0x1fL].b(\"\\u00e9\\n\", 'c') >= -1.5e3f) && $exception instanceof A.B ? (int) x : null"),
    PARSER(source_package, "\xef\xbb\xbf/* a */ // b\npackage com . example;"),
    PARSER(manifest, "Manifest-Version: 1.0\r\nClass-Path: a%20b.jar li\r\n b/c.jar\r\n\r\nName: x\n"),
    PARSER(stored_plan, "{\"boot_seed\":1,\"late\":true,\"points\":2,\"long_turns\":false,\"patience\":1,"
                        "\"processors\":2,\"start\":[1,2,3],\"choices\":[[1,2,3,4,5,6]],\"contended\":[7]}"),
    PARSER(stored_faults, "{\"nodes\":[\"a\",\"b\"],\"seed\":1,\"wall_nanos\":5,\"faults\":[[1,1,2,3,0,9,1,2,0]]}"),
    PARSER(adapter_messages, "Content-Length: 15\r\nOther: x\r\n\r\n{\"command\":\"x\"}"),
    PARSER(attach_request, "1\0jcmd\0GC.run -a='b c' \"d\"\0\0\0"),
    PARSER(hotspot_log, "[0.1s][info][gc] GC(3) Pause Young (Allocation Failure) 9M->2M(30M) 1.250ms\n"),
    PARSER(control_groups,
           "0::/a/b\n3:cpu,memory:/a\n\0"
           "1 2 0:3 / /sys/a\\040b rw - cgroup2 none rw\n1 2 0:4 /a /c rw - cgroup none rw,cpu,memory\n\0"
           "150000 100000\nhierarchical_memory_limit 4096\n"),
};

static void remove_folder(void)
{
    unlink(path);
    rmdir(folder);
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count, (void)words;
    if (!mkdtemp(folder) || atexit(remove_folder) != 0)
        abort();
    snprintf(path, sizeof path, "%s/Input.java", folder);
    const char *seeds = getenv("REPRISE_SEED_FILE");
    for (size_t i = 0; seeds && i < COUNT_OF(parsers); i++) {
        LOCAL_BUFFER(seed);
        buffer_append(&seed, &(uint8_t){(uint8_t)i}, 1);
        buffer_append(&seed, parsers[i].sample, parsers[i].sample_length);
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s-%zu", seeds, i);
        write_file(name, (const char *)seed.data, seed.length);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || *data >= COUNT_OF(parsers))
        return 0;
    length = size - 1;
    text = problem_require_memory(calloc(size, 1));
    memcpy(text, data + 1, length);
    /* The reader of a system file enters its folder. */
    int here = open(".", O_PATH | O_CLOEXEC);
    if (!setjmp(refusal))
        parsers[*data].parse();
    if (here < 0 || fchdir(here) < 0)
        abort();
    /* A parser that ends the process with its message closes nothing. */
    close_range((unsigned)here, UINT_MAX, 0);
    free(text);
    return 0;
}
