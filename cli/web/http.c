/* libmicrohttpd, on the one thread that also minds the children. */
#include "cli/web/http.h"

#include "base/buffer_items.h"
#include "cli/web/sources.h"
#include "cluster/network/admission.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <sodium.h>
#include <string.h>
#include <sys/param.h>

enum { IDLE_SECONDS = 60, REQUEST_BYTES = 128 << 10, WAIT_MILLIS = 250 };

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Any port will do, since ssh may forward another. */
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < sizeof names / sizeof *names; i++) {
        size_t length = strlen(names[i]);
        if (strncasecmp(host, names[i], length) != 0)
            continue;
        const char *port = host + length + (host[length] == ':');
        if (!host[length] || (host[length] == ':' && !port[strspn(port, "0123456789")]))
            return true;
    }
    return false;
}

/* A link from elsewhere may lead to the page, but another site's script may fetch nothing. */
static bool is_own_request(struct MHD_Connection *connection)
{
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin");
    const char *site = header(connection, "Sec-Fetch-Site"), *destination = header(connection, "Sec-Fetch-Dest");
    size_t scheme = strlen("http://");
    return is_loopback(host) &&
           (!origin || (strncmp(origin, "http://", scheme) == 0 && strcasecmp(origin + scheme, host) == 0)) &&
           (!site || strcmp(site, "same-origin") == 0 || (destination && strcmp(destination, "document") == 0));
}

/* What follows /TOKEN/, or NULL. */
static const char *path_behind_token(const struct http *http, const char *path)
{
    size_t length = strlen(http->token);
    bool has_token = strlen(path) >= length + 2 && sodium_memcmp(path + 1, http->token, length) == 0;
    return has_token && path[length + 1] == '/' ? path + length + 2 : NULL;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type, struct span body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.length, (void *)body.data, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "X-Frame-Options", "DENY");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *reason)
{
    return respond(connection, status, "text/plain", (struct span){(const uint8_t *)reason, strlen(reason)});
}

static enum MHD_Result answer(const struct http *http, struct MHD_Connection *connection)
{
    const char *text = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "q");
    json_t *question = json_loads(text ? text : "", 0, NULL);
    LOCAL_BUFFER(reply);
    const char *command, *file;
    struct jdk jdk;
    if (json_unpack(question, "[ss!]", &command, &file) == 0 && strcmp(command, "source") == 0)
        sources_answer(http->sources, file, &reply);
    else if (json_unpack(question, "[ssss!]", &command, &file, &jdk.version, &jdk.home) == 0 &&
             strcmp(command, "source") == 0)
        sources_answer_of_jdk(jdk, file, &reply);
    else
        jobs_ask(http->jobs, question, MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "v"), &reply);
    json_decref(question);
    return respond(connection, MHD_HTTP_OK, "application/json", buffer_span(&reply));
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url, const char *method,
                              const char *version, const char *upload, size_t *upload_bytes, void **state)
{
    (void)version;
    (void)upload;
    const struct http *http = context;
    struct problem problem;
    if (!admission_check(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                         http->store_directory, &problem))
        return refuse(connection, MHD_HTTP_FORBIDDEN, problem.text);
    const char *path = path_behind_token(http, url);
    if (!path || !is_own_request(connection))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Open the address that `reprise web` printed.\n");
    if (strcmp(method, "GET") != 0 || *upload_bytes)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.\n");
    /* A response to the first call would close the connection. */
    if (!*state) {
        *state = context;
        return MHD_YES;
    }
    if (strcmp(path, "ask") == 0)
        return answer(http, connection);
    if (*path)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
    return respond(connection, MHD_HTTP_OK, "text/html; charset=utf-8", http->page);
}

bool http_start(struct http *http, uint16_t port, struct problem *problem)
{
    uint8_t random[sizeof http->token / 2];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(http->token, sizeof http->token, random, sizeof random);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    http->daemon = MHD_start_daemon(MHD_USE_EPOLL, port, NULL, NULL, handle, http, MHD_OPTION_SOCK_ADDR, &address,
                                    MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                                    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES, MHD_OPTION_END);
    if (!http->daemon)
        return problem_set(problem, "cannot listen on 127.0.0.1:%u: %s; choose another --port", port, strerror(errno));
    http->port = MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return true;
}

void http_serve(struct http *http)
{
    LOCAL_BUFFER(descriptors);
    BUFFER_PUSH(&descriptors, struct pollfd,
                {MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0});
    jobs_watch(http->jobs, &descriptors);
    MHD_UNSIGNED_LONG_LONG millis = WAIT_MILLIS;
    MHD_get_timeout(http->daemon, &millis);
    poll(BUFFER_ITEMS(&descriptors, struct pollfd), BUFFER_COUNT(&descriptors, struct pollfd),
         (int)MIN(millis, WAIT_MILLIS));
    MHD_run(http->daemon);
    jobs_advance(http->jobs);
}

void http_stop(struct http *http)
{
    MHD_stop_daemon(http->daemon);
}
