/* Timelines of made-up networks, against what the simulation that made them knows. */
#include "analysis/timeline/timeline.h"
#include "base/buffer_items.h"
#include "tests/unit/unit.h"
#include "vm/world/operations.h"

#include <netinet/in.h>
#include <string.h>

enum { NODES = 3, LINKS = 5, ACTIONS = 150, BYTES_LIMIT = ACTIONS * 4 };

struct log {
    struct chunk_source source;
    struct buffer events;
};

/* An action's number is its tick, in whichever log it is, and so tells the true order. */
struct network {
    struct log logs[NODES];
    uint64_t ticks[NODES], now;
    struct direction {
        size_t from, to, sent, received;
        uint64_t sent_by[BYTES_LIMIT];
    } directions[2 * LINKS];
    struct action {
        size_t node, other;
        uint64_t first_cause, last_cause; /* of a receive */
        uint64_t arrival;                 /* of a send; 0 if none of it arrived */
    } actions[ACTIONS + 3 * LINKS + 1];
};

static bool fetch(struct chunk_source *source, uint64_t index, bool with_blobs, struct buffer *parcel,
                  struct problem *problem)
{
    (void)index, (void)with_blobs, (void)problem;
    LOCAL_BUFFER(packed);
    chunk_compress(buffer_span(&((struct log *)source)->events), &packed);
    parcel->length = 0;
    buffer_append_frame(parcel, packed.data, packed.length);
    buffer_append_frame(parcel, NULL, 0);
    return true;
}

static void log_call(struct network *network, size_t node, enum world_operation operation, int64_t descriptor,
                     int64_t result, struct world_connection *ends)
{
    WorldEvent call = WORLD_EVENT__INIT;
    call.operation = operation;
    call.arguments = (int64_t[]){descriptor, SOCK_STREAM};
    call.n_arguments = 2;
    call.result = result;
    call.has_output = ends != NULL;
    call.output = (ProtobufCBinaryData){sizeof *ends, (uint8_t *)ends};
    Event event = EVENT__INIT;
    event.tick = ++network->now - network->ticks[node];
    network->ticks[node] = network->now;
    event.kind_case = EVENT__KIND_WORLD;
    event.world = &call;
    buffer_append_message(&network->logs[node].events, &event.base);
    network->logs[node].source = (struct chunk_source){.fetch = fetch, .chunk_count = 1};
}

/* Links between the same nodes have the same addresses, as when a port is used again. The server's are IPv4-mapped. */
static void add_link(struct network *network, size_t link, size_t client, size_t server)
{
    struct world_connection near = {{AF_INET, 4000, .bytes = {10, 0, 0, client}},
                                    {AF_INET, 80, .bytes = {10, 0, 0, server}}};
    struct world_connection far = {{AF_INET6, 80, .bytes = {[10] = 255, 255, 10, 0, 0, server}},
                                   {AF_INET6, 4000, .bytes = {[10] = 255, 255, 10, 0, 0, client}}};
    log_call(network, client, WORLD_socket_create, AF_INET, 10 + link, NULL);
    log_call(network, client, WORLD_socket_connect, 10 + link, 0, &near);
    log_call(network, server, WORLD_socket_accept, 3, 10 + link, &far);
    network->directions[2 * link] = (struct direction){client, .to = server};
    network->directions[2 * link + 1] = (struct direction){server, .to = client};
}

static void act(struct network *network, unsigned *random)
{
    size_t index = rand_r(random) % (2 * LINKS), bytes = 1 + rand_r(random) % 4;
    struct direction *way = &network->directions[index];
    bool receives = way->sent - way->received >= bytes && rand_r(random) % 4;
    log_call(network, receives ? way->to : way->from, receives ? WORLD_read : WORLD_write, 10 + index / 2, bytes, NULL);
    struct action *action = &network->actions[network->now];
    *action = receives ? (struct action){way->to, way->from, .first_cause = way->sent_by[way->received]}
                       : (struct action){way->from, .other = way->to};
    for (size_t i = 0; !receives && i < bytes; i++)
        way->sent_by[way->sent++] = network->now;
    for (size_t i = 0; receives && i < bytes; i++) {
        struct action *send = &network->actions[action->last_cause = way->sent_by[way->received++]];
        send->arrival = send->arrival ? send->arrival : network->now;
    }
}

