/* Looks at the threads' names only while there is a hold. */
#include "analysis/system/stalls.h"

#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/inspect/stacks.h"
#include "vm/machine.h"

#include <sys/param.h>

static struct {
    struct key_map ends; /* by key */
    struct key_map keys; /* by thread id, since a thread may change its name */
    int64_t last_end;
    struct buffer runnable;
} stalls;

uint64_t stalls_key_of(const struct thread *thread)
{
    uint64_t *key = key_map_at(&stalls.keys, thread->id);
    if (*key)
        return *key;
    LOCAL_TEXT(name);
    stack_describe_thread_name(&name, thread);
    *key = 1;
    for (size_t i = 0; i < name.length; i++)
        if (name.chars[i] < '0' || name.chars[i] > '9')
            *key = origin_mix(*key, (uint8_t)name.chars[i]) | 1;
    return *key;
}

void stalls_hold(uint64_t key, int64_t until)
{
    *key_map_at(&stalls.ends, key) = (uint64_t)until;
    stalls.last_end = MAX(stalls.last_end, until);
}

static int64_t release_of(const struct thread *thread)
{
    return thread && thread->object ? (int64_t)key_map_get(&stalls.ends, stalls_key_of(thread)) : 0;
}

bool stalls_is_held(const struct thread *thread, int64_t now)
{
    return now < stalls.last_end && now < release_of(thread);
}

int64_t stalls_first_release(const struct world_wake *wakes, size_t count, int64_t now)
{
    if (now >= stalls.last_end)
        return 0;
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        first = MIN(first, release_of(thread_by_id(wakes[i].subject)));
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (machine_is_runnable(thread->id))
            first = MIN(first, release_of(thread));
    return first > now && first != INT64_MAX ? first : 0;
}

struct schedule_question stalls_narrow(const struct schedule_question *question, int64_t now)
{
    struct schedule_question narrowed = *question;
    stalls.runnable.length = 0;
    for (uint32_t i = 0; now < stalls.last_end && i < question->runnable_count; i++)
        if (!stalls_is_held(thread_by_id(question->runnable[i]), now))
            BUFFER_PUSH(&stalls.runnable, uint32_t, question->runnable[i]);
    if (stalls.runnable.length && BUFFER_COUNT(&stalls.runnable, uint32_t) < question->runnable_count) {
        narrowed.runnable = BUFFER_ITEMS(&stalls.runnable, uint32_t);
        narrowed.runnable_count = (uint32_t)BUFFER_COUNT(&stalls.runnable, uint32_t);
        narrowed.cause = SCHEDULE_BLOCK;
    }
    return narrowed;
}
