/* Reads the collectors' table of regions. */
#include "vm/inspect/heap_regions.h"

#include "vm/gc/spaces/regions.h"

uint32_t heap_region_count(void)
{
    return regions.count;
}

size_t heap_region_bytes(void)
{
    return regions.bytes;
}

struct heap_region heap_region_at(uint32_t index)
{
    static const char letters[REGION_KINDS] = {[REGION_FREE] = '.', [REGION_EDEN] = 'E',      [REGION_SURVIVOR] = 'S',
                                               [REGION_OLD] = 'O',  [REGION_HUMONGOUS] = 'H', [REGION_CONTINUED] = 'H'};
    const struct region *region = &regions.all[index];
    return (struct heap_region){letters[region->kind], size_min(region_used(region), regions.bytes)};
}
