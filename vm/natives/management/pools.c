/* The natives of the beans for memory, its pools and its collectors. */
#include "vm/natives/management/pools.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/classlib/versions.h"
#include "vm/gc/trace/workers.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/revision.h"
#include "vm/threads/call.h"

#include <string.h>

#define HELPER "sun/management/ManagementFactoryHelper"
#define POOL "sun/management/MemoryPoolImpl."
#define BUILDER "com/sun/management/internal/GcInfoBuilder"
#define USAGE "Ljava/lang/management/MemoryUsage;"
#define POOL_BEAN "java/lang/management/MemoryPoolMXBean"
#define MANAGER_BEAN "java/lang/management/MemoryManagerMXBean"
#define COLLECTOR_BEAN "Ljava/lang/management/GarbageCollectorMXBean;"

enum { NANOS_PER_MILLI = 1000000, EVERY = UINT32_MAX };

/* A pool or a manager exists if it has a name. */
struct layout {
    char pools[POOL_LIMIT][HISTORY_NAME_BYTES], managers[MANAGER_LIMIT][HISTORY_NAME_BYTES];
    uint8_t managed_pools[MANAGER_LIMIT]; /* a bit for each */
};

static struct layout settled_layout MACHINE_STATE;
static bool has_layout MACHINE_STATE;
static jref pool_beans[POOL_LIMIT] MACHINE_STATE, manager_beans[MANAGER_LIMIT] MACHINE_STATE;
static struct memory_usage metaspace_peak MACHINE_STATE;

void pools_settle(void *bytes, size_t size)
{
    void *proposal = meta_copy(bytes, size);
    struct world_call call = {.operation = WORLD_settle, .output = {proposal, size}};
    world_perform(&call);
    world_take_answer(&call, bytes, size);
    meta_free(proposal);
}

static void set_name(char name[HISTORY_NAME_BYTES], const char *text)
{
    memcpy(name, text, strnlen(text, HISTORY_NAME_BYTES - 1));
}

static void adopt_layout(struct layout *all)
{
    for (uint32_t pool = 0; pool < POOL_LIMIT; pool++) {
        all->pools[pool][HISTORY_NAME_BYTES - 1] = 0;
        roots_add_global(&pool_beans[pool]);
    }
    for (uint32_t manager = 0; manager < MANAGER_LIMIT; manager++) {
        all->managers[manager][HISTORY_NAME_BYTES - 1] = 0;
        roots_add_global(&manager_beans[manager]);
    }
}

/* It had the first two collectors, and the metaspace's manager in place of the third. */
static void settle_original_layout(struct layout *all)
{
    enum { MANAGERS = 3, METASPACE = 2 };
    struct {
        char pools[POOL_LIMIT][HISTORY_NAME_BYTES], managers[MANAGERS][HISTORY_NAME_BYTES];
        uint8_t managed_pools[MANAGERS];
    } recorded = {0};
    pools_settle(&recorded, sizeof recorded);
    *all = (struct layout){0};
    memcpy(all->pools, recorded.pools, sizeof all->pools);
    for (uint32_t manager = 0; manager < MANAGERS; manager++) {
        uint32_t place = manager == METASPACE ? METASPACE_MANAGER : manager;
        memcpy(all->managers[place], recorded.managers[manager], HISTORY_NAME_BYTES);
        all->managed_pools[place] = recorded.managed_pools[manager];
    }
}

static const struct layout *layout(void)
{
    struct layout *all = &settled_layout;
    if (has_layout)
        return all;
    has_layout = true;
    struct heap_statistics heap = heap_statistics();
    for (uint32_t pool = 0; pool < heap.pool_count; pool++)
        set_name(all->pools[pool], heap.pools[pool].name);
    for (uint32_t manager = 0; manager < heap.manager_count; manager++) {
        /* HotSpot 17 has no bean for the pauses of cycles. */
        if (heap.managers[manager].is_of_cycles && library_version() < 21)
            continue;
        set_name(all->managers[manager], heap.managers[manager].name);
        all->managed_pools[manager] = (uint8_t)heap.managers[manager].pools;
    }
    set_name(all->pools[METASPACE_POOL], "Metaspace");
    set_name(all->managers[METASPACE_MANAGER], "Metaspace Manager");
    all->managed_pools[METASPACE_MANAGER] = 1 << METASPACE_POOL;
    if (revision_has(CHANGE_third_collector_bean))
        pools_settle(all, sizeof *all);
    else
        settle_original_layout(all);
    adopt_layout(all);
    return all;
}

