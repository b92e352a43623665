/* A DEALER socket with one request under way. Each attempt after a failure gets a new socket, so no reply can be taken
 * for another's. ZeroMQ hides why nothing comes; its monitor tells. */
#include "cluster/network/client.h"

#include "base/waiting.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zmq.h>

static const double first_answer_seconds = 8, retry_seconds = 0.25;

enum { POLL_MILLIS = 250 };

struct client {
    struct peer peer;
    struct client_options options;
    struct key_pair keys;
    struct endpoint_text address;
    void *context, *socket, *monitor;
    unsigned socket_count;
    bool is_patient;
};

enum attempt { ATTEMPT_PENDING, ATTEMPT_ANSWERED, ATTEMPT_BROKEN, ATTEMPT_HOPELESS };

static void disconnect(struct client *client)
{
    if (client->socket) {
        zmq_socket_monitor(client->socket, NULL, 0);
        zmq_close(client->socket);
    }
    if (client->monitor)
        zmq_close(client->monitor);
    client->socket = client->monitor = NULL;
}

static bool show_keys(struct client *client)
{
    const struct key *server = &client->options.endpoint.key;
    return zmq_setsockopt(client->socket, ZMQ_CURVE_SERVERKEY, server, sizeof *server) == 0 &&
           zmq_setsockopt(client->socket, ZMQ_CURVE_PUBLICKEY, &client->keys.public, sizeof *server) == 0 &&
           zmq_setsockopt(client->socket, ZMQ_CURVE_SECRETKEY, &client->keys.secret, sizeof *server) == 0;
}

static bool open_socket(struct client *client)
{
    const struct endpoint *endpoint = &client->options.endpoint;
    char monitor_address[40];
    snprintf(monitor_address, sizeof monitor_address, "inproc://monitor-%u", client->socket_count++);
    if (!(client->socket = zmq_socket(client->context, ZMQ_DEALER)) ||
        !(client->monitor = zmq_socket(client->context, ZMQ_PAIR)))
        return false;
    wire_configure(client->socket);
    wire_set_option(client->socket, ZMQ_IPV6, endpoint->host[0] == '[');
    wire_set_option(client->socket, ZMQ_CONNECT_TIMEOUT, (int)(first_answer_seconds * 1000));
    wire_set_option(client->monitor, ZMQ_LINGER, 0);
    return zmq_socket_monitor(client->socket, monitor_address, ZMQ_EVENT_ALL) == 0 &&
           zmq_connect(client->monitor, monitor_address) == 0 && (!endpoint->has_key || show_keys(client)) &&
           zmq_connect(client->socket, client->address.text) == 0;
}

static const char *key_advice(const struct client *client)
{
    return client->options.endpoint.has_key
               ? "the key in the endpoint may not be the server's"
               : "it may require keys, and then its endpoint is tcp://KEY@HOST:PORT, as `reprise serve` prints it";
}

static enum attempt read_monitor(struct client *client, struct problem *problem)
{
    uint16_t event = 0;
    char address;
    zmq_recv(client->monitor, &event, sizeof event, ZMQ_DONTWAIT);
    zmq_recv(client->monitor, &address, sizeof address, ZMQ_DONTWAIT);
    switch (event) {
    case ZMQ_EVENT_HANDSHAKE_FAILED_AUTH:
        problem_set(problem, "it does not allow the key %s; add that to its --allow file",
                    key_text(&client->keys.public).text);
        return ATTEMPT_HOPELESS;
    case ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL:
    case ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL:
        problem_set(problem, "the handshake failed; %s", key_advice(client));
        return ATTEMPT_BROKEN;
    case ZMQ_EVENT_DISCONNECTED:
        problem_set(problem, "it closed the connection");
        return ATTEMPT_BROKEN;
    case ZMQ_EVENT_CONNECT_RETRIED:
        problem_set(problem, "no connection can be made; is `reprise serve` running there?");
        return ATTEMPT_BROKEN;
    default:
        return ATTEMPT_PENDING;
    }
}

