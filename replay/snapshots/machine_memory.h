/* What snapshot.c and rewind.c know of the machine's memory besides the arenas' addresses. */
#pragma once

#include "vm/arena/arena.h"

#include <string.h>

#ifdef UNDER_ASAN
#include <sanitizer/asan_interface.h>
/* The threads' C stacks are copied whole, with the red zones between their variables. */
#define UNPOISON __asan_unpoison_memory_region
#else
#define UNPOISON(start, size) ((void)(start), (void)(size))
#endif

#define MACHINE_VARIABLES_BYTES ((size_t)(machine_variables_end - machine_variables))

static inline bool page_is_zero(const char *page)
{
    return page[0] == 0 && memcmp(page, page + 1, PAGE_BYTES - 1) == 0;
}