static bool has_crossed(const struct network *network, uint64_t tick)
{
    const struct action *receive = &network->actions[tick];
    for (const struct action *send = network->actions; receive->first_cause && send < receive; send++)
        if (send->node == receive->node && send->other == receive->other && send->arrival > receive->first_cause)
            return true;
    return false;
}

static void read_logs(struct network *network, struct traffic *traffic)
{
    for (struct log *log = network->logs; log < network->logs + NODES; log++) {
        CU_ASSERT(traffic_add_node(traffic, &log->source, false, &(struct problem){0}));
        buffer_free(&log->events);
    }
    traffic_join(traffic);
}

static size_t check_step(const struct network *network, const struct traffic *traffic, const struct timeline *timeline,
                         size_t index)
{
    const struct traffic_step *step = traffic_step(traffic, index);
    const struct action *action = &network->actions[step->tick];
    struct causes causes = timeline_causes(traffic, index);
    for (size_t i = 0; i < causes.count; i++)
        CU_ASSERT(timeline->numbers[causes.steps[i]] < timeline->numbers[index]);
    if (index && traffic_side(traffic, step[-1].side)->node == traffic_side(traffic, step->side)->node)
        CU_ASSERT(timeline->numbers[index - 1] < timeline->numbers[index]);
    CU_ASSERT_EQUAL_FATAL(causes.count > 0, step->kind == TRAFFIC_RECEIVE || step->kind == TRAFFIC_ACCEPT);
    if (step->kind == TRAFFIC_RECEIVE) {
        CU_ASSERT_EQUAL(traffic_step(traffic, causes.steps[0])->tick, action->first_cause);
        CU_ASSERT_EQUAL(traffic_step(traffic, causes.steps[causes.count - 1])->tick, action->last_cause);
    }
    CU_ASSERT_EQUAL(timeline->crossed[index] != TRAFFIC_NONE, has_crossed(network, step->tick));
    return timeline->crossed[index] != TRAFFIC_NONE;
}

TEST(timeline, finds_the_true_causes_and_crossings)
{
    static struct network network;
    size_t crossings = 0;
    for (unsigned seed = 0, random = 1; seed < 50; seed++) {
        memset(&network, 0, sizeof network);
        for (size_t link = 0, client; link < LINKS; link++) {
            client = rand_r(&random) % NODES;
            add_link(&network, link, client, (client + 1 + rand_r(&random) % (NODES - 1)) % NODES);
        }
        for (size_t i = 0; i < ACTIONS; i++)
            act(&network, &random);
        struct traffic traffic = {0};
        struct timeline timeline;
        read_logs(&network, &traffic);
        CU_ASSERT_FATAL(timeline_create(&timeline, &traffic));
        CU_ASSERT_EQUAL(timeline.count, ACTIONS + 2 * LINKS);
        for (size_t index = 0; index < timeline.count; index++)
            crossings += check_step(&network, &traffic, &timeline, index);
        timeline_free(&timeline);
        traffic_free(&traffic);
    }
    CU_ASSERT(crossings > 100);
}

TEST(timeline, refuses_an_effect_before_its_cause)
{
    static struct network network;
    add_link(&network, 0, 0, 1);
    for (size_t node = 0; node < 2; node++) {
        log_call(&network, node, WORLD_read, 10, 1, NULL);
        log_call(&network, node, WORLD_write, 10, 1, NULL);
    }
    struct traffic traffic = {0};
    read_logs(&network, &traffic);
    CU_ASSERT_FALSE(timeline_create(&(struct timeline){0}, &traffic));
    traffic_free(&traffic);
}
