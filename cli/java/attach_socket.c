/* A request is five texts that each end in a zero byte: the version, the operation and three arguments. */
#include "cli/java/attach_socket.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 8, PATIENCE_SECONDS = 5, BAD_VERSION = 101 };

static struct sockaddr_un address_of(pid_t process)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d", process);
    return address;
}

static bool is_own_socket(const struct sockaddr_un *address)
{
    struct stat status;
    return lstat(address->sun_path, &status) == 0 && S_ISSOCK(status.st_mode) && status.st_uid == geteuid();
}

/* Containers that share /tmp may have a process of the same number, whose socket must stay. */
static bool is_answered(const struct sockaddr_un *address)
{
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct ucred peer = {0};
    bool is_open = connect(probe, (const struct sockaddr *)address, sizeof *address) == 0;
    getsockopt(probe, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    close(probe);
    return is_open && peer.pid != getpid();
}

void attach_socket_remove(pid_t process)
{
    struct sockaddr_un address = address_of(process);
    if (is_own_socket(&address) && !is_answered(&address))
        unlink(address.sun_path);
}

int attach_socket_maintain(int listener)
{
    struct sockaddr_un address = address_of(getpid());
    if (listener >= 0 && is_own_socket(&address))
        return listener;
    if (listener >= 0)
        close(listener);
    attach_socket_remove(getpid());
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Linux gives the file the socket's mode, so it is never open to others. */
    if (listener >= 0 &&
        (fchmod(listener, S_IRUSR | S_IWUSR) < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
         listen(listener, BACKLOG) < 0)) {
        close(listener);
        return -1;
    }
    return listener;
}

static bool is_owner(int connection)
{
    struct ucred peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static bool receive(struct attach_request *request)
{
    const char *texts[2 + ATTACH_ARGUMENT_COUNT] = {request->bytes};
    size_t length = 0, count = 0;
    while (count < sizeof texts / sizeof *texts) {
        ssize_t got = read(request->connection, request->bytes + length, sizeof request->bytes - length);
        if (got <= 0)
            return false;
        for (size_t end = length + (size_t)got; length < end; length++)
            if (!request->bytes[length] && ++count < sizeof texts / sizeof *texts)
                texts[count] = request->bytes + length + 1;
        if (count && strcmp(texts[0], "1") != 0) {
            dprintf(request->connection, "%d\n", BAD_VERSION);
            return false;
        }
    }
    request->operation = texts[1];
    memcpy(request->arguments, texts + 2, sizeof request->arguments);
    return true;
}

bool attach_socket_accept(int listener, struct attach_request *request)
{
    request->connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (request->connection < 0) {
        /* The program may hold every descriptor for long, and the listener would stay ready. */
        sleep(1);
        return false;
    }
    struct timeval patience = {PATIENCE_SECONDS, 0};
    setsockopt(request->connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (is_owner(request->connection) && receive(request))
        return true;
    close(request->connection);
    return false;
}
