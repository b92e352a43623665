/* Giving back the memory of unloaded classes. Java cannot tell whether or when that happens. */
#pragma once

struct class_unit;

/* For a unit that has just been unloaded. */
void reclaiming_add(struct class_unit *unit);
/* No collector will read a dead instance of the units that were added so far. */
void reclaiming_ripen(void);
/* Only at a stop point, since it discards compiled code. */
void reclaiming_run_if_due(void);
