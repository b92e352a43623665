/* From a command line to a confined replayer. */
#include "cli/replaying.h"

#include "cli/command.h"
#include "cli/java/launching.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "replay/gc/gc_survey.h"
#include "replay/snapshots/boot_cache.h"
#include "replay/snapshots/seeking.h"
#include "store/window.h"
#include "vm/gc/services.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define CACHE_BYTES (4ULL << 30)
#define CHECKPOINT_SECONDS 3.0

static struct observer *seeking;
static struct kept_boot kept_boot;

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

uint64_t replaying_question_key(const struct replaying *replaying)
{
    const struct invocation *invocation = replaying->invocation;
    const Summary *summary = replaying->recording->summary;
    /* The zone decides which tick a time of day is. */
    uint64_t key = hash_text(invocation->command->name, summary->events * 31 + replaying->at.tick);
    for (size_t i = 0; i < invocation->given_count; i++)
        key = hash_text(invocation->given[i].value, key + invocation->given[i].flag);
    for (size_t i = 1; i < invocation->operand_count; i++)
        key = hash_text(invocation->operands[i], key);
    return key;
}

static int answer_once(struct replaying *replaying, struct replayer *replayer)
{
    uint64_t key = replaying_question_key(replaying);
    LOCAL_BUFFER(answer);
    int status = 0;
    if (!cache_load(CACHE_RESULT, key, &answer)) {
        FILE *real = stdout;
        buffer_free(&answer);
        stdout = problem_require_memory(open_memstream((char **)&answer.data, &answer.length));
        status = replaying->body(replaying, replayer);
        fclose(stdout);
        stdout = real;
        if (status == 0)
            cache_store(CACHE_RESULT, key, buffer_span(&answer));
    }
    if (answer.length)
        fwrite(answer.data, 1, answer.length, stdout);
    return status;
}

double replaying_checkpoint_seconds(void)
{
    const char *interval = getenv("REPRISE_CHECKPOINT_SECONDS");
    char *end = "";
    double seconds = interval && *interval ? strtod(interval, &end) : CHECKPOINT_SECONDS;
    if (*end || !(seconds >= 0))
        fail("REPRISE_CHECKPOINT_SECONDS needs a number of seconds, not \"%s\"", interval);
    return seconds;
}

static bool open_cache(const struct replaying *replaying, struct cache *cache)
{
    const struct invocation *invocation = replaying->invocation;
    const char *size = getenv("REPRISE_CACHE_SIZE");
    uint64_t limit = CACHE_BYTES;
    if (size && *size && !flags_parse_size(size, &limit))
        fail("REPRISE_CACHE_SIZE needs a size such as 500m or 0, not \"%s\"", size);
    seeking = seeking_observer(replaying_checkpoint_seconds(), isatty(STDERR_FILENO) || getenv("REPRISE_PROGRESS"));
    seeking->next = replaying->observers;
    if (!limit || !cache_create(cache, operand_cache_path(invocation), operand_store(invocation),
                                &replaying->recording->key, limit))
        return false;
    cache->has_other_heap = launching_changes_heap(invocation);
    const Summary *summary = replaying->recording->summary;
    if (window_start(summary))
        cache->variant = XXH3_64bits_withSeed(&summary->events, sizeof summary->events, window_first_tick(summary));
    return true;
}

static int run_body(struct chunk_source *source, void *context)
{
    struct replaying *replaying = context;
    struct buffer gc_options = launching_gc_options(replaying->invocation);
    struct replay_options options = {.gc_options = (const char *const *)gc_options.data,
                                     .gc_option_count = gc_options.length / sizeof(char *),
                                     .prints = replaying->prints,
                                     .observers = seeking,
                                     .boot = kept_boot.file.data ? &kept_boot : NULL};
    LOCAL_BUFFER(last_reads);
    /* A cut recording has a margin instead, unless its heap is the question. */
    if (!replaying->holds_referents &&
        (window_start(replaying->recording->summary) ? launching_changes_heap(replaying->invocation)
                                                     : !replayer_checks_gc(replaying->recording, &options)))
        gc_survey_find(replaying->recording, source, &options, &last_reads);
    options.last_reads = buffer_span(&last_reads);
    struct replayer *replayer = replayer_create(replaying->recording, source, &options);
    replaying->source = source;
    int status = (replaying->remembers ? answer_once : replaying->body)(replaying, replayer);
    replayer_free(replayer);
    buffer_free(&gc_options);
    return output_finish(status);
}

