/* Maps the arenas, and keeps the ledger of what is in use: one bit for each megabyte. */
#include "vm/arena/arena.h"

#include "vm/arena/failure.h"
#include "vm/arena/pool.h"

#include <string.h>
#include <sys/mman.h>

enum { GRANULE_BYTES = 1 << 20 };

struct arena {
    const char *name;
    uintptr_t start;
    size_t size;
};

#define ARENA_ROW(name, start, size) {#name, start, size},
static const struct arena arenas[] = {ARENAS(ARENA_ROW)};

static uint64_t *const ledger = (uint64_t *)ARENA_LEDGER_START;
static bool keeps_pages MACHINE_STATE;

static bool holds(const struct arena *arena, uintptr_t address, size_t size)
{
    return address >= arena->start && size <= arena->size && address - arena->start <= arena->size - size;
}

/* The ledger numbers the granules of all arenas in one series. */
static size_t granule_of(uintptr_t address)
{
    size_t before = 0;
    for (size_t i = 0; i < COUNT_OF(arenas); i++) {
        if (holds(&arenas[i], address, 1))
            return before + (address - arenas[i].start) / GRANULE_BYTES;
        before += arenas[i].size / GRANULE_BYTES;
    }
    machine_fail("internal error: %#lx is in no arena", address);
}

#ifdef UNDER_ASAN
/* The heap lies between ASan's two shadows. With this option ASan gives that gap a shadow too. */
const char *__asan_default_options(void) /* NOLINT(*-reserved-identifier,cert-dcl*) */
{
    return "protect_shadow_gap=0";
}
#endif

const char *arena_reserve_all(void)
{
#ifdef UNDER_ASAN
    /* It is the shadow of addresses above the heap, which nothing uses. */
    munmap((void *)ARENA_HEAP_START, ARENA_HEAP_SIZE);
#endif
    for (size_t i = 0; i < COUNT_OF(arenas); i++) {
        void *start = (void *)arenas[i].start;
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
        int access = PROT_READ | PROT_WRITE | (arena_is_executable(arenas[i].start) ? PROT_EXEC : 0);
        if (mmap(start, arenas[i].size, access, flags, -1, 0) != start) {
            for (size_t earlier = 0; earlier < i; earlier++)
                munmap((void *)arenas[earlier].start, arenas[earlier].size);
            return arenas[i].name;
        }
    }
    /* A huge page for each thread's first few kilobytes would multiply resident memory by hundreds. */
    madvise((void *)ARENA_STACKS_START, ARENA_STACKS_SIZE, MADV_NOHUGEPAGE);
    /* Boot alone fills ten megabytes of it, whose page faults would be a fifth of a short run. */
    arena_prefer_huge_pages((void *)ARENA_METADATA_START, ARENA_METADATA_SIZE);
    return NULL;
}

void arena_use(void *start, size_t size)
{
    if (size == 0)
        return;
    size_t last = granule_of((uintptr_t)start + size - 1);
    for (size_t granule = granule_of((uintptr_t)start); granule <= last; granule++)
        ledger[granule / 64] |= 1UL << granule % 64;
}

void arena_keep_pages(void)
{
    keeps_pages = true;
}

static void zero_by_stores(uintptr_t from, uintptr_t to)
{
    for (uintptr_t at = from, end; at < to; at = end) {
        size_t granule = granule_of(at);
        bool is_used = ledger[granule / 64] >> granule % 64 & 1;
        end = align_up(at + 1, is_used ? PAGE_BYTES : GRANULE_BYTES);
        end = end < to ? end : to;
        char *bytes = (char *)at;
        if (is_used && (*bytes || memcmp(bytes, bytes + 1, end - at - 1) != 0))
            memset(bytes, 0, end - at);
    }
}

void arena_discard(void *start, size_t size)
{
    uintptr_t from = (uintptr_t)start, to = from + size;
    if (keeps_pages) {
        if (from < ARENA_STACKS_START)
            zero_by_stores(from, to);
        return;
    }
    uintptr_t first_page = align_up(from, PAGE_BYTES), last_page = to & ~(uintptr_t)(PAGE_BYTES - 1);
    if (first_page >= last_page) {
        memset(start, 0, size);
        return;
    }
    memset(start, 0, first_page - from);
    memset((void *)last_page, 0, to - last_page);
    madvise((void *)first_page, last_page - first_page, MADV_DONTNEED);
    for (uintptr_t at = align_up(from, GRANULE_BYTES); at + GRANULE_BYTES <= to; at += GRANULE_BYTES) {
        size_t granule = granule_of(at);
        ledger[granule / 64] &= ~(1UL << granule % 64);
    }
}

void arena_prefer_huge_pages(void *start, size_t size)
{
    madvise(start, size, MADV_HUGEPAGE);
}

void arena_discard_all(void)
{
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        madvise((void *)arenas[i].start, arenas[i].size, MADV_DONTNEED);
}

bool arena_contains(uintptr_t address, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        if (holds(&arenas[i], address, size))
            return true;
    return false;
}

void arena_visit_used(void (*visit)(void *start, size_t size, void *context), void *context)
{
    arena_use(ledger, ARENA_LEDGER_SIZE);
    size_t first = 0;
    for (size_t i = 0; i < COUNT_OF(arenas); i++) {
        size_t end = first + arenas[i].size / GRANULE_BYTES;
        for (size_t granule = first; granule < end; granule++) {
            uint64_t rest_of_word = ledger[granule / 64] >> granule % 64;
            if (!rest_of_word)
                granule |= 63;
            else if (rest_of_word & 1)
                visit((void *)(arenas[i].start + (granule - first) * GRANULE_BYTES), GRANULE_BYTES, context);
        }
        first = end;
    }
}

void *arena_borrow(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        machine_fail("the host has no room for %zu more bytes", size);
    return start;
}

void arena_return(void *start, size_t size)
{
    if (start)
        munmap(start, size);
}
