/* reprise list: the store's recordings, the oldest first. */
#include "base/buffer_items.h"
#include "cli/cluster/sweep_list.h"
#include "cli/command.h"
#include "cli/description.h"
#include "cli/hunt/suite_list.h"
#include "cli/java/jdk_search.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "store/footprint.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { WIDEST_COLUMN = 64, SIGNALLED = 128, COMMAND_WIDTH = 100 };

static const char *simple_name(const char *class)
{
    for (const char *at = class; *at; at++)
        class = (*at == '.' || *at == '$') && at[1] ? at + 1 : class;
    return class;
}

struct ending {
    char text[WIDEST_COLUMN + 1];
};

static struct ending ending_of(struct store *store, const struct recording *recording)
{
    const Summary *summary = recording->summary;
    struct ending state;
    int signal = summary->exit_status - SIGNALLED;
    if (summary->thrown && printable_as_it_is(summary->thrown))
        snprintf(state.text, sizeof state.text, "%s", simple_name(summary->thrown));
    else if (signal == SIGHUP || signal == SIGINT || signal == SIGKILL || signal == SIGTERM)
        snprintf(state.text, sizeof state.text, "exit %d (SIG%s)", summary->exit_status, sigabbrev_np(signal));
    else if (summary->has_exit_status)
        snprintf(state.text, sizeof state.text, "exit %d", summary->exit_status);
    else
        snprintf(state.text, sizeof state.text, "%s",
                 summary->state == SUMMARY__STATE__complete ? "failed" : description_state(store, recording));
    return state;
}

struct widths {
    int name, state;
};

static void print_row(struct store *store, const struct recording *recording, struct widths widths)
{
    const Summary *summary = recording->summary;
    char started[32], *command = description_command(recording);
    description_start(recording, "%F %T", started, sizeof started);
    struct jdk jdk = jdk_of_launch(recording->launch->arguments, recording->launch->n_arguments);
    struct ending state = ending_of(store, recording);
    printf("%s  ", recording_id_text(&recording->key).text);
    printable_print(stdout, summary->name);
    printf("%*s  %-19s  %-*s %14" PRIu64 " %9s  %3ld  ", widths.name - (int)strnlen(summary->name, (size_t)widths.name),
           "", started, widths.state, state.text, summary->ticks,
           output_size(footprint_bytes(store, &recording->key)).text, strtol(jdk.version, NULL, 10));
    /* The main class and its arguments say more than the class path before them. */
    size_t length = strlen(command), skipped = length > COMMAND_WIDTH ? length - COMMAND_WIDTH : 0;
    fputs(skipped ? "..." : "", stdout);
    printable_print(stdout, command + skipped);
    putchar('\n');
    free(command);
}

/* Frees them. */
static void print_table(struct store *store, const struct buffer *recordings)
{
    struct widths widths = {strlen("NAME"), strlen("STATE")};
    BUFFER_EACH (struct recording, recording, recordings) {
        struct ending state = ending_of(store, recording);
        widths.name = MAX(widths.name, (int)strnlen(recording->summary->name, WIDEST_COLUMN));
        widths.state = MAX(widths.state, (int)strlen(state.text));
    }
    if (recordings->length)
        printf("%-16s  %-*s  %-19s  %-*s %14s %9s  %s  %s\n", "ID", widths.name, "NAME", "STARTED", widths.state,
               "STATE", "TICKS", "SIZE", "JDK", "COMMAND");
    BUFFER_EACH (struct recording, recording, recordings) {
        print_row(store, recording, widths);
        recording_free(recording);
    }
}

static int list(const struct invocation *invocation)
{
    if (invocation->flags[FLAG_sweeps])
        return sweep_list_print(invocation);
    if (invocation->flags[FLAG_suites])
        return suite_list_print(invocation);
    struct store *store = operand_store(invocation);
    struct problem problem;
    LOCAL_BUFFER(listed);
    if (!store_list(store, &listed, &problem))
        fail("%s", problem.text);
    const struct recording_key *keys = (const struct recording_key *)listed.data;
    bool as_json = invocation->flags[FLAG_json];
    LOCAL_BUFFER(rows);
    struct output_array array = {0};
    for (size_t i = 0; i < listed.length / sizeof *keys; i++) {
        struct recording recording = {0};
        if (!store_load(store, &keys[i], &recording, &problem)) {
            if (store_has(store, &keys[i]))
                say("warning: %s", problem.text);
        } else if (as_json) {
            output_array_add(&array, description_json(store, &recording));
        } else {
            buffer_append(&rows, &recording, sizeof recording);
            continue;
        }
        recording_free(&recording);
    }
    if (as_json)
        output_array_end(&array);
    print_table(store, &rows);
    return 0;
}

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "List the recordings, and how each run ended",
    .example = "reprise list --json",
    .needs_no_machine = true,
    .flags = FLAG(sweeps) | FLAG(suites) | FLAG(json) | FLAG(store),
    .run = list,
};
