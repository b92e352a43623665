/* All of standard input, for a process and those that it forks. It is not read until one of them wants it. */
#pragma once

#include "vm/world/world.h"

/* Before any fork. */
void shared_input_prepare(void);
/* Lives as long as the process. Exits with a message if there is too much, or a read fails. */
struct world_bytes shared_input_bytes(void);
