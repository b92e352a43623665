/* World operations on processes. Numbers 192 to 223. */
#pragma once

#define PROCESS_OPERATIONS(X)
