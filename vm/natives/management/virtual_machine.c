/* The natives of the beans for the runtime and for class loading, and what the library asks before it offers any. */
#include "vm/classes/class_events.h"
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/gc/flags.h"
#include "vm/gc/heap.h"
#include "vm/gc/log_output.h"
#include "vm/launch/options.h"
#include "vm/natives/native.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/world/world.h"

#include <string.h>

#define MANAGEMENT "sun/management/VMManagementImpl"

enum { NANOS_PER_MILLI = 1000000 };

/* The version of the interface between the library and a VM of release 17. */
NATIVE(management_version, MANAGEMENT ".getVersion0()Ljava/lang/String;")
{
    return ref_value(string_new("3.0"));
}

/* The fields that stay false are for a compiler and for diagnostic commands. */
NATIVE(management_declare_support, MANAGEMENT ".initOptionalSupportFields()V")
{
    static const char *const supported[] = {"currentThreadCpuTimeSupport",  "otherThreadCpuTimeSupport",
                                            "objectMonitorUsageSupport",    "synchronizerUsageSupport",
                                            "threadAllocatedMemorySupport", "threadContentionMonitoringSupport",
                                            "gcNotificationSupport"};
    struct class *class = KNOWN_CLASS(MANAGEMENT);
    for (size_t index = 0; class && index < COUNT_OF(supported); index++)
        OBJECT_FIELD(bool, class->mirror, known_field_offset(MANAGEMENT, supported[index])) = true;
    return NO_VALUE;
}

NATIVE(runtime_arguments, MANAGEMENT ".getVmArguments0()[Ljava/lang/String;")
{
    jref array = array_new_of(KNOWN_CLASS("java/lang/String"), (int32_t)options.vm_arguments.count);
    ROOTED(array);
    for (uint32_t index = 0; array && index < options.vm_arguments.count; index++) {
        const char *argument = options.vm_arguments.items[index];
        jref string = platform_string_new(argument, strlen(argument));
        if (!string)
            return NO_VALUE;
        array_set_ref(array, (int32_t)index, string);
    }
    return ref_value(array);
}

NATIVE(runtime_process_id, MANAGEMENT ".getProcessId()I")
{
    return int_value((int32_t)WORLD_ASK(process_id, 0));
}

NATIVE(runtime_start_time, MANAGEMENT ".getStartupTime()J")
{
    return long_value(WORLD_ASK(host_figure, WORLD_FIGURE_START_NANOS) / NANOS_PER_MILLI);
}

NATIVE(runtime_uptime, MANAGEMENT ".getUptime0()J")
{
    return long_value(WORLD_ASK(host_figure, WORLD_FIGURE_UPTIME_NANOS) / NANOS_PER_MILLI);
}

NATIVE(runtime_processors, MANAGEMENT ".getAvailableProcessors()I")
{
    return int_value((int32_t)options.processors);
}

/* No cache is ever being made. */
NATIVE_SINCE(later_jdks, end_ahead_of_time_cache, MANAGEMENT ".endAOTRecording()Z")
{
    (void)args;
    return bool_value(false);
}

NATIVE(classes_loaded, MANAGEMENT ".getTotalClassCount()J")
{
    return long_value((int64_t)class_event_counts().loaded);
}

NATIVE(classes_initialised, MANAGEMENT ".getInitializedClassCount()J")
{
    return long_value((int64_t)class_event_counts().initialised);
}

NATIVE(classes_unloaded, MANAGEMENT ".getUnloadedClassCount()J")
{
    return long_value(world_settle((int64_t)class_event_counts().unloaded));
}

NATIVE(classes_are_verbose, MANAGEMENT ".getVerboseClass()Z")
{
    return bool_value(options.verbose_class);
}

NATIVE(classes_set_verbose, "sun/management/ClassLoadingImpl.setVerboseClass(Z)V")
{
    options.verbose_class = args[0].i;
    return NO_VALUE;
}

/* A replay may be given log options of its own. */
NATIVE(memory_is_verbose, MANAGEMENT ".getVerboseGC()Z")
{
    return bool_value(world_settle(log_is_on(LOG_INFO, "gc")));
}

NATIVE(memory_set_verbose, "sun/management/MemoryImpl.setVerboseGC(Z)V")
{
    LOCAL_TEXT(error);
    heap_take_option(args[1].i ? "-Xlog:gc" : "-Xlog:gc=off", &error);
    return NO_VALUE;
}
