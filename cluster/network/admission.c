/* Looks the other end of a connection up in the kernel's table of sockets; see sock_diag(7). */
#include "cluster/network/admission.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static void split_address(const union address *address, __be32 host[4], __be16 *port)
{
    if (address->any.sa_family == AF_INET) {
        host[0] = address->v4.sin_addr.s_addr;
        *port = address->v4.sin_port;
    } else {
        memcpy(host, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
        *port = address->v6.sin6_port;
    }
}

/* Returns an errno. */
static int find_socket(const struct inet_diag_req_v2 *wanted, struct inet_diag_msg *found)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
                 *wanted};
    struct {
        struct nlmsghdr header;
        union {
            struct inet_diag_msg socket;
            struct nlmsgerr failure;
        };
    } reply = {0};
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return errno;
    /* The answer is there when send returns. The attributes that follow it are cut off. */
    bool answered =
        send(kernel, &request, sizeof request, 0) > 0 && recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) > 0;
    int error = !answered ? errno : reply.header.nlmsg_type == NLMSG_ERROR ? -reply.failure.error : 0;
    close(kernel);
    *found = reply.socket;
    return error;
}

/* Returns an errno. */
static int find_user(int connection, uid_t *user)
{
    union address here = {0}, there = {0};
    if (getsockname(connection, &here.any, &(socklen_t){sizeof here}) < 0 ||
        getpeername(connection, &there.any, &(socklen_t){sizeof there}) < 0)
        return errno;
    struct inet_diag_req_v2 wanted = {.sdiag_family = (uint8_t)here.any.sa_family,
                                      .sdiag_protocol = IPPROTO_TCP,
                                      .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
    split_address(&there, wanted.id.idiag_src, &wanted.id.idiag_sport);
    split_address(&here, wanted.id.idiag_dst, &wanted.id.idiag_dport);
    struct inet_diag_msg found = {0};
    int error = find_socket(&wanted, &found);
    if (error)
        return error;
    /* A socket that has been closed has no inode, and is listed as root's. For one that is gone, the kernel offers
     * whichever listens on its port. */
    if (!found.idiag_inode || found.id.idiag_dport != wanted.id.idiag_dport)
        return ENOTCONN;
    *user = found.idiag_uid;
    return 0;
}

bool admission_check(int connection, const char *store_directory, struct problem *problem)
{
    uid_t user = (uid_t)-1;
    int error = find_user(connection, &user);
    if (error == ENOTCONN)
        return problem_set(problem, "it has closed its connection");
    if (error)
        return problem_set(problem,
                           "only the store's owner is let in, and the kernel does not say whose connection "
                           "this is: %s",
                           strerror(error));
    struct stat store;
    return user == 0 || user == geteuid() || (stat(store_directory, &store) == 0 && user == store.st_uid) ||
           problem_set(problem, "only the store's owner is let in, and this connection is of user %u", user);
}
