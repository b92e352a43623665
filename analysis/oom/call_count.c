/* Hears the chosen methods being entered. */
#include "analysis/oom/call_count.h"

#include "replay/log/events.h"
#include "vm/inspect/heap.h"

#include <string.h>
#include <xxhash.h>

uint64_t call_count_key(const char *class_name, const char *method_name, const char *descriptor)
{
    uint64_t key = XXH3_64bits(class_name, strlen(class_name));
    key = XXH3_64bits_withSeed(method_name, strlen(method_name), key);
    return XXH3_64bits_withSeed(descriptor, strlen(descriptor), key);
}

static uint64_t key_of(struct method *method)
{
    return call_count_key(class_external_name(method->holder), method->name->text, method->descriptor->text);
}

static void on_arrived(struct observer *observer, const struct arrival *arrival)
{
    struct call_count *self = OWNER(observer, struct call_count, observer);
    if (!arrival->enters || !current_thread->object)
        return;
    uint64_t key = key_of(arrival->method), bytes = heap_statistics().allocated_bytes;
    if (!(*key_map_at(&self->calls, key))++)
        *key_map_at(&self->first_bytes, key) = bytes;
    key += object_at(current_thread->object)->number;
    *key_map_at(&self->latest_bytes, key) = bytes;
    *key_map_at(&self->latest_objects, key) = heap_allocation_count();
}

void call_count_create(struct call_count *count, struct observer *rest)
{
    *count = (struct call_count){.observer = {.arrived = on_arrived, .next = rest}};
}

void call_count_clear(struct call_count *count)
{
    key_map_free(&count->calls);
    key_map_free(&count->first_bytes);
    key_map_free(&count->latest_bytes);
    key_map_free(&count->latest_objects);
}

bool call_count_wants(const struct call_count *count, struct method *method, uint32_t offset)
{
    return (offset == 0 || offset == PROBE_ANY_OFFSET) && key_map_get(&count->chosen, key_of(method));
}
