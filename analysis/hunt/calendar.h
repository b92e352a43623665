/* The instants around which programs get dates wrong: midnights, the ends of months, and changes of summer time. */
#pragma once

#include <stdint.h>

/* Finds those that follow `now`, in seconds since 1970. `zone` is the program's, or NULL for the host's. */
void calendar_prepare(int64_t now, const char *zone);
uint32_t calendar_draw(uint64_t *random_state);
