/* Greybox fuzzing of schedules, after Wolff and others (2024), with holds for mutations.
 *
 * A trial is new if it comes to a new site, or to a new pair: of a point and the last write to its location, or of a
 * wake and the place where the waker last woke. An *opening* is a moment after a trial's last hold at which another
 * would change something, be it only that a sleep may end meanwhile. Those in the user's own code and at fields that
 * raced are tried most. */
#include "analysis/hunt/feedback.h"

#include "analysis/hunt/random.h"
#include "analysis/hunt/sleeps.h"
#include "analysis/hunt/turns.h"
#include "vm/inspect/progress.h"

#include <sys/param.h>

enum {
    MOST_HOLDS = 4,
    MOST_KEPT = 256,
    MOST_OPENINGS = 2048,
    EARLY_OCCURRENCES = 3, /* of a site, that are all openings */
    OPENINGS_COMPARED = 12,
    LOCATIONS = 1024,
    OWN_WEIGHT = 8,
    RACY_WEIGHT = 4,
    CROWD_ODDS = 6,
};

struct planned_hold {
    uint64_t key, site;
    bool is_for_all; /* each thread that comes to the site for the first time */
};

struct kept_trial {
    struct planned_hold holds[MOST_HOLDS];
    size_t hold_count;
    struct buffer openings;
    uint64_t children;
};

struct woken {
    struct choice_point moment;
    bool is_opening;
};

static struct {
    struct decider decider;
    struct feedback *feedback;
    struct kept_trial trial;
    uint64_t random, number, opening_count;
    bool is_new, is_past_holds, stalls;
    struct buffer woken; /* by thread */
    struct last_write {
        uint64_t trial, site;
        uint32_t location, thread;
    } writes[LOCATIONS];
} guide;

static uint64_t below(uint64_t bound)
{
    return random_below(&guide.random, bound);
}

static void note_feature(uint64_t feature)
{
    uint64_t *is_seen = key_map_at(&guide.feedback->seen, feature);
    guide.is_new |= !*is_seen;
    *is_seen = true;
}

static struct woken *woken_of(uint32_t thread)
{
    while (BUFFER_COUNT(&guide.woken, struct woken) <= thread)
        BUFFER_PUSH(&guide.woken, struct woken, {.is_opening = false});
    return &BUFFER_ITEMS(&guide.woken, struct woken)[thread];
}

static void add_opening(const struct choice_point *moment)
{
    if (!guide.is_past_holds ||
        (moment->occurrence > EARLY_OCCURRENCES && below(moment->occurrence) >= EARLY_OCCURRENCES))
        return;
    uint64_t place = guide.opening_count++ < MOST_OPENINGS ? UINT64_MAX : below(guide.opening_count);
    if (place == UINT64_MAX)
        BUFFER_PUSH(&guide.trial.openings, struct choice_point, *moment);
    else if (place < MOST_OPENINGS)
        BUFFER_ITEMS(&guide.trial.openings, struct choice_point)[place] = *moment;
}

static bool is_planned(const struct choice_point *moment)
{
    for (size_t i = 0; i < guide.trial.hold_count; i++) {
        const struct planned_hold *hold = &guide.trial.holds[i];
        if (hold->site == moment->site &&
            (hold->is_for_all ? moment->occurrence == 1 : hold->key == choice_point_key(moment))) {
            guide.is_past_holds |= i + 1 == guide.trial.hold_count;
            return true;
        }
    }
    return false;
}

static void note_access(const struct choice_point *moment)
{
    struct last_write *write = &guide.writes[moment->location % LOCATIONS];
    bool is_written = write->trial == guide.number && write->location == moment->location;
    note_feature(origin_mix(moment->site, is_written ? write->site + (write->thread == moment->thread) : 0));
    if (moment->writes)
        *write = (struct last_write){guide.number, moment->site, moment->location, moment->thread};
}

static bool are_all_held(void)
{
    for (uint32_t i = 0; i < scheduling_runnable_count(); i++)
        if (!turns_is_held(scheduling_runnable_ids()[i]))
            return false;
    return true;
}

static void vary(struct decider *decider, const struct choice_point *moment)
{
    (void)decider;
    bool may_stall = trial_rules.variations & VARIATION(TIMEOUTS) && sleeps_have_occurred();
    bool is_alone = scheduling_runnable_count() == 1;
    if (moment->kind < AT_MOUNT && is_planned(moment))
        guide.stalls |= trial_vary(CHOICE_HOLD, 1) && is_alone;
    else if (moment->kind == AT_POINT && is_alone && may_stall && sleeps_choose(0))
        add_opening(moment);
    uint32_t sleeper = may_stall && guide.stalls && are_all_held() ? sleeps_choose(below(UINT64_MAX)) : 0;
    if (sleeper)
        trial_vary(CHOICE_STALL, sleeper);
}

/* It is asked only while several threads can run, which is when a hold matters. */
static uint32_t pick(struct decider *decider, const struct choice_point *moment, const uint32_t *threads,
                     uint32_t count, uint32_t usual)
{
    (void)decider;
    (void)threads;
    (void)count;
    if (moment->kind < AT_MOUNT && usual == moment->thread)
        add_opening(moment);
    else if (moment->kind != AT_NOTIFY && woken_of(usual)->is_opening)
        add_opening(&woken_of(usual)->moment);
    return usual;
}

