/* Trials end in any order, but are learnt from in the order of their numbers, and each only when the trial a fixed way
 * after it is taken. So the search is the same on any number of processes.
 *
 * A running trial holds its slot's lock. The locks are robust, so a process that is killed holds nobody up. */
#include "analysis/system/leads.h"

#include "analysis/hunt/random.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    /* So many trials can run at once: few at first, when each has much to teach. */
    LEAST_LAG = 16,
    MOST_LAG = 256,
    LAG_SHARE = 4,
    FRESH_ONE_IN = 3,
    MOST_SIGHTINGS = 2048,
    MOST_BEHAVIOURS = 4096,
    LEADS_KEPT = 8,
    FOLLOWINGS_A_SIGHTING = 8, /* following a lead so often makes it as dull as meeting it once more */
    RESOLUTION = 1 << 30,
};

struct slot {
    pthread_mutex_t lock;
    struct trial_order order;
    struct lead run; /* all its faults */
    size_t count;
    struct node_sighting sightings[MOST_SIGHTINGS];
};

struct behaviour {
    uint64_t key;
    uint64_t trials, followings, offers;
    uint32_t least_faults;
};

struct leads {
    pthread_mutex_t lock;
    uint64_t seed, taken, learnt;
    uint32_t most_faults;
    struct slot slots[MOST_LAG];
    size_t count;
    uint16_t numbers[2 * MOST_BEHAVIOURS]; /* a hash table of the behaviours' places, plus one */
    struct behaviour behaviours[MOST_BEHAVIOURS];
    struct lead kept[MOST_BEHAVIOURS][LEADS_KEPT];
};

