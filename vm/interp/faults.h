/* The exceptions that instructions throw, with HotSpot's messages. */
#pragma once

#include "vm/classes/class.h"

void fault_index(jref array, int32_t index) __attribute__((cold));
void fault_division(void) __attribute__((cold));
void fault_array_store(jref value) __attribute__((cold));
void fault_monitor_state(void) __attribute__((cold));
