/* Books what is taken and given back outside the heap. */
#include "analysis/oom/native_ledger.h"

#include "replay/log/events.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/probes.h"
#include "vm/inspect/stacks.h"
#include "vm/world/world.h"

#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

enum { SMALLEST_POOL_BYTES = 64 << 10, FEWEST_PARTS = 4, MOST_PARTS = 1 << 20, MAKER_DEPTH = 8 };

struct native_block *native_ledger_find(const struct native_ledger *ledger, int64_t address)
{
    uint64_t place = key_map_get(&ledger->blocks_by_address, address);
    return place ? &BUFFER_ITEMS(&ledger->blocks, struct native_block)[place - 1] : NULL;
}

static bool passes_through(const json_t *frames, const char *prefix)
{
    for (size_t i = 0; i < json_array_size(frames); i++)
        if (strncmp(json_string_value(json_array_get(frames, i)), prefix, strlen(prefix)) == 0)
            return true;
    return false;
}

/* Stacks that have the same innermost line of the user's are one site. */
static uint32_t site_of_line(struct native_ledger *ledger, struct native_site site)
{
    json_t *whole = call_stacks_whole(&ledger->provenance->stacks, site.stack);
    json_t *outer = call_stacks_own(&ledger->provenance->stacks, site.stack, 1);
    const json_t *users = call_stacks_users_frame(&ledger->provenance->stacks, site.stack);
    if (site.kind == NATIVE_UNSAFE && passes_through(whole, "java.nio.DirectByteBuffer.<init>"))
        site.kind = NATIVE_DIRECT;
    site.is_of_class_loading = passes_through(whole, "jdk.internal.loader.");
    site.is_jdk_image = site.kind == NATIVE_MAPPING && passes_through(whole, "jdk.internal.jimage.");
    const char *line = json_string_value(users ?: json_array_get(outer, 0)) ?: "";
    uint64_t traits = site.kind << 3 | site.is_jdk_image << 2 | site.is_of_class_loading << 1 | site.is_of_parts;
    uint64_t *place = key_map_at(&ledger->sites_by_line, XXH3_64bits_withSeed(line, strlen(line), traits));
    if (!*place) {
        BUFFER_PUSH(&ledger->sites, struct native_site, site);
        *place = BUFFER_COUNT(&ledger->sites, struct native_site);
    }
    json_decref(whole);
    json_decref(outer);
    return *place - 1;
}

static uint32_t current_site(struct native_ledger *ledger, enum native_kind kind)
{
    uint32_t stack = provenance_capture_stack(ledger->provenance);
    uint64_t *site = key_map_at(&ledger->sites_by_stack, (uint64_t)stack * NATIVE_KIND_COUNT + kind);
    if (!*site)
        *site = site_of_line(ledger, (struct native_site){.kind = kind, .stack = stack}) + 1;
    return *site - 1;
}

/* The outermost of the nearest constructors: a Deflater, a FileInputStream, a selector. */
static uint32_t current_maker(void)
{
    uint32_t maker = 0, depth = 0;
    for (struct stack_walk walk = stack_walk(current_thread);
         depth++ < MAKER_DEPTH && stack_next(&walk) && walk.method->holder->loader == loader_boot();) {
        jref object = walk.method->name == SYMBOL("<init>") ? call_frame_receiver(&walk) : 0;
        maker = object ? object_at(object)->number : maker;
    }
    return maker;
}

static bool is_cleaning_up(void)
{
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        const struct symbol *name = walk.method->holder->name;
        if (name == SYMBOL("jdk/internal/ref/CleanerImpl") || name == SYMBOL("java/lang/ref/Finalizer") ||
            name == SYMBOL("java/lang/ref/Reference"))
            return true;
    }
    return false;
}

static void book(struct native_site *site, int64_t amount)
{
    site->peak = MAX(site->peak, site->amount + amount);
    site->amount += amount;
}

static bool could_be_pool(const struct native_ledger *ledger, const struct native_block *block)
{
    return block->amount >= SMALLEST_POOL_BYTES && native_ledger_site(ledger, block->site)->kind <= NATIVE_DIRECT;
}

