/* reprise record: a live run with the recorder between the machine and the host. */
#include "cli/cluster/streaming.h"
#include "cli/command.h"
#include "cli/crash.h"
#include "cli/java/launching.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "replay/log/recorder.h"
#include "replay/worlds/live/live.h"
#include "vm/launch/options.h"

#include <unistd.h>

/* Replaces %p with the process id, and %% with a percent sign. */
static void expand_name(const char *pattern, struct buffer *name)
{
    for (const char *next = pattern; *next; next++) {
        char id[16];
        if (next[0] == '%' && next[1] == 'p')
            buffer_append(name, id, snprintf(id, sizeof id, "%d", getpid()));
        else
            buffer_append(name, next, 1);
        next += next[0] == '%' && (next[1] == 'p' || next[1] == '%');
    }
    buffer_append(name, "", 1);
}

static void warn_stopped(const char *reason)
{
    say("warning: the recording ends here, incomplete, and the program runs on: %s", reason);
}

/* Only for a person: to a script, standard error is the program's. */
static void announce(struct store *store, const struct recording_key *key)
{
    struct recording recording = {0};
    struct problem problem;
    if (isatty(STDERR_FILENO) && store_load(store, key, &recording, &problem))
        say("recorded as %s", recording.summary->name);
    recording_free(&recording);
}

static int record(const struct invocation *invocation)
{
    LOCAL_BUFFER(name);
    if (invocation->flags[FLAG_name])
        expand_name(invocation->flags[FLAG_name], &name);
    uint64_t max_bytes = flag_size(invocation, FLAG_max_size, UINT64_MAX);
    streaming_check(invocation);
    launching_guard_keys(invocation);
    struct live_run *run = launching_prepare(invocation);
    struct store *store = operand_store(invocation);
    struct stat recording_file;
    if (store_stat_data(store, &recording_file))
        live_set_recording_file(run->world, &recording_file);

    struct recorder_options recorder_options = {.name = (const char *)name.data,
                                                .may_vary_name = invocation->flags[FLAG_or_similar] != NULL,
                                                .program = options.what,
                                                .group = invocation->flags[FLAG_group],
                                                .command = invocation->operands,
                                                .command_length = invocation->operand_count,
                                                .launch = &run->launch,
                                                .max_bytes = max_bytes,
                                                .stopped = warn_stopped,
                                                .world = run->world,
                                                .scheduler = &run->scheduler.scheduler,
                                                .observers = &run->log_printer};
    struct problem problem;
    struct recorder *recorder = recorder_start(store, &recorder_options, &problem);
    if (!recorder)
        fail("%s", problem.text);
    pid_t sender = streaming_start(invocation, recorder_key(recorder));
    crash_wait_for_recording();
    enum machine_outcome outcome = launching_run(run, recorder);

    struct recording_key key;
    recorder_finish(recorder, outcome, &key);
    streaming_finish(invocation, sender, &key);
    announce(store, &key);
    return launching_exit_status(outcome);
}

const struct command record_command = {
    .name = "record",
    .operands = "JAVA_ARGS",
    .summary = "Run a Java program and record it",
    .example = "reprise record --name first -cp classes Main",
    .style = OPERANDS_JAVA_ARGS,
    .flags = FLAG(name) | FLAG(or_similar) | FLAG(seed) | FLAG(boot_seed) | FLAG(gc) | FLAG(heap) | FLAG(policy) |
             FLAG(group) | FLAG(push) | FLAG(max_size) | FLAG(store),
    .run = record,
};
