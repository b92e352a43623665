/* Lamport's logical clocks: a step's time is one more than that of the step before it and of its causes. */
#include "analysis/timeline/timeline.h"

#include "base/buffer_items.h"

#include <string.h>
#include <sys/param.h>

/* How many of a side's sends start before that offset. */
static size_t sends_before(const struct traffic *traffic, const struct traffic_side *side, uint64_t offset)
{
    size_t low = 0, high = BUFFER_COUNT(&side->sends, size_t);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (traffic_step(traffic, BUFFER_ITEMS(&side->sends, size_t)[middle])->offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct causes timeline_causes(const struct traffic *traffic, size_t step)
{
    const struct traffic_step *effect = traffic_step(traffic, step);
    size_t partner = traffic_side(traffic, effect->side)->partner;
    if (partner == TRAFFIC_NONE)
        return (struct causes){0};
    const struct traffic_side *other = traffic_side(traffic, partner);
    if (effect->kind == TRAFFIC_ACCEPT)
        return (struct causes){&other->opening, 1};
    if (effect->kind == TRAFFIC_END)
        return (struct causes){&other->closing, other->closing != TRAFFIC_NONE};
    /* The sender's recording may end too soon. */
    if (effect->kind != TRAFFIC_RECEIVE || effect->offset >= other->sent_bytes)
        return (struct causes){0};
    size_t first = sends_before(traffic, other, effect->offset + 1) - 1;
    size_t end = sends_before(traffic, other, effect->offset + effect->bytes);
    return (struct causes){BUFFER_ITEMS(&other->sends, size_t) + first, end > first ? end - first : 0};
}

static size_t *new_table(size_t count, size_t value)
{
    size_t *table = problem_require_memory(calloc(count + 1, sizeof *table));
    for (size_t i = 0; i < count; i++)
        table[i] = value;
    return table;
}

static size_t node_start(const struct traffic *traffic, size_t node)
{
    return node ? BUFFER_ITEMS(&traffic->node_ends, size_t)[node - 1] : 0;
}

static size_t first_lifes_start(const struct traffic *traffic, size_t node)
{
    while (node && BUFFER_ITEMS(&traffic->later_lives, bool)[node])
        node--;
    return node_start(traffic, node);
}

/* For the end of a connection that its other side never closed: the last step of the process that took it along. */
static size_t last_step_before_death(const struct traffic *traffic, size_t step)
{
    const struct traffic_step *end = traffic_step(traffic, step);
    const struct traffic_side *side = traffic_side(traffic, end->side);
    if (end->kind != TRAFFIC_END || side->partner == TRAFFIC_NONE)
        return TRAFFIC_NONE;
    const struct traffic_side *other = traffic_side(traffic, side->partner);
    return other->closing == TRAFFIC_NONE ? node_start(traffic, other->node + 1) - 1 : TRAFFIC_NONE;
}

/* Takes each node as far as its causes have times, again and again. A time of 0 is none yet. */
static bool set_times(const struct traffic *traffic, size_t *times, bool assumes_deaths)
{
    memset(times, 0, BUFFER_COUNT(&traffic->steps, struct traffic_step) * sizeof *times);
    size_t nodes = BUFFER_COUNT(&traffic->node_ends, size_t), left = BUFFER_COUNT(&traffic->steps, struct traffic_step);
    size_t *done = new_table(nodes, 0);
    for (size_t left_before = SIZE_MAX; left && left < left_before;) {
        left_before = left;
        for (size_t node = 0; node < nodes; node++)
            for (size_t step; (step = node_start(traffic, node) + done[node]) < node_start(traffic, node + 1);
                 done[node]++, left--) {
                struct causes causes = timeline_causes(traffic, step);
                size_t last = assumes_deaths ? last_step_before_death(traffic, step) : TRAFFIC_NONE;
                causes = last == TRAFFIC_NONE ? causes : (struct causes){&last, 1};
                size_t cause_time = causes.count ? times[causes.steps[causes.count - 1]] : 0;
                bool follows = step > first_lifes_start(traffic, node);
                if ((causes.count && !cause_time) || (follows && !times[step - 1]))
                    break;
                times[step] = MAX(follows ? times[step - 1] : 0, cause_time) + 1;
            }
    }
    free(done);
    return !left;
}

static int earlier_first(const void *first, const void *second, void *times)
{
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    int order = LARGER_FIRST(((size_t *)times)[b], ((size_t *)times)[a]);
    return order ? order : LARGER_FIRST(b, a);
}

/* For each send: the first receive that got any of it. */
static size_t *find_arrivals(const struct traffic *traffic, size_t count)
{
    size_t *arrivals = new_table(count, TRAFFIC_NONE);
    for (size_t step = count; step-- > 0;) {
        struct causes causes = timeline_causes(traffic, step);
        for (size_t i = 0; traffic_step(traffic, step)->kind == TRAFFIC_RECEIVE && i < causes.count; i++)
            arrivals[causes.steps[i]] = step;
    }
    return arrivals;
}

/* The steps of one node are numbered in their order, so comparing two of them compares their times. */
static void find_crossings(struct timeline *timeline, const struct traffic *traffic)
{
    size_t nodes = BUFFER_COUNT(&traffic->node_ends, size_t), *arrivals = find_arrivals(traffic, timeline->count);
    for (size_t node = 0; node < nodes; node++) {
        size_t *slowest = new_table(nodes, TRAFFIC_NONE); /* for each other node: the send so far that it got last */
        for (size_t step = node_start(traffic, node); step < node_start(traffic, node + 1); step++) {
            size_t partner = traffic_side(traffic, traffic_step(traffic, step)->side)->partner;
            if (partner == TRAFFIC_NONE || traffic_side(traffic, partner)->node == node)
                continue;
            size_t *send = &slowest[traffic_side(traffic, partner)->node];
            if (arrivals[step] != TRAFFIC_NONE && (*send == TRAFFIC_NONE || arrivals[step] > arrivals[*send]))
                *send = step;
            struct causes causes = timeline_causes(traffic, step);
            if (traffic_step(traffic, step)->kind == TRAFFIC_RECEIVE && causes.count && *send != TRAFFIC_NONE &&
                arrivals[*send] > causes.steps[0])
                timeline->crossed[step] = *send;
        }
        free(slowest);
    }
    free(arrivals);
}

bool timeline_create(struct timeline *timeline, const struct traffic *traffic)
{
    size_t count = BUFFER_COUNT(&traffic->steps, struct traffic_step), *times = new_table(count, 0);
    /* Native code can close a connection unseen. */
    if (!set_times(traffic, times, true) && !set_times(traffic, times, false)) {
        free(times);
        return false;
    }
    *timeline = (struct timeline){count, new_table(count, 0), new_table(count, 0), new_table(count, TRAFFIC_NONE)};
    for (size_t i = 0; i < count; i++)
        timeline->steps[i] = i;
    qsort_r(timeline->steps, count, sizeof *timeline->steps, earlier_first, times);
    free(times);
    for (size_t i = 0; i < count; i++)
        timeline->numbers[timeline->steps[i]] = i + 1;
    find_crossings(timeline, traffic);
    return true;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->steps);
    free(timeline->numbers);
    free(timeline->crossed);
}
