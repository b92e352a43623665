/* The natives of Thread, and parking. */
#include "vm/natives/lang/threads.h"

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/interp/probe_report.h"
#include "vm/linking/resolve.h"
#include "vm/natives/native.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/offheap/offheap.h"
#include "vm/threads/call.h"
#include "vm/threads/monitor.h"
#include "vm/threads/reentry.h"
#include "vm/threads/scheduling.h"

#define THREAD "java/lang/Thread"
#define UNSAFE "jdk/internal/misc/Unsafe"

NATIVE(thread_current, THREAD ".currentThread()Ljava/lang/Thread;")
{
    return ref_value(current_thread->current);
}

NATIVE(thread_yield, THREAD ".yield()V")
{
    RESUMABLE;
    scheduling_yield();
    thread_deliver_stop();
    return NO_VALUE;
}

static union value sleep_for(int64_t nanos)
{
    if (nanos < 0)
        return throw_new("java/lang/IllegalArgumentException", "timeout value is negative");
    if (!is_reentering() && thread_throw_if_interrupted("sleep interrupted"))
        return NO_VALUE;
    current_thread->waited_count += !is_reentering();
    RESUMABLE;
    if (nanos == 0)
        scheduling_yield();
    else
        scheduling_block(BLOCK(THREAD_SLEEPING, .timeout_nanos = nanos));
    thread_throw_if_interrupted("sleep interrupted");
    return NO_VALUE;
}

NATIVE(thread_sleep, THREAD ".sleep(J)V")
{
    return sleep_for(args[0].j < 0 ? -1 : nanos_of_millis(args[0].j));
}

NATIVE_SINCE(later_jdks, thread_sleep_nanos, THREAD ".sleep0(J)V")
{
    return sleep_for(args[0].j);
}

/* The library counts in the VM's memory. It gives the main thread one of the numbers below the first. */
NATIVE_SINCE(later_jdks, thread_id_counter, THREAD ".getNextThreadIdOffset()J")
{
    const int64_t first_id = 4, counter = offheap_allocate(sizeof first_id);
    offheap_store(counter, &first_id, sizeof first_id);
    return long_value(counter);
}

void threads_run_java(void)
{
    struct class *class = class_of(current_thread->object);
    struct call_target named;
    bool exists = resolve_named_call(NULL, class, SYMBOL("run"), SYMBOL("()V"), BC_invokevirtual, &named);
    struct method *run = exists ? select_method(class, named.method) : NULL;
    if (run)
        call_resumably(run, (union value[]){ref_value(current_thread->object)});
}

NATIVE(thread_begin, THREAD ".start0()V")
{
    if (thread_of(args[0].ref))
        return throw_plain("java/lang/IllegalThreadStateException");
    thread_start(args[0].ref, threads_run_java);
    return NO_VALUE;
}

NATIVE(thread_is_alive, THREAD ".isAlive()Z")
{
    /* Later updates read this field in Java. */
    probe_report(&(struct access){args[0].ref, LIBRARY_FIELD(thread_link), sizeof(int64_t), .type = 'J',
                                  .ordered = true, .mode = MODE_VOLATILE});
    return bool_value(thread_of(args[0].ref));
}

NATIVE(thread_holds_lock, THREAD ".holdsLock(Ljava/lang/Object;)Z")
{
    return args[0].ref ? bool_value(monitor_owner(args[0].ref) == current_thread) : throw_null_pointer();
}

NATIVE(thread_list, THREAD ".getThreads()[Ljava/lang/Thread;")
{
    probe_report_look(0);
    int32_t count = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        count += thread->object && !thread->is_virtual;
    /* An allocation switches no thread, but making the array's class might. */
    jref array = array_new_of(KNOWN_CLASS(THREAD), count);
    int32_t index = 0;
    for (const struct thread *thread = thread_oldest(); array && thread && index < count; thread = thread->younger)
        if (thread->object && !thread->is_virtual)
            array_set_ref(array, index++, thread->object);
    return ref_value(array);
}

