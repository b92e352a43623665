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

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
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

static void warn_cannot_drop(const char *reason)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_warned))
        say("warning: no checkpoint could be taken, so the recording keeps its oldest part for now: %s", reason);
}

/* A bare m could be minutes or megabytes. */
static struct retention_goal amount_to_keep(const char *text)
{
    static const struct {
        const char *name;
        double millis, bytes;
    } units[] = {{"s", 1e3, 0},      {"sec", 1e3, 0},    {"min", 60e3, 0},  {"h", 3600e3, 0},
                 {"d", 86400e3, 0},  {"k", 0, 0x1p10},   {"kb", 0, 0x1p10}, {"kib", 0, 0x1p10},
                 {"mb", 0, 0x1p20},  {"mib", 0, 0x1p20}, {"g", 0, 0x1p30},  {"gb", 0, 0x1p30},
                 {"gib", 0, 0x1p30}, {"t", 0, 0x1p40},   {"tb", 0, 0x1p40}, {"tib", 0, 0x1p40}};
    if (!text)
        return (struct retention_goal){0};
    char *unit;
    double amount = strtod(text, &unit);
    bool is_decimal = unit == text + strspn(text, "0123456789.");
    unit += *unit == ' ';
    for (size_t i = 0; is_decimal && i < sizeof units / sizeof *units; i++) {
        double total = amount * (units[i].millis + units[i].bytes);
        if (strcasecmp(unit, units[i].name) == 0 && total >= 1 && total < 0x1p62)
            return (struct retention_goal){(uint64_t)(amount * units[i].millis), (uint64_t)(amount * units[i].bytes)};
    }
    fail("--keep needs a time such as 90s, 10min or 2h, or a size such as 500MB or 2GB, not \"%s\"", text);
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
    struct retention_goal keep = amount_to_keep(invocation->flags[FLAG_keep]);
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
                                                .keep = keep,
                                                .cannot_drop = warn_cannot_drop,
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
             FLAG(group) | FLAG(push) | FLAG(max_size) | FLAG(keep) | FLAG(store),
    .run = record,
};
