/* The names of HotSpot 17's -XX flags, by which a flag that means nothing here is told from a misspelt one. */
#pragma once

#include "vm/launch/spelling.h"

enum hotspot_flag_kind { FLAG_UNKNOWN, FLAG_SWITCH, FLAG_NUMBER, FLAG_TEXT };

enum hotspot_flag_kind hotspot_flag_kind(const char *name);
void hotspot_flags_offer(struct spelling_match *nearest);
