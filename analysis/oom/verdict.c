/* The rules. A leak is claimed only where no fact speaks against it. */
#include "analysis/oom/verdict.h"

#include <inttypes.h>

static const char CHECK_THE_LIMIT[] =
    "whether it stops at its limit: record a longer run, or compare that limit with the memory that there is";
static const char RUN_LONGER[] = "whether it levels off: record a longer run";
static const char RUN_LARGER[] = "whether it levels off: record a longer run, with more memory";
static const char IS_IT_NEEDED[] = "whether the program needs all that it reads again: if it does not, or if this "
                                   "keeps growing in a longer run, it is a leak";
static const char TRY_LONGER[] = "whether the call returns with more heap: raise --try-ticks";
static const char WOULD_IT_RETURN[] = "whether the call returns with more heap: run it in a larger one";
static const char LET_IT_RETURN[] = "whether it is released once the call has returned: ask about a later instant";
static const char IS_IT_WANTED[] = "whether anything is meant to read it later: if not, it is a leak that has stopped";
static const char WHAT_CAME_BEFORE[] = "what happened before the recording begins: keep more of the run";

const char *verdict_word(enum oom_verdict verdict)
{
#define VERDICT_WORD(name, word) word,
    static const char *const words[] = {VERDICTS(VERDICT_WORD)};
#undef VERDICT_WORD
    return words[verdict];
}

static struct judgement undecided(const char *would_decide)
{
    return (struct judgement){VERDICT_UNDECIDED, would_decide};
}

static struct judgement decided(enum oom_verdict verdict)
{
    return (struct judgement){verdict, NULL};
}

static bool has_limit(const struct facts *facts)
{
    return facts->eviction_check || facts->pool_limit || facts->capacity;
}

/* A queue lets go of its oldest entries, and reads them, however far behind it is. */
static bool is_queue(const struct facts *facts)
{
    return facts->kind == VERDICT_QUEUE_BACKLOG || facts->kind == VERDICT_FINALIZER_BACKLOG;
}

bool facts_show_dead_weight(const struct facts *facts)
{
    return facts->kind == VERDICT_LEAK && facts->may_be_forgotten && facts->growth <= GROWTH_STOPPED &&
           facts->reading == READING_NONE && facts->removal == REMOVAL_NONE && !has_limit(facts) &&
           !facts->call.is_building_result;
}

bool facts_show_warming_up(const struct facts *facts)
{
    return facts->growth >= GROWTH_BEGINNING && (has_limit(facts) || facts->reading == READING_OLDEST);
}

struct judgement verdict_on_growth(const struct facts *facts)
{
    if (facts->is_left_to_collector)
        return decided(facts->kind);
    if (facts->growth <= GROWTH_STOPPED)
        return facts->growth == GROWTH_STOPPED && facts_show_dead_weight(facts) ? undecided(IS_IT_WANTED)
                                                                                : decided(VERDICT_NONE);
    if (facts->may_replace_earlier)
        return undecided(WHAT_CAME_BEFORE);
    if (facts->call.is_building_result)
        return facts->growth == GROWTH_BEGINNING ? decided(VERDICT_NONE) : undecided(LET_IT_RETURN);
    if (has_limit(facts))
        return undecided(CHECK_THE_LIMIT);
    if (facts->awaits_clearing || (facts->reading == READING_OLDEST && !is_queue(facts)))
        return undecided(RUN_LONGER);
    if (facts->pins_many_loaders)
        return decided(facts->kind);
    if (facts->growth != GROWTH_STEADY || (facts->removal == REMOVAL_OLDEST && !is_queue(facts)))
        return undecided(RUN_LONGER);
    return facts->reading == READING_SOME && !is_queue(facts) ? undecided(IS_IT_NEEDED) : decided(facts->kind);
}

static bool ended_as(const struct more_heap *trial, enum more_heap_outcome outcome)
{
    return trial && trial->outcome == outcome;
}

struct judgement verdict_on_failure(const struct facts *facts, const struct more_heap *trial)
{
    bool is_most = facts->share >= 0.5;
    if (facts->is_backlog)
        return decided(facts->kind);
    if (is_most && facts->call.is_outlier)
        return decided(VERDICT_OVERSIZED_REQUEST);
    if (ended_as(trial, TRIAL_RELEASED) || ended_as(trial, TRIAL_STEADY))
        return decided(VERDICT_HEAP_TOO_SMALL);
    if (is_most && facts->call.is_building_result && !trial)
        return undecided(WOULD_IT_RETURN);
    /* A job that works on its data when the trial ends may yet fit. */
    if (is_most && facts->call.is_building_result)
        return facts->reading == READING_SOME && ended_as(trial, TRIAL_TICK_BOUND) ? undecided(TRY_LONGER)
                                                                                   : decided(VERDICT_OVERSIZED_REQUEST);
    /* An eviction that runs and still lets a far larger heap fill up is no limit. */
    bool fills_any_heap = ended_as(trial, TRIAL_HEAP_BOUND);
    if (has_limit(facts) && !(fills_any_heap && facts->removal >= REMOVAL_SOME))
        return undecided(CHECK_THE_LIMIT);
    /* It may be a table that was loaded at the start, and read all day. */
    if (facts_show_dead_weight(facts) && facts_predate_recording(facts))
        return undecided(WHAT_CAME_BEFORE);
    if (fills_any_heap || facts->kind != VERDICT_LEAK || facts_show_dead_weight(facts))
        return decided(facts->kind);
    if (facts->reading == READING_SOME && (ended_as(trial, TRIAL_FINISHED) || facts->growth == GROWTH_SLOWING))
        return undecided(IS_IT_NEEDED);
    bool came_last = facts->growth == GROWTH_BEGINNING && !is_most;
    if (facts->growth <= GROWTH_STOPPED || came_last || facts->removal == REMOVAL_OLDEST)
        return undecided(RUN_LARGER);
    return decided(VERDICT_LEAK);
}

