/* Native methods that take a few instructions. A native method costs no ticks, so doing it in place changes nothing. */
#pragma once

#include "vm/classes/class.h"

struct generator;
struct intrinsic;

/* NULL if it has none. */
const struct intrinsic *intrinsic_for(const struct method *method);
/* For a call whose receiver has been checked. */
void intrinsic_generate(const struct intrinsic *intrinsic, struct generator *generator);
