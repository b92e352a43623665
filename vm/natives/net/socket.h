/* What the network's natives share: the world's socket operations, blocking, and failures.
 *
 * A "result" is the world's: a count, or a negative errno. A function that may block may also collect; on a blocking
 * descriptor it parks this thread, and yields -EINTR if another thread wakes it, as closing a channel does. */
#pragma once

#include "vm/natives/io/io.h"

#include <errno.h>
#include <netinet/in.h>

#define SOCKET_EXCEPTION "java/net/SocketException"

/* Whether the host has a feature and the program wants it. The first call runs Java, and may leave an exception
 * pending; it has been made by the time that any InetAddress exists. */
bool socket_feature(enum world_network_feature feature);

/* A descriptor with the settings that Java expects of a new socket, and with one more option of SOL_SOCKET turned on
 * unless `option` is 0; -1 with an exception pending. */
int socket_open(int family, int type, int option);
int64_t socket_bind(int descriptor, const struct world_address *address);
/* May block. On a descriptor that does not, the result may be -EINPROGRESS. */
int64_t socket_connect(int descriptor, const struct world_address *address);
/* How a connection that was in progress ended. */
int64_t socket_connect_outcome(int descriptor);
/* May block. Result: the new descriptor. */
int64_t socket_accept(int descriptor, struct world_address *peer);

enum socket_end { SOCKET_LOCAL, SOCKET_PEER };
int64_t socket_address(int descriptor, enum socket_end end, struct world_address *address);

int64_t socket_get_option(int descriptor, int level, int name, void *value, size_t size);
int64_t socket_set_option(int descriptor, int level, int name, const void *value, size_t size);
int64_t socket_set_int(int descriptor, int level, int name, int value);

/* May block; `bytes` may lie in the Java heap only if the descriptor does not. `target` is NULL for the peer. */
int64_t socket_send(int descriptor, int flags, const void *bytes, size_t length, const struct world_address *target);

struct datagram {
    struct world_address sender;
    const void *bytes; /* the world's output: use it before anything collects */
};

/* May block. Result: the datagram's length, at most `most`. */
int64_t socket_receive(int descriptor, int flags, size_t most, struct datagram *datagram);

/* Parks until one of `events` holds, and returns those that do. It returns 0 when the time has passed, and early if
 * another thread wakes it. A negative time has no limit. */
int64_t socket_poll(int descriptor, int events, int64_t timeout_millis);
/* The steady clock. */
int64_t socket_clock_millis(void);
/* A timeout of the library's for thread_wait_descriptor. */
int64_t socket_timeout_nanos(int64_t timeout_millis);

/* A result that is a new descriptor; for a failure it throws IOException. */
union value socket_descriptor_value(int64_t result);
/* Throws the subclass of SocketException that fits, unless the result is no failure. */
union value socket_check(int64_t result);
/* Throws with the message "the host's text (detail)". `class_name` is NULL for the class that socket_check chooses. */
union value socket_throw_detailed(const char *class_name, int64_t failure, const char *detail);
/* Throws what the library expects if a read's result means that the peer reset the connection, and says whether so. */
bool socket_throw_if_reset(int64_t result);
/* For NIO: the result itself, IO_UNAVAILABLE, IO_INTERRUPTED, or IO_THROWN after socket_check. */
union value socket_status(int64_t result);
