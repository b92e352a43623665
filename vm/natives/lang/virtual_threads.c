/* The natives of Continuation and VirtualThread, and those that Thread has for them and for scoped values. */
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/threads/continuation.h"
#include "vm/threads/stack.h"
#include "vm/threads/virtual_thread.h"

#define THREAD "java/lang/Thread"
#define VIRTUAL "java/lang/VirtualThread"
#define CONTINUATION "jdk/internal/vm/Continuation"

NATIVE_ALIAS_SINCE(later_jdks, native_true, CONTINUATION "Support.isSupported0()Z");

NATIVE_SINCE(later_jdks, continuation_enter, CONTINUATION ".enterSpecial(L" CONTINUATION ";ZZ)V")
{
    bool is_virtual_thread = args[2].i;
    if (is_virtual_thread)
        virtual_thread_run(&args[0].ref);
    else
        continuation_run(&args[0].ref, false);
    return NO_VALUE;
}

NATIVE_SINCE(later_jdks, continuation_yield, CONTINUATION ".doYield()I")
{
    enum pinning pinning = continuation_pinning(0);
    if (pinning == NOT_PINNED)
        continuation_freeze();
    return int_value(pinning);
}

NATIVE_SINCE(later_jdks, continuation_is_pinned, CONTINUATION ".isPinned0(L" CONTINUATION "Scope;)I")
{
    return int_value(continuation_pinning(args[0].ref));
}

NATIVE_SINCE(later_jdks, continuation_pin, CONTINUATION ".pin()V")
{
    if (current_thread->continuation)
        current_thread->continuation->critical_sections++;
    return NO_VALUE;
}

NATIVE_SINCE(later_jdks, continuation_unpin, CONTINUATION ".unpin()V")
{
    struct continuation *continuation = current_thread->continuation;
    if (continuation && !continuation->critical_sections)
        return throw_new("java/lang/IllegalStateException", "Not pinned");
    if (continuation)
        continuation->critical_sections--;
    return NO_VALUE;
}

NATIVE_SINCE(later_jdks, virtual_take_unblocked, VIRTUAL ".takeVirtualThreadListToUnblock()L" VIRTUAL ";")
{
    return ref_value(virtual_thread_take_unblocked());
}

/* These inform JVM TI and the flight recorder, neither of which is here. */
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, VIRTUAL ".notifyJvmtiStart()V");
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, VIRTUAL ".notifyJvmtiEnd()V");
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, VIRTUAL ".notifyJvmtiMount(Z)V");
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, VIRTUAL ".notifyJvmtiUnmount(Z)V");
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, VIRTUAL ".notifyJvmtiHideFrames(Z)V");
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, VIRTUAL ".notifyJvmtiDisableSuspend(Z)V");
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, VIRTUAL ".postPinnedEvent(Ljava/lang/String;)V");

NATIVE_SINCE(later_jdks, thread_current_carrier, THREAD ".currentCarrierThread()L" THREAD ";")
{
    return ref_value(thread_platform(current_thread)->object);
}

NATIVE_SINCE(later_jdks, thread_set_current, THREAD ".setCurrentThread(L" THREAD ";)V")
{
    current_thread->current = args[1].ref;
    return NO_VALUE;
}

NATIVE_SINCE(later_jdks, scoped_value_cache, THREAD ".scopedValueCache()[Ljava/lang/Object;")
{
    return ref_value(thread_platform(current_thread)->scoped_value_cache);
}

NATIVE_SINCE(later_jdks, scoped_value_set_cache, THREAD ".setScopedValueCache([Ljava/lang/Object;)V")
{
    thread_platform(current_thread)->scoped_value_cache = args[0].ref;
    return NO_VALUE;
}

/* After a stack overflow the library no longer trusts its field. Each runWith has its bindings as its first parameter.
 */
NATIVE_SINCE(later_jdks, scoped_value_find_bindings, THREAD ".findScopedValueBindings()Ljava/lang/Object;")
{
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        const struct symbol *holder = walk.method->holder->name;
        if (walk.method->name == SYMBOL("runWith") && (holder == SYMBOL(THREAD) || holder == SYMBOL(VIRTUAL) ||
                                                       holder == SYMBOL("java/lang/ScopedValue$Carrier")))
            return walk.frame[1];
    }
    return ref_value(0);
}
