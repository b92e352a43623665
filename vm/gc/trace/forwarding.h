/* New addresses for the marked objects of a heap of regions, computed from the marks.
 *
 * For each word of MARKS, RANKS holds where the first marked word would go, if it went with the objects that start
 * there. So an object's header is not touched, and its old place stays as it was. */
#pragma once

#include "vm/gc/spaces/regions.h"

static inline uint32_t forwarding_marks_before(jref object)
{
    return bitmap_word_count(MARKS[object / BITMAP_WORD_BITS] & ((1UL << object % BITMAP_WORD_BITS) - 1));
}

static inline jref forwarding_destination(jref object)
{
    return RANKS[object / BITMAP_WORD_BITS] + forwarding_marks_before(object);
}

/* Sends the marked objects that start in a chunk, one after the other, to `destination`. */
static inline void forwarding_assign_chunk(uint32_t chunk, jref destination)
{
    jref start = chunk * CHUNK_REFS, next = destination - (OVERHANGS[chunk] ? OVERHANGS[chunk] - start : 0);
    for (uint32_t word = start / BITMAP_WORD_BITS; word < (start + CHUNK_REFS) / BITMAP_WORD_BITS; word++) {
        RANKS[word] = next;
        next += bitmap_word_count(MARKS[word]);
    }
}

/* The first marked object that starts in a chunk, or `end`. */
static inline jref forwarding_first_in(uint32_t chunk, jref end)
{
    return bitmap_find(MARKS, true, (jref)size_max((size_t)chunk * CHUNK_REFS, OVERHANGS[chunk]), end);
}

static inline jref forwarding_past(jref object)
{
    return object + (jref)(object_size(object) / OBJECT_ALIGNMENT);
}

#define EACH_CHUNK_OF(chunk, region) \
    for (uint32_t chunk = ref_at((region)->start) / CHUNK_REFS; chunk * CHUNK_REFS < ref_at((region)->top); chunk++)
