/* Unsafe's reads and writes, in the heap and off it. One thread runs at a time, so each is atomic among threads. */
#include "vm/classes/layout.h"
#include "vm/compiler/fixed_fields.h"
#include "vm/gc/object_model.h"
#include "vm/inspect/probes.h"
#include "vm/interp/probe_report.h"
#include "vm/interp/stale_reads.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/offheap/mapping.h"
#include "vm/offheap/offheap.h"
#include "vm/revision.h"
#include "vm/threads/stack.h"
#include "vm/world/world.h"

#include <string.h>

#define UNSAFE "jdk/internal/misc/Unsafe"
#define PLACE "Ljava/lang/Object;J"
#define OBJECT "Ljava/lang/Object;"

/* The slots of a method that takes a place, and then its values. */
enum { BASE = 1, OFFSET = 2, VALUE = 4, PLACE_SLOTS = 3 };

/* `place` is an object, or null, and an offset. NULL with an exception pending. */
static void *locate(const union value *place, size_t bytes, bool write)
{
    if (place[0].ref)
        return (char *)object_at(place[0].ref) + place[1].j;
    return offheap_access(place[1].j, bytes, write);
}

/* The method of Unsafe that the program called to reach the running native, which may be that native. */
static const struct method *entry_to_unsafe(void)
{
    const struct method *entry = NULL;
    struct stack_walk walk = stack_walk(current_thread);
    while (stack_next(&walk) && (!entry || walk.method->holder == entry->holder))
        entry = walk.method;
    return entry;
}

static bool has_suffix(const struct symbol *name, const char *suffix)
{
    size_t length = strlen(suffix);
    return name->length >= length && memcmp(name->text + name->length - length, suffix, length) == 0;
}

/* Unsafe's weaker accessors are Java methods that end in its volatile natives, so only their names tell the mode. An
 * update that acquires has a plain write, and one that releases a plain read. */
static enum access_mode ordered_mode(const struct symbol *name, bool write)
{
    if (has_suffix(name, "Acquire"))
        return write ? MODE_PLAIN : MODE_ACQUIRE;
    if (has_suffix(name, "Release"))
        return write ? MODE_RELEASE : MODE_PLAIN;
    return has_suffix(name, "Opaque") ? MODE_OPAQUE : has_suffix(name, "Plain") ? MODE_PLAIN : MODE_VOLATILE;
}

static struct access report(const union value *place, size_t bytes, struct access access)
{
    access.holder = place[0].ref;
    access.offset = (uint64_t)place[1].j;
    access.bytes = bytes;
    if (access.ordered) {
        const struct symbol *name = entry_to_unsafe()->name;
        access.mode = ordered_mode(name, access.write);
        access.is_weak = access.is_update && !access.write && strncmp(name->text, "weak", strlen("weak")) == 0;
        access.is_update = strstr(name->text, "And");
    }
    probe_report(&access);
    return access;
}

static void note_slot(jref *slot, void *context)
{
    (void)slot;
    *(bool *)context = true;
}

/* Whether a read of a number from an object takes in its header or one of its references. */
static bool reads_address(jref object, uint64_t offset, size_t bytes)
{
    if (!layout_may_read_address(class_of(object), offset, bytes) || !revision_has(CHANGE_settled_addresses))
        return false;
    bool found = offset < OBJECT_HEADER_BYTES;
    uintptr_t start = address_of(object) + offset;
    model_visit_within(object, start - start % sizeof(jref), start + bytes, FOLLOW_ALL, note_slot, &found);
    return found;
}

static inline union value load(const union value *args, char type)
{
    if (type == 'L')
        return args[BASE].ref ? object_read(args[BASE].ref, (size_t)args[OFFSET].j, type) : (offheap_fault(), NO_VALUE);
    const void *place = locate(&args[BASE], value_bytes(type), false);
    union value value = place ? value_load(place, type) : NO_VALUE;
    if (args[BASE].ref && reads_address(args[BASE].ref, (uint64_t)args[OFFSET].j, value_bytes(type)))
        value.j = world_settle(value.j);
    return value;
}

static inline union value get(const union value *args, char type, bool ordered)
{
    if (probe_kinds) {
        struct access access =
            report(&args[BASE], value_bytes(type), (struct access){.type = type, .ordered = ordered});
        union value seen;
        if (stale_reads_are_asked() && !access.is_update && stale_read(&access, &seen))
            return seen;
    }
    return load(args, type);
}

