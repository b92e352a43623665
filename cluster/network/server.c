/* A ROUTER socket for requests, and the handler that ZeroMQ asks about each client's key. Without such a handler, CURVE
 * would admit any client.
 *
 * A server without keys judges each request by the user at the other end of its connection. ZeroMQ names that by its
 * descriptor, which may have been closed and given to another client while the request waited. So disconnections are
 * numbered, and the handler stamps each new connection with their count: a descriptor is still a request's own unless
 * its last disconnection is later than the request's stamp. */
#include "cluster/network/server.h"

#include "base/buffer_items.h"
#include "base/waiting.h"
#include "cluster/network/admission.h"
#include "cluster/network/service.h"
#include "cluster/network/task_keys.h"

#include <errno.h>
#include <netdb.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zmq.h>

enum { BACKLOG = 4096, HANDSHAKE_MILLIS = 30 * 1000 };

/* The frames of a question about a client, in ZeroMQ's authentication protocol. */
enum { ZAP_VERSION, ZAP_REQUEST, ZAP_DOMAIN, ZAP_ADDRESS, ZAP_IDENTITY, ZAP_MECHANISM, ZAP_KEY, ZAP_FRAME_COUNT };

/* The user of a connection with the key of a sweep's tasks is this, and the sweep's id. */
static const char task_prefix[] = "task ";

struct server {
    struct store *store;
    struct server_options options;
    struct endpoint endpoint;
    void *context, *requests, *doorkeeper;

    /* Without keys. */
    void *monitor;
    size_t disconnections;
    struct buffer last_disconnections; /* size_t, by descriptor */
};

/* Takes one message off a socket, and keeps its first frames. Returns how many it had. */
static size_t receive(void *socket, zmq_msg_t *frames, size_t capacity)
{
    for (size_t i = 0; i < capacity; i++)
        zmq_msg_init(&frames[i]);
    size_t count = 0;
    for (bool more = true; more; count++) {
        zmq_msg_t *frame = &frames[count < capacity ? count : capacity - 1];
        if (zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) < 0)
            break;
        more = zmq_msg_more(frame);
    }
    return count;
}

static void close_frames(zmq_msg_t *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        zmq_msg_close(&frames[i]);
}

static size_t *last_disconnection(struct server *server, size_t descriptor)
{
    while (BUFFER_COUNT(&server->last_disconnections, size_t) <= descriptor)
        BUFFER_PUSH(&server->last_disconnections, size_t, 0);
    return &BUFFER_ITEMS(&server->last_disconnections, size_t)[descriptor];
}

/* ZeroMQ reports each one before it closes the descriptor. */
static void count_disconnections(struct server *server)
{
    struct __attribute__((packed)) {
        uint16_t kind;
        uint32_t descriptor;
    } event;
    char address;
    while (server->monitor && TEMP_FAILURE_RETRY(zmq_recv(server->monitor, &event, sizeof event, ZMQ_DONTWAIT)) >= 0) {
        TEMP_FAILURE_RETRY(zmq_recv(server->monitor, &address, sizeof address, 0));
        *last_disconnection(server, event.descriptor) = ++server->disconnections;
    }
}

static bool is_from_owner(struct server *server, const zmq_msg_t *frame, struct problem *problem)
{
    int descriptor = zmq_msg_get(frame, ZMQ_SRCFD);
    const char *stamp = zmq_msg_gets(frame, "User-Id");
    if (descriptor < 0 || !stamp)
        return problem_set(problem, "the request is of no connection");
    bool is_admitted = admission_check(descriptor, server->options.store_directory, problem);
    count_disconnections(server);
    if (*last_disconnection(server, descriptor) > strtoul(stamp, NULL, 10))
        return problem_set(problem, "the request's connection has ended");
    if (is_admitted)
        return true;
    struct problem report;
    problem_set(&report, "refused a client: %s", problem->text);
    if (server->options.refused)
        server->options.refused(report.text);
    return problem_set(problem, "%s; `reprise serve --allow FILE` admits others by their keys", problem->text);
}

static bool is_allowed(const struct server_options *options, const struct key *key, struct problem *problem)
{
    bool allowed = options->allowed && sodium_memcmp(options->allowed, key, sizeof *key) == 0;
    /* A mistake in one line of a list that is in use does not shut out the others. */
    if (!allowed && options->allow_list && !keys_is_listed(options->allow_list, key, &allowed, problem))
        return allowed;
    return allowed || problem_set(problem, "its key %s is not listed", key_text(key).text);
}

