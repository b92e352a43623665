/* World operations on processes. Numbers 192 to 223. "Texts" each end in a zero byte. */
#pragma once

#include <stdint.h>

#define PROCESS_OPERATIONS(X)                                                                                         \
    /* Result: the id of the process that runs the program. */                                                        \
    X(process_id, 192, WORLD_PLAIN)                                                                                   \
    /* Arguments: for each standard stream a descriptor or an enum world_stream; a set of enum world_spawn_flag. */   \
    /* Inputs: texts, the directory and then the command; texts, the environment. Result: the child's id. Output: */  \
    /* three int32_t, this side's descriptor for each new pipe, or -1. */                                             \
    X(process_spawn, 193, WORLD_PLAIN)                                                                                \
    /* Argument: id. Result: a descriptor that is readable once the process has ended. */                             \
    X(process_watch, 194, WORLD_PLAIN)                                                                                \
    /* Arguments: a child's id, whether to reap it. Result: its status as a shell gives it; -EAGAIN while it runs. */ \
    X(process_outcome, 195, WORLD_PLAIN)                                                                              \
    /* Arguments: id, signal. */                                                                                      \
    X(process_signal, 196, WORLD_PLAIN)                                                                               \
    /* Argument: id. Output: a struct world_process. */                                                               \
    X(process_status, 197, WORLD_PLAIN)                                                                               \
    /* Argument: a parent's id, or 0 for any. Output: a struct world_process for each of its children. */             \
    X(process_list, 198, WORLD_PLAIN)                                                                                 \
    /* Argument: id. Output: texts, its user and its executable, empty if unknown; then its command as texts, cut */  \
    /* off after WORLD_COMMAND_LIMIT bytes. */                                                                        \
    X(process_describe, 199, WORLD_PLAIN)                                                                             \
    /* Input: the name of one of this process's environment variables. Output: its value. Or -ENOENT. */              \
    X(environment_variable, 200, WORLD_PLAIN)

enum world_stream { WORLD_STREAM_PIPE = -1, WORLD_STREAM_AS_OUTPUT = -2 };

enum world_spawn_flag {
    WORLD_SPAWN_IN_DIRECTORY = 1,
    WORLD_SPAWN_WITH_ENVIRONMENT = 2,
    /* With the one above: the texts change this process's environment. NAME=value sets, and NAME alone removes. */
    WORLD_SPAWN_WITH_CHANGES = 4,
};

enum { WORLD_COMMAND_LIMIT = 4096 };

struct world_process {
    int64_t id, parent;
    int64_t start_millis; /* since 1970 */
    int64_t cpu_nanos;
};
