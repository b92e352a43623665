/* The plan that the recordings of a system's find keep, to be followed again by code that has changed. */
#pragma once

#include "analysis/system/system.h"

#include <jansson.h>

/* `rules` are the hunt's flags that decide which system it is, and what fails. */
json_t *stored_faults_json(const struct system *system, const struct fault_plan *plan, json_t *rules);
/* Into a plan that is all zero. It also sets the system's clock back. False if it is damaged, or of other nodes. */
bool stored_faults_read(const json_t *stored, struct system *system, struct fault_plan *plan);
