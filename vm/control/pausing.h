/* Pausing the machine at once, where machine_pause_at would wait for a stop point. */
#pragma once

/* From a callback or a diverted thread: machine_run returns MACHINE_PAUSED, and the next one returns from here. */
void context_pause(void);
