/* DaCapo's metered latency (Blackburn and others, 2025), with the recording's idle time.
 *
 * Two clocks follow the run. The server's stands for what happens: it adds each pause where it falls. The clients' adds
 * the same total evenly, as if they sent at the rate that the server keeps up on average. Both are put forward when the
 * recorded program woke from idling. A request is sent at its start by the clock that is behind, and
 * answered at its end by the server's. */
#include "analysis/gc/latency.h"

#include "analysis/timeline/traffic.h"
#include "base/buffer_items.h"

#include <math.h>

static int earlier_first(const void *a, const void *b)
{
    return LARGER_FIRST(((const struct request_span *)b)->first_tick, ((const struct request_span *)a)->first_tick);
}

/* A tick of 0 is none. */
static void conclude(struct request_span *open, uint64_t from, uint64_t to, struct buffer *requests)
{
    if (open->last_tick && open->first_tick >= from && open->last_tick <= to)
        BUFFER_PUSH(requests, struct request_span, *open);
    *open = (struct request_span){0};
}

bool latency_find_requests(struct chunk_source *source, uint64_t from, uint64_t to, struct buffer *requests,
                           struct problem *problem)
{
    struct traffic traffic = {0};
    bool is_whole = traffic_add_node(&traffic, source, false, problem);
    size_t sides = BUFFER_COUNT(&traffic.sides, struct traffic_side);
    struct request_span *open = problem_require_memory(calloc(sides + 1, sizeof *open));
    BUFFER_EACH (struct traffic_step, step, &traffic.steps) {
        struct request_span *request = &open[step->side];
        if (!traffic_side(&traffic, step->side)->has_accepted)
            continue;
        if (step->kind == TRAFFIC_RECEIVE && request->last_tick)
            conclude(request, from, to, requests);
        if (step->kind == TRAFFIC_RECEIVE && !request->first_tick)
            request->first_tick = step->tick;
        if (step->kind == TRAFFIC_SEND && request->first_tick)
            request->last_tick = step->tick;
    }
    for (size_t i = 0; i < sides; i++)
        conclude(&open[i], from, to, requests);
    free(open);
    traffic_free(&traffic);
    BUFFER_SORT(requests, struct request_span, earlier_first);
    return is_whole;
}

struct clocks {
    double server, clients;
};

struct meter {
    const struct run_moment *moments;
    struct clocks *clocks; /* at each */
    size_t count;
    double server_tick, clients_tick;
};

static struct clocks clocks_after(const struct meter *meter, size_t moment, uint64_t tick)
{
    double ticks = (double)(tick - meter->moments[moment].tick);
    return (struct clocks){meter->clocks[moment].server + ticks * meter->server_tick,
                           meter->clocks[moment].clients + ticks * meter->clients_tick};
}

static struct clocks clocks_at(const struct meter *meter, uint64_t tick)
{
    size_t low = 0, high = meter->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(meter->moments[middle].tick <= tick ? &low : &high) = middle;
    }
    return clocks_after(meter, low, tick > meter->moments[low].tick ? tick : meter->moments[low].tick);
}

void latency_meter(const struct request_span *requests, size_t request_count, const struct run_moment *moments,
                   size_t moment_count, double nanos_a_tick, struct pause_span *latencies)
{
    const struct run_moment *last = &moments[moment_count - 1];
    double stopped_a_tick =
        (double)(last->stopped_nanos - moments->stopped_nanos) / (double)(last->tick - moments->tick + 1);
    struct meter meter = {moments, problem_require_memory(calloc(moment_count, sizeof(struct clocks))), moment_count,
                          nanos_a_tick, nanos_a_tick + stopped_a_tick};
    meter.clocks[0].server = meter.clocks[0].clients = (double)moments->woken_nanos;
    for (size_t i = 1; i < moment_count; i++) {
        struct clocks now = clocks_after(&meter, i - 1, moments[i].tick);
        double woken = (double)moments[i].woken_nanos;
        meter.clocks[i] =
            (struct clocks){fmax(now.server, woken) + (double)(moments[i].stopped_nanos - moments[i - 1].stopped_nanos),
                            fmax(now.clients, woken)};
    }
    for (size_t i = 0; i < request_count; i++) {
        struct clocks start = clocks_at(&meter, requests[i].first_tick);
        double sent = fmin(start.clients, start.server);
        latencies[i] =
            (struct pause_span){0, (uint64_t)fmax(clocks_at(&meter, requests[i].last_tick).server - sent, 0)};
    }
    free(meter.clocks);
}