static inline union value put(const union value *args, char type, bool ordered, union value value)
{
    if (probe_kinds) {
        struct access access = report(&args[BASE], value_bytes(type),
                                      (struct access){.type = type, .write = true, .ordered = ordered, .value = value});
        if (stale_reads_are_asked())
            stale_keep_overwritten(&access);
    }
    if (args[BASE].ref)
        fixed_fields_note_write_at(args[BASE].ref, (uint64_t)args[OFFSET].j);
    void *place = type == 'L' && !args[BASE].ref ? offheap_fault() : locate(&args[BASE], value_bytes(type), true);
    if (place && type == 'L')
        heap_store(args[BASE].ref, place, value.ref);
    else if (place)
        value_store(place, type, value);
    if (place && !args[BASE].ref)
        offheap_commit(place, value_bytes(type));
    return NO_VALUE;
}

static bool is_shared_with_native_code(int64_t address, char type)
{
    return !offheap_is_private(address, value_bytes(type)) && !mapping_could_cover(address) &&
           revision_has(CHANGE_followed_native_memory);
}

/* The write of an exchange that has `found` what it expects, unless another process or native code came between. */
static union value exchange_shared(const union value *args, char type, union value found, union value value)
{
    if (probe_kinds)
        report(&args[BASE], value_bytes(type),
               (struct access){.type = type, .write = true, .ordered = true, .value = value});
    int64_t address = args[OFFSET].j, before = 0;
    value_store(&before, type, found);
    if (is_shared_with_native_code(address, type))
        before = shared_memory_exchange(address, value_bytes(type), before, value.j);
    else
        mapping_exchange(address, &value, &before, value_bytes(type));
    return value_load(&before, type);
}

/* Returns what was there before; but a weak compare-and-set, which shows only whether that was expected, may be told
 * otherwise. */
static inline union value exchange(const union value *args, char type)
{
    if (probe_kinds) {
        struct access access =
            report(&args[BASE], value_bytes(type),
                   (struct access){.type = type, .ordered = true, .is_update = true, .value = args[VALUE]});
        if (stale_reads_are_asked() && access.is_weak && stale_update_fails(&access))
            return (union value){.bits = ~args[VALUE].bits};
    }
    union value found = load(args, type), value = args[VALUE + (type == 'J' ? 2 : 1)];
    if (found.bits != args[VALUE].bits || exception_pending())
        return found;
    if (!args[BASE].ref && (mapping_is_shared(args[OFFSET].j) || is_shared_with_native_code(args[OFFSET].j, type)))
        return exchange_shared(args, type, found, value);
    put(args, type, true, value);
    return found;
}

