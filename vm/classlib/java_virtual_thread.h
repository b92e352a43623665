/* What the machine tells a java.lang.VirtualThread, whose own code schedules it. Nothing here collects. */
#pragma once

#include "vm/inspect/classes.h"

/* The thread that this continuation is the body of. */
jref java_virtual_of(jref continuation);

jref java_virtual_continuation(jref thread);

/* What its own state says of a thread that is not mounted. */
enum virtual_phase { VIRTUAL_DEAD, VIRTUAL_READY, VIRTUAL_PARKED, VIRTUAL_PARKED_TIMED, VIRTUAL_IN_MONITOR };

/* VIRTUAL_DEAD before its start too. */
enum virtual_phase java_virtual_phase(jref thread);
/* The group that they all are in. */
jref java_virtual_group(void);
/* For one that is about to be mounted: has the library queue it again, as if it had run and yielded. */
void java_virtual_begin_yielding(jref thread);

/* Whether it is the method in which a virtual thread catches what its task did not. */
bool java_virtual_catches_all(const struct method *method);

/* Whether this JDK's virtual threads leave their carriers to wait for a monitor. If not, holding one pins them. */
bool java_virtual_unmounts_in_monitors(void);

/* The rest are for such a JDK. */

/* False while its own code is changing its state, when it must stay mounted. */
bool java_virtual_is_running(jref thread);
/* Say why it is about to be unmounted. */
void java_virtual_begin_entering(jref thread);
void java_virtual_begin_waiting(jref thread, int64_t timeout_nanos);
/* Turns its wait for a notification into one for the monitor. */
void java_virtual_notify(jref thread);
/* Puts it in front of a list of threads for the library to schedule again, and returns the list. */
jref java_virtual_push(jref list, jref thread);
