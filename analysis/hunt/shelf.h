/* The stages that a hunt has built and left, so that coming back to one costs a copy and not a run.
 *
 * Each state that was built has a number. The shelf keeps the way from one to another, under a key for what was done.
 */
#pragma once

#include <stdint.h>

/* Just after the new state's mark is made. Returns its number. */
uint64_t shelf_put(uint64_t from, uint64_t key);
/* The machine is in state `from`, at its mark. Returns the state that it is taken to, or 0 if the shelf has none. */
uint64_t shelf_follow(uint64_t from, uint64_t key);
/* For a state that no kept way leads to. */
uint64_t shelf_new_state(void);
void shelf_clear(void);
