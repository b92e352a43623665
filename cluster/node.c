/* Asks Linux about the computer. */
#include "cluster/node.h"

#include "cluster/lines.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From a file of "name: value" lines; with the name "", from a file that is one value. Leaves `value` as it is if there
 * is none. */
static void read_fact(const char *path, const char *name, char *value, size_t size)
{
    struct lines lines;
    struct problem ignored;
    if (!lines_open(&lines, path, &ignored))
        return;
    for (char *line; (line = lines_next(&lines));)
        if (strncmp(line, name, strlen(name)) == 0) {
            char *colon = strchr(line, ':');
            snprintf(value, size, "%s", colon ? lines_trim(colon + 1) : line);
            break;
        }
    lines_close(&lines, &ignored);
}

static uint64_t available_bytes(void)
{
    char kilobytes[32] = "0", container[32] = "max";
    read_fact("/proc/meminfo", "MemAvailable", kilobytes, sizeof kilobytes);
    read_fact("/sys/fs/cgroup/memory.max", "", container, sizeof container);
    uint64_t available = strtoull(kilobytes, NULL, 10) << 10, limit = strtoull(container, NULL, 10);
    return limit && limit < available ? limit : available;
}

struct node node_describe(void)
{
    struct node node = {.hardware = "unknown", .processors = 1, .available_bytes = available_bytes()};
    const char *name = getenv("SLURMD_NODENAME");
    if (name)
        snprintf(node.name, sizeof node.name, "%s", name);
    else
        gethostname(node.name, sizeof node.name - 1);
    read_fact("/proc/cpuinfo", "model name", node.hardware, sizeof node.hardware);
    cpu_set_t usable;
    if (sched_getaffinity(0, sizeof usable, &usable) == 0)
        node.processors = CPU_COUNT(&usable);
    return node;
}