/* Only the commands that compare collectors have a use for the threads. */
static uint32_t gc_threads_wanted(const struct replaying *replaying)
{
    if (replaying->invocation->command->style != OPERANDS_WITH_GC_FLAGS)
        return 1;
    struct machine_launch launch = replayer_launch(replaying->recording);
    struct buffer options = launching_gc_options(replaying->invocation);
    uint32_t count = heap_workers_wanted(&launch, (const char *const *)options.data, options.length / sizeof(char *));
    buffer_free(&options);
    return count;
}

static void find_boot(const struct replaying *replaying)
{
    struct machine_launch launch = replayer_launch(replaying->recording);
    const char *directory = operand_boot_cache_path();
    if (replaying->may_skip_boot && directory && !launching_changes_heap(replaying->invocation))
        boot_cache_find(directory, boot_cache_key(&launch), &kept_boot);
}

static void begin_late(struct replaying *replaying)
{
    static Summary summary;
    static struct recording rest;
    uint64_t tick = replaying->needed_from;
    if (tick == REPLAYING_FROM_AT)
        tick = replaying->at.kind == INSTANT_THROW ? 0 : replaying->at.tick;
    rest = *replaying->recording;
    summary = window_from(rest.summary, tick);
    rest.summary = &summary;
    replaying->recording = &rest;
}

int replaying_start(struct replaying *replaying)
{
    const struct invocation *invocation = replaying->invocation;
    struct store *store = operand_store(invocation);
    replaying->recording = operand_recording(invocation, 0);
    if (!replaying->prints && !replaying->is_auxiliary)
        operand_note_beginning(replaying->recording);
    launching_load_policy(invocation);
    replaying->sandbox.gc_threads = gc_threads_wanted(replaying);
    find_boot(replaying);
    replaying->sandbox.body = run_body;
    replaying->sandbox.context = replaying;

    struct stored_chunks chunks = store_chunks(store, replaying->recording);
    const char *when = invocation->flags[FLAG_at] ? invocation->flags[FLAG_at] : "end";
    struct problem problem;
    if (!instant_resolve(when, replaying->recording, &chunks.source, &replaying->at, &problem))
        fail("%s", problem.text);
    begin_late(replaying);
    int status;
    struct cache cache;
    bool has_cache = open_cache(replaying, &cache);
    replaying->sandbox.cache = has_cache ? &cache : NULL;
    bool has_run = sandbox_run(store, replaying->recording, &replaying->sandbox, &status, &problem);
    replaying->sandbox.cache = NULL;
    kept_boot_free(&kept_boot);
    if (has_cache)
        cache_close(&cache);
    if (has_run)
        return status;
    say("%s", problem.text);
    return EXIT_REPRISE_FAILED;
}

enum replay_outcome replaying_run(struct replayer *replayer, uint64_t tick)
{
    return replaying_check(replayer, replayer_run(replayer, tick));
}

enum replay_outcome replaying_reach(struct replayer *replayer, const struct instant *instant)
{
    enum replay_outcome outcome = replaying_check(replayer, seeking_reach(replayer, instant));
    uint64_t count;
    if (instant->kind == INSTANT_THROW && !seeking_found(&count))
        fail("that throw is outside the run, which throws %s %" PRIu64 " times in its ticks %" PRIu64 " to %" PRIu64,
             instant->class_name, count, window_first_tick(replayer_recording(replayer)->summary),
             replayer_recording(replayer)->summary->ticks);
    return outcome;
}

enum replay_outcome replaying_check(const struct replayer *replayer, enum replay_outcome outcome)
{
    if (outcome == REPLAY_OUT_OF_MEMORY)
        fail("this heap is too small for the recorded execution: it ran out at tick %" PRIu64 " of %" PRIu64,
             machine_tick(), replayer_recording(replayer)->summary->ticks);
    if (outcome != REPLAY_SAME && outcome != REPLAY_PAUSED)
        fail("%s", replayer_message(replayer));
    return outcome;
}
