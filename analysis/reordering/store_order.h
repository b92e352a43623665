/* Total store order, the memory model of x86, in which only a load can overtake a store, and only its own thread's. It
 * is followed beside the Java memory model, to say whether such a processor could have made a read stale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts afresh. Unless it is on, the rest do nothing. */
void store_order_begin(bool is_on);
/* After all threads have been stopped. */
void store_order_forget(void);

void store_order_start_thread(uint32_t parent, uint32_t lane);
void store_order_load(uint32_t lane, uint32_t object, uint32_t offset);
void store_order_store(uint32_t lane, uint32_t object, uint32_t offset, uint64_t tick);
void store_order_fence(uint32_t lane);
/* A load that misses a store. False if that has left its buffer by then, in every order that fits the run. */
bool store_order_miss(uint32_t lane, uint32_t store_lane, uint64_t store_tick);
