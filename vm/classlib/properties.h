/* The system properties, read from the heap without running Java. */
#pragma once

#include "vm/objects/value.h"

/* Calls `visit` with each name and value; a program may have put in objects that are no strings. Never collects. */
void properties_visit(void (*visit)(jref name, jref value, void *context), void *context);
