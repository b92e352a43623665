/* The address ranges that hold the whole machine.
 *
 * Every range is at the same address in every process of one build, so a snapshot is a copy of memory. No state of
 * the machine may live anywhere else: not in malloc, not in an ordinary global. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a global or static variable as part of the machine. Snapshots carry the whole section. */
#define MACHINE_STATE __attribute__((section("machine_state")))
extern char machine_variables[] __asm__("__start_machine_state");
extern char machine_variables_end[] __asm__("__stop_machine_state");

#if defined(__SANITIZE_ADDRESS__)
#define UNDER_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ASAN 1
#endif
#endif

/* A reference is an address divided by 8, so the heap ends at 32 GB. ASan's shadow of that reaches up to 6 GB. */
#ifdef UNDER_ASAN
#include <sanitizer/asan_interface.h>
#define LARGEST_HEAP_GB 25
#define UNPOISON __asan_unpoison_memory_region
#else
#define LARGEST_HEAP_GB 29
#define UNPOISON(start, size) ((void)(start), (void)(size))
#endif
/* One more gigabyte is for what collectors round up. */
#define HEAP_START ((32UL - LARGEST_HEAP_GB - 1) << 30)

/* name, start, size. The first four are below 2 GB, so that 32 bits hold a pointer into them. They start above the
 * highest randomised program break, and leave a gap where valgrind loads itself. Only addresses in OFFHEAP and MAPPED
 * are ever visible to Java. LEDGER notes which parts of the others are in use. */
#define ARENAS(X)                                  \
    X(CARDS, 0x44000000UL, 0x04000000UL)           \
    X(CODE, 0x48000000UL, 0x0c000000UL)            \
    X(COMPILED, 0x54000000UL, 0x04000000UL)        \
    X(METADATA, 0x5c000000UL, 0x23000000UL)        \
    X(HEAP, HEAP_START, (32UL << 30) - HEAP_START) \
    X(LEDGER, 0x20ff00000000UL, 1UL << 20)         \
    X(COLLECTOR, 0x210000000000UL, 1UL << 37)      \
    X(ZLIB, 0x218000000000UL, 1UL << 36)           \
    X(OFFHEAP, 0x220000000000UL, 1UL << 40)        \
    X(MAPPED, 0x230000000000UL, 1UL << 40)         \
    X(STACKS, 0x240000000000UL, 1UL << 41)

/* Gives ARENA_HEAP_START, ARENA_HEAP_SIZE and so on. */
#define ARENA_BOUNDS(name, start, size) ARENA_##name##_START = (start), ARENA_##name##_SIZE = (size),
enum { ARENAS(ARENA_BOUNDS) };
#undef ARENA_BOUNDS

enum { PAGE_BYTES = 4096 };

/* Whether an address is in the one arena that must be executable. */
static inline bool arena_is_executable(uintptr_t address)
{
    return address - ARENA_COMPILED_START < ARENA_COMPILED_SIZE;
}

/* Maps every arena, zeroed and not yet backed by memory. Call it first in a process, before malloc can move the
 * program break into the way. Returns NULL, or the name of the arena that could not be mapped. */
const char *arena_reserve_all(void);

/* Declares that a range may now be written. Snapshots look only at declared ranges. */
void arena_use(void *start, size_t size);

/* Zeroes a range and gives its whole pages back to the host. It must be declared again before it is written. */
void arena_discard(void *start, size_t size);

/* From now on arena_discard changes memory by stores alone, which write protection can see, and leaves stacks as they
 * are: nothing depends on their being zero. */
void arena_keep_pages(void);

/* A hint that changes nothing but speed: the range is about to be used densely. */
void arena_prefer_huge_pages(void *start, size_t size);

/* Calls `visit` for each declared range, in address order. */
void arena_visit_used(void (*visit)(void *start, size_t size, void *context), void *context);

/* Zeroes every arena. */
void arena_discard_all(void);

/* Zeroed memory for a job that ends before the machine runs on. It is no part of the machine, and costs only the pages
 * that are touched. Returning NULL does nothing. */
void *arena_borrow(size_t size);
void arena_return(void *start, size_t size);

bool arena_contains(uintptr_t address, size_t size);

static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/* Converts between a pointer into CODE or METADATA and the 32 bits that stand for it. */
static inline uint32_t narrow_pointer(const void *pointer)
{
    return (uint32_t)(uintptr_t)pointer;
}

static inline void *wide_pointer(uint32_t narrow)
{
    return (void *)(uintptr_t)narrow;
}
