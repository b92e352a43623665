/* The natives of ThreadMXBean. */
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/versions.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/library.h"
#include "vm/inspect/locks.h"
#include "vm/natives/native.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/revision.h"
#include "vm/threads/call.h"
#include "vm/threads/stack.h"
#include "vm/threads/synchronizers.h"
#include "vm/world/world.h"

#define THREADS "sun/management/ThreadImpl."
#define MANAGEMENT "sun/management/VMManagementImpl."
#define INFO "java/lang/management/ThreadInfo"

enum { NANOS_PER_MILLI = 1000000, CURRENT_THREAD = 0 };
enum { STATE_IN_OBJECT_WAIT = 0x191, STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000 };

/* The bean knows only platform threads. This is the first of them from `thread` on, or NULL. */
static struct thread *platform_from(struct thread *thread)
{
    while (thread && thread->is_virtual)
        thread = thread->younger;
    return thread;
}

/* By Thread.getId. NULL if it is not alive. */
static struct thread *thread_with(int64_t id)
{
    if (id == CURRENT_THREAD)
        return thread_platform(current_thread);
    struct thread *thread = platform_from(thread_oldest());
    while (thread && OBJECT_FIELD(int64_t, thread->object, LIBRARY_FIELD(thread_java_id)) != id)
        thread = platform_from(thread->younger);
    return thread;
}

/* Counts. */

NATIVE(threads_started, MANAGEMENT "getTotalThreadCount()J")
{
    return long_value((int64_t)thread_counts.started);
}

NATIVE(threads_live, MANAGEMENT "getLiveThreadCount()I")
{
    return int_value((int32_t)thread_counts.live);
}

NATIVE(threads_peak, MANAGEMENT "getPeakThreadCount()I")
{
    return int_value((int32_t)thread_counts.peak);
}

NATIVE(threads_reset_peak, THREADS "resetPeakThreadCount0()V")
{
    thread_counts.peak = thread_counts.live;
    return NO_VALUE;
}

NATIVE(threads_daemons, MANAGEMENT "getDaemonThreadCount()I")
{
    int32_t count = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        count += thread->daemon && !thread->is_virtual;
    return int_value(count);
}

NATIVE(threads_all, THREADS "getThreads()[Ljava/lang/Thread;")
{
    return call_static("java/lang/Thread", "getThreads", "()[Ljava/lang/Thread;");
}

/* Time and memory. Both are always measured; the library itself remembers that one was switched off. */

NATIVE_ALIAS(native_true, MANAGEMENT "isThreadCpuTimeEnabled()Z");
NATIVE_ALIAS(native_do_nothing, THREADS "setThreadCpuTimeEnabled0(Z)V");
NATIVE_ALIAS(native_do_nothing, THREADS "setThreadAllocatedMemoryEnabled0(Z)V");

/* The bean asks this as it is made. */
NATIVE(threads_measure_allocation, MANAGEMENT "isThreadAllocatedMemoryEnabled()Z")
{
    account_start_allocations();
    return bool_value(true);
}

/* All threads share one of the host's, so a thread's time is modelled from its ticks. */
static int64_t processor_nanos(int64_t id)
{
    const struct thread *thread = thread_with(id);
    if (!thread)
        return -1;
    enum { FIRST_NANOS_PER_TICK = 3 };
    uint64_t ticks = thread_ticks(thread) + (thread->mounted ? thread_ticks(thread->mounted) : 0);
    return (int64_t)(revision_has(CHANGE_tick_is_a_nanosecond) ? ticks : ticks * FIRST_NANOS_PER_TICK);
}

static int64_t allocated_bytes(int64_t id)
{
    struct thread *thread = thread_with(id);
    return thread ? world_settle((int64_t)account_of(thread)->allocated_bytes) : -1;
}

/* args[0] has the ids, and args[1] is as long. */
static union value measure_each(const union value *args, int64_t (*measure)(int64_t))
{
    for (int32_t index = 0; index < array_length(args[0].ref); index++)
        ((int64_t *)array_elements(args[1].ref))[index] = measure(((int64_t *)array_elements(args[0].ref))[index]);
    return NO_VALUE;
}

