/* A list that is too long is thinned to what shows in each of BUCKETS equal parts of the window: the extremes of a
 * curve, the widest collection, a thread's commonest state and its share of running. */
#include "analysis/activity/window.h"

#include "base/buffer_items.h"
#include "base/key_map.h"
#include "base/printable.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { BUCKETS = 1200, EXACT_ITEMS = 3000, EXACT_CHANGES = 40000 };
enum { WRITES_SHOWN = 2000, OUTPUT_BYTES_SHOWN = 1 << 20 };

#define NAME(name) #name,
static const char *const state_names[] = {ACTIVITY_STATES(NAME)};

struct window {
    const struct activity *activity;
    uint64_t from, to, bucket_ticks;
    size_t most_lanes;
    bool is_exact;
};

/* Items of a list whose first member is the tick. */
struct stretch {
    const uint8_t *items;
    size_t size, first, end;
    uint64_t grain; /* ticks of a bucket, or 0 if every item is shown */
};

static const void *item_at(const struct stretch *stretch, size_t index)
{
    return stretch->items + index * stretch->size;
}

static uint64_t tick_at(const struct stretch *stretch, size_t index)
{
    return *(const uint64_t *)item_at(stretch, index);
}

static size_t count_before(const struct stretch *all, uint64_t tick)
{
    size_t low = 0, high = all->end;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tick_at(all, middle) < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A curve also needs its neighbour on each side: `margin`. */
static struct stretch stretch_of(struct window *window, const struct buffer *list, size_t size, size_t margin)
{
    struct stretch all = {list->data, size, 0, list->length / size, 0}, part = all;
    size_t first = count_before(&all, window->from);
    part.first = first - MIN(first, margin);
    part.end = MIN(count_before(&all, window->to + 1) + margin, all.end);
    if (part.end - part.first > EXACT_ITEMS) {
        part.grain = window->bucket_ticks;
        window->is_exact = false;
    }
    return part;
}

static size_t bucket_end(const struct stretch *stretch, size_t first)
{
    size_t end = first + 1;
    while (end < stretch->end && tick_at(stretch, end) - tick_at(stretch, first) < stretch->grain)
        end++;
    return end;
}

#define EACH_BUCKET(stretch, start, stop)                                                                       \
    for (size_t start = (stretch).first, stop; start < (stretch).end && (stop = bucket_end(&(stretch), start)); \
         start = stop)

static uint64_t used_bytes(const struct heap_sample *sample)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < HEAP_POOL_LIMIT; i++)
        sum += sample->used[i];
    return sum;
}

static json_t *sample_json(const struct window *window, const struct heap_sample *sample)
{
    json_t *row = json_pack("[II]", (json_int_t)sample->tick, (json_int_t)sample->committed);
    for (size_t i = 0; i < MIN(window->activity->facts.pool_count, HEAP_POOL_LIMIT); i++)
        json_array_append_new(row, json_integer((json_int_t)sample->used[i]));
    return row;
}

static json_t *heap_json(struct window *window)
{
    struct stretch stretch = stretch_of(window, &window->activity->heap, sizeof(struct heap_sample), 1);
    json_t *rows = json_array();
    EACH_BUCKET (stretch, start, stop) {
        const struct heap_sample *least = item_at(&stretch, start), *most = least;
        for (const struct heap_sample *each = least, *end = each + (stop - start); each < end; each++) {
            least = used_bytes(each) < used_bytes(least) ? each : least;
            most = used_bytes(each) > used_bytes(most) ? each : most;
        }
        json_array_append_new(rows, sample_json(window, MIN(least, most)));
        if (least != most)
            json_array_append_new(rows, sample_json(window, MAX(least, most)));
    }
    return rows;
}

