/* reprise activity: what each thread, the heap and the collector did in a stretch of a run. */
#include "analysis/activity/window.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "replay/snapshots/cache.h"
#include "replay/snapshots/seeking.h"

#include <xxhash.h>

enum { HEAP_SAMPLES = 600, DEFAULT_LANES = 48 };

static void replay_all(const struct activity *activity, struct replayer *replayer)
{
    enum replay_outcome outcome = REPLAY_PAUSED;
    uint64_t first = activity->facts.first_tick;
    if (first && (outcome = replaying_check(replayer, seeking_run(replayer, first))) == REPLAY_PAUSED) {
        activity_note_threads();
        activity_sample();
    }
    for (uint64_t i = 1; outcome == REPLAY_PAUSED; i++) {
        uint64_t tick =
            i < HEAP_SAMPLES ? first + (activity->facts.ticks - first) / HEAP_SAMPLES * i : REPLAY_TO_THE_END;
        outcome = replaying_check(replayer, seeking_run(replayer, tick));
        if (replayer_has_run(replayer))
            activity_sample();
    }
}

/* The whole trace is kept, so that another stretch needs no replay. */
static void gather(struct replaying *replaying, struct replayer *replayer)
{
    struct activity *activity = replaying->context;
    bool replays = !replaying->invocation->flags[FLAG_log_only];
    uint64_t key =
        XXH3_64bits_withSeed("activity", sizeof "activity", replaying->recording->summary->events * 2 + replays);
    LOCAL_BUFFER(packed);
    if (cache_load(CACHE_RESULT, key, &packed) && activity_unpack(activity, buffer_span(&packed)))
        return;
    activity_free(activity);
    struct problem problem;
    if (!activity_read_log(activity, replaying->source, replays, &problem))
        fail("recording \"%s\" is damaged: %s", replaying->recording->summary->name, problem.text);
    if (replays)
        replay_all(activity, replayer);
    packed.length = 0;
    activity_pack(activity, &packed);
    cache_store(CACHE_RESULT, key, buffer_span(&packed));
}

static json_int_t number_of(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static void print_shares(const json_t *window)
{
    static const char *const states[] = {"running", "runnable", "blocked", "waiting", "sleeping", "io"};
    json_int_t from = number_of(window, "from"), to = number_of(window, "to");
    printf("ticks %lld to %lld: %lld threads, %lld collections\n\n", from, to, number_of(window, "thread_count"),
           number_of(window, "collection_count"));
    puts("THREAD  RUNNING RUNNABLE  BLOCKED  WAITING SLEEPING       IO  NAME");
    const json_t *threads = json_object_get(window, "threads");
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        const char *name = json_string_value(json_object_get(thread, "name"));
        printf("%6lld", number_of(thread, "id"));
        for (size_t state = 0; state < sizeof states / sizeof *states; state++)
            printf(" %7.1f%%",
                   100.0 * (double)number_of(json_object_get(thread, "ticks"), states[state]) / (double)(to - from));
        fputs("  ", stdout);
        printable_print(stdout, name ? name : "");
        putchar('\n');
    }
}

static int show_window(struct replaying *replaying, struct replayer *replayer)
{
    const struct invocation *invocation = replaying->invocation;
    uint64_t from = flag_number(invocation, FLAG_from, 0), to = flag_number(invocation, FLAG_to, UINT64_MAX);
    gather(replaying, replayer);
    json_t *window = activity_window(replaying->context, from, to, flag_number(invocation, FLAG_top, DEFAULT_LANES));
    if (invocation->flags[FLAG_json]) {
        /* On one line, since most of it is rows of numbers. */
        json_dumpf(window, stdout, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(3));
        putchar('\n');
    } else {
        print_shares(window);
    }
    json_decref(window);
    return 0;
}

static int activity(const struct invocation *invocation)
{
    static struct activity trace;
    return replaying_start(&(struct replaying){
        .invocation = invocation, .body = show_window, .context = &trace, .observers = activity_observer(&trace)});
}

const struct command activity_command = {
    .name = "activity",
    .operands = "REC",
    .summary = "Show what each thread did in a stretch of a run",
    .example = "reprise activity last --from 2000000",
    .flags = FLAG(from) | FLAG(to) | FLAG(top) | FLAG(log_only) | FLAG(json) | FLAG(store),
    .run = activity,
};
