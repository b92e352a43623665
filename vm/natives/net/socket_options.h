/* Socket options whose values are ints to Java. */
#pragma once

#include "vm/natives/net/socket.h"

struct socket_option {
    int descriptor;
    bool convert; /* to and from the meaning that java.net gave some options before NIO */
    int level, name;
};

/* Both return the world's result. SO_LINGER is a number of seconds, or -1 for off. */
int64_t socket_option_get(struct socket_option option, int32_t *value);
int64_t socket_option_set(struct socket_option option, int32_t value);