NATIVE(thread_traces, THREAD ".dumpThreads([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;")
{
    struct class *element = KNOWN_CLASS("java/lang/StackTraceElement");
    jref traces = element ? array_new_of(class_array_of(element), array_length(args[0].ref)) : 0;
    ROOTED(traces);
    for (int32_t i = 0; i < array_length(args[0].ref) && !exception_pending(); i++) {
        const struct thread *thread = array_ref(args[0].ref, i) ? thread_of(array_ref(args[0].ref, i)) : NULL;
        jref trace = thread ? backtrace_of_thread(thread, true) : 0;
        array_set_ref(traces, i, trace);
    }
    return ref_value(traces);
}

NATIVE_SINCE(later_jdks, thread_trace, THREAD ".getStackTrace0()Ljava/lang/Object;")
{
    const struct thread *thread = thread_of(args[0].ref);
    return ref_value(thread ? backtrace_of_thread(thread, false) : 0);
}

NATIVE(thread_stop, THREAD ".stop0(Ljava/lang/Object;)V")
{
    struct thread *thread = thread_of(args[0].ref);
    if (thread == current_thread)
        return throw_object(args[1].ref);
    if (thread) {
        thread->stop_request = args[1].ref;
        if (revision_has(CHANGE_interrupting_stop))
            OBJECT_FIELD(bool, args[0].ref, LIBRARY_FIELD(thread_interrupted)) = true;
        thread_interrupt(thread);
    } else {
        OBJECT_FIELD(bool, args[0].ref, KNOWN_FIELD(THREAD, "stillborn")) = true;
    }
    return NO_VALUE;
}

static union value set_suspended(jref object, bool suspended)
{
    struct thread *thread = thread_of(object);
    if (thread)
        scheduling_suspend(thread, suspended);
    return NO_VALUE;
}

NATIVE(thread_suspend, THREAD ".suspend0()V")
{
    return set_suspended(args[0].ref, true);
}

NATIVE(thread_resume, THREAD ".resume0()V")
{
    return set_suspended(args[0].ref, false);
}

NATIVE(thread_wake, THREAD ".interrupt0()V")
{
    struct thread *thread = thread_of(args[0].ref);
    if (thread)
        thread_interrupt(thread);
    return NO_VALUE;
}

/* Priorities do not weigh on the schedule, as on Linux by default; and there is no host thread to name. */
NATIVE_ALIAS(native_do_nothing, THREAD ".setPriority0(I)V");
NATIVE_ALIAS(native_do_nothing, THREAD ".setNativeName(Ljava/lang/String;)V");
NATIVE_ALIAS(native_do_nothing, THREAD ".clearInterruptEvent()V");

NATIVE(unsafe_park, UNSAFE ".park(ZJ)V")
{
    struct thread *thread = thread_platform(current_thread);
    bool absolute = args[1].i;
    int64_t time = args[2].j;
    probe_report_fence(MODE_VOLATILE);
    if (is_reentering() ||
        (!thread->park_permit && !thread_is_interrupted() && time >= 0 && !(absolute && time == 0))) {
        RESUMABLE;
        thread->waited_count += !is_reentering();
        int64_t timeout = absolute ? nanos_of_millis(time) : time ? time : NO_TIMEOUT;
        scheduling_block(BLOCK(THREAD_PARKED, .timeout_nanos = timeout, .absolute = absolute));
        thread_deliver_stop();
    }
    thread->park_permit = false;
    probe_report_fence(MODE_VOLATILE);
    return NO_VALUE;
}

NATIVE(unsafe_unpark, UNSAFE ".unpark(Ljava/lang/Object;)V")
{
    struct thread *thread = args[1].ref ? thread_of(args[1].ref) : NULL;
    probe_report_fence(MODE_VOLATILE);
    if (thread) {
        thread->park_permit = true;
        if (thread_on_top(thread)->state == THREAD_PARKED)
            scheduling_wake(thread_on_top(thread), WAKE_NOTIFIED);
    }
    return NO_VALUE;
}