static enum attempt read_reply(struct client *client, struct buffer *reply)
{
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    bool received = zmq_msg_recv(&frame, client->socket, ZMQ_DONTWAIT) >= 0;
    reply->length = 0;
    buffer_append(reply, zmq_msg_data(&frame), zmq_msg_size(&frame));
    zmq_msg_close(&frame);
    return received ? ATTEMPT_ANSWERED : ATTEMPT_PENDING;
}

static enum attempt await_reply(struct client *client, double deadline, struct buffer *reply, struct problem *problem)
{
    enum attempt attempt = ATTEMPT_PENDING;
    while (attempt == ATTEMPT_PENDING) {
        zmq_pollitem_t items[] = {{client->socket, .events = ZMQ_POLLIN}, {client->monitor, .events = ZMQ_POLLIN}};
        zmq_poll(items, 2, POLL_MILLIS);
        if (items[0].revents) {
            attempt = read_reply(client, reply);
        } else if (items[1].revents) {
            attempt = read_monitor(client, problem);
        } else if (!waiting_may_go_on(problem)) {
            attempt = ATTEMPT_HOPELESS;
        } else if (waiting_seconds() > deadline) {
            problem_set(problem, "it does not answer");
            attempt = ATTEMPT_HOPELESS;
        }
    }
    return attempt;
}

static enum attempt try_once(struct client *client, const StoreRequest *request, double deadline, struct buffer *reply,
                             struct problem *problem)
{
    LOCAL_BUFFER(frame);
    wire_pack(&request->base, &frame);
    if (frame.length > MESSAGE_BYTES_LIMIT) {
        problem_set(problem, "a message of %zu bytes is over the limit of 32 MiB", frame.length);
        return ATTEMPT_HOPELESS;
    }
    if (!client->socket && !open_socket(client)) {
        problem_set(problem, "%s", zmq_strerror(errno));
        return ATTEMPT_HOPELESS;
    }
    /* It fails only if the connection has ended for good, and then the monitor says why. */
    wire_send(client->socket, &frame);
    return await_reply(client, deadline, reply, problem);
}

static bool exchange(struct peer *peer, const StoreRequest *request, struct buffer *reply, struct problem *problem)
{
    struct client *client = (struct client *)peer;
    double patience = client->options.patience_seconds;
    double deadline = waiting_seconds() + (client->is_patient ? patience : MIN(patience, first_answer_seconds));
    enum attempt attempt;
    while ((attempt = try_once(client, request, deadline, reply, problem)) != ATTEMPT_ANSWERED) {
        disconnect(client);
        if (attempt == ATTEMPT_HOPELESS || !client->is_patient || waiting_seconds() > deadline ||
            !waiting_sleep(retry_seconds, problem))
            return problem_set(problem, "cannot use the server at %s: %s", peer->address, problem->text);
    }
    client->is_patient = true;
    return true;
}

struct peer *client_connect(const struct client_options *options, struct problem *problem)
{
    const struct endpoint *endpoint = &options->endpoint;
    struct key_pair keys = {0};
    if (!endpoint->has_key && !endpoint_is_loopback(endpoint)) {
        problem_set(problem, "the endpoint of a server on another host is tcp://KEY@HOST:PORT, as `reprise serve` "
                             "prints it");
        return NULL;
    }
    if (endpoint->has_key && !keys_load_own(options->store_directory, &keys, problem))
        return NULL;
    struct client *client = problem_require_memory(malloc(sizeof *client));
    *client = (struct client){.peer = {exchange, .address = client->address.text},
                              .options = *options,
                              .keys = keys,
                              .address = endpoint_address(endpoint),
                              .context = problem_require_memory(zmq_ctx_new()),
                              .is_patient = options->awaits_server};
    if (peer_tell(&client->peer, REQUEST(HELLO, hello, true), problem))
        return &client->peer;
    client_close(&client->peer);
    return NULL;
}

void client_close(struct peer *peer)
{
    struct client *client = (struct client *)peer;
    disconnect(client);
    zmq_ctx_term(client->context);
    free(client);
}