static bool has_pool(uint32_t pool)
{
    return layout()->pools[pool][0];
}

/* The heap's pools are in the order of age. */
static bool is_young(uint32_t pool)
{
    return pool + 1 < HEAP_POOL_LIMIT && has_pool(pool + 1);
}

const char *pools_manager_name(uint32_t manager)
{
    return layout()->managers[manager];
}

bool pools_manages(uint32_t manager, uint32_t pool)
{
    return layout()->managed_pools[manager] >> pool & 1;
}

const char *pools_manager_action(uint32_t manager)
{
    uint32_t last = HEAP_MANAGER_LIMIT - 1;
    while (last && !*pools_manager_name(last))
        last--;
    if (strcmp(pools_manager_name(0), "Shenandoah Pauses") == 0)
        return manager ? "end of GC cycle" : "end of GC pause";
    return manager == last ? "end of major GC" : manager ? "end of concurrent GC pause" : "end of minor GC";
}

/* Beans. */

static jref new_pool_bean(uint32_t pool)
{
    /* A threshold of -1 is one that the pool does not support. */
    int64_t usage_threshold = is_young(pool) ? -1 : 0, collection_threshold = pool == METASPACE_POOL ? -1 : 0;
    jref name = string_new(layout()->pools[pool]);
    return name ? call_static(HELPER, "createMemoryPool", "(Ljava/lang/String;ZJJ)L" POOL_BEAN ";", name,
                              pool != METASPACE_POOL, usage_threshold, collection_threshold)
                      .ref
                : 0;
}

static jref new_manager_bean(uint32_t manager)
{
    jref name = string_new(pools_manager_name(manager));
    if (!name)
        return 0;
    ROOTED(name);
    if (manager == METASPACE_MANAGER)
        return call_new("sun/management/MemoryManagerImpl", "(Ljava/lang/String;)V", name);
    jref bean = call_new("com/sun/management/internal/GarbageCollectorExtImpl", "(Ljava/lang/String;)V", name);
    if (!exception_pending_is("java/lang/NoClassDefFoundError"))
        return bean;
    /* The module jdk.management is not there. */
    exception_take();
    return call_new("sun/management/GarbageCollectorImpl", "(Ljava/lang/String;)V", name);
}

/* An array of the beans that have their bit in `wanted`. Each is made at its first use. */
static union value beans_of(struct class *type, jref *beans, uint32_t wanted, jref (*make)(uint32_t))
{
    jref array = type ? array_new_of(type, __builtin_popcount(wanted)) : 0;
    ROOTED(array);
    for (int32_t filled = 0; array && wanted; wanted &= wanted - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(wanted);
        jref made = beans[index] ? 0 : make(index);
        if (exception_pending())
            return NO_VALUE;
        if (!beans[index]) /* or another thread was quicker */
            beans[index] = made;
        array_set_ref(array, filled++, beans[index]);
    }
    return ref_value(array);
}

static union value pools_of_manager(uint32_t manager)
{
    uint32_t wanted = 0;
    for (uint32_t pool = 0; pool < POOL_LIMIT; pool++)
        if (has_pool(pool) && (manager == EVERY || pools_manages(manager, pool)))
            wanted |= 1U << pool;
    return beans_of(KNOWN_CLASS(POOL_BEAN), pool_beans, wanted, new_pool_bean);
}

static union value managers_of_pool(uint32_t pool)
{
    uint32_t wanted = 0;
    for (uint32_t manager = 0; manager < MANAGER_LIMIT; manager++)
        if (*pools_manager_name(manager) && (pool == EVERY || pools_manages(manager, pool)))
            wanted |= 1U << manager;
    return beans_of(KNOWN_CLASS(MANAGER_BEAN), manager_beans, wanted, new_manager_bean);
}

