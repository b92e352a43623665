/* How the code that reads and writes Java's memory takes part in vm/control/stale_reads.h. Nothing here collects. */
#pragma once

#include "vm/control/stale_reads.h"
#include "vm/inspect/probes.h"

static inline bool stale_reads_are_asked(void)
{
    return probe_kinds & (PROBE_STALE_READS | PROBE_EVERY_STALE_READ);
}

/* Call these after the access has been reported, and only if stale_reads_are_asked. */

/* False if the read is to see what memory holds. */
bool stale_read(const struct access *access, union value *seen);
/* Whether a compare-and-set that has found what it expects is to fail. */
bool stale_update_fails(const struct access *access);
/* Before the store. */
void stale_keep_overwritten(const struct access *access);
/* After elements were copied to an array that can hold any of the source's: replaces those that were read stale. */
void stale_amend_copy(jref source, int32_t from, jref target, int32_t to, int32_t count);
