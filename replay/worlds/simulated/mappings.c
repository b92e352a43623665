/* The simulated world's mapped files. Only the program itself can change one, through another mapping of it. */
#include "replay/worlds/simulated/parts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>

struct mapping {
    struct simulated_node *node; /* NULL once it is unmapped */
    int64_t offset;
};

static struct {
    VECTOR(struct mapping) mappings;
    uint32_t first_own;
} table MACHINE_STATE;

void simulated_mappings_begin(uint32_t first_number)
{
    table = (typeof(table)){.first_own = first_number};
}

/* The machine's copy is all that there is of such a mapping. */
static bool is_the_replays(int64_t number)
{
    return (uint64_t)number < table.first_own;
}

static struct mapping *mapping_of(int64_t number)
{
    if (number == WORLD_NATIVE_MEMORY)
        simulated_refuse("memory that native code can reach");
    uint64_t index = (uint64_t)number - table.first_own;
    if (index >= table.mappings.count || !table.mappings.items[index].node)
        simulated_refuse("a file that the recorded run had mapped");
    return &table.mappings.items[index];
}

SIMULATED(map)
{
    const struct simulated_file *file =
        simulated_file_open_for(call->arguments[0], call->arguments[1] ? O_RDONLY : O_WRONLY);
    if (!file || !file->node)
        return file ? -ENODEV : -EACCES;
    vector_push(&table.mappings, (struct mapping){file->node, call->arguments[2]});
    simulated_output_append(call, &file->node->status.identity, sizeof file->node->status.identity);
    return table.first_own + table.mappings.count - 1;
}

SIMULATED(unmap)
{
    if (!is_the_replays(call->arguments[0]))
        mapping_of(call->arguments[0])->node = NULL;
    return 0;
}

SIMULATED(map_read)
{
    const struct mapping *mapping = mapping_of(call->arguments[0]);
    return simulated_node_read(mapping->node, mapping->offset + call->arguments[1], call, (size_t)call->arguments[2]);
}

/* How many of `length` bytes at an offset the file has. */
static size_t bytes_in_file(const struct mapping *mapping, int64_t offset, size_t length)
{
    return MIN(length, (size_t)MAX(mapping->node->status.size - mapping->offset - offset, 0));
}

static int64_t write_at(const struct mapping *mapping, int64_t offset, struct world_bytes bytes)
{
    bytes.length = bytes_in_file(mapping, offset, bytes.length);
    return simulated_node_write(mapping->node, mapping->offset + offset, bytes);
}

SIMULATED(map_write)
{
    return write_at(mapping_of(call->arguments[0]), call->arguments[1], call->inputs[0]);
}

SIMULATED(map_sync)
{
    return simulated_options.disk ? simulated_disk_sync(mapping_of(call->arguments[0])->node, NULL) : 0;
}

bool simulated_mapping_holds(struct world *world, int64_t number, int64_t offset, uint64_t word)
{
    (void)world;
    if (is_the_replays(number))
        return true;
    uint64_t index = (uint64_t)number - table.first_own;
    if (index >= table.mappings.count || !table.mappings.items[index].node)
        return false;
    const struct mapping *mapping = &table.mappings.items[index];
    return mapping->node->host_file >= 0 ||
           (bytes_in_file(mapping, offset, sizeof word) == sizeof word &&
            memcmp(mapping->node->content + mapping->offset + offset, &word, sizeof word) == 0);
}

/* Whether the bytes of a call reach into a page that the file does not. */
static bool faults(const struct mapping *mapping, const struct world_call *call)
{
    return (size_t)(mapping->offset + call->arguments[1]) + call->inputs[0].length >
           align_up((size_t)mapping->node->status.size, PAGE_BYTES);
}

SIMULATED(map_refresh)
{
    const struct mapping *mapping = is_the_replays(call->arguments[0]) ? NULL : mapping_of(call->arguments[0]);
    if (!mapping || mapping->node->host_file >= 0)
        return 0;
    if (faults(mapping, call))
        return -EFAULT;
    int64_t position = mapping->offset + call->arguments[1];
    size_t length = bytes_in_file(mapping, call->arguments[1], call->inputs[0].length);
    if (!length || memcmp(mapping->node->content + position, call->inputs[0].data, length) == 0)
        return 0;
    return simulated_node_read(mapping->node, position, call, length);
}

static int64_t store(const struct world_call *call, struct world_bytes bytes)
{
    if (is_the_replays(call->arguments[0]))
        return 0;
    const struct mapping *mapping = mapping_of(call->arguments[0]);
    return faults(mapping, call) || write_at(mapping, call->arguments[1], bytes) < 0 ? -EFAULT : 0;
}

SIMULATED(map_store)
{
    return store(call, call->inputs[0]);
}

/* Nothing can have come between the machine's read and this. */
SIMULATED(map_exchange)
{
    return store(call, call->inputs[1]);
}
