/* The heap's regions, under the collectors that divide it into such. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct heap_region {
    char letter; /* E for eden, S for survivor, O for old, H for a part of a humongous object, or a dot if it is free */
    size_t used_bytes; /* with the allocation buffers that threads have yet to fill */
};

/* 0 under any other collector. */
uint32_t heap_region_count(void);
size_t heap_region_bytes(void);
/* In the order of their addresses. */
struct heap_region heap_region_at(uint32_t index);