static json_t *counts_json(struct window *window, const struct buffer *list)
{
    struct stretch stretch = stretch_of(window, list, sizeof(struct count_sample), 1);
    json_t *rows = json_array();
    EACH_BUCKET (stretch, start, stop) {
        const struct count_sample *last = item_at(&stretch, stop - 1);
        json_array_append_new(rows, json_pack("[II]", (json_int_t)last->tick, (json_int_t)last->count));
    }
    return rows;
}

static json_t *text_json(const struct window *window, activity_text text)
{
    return printable_json(activity_text_at(window->activity, text));
}

static void add_collections(struct window *window, json_t *result)
{
    static const char *const scopes[] = {[GC_MINOR] = "minor", [GC_MAJOR] = "major", [GC_FULL] = "full"};
    struct stretch stretch = stretch_of(window, &window->activity->collections, sizeof(struct traced_collection), 0);
    const struct traced_collection *all = (const void *)stretch.items;
    json_t *rows = json_array();
    EACH_BUCKET (stretch, start, stop) {
        size_t widest = start;
        for (size_t i = start; i < stop; i++)
            widest = all[i].scope > all[widest].scope ? i : widest;
        const struct traced_collection *gc = &all[widest];
        json_array_append_new(
            rows, json_pack("{sI sI ss so so sI sI sI sI}", "number", (json_int_t)widest, "tick", (json_int_t)gc->tick,
                            "scope", scopes[MIN(gc->scope, GC_FULL)], "cause", text_json(window, gc->cause), "reason",
                            text_json(window, gc->reason), "before_bytes", (json_int_t)gc->before_bytes, "after_bytes",
                            (json_int_t)gc->after_bytes, "promoted_bytes", (json_int_t)gc->promoted_bytes,
                            "modelled_nanos", (json_int_t)gc->modelled_nanos));
    }
    json_object_set_new(result, "collections", rows);
    json_object_set_new(result, "collection_count", json_integer((json_int_t)(stretch.end - stretch.first)));
}

/* The text of the last writes, and a mark for the others. */
static void add_output(struct window *window, json_t *result)
{
    struct stretch stretch = stretch_of(window, &window->activity->output, sizeof(struct traced_output), 0);
    const struct traced_output *all = (const void *)stretch.items;
    json_t *marks = json_array(), *rows = json_array();
    EACH_BUCKET (stretch, start, stop)
        json_array_append_new(marks, json_pack("[Ii]", (json_int_t)all[start].tick, (int)all[start].descriptor));
    size_t first = stretch.end;
    for (size_t bytes = 0; first > stretch.first && stretch.end - first < WRITES_SHOWN && bytes < OUTPUT_BYTES_SHOWN;) {
        const char *text = activity_text_at(window->activity, all[--first].text);
        bytes += text ? strlen(text) : 0;
    }
    for (size_t i = first; i < stretch.end; i++)
        json_array_append_new(rows, json_pack("{sI sI si so}", "tick", (json_int_t)all[i].tick, "thread",
                                              (json_int_t)all[i].thread, "descriptor", (int)all[i].descriptor, "text",
                                              text_json(window, all[i].text)));
    window->is_exact &= first == stretch.first;
    json_object_update_new(result, json_pack("{so so sI}", "output", rows, "output_marks", marks, "output_count",
                                             (json_int_t)(stretch.end - stretch.first)));
}

struct lane {
    uint32_t thread, state;
    uint64_t since;                        /* in `state` */
    uint64_t totals[ACTIVITY_STATE_COUNT]; /* within the window */
    uint64_t piece_from, piece_to, piece[ACTIVITY_STATE_COUNT];
    json_t *spans; /* NULL while only totals are wanted */
};

struct lanes {
    const struct window *window;
    struct buffer list;
    struct key_map places; /* by thread, from 1 */
    uint64_t grain;
};

