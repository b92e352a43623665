/* The account of class metadata. */
#include "vm/gc/metaspace.h"

#include "vm/archive.h"
#include "vm/gc/collector.h"
#include "vm/gc/flags.h"
#include "vm/gc/spaces/side_tables.h"

/* HotSpot's MinMetaspaceFreeRatio. */
enum { LEAST_FREE_PERCENT = 40 };

static struct {
    size_t used, level;

} metaspace MACHINE_STATE;

bool metaspace_fits(size_t bytes)
{
    return metaspace.used + bytes <= gc_flags.max_metaspace;
}

bool metaspace_is_calm(size_t bytes)
{
    return metaspace_fits(bytes) && metaspace.used + bytes <= size_max(metaspace.level, gc_flags.metaspace_size);
}

void metaspace_resize(size_t bytes)
{
    metaspace.level = (metaspace.used + bytes) * 100 / (100 - LEAST_FREE_PERCENT);
}

void metaspace_add(size_t bytes)
{
    metaspace.used += bytes;
}

size_t heap_boot_metaspace_charge(size_t bytes)
{
    return metaspace_fits(bytes) ? bytes : 0;
}

void heap_refund_metaspace(size_t bytes)
{
    metaspace.used -= bytes;
}

struct memory_usage metaspace_usage(void)
{
    return (struct memory_usage){
        .used = (int64_t)metaspace.used,
        .committed = (int64_t)size_min(align_up(metaspace.used, CHUNK_BYTES), gc_flags.max_metaspace),
        .max = gc_flags.max_metaspace == INT64_MAX ? -1 : (int64_t)gc_flags.max_metaspace,
    };
}

ARCHIVE_PART(metaspace)
{
    ARCHIVE_NUMBER(archive, metaspace.used);
    ARCHIVE_NUMBER(archive, metaspace.level);
}