static void add(json_t *list, const char *fact, json_t *text)
{
    json_array_append_new(list, json_pack("{ss so}", "fact", fact, "text", text));
}

static void describe_call(json_t *list, const struct making_call *call)
{
    if (call->is_outlier)
        add(list, "one-call",
            names_json("one call of %s made it, during which %" PRIu64 " kB were allocated; %" PRIu64
                       " earlier calls returned after at most %" PRIu64 " kB on average",
                       call->method, call->bytes / 1000, call->earlier_calls, call->earlier_bytes / 1000 + 1));
    else
        add(list, "one-call", names_json("it lives for one call of %s, which is to return a result", call->method));
}

static void describe_reading(json_t *list, const struct facts *facts)
{
    char *when = facts->probed_share < 1
                     ? names_format(", in the %.0f%% of the run that was watched", 100 * facts->probed_share)
                     : NULL;
    if (facts->reading == READING_SOME)
        add(list, "read-again",
            names_json("%.0f%% of its older entries were used again%s", 100 * facts->read_share, when ?: ""));
    else if (facts->reading == READING_OLDEST)
        add(list, "oldest-read", json_string("only its oldest entries are looked at again, as by a check for expiry"));
    else
        add(list, "not-read",
            names_json("%s of its older entries were used again%s", facts->read_share > 0 ? "hardly any" : "none",
                       when ?: ""));
    free(when);
}

json_t *facts_describe(const struct facts *facts)
{
    static const char *const growths[][2] = {
        [GROWTH_LEVEL] = {"level", "it shows no lasting growth"},
        [GROWTH_STOPPED] = {"stopped", "it grew earlier in the run, and has stopped"},
        [GROWTH_BEGINNING] = {"recent", "it is larger than ever, but has not grown steadily"},
        [GROWTH_SLOWING] = {"slowing", "it grows ever more slowly"},
        [GROWTH_STEADY] = {"steady", "it grows steadily"},
    };
    static const char *const removals[][2] = {
        [REMOVAL_NONE] = {"nothing-removed", "nothing was seen to leave it"},
        [REMOVAL_SOME] = {"some-removed", "some entries leave it, while others stay"},
        [REMOVAL_OLDEST] = {"oldest-removed", "entries have left it, perhaps because they expire"},
    };
    json_t *list = json_array();
    add(list, growths[facts->growth][0], json_string(growths[facts->growth][1]));
    if (facts_predate_recording(facts))
        add(list, "predates",
            names_json("%d%% of its objects are older than the recording, and their past is unknown",
                       (int)(100 * facts->earlier_share)));
    if (facts->may_replace_earlier)
        add(list, "replaces-earlier",
            json_string("it may only replace what was taken before the recording begins, and has been given back"));
    if (facts->call.method)
        describe_call(list, &facts->call);
    if (facts->is_left_to_collector)
        add(list, "left-to-collector",
            json_string("the program does not free it: that waits for a collection, which an idle heap puts off"));
    if (facts->awaits_clearing)
        add(list, "awaits-clearing",
            json_string("its entries hang on weak or soft references, which a collection can still clear"));
    if (facts->reading != READING_UNKNOWN)
        describe_reading(list, facts);
    if (facts->removal != REMOVAL_UNKNOWN)
        add(list, removals[facts->removal][0], json_string(removals[facts->removal][1]));
    if (facts->eviction_check)
        add(list, "eviction-path", names_json("it is checked against a limit at %s", facts->eviction_check));
    else if (facts->capacity)
        add(list, "capacity", names_json("it has room for %" PRId64 " entries", facts->capacity));
    else if (facts->pool_limit)
        add(list, "bounded-pool", names_json("its threads belong to pools of at most %" PRId64, facts->pool_limit));
    else if (facts->kind == VERDICT_LEAK && facts->growth != GROWTH_LEVEL && !facts->call.method)
        add(list, "no-eviction-path", json_string("no check of its size against a limit was seen"));
    return list;
}
