/* All that has to do with the network happens here, outside the sandbox. */
#include "cli/debug/jdwp_port.h"

#include "base/bytes.h"
#include "cli/output.h"
#include "cluster/network/admission.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HANDSHAKE_SECONDS = 10, FAREWELL_SECONDS = 2 };

int jdwp_port_listen(uint64_t port)
{
    if (port > UINT16_MAX)
        fail("--jdwp needs a port from 0 to %d", UINT16_MAX);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, SOMAXCONN) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0)
        fail("cannot listen on port %d: %s", (int)port, strerror(errno));
    /* HotSpot's words, which IDEs look for in a process's output. */
    printf("Listening for transport dt_socket at address: %d\n", ntohs(address.sin_port));
    fflush(stdout);
    say("attach with: jdb -attach 127.0.0.1:%d", ntohs(address.sin_port));
    return listener;
}

/* 0 for none. */
static void set_patience(int connection, int seconds)
{
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = seconds}, sizeof(struct timeval));
}

int jdwp_port_accept(int listener, const char *store_directory)
{
    static const char handshake[] = "JDWP-Handshake";
    for (;;) {
        int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0 && errno != EINTR && errno != ECONNABORTED)
            fail("cannot accept a debugger: %s", strerror(errno));
        if (connection < 0)
            continue;
        struct problem problem;
        if (!admission_check(connection, store_directory, &problem)) {
            say("refused a debugger: %s", problem.text);
            close(connection);
            continue;
        }
        char received[sizeof handshake] = {0};
        set_patience(connection, HANDSHAKE_SECONDS);
        if (descriptor_read_all(connection, received, strlen(handshake)) && strcmp(received, handshake) == 0 &&
            descriptor_write_all(connection, handshake, strlen(handshake))) {
            set_patience(connection, 0);
            setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
            return connection;
        }
        say("a connection did not begin with JDWP's handshake");
        close(connection);
    }
}

void jdwp_port_hang_up(int connection)
{
    char unread[BUFSIZ];
    shutdown(connection, SHUT_WR);
    set_patience(connection, FAREWELL_SECONDS);
    while (read(connection, unread, sizeof unread) > 0)
        continue;
    close(connection);
}