static uint32_t index_of(jref bean, const jref *beans, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++)
        if (bean && beans[index] == bean)
            return index;
    machine_fail("the program made a memory bean of its own, which the VM does not know");
}

uint32_t pools_pool_of(jref bean)
{
    return index_of(bean, pool_beans, POOL_LIMIT);
}

uint32_t pools_manager_of(jref bean)
{
    return index_of(bean, manager_beans, MANAGER_LIMIT);
}

static uint32_t collector_of(jref bean)
{
    return index_of(bean, manager_beans, HEAP_MANAGER_LIMIT);
}

jref pools_manager_bean(uint32_t manager)
{
    return manager_beans[manager];
}

NATIVE(memory_pools, "sun/management/MemoryImpl.getMemoryPools0()[L" POOL_BEAN ";")
{
    return pools_of_manager(EVERY);
}

NATIVE(memory_managers, "sun/management/MemoryImpl.getMemoryManagers0()[L" MANAGER_BEAN ";")
{
    return managers_of_pool(EVERY);
}

NATIVE(manager_pools, "sun/management/MemoryManagerImpl.getMemoryPools0()[L" POOL_BEAN ";")
{
    return pools_of_manager(pools_manager_of(args[0].ref));
}

NATIVE(pool_managers, POOL "getMemoryManagers0()[L" MANAGER_BEAN ";")
{
    return managers_of_pool(pools_pool_of(args[0].ref));
}

/* Figures. Under another collector an index may name a pool that is not there; the settled figure replaces its zeros.
 */

static struct memory_usage settled(struct memory_usage usage)
{
    pools_settle(&usage, sizeof usage);
    return usage;
}

static struct heap_pool figures_of(uint32_t pool)
{
    struct heap_statistics heap = heap_statistics();
    if (pool != METASPACE_POOL)
        return heap.pools[pool];
    if (heap.metaspace.used >= metaspace_peak.used)
        metaspace_peak = heap.metaspace;
    return (struct heap_pool){.now = heap.metaspace, .peak = metaspace_peak};
}

struct memory_usage pools_usage(uint32_t pool)
{
    return settled(figures_of(pool).now);
}

jref pools_usage_object(struct memory_usage usage)
{
    return call_new("java/lang/management/MemoryUsage", "(JJJJ)V", usage.initial, usage.used, usage.committed,
                    usage.max);
}

NATIVE(memory_usage, "sun/management/MemoryImpl.getMemoryUsage0(Z)" USAGE)
{
    struct heap_statistics heap = heap_statistics();
    return ref_value(pools_usage_object(settled(args[1].i ? heap.heap : heap.metaspace)));
}

NATIVE(pool_usage, POOL "getUsage0()" USAGE)
{
    return ref_value(pools_usage_object(pools_usage(pools_pool_of(args[0].ref))));
}

NATIVE(pool_peak_usage, POOL "getPeakUsage0()" USAGE)
{
    return ref_value(pools_usage_object(settled(figures_of(pools_pool_of(args[0].ref)).peak)));
}

NATIVE(pool_collection_usage, POOL "getCollectionUsage0()" USAGE)
{
    uint32_t pool = pools_pool_of(args[0].ref);
    return ref_value(pool == METASPACE_POOL ? 0 : pools_usage_object(settled(figures_of(pool).after_collection)));
}

NATIVE(pool_reset_peak, POOL "resetPeakUsage0()V")
{
    uint32_t pool = pools_pool_of(args[0].ref);
    if (pool == METASPACE_POOL)
        metaspace_peak = heap_statistics().metaspace;
    else
        heap_reset_peak(pool);
    return NO_VALUE;
}

NATIVE(collector_count, "sun/management/GarbageCollectorImpl.getCollectionCount()J")
{
    return long_value(world_settle((int64_t)heap_statistics().managers[collector_of(args[0].ref)].collections));
}

