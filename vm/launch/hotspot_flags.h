/* The names of HotSpot's -XX flags in the running JDK, by which one that means nothing here is told from a typo. */
#pragma once

#include "vm/launch/spelling.h"

/* An obsolete one is still accepted, in any form, and does nothing. */
enum hotspot_flag_kind { FLAG_UNKNOWN, FLAG_OBSOLETE, FLAG_SWITCH, FLAG_NUMBER, FLAG_TEXT };

enum hotspot_flag_kind hotspot_flag_kind(const char *name);
/* Offers those that have been removed too, so that no other is proposed for one. */
void hotspot_flags_offer(struct spelling_match *nearest);
