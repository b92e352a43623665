/* A semaphore's state changes by one compare-and-set, whose caller has the number of permits as its argument. */
#include "analysis/hunt/permits.h"

#include "base/key_map.h"
#include "vm/inspect/stacks.h"

#include <string.h>

/* Stands for a thread in the key that marks a signal. */
enum { NO_THREAD = 0 };

static struct key_map held;

static uint64_t key_of(jref blocker, uint32_t thread)
{
    return (uint64_t)object_at(blocker)->number << 32 | thread;
}

static bool is_semaphores(const struct class *class)
{
    return class && class->name == SYMBOL("java/util/concurrent/Semaphore$Sync");
}

void permits_forget(void)
{
    key_map_free(&held);
}

bool permits_is_semaphore(jref blocker)
{
    return blocker && is_semaphores(class_of(blocker)->super);
}

void permits_note_access(const struct access *access)
{
    if (!access->write || access->field || access->type != 'I' || !permits_is_semaphore(access->holder))
        return;
    struct stack_walk walk = stack_walk(current_thread);
    while (stack_next(&walk) && !strstr(walk.method->holder->name->text, "/Semaphore$"))
        continue;
    if (stack_is_exhausted(&walk))
        return;
    uint64_t *count = key_map_at(&held, key_of(access->holder, current_thread->id));
    if (strstr(walk.method->name->text, "AcquireShared"))
        *count += (uint64_t)walk.frame[1].i;
    else if (walk.method->name == SYMBOL("tryReleaseShared") && *count >= (uint64_t)walk.frame[1].i)
        *count -= (uint64_t)walk.frame[1].i;
    else
        *key_map_at(&held, key_of(access->holder, NO_THREAD)) = true;
}

bool permits_are_held_by(jref blocker, const struct thread *thread)
{
    return key_map_get(&held, key_of(blocker, thread->id)) && !key_map_get(&held, key_of(blocker, NO_THREAD));
}
