/* Each clock holds the stores that must have reached memory before something: a thread's next load or next store, or a
 * location's last store or the loads since. */
#include "analysis/reordering/store_order.h"

#include "analysis/races/vector_clock.h"
#include "base/buffer_items.h"
#include "base/key_map.h"

enum { MOST_LOCATIONS = 1 << 20 };

/* Of a thread or a location. */
struct predecessors {
    struct vector_clock of_loads, of_stores;
    uint32_t writer; /* a location's last */
};

static struct {
    bool is_on;
    struct buffer threads, locations;
    struct key_map indices; /* of locations, from 1 */
} order;

static struct predecessors *item_at(struct buffer *items, size_t index)
{
    while (BUFFER_COUNT(items, struct predecessors) <= index)
        BUFFER_PUSH(items, struct predecessors, {.writer = 0});
    return &BUFFER_ITEMS(items, struct predecessors)[index];
}

static void clear(struct buffer *items)
{
    BUFFER_EACH (struct predecessors, item, items) {
        vector_clock_clear(&item->of_loads);
        vector_clock_clear(&item->of_stores);
    }
    items->length = 0;
}

void store_order_forget(void)
{
    clear(&order.threads);
    clear(&order.locations);
    key_map_free(&order.indices);
}

void store_order_begin(bool is_on)
{
    store_order_forget();
    order.is_on = is_on;
}

static struct predecessors *location_at(uint32_t object, uint32_t offset)
{
    if (order.indices.count > MOST_LOCATIONS) {
        clear(&order.locations);
        key_map_free(&order.indices);
    }
    uint64_t *index = key_map_at(&order.indices, (uint64_t)object << 32 | offset);
    if (!*index)
        *index = BUFFER_COUNT(&order.locations, struct predecessors) + 1;
    return item_at(&order.locations, *index - 1);
}

void store_order_start_thread(uint32_t parent, uint32_t lane)
{
    if (!order.is_on)
        return;
    struct predecessors *child = item_at(&order.threads, lane);
    vector_clock_join(&child->of_stores, &item_at(&order.threads, parent)->of_stores);
    store_order_fence(lane);
}

void store_order_load(uint32_t lane, uint32_t object, uint32_t offset)
{
    if (!order.is_on)
        return;
    struct predecessors *thread = item_at(&order.threads, lane), *location = location_at(object, offset);
    /* A thread reads its own store from the buffer. */
    if (location->writer != lane)
        vector_clock_join(&thread->of_loads, &location->of_stores);
    vector_clock_join(&thread->of_stores, &thread->of_loads);
    vector_clock_join(&location->of_loads, &thread->of_loads);
}

void store_order_store(uint32_t lane, uint32_t object, uint32_t offset, uint64_t tick)
{
    if (!order.is_on)
        return;
    struct predecessors *thread = item_at(&order.threads, lane), *location = location_at(object, offset);
    vector_clock_join(&thread->of_stores, &location->of_stores);
    vector_clock_join(&thread->of_stores, &location->of_loads);
    vector_clock_advance(&thread->of_stores, lane, tick);
    vector_clock_join(&location->of_stores, &thread->of_stores);
    location->writer = lane;
}

void store_order_fence(uint32_t lane)
{
    if (!order.is_on)
        return;
    struct predecessors *thread = item_at(&order.threads, lane);
    vector_clock_join(&thread->of_loads, &thread->of_stores);
}

static void put_after(struct buffer *items, uint32_t store_lane, uint64_t store_tick, const struct vector_clock *before)
{
    BUFFER_EACH (struct predecessors, item, items) {
        if (vector_clock_time(&item->of_loads, store_lane) >= store_tick)
            vector_clock_join(&item->of_loads, before);
        if (vector_clock_time(&item->of_stores, store_lane) >= store_tick)
            vector_clock_join(&item->of_stores, before);
    }
}

bool store_order_miss(uint32_t lane, uint32_t store_lane, uint64_t store_tick)
{
    if (!order.is_on)
        return false;
    const struct vector_clock *before = &item_at(&order.threads, lane)->of_loads;
    if (vector_clock_time(before, store_lane) >= store_tick)
        return false;
    /* The load comes before the store, and so before all that has followed it. */
    put_after(&order.threads, store_lane, store_tick, before);
    put_after(&order.locations, store_lane, store_tick, before);
    return true;
}
