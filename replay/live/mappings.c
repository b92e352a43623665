/* The host's side of mapped files. The machine sees only copies of pieces.
 *
 * Each is a real mapping, not a duplicated descriptor: closing a duplicate would drop the program's locks on the file.
 */
#include "replay/live/parts.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HOST_PAGE_BYTES = 4096 };

struct host_mapping {
    char *start; /* NULL while the number is free */
    size_t length;
};

struct live_mappings {
    size_t capacity;
    struct host_mapping *items;
};

static struct host_mapping *free_number(struct live_world *world)
{
    if (!world->mappings)
        world->mappings = live_grow(NULL, 0, 1, sizeof *world->mappings);
    struct live_mappings *all = world->mappings;
    for (size_t number = 0; number < all->capacity; number++)
        if (!all->items[number].start)
            return &all->items[number];
    size_t old = all->capacity;
    all->capacity = old ? old * 2 : 16;
    all->items = live_grow(all->items, old, all->capacity, sizeof *all->items);
    return &all->items[old];
}

/* The mapping that a call names, if it has `length` bytes at the call's offset; otherwise NULL. */
static struct host_mapping *mapping_of(const struct live_world *world, const struct world_call *call, uint64_t length)
{
    uint64_t number = (uint64_t)call->arguments[0], offset = (uint64_t)call->arguments[1];
    if (!world->mappings || number >= world->mappings->capacity)
        return NULL;
    struct host_mapping *mapping = &world->mappings->items[number];
    return mapping->start && offset <= mapping->length && length <= mapping->length - offset ? mapping : NULL;
}

void live_mappings_destroy(struct live_world *world)
{
    if (!world->mappings)
        return;
    for (size_t number = 0; number < world->mappings->capacity; number++)
        if (world->mappings->items[number].start)
            munmap(world->mappings->items[number].start, world->mappings->items[number].length);
    free(world->mappings->items);
    free(world->mappings);
}

static sigjmp_buf fault_exit;

static void leave_copy(int signal __attribute__((unused)))
{
    siglongjmp(fault_exit, 1);
}

/* Copies page by page until one lies past the file's end, which raises SIGBUS, and returns how much was copied. With
 * `sparingly`, equal pages are not written, so that the holes of a sparse file stay holes. */
static size_t copy_pages(char *to, const char *from, size_t length, bool sparingly)
{
    struct sigaction guard = {.sa_handler = leave_copy}, previous;
    sigaction(SIGBUS, &guard, &previous);
    volatile size_t copied = 0;
    if (!sigsetjmp(fault_exit, true)) {
        while (copied < length) {
            size_t size = length - copied < HOST_PAGE_BYTES ? length - copied : HOST_PAGE_BYTES;
            if (!sparingly || memcmp(to + copied, from + copied, size) != 0)
                memcpy(to + copied, from + copied, size);
            copied += size;
        }
    }
    sigaction(SIGBUS, &previous, NULL);
    return copied;
}

LIVE(map)
{
    int host = live_host_descriptor(world, call->arguments[0]);
    size_t length = (size_t)call->arguments[3];
    struct stat status;
    if (fstat(host, &status) < 0)
        return -errno;
    int protection = call->arguments[1] ? PROT_READ | PROT_WRITE : PROT_READ;
    char *start = mmap(NULL, length, protection, MAP_SHARED, host, call->arguments[2]);
    if (start == MAP_FAILED)
        return -errno;
    struct host_mapping *mapping = free_number(world);
    *mapping = (struct host_mapping){start, length};
    live_output_identity(world, call, &status);
    return mapping - world->mappings->items;
}

LIVE(unmap)
{
    struct host_mapping *mapping = mapping_of(world, call, 0);
    if (!mapping)
        return -EINVAL;
    int64_t result = live_result(munmap(mapping->start, mapping->length));
    mapping->start = NULL;
    return result;
}

LIVE(map_read)
{
    size_t length = (size_t)call->arguments[2];
    struct host_mapping *mapping = mapping_of(world, call, length);
    if (!mapping)
        return -EINVAL;
    char *bytes = live_output(world, call, length);
    call->output.length = copy_pages(bytes, mapping->start + call->arguments[1], length, false);
    return (int64_t)call->output.length;
}

LIVE(map_write)
{
    struct host_mapping *mapping = mapping_of(world, call, call->inputs[0].length);
    if (!mapping)
        return -EINVAL;
    return (int64_t)copy_pages(mapping->start + call->arguments[1], call->inputs[0].data, call->inputs[0].length, true);
}

LIVE(map_sync)
{
    struct host_mapping *mapping = mapping_of(world, call, (uint64_t)call->arguments[2]);
    if (!mapping)
        return -EINVAL;
    return live_result(msync(mapping->start + call->arguments[1], (size_t)call->arguments[2], MS_SYNC));
}