NATIVE(thread_time, THREADS "getThreadTotalCpuTime0(J)J")
{
    return long_value(processor_nanos(args[0].j));
}
NATIVE_ALIAS(thread_time, THREADS "getThreadUserCpuTime0(J)J");

NATIVE(thread_times, THREADS "getThreadTotalCpuTime1([J[J)V")
{
    return measure_each(args, processor_nanos);
}
NATIVE_ALIAS(thread_times, THREADS "getThreadUserCpuTime1([J[J)V");

NATIVE(thread_allocation, THREADS "getThreadAllocatedMemory0(J)J")
{
    return long_value(allocated_bytes(args[0].j));
}

NATIVE(thread_allocations, THREADS "getThreadAllocatedMemory1([J[J)V")
{
    return measure_each(args, allocated_bytes);
}

NATIVE(threads_allocation, THREADS "getTotalThreadAllocatedMemory()J")
{
    return long_value(world_settle((int64_t)heap_statistics().allocated_bytes));
}

NATIVE(threads_time_waits, THREADS "setThreadContentionMonitoringEnabled0(Z)V")
{
    account_time_waits(args[0].i);
    return NO_VALUE;
}

NATIVE(threads_are_timing_waits, MANAGEMENT "isThreadContentionMonitoringEnabled()Z")
{
    return bool_value(account_is_timing_waits());
}

/* The library only ever asks for all threads. */
NATIVE(threads_reset_waits, THREADS "resetContentionTimes0(J)V")
{
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        thread->account.blocked_nanos = thread->account.waited_nanos = 0;
    return NO_VALUE;
}

/* Deadlocks. */

/* Puts NULL in place of each cycle that has a virtual thread, and returns how many threads are left. */
static int32_t keep_platform_cycles(struct deadlocks *found)
{
    uint32_t kept = 0;
    for (uint32_t start = 0, end; start < found->threads.count; start = end + 1) {
        bool has_virtual = false;
        for (end = start; found->threads.items[end]; end++)
            has_virtual |= found->threads.items[end]->is_virtual;
        for (uint32_t index = start; has_virtual && index < end; index++)
            found->threads.items[index] = NULL;
        kept += has_virtual ? 0 : end - start;
    }
    return (int32_t)kept;
}

static union value deadlocked_threads(bool synchronizers)
{
    struct deadlocks found = deadlock_find(synchronizers ? DEADLOCK_SYNCHRONIZERS : DEADLOCK_MONITORS);
    int32_t count = keep_platform_cycles(&found);
    jref array = count ? array_new_of(KNOWN_CLASS("java/lang/Thread"), count) : 0;
    for (uint32_t index = 0, filled = 0; array && index < found.threads.count; index++)
        if (found.threads.items[index])
            array_set_ref(array, (int32_t)filled++, found.threads.items[index]->object);
    meta_free(found.threads.items);
    return ref_value(array);
}

NATIVE(threads_monitor_deadlocks, THREADS "findMonitorDeadlockedThreads0()[Ljava/lang/Thread;")
{
    return deadlocked_threads(false);
}

NATIVE(threads_deadlocks, THREADS "findDeadlockedThreads0()[Ljava/lang/Thread;")
{
    return deadlocked_threads(true);
}

/* ThreadInfo. Its constructor is Java, and lets other threads move on. So first every thread is captured without
 * running any, as an Object[] of these parts and a struct figures. */

enum part {
    PART_THREAD,
    PART_LOCK,
    PART_OWNER,
    PART_FRAMES,
    PART_MONITORS,
    PART_DEPTHS,
    PART_SYNCHRONIZERS,
    PART_COUNT
};

struct figures {
    int32_t state;
    int64_t blocked_count, blocked_millis, waited_count, waited_millis;
};

struct thread_info_request {
    uint32_t depth;
    bool monitors;
    const jref *synchronizers; /* a root: all that are held, or null */
    struct class *frame_class;
};

