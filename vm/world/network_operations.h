/* World operations on sockets, selectors and names. Numbers 128 to 191. */
#pragma once

#define NETWORK_OPERATIONS(X)