static void create_lock(pthread_mutex_t *lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

static void acquire(pthread_mutex_t *lock)
{
    if (pthread_mutex_lock(lock) == EOWNERDEAD)
        pthread_mutex_consistent(lock);
}

struct leads *leads_create(uint64_t seed, uint32_t most_faults)
{
    struct leads *leads =
        mmap(NULL, sizeof *leads, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    leads = problem_require_memory(leads == MAP_FAILED ? NULL : leads);
    leads->seed = seed;
    leads->most_faults = most_faults;
    create_lock(&leads->lock);
    for (size_t i = 0; i < MOST_LAG; i++)
        create_lock(&leads->slots[i].lock);
    return leads;
}

void leads_free(struct leads *leads)
{
    munmap(leads, sizeof *leads);
}

/* NULL if it is new and there is no room. */
static struct behaviour *behaviour_of(struct leads *leads, uint64_t key)
{
    for (uint64_t at = key;; at++) {
        uint16_t *number = &leads->numbers[at % (2UL * MOST_BEHAVIOURS)];
        if (!*number && leads->count == MOST_BEHAVIOURS)
            return NULL;
        if (!*number) {
            leads->behaviours[leads->count] = (struct behaviour){key, .least_faults = LEAD_MOST_FAULTS};
            *number = (uint16_t)++leads->count;
        }
        if (leads->behaviours[*number - 1].key == key)
            return &leads->behaviours[*number - 1];
    }
}

static bool is_repeated(const struct trial_order *order, const struct node_sighting *sighting)
{
    const struct node_sighting *followed = &order->lead.sighting;
    return order->has_lead && (sighting->behaviour == followed->behaviour ||
                               (sighting->faults <= followed->faults && sighting->weight <= followed->weight));
}

/* Each behaviour keeps an even sample of the shortest ways to it, since the other faults are mostly beside the point.
 */
static void learn(struct leads *leads, const struct slot *slot)
{
    uint64_t random = slot->order.seed;
    if (slot->order.has_lead)
        behaviour_of(leads, slot->order.lead.sighting.behaviour)->followings++;
    for (const struct node_sighting *sighting = slot->sightings; sighting < slot->sightings + slot->count; sighting++) {
        struct behaviour *behaviour =
            is_repeated(&slot->order, sighting) ? NULL : behaviour_of(leads, sighting->behaviour);
        if (!behaviour)
            continue;
        behaviour->trials++;
        if (sighting->faults >
            MIN(MIN(leads->most_faults - 1, (uint32_t)LEAD_MOST_FAULTS), behaviour->least_faults + 1))
            continue;
        if (sighting->faults + 1 < behaviour->least_faults)
            behaviour->offers = 0;
        behaviour->least_faults = MIN(behaviour->least_faults, sighting->faults);
        uint64_t place = behaviour->offers < LEADS_KEPT ? behaviour->offers : random_below(&random, behaviour->offers);
        behaviour->offers++;
        if (place >= LEADS_KEPT)
            continue;
        struct lead *lead = &leads->kept[behaviour - leads->behaviours][place];
        *lead = slot->run;
        lead->sighting = *sighting;
    }
}

static uint64_t appeal_of(const struct behaviour *behaviour, bool by_rarity)
{
    uint64_t dullness = (by_rarity ? FOLLOWINGS_A_SIGHTING * behaviour->trials : 1) + behaviour->followings;
    return behaviour->offers ? RESOLUTION / (dullness * (1 + behaviour->least_faults)) : 0;
}

/* Half of the draws go by rarity. The rest give each behaviour its turn, be it common or not. */
static bool draw_lead(const struct leads *leads, uint64_t *random, struct lead *lead)
{
    bool by_rarity = random_below(random, 2);
    uint64_t total = 0;
    for (size_t i = 0; i < leads->count; i++)
        total += appeal_of(&leads->behaviours[i], by_rarity);
    if (!total)
        return false;
    size_t chosen = 0;
    for (uint64_t left = random_below(random, total); left >= appeal_of(&leads->behaviours[chosen], by_rarity);
         chosen++)
        left -= appeal_of(&leads->behaviours[chosen], by_rarity);
    uint64_t kept = MIN(leads->behaviours[chosen].offers, (uint64_t)LEADS_KEPT);
    const struct lead *one = &leads->kept[chosen][random_below(random, kept)];
    const struct lead *other = &leads->kept[chosen][random_below(random, kept)];
    *lead = *(one->sighting.faults <= other->sighting.faults ? one : other);
    return true;
}

struct trial_order leads_take(struct leads *leads)
{
    acquire(&leads->lock);
    uint64_t number = leads->taken++, lag = MIN(MAX(number / LAG_SHARE, (uint64_t)LEAST_LAG), (uint64_t)MOST_LAG);
    for (; leads->learnt + lag <= number; leads->learnt++) {
        struct slot *earlier = &leads->slots[leads->learnt % MOST_LAG];
        acquire(&earlier->lock);
        learn(leads, earlier);
        pthread_mutex_unlock(&earlier->lock);
    }
    struct slot *slot = &leads->slots[number % MOST_LAG];
    acquire(&slot->lock);
    struct trial_order order = {number, .seed = origin_mix(origin_mix(1, leads->seed), number)};
    uint64_t random = ~order.seed;
    order.has_lead = number % FRESH_ONE_IN && draw_lead(leads, &random, &order.lead);
    slot->order = order;
    slot->count = 0;
    pthread_mutex_unlock(&leads->lock);
    return order;
}

void leads_hand_in(struct leads *leads, const struct trial_order *order, const struct fault_plan *plan,
                   const struct sightings *sightings)
{
    struct slot *slot = &leads->slots[order->number % MOST_LAG];
    if (plan && sightings->list.length) {
        slot->run = (struct lead){.seed = plan->seed, .is_late = plan->is_late};
        if (plan->faults.length)
            memcpy(slot->run.faults, plan->faults.data, MIN(plan->faults.length, sizeof slot->run.faults));
        size_t count = MIN(BUFFER_COUNT(&sightings->list, struct node_sighting), (size_t)MOST_SIGHTINGS);
        memcpy(slot->sightings, sightings->list.data, count * sizeof *slot->sightings);
        slot->count = count;
    }
    pthread_mutex_unlock(&slot->lock);
}
