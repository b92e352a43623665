/* reprise web: the store as a page on loopback. */
#include "base/waiting.h"
#include "cli/command.h"
#include "cli/debug/source_index.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "cli/web/http.h"
#include "cli/web/page.h"
#include "cli/web/sources.h"
#include "replay/worlds/live/host_limits.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* A view asks a few questions at once, and each may need the recorded heap several times over. */
enum { LEAST_REPLAYS = 3, MOST_REPLAYS = 4 };

static json_t *named_dumps(const struct invocation *invocation)
{
    json_t *dumps = json_array();
    for (size_t i = 0; i < invocation->given_count; i++) {
        const char *name = invocation->given[i].value;
        if (invocation->given[i].flag != FLAG_dump_file)
            continue;
        close(input_file_open(name));
        char *path = realpath(name, NULL);
        if (!path || json_array_append_new(dumps, json_string(path)) < 0)
            fail("%s must be a file whose path is UTF-8", name);
        free(path);
    }
    return dumps;
}

static int web(const struct invocation *invocation)
{
    uint64_t port = flag_number(invocation, FLAG_port, 0);
    if (port > UINT16_MAX)
        fail("--port needs a number up to %d", UINT16_MAX);
    source_index_check(invocation->flags[FLAG_source]);
    struct problem problem;
    const char *path = operand_store_path(invocation);
    json_t *dumps = named_dumps(invocation), *sources = source_index(invocation->flags[FLAG_source] ?: ".");
    json_t *settings =
        json_pack("{so so so}", "dumps", dumps, "store", printable_json(path), "sources", sources_names(sources));
    /* Only the children keep it open, so that `compact` can run meanwhile. */
    struct store *store = store_open(path, &problem);
    if (!store)
        fail("%s", problem.text);
    store_close(store);

    LOCAL_BUFFER(page);
    page_write(settings, &page);
    long processors = host_limits_processors(true);
    struct jobs jobs = {&(struct question_context){path, dumps},
                        .replay_limit = MAX(LEAST_REPLAYS, MIN(processors, MOST_REPLAYS))};
    struct http http = {&jobs, sources, buffer_span(&page), path, .port = 0};
    if (!http_start(&http, (uint16_t)port, &problem))
        fail("%s", problem.text);
    setenv("REPRISE_PROGRESS", "1", true);
    waiting_catch_signals();
    signal(SIGPIPE, SIG_IGN);
    printf("http://127.0.0.1:%u/%s/\n", http.port, http.token);
    fflush(stdout);
    if (isatty(STDERR_FILENO))
        say("open this address in a browser; Ctrl-C stops the server");
    while (waiting_may_go_on(&problem))
        http_serve(&http);
    http_stop(&http);
    jobs_free(&jobs);
    json_decref(settings);
    json_decref(sources);
    return 0;
}

const struct command web_command = {
    .name = "web",
    .operands = "",
    .summary = "Show recordings, hunts and experiments in a browser",
    .example = "reprise web --port 8080 --hprof java_pid4711.hprof",
    .flags = FLAG(port) | FLAG(dump_file) | FLAG(source) | FLAG(store),
    .run = web,
};
