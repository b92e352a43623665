/* reprise debug: a console, or a server for Java debuggers, that moves through a recorded run in both directions. */
#include "cli/command.h"
#include "cli/debug/host_jdk.h"
#include "cli/debug/jdwp_port.h"
#include "cli/debug/source_index.h"
#include "cli/debug/terminal.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "debugger/console/batch.h"
#include "debugger/console/console.h"
#include "debugger/core/recorded_classes.h"
#include "debugger/core/travel.h"
#include "debugger/dap/adapter.h"
#include "debugger/eval/scratch_machine.h"
#include "debugger/jdwp/server.h"
#include "replay/worlds/live/host_limits.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#define MOST_CHECKPOINT_BYTES (4ULL << 30)

enum { EXIT_CONNECTION_LOST = 124 };

static struct {
    struct world *classes;
    json_t *sources, *source_folders;
    uint64_t checkpoint_bytes;
    uint32_t thread; /* that the console looks at first, or 0 */
    int channel;     /* to the terminal, or to the Java debugger */
} debugging;

static volatile sig_atomic_t is_interrupt_pending;

static void note_interrupt(int number)
{
    (void)number;
    is_interrupt_pending = true;
}

static bool take_interrupt(void)
{
    bool was_pending = is_interrupt_pending;
    is_interrupt_pending = false;
    return was_pending;
}

static void begin(struct replaying *replaying, struct replayer *replayer, bool (*is_interrupted)(void))
{
    recorded_classes_begin(replaying->source);
    scratch_machine_begin(replayer, debugging.classes);
    travel_begin(&(struct travel_options){replayer, replaying->source, debugging.checkpoint_bytes, replaying_check,
                                          is_interrupted});
}

/* NULL for the program's start. */
static const struct instant *first_stop(const struct replaying *replaying)
{
    const Summary *summary = replaying->recording->summary;
    bool has_failed = summary->state != SUMMARY__STATE__complete || !summary->has_exit_status || summary->exit_status;
    return has_failed || replaying->invocation->flags[FLAG_at] ? &replaying->at : NULL;
}

static int run_console(struct replaying *replaying, struct replayer *replayer)
{
    begin(replaying, replayer, take_interrupt);
    console_run(replayer, replaying->source, debugging.channel, first_stop(replaying), debugging.thread);
    return 0;
}

static int run_adapter(struct replaying *replaying, struct replayer *replayer)
{
    begin(replaying, replayer, dap_has_request);
    dap_serve(debugging.sources, debugging.source_folders, first_stop(replaying));
    return 0;
}

static int run_batch(struct replaying *replaying, struct replayer *replayer)
{
    begin(replaying, replayer, NULL);
    console_serve_batch(replayer, replaying->source);
    return 0;
}

static int run_server(struct replaying *replaying, struct replayer *replayer)
{
    const struct instant *at = &replaying->at;
    begin(replaying, replayer, jdwp_has_command);
    if (replaying->invocation->flags[FLAG_at] && (at->kind != INSTANT_TICK || at->tick > travel_launch_tick()) &&
        !travel_to_instant(at))
        fail("the run has no such throw of %s", at->class_name);
    return jdwp_serve(replayer, debugging.channel) ? 0 : EXIT_CONNECTION_LOST;
}

static int start(const struct invocation *invocation, int (*body)(struct replaying *, struct replayer *), int channel)
{
    debugging.channel = channel;
    return replaying_start(&(struct replaying){
        .invocation = invocation,
        .body = body,
        .observers = occurrences_observer(),
        .may_skip_boot = true,
        .sandbox = {.readable = {channel}, .writable = {channel}, .readable_count = 1, .writable_count = 1}});
}

static int move_console(struct invocation invocation, struct group_place *place, int channel)
{
    char tick[24];
    snprintf(tick, sizeof tick, "%" PRIu64, place->tick);
    invocation.operands = (char *[]){place->recording.text, NULL};
    invocation.flags[FLAG_at] = tick;
    debugging.thread = place->thread;
    debugging.classes = host_jdk_world(operand_recording(&invocation, 0));
    return start(&invocation, run_console, channel);
}

static int open_console(const struct invocation *invocation)
{
    /* At a terminal, Ctrl-C stops a move and not the debugger. */
    if (isatty(STDIN_FILENO))
        sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART | SA_ONSTACK}, NULL);
    struct terminal terminal = terminal_start(invocation);
    tzset();
    debugging.classes = host_jdk_world(operand_recording(invocation, 0));
    int status = start(invocation, run_console, terminal.channel);
    for (struct group_place place; status == 0 && terminal_has_moved(&terminal, &place);)
        status = move_console(*invocation, &place, terminal.channel);
    terminal_stop(terminal);
    return status;
}

static int open_adapter(const struct invocation *invocation)
{
    debugging.sources = source_index(invocation->flags[FLAG_source] ?: ".");
    debugging.source_folders = source_index_folders(debugging.sources);
    debugging.classes = host_jdk_world(operand_recording(invocation, 0));
    return start(invocation, run_adapter, STDIN_FILENO);
}

static int open_batch(const struct invocation *invocation)
{
    tzset();
    debugging.classes = host_jdk_world(operand_recording(invocation, 0));
    return start(invocation, run_batch, STDIN_FILENO);
}

static int open_port(const struct invocation *invocation)
{
    /* Mistakes are to show now, and not when somebody has attached. */
    const struct recording *recording = operand_recording(invocation, 0);
    struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
    struct problem problem;
    if (invocation->flags[FLAG_at] &&
        !instant_resolve(invocation->flags[FLAG_at], recording, &chunks.source, &(struct instant){0}, &problem))
        fail("%s", problem.text);
    debugging.classes = host_jdk_world(recording);
    signal(SIGPIPE, SIG_IGN);
    for (int listener = jdwp_port_listen(flag_number(invocation, FLAG_jdwp, 0));;) {
        int connection = jdwp_port_accept(listener, operand_store_path(invocation));
        int status = start(invocation, run_server, connection);
        jdwp_port_hang_up(connection);
        if (status != EXIT_CONNECTION_LOST)
            return status;
        say("the connection is lost; waiting for another");
    }
}

static int debug(const struct invocation *given)
{
    struct invocation invocation = *given;
    invocation.flags[FLAG_at] = given->flags[FLAG_debug_at];
    uint64_t usual_bytes = MIN(host_limits_memory(true).total_bytes / 4, MOST_CHECKPOINT_BYTES);
    /* The web server keeps several batches at once. */
    debugging.checkpoint_bytes = flag_size(given, FLAG_checkpoints, usual_bytes / (given->flags[FLAG_batch] ? 4 : 1));
    const char *const *flags = given->flags;
    source_index_check(flags[FLAG_source]);
    if (!!flags[FLAG_dap] + !!flags[FLAG_jdwp] + !!flags[FLAG_batch] > 1)
        fail("--dap, --jdwp and --batch are three ways in; give one of them");
    return (flags[FLAG_dap]     ? open_adapter
            : flags[FLAG_jdwp]  ? open_port
            : flags[FLAG_batch] ? open_batch
                                : open_console)(&invocation);
}

const struct command debug_command = {
    .name = "debug",
    .operands = "REC",
    .summary = "Debug a recorded run, backwards too: in a console, or from jdb or an IDE",
    .example = "reprise debug last --source src/main/java",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(debug_at) | FLAG(jdwp) | FLAG(dap) | FLAG(batch) | FLAG(source) | FLAG(checkpoints) | FLAG(store),
    .run = debug,
};