NATIVE(collector_time, "sun/management/GarbageCollectorImpl.getCollectionTime()J")
{
    uint64_t nanos = heap_statistics().managers[collector_of(args[0].ref)].modelled_nanos;
    return long_value(world_settle((int64_t)(nanos / NANOS_PER_MILLI)));
}

/* Pauses. */

/* In the order of the pools' beans. */
static jref usage_array(const struct memory_usage *usages)
{
    int32_t count = 0;
    for (uint32_t pool = 0; pool < POOL_LIMIT; pool++)
        count += has_pool(pool);
    struct class *type = KNOWN_CLASS("java/lang/management/MemoryUsage");
    jref array = type ? array_new_of(type, count) : 0;
    ROOTED(array);
    for (uint32_t pool = 0, filled = 0; array && pool < POOL_LIMIT; pool++) {
        if (!has_pool(pool))
            continue;
        jref usage = pools_usage_object(usages[pool]);
        if (exception_pending())
            return 0;
        array_set_ref(array, (int32_t)filled++, usage);
    }
    return array;
}

jref pools_pause_object(jref builder, const struct past_pause *pause)
{
    ROOTED(builder);
    jref before = usage_array(pause->before);
    ROOTED(before);
    jref after = before ? usage_array(pause->after) : 0;
    ROOTED(after);
    jref extras = after ? array_new_of(KNOWN_CLASS("java/lang/Object"), 1) : 0;
    ROOTED(extras);
    jref threads = extras ? object_box('I', int_value((int32_t)world_settle(workers_count()))) : 0;
    if (!threads)
        return 0;
    array_set_ref(extras, 0, threads);
    return call_new("com/sun/management/GcInfo", "(L" BUILDER ";JJJ[" USAGE "[" USAGE "[Ljava/lang/Object;)V", builder,
                    (int64_t)pause->number, (int64_t)(pause->start_nanos / NANOS_PER_MILLI),
                    (int64_t)(pause->end_nanos / NANOS_PER_MILLI), before, after, extras);
}

/* As on HotSpot, a pause has one attribute beyond the standard ones. */
NATIVE(extra_attribute_count, BUILDER ".getNumGcExtAttributes(" COLLECTOR_BEAN ")I")
{
    return int_value(1);
}

static bool set_only_string(const jref *array, const char *text)
{
    jref string = string_new(text);
    if (string)
        array_set_ref(*array, 0, string);
    return string;
}

NATIVE(describe_extra_attribute,
       BUILDER ".fillGcAttributeInfo(" COLLECTOR_BEAN "I[Ljava/lang/String;[C[Ljava/lang/String;)V")
{
    jref names = args[3].ref, descriptions = args[5].ref;
    ROOTED(names);
    ROOTED(descriptions);
    *(uint16_t *)array_elements(args[4].ref) = 'I';
    if (set_only_string(&names, "GcThreadCount"))
        set_only_string(&descriptions, "Number of GC threads");
    return NO_VALUE;
}

NATIVE(collector_last_pause, BUILDER ".getLastGcInfo0(" COLLECTOR_BEAN "I[Ljava/lang/Object;[C[" USAGE "[" USAGE
                                     ")Lcom/sun/management/GcInfo;")
{
    struct past_pause pause = history_last_of(collector_of(args[1].ref));
    pools_settle(&pause, sizeof pause);
    return ref_value(pause.number ? pools_pause_object(args[0].ref, &pause) : 0);
}

/* A recording has the layout as these bytes too. */
ARCHIVE_PART(memory_pools)
{
    if (!ARCHIVE_NUMBER(archive, has_layout))
        return;
    archive_bytes(archive, &settled_layout, sizeof settled_layout);
    if (archive_is_reading(archive))
        adopt_layout(&settled_layout);
    for (uint32_t pool = 0; pool < POOL_LIMIT; pool++)
        archive_ref(archive, &pool_beans[pool]);
    for (uint32_t manager = 0; manager < MANAGER_LIMIT; manager++)
        archive_ref(archive, &manager_beans[manager]);
}
