/* One shared mapping, changed by atomic operations. */
#include "analysis/hunt/shared_counts.h"

#include "analysis/hunt/points.h"
#include "analysis/hunt/stage.h"
#include "base/host_clock.h"
#include "base/waiting.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { SCHEDULE_SLOTS = 1 << 24, FINDING_BYTES = 1 << 30 };

static struct shared {
    double start_seconds;
    _Atomic double most_seconds;
    uint64_t most_trials;
    atomic_ullong reserved, trials, schedules, unsupported, unfinished;
    atomic_uint threads, varied;
    atomic_bool is_stopped, is_interrupted, is_claimed, has_finding;
    atomic_bool has_watched_races, has_long_sleep, has_long_timeout;
    atomic_ullong race_keys[MOST_SEEN_RACES];
    struct seen_race races[MOST_SEEN_RACES];
    struct verdict first_refusal, verdict;
    struct setting setting;
    size_t choice_bytes, knowledge_bytes;
    /* A set of hashes. Once it is half full the count stays, as a lower bound. */
    atomic_uint schedule_hashes[SCHEDULE_SLOTS];
    uint8_t finding[FINDING_BYTES];
} * shared;

void shared_counts_create(uint64_t most_trials, double most_seconds)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    problem_require_memory(shared == MAP_FAILED ? NULL : shared);
    shared->start_seconds = host_clock_seconds(CLOCK_MONOTONIC);
    shared->most_seconds = most_seconds;
    shared->most_trials = most_trials;
}

double shared_counts_seconds(void)
{
    return host_clock_seconds(CLOCK_MONOTONIC) - shared->start_seconds;
}

bool shared_counts_is_interrupted(void)
{
    if (waiting_is_interrupted())
        shared->is_interrupted = true;
    return shared->is_interrupted;
}

bool shared_counts_is_late(void)
{
    return shared_counts_is_interrupted() || shared_counts_seconds() >= shared->most_seconds;
}

void shared_counts_make_late(void)
{
    if (!shared_counts_is_late())
        shared->most_seconds = shared_counts_seconds();
}

double shared_counts_most_seconds(void)
{
    return shared->most_seconds;
}

bool shared_counts_is_over(void)
{
    return shared_counts_is_late() || shared->is_stopped;
}

bool shared_counts_reserve_trial(void)
{
    return !shared_counts_is_over() && shared->reserved++ < shared->most_trials;
}

static void count_schedule(uint64_t hash)
{
    unsigned mark = (unsigned)hash | 1;
    for (size_t at = hash >> 32; shared->schedules < SCHEDULE_SLOTS / 2; at++) {
        unsigned found = 0;
        if (atomic_compare_exchange_strong(&shared->schedule_hashes[at % SCHEDULE_SLOTS], &found, mark))
            shared->schedules++;
        if (!found || found == mark)
            return;
    }
}

void shared_counts_add(const struct trial *trial)
{
    if (trial->verdict.kind == VERDICT_CUT_SHORT) {
        shared->unfinished += trial->is_overlong && shared_counts_is_late();
        return;
    }
    shared->trials++;
    shared->varied |= plan_variations(&trial->plan) | stage_variations(trial->plan.setting);
    if (trial->learns)
        shared->has_watched_races = true;
    if (trial->has_long_sleep)
        shared->has_long_sleep = true;
    if (trial->has_long_timeout)
        shared->has_long_timeout = true;
    if (trial->verdict.kind == VERDICT_UNSUPPORTED && shared->unsupported++ == 0)
        shared->first_refusal = trial->verdict;
    count_schedule(plan_schedule_hash(&trial->plan));
    for (unsigned most = shared->threads;
         most < trial->threads && !atomic_compare_exchange_weak(&shared->threads, &most, trial->threads);)
        continue;
}

struct hunt_counts shared_counts_read(void)
{
    struct hunt_counts counts = {.trials = shared->trials,
                                 .schedules = shared->schedules,
                                 .unsupported = shared->unsupported,
                                 .unfinished = shared->unfinished,
                                 .varied = shared->varied,
                                 .has_watched_races = shared->has_watched_races,
                                 .has_long_sleep = shared->has_long_sleep,
                                 .has_long_timeout = shared->has_long_timeout,
                                 .threads = shared->threads};
    memcpy(counts.refusal, shared->first_refusal.message, sizeof counts.refusal);
    return counts;
}

void shared_counts_add_race(const struct seen_race *race)
{
    for (size_t i = 0; i < MOST_SEEN_RACES; i++) {
        unsigned long long found = 0;
        if (atomic_compare_exchange_strong(&shared->race_keys[i], &found, race->key | 1))
            shared->races[i] = *race;
        if (!found || found == (race->key | 1))
            return;
    }
}

const struct seen_race *shared_counts_races(size_t *count)
{
    for (*count = 0; *count < MOST_SEEN_RACES && shared->race_keys[*count];)
        ++*count;
    return shared->races;
}

void shared_counts_stop(void)
{
    shared->is_stopped = true;
}

void shared_counts_resume(void)
{
    shared->is_stopped = shared->is_claimed = shared->has_finding = false;
    shared->reserved = shared->trials;
}

void shared_counts_offer(const struct trial *trial)
{
    struct span choices = buffer_span(&trial->plan.choices), knowledge = points_knowledge();
    if (choices.length + knowledge.length > FINDING_BYTES || atomic_exchange(&shared->is_claimed, true))
        return;
    shared->verdict = trial->verdict;
    shared->setting = trial->plan.setting;
    if ((shared->choice_bytes = choices.length))
        memcpy(shared->finding, choices.data, choices.length);
    if ((shared->knowledge_bytes = knowledge.length))
        memcpy(shared->finding + choices.length, knowledge.data, knowledge.length);
    shared->has_finding = shared->is_stopped = true;
}

bool shared_counts_take(struct trial *trial)
{
    if (!shared->has_finding)
        return false;
    trial->verdict = shared->verdict;
    plan_copy(&trial->plan, &(struct plan){shared->setting, {shared->finding, shared->choice_bytes, 0}});
    points_replace_knowledge((struct span){shared->finding + shared->choice_bytes, shared->knowledge_bytes});
    return true;
}
