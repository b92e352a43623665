/* A number for each place where an object of the machine can start, in the host's memory.
 *
 * It is never cleared: whoever reads a number checks that it stands for that object. */
#pragma once

#include "base/problem.h"
#include "vm/inspect/values.h"

#include <sys/mman.h>

#define HEAP_TABLE_BYTES ((UINT32_MAX / 2 + 1UL) * sizeof(uint32_t))

struct heap_table {
    uint32_t *numbers;
};

/* No object is smaller than 16 bytes. Only the pages that are written take memory. */
static inline void heap_table_create(struct heap_table *table)
{
    if (table->numbers)
        return;
    void *memory =
        mmap(NULL, HEAP_TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    table->numbers = problem_require_memory(memory == MAP_FAILED ? NULL : memory);
}

static inline uint32_t *heap_table_at(const struct heap_table *table, jref object)
{
    return &table->numbers[object / 2];
}