#define ACCESSORS(name, type, descriptor, ordered)                           \
    NATIVE(unsafe_get_##name, UNSAFE ".get" #name "(" PLACE ")" descriptor)  \
    {                                                                        \
        return get(args, type, ordered);                                     \
    }                                                                        \
    NATIVE(unsafe_put_##name, UNSAFE ".put" #name "(" PLACE descriptor ")V") \
    {                                                                        \
        return put(args, type, ordered, args[VALUE]);                        \
    }
#define PLAIN_AND_VOLATILE(name, type, descriptor) \
    ACCESSORS(name, type, descriptor, false) ACCESSORS(name##Volatile, type, descriptor, true)
#define ATOMICS(name, type, descriptor)                                                                               \
    NATIVE(unsafe_exchange_##name, UNSAFE ".compareAndExchange" #name "(" PLACE descriptor descriptor ")" descriptor) \
    {                                                                                                                 \
        return exchange(args, type);                                                                                  \
    }                                                                                                                 \
    NATIVE(unsafe_set_##name, UNSAFE ".compareAndSet" #name "(" PLACE descriptor descriptor ")Z")                     \
    {                                                                                                                 \
        return bool_value(exchange(args, type).bits == args[VALUE].bits);                                             \
    }

PLAIN_AND_VOLATILE(Boolean, 'Z', "Z")
PLAIN_AND_VOLATILE(Byte, 'B', "B")
PLAIN_AND_VOLATILE(Char, 'C', "C")
PLAIN_AND_VOLATILE(Short, 'S', "S")
PLAIN_AND_VOLATILE(Int, 'I', "I")
PLAIN_AND_VOLATILE(Long, 'J', "J")
PLAIN_AND_VOLATILE(Float, 'F', "F")
PLAIN_AND_VOLATILE(Double, 'D', "D")
PLAIN_AND_VOLATILE(Reference, 'L', OBJECT)
ATOMICS(Int, 'I', "I")
ATOMICS(Long, 'J', "J")
ATOMICS(Reference, 'L', OBJECT)

/* Later JDKs have only the full fence as a native, and route the others to it. */
NATIVE(unsafe_fence, UNSAFE ".fullFence()V")
{
    if (probe_kinds & PROBE_STALE_READS) {
        const char *name = entry_to_unsafe()->name->text;
        probe_report_fence(strstr(name, "load") ? MODE_ACQUIRE : strstr(name, "store") ? MODE_RELEASE : MODE_VOLATILE);
    }
    return NO_VALUE;
}
NATIVE_ALIAS(unsafe_fence, UNSAFE ".loadFence()V");
NATIVE_ALIAS(unsafe_fence, UNSAFE ".storeFence()V");

NATIVE(unsafe_allocate, UNSAFE ".allocateMemory0(J)J")
{
    int64_t address = offheap_allocate((size_t)args[1].j);
    if (address)
        OBSERVE(offheap_changed, OFFHEAP_UNSAFE, address, (size_t)args[1].j);
    return long_value(address);
}

NATIVE(unsafe_reallocate, UNSAFE ".reallocateMemory0(JJ)J")
{
    int64_t address = offheap_resize(args[1].j, (size_t)args[3].j);
    if (address) {
        OBSERVE(offheap_changed, OFFHEAP_UNSAFE, args[1].j, 0);
        OBSERVE(offheap_changed, OFFHEAP_UNSAFE, address, (size_t)args[3].j);
    }
    return long_value(address);
}

NATIVE(unsafe_free, UNSAFE ".freeMemory0(J)V")
{
    OBSERVE(offheap_changed, OFFHEAP_UNSAFE, args[1].j, 0);
    offheap_free(args[1].j);
    return NO_VALUE;
}

static void *locate_bytes(const union value *place, size_t bytes, bool write)
{
    if (probe_kinds)
        report(place, bytes, (struct access){.type = 'B', .write = write, .is_copy = true});
    return locate(place, bytes, write);
}

NATIVE(unsafe_fill, UNSAFE ".setMemory0(" PLACE "JB)V")
{
    size_t bytes = (size_t)args[VALUE].j;
    void *place = locate_bytes(&args[BASE], bytes, true);
    if (place)
        offheap_commit(memset(place, args[VALUE + 2].i, bytes), bytes);
    return NO_VALUE;
}

/* Returns the target, or NULL with an exception pending. */
static char *copy(const union value *args, size_t bytes)
{
    const void *source = locate_bytes(&args[BASE], bytes, false);
    void *target = source ? locate_bytes(&args[BASE + PLACE_SLOTS], bytes, true) : NULL;
    if (!target)
        return NULL;
    memmove(target, source, bytes);
    /* The library lets only arrays of numbers be copied, but from any offset. */
    uint64_t offset = (uint64_t)args[OFFSET].j;
    if (args[BASE].ref && bytes && reads_address(args[BASE].ref, offset, 1)) {
        size_t in_header = bytes < OBJECT_HEADER_BYTES - offset ? bytes : OBJECT_HEADER_BYTES - offset;
        for (char *byte = target; byte < (char *)target + in_header; byte++)
            *byte = (char)world_settle(*byte);
    }
    return target;
}

NATIVE(unsafe_copy, UNSAFE ".copyMemory0(" PLACE PLACE "J)V")
{
    size_t bytes = (size_t)args[BASE + 2 * PLACE_SLOTS].j;
    offheap_commit(copy(args, bytes), bytes);
    return NO_VALUE;
}

NATIVE(unsafe_copy_swapped, UNSAFE ".copySwapMemory0(" PLACE PLACE "JJ)V")
{
    size_t bytes = (size_t)args[BASE + 2 * PLACE_SLOTS].j, width = (size_t)args[BASE + 2 * PLACE_SLOTS + 2].j;
    char *target = copy(args, bytes);
    for (size_t at = 0; target && at < bytes; at += width) {
        uint64_t word = 0;
        memcpy(&word, target + at, width);
        word = __builtin_bswap64(word) >> 8 * (sizeof word - width);
        memcpy(target + at, &word, width);
    }
    offheap_commit(target, bytes);
    return NO_VALUE;
}