static struct figures figures_of(struct thread *thread)
{
    const struct thread_account *account = account_of(thread);
    bool timed = account_is_timing_waits();
    return (struct figures){
        .state = (thread->mounted ? STATE_IN_OBJECT_WAIT : java_thread_status(thread->object)) |
                 (thread->suspended ? STATE_SUSPENDED : 0) | (thread->state == THREAD_IN_WORLD ? STATE_IN_NATIVE : 0),
        .blocked_count = (int64_t)thread->blocked_count,
        .blocked_millis = timed ? account->blocked_nanos / NANOS_PER_MILLI : -1,
        .waited_count = (int64_t)thread->waited_count,
        .waited_millis = timed ? account->waited_nanos / NANOS_PER_MILLI : -1,
    };
}

/* Stores a new array as a part. `parts` is a root. */
static bool set_part(const jref *parts, enum part part, jref array)
{
    if (array)
        array_set_ref(*parts, part, array);
    return array;
}

static bool capture_frames(const jref *parts, const struct thread *thread, const struct thread_info_request *request)
{
    uint32_t count = 0;
    for (struct stack_walk walk = stack_walk(thread); count < request->depth && stack_next(&walk);)
        count++;
    if (!set_part(parts, PART_FRAMES, array_new_of(request->frame_class, (int32_t)count)))
        return false;
    struct stack_walk walk = stack_walk(thread);
    for (uint32_t depth = 0; depth < count && stack_next(&walk) && !exception_pending(); depth++) {
        jref frame = object_new(request->frame_class);
        if (!frame)
            return false;
        array_set_ref(array_ref(*parts, PART_FRAMES), (int32_t)depth, frame);
        backtrace_describe(frame, walk.method, walk.offset);
    }
    return !exception_pending();
}

/* Counts the monitors that the captured frames hold and, unless `monitors` is null, stores them and their depths. */
static int32_t list_monitors(const struct thread *thread, uint32_t frames, jref monitors, jref depths)
{
    jref given_up = thread->state == THREAD_PARKED ? 0 : deadlock_awaited_lock(thread);
    int32_t count = 0;
    uint32_t depth = 0;
    for (struct stack_walk walk = stack_walk(thread); depth < frames && stack_next(&walk); depth++) {
        for (uint32_t index = thread->locks.count; index-- > 0;) {
            const struct held_lock *lock = &thread->locks.items[index];
            if (lock->frame != walk.frame || lock->object == given_up)
                continue;
            if (monitors) {
                array_set_ref(monitors, count, lock->object);
                ((int32_t *)array_elements(depths))[count] = (int32_t)depth;
            }
            count++;
        }
    }
    return count;
}

/* The same for the synchronizers among `held` that the thread owns. */
static int32_t list_synchronizers(const struct thread *thread, jref held, jref owned)
{
    int32_t count = 0;
    for (int32_t index = 0; held && index < array_length(held); index++) {
        if (deadlock_synchronizer_owner(array_ref(held, index)) != thread->object)
            continue;
        if (owned)
            array_set_ref(owned, count, array_ref(held, index));
        count++;
    }
    return count;
}

/* A monitor that a virtual thread holds counts as its carrier's. */
static jref lock_owner(const struct thread *thread)
{
    if (thread->state == THREAD_PARKED && library_version() >= 21)
        return deadlock_synchronizer_owner(deadlock_awaited_lock(thread));
    struct thread *owner = deadlock_lock_owner(thread);
    return owner && !thread_is_unmounted(owner) ? thread_platform(owner)->object : 0;
}

