/* Reads the two variables, and writes the map by which `perf` names compiled code. */
#include "cli/compiler_setup.h"

#include "base/problem.h"
#include "cli/output.h"
#include "vm/tiers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *perf_map;

static uint32_t parse_count(const char *name, const char *text)
{
    char *end;
    unsigned long count = strtoul(text, &end, 10);
    if (!*text || *end || count > INT32_MAX)
        fail("%s must be a number of runs, or 0 for never, not \"%s\"", name, text);
    return (uint32_t)count;
}

static void add_to_perf_map(const void *start, size_t bytes, const char *name)
{
    fprintf(perf_map, "%lx %zx ", (uintptr_t)start, bytes);
    printable_print(perf_map, name);
    fputc('\n', perf_map);
}

/* `perf` looks in no other folder. Anybody may write there, so no file that exists is opened. */
static void open_perf_map(void)
{
    char path[sizeof "/tmp/perf-2147483647.map"];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0 || !(perf_map = fdopen(descriptor, "w")))
        fail("cannot write %s: %s", path, strerror(errno));
    setlinebuf(perf_map);
    tier_settings.code_written = add_to_perf_map;
}

static void take_setting(char *value)
{
    const char *name = strsep(&value, "=");
    if (value && strcmp(name, "optimise-after") == 0) {
        tier_settings.optimise_after = parse_count(name, value);
    } else if (value && strcmp(name, "exit-every") == 0) {
        tier_settings.exit_every = parse_count(name, value);
    } else if (value && strcmp(name, "dump") == 0) {
        tier_settings.dumped_method = strsep(&value, ":");
        tier_settings.dumped_pass = value;
    } else if (!value && strcmp(name, "no-vectors") == 0) {
        tier_settings.avoids_vectors = true;
    } else if (!value && strcmp(name, "perf-map") == 0) {
        open_perf_map();
    } else if (*name || value) {
        fail("REPRISE_COMPILER takes optimise-after=N, exit-every=N, no-vectors, dump=METHOD[:PASS] and perf-map, with "
             "commas between them; not \"%s\"",
             name);
    }
}

void compiler_setup_from_environment(void)
{
    static char *settings;
    const char *runs = getenv("REPRISE_COMPILE_AFTER"), *list = getenv("REPRISE_COMPILER");
    if (runs && *runs)
        tier_settings.compile_after = parse_count("REPRISE_COMPILE_AFTER", runs);
    settings = list ? problem_require_memory(strdup(list)) : NULL;
    for (char *rest = settings; rest;)
        take_setting(strsep(&rest, ","));
}
