/* What makes a live run look like HotSpot from outside: to jps, jstat, jstack, jmap, jinfo and jcmd, and to the options
 * that act on an OutOfMemoryError. */
#pragma once

#include "vm/observer.h"

/* After boot, and after the run. */
void jdk_tools_start(void);
void jdk_tools_stop(void);

struct observer *jdk_tools_observer(void);
