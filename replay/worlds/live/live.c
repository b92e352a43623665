/* Making the live world, sending each call to its handler, and the buffers that handlers answer in. */
#include "replay/worlds/live/live.h"

#include "replay/worlds/live/key_guard.h"
#include "replay/worlds/live/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_ALIGNMENT = 4096, /* reads that bypass the page cache need it */
    FAILURE_STATUS = 125,
};

#define AS_HANDLER(name, number, traits) [number] = live_##name,
static int64_t (*const handlers[WORLD_OPERATION_LIMIT])(struct live_world *,
                                                        struct world_call *) = {WORLD_OPERATIONS(AS_HANDLER)};
#undef AS_HANDLER

static void *must_have(void *memory)
{
    if (!memory) {
        fputs("reprise: the host is out of memory\n", stderr);
        exit(FAILURE_STATUS);
    }
    return memory;
}

void *live_grow(void *items, size_t old_count, size_t count, size_t item_size)
{
    char *grown = must_have(reallocarray(items, count, item_size));
    memset(grown + old_count * item_size, 0, (count - old_count) * item_size);
    return grown;
}

static char *buffer_reserve(struct live_buffer *buffer, size_t kept, size_t size)
{
    if (buffer->bytes && size <= buffer->capacity)
        return buffer->bytes;
    size_t capacity = buffer->capacity ? buffer->capacity : BUFFER_ALIGNMENT;
    while (capacity < size)
        capacity *= 2;
    char *bytes = must_have(aligned_alloc(BUFFER_ALIGNMENT, capacity));
    if (buffer->bytes)
        memcpy(bytes, buffer->bytes, kept);
    free(buffer->bytes);
    *buffer = (struct live_buffer){bytes, capacity};
    return bytes;
}

void *live_output(struct live_world *world, struct world_call *call, size_t length)
{
    char *bytes = buffer_reserve(&world->output, call->output.length, length);
    call->output = (struct world_bytes){bytes, length};
    return bytes;
}

void live_output_append(struct live_world *world, struct world_call *call, const void *bytes, size_t length)
{
    size_t start = call->output.length;
    memcpy((char *)live_output(world, call, start + length) + start, bytes, length);
}

void live_output_text(struct live_world *world, struct world_call *call, const char *text)
{
    live_output_append(world, call, text, strlen(text) + 1);
}

void live_output_identity(struct live_world *world, struct world_call *call, const struct stat *status)
{
    struct world_file_identity identity = {(int64_t)status->st_dev, (int64_t)status->st_ino};
    live_output_append(world, call, &identity, sizeof identity);
}

const char *live_input_text(struct live_world *world, const struct world_call *call, int index)
{
    struct world_bytes input = call->inputs[index];
    char *text = buffer_reserve(&world->texts[index], 0, input.length + 1);
    if (input.length)
        memcpy(text, input.data, input.length);
    text[input.length] = 0;
    return text;
}

LIVE(settle)
{
    return call->result;
}

LIVE(pick_waiter)
{
    return call->result;
}

LIVE(stale_read)
{
    return call->result;
}

LIVE(keep_reference)
{
    return call->result;
}

static void perform(struct world *world, struct world_call *call)
{
    if (call->operation != WORLD_settle)
        call->output = (struct world_bytes){0};
    call->result = handlers[call->operation]((struct live_world *)world, call);
    key_guard_screen((struct live_world *)world, call);
}

/* It is asked for the time of a wake straight after that. */
static struct world_time time_so_far(struct world *interface)
{
    enum { NANOS_PER_MILLI = 1000000 };
    const struct live_world *world = (struct live_world *)interface;
    return (struct world_time){(uint64_t)world->wall_start / NANOS_PER_MILLI,
                               (uint64_t)(live_steady_nanos() - world->steady_start) / NANOS_PER_MILLI};
}

struct world *live_world_create(const char *java_home, char *error, size_t error_size)
{
    struct live_world *world = live_grow(NULL, 0, 1, sizeof *world);
    world->world.perform = perform;
    world->world.mapping_holds = live_mapping_holds;
    world->world.time = time_so_far;
    world->wall_start = live_wall_nanos();
    world->steady_start = live_steady_nanos();
    live_descriptors_create(world);
    if (live_classes_create(world, java_home, error, error_size)) {
        if (live_watches_create(world) && live_signals_create())
            return &world->world;
        snprintf(error, error_size, "cannot set up waiting for descriptors and signals: %s", strerror(errno));
    }
    live_world_destroy(&world->world);
    return NULL;
}

void live_world_destroy(struct world *interface)
{
    struct live_world *world = (struct live_world *)interface;
    if (!world)
        return;
    live_mappings_destroy(world);
    live_descriptors_destroy(world);
    live_watches_destroy(world);
    live_signals_destroy();
    live_classes_destroy(world);
    free(world->output.bytes);
    free(world->texts[0].bytes);
    free(world->texts[1].bytes);
    free(world);
}
