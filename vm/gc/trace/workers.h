/* Sharing a pause's work among the host's threads. A task must give the same result however it is shared out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How many threads workers_run uses. */
uint32_t workers_count(void);
void workers_run(void (*task)(uint32_t worker));

/* For a worker that waits for another. */
void workers_relax(void);

static inline void workers_lock(bool *lock)
{
    while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE))
        workers_relax();
}

static inline void workers_unlock(bool *lock)
{
    __atomic_clear(lock, __ATOMIC_RELEASE);
}

/* Hands out the numbers from 0 on, each once. */
static inline uint32_t workers_claim(uint32_t *next)
{
    return __atomic_fetch_add(next, 1, __ATOMIC_RELAXED);
}