/* How many of the pools, which are in the order of their addresses, start at or below this one. */
static size_t pools_up_to(const struct native_ledger *ledger, int64_t address)
{
    size_t low = 0, high = BUFFER_COUNT(&ledger->pools, int64_t);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (BUFFER_ITEMS(&ledger->pools, int64_t)[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct native_block *pool_around(const struct native_ledger *ledger, int64_t address)
{
    size_t count = pools_up_to(ledger, address);
    struct native_block *pool =
        count ? native_ledger_find(ledger, BUFFER_ITEMS(&ledger->pools, int64_t)[count - 1]) : NULL;
    return pool && address - pool->address < pool->amount ? pool : NULL;
}

static void give_back(struct native_ledger *ledger, int64_t address)
{
    struct native_block *block = native_ledger_find(ledger, address);
    if (!block)
        return;
    if (could_be_pool(ledger, block)) {
        size_t end = pools_up_to(ledger, address) * sizeof address;
        memmove(ledger->pools.data + end - sizeof address, ledger->pools.data + end, ledger->pools.length - end);
        ledger->pools.length -= sizeof address;
    }
    struct native_site *site = native_ledger_site(ledger, block->site);
    *(is_cleaning_up() ? &site->cleaned : &site->closed) += block->amount;
    book(site, -block->amount);
    block->amount = 0;
    uint64_t *place = key_map_at(&ledger->blocks_by_address, address);
    BUFFER_PUSH(&ledger->free_blocks, uint32_t, *place);
    *place = 0;
}

static void take(struct native_ledger *ledger, enum native_kind kind, int64_t address, int64_t amount)
{
    if (!current_thread || !thread_has_frames(current_thread))
        return;
    give_back(ledger, address);
    struct native_block block = {address, amount, current_site(ledger, kind), current_maker(), ledger->censuses, false};
    if (!ledger->free_blocks.length) {
        buffer_extend(&ledger->blocks, sizeof block);
        BUFFER_PUSH(&ledger->free_blocks, uint32_t, BUFFER_COUNT(&ledger->blocks, struct native_block));
    }
    ledger->free_blocks.length -= sizeof(uint32_t);
    uint32_t place = BUFFER_ITEMS(&ledger->free_blocks, uint32_t)[BUFFER_COUNT(&ledger->free_blocks, uint32_t)];
    BUFFER_ITEMS(&ledger->blocks, struct native_block)[place - 1] = block;
    *key_map_at(&ledger->blocks_by_address, address) = place;
    book(native_ledger_site(ledger, block.site), amount);
    if (could_be_pool(ledger, &block)) {
        size_t start = pools_up_to(ledger, address) * sizeof address, rest = ledger->pools.length - start;
        buffer_extend(&ledger->pools, sizeof address);
        memmove(ledger->pools.data + start + sizeof address, ledger->pools.data + start, rest);
        memcpy(ledger->pools.data + start, &address, sizeof address);
    }
}

static void release(struct native_ledger *ledger, enum native_kind kind, int64_t address)
{
    ledger->strangers[kind] += address && !native_ledger_find(ledger, address);
    give_back(ledger, address);
}

static void on_offheap_changed(struct observer *observer, enum offheap_kind kind, int64_t address, size_t bytes)
{
    static const enum native_kind kinds[] = {
        [OFFHEAP_UNSAFE] = NATIVE_UNSAFE, [OFFHEAP_ZLIB] = NATIVE_ZLIB, [OFFHEAP_MAPPING] = NATIVE_MAPPING};
    struct native_ledger *self = OWNER(observer, struct native_ledger, observer);
    if (bytes)
        take(self, kinds[kind], address, (int64_t)bytes);
    else
        release(self, kinds[kind], address);
}

static void take_listed_descriptors(struct native_ledger *ledger, struct world_bytes list)
{
    int32_t descriptor;
    for (size_t at = 0; at + sizeof descriptor <= list.length; at += sizeof descriptor) {
        memcpy(&descriptor, (const char *)list.data + at, sizeof descriptor);
        if (descriptor >= 0)
            take(ledger, NATIVE_DESCRIPTOR, descriptor, 1);
    }
}

static void note_use(struct native_ledger *ledger, int64_t descriptor)
{
    struct native_block *block = native_ledger_find(ledger, descriptor);
    if (block && block->census + 1U < ledger->censuses)
        block->is_used_later = true;
}

static void on_performed(struct observer *observer, const struct world_call *call)
{
    struct native_ledger *self = OWNER(observer, struct native_ledger, observer);
    self->native_calls += call->operation == WORLD_jni_call || call->operation == WORLD_foreign_call;
    if (call->result < 0 || call->result > INT32_MAX)
        return;
    switch (call->operation) {
    case WORLD_open:
    case WORLD_duplicate:
    case WORLD_notifier_create:
    case WORLD_socket_create:
    case WORLD_socket_accept:
    case WORLD_selector_create:
    case WORLD_counter_create:
        take(self, NATIVE_DESCRIPTOR, call->result, 1);
        break;
    case WORLD_pipe:
    case WORLD_process_spawn:
        take_listed_descriptors(self, call->output);
        break;
    case WORLD_close:
        release(self, NATIVE_DESCRIPTOR, call->arguments[0]);
        break;
    case WORLD_read:
    case WORLD_write:
    case WORLD_read_at:
    case WORLD_write_at:
    case WORLD_socket_send:
    case WORLD_socket_receive:
        note_use(self, call->arguments[0]);
        break;
    default:
        break;
    }
}

bool native_ledger_wants(const struct method *method, const struct field *field)
{
    return field && field->descriptor->text[0] == 'J' && method->holder->loader != loader_boot();
}

static void on_approaching(struct observer *observer, const struct probe_point *point)
{
    struct native_ledger *self = OWNER(observer, struct native_ledger, observer);
    if (point->kind == PROBE_WRITE && self->parts.count < MOST_PARTS && pool_around(self, point->access.value.j))
        *key_map_at(&self->parts, point->access.value.j) = provenance_capture_stack(self->provenance);
}

void native_ledger_create(struct native_ledger *ledger, struct provenance *provenance, struct observer *rest)
{
    *ledger = (struct native_ledger){.observer = {.offheap_changed = on_offheap_changed,
                                                  .performed = on_performed,
                                                  .approaching = on_approaching,
                                                  .next = rest},
                                     .provenance = provenance};
}

void native_ledger_clear(struct native_ledger *ledger)
{
    buffer_free(&ledger->sites);
    buffer_free(&ledger->blocks);
    buffer_free(&ledger->free_blocks);
    buffer_free(&ledger->pools);
    key_map_free(&ledger->sites_by_stack);
    key_map_free(&ledger->sites_by_line);
    key_map_free(&ledger->blocks_by_address);
    key_map_free(&ledger->parts);
    native_ledger_create(ledger, ledger->provenance, ledger->observer.next);
}

void native_ledger_add_census(struct native_ledger *ledger)
{
    BUFFER_EACH (struct native_site, site, &ledger->sites)
        site->amounts[ledger->censuses] = site->amount;
    ledger->censuses++;
}

static void move_block(struct native_ledger *ledger, struct native_block *block, uint32_t site)
{
    struct native_site *from = native_ledger_site(ledger, block->site), *to = native_ledger_site(ledger, site);
    for (uint32_t census = block->census; census < ledger->censuses; census++) {
        from->amounts[census] -= block->amount;
        to->amounts[census] += block->amount;
    }
    from->amount -= block->amount;
    to->amount += block->amount;
    to->peak = to->amount;
    block->site = site;
}

void native_ledger_settle_pools(struct native_ledger *ledger)
{
    struct key_map votes = {0}, winners = {0}; /* by the block and a site; and the votes over the site, by the block */
    const struct native_block *first = BUFFER_ITEMS(&ledger->blocks, struct native_block);
    for (size_t i = 0; i < ledger->parts.capacity; i++) {
        struct key_map_entry part = ledger->parts.entries[i];
        const struct native_block *pool = part.key ? pool_around(ledger, (int64_t)part.key) : NULL;
        if (!pool)
            continue;
        uint32_t site =
            site_of_line(ledger, (struct native_site){.kind = NATIVE_UNSAFE, .stack = part.value, .is_of_parts = true});
        uint64_t count = ++*key_map_at(&votes, (uint64_t)(pool - first) << 32 | site);
        uint64_t *winner = key_map_at(&winners, pool - first);
        *winner = MAX(*winner, count << 32 | site);
    }
    BUFFER_EACH (struct native_block, block, &ledger->blocks) {
        uint64_t winner = key_map_get(&winners, block - first);
        if (winner >> 32 >= FEWEST_PARTS)
            move_block(ledger, block, (uint32_t)winner);
    }
    key_map_free(&votes);
    key_map_free(&winners);
}