/* A thread that is held at a point makes its access only when it goes on. */
static void picked(struct decider *decider, const struct choice_point *moment, uint32_t thread)
{
    (void)decider;
    struct woken *next = woken_of(thread);
    next->is_opening = false;
    if (moment->kind == AT_POINT && moment->thread == thread) {
        note_access(moment);
        return;
    }
    if (next->moment.kind == AT_POINT)
        note_access(&next->moment);
    next->moment.kind = AT_WAKE;
    if (moment->kind == AT_POINT)
        woken_of(moment->thread)->moment = *moment;
}

static uint32_t answer(struct decider *decider, const struct choice_point *moment, enum choice_kind kind,
                       uint32_t bound)
{
    (void)decider;
    (void)bound;
    if (kind != CHOICE_HOLD)
        return 0;
    note_feature(origin_mix(moment->site, woken_of(current_thread->id)->moment.site + AT_WAKE));
    bool holds = is_planned(moment);
    *woken_of(moment->thread) = (struct woken){*moment, !holds && guide.is_past_holds};
    return holds;
}

/* The plain trial comes first, and has half the turns until most of its openings have been tried. */
static struct kept_trial *draw_parent(const struct buffer *corpus)
{
    struct kept_trial *all = BUFFER_ITEMS(corpus, struct kept_trial);
    size_t count = BUFFER_COUNT(corpus, struct kept_trial);
    if (all->children < 2 * BUFFER_COUNT(&all->openings, struct choice_point) && below(2))
        return all;
    struct kept_trial *one = &all[below(count)], *other = &all[below(count)];
    return (one->children + 1) << one->hold_count <= (other->children + 1) << other->hold_count ? one : other;
}

static uint64_t ancestry_key(const struct kept_trial *parent, const struct choice_point *opening)
{
    return origin_mix(choice_point_key(opening),
                      (uint64_t)(parent - BUFFER_ITEMS(&guide.feedback->corpus, struct kept_trial)));
}

static const struct choice_point *draw_opening(const struct kept_trial *parent)
{
    struct key_map *tries = &guide.feedback->tries;
    const struct choice_point *best = NULL;
    double least = 0;
    for (size_t i = 0; i < OPENINGS_COMPARED; i++) {
        const struct choice_point *opening = &BUFFER_ITEMS(
            &parent->openings, const struct choice_point)[below(BUFFER_COUNT(&parent->openings, struct choice_point))];
        double weight = (opening->is_own ? OWN_WEIGHT : 1) * (opening->is_racy ? RACY_WEIGHT : 1);
        /* A repeat is the same trial again, unless it is for a crowd. */
        double wear = (double)key_map_get(tries, ancestry_key(parent, opening)) * UINT32_MAX +
                      (double)(key_map_get(tries, opening->site) + 1) / weight;
        if (!best || wear < least) {
            best = opening;
            least = wear;
        }
    }
    ++*key_map_at(tries, best->site);
    return best;
}

struct decider *feedback_draw(uint64_t seed, struct feedback *feedback)
{
    struct buffer openings = guide.trial.openings;
    guide.feedback = feedback;
    guide.random = seed;
    guide.number++;
    guide.trial = (struct kept_trial){.hold_count = 0};
    struct kept_trial *parent = feedback->corpus.length ? draw_parent(&feedback->corpus) : NULL;
    if (parent) {
        const struct choice_point *opening = draw_opening(parent);
        bool is_repeat = (*key_map_at(&feedback->tries, ancestry_key(parent, opening)))++;
        parent->children++;
        guide.trial = *parent;
        guide.trial.holds[guide.trial.hold_count++] =
            (struct planned_hold){choice_point_key(opening), opening->site, is_repeat || !below(CROWD_ODDS)};
    }
    guide.trial.openings = openings;
    guide.trial.openings.length = guide.trial.children = guide.opening_count = guide.woken.length = 0;
    guide.is_past_holds = guide.is_new = !parent;
    guide.stalls = below(2);
    guide.decider = (struct decider){vary, pick, picked, answer, true};
    return &guide.decider;
}

void feedback_finish(void)
{
    struct buffer *corpus = &guide.feedback->corpus;
    size_t count = BUFFER_COUNT(corpus, struct kept_trial);
    /* One that is not new is kept now and then, lest the search run dry. */
    bool is_wanted = guide.is_new || !below(count * count);
    if (!is_wanted || !guide.trial.openings.length || guide.trial.hold_count == MOST_HOLDS)
        return;
    if (count < MOST_KEPT) {
        BUFFER_PUSH(corpus, struct kept_trial, guide.trial);
    } else {
        struct kept_trial *old = &BUFFER_ITEMS(corpus, struct kept_trial)[1 + below(count - 1)];
        buffer_free(&old->openings);
        *old = guide.trial;
    }
    guide.trial.openings = (struct buffer){0};
}

void feedback_free(struct feedback *feedback)
{
    BUFFER_EACH (struct kept_trial, kept, &feedback->corpus)
        buffer_free(&kept->openings);
    buffer_free(&feedback->corpus);
    key_map_free(&feedback->seen);
    key_map_free(&feedback->tries);
}
