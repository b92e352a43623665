/* World operations about the host as a whole. Numbers 1 to 31. "Texts" are strings that each end in a zero byte. */
#pragma once

#include <stdint.h>

#define HOST_OPERATIONS(X)                                                                                           \
    /* The proposed result and output, unchanged. */                                                                 \
    X(settle, 1, WORLD_PROPOSED)                                                                                     \
    /* Argument: the first of several threads that a notify could wake. Result: how many of them it passes over. */  \
    X(pick_waiter, 31, WORLD_PROPOSED)                                                                               \
    /* Nanoseconds since 1970. */                                                                                    \
    X(wall_clock, 2, WORLD_PLAIN)                                                                                    \
    /* Nanoseconds of the monotonic clock. */                                                                        \
    X(steady_clock, 3, WORLD_PLAIN)                                                                                  \
    /* Input: an internal class name. Output: its class file from the JDK's image. Or -ENOENT. */                    \
    X(boot_class, 4, WORLD_CONTENT)                                                                                  \
    /* Input: an internal package name. Output: the name of the image's module that has it. Or -ENOENT. */           \
    X(boot_package, 5, WORLD_PLAIN)                                                                                  \
    /* Inputs: an internal class name; one directory or jar. Output: its class file. Or -ENOENT. */                  \
    X(boot_appended, 6, WORLD_CONTENT)                                                                               \
    /* Output: texts, a name and its value in turn: os.*, user.*, the encodings, and format.* and display.*. */      \
    X(platform, 7, WORLD_PLAIN)                                                                                      \
    /* Output: texts of the form NAME=value. */                                                                      \
    X(environment, 8, WORLD_PLAIN)                                                                                   \
    /* Arguments: a signal; an enum world_signal_action. Result: the previous action. HUP, INT and TERM stay ignored \
     * if they were when the process began. */                                                                       \
    X(handle_signal, 9, WORLD_PLAIN)                                                                                 \
    /* Argument: a signal. */                                                                                        \
    X(raise_signal, 10, WORLD_PLAIN)                                                                                 \
    /* Argument: an errno. Output: its message. */                                                                   \
    X(error_text, 11, WORLD_PLAIN)                                                                                   \
    /* Output: the name of the time zone, such as Europe/Paris. Or -ENOENT. */                                       \
    X(time_zone, 12, WORLD_PLAIN)                                                                                    \
    /* Output: an int64_t, the seconds by which local time is ahead of UTC now. */                                   \
    X(time_zone_offset, 13, WORLD_PLAIN)                                                                             \
    /* Arguments: whether a group is meant, not a user; its number. Output: its name. Or -ENOENT. */                 \
    X(account_name, 14, WORLD_PLAIN)                                                                                 \
    /* Argument: whether a group is meant. Input: its name. Result: its number. Or -ENOENT. */                       \
    X(account_number, 15, WORLD_PLAIN)                                                                               \
    /* Result: which standard streams are terminals: 1 for input, 2 for output, 4 for error. */                      \
    X(terminals, 16, WORLD_PLAIN)                                                                                    \
    /* Argument: whether the terminal on standard input is to echo. Result: whether it did. */                       \
    X(console_echo, 17, WORLD_PLAIN)                                                                                 \
    /* Argument: an enum world_figure. Result: that figure. */                                                       \
    X(host_figure, 18, WORLD_PLAIN)                                                                                  \
    /* Argument: a processor, or -1 for all together. Output: a struct world_processor_times. */                     \
    X(processor_times, 19, WORLD_PLAIN)                                                                              \
    /* Input: the path of a new file, ending in a zero byte, to which the heap is written in HPROF. */               \
    X(dump_heap, 27, WORLD_PLAIN)                                                                                    \
    /* Output: the process's supplementary groups, a uint32_t each. */                                               \
    X(own_groups, 30, WORLD_PLAIN)                                                                                   \
    /* Arguments of both: an object's number; an offset in it; bytes; whether no bytecode names a field. For the     \
     * answers see vm/control/stale_reads.h. */                                                                      \
    X(stale_read, 28, WORLD_PROPOSED | WORLD_QUIET)                                                                  \
    X(keep_reference, 29, WORLD_PROPOSED | WORLD_QUIET)

enum world_signal_action { WORLD_SIGNAL_DEFAULT, WORLD_SIGNAL_IGNORE, WORLD_SIGNAL_REPORT };

enum world_figure {
    WORLD_FIGURE_DESCRIPTOR_LIMIT,
    WORLD_FIGURE_OPEN_DESCRIPTORS,
    WORLD_FIGURE_START_NANOS, /* since 1970 */
    WORLD_FIGURE_UPTIME_NANOS,
    WORLD_FIGURE_PROCESS_CPU_NANOS,
    WORLD_FIGURE_VIRTUAL_BYTES,
    WORLD_FIGURE_MEMORY_BYTES,
    WORLD_FIGURE_FREE_MEMORY_BYTES,
    WORLD_FIGURE_SWAP_BYTES,
    WORLD_FIGURE_FREE_SWAP_BYTES,
    WORLD_FIGURE_ONLINE_PROCESSORS,
    WORLD_FIGURE_CONFIGURED_PROCESSORS,
    WORLD_FIGURE_LOAD_AVERAGE, /* of the last minute, times 65536 */
    WORLD_FIGURE_USER,
    WORLD_FIGURE_EFFECTIVE_USER,
    WORLD_FIGURE_GROUP,
    WORLD_FIGURE_EFFECTIVE_GROUP,
    WORLD_FIGURE_FIRST_EPHEMERAL_PORT,
    WORLD_FIGURE_LAST_EPHEMERAL_PORT,
    WORLD_FIGURE_ALLOWED_MEMORY_BYTES, /* within the limits of control groups */
    WORLD_FIGURE_ALLOWED_FREE_MEMORY_BYTES,
};

/* Since the host started. */
struct world_processor_times {
    int64_t busy_nanos, total_nanos;
};
