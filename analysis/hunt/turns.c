/* Turns and holds are numbered as they begin. */
#include "analysis/hunt/turns.h"

#include "base/buffer_items.h"
#include "replay/worlds/simulated/simulated.h"

struct last_turn {
    uint64_t turn, hold; /* 0 for none */
    bool is_favoured;
};

static struct {
    struct buffer threads;
    uint64_t count;
    uint32_t held_count;
    int64_t held_since;
} turns;

static struct last_turn *last_of(uint32_t thread)
{
    while (BUFFER_COUNT(&turns.threads, struct last_turn) <= thread)
        BUFFER_PUSH(&turns.threads, struct last_turn, {0});
    return &BUFFER_ITEMS(&turns.threads, struct last_turn)[thread];
}

void turns_forget(void)
{
    turns.threads.length = turns.count = turns.held_count = 0;
}

void turns_begin(uint32_t thread)
{
    turns_release(thread);
    *last_of(thread) = (struct last_turn){.turn = ++turns.count};
}

bool turns_has_had_one(uint32_t thread)
{
    return last_of(thread)->turn;
}

uint64_t turns_last(uint32_t thread)
{
    return last_of(thread)->turn;
}

static uint64_t rank_of(uint32_t thread)
{
    const struct last_turn *last = last_of(thread);
    return last->hold ? turns.count + 1 + last->hold : last->is_favoured ? 0 : 1 + last->turn;
}

uint32_t turns_next(const uint32_t *threads, uint32_t count)
{
    uint32_t best = threads[0];
    uint64_t best_rank = rank_of(best);
    for (uint32_t i = 1; i < count; i++) {
        uint64_t rank = rank_of(threads[i]);
        if (rank < best_rank || (rank == best_rank && threads[i] < best)) {
            best = threads[i];
            best_rank = rank;
        }
    }
    return best;
}

void turns_favour(uint32_t thread)
{
    last_of(thread)->is_favoured = true;
}

void turns_hold(uint32_t thread)
{
    if (!turns_is_held(thread) && !turns.held_count++)
        turns.held_since = simulated_elapsed();
    last_of(thread)->hold = ++turns.count;
}

bool turns_is_held(uint32_t thread)
{
    return turns.held_count && last_of(thread)->hold;
}

void turns_release(uint32_t thread)
{
    turns.held_count -= turns_is_held(thread);
    last_of(thread)->hold = 0;
}

void turns_release_all(void)
{
    BUFFER_EACH (struct last_turn, last, &turns.threads)
        last->hold = 0;
    turns.held_count = 0;
}

int64_t turns_held_nanos(void)
{
    return turns.held_count ? simulated_elapsed() - turns.held_since : -1;
}
