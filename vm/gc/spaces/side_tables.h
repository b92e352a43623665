/* Where the tables beside the heap lie in the COLLECTOR arena. Each covers every possible reference, and only the parts
 * that are written take memory. */
#pragma once

#include "vm/gc/spaces/bitmap.h"

#define SIDE_TABLE(type, gigabyte) ((type *)(ARENA_COLLECTOR_START + ((uintptr_t)(gigabyte) << 30)))

/* Spaces start at multiples of a chunk, which is also the unit of parallel work and HotSpot's grain of sizes. */
enum { CHUNK_BYTES = 64 << 10, CHUNK_REFS = CHUNK_BYTES / OBJECT_ALIGNMENT };

/* Every word of each marked object, so that sweeping and compacting can go by runs without reading objects. */
#define MARKS SIDE_TABLE(uint64_t, 0)
/* The first word of each object in an old generation, by which a card finds its objects. */
#define STARTS SIDE_TABLE(uint64_t, 1)
/* For each chunk, the end of the marked object that reaches into it from before, or 0. */
#define OVERHANGS SIDE_TABLE(jref, 2)
/* For each word of MARKS, how many marks precede it in the order of compaction; or see trace/forwarding.h. */
#define RANKS SIDE_TABLE(uint32_t, 3)
#define VERIFIED_STARTS SIDE_TABLE(uint64_t, 4)
#define VERIFIED_WORDS SIDE_TABLE(uint64_t, 5)
/* For each chunk, how many words the marked objects have that start in it; see MARK_COUNTS. */
#define LIVE_WORDS SIDE_TABLE(uint32_t, 17)
/* For each chunk that is being relocated, where its first object goes. */
#define DESTINATIONS SIDE_TABLE(jref, 18)
/* For the collector that runs, laid out as it likes: 10 GB. */
#define COLLECTOR_TABLE(type) SIDE_TABLE(type, 6)
/* For each 32 bytes, the number of the Reference that starts there, during a survey. */
#define REFERENCE_INDEXES SIDE_TABLE(uint32_t, 16)
/* These grow with the length of the run, not with the heap: see vm/gc/script.h. */
#define SURVEYED_READS SIDE_TABLE(uint64_t, 116)
#define SCRIPT_READS SIDE_TABLE(uint64_t, 118)
#define SCRIPT_CLEARS SIDE_TABLE(uint64_t, 120)
#define SCRIPT_EFFECTS SIDE_TABLE(uint8_t, 121)
#define SCRIPT_EFFECTS_END SIDE_TABLE(uint8_t, 128)

enum { WORK_STACKS_GIGABYTE = 20, WORK_STACK_GIGABYTES = 4, WORK_STACKS_END_GIGABYTE = 116 };

/* Declare to the arenas, and give back, a range of the heap with the parts of the tables that outlast a pause. */
void heap_range_use(uintptr_t start, uintptr_t end);
void heap_range_discard(uintptr_t start, uintptr_t end);

/* Under -XX:CollectEvery and -XX:+VerifyAfterGC, overwrites memory that objects have left, so that any use of it
 * faults. */
void heap_range_poison(uintptr_t start, uintptr_t end);

static inline void marks_set(jref object, jref end)
{
    bitmap_set_range(MARKS, object, end);
    for (uint32_t chunk = object / CHUNK_REFS + 1; chunk * CHUNK_REFS < end; chunk++)
        OVERHANGS[chunk] = end;
}

/* `start` is that of a chunk. */
void marks_clear(uintptr_t start, uintptr_t end);
