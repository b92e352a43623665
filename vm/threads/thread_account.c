/* Keeps the threads' accounts. */
#include "vm/threads/thread_account.h"

#include "vm/archive.h"
#include "vm/gc/statistics.h"
#include "vm/threads/thread.h"
#include "vm/world/world.h"

struct thread_counts thread_counts MACHINE_STATE;

static bool charging_allocations MACHINE_STATE, timing_waits MACHINE_STATE;
static uint64_t charged_bytes MACHINE_STATE;

void account_thread_started(void)
{
    thread_counts.started++;
    if (++thread_counts.live > thread_counts.peak)
        thread_counts.peak = thread_counts.live;
}

void account_thread_ended(void)
{
    thread_counts.live--;
}

void account_switch(void)
{
    if (!charging_allocations)
        return;
    uint64_t allocated = heap_statistics().allocated_bytes;
    thread_platform(current_thread)->account.allocated_bytes += allocated - charged_bytes;
    charged_bytes = allocated;
}

void account_state_changed(struct thread *thread)
{
    if (!timing_waits || thread->is_virtual)
        return;
    struct thread_account *account = &thread->account;
    bool waits = thread->state == THREAD_WAITING || thread->state == THREAD_PARKED || thread->state == THREAD_SLEEPING;
    int64_t *sum = waits ? &account->waited_nanos : thread->state == THREAD_BLOCKED ? &account->blocked_nanos : NULL;
    if (!sum && !account->running_sum)
        return;
    int64_t now = WORLD_ASK(steady_clock, 0);
    if (account->running_sum)
        *account->running_sum += now - account->wait_start;
    account->running_sum = sum;
    account->wait_start = now;
}

void account_start_allocations(void)
{
    charging_allocations = true;
}

void account_time_waits(bool on)
{
    timing_waits = on;
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger) {
        thread->account.running_sum = NULL;
        account_state_changed(thread);
    }
}

bool account_is_timing_waits(void)
{
    return timing_waits;
}

struct thread_account *account_of(struct thread *thread)
{
    account_switch();
    account_state_changed(thread);
    return &thread->account;
}

ARCHIVE_PART(thread_accounts)
{
    ARCHIVE_NUMBER(archive, thread_counts.started);
    ARCHIVE_NUMBER(archive, thread_counts.live);
    ARCHIVE_NUMBER(archive, thread_counts.peak);
    ARCHIVE_NUMBER(archive, charging_allocations);
    ARCHIVE_NUMBER(archive, timing_waits);
}
