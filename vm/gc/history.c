/* Keeps the latest pauses in a ring. */
#include "vm/gc/history.h"

#include "vm/arena/arena.h"
#include "vm/gc/uptime.h"

#include <string.h>

static struct past_pause ring[HISTORY_LENGTH] MACHINE_STATE, last[HEAP_MANAGER_LIMIT] MACHINE_STATE;
static uint64_t count MACHINE_STATE;

static void copy_usages(struct memory_usage *usages, const struct heap_statistics *statistics)
{
    for (uint32_t pool = 0; pool < statistics->pool_count; pool++)
        usages[pool] = statistics->pools[pool].now;
    usages[HISTORY_METASPACE] = statistics->metaspace;
}

void history_add(uint32_t manager, const char *cause, const struct heap_statistics *before)
{
    struct heap_statistics after = heap_statistics();
    uint64_t now = uptime_nanos();
    struct past_pause pause = {.manager = manager,
                               .number = after.managers[manager].collections,
                               .start_nanos = now - (after.modelled_nanos - before->modelled_nanos),
                               .end_nanos = now};
    memcpy(pause.cause, cause, strnlen(cause, sizeof pause.cause - 1));
    copy_usages(pause.before, before);
    copy_usages(pause.after, &after);
    ring[count++ % HISTORY_LENGTH] = last[manager] = pause;
}

struct past_pause history_pause(uint64_t number)
{
    return number < count && count - number <= HISTORY_LENGTH ? ring[number % HISTORY_LENGTH] : (struct past_pause){0};
}

struct past_pause history_last_of(uint32_t manager)
{
    return last[manager];
}
