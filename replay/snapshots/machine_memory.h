/* What snapshot.c and rewind.c know of the machine's memory besides the arenas' addresses. */
#pragma once

#include "vm/arena/arena.h"

#include <string.h>

#define MACHINE_VARIABLES_BYTES ((size_t)(machine_variables_end - machine_variables))

static inline bool page_is_zero(const char *page)
{
    return page[0] == 0 && memcmp(page, page + 1, PAGE_BYTES - 1) == 0;
}
