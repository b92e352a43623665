/* Whether the current thread now works for the scheduler of virtual threads, and not for the program. */
#pragma once

#include "vm/inspect/virtual_scheduler.h"

/* A set of 1 << enum scheduler_role, for the frames that are further in than any of the program's; 0 for none. */
unsigned scheduler_work_roles(void);