static void finish_piece(struct lane *lane)
{
    if (lane->piece_to == lane->piece_from)
        return;
    size_t commonest = ACTIVITY_running;
    for (size_t state = ACTIVITY_runnable; state < ACTIVITY_STATE_COUNT; state++)
        if (lane->piece[state] && (commonest == ACTIVITY_running || lane->piece[state] > lane->piece[commonest]))
            commonest = state;
    double running = (double)lane->piece[ACTIVITY_running] / (double)(lane->piece_to - lane->piece_from);
    json_array_append_new(lane->spans, json_pack("[IIsf]", (json_int_t)lane->piece_from, (json_int_t)lane->piece_to,
                                                 state_names[commonest], ceil(running * 100) / 100));
    memset(lane->piece, 0, sizeof lane->piece);
    lane->piece_from = lane->piece_to;
}

/* Accounts for the lane's present state, which lasted until `tick`. */
static void close_state(const struct lanes *lanes, struct lane *lane, uint64_t tick)
{
    uint64_t from = MAX(lane->since, lanes->window->from), to = MIN(tick, lanes->window->to);
    if (from >= to || lane->state >= ACTIVITY_ended)
        return;
    if (!lane->spans) {
        lane->totals[lane->state] += to - from;
        return;
    }
    if (to - from >= lanes->grain || from != lane->piece_to)
        finish_piece(lane);
    if (lane->piece_from == lane->piece_to)
        lane->piece_from = from;
    lane->piece[lane->state] += to - from;
    lane->piece_to = to;
    if (to - lane->piece_from >= lanes->grain)
        finish_piece(lane);
}

static void follow_changes(struct lanes *lanes, size_t count, bool adds_lanes)
{
    const struct activity *activity = lanes->window->activity;
    const struct state_change *changes = BUFFER_ITEMS(&activity->changes, struct state_change);
    for (size_t i = 0; i < count; i++) {
        uint32_t place = key_map_get(&lanes->places, changes[i].thread);
        if (!place && adds_lanes) {
            BUFFER_PUSH(&lanes->list, struct lane, {.thread = changes[i].thread, .state = ACTIVITY_ended});
            place = *key_map_at(&lanes->places, changes[i].thread) = BUFFER_COUNT(&lanes->list, struct lane);
        }
        struct lane *lane = place ? BUFFER_ITEMS(&lanes->list, struct lane) + place - 1 : NULL;
        if (lane && lane->state != changes[i].state) {
            close_state(lanes, lane, changes[i].tick);
            lane->state = changes[i].state;
            lane->since = changes[i].tick;
        }
    }
    BUFFER_EACH (struct lane, lane, &lanes->list) {
        close_state(lanes, lane, activity->facts.full_tick ? activity->facts.full_tick : activity->facts.ticks);
        lane->state = ACTIVITY_ended;
    }
}

static int busiest_first(const void *a, const void *b)
{
    const struct lane *left = a, *right = b;
    int order = LARGER_FIRST(left->totals[ACTIVITY_running], right->totals[ACTIVITY_running]);
    return order ? order : LARGER_FIRST(right->thread, left->thread);
}

static int oldest_first(const void *a, const void *b)
{
    return LARGER_FIRST(((const struct lane *)b)->thread, ((const struct lane *)a)->thread);
}

/* Keeps the busiest of the threads that live in the window, and returns how many do. */
static size_t choose_lanes(struct lanes *lanes)
{
    static const uint64_t nothing[ACTIVITY_STATE_COUNT];
    size_t count = 0;
    BUFFER_EACH (struct lane, lane, &lanes->list)
        if (memcmp(lane->totals, nothing, sizeof nothing) != 0)
            BUFFER_ITEMS(&lanes->list, struct lane)[count++] = *lane;
    lanes->list.length = count * sizeof(struct lane);
    BUFFER_SORT(&lanes->list, struct lane, busiest_first);
    lanes->list.length = MIN(count, lanes->window->most_lanes) * sizeof(struct lane);
    BUFFER_SORT(&lanes->list, struct lane, oldest_first);
    key_map_free(&lanes->places);
    lanes->places = (struct key_map){0};
    size_t place = 0;
    BUFFER_EACH (struct lane, lane, &lanes->list) {
        *key_map_at(&lanes->places, lane->thread) = ++place;
        lane->spans = json_array();
    }
    return count;
}

