/* What is in use after a collection depends on the instant alone, so the best schedule is a shortest path through the
 * points. Each price of memory gives one corner of the convex hull of all schedules. */
#include "analysis/gc/limit.h"

#include "base/buffer_items.h"
#include "base/problem.h"

#include <math.h>
#include <sys/param.h>

/* A search takes the square of the first. The others keep the document within what a store takes of a result. */
enum { MOST_POINTS = 2000, MOST_CORNERS = 48, LIVE_SAMPLES = 64 };
/* A schedule that needs more than this part of the points would want more of them. */
enum { POINTS_FOR_A_COLLECTION = 4 };
/* From one price to the next. A straight line between their corners is then within 2% of the hull. */
static const double price_step = 1.6;

/* The sum of the bytes in use, over the ticks between a collection and the next. */
static double area_between(const struct lifetime_point *from, const struct lifetime_point *to)
{
    double freed = (double)from->allocated_bytes - (double)from->live_bytes;
    return to->allocation_area - from->allocation_area - freed * (double)(to->tick - from->tick);
}

struct schedule limit_best_schedule(const struct lifetime_point *points, size_t count, double price)
{
    struct {
        double cost;
        size_t previous;
    } *best = problem_require_memory(calloc(count, sizeof *best));
    double ticks = (double)(points[count - 1].tick - points[0].tick);
    for (size_t to = 1; to < count; to++) {
        best[to].cost = INFINITY;
        for (size_t from = 0; from < to; from++) {
            double cost = best[from].cost + price / ticks * area_between(&points[from], &points[to]);
            if (cost < best[to].cost) {
                best[to].cost = cost;
                best[to].previous = from;
            }
        }
        best[to].cost += (double)points[to].collection_nanos;
    }
    struct schedule schedule = {0};
    for (size_t at = count - 1; at;) {
        const struct lifetime_point *next = &points[at];
        at = best[at].previous;
        schedule.average_used_bytes += area_between(&points[at], next) / ticks;
        schedule.collections += at > 0;
        schedule.nanos += at ? points[at].collection_nanos : 0;
        schedule.traced_bytes += at ? points[at].live_bytes : 0;
    }
    free(best);
    return schedule;
}

/* Of each group of neighbours the one with the least alive, which is the best to collect at; and both ends. */
static void thin(const struct lifetime_point *points, size_t count, struct buffer *kept)
{
    size_t group = (count + MOST_POINTS - 1) / MOST_POINTS;
    BUFFER_PUSH(kept, struct lifetime_point, points[0]);
    for (size_t first = 1; first < count - 1; first += group) {
        size_t least = first;
        for (size_t i = first; i < MIN(first + group, count - 1); i++)
            least = points[i].live_bytes < points[least].live_bytes ? i : least;
        BUFFER_PUSH(kept, struct lifetime_point, points[least]);
    }
    BUFFER_PUSH(kept, struct lifetime_point, points[count - 1]);
}

/* From the smallest average on. */
static json_t *corners_of(const struct lifetime_point *all, size_t all_count)
{
    LOCAL_BUFFER(kept);
    thin(all, all_count, &kept);
    const struct lifetime_point *points = BUFFER_ITEMS(&kept, struct lifetime_point);
    size_t count = BUFFER_COUNT(&kept, struct lifetime_point);
    uint64_t cheapest = UINT64_MAX, last_nanos = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        cheapest = MIN(cheapest, points[i].collection_nanos);
    /* At which no collection pays. */
    double price = (double)MAX(cheapest, 1) / (limit_best_schedule(points, count, 0).average_used_bytes + 1) / 2;
    json_t *corners = json_array();
    for (size_t tries = 0; tries < 2 * MOST_CORNERS && json_array_size(corners) < MOST_CORNERS; tries++) {
        struct schedule best = limit_best_schedule(points, count, price);
        if (best.collections > count / POINTS_FOR_A_COLLECTION)
            break;
        if (best.nanos != last_nanos)
            json_array_insert_new(corners, 0,
                                  json_pack("[IIII]", (json_int_t)best.average_used_bytes, (json_int_t)best.nanos,
                                            (json_int_t)best.collections, (json_int_t)best.traced_bytes));
        last_nanos = best.nanos;
        price *= price_step;
    }
    return corners;
}

static json_t *live_samples(const struct lifetime_point *points, size_t count)
{
    json_t *samples = json_array();
    size_t wanted = MIN(count, (size_t)LIVE_SAMPLES);
    for (size_t i = 0; i < wanted; i++) {
        const struct lifetime_point *point = &points[i * (count - 1) / (wanted - 1)];
        json_array_append_new(samples, json_pack("[II]", (json_int_t)point->tick, (json_int_t)point->live_bytes));
    }
    return samples;
}

json_t *limit_json(const struct lifetimes *lifetimes, uint64_t from, uint64_t to)
{
    const struct lifetime_point *first = lifetimes->points, *end = first + lifetimes->point_count, *last = end - 1;
    uint64_t peak = 0;
    for (const struct lifetime_point *each = first; each < end; each++)
        peak = MAX(peak, each->live_bytes + each->waiting_bytes);
    json_t *limit = json_pack("{sI sf}", "peak_live_bytes", (json_int_t)peak, "unstored_share",
                              (double)lifetimes->unstored_bytes / (double)MAX(last->allocated_bytes, 1));
    while (first < last && first[1].tick <= from)
        first++;
    while (last > first && last[-1].tick >= to)
        last--;
    size_t count = (size_t)(last - first) + 1;
    bool has_length = last->tick > first->tick;
    json_object_set_new(limit, "allocated_bytes", json_integer(last->allocated_bytes - first->allocated_bytes));
    json_object_set_new(limit, "points", json_integer(count));
    json_object_set_new(limit, "live", has_length ? live_samples(first, count) : json_array());
    json_object_set_new(limit, "limit", has_length ? corners_of(first, count) : json_array());
    return limit;
}

static double corner_part(const json_t *curve, size_t corner, size_t part)
{
    return json_number_value(json_array_get(json_array_get(curve, corner), part));
}

double limit_cost_at(const json_t *curve, double average_used_bytes)
{
    size_t count = json_array_size(curve), next = 0;
    while (next < count && corner_part(curve, next, 0) <= average_used_bytes)
        next++;
    if (!next || next == count)
        return next ? corner_part(curve, next - 1, 1) : NAN;
    double start = corner_part(curve, next - 1, 0);
    double share = (average_used_bytes - start) / (corner_part(curve, next, 0) - start);
    return corner_part(curve, next - 1, 1) * (1 - share) + corner_part(curve, next, 1) * share;
}