static jref capture(const struct thread *thread, const struct thread_info_request *request)
{
    struct class *object_class = KNOWN_CLASS("java/lang/Object");
    uint32_t locking_frames = request->monitors ? request->depth : 0;
    int32_t monitors = list_monitors(thread, locking_frames, 0, 0);
    int32_t synchronizers = list_synchronizers(thread, *request->synchronizers, 0);
    jref parts = array_new_of(object_class, PART_COUNT);
    ROOTED(parts);
    if (!parts || !capture_frames(&parts, thread, request) ||
        !set_part(&parts, PART_MONITORS, array_new_of(object_class, monitors)) ||
        !set_part(&parts, PART_DEPTHS, array_new_primitive('I', monitors)) ||
        !set_part(&parts, PART_SYNCHRONIZERS, array_new_of(object_class, synchronizers)))
        return 0;
    list_monitors(thread, locking_frames, array_ref(parts, PART_MONITORS), array_ref(parts, PART_DEPTHS));
    list_synchronizers(thread, *request->synchronizers, array_ref(parts, PART_SYNCHRONIZERS));
    array_set_ref(parts, PART_THREAD, thread->object);
    /* A carrier is said to wait for its virtual thread. */
    array_set_ref(parts, PART_LOCK, thread->mounted ? thread->mounted->object : deadlock_awaited_lock(thread));
    array_set_ref(parts, PART_OWNER, thread->mounted ? thread->mounted->object : lock_owner(thread));
    return parts;
}

static jref new_info(jref parts, const struct figures *figures)
{
    return call_new(INFO,
                    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                    array_ref(parts, PART_THREAD), figures->state, array_ref(parts, PART_LOCK),
                    array_ref(parts, PART_OWNER), figures->blocked_count, figures->blocked_millis,
                    figures->waited_count, figures->waited_millis, array_ref(parts, PART_FRAMES),
                    array_ref(parts, PART_MONITORS), array_ref(parts, PART_DEPTHS),
                    array_ref(parts, PART_SYNCHRONIZERS));
}

/* `ids` is a root that holds a long[], or null for all threads. A negative depth asks for every frame. */
static jref describe_threads(const union value *ids, int32_t depth, bool monitors, bool synchronizers)
{
    struct class *info_class = KNOWN_CLASS(INFO);
    struct class *frame_class = info_class ? KNOWN_CLASS("java/lang/StackTraceElement") : NULL;
    if (!frame_class || !class_initialise(frame_class))
        return 0;
    jref held = synchronizers ? synchronizers_held() : 0;
    ROOTED(held);
    struct thread_info_request request = {(uint32_t)depth, monitors, &held, frame_class};

    int32_t count = ids->ref ? array_length(ids->ref) : (int32_t)thread_counts.live;
    jref captures = exception_pending() ? 0 : array_new_of(KNOWN_CLASS("java/lang/Object"), count);
    ROOTED(captures);
    struct figures *figures = meta_allocate((size_t)count * sizeof *figures);
    struct thread *next = platform_from(thread_oldest());
    for (int32_t index = 0; index < count && !exception_pending(); index++) {
        struct thread *thread = ids->ref ? thread_with(((int64_t *)array_elements(ids->ref))[index]) : next;
        if (!thread)
            continue;
        next = platform_from(thread->younger);
        figures[index] = figures_of(thread);
        jref parts = capture(thread, &request);
        array_set_ref(captures, index, parts);
    }

    jref infos = exception_pending() ? 0 : array_new_of(info_class, count);
    ROOTED(infos);
    for (int32_t index = 0; index < count && !exception_pending(); index++) {
        jref info = array_ref(captures, index) ? new_info(array_ref(captures, index), &figures[index]) : 0;
        array_set_ref(infos, index, info);
    }
    meta_free(figures);
    return exception_pending() ? 0 : infos;
}

NATIVE(threads_describe, THREADS "getThreadInfo1([JI[L" INFO ";)V")
{
    jref infos = describe_threads(&args[0], args[1].i, false, false);
    for (int32_t index = 0; infos && index < array_length(infos); index++)
        array_set_ref(args[2].ref, index, array_ref(infos, index));
    return NO_VALUE;
}

NATIVE(threads_dump, THREADS "dumpThreads0([JZZI)[L" INFO ";")
{
    return ref_value(describe_threads(&args[0], args[3].i, args[1].i, args[2].i));
}
