/* The names and traits of the world's operations. Reading a recording needs these, and nothing else of the machine. */
#include "vm/world/operations.h"

#define WORLD_ROW(name, number, traits) [number] = {#name, traits},
const struct world_operation_info world_operation_info[WORLD_OPERATION_LIMIT] = {WORLD_OPERATIONS(WORLD_ROW)};
