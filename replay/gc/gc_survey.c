/* Replays a recording to find the last reads, and then puts the process back to having no machine. */
#include "replay/gc/gc_survey.h"

#include "replay/snapshots/cache.h"
#include "replay/snapshots/snapshot.h"
#include "vm/gc/flags.h"
#include "vm/gc/script.h"
#include "vm/machine.h"

/* Where the recorded heap cannot be had, one that holds every referent must not run out. */
static const char *const roomy_heap[] = {"-XX:Collector=serial", LARGEST_HEAP_OPTION, "-XX:MaxMetaspaceSize=1t"};

static bool are_accepted(const struct recording *recording, const struct replay_options *options)
{
    heap_override_options(options->gc_options, options->gc_option_count);
    struct machine_launch launch = replayer_launch(recording);
    return machine_create(&launch);
}

static struct span survey_result(void)
{
    size_t count;
    const uint64_t *last_reads = heap_survey_result(&count);
    return (struct span){(const uint8_t *)last_reads, count * sizeof *last_reads};
}

/* A recording that is still being made has more events, and later reads, each time. */
void gc_survey_keep(const struct recording *recording)
{
    cache_store(CACHE_LAST_READS, recording->summary->events, survey_result());
}

bool gc_survey_is_kept(const struct recording *recording)
{
    uint64_t key = recording->summary->events;
    return cache_find_latest(CACHE_LAST_READS, &key) && key == recording->summary->events;
}

static void survey(const struct recording *recording, struct chunk_source *source, struct buffer *last_reads)
{
    struct replay_options options = {0};
    if (!replayer_checks_gc(recording, &options)) {
        options.gc_options = roomy_heap;
        options.gc_option_count = sizeof roomy_heap / sizeof *roomy_heap;
    }
    struct replayer *replayer = replayer_create(recording, source, &options);
    replayer_survey(replayer);
    if (replayer_run(replayer, REPLAY_TO_THE_END) == REPLAY_SAME) {
        struct span found = survey_result();
        buffer_append(last_reads, found.data, found.length);
        gc_survey_keep(recording);
    }
    replayer_free(replayer);
}

void gc_survey_find(const struct recording *recording, struct chunk_source *source,
                    const struct replay_options *options, struct buffer *last_reads)
{
    if (cache_load(CACHE_LAST_READS, recording->summary->events, last_reads))
        return;
    last_reads->length = 0;
    struct snapshot *no_machine = snapshot_take();
    if (are_accepted(recording, options)) {
        snapshot_discard_machine();
        snapshot_restore(no_machine);
        survey(recording, source, last_reads);
    }
    snapshot_discard_machine();
    snapshot_restore(no_machine);
    snapshot_free(no_machine);
}
