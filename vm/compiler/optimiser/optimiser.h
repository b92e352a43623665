/* The optimising tier: compiles a method, or the rest of one from a loop on, by its profile. */
#pragma once

#include "vm/compiler/profile.h"

/* Sets the version's addresses and returns NULL, or says why it cannot. Never collects. */
const char *optimiser_compile(struct version *version);
