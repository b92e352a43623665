/* Boots a live run: from the cache if the host still gives every answer that the kept boot had, and otherwise step by
 * step. The run and its recording are the same either way, and the host is asked each question once. */
#pragma once

#include "replay/log/recorder.h"

struct live_boot {
    const char *directory; /* of the cache */
    const struct machine_launch *launch;
    struct world *host;
    struct recorder *recorder; /* or NULL */
};

/* For a machine that has been created and attached, and has not run. Returns MACHINE_PAUSED unless it ended while it
 * booted. Observers other than the recorder may hear nothing of the boot's classes and threads. */
enum machine_outcome live_boot_run(const struct live_boot *boot);