static json_t *lane_json(const struct window *window, struct lane *lane)
{
    const struct buffer *names = &window->activity->names;
    activity_text name =
        lane->thread < BUFFER_COUNT(names, activity_text) ? BUFFER_ITEMS(names, activity_text)[lane->thread] : 0;
    json_t *totals = json_object();
    for (size_t state = 0; state < ACTIVITY_ended; state++)
        json_object_set_new(totals, state_names[state], json_integer((json_int_t)lane->totals[state]));
    finish_piece(lane);
    return json_pack("{sI so so so}", "id", (json_int_t)lane->thread, "name", text_json(window, name), "ticks", totals,
                     "spans", lane->spans);
}

static void add_threads(struct window *window, json_t *result)
{
    bool was_exact = window->is_exact;
    struct stretch stretch = stretch_of(window, &window->activity->changes, sizeof(struct state_change), 0);
    struct lanes lanes = {window, .grain = stretch.end - stretch.first > EXACT_CHANGES ? window->bucket_ticks : 0};
    follow_changes(&lanes, stretch.end, true);
    size_t count = choose_lanes(&lanes);
    follow_changes(&lanes, stretch.end, false);
    window->is_exact = was_exact && !lanes.grain && count <= window->most_lanes;
    json_t *rows = json_array();
    BUFFER_EACH (struct lane, lane, &lanes.list)
        json_array_append_new(rows, lane_json(window, lane));
    json_object_update_new(result, json_pack("{so sI}", "threads", rows, "thread_count", (json_int_t)count));
    buffer_free(&lanes.list);
    key_map_free(&lanes.places);
}

static json_t *loaders_json(const struct window *window)
{
    json_t *rows = json_array();
    BUFFER_EACH (struct traced_loader, loader, &window->activity->loaders)
        json_array_append_new(rows, json_pack("{so so}", "loader", text_json(window, loader->label), "parent",
                                              text_json(window, loader->parent)));
    return rows;
}

json_t *activity_window(const struct activity *activity, uint64_t from, uint64_t to, size_t most_lanes)
{
    to = MIN(MAX(to, activity->facts.first_tick), activity->facts.ticks);
    from = MIN(MAX(from, activity->facts.first_tick), to);
    struct window window = {activity, from, to, (to - from) / BUCKETS + 1, most_lanes, true};
    json_t *pools = json_array();
    for (size_t i = 0; i < MIN(activity->facts.pool_count, HEAP_POOL_LIMIT); i++)
        json_array_append_new(pools, text_json(&window, activity->facts.pools[i]));
    json_t *result = json_pack(
        "{sI sI sI sI so sb so}", "from", (json_int_t)from, "to", (json_int_t)to, "ticks",
        (json_int_t)activity->facts.ticks, "program_tick", (json_int_t)activity->facts.program_tick, "full_tick",
        activity->facts.full_tick ? json_integer((json_int_t)activity->facts.full_tick) : json_null(), "replayed",
        (int)activity->facts.is_replayed, "pools", pools);
    json_object_set_new(result, "exhausted_tick",
                        activity->facts.exhausted_tick ? json_integer((json_int_t)activity->facts.exhausted_tick)
                                                       : json_null());
    json_object_set_new(result, "heap", heap_json(&window));
    json_object_set_new(result, "classes", counts_json(&window, &activity->classes));
    json_object_set_new(result, "clock", counts_json(&window, &activity->clock));
    json_object_set_new(result, "loaders", loaders_json(&window));
    add_collections(&window, result);
    add_output(&window, result);
    add_threads(&window, result);
    json_object_set_new(result, "exact", json_boolean(window.is_exact));
    return result;
}
