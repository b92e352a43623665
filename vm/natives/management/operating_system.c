/* The natives of the operating system's bean, and of the library's reader of control groups. */
#include "vm/archive.h"
#include "vm/launch/options.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"

#define SYSTEM "com/sun/management/internal/OperatingSystemImpl."
#define GROUPS "jdk/internal/platform/CgroupMetrics."

/* -1 is the beans' word for a figure that cannot be had. */
static int64_t figure(enum world_figure which)
{
    int64_t value = WORLD_ASK(host_figure, which);
    return value < 0 ? -1 : value;
}

#define FIGURE_NATIVE(name, signature, wrap, which) \
    NATIVE(name, signature)                         \
    {                                               \
        return wrap(figure(WORLD_FIGURE_##which));  \
    }

FIGURE_NATIVE(system_virtual_bytes, SYSTEM "getCommittedVirtualMemorySize0()J", long_value, VIRTUAL_BYTES)
FIGURE_NATIVE(system_swap, SYSTEM "getTotalSwapSpaceSize0()J", long_value, SWAP_BYTES)
FIGURE_NATIVE(system_free_swap, SYSTEM "getFreeSwapSpaceSize0()J", long_value, FREE_SWAP_BYTES)
FIGURE_NATIVE(system_descriptor_limit, SYSTEM "getMaxFileDescriptorCount0()J", long_value, DESCRIPTOR_LIMIT)
FIGURE_NATIVE(system_open_descriptors, SYSTEM "getOpenFileDescriptorCount0()J", long_value, OPEN_DESCRIPTORS)
FIGURE_NATIVE(system_process_time, SYSTEM "getProcessCpuTime0()J", long_value, PROCESS_CPU_NANOS)
FIGURE_NATIVE(system_online_processors, SYSTEM "getHostOnlineCpuCount0()I", int_value, ONLINE_PROCESSORS)
FIGURE_NATIVE(system_all_processors, SYSTEM "getHostConfiguredCpuCount0()I", int_value, CONFIGURED_PROCESSORS)
FIGURE_NATIVE(groups_host_memory, GROUPS "getTotalMemorySize0()J", long_value, MEMORY_BYTES)

NATIVE_ALIAS(native_do_nothing, SYSTEM "initialize0()V");
NATIVE_ALIAS(system_swap, GROUPS "getTotalSwapSize0()J");

static bool heeds_groups(void)
{
    return options_flag_is_on("UseContainerSupport", true);
}

NATIVE(groups_are_used, GROUPS "isUseContainerSupport()Z")
{
    return bool_value(heeds_groups());
}

/* Only -XshowSettings asks. */
NATIVE_SINCE(later_jdks, groups_set_limits, GROUPS "isContainerized0()Z")
{
    return bool_value(figure(WORLD_FIGURE_ALLOWED_MEMORY_BYTES) < figure(WORLD_FIGURE_MEMORY_BYTES) ||
                      options.processors < figure(WORLD_FIGURE_ONLINE_PROCESSORS));
}

/* The bean asks for these where the library has found no limit. In version 2 it looks at no ancestor of the group. */
static union value memory_figure(enum world_figure allowed, enum world_figure of_host)
{
    return long_value(figure(heeds_groups() && revision_has(CHANGE_control_group_limits) ? allowed : of_host));
}

NATIVE(system_memory, SYSTEM "getTotalMemorySize0()J")
{
    return memory_figure(WORLD_FIGURE_ALLOWED_MEMORY_BYTES, WORLD_FIGURE_MEMORY_BYTES);
}

NATIVE(system_free_memory, SYSTEM "getFreeMemorySize0()J")
{
    return memory_figure(WORLD_FIGURE_ALLOWED_FREE_MEMORY_BYTES, WORLD_FIGURE_FREE_MEMORY_BYTES);
}

enum { ALL_PROCESSORS = -1, PROCESSOR_LIMIT = 8192 };

static bool take_times(int processor, struct world_processor_times *times)
{
    struct world_call call = {.operation = WORLD_processor_times, .arguments = {processor}};
    if (world_perform(&call) < 0)
        return false;
    world_take_answer(&call, times, sizeof *times);
    return true;
}

/* The share of the time since `last` that was busy. */
static union value load_since(struct world_processor_times *last, struct world_processor_times now)
{
    double busy = (double)now.busy_nanos - (double)last->busy_nanos;
    double total = (double)now.total_nanos - (double)last->total_nanos;
    *last = now;
    return double_value(busy <= 0 || total <= 0 ? 0 : busy < total ? busy / total : 1);
}

static VECTOR(struct world_processor_times) last MACHINE_STATE; /* all processors first, then each */
static struct world_processor_times last_of_process MACHINE_STATE;

static union value processor_load(int processor)
{
    struct world_processor_times now;
    if (processor < ALL_PROCESSORS || processor >= PROCESSOR_LIMIT || !take_times(processor, &now))
        return double_value(-1);
    while (last.count <= (uint32_t)(processor + 1))
        vector_push(&last, (struct world_processor_times){0});
    return load_since(&last.items[processor + 1], now);
}

NATIVE(system_load, SYSTEM "getCpuLoad0()D")
{
    return processor_load(ALL_PROCESSORS);
}

NATIVE(system_processor_load, SYSTEM "getSingleCpuLoad0(I)D")
{
    return processor_load(args[1].i);
}

NATIVE(system_process_load, SYSTEM "getProcessCpuLoad0()D")
{
    struct world_processor_times now;
    if (!take_times(ALL_PROCESSORS, &now))
        return double_value(-1);
    now.busy_nanos = figure(WORLD_FIGURE_PROCESS_CPU_NANOS);
    return load_since(&last_of_process, now);
}

NATIVE(system_total_time, SYSTEM "getHostTotalCpuTicks0()J")
{
    struct world_processor_times now;
    return long_value(take_times(ALL_PROCESSORS, &now) ? now.total_nanos : -1);
}

ARCHIVE_PART(processor_loads)
{
    archive_bytes(archive, &last_of_process, sizeof last_of_process);
    ARCHIVE_EACH(archive, times, &last)
    {
        archive_bytes(archive, times, sizeof *times);
    }
}
