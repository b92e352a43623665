/* The socket at which the JDK's tools look for a JVM, and version 1 of their protocol. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { ATTACH_ARGUMENT_COUNT = 3, ATTACH_REQUEST_BYTES = 4096 };

/* The answer is a status, which is 0 for success, on a line of its own; and then text, until the connection closes. */
struct attach_request {
    int connection;
    const char *operation, *arguments[ATTACH_ARGUMENT_COUNT]; /* empty where there is none */
    char bytes[ATTACH_REQUEST_BYTES];
};

/* Returns a listener, or -1: the given one, or a new one if there was none or its file has been cleaned away. */
int attach_socket_maintain(int listener);
/* False if the peer is neither this user nor root, or sends no request. */
bool attach_socket_accept(int listener, struct attach_request *request);
/* The file of this process, or of one that has died. */
void attach_socket_remove(pid_t process);