static void judge_client(struct server *server)
{
    zmq_msg_t frames[ZAP_FRAME_COUNT];
    size_t count = receive(server->doorkeeper, frames, ZAP_FRAME_COUNT);
    struct problem problem = {"it has no key"};
    bool allowed = !server->endpoint.has_key ||
                   (count == ZAP_FRAME_COUNT && zmq_msg_size(&frames[ZAP_KEY]) == sizeof(struct key) &&
                    is_allowed(&server->options, zmq_msg_data(&frames[ZAP_KEY]), &problem));
    struct sweep_id sweep = {""};
    allowed = allowed ||
              (count == ZAP_FRAME_COUNT && zmq_msg_size(&frames[ZAP_KEY]) == sizeof(struct key) &&
               server->options.allow_list &&
               task_keys_find(server->store, &server->options.keys.secret, zmq_msg_data(&frames[ZAP_KEY]), &sweep));
    count_disconnections(server);
    char stamp[sizeof task_prefix + sizeof sweep];
    if (*sweep.text)
        snprintf(stamp, sizeof stamp, "%s%s", task_prefix, sweep.text);
    else
        snprintf(stamp, sizeof stamp, "%zu", server->disconnections);
    if (count) {
        zmq_send(server->doorkeeper, "1.0", 3, ZMQ_SNDMORE);
        zmq_msg_send(&frames[ZAP_REQUEST], server->doorkeeper, ZMQ_SNDMORE);
        zmq_send(server->doorkeeper, allowed ? "200" : "400", 3, ZMQ_SNDMORE);
        zmq_send(server->doorkeeper, "", 0, ZMQ_SNDMORE);                /* a text */
        zmq_send(server->doorkeeper, stamp, strlen(stamp), ZMQ_SNDMORE); /* a user */
        zmq_send(server->doorkeeper, "", 0, 0);                          /* metadata */
    }
    if (count && !allowed && server->options.refused) {
        problem_set(&problem, "refused a client at %.*s: %s", (int)zmq_msg_size(&frames[ZAP_ADDRESS]),
                    (const char *)zmq_msg_data(&frames[ZAP_ADDRESS]), problem.text);
        server->options.refused(problem.text);
    }
    close_frames(frames, ZAP_FRAME_COUNT);
}

static bool may_ask(struct server *server, const zmq_msg_t *frame, const StoreRequest *request, struct problem *problem)
{
    const char *user = zmq_msg_gets(frame, "User-Id");
    if (!user)
        return problem_set(problem, "the request is of no connection");
    return strncmp(user, task_prefix, strlen(task_prefix)) != 0 ||
           task_keys_permit(server->store, user + strlen(task_prefix), request, problem);
}

static void give_task_key(const struct server *server, const char *sweep_id, struct buffer *frame)
{
    struct key_pair keys = task_keys_for(&server->options.keys.secret, sweep_id);
    StoreReply reply = STORE_REPLY__INIT;
    reply.has_frames = true;
    reply.frames = (ProtobufCBinaryData){sizeof keys.secret, keys.secret.bytes};
    wire_pack(&reply.base, frame);
}

static void answer_request(struct server *server)
{
    enum { CLIENT, BODY, FRAME_COUNT };
    zmq_msg_t frames[FRAME_COUNT];
    size_t count = receive(server->requests, frames, FRAME_COUNT);
    struct span body = {zmq_msg_data(&frames[BODY]), zmq_msg_size(&frames[BODY])};
    struct problem problem = {"a request must be one frame"};
    bool is_acceptable =
        count == FRAME_COUNT && (server->endpoint.has_key || is_from_owner(server, &frames[BODY], &problem));
    StoreRequest *request = is_acceptable ? wire_unpack(body, &store_request__descriptor, &problem) : NULL;
    LOCAL_BUFFER(reply);
    if (!request || !may_ask(server, &frames[BODY], request, &problem))
        service_refuse(problem.text, &reply);
    else if (request->kind_case == STORE_REQUEST__KIND_TASK_KEY && server->options.allow_list)
        give_task_key(server, request->task_key, &reply);
    else
        service_answer(server->store, request, &reply);
    store_request__free_unpacked(request, NULL);
    /* If the client has gone, the reply is dropped. It asks again. */
    if (count && zmq_msg_send(&frames[CLIENT], server->requests, ZMQ_SNDMORE | ZMQ_DONTWAIT) >= 0)
        wire_send(server->requests, &reply);
    close_frames(frames, FRAME_COUNT);
}

bool server_serve(struct server *server, double seconds, struct problem *problem)
{
    double end = waiting_seconds() + seconds;
    do {
        zmq_pollitem_t items[] = {{server->requests, .events = ZMQ_POLLIN}, {server->doorkeeper, .events = ZMQ_POLLIN}};
        if (zmq_poll(items, 2, (long)(seconds * 1000) + 1) < 0 && errno != EINTR)
            return problem_set(problem, "cannot wait for requests: %s", zmq_strerror(errno));
        count_disconnections(server);
        if (items[1].revents)
            judge_client(server);
        if (items[0].revents)
            answer_request(server);
        if (!waiting_may_go_on(problem))
            return false;
    } while ((seconds = end - waiting_seconds()) > 0);
    return true;
}

