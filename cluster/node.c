/* Asks Linux about the computer. */
#include "cluster/node.h"

#include "base/lines.h"
#include "replay/worlds/live/host_limits.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From a file of "name: value" lines. Leaves `value` as it is if there is none. */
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
    char kilobytes[32] = "0";
    read_fact("/proc/meminfo", "MemAvailable", kilobytes, sizeof kilobytes);
    uint64_t available = strtoull(kilobytes, NULL, 10) << 10, limit = host_limits_memory(true).total_bytes;
    return limit < available ? limit : available;
}

struct cluster_node node_describe(void)
{
    struct cluster_node node = {
        .hardware = "unknown", .processors = host_limits_processors(true), .available_bytes = available_bytes()};
    const char *name = getenv("SLURMD_NODENAME");
    if (name)
        snprintf(node.name, sizeof node.name, "%s", name);
    else
        gethostname(node.name, sizeof node.name - 1);
    read_fact("/proc/cpuinfo", "model name", node.hardware, sizeof node.hardware);
    return node;
}
