/* What the socket implementations from before Java 13 share. A program gets them with -Djdk.net.usePlainSocketImpl and
 * -Djdk.net.usePlainDatagramSocketImpl. They keep their timeouts themselves, so their descriptors never block. */
#pragma once

#include "vm/natives/net/socket_options.h"

/* The values of java.net.SocketOptions that need more than plain_option_find. */
enum plain_option_id {
    PLAIN_LOCAL_ADDRESS = 0x0f,
    PLAIN_MULTICAST_ADDRESS = 0x10,
    PLAIN_MULTICAST_NO_LOOP = 0x12,
    PLAIN_MULTICAST_INTERFACE = 0x1f,
    PLAIN_TIMEOUT = 0x1006,
};

struct plain_option {
    int32_t id;
    int level, name;
    bool is_flag;
};

/* NULL with an exception pending. */
const struct plain_option *plain_option_find(int32_t id);

/* Opens a socket, turns on one option of SOL_SOCKET unless `option` is 0, and stores it in a FileDescriptor. */
union value plain_open(jref file_descriptor, int type, int option);
/* Binds to an InetAddress. Returns the port that it got, or -1 with an exception pending. */
int32_t plain_bind(int descriptor, jref host, int32_t port);
/* The local InetAddress; null with an exception pending. */
jref plain_local_host(int descriptor);
void plain_close(jref file_descriptor);

/* The time that one call may take in all. */
struct plain_patience {
    int32_t millis;   /* 0 for no limit */
    int64_t deadline; /* 0 until the first wait */
};

/* What to do about -EAGAIN: waits, and returns 0 to say "try again", -ETIME, or -EBADF if the socket was closed. */
int64_t plain_await(int descriptor, int events, struct plain_patience *patience);

/* Throws for a failed result: "Socket closed", "`action` timed out" or "reason (`action` failed)". */
union value plain_check(int64_t result, const char *action);
/* The same with OpenJDK's words for options. */
union value plain_check_option(int64_t result, bool setting);
