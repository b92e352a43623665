/* A snapshot is the machine_state section and every page of the arenas that is not all zero. */
#include "vm/arena/arena.h"
#include "vm/machine.h"

#include <string.h>

#ifdef UNDER_ASAN
#include <sanitizer/asan_interface.h>
#endif

extern char state_start[] __asm__("__start_machine_state"), state_end[] __asm__("__stop_machine_state");

struct receiver {
    void (*piece)(uintptr_t address, const void *bytes, size_t length, void *context);
    void *context;
};

/* The threads' C stacks are copied whole, with the red zones between their variables. */
static void allow_access(const void *start, size_t size)
{
#ifdef UNDER_ASAN
    __asan_unpoison_memory_region(start, size);
#else
    (void)start;
    (void)size;
#endif
}

static bool is_zero_page(const char *page)
{
    return page[0] == 0 && memcmp(page, page + 1, PAGE_BYTES - 1) == 0;
}

static void save_range(void *start, size_t size, void *context)
{
    const struct receiver *receiver = context;
    allow_access(start, size);
    for (char *page = start, *end = page + size; page < end; page += PAGE_BYTES) {
        char *first = page;
        while (page < end && !is_zero_page(page))
            page += PAGE_BYTES;
        if (page > first)
            receiver->piece((uintptr_t)first, first, (size_t)(page - first), receiver->context);
    }
}

void machine_save(void (*piece)(uintptr_t address, const void *bytes, size_t length, void *context), void *context)
{
    piece((uintptr_t)state_start, state_start, (size_t)(state_end - state_start), context);
    arena_visit_used(save_range, &(struct receiver){piece, context});
}

static void allow_range(void *start, size_t size, void *context)
{
    (void)context;
    allow_access(start, size);
}

void machine_restore_begin(void)
{
    arena_visit_used(allow_range, NULL);
    arena_discard_all();
}

bool machine_restore_piece(uintptr_t address, const void *bytes, size_t length)
{
    bool is_state = address == (uintptr_t)state_start && length == (size_t)(state_end - state_start);
    if (!is_state && !arena_contains(address, length))
        return false;
    memcpy((void *)address, bytes, length);
    return true;
}