static bool open_doorkeeper(struct server *server)
{
    return (server->doorkeeper = zmq_socket(server->context, ZMQ_REP)) &&
           zmq_bind(server->doorkeeper, "inproc://zeromq.zap.01") == 0 &&
           zmq_setsockopt(server->requests, ZMQ_ZAP_DOMAIN, "reprise", strlen("reprise")) == 0;
}

static bool watch_disconnections(struct server *server)
{
    static const char address[] = "inproc://disconnections";
    if (!(server->monitor = zmq_socket(server->context, ZMQ_PAIR)))
        return false;
    wire_set_option(server->monitor, ZMQ_LINGER, 0);
    wire_set_option(server->monitor, ZMQ_RCVHWM, 0); /* a full queue would stop ZeroMQ's thread */
    return zmq_socket_monitor(server->requests, address, ZMQ_EVENT_DISCONNECTED) == 0 &&
           zmq_connect(server->monitor, address) == 0;
}

static bool require_keys(struct server *server)
{
    const struct key_pair *keys = &server->options.keys;
    server->endpoint.has_key = true;
    server->endpoint.key = keys->public;
    int on = 1;
    return zmq_setsockopt(server->requests, ZMQ_CURVE_SERVER, &on, sizeof on) == 0 &&
           zmq_setsockopt(server->requests, ZMQ_CURVE_SECRETKEY, &keys->secret, sizeof keys->secret) == 0;
}

/* ZeroMQ takes a name that it is to listen on for an interface's. A name that is no host's is left to it. */
static struct endpoint resolved(struct endpoint endpoint)
{
    struct addrinfo *found;
    if (getaddrinfo(endpoint.host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found) == 0) {
        getnameinfo(found->ai_addr, found->ai_addrlen, endpoint.host, sizeof endpoint.host, NULL, 0, NI_NUMERICHOST);
        freeaddrinfo(found);
    }
    return endpoint;
}

static bool listen_on_endpoint(struct server *server)
{
    struct endpoint *endpoint = &server->endpoint;
    wire_configure(server->requests);
    wire_set_option(server->requests, ZMQ_BACKLOG, BACKLOG);
    wire_set_option(server->requests, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MILLIS);
    wire_set_option(server->requests, ZMQ_IPV6, endpoint->host[0] == '[');
    struct endpoint numeric = resolved(*endpoint);
    struct endpoint_text bound;
    size_t length = sizeof bound.text;
    if (zmq_bind(server->requests, endpoint_address(&numeric).text) < 0 ||
        zmq_getsockopt(server->requests, ZMQ_LAST_ENDPOINT, bound.text, &length) < 0)
        return false;
    endpoint->port = strtoul(strrchr(bound.text, ':') + 1, NULL, 10);
    if (strcmp(endpoint->host, "0.0.0.0") == 0 || strcmp(endpoint->host, "[::]") == 0)
        gethostname(endpoint->host, HOST_BYTES_LIMIT);
    return true;
}

/* Each client takes a descriptor, and the usual soft limit is 1,024. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

struct server *server_start(struct store *store, const struct server_options *options, struct problem *problem)
{
    bool has_keys = options->allow_list || options->allowed;
    if (!has_keys && !endpoint_is_loopback(&options->listen)) {
        problem_set(problem, "a server that other hosts can reach needs --allow FILE, with the keys of its clients; "
                             "`reprise keygen` on each prints one");
        return NULL;
    }
    allow_many_descriptors();
    struct server *server = problem_require_memory(malloc(sizeof *server));
    *server = (struct server){store, *options, options->listen, .context = problem_require_memory(zmq_ctx_new())};
    server->endpoint.has_key = false;
    if ((server->requests = zmq_socket(server->context, ZMQ_ROUTER)) && open_doorkeeper(server) &&
        (has_keys ? require_keys(server) : watch_disconnections(server)) && listen_on_endpoint(server))
        return server;
    problem_set(problem, "cannot listen on %s: %s; --listen chooses another address",
                endpoint_address(&options->listen).text, zmq_strerror(errno));
    server_stop(server);
    return NULL;
}

const struct endpoint *server_endpoint(const struct server *server)
{
    return &server->endpoint;
}

void server_stop(struct server *server)
{
    enum { LAST_REPLIES_MILLIS = 500 };
    if (server->monitor) {
        zmq_socket_monitor(server->requests, NULL, 0);
        zmq_close(server->monitor);
    }
    if (server->requests) {
        wire_set_option(server->requests, ZMQ_LINGER, LAST_REPLIES_MILLIS);
        zmq_close(server->requests);
    }
    if (server->doorkeeper) {
        wire_set_option(server->doorkeeper, ZMQ_LINGER, 0);
        zmq_close(server->doorkeeper);
    }
    zmq_ctx_term(server->context);
    buffer_free(&server->last_disconnections);
    free(server);
}
