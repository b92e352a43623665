/* Every world operation, stated once. A row is X(name, number, traits); recordings store the number. */
#pragma once

#include "vm/world/file_operations.h"
#include "vm/world/host_operations.h"
#include "vm/world/jni_operations.h"
#include "vm/world/network_operations.h"
#include "vm/world/process_operations.h"

enum world_trait {
    WORLD_PLAIN = 0,
    WORLD_CONTENT = 1,  /* the output is a file's content, which other recordings are likely to share */
    WORLD_PRINTS = 2,   /* writes `result` bytes of inputs[0] to descriptor arguments[0]; see world_printed_stream */
    WORLD_PROPOSED = 4, /* the machine fills in the answer itself, and only a replay changes it */
    WORLD_QUIET = 8,    /* its usual answer, 0 and no output, leaves no trace; see world_perform_quietly */
};

#define WORLD_OPERATIONS(X) \
    HOST_OPERATIONS(X) FILE_OPERATIONS(X) NETWORK_OPERATIONS(X) PROCESS_OPERATIONS(X) JNI_OPERATIONS(X)

#define WORLD_ENUMERATOR(name, number, traits) WORLD_##name = (number),
enum world_operation { WORLD_OPERATIONS(WORLD_ENUMERATOR) WORLD_OPERATION_LIMIT = 256 };
#undef WORLD_ENUMERATOR

struct world_operation_info {
    const char *name; /* NULL for a number that is not in use */
    unsigned traits;
};

extern const struct world_operation_info world_operation_info[WORLD_OPERATION_LIMIT];
