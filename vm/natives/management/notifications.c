/* Tells listeners of collections, and of pools that pass a threshold.
 *
 * A collection must not wake a thread, since under another collector it happens elsewhere. So a thread of its own looks
 * at the history from time to time, and what it finds is settled. It starts with the first listener or threshold. */
#include "vm/natives/management/notifications.h"

#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/launch/boot.h"
#include "vm/machine.h"
#include "vm/natives/management/pools.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"

#define POOL "sun/management/MemoryPoolImpl."
#define BUILDER "Lcom/sun/management/internal/GcInfoBuilder;"

/* The thread looks less and less often while the program is idle. */
enum { SHORTEST_REST_NANOS = 10000000, LONGEST_REST_NANOS = 1280000000 };

struct sensor {
    jref object;
    int64_t threshold; /* 0 when there is none */
    bool on;
};

static struct sensor usage_sensors[POOL_LIMIT] MACHINE_STATE, collection_sensors[POOL_LIMIT] MACHINE_STATE;
static bool has_listeners[MANAGER_LIMIT] MACHINE_STATE;
static bool started MACHINE_STATE;
static uint64_t pauses_seen MACHINE_STATE;
static int64_t rest_nanos MACHINE_STATE = SHORTEST_REST_NANOS;

/* What a listener throws ends its notification, and nothing else. */
static void forget_exception(void)
{
    if (exception_pending())
        exception_take();
}

/* A usage sensor fires when the threshold is crossed; a collection sensor each time that it is found exceeded. */
static void feed(struct sensor *sensor, struct memory_usage usage, bool repeats)
{
    bool exceeded = sensor->threshold && usage.used >= sensor->threshold, was_on = sensor->on;
    sensor->on = exceeded;
    if (exceeded && (repeats || !was_on)) {
        jref usage_object = pools_usage_object(usage);
        if (!exception_pending())
            call_virtual(sensor->object, "trigger", "(ILjava/lang/management/MemoryUsage;)V", 1, usage_object);
    } else if (!exceeded && was_on) {
        call_virtual(sensor->object, "clear", "()V");
    }
    forget_exception();
}

static void tell_listeners(uint32_t manager, const struct past_pause *pause)
{
    jref builder = call_virtual(pools_manager_bean(manager), "getGcInfoBuilder", "()" BUILDER).ref;
    jref info = exception_pending() ? 0 : pools_pause_object(builder, pause);
    ROOTED(info);
    jref name = exception_pending() ? 0 : string_new(pools_manager_name(manager));
    ROOTED(name);
    jref action = name ? string_new(pools_manager_action(manager)) : 0;
    ROOTED(action);
    jref cause = action ? string_new(pause->cause) : 0;
    if (cause)
        call_virtual(pools_manager_bean(manager), "createGCNotification",
                     "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
                     WORLD_ASK(wall_clock, 0) / 1000000, name, action, cause, info);
    forget_exception();
}

static void report_pause(uint64_t number)
{
    struct past_pause pause = history_pause(number);
    pools_settle(&pause, sizeof pause);
    if (!pause.number || pause.manager >= HEAP_MANAGER_LIMIT)
        return;
    pause.cause[sizeof pause.cause - 1] = 0;
    for (uint32_t pool = 0; pool < POOL_LIMIT; pool++) {
        feed(&usage_sensors[pool], pause.before[pool], false);
        feed(&usage_sensors[pool], pause.after[pool], false);
        if (pools_manages((uint32_t)pause.manager, pool))
            feed(&collection_sensors[pool], pause.after[pool], true);
    }
    if (has_listeners[pause.manager])
        tell_listeners((uint32_t)pause.manager, &pause);
}

static uint64_t pause_count(void)
{
    return (uint64_t)world_settle((int64_t)heap_statistics().collections);
}

static void rest(void)
{
    RESUMABLE;
    if (!is_reentering())
        current_thread->progress = (int64_t)machine_tick();
    thread_wait_descriptor(NO_DESCRIPTOR, 0, rest_nanos);
    if (machine_tick() != (uint64_t)current_thread->progress)
        rest_nanos = SHORTEST_REST_NANOS;
    else if (rest_nanos < LONGEST_REST_NANOS)
        rest_nanos *= 2;
}

void notifications_watch_memory(void)
{
    for (;;) {
        rest();
        uint64_t count = pause_count();
        if (count - pauses_seen > HISTORY_LENGTH)
            pauses_seen = count - HISTORY_LENGTH;
        while (pauses_seen < count)
            report_pause(pauses_seen++);
        for (uint32_t pool = 0; pool < POOL_LIMIT; pool++)
            if (usage_sensors[pool].threshold || usage_sensors[pool].on)
                feed(&usage_sensors[pool], pools_usage(pool), false);
    }
}

static union value start_watching(void)
{
    if (started)
        return NO_VALUE;
    started = true;
    pauses_seen = pause_count();
    boot_start_service("Notification Thread", notifications_watch_memory);
    return NO_VALUE;
}

static union value set_sensor(struct sensor *sensors, const union value *args)
{
    struct sensor *sensor = &sensors[pools_pool_of(args[0].ref)];
    if (!sensor->object)
        roots_add_global(&sensor->object);
    sensor->object = args[1].ref;
    return NO_VALUE;
}

static union value set_threshold(struct sensor *sensors, const union value *args)
{
    struct sensor *sensor = &sensors[pools_pool_of(args[0].ref)];
    sensor->threshold = sensor->object ? args[3].j : 0;
    return sensor->threshold ? start_watching() : NO_VALUE;
}

NATIVE(pool_set_usage_sensor, POOL "setPoolUsageSensor(Lsun/management/Sensor;)V")
{
    return set_sensor(usage_sensors, args);
}

NATIVE(pool_set_collection_sensor, POOL "setPoolCollectionSensor(Lsun/management/Sensor;)V")
{
    return set_sensor(collection_sensors, args);
}

NATIVE(pool_set_usage_threshold, POOL "setUsageThreshold0(JJ)V")
{
    return set_threshold(usage_sensors, args);
}

NATIVE(pool_set_collection_threshold, POOL "setCollectionThreshold0(JJ)V")
{
    return set_threshold(collection_sensors, args);
}

NATIVE(collector_set_notifying, "com/sun/management/internal/GarbageCollectorExtImpl.setNotificationEnabled("
                                "Lcom/sun/management/GarbageCollectorMXBean;Z)V")
{
    has_listeners[pools_manager_of(args[0].ref)] = args[2].i;
    return start_watching();
}

static void transfer_sensor(struct archive *archive, struct sensor *sensor)
{
    roots_transfer_global(archive, &sensor->object);
    ARCHIVE_NUMBER(archive, sensor->threshold);
    ARCHIVE_NUMBER(archive, sensor->on);
}

ARCHIVE_PART(memory_notifications)
{
    for (uint32_t pool = 0, count = (uint32_t)archive_below(archive, POOL_LIMIT, POOL_LIMIT + 1); pool < count;
         pool++) {
        transfer_sensor(archive, &usage_sensors[pool]);
        transfer_sensor(archive, &collection_sensors[pool]);
    }
    for (uint32_t i = 0, count = (uint32_t)archive_below(archive, MANAGER_LIMIT, MANAGER_LIMIT + 1); i < count; i++)
        ARCHIVE_NUMBER(archive, has_listeners[i]);
    ARCHIVE_NUMBER(archive, started);
    ARCHIVE_NUMBER(archive, pauses_seen);
    ARCHIVE_BELOW(archive, rest_nanos, 2UL * LONGEST_REST_NANOS);
}
