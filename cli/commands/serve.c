/* reprise serve: the store, for push, pull and the tasks of sweeps. */
#include "base/waiting.h"
#include "cli/cluster/connecting.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "cluster/network/server.h"

#include <signal.h>

static void tell_refusal(const char *message)
{
    say("%s", message);
}

static int serve(const struct invocation *invocation)
{
    const char *listen = invocation->flags[FLAG_listen];
    struct server_options options = {connecting_endpoint(listen ? listen : "tcp://127.0.0.1:7477"),
                                     invocation->flags[FLAG_allow], .store_directory = operand_store_path(invocation),
                                     .refused = tell_refusal};
    struct store *store = operand_store(invocation);
    struct problem problem;
    bool is_listed;
    if (options.allow_list && (!keys_is_listed(options.allow_list, &options.keys.public, &is_listed, &problem) ||
                               !keys_ensure_own(operand_store_path(invocation), &options.keys, &problem)))
        fail("%s", problem.text);
    struct server *server = server_start(store, &options, &problem);
    if (!server)
        fail("%s", problem.text);
    waiting_catch_signals();
    /* Whoever read the endpoint may have gone by the time of the first message. */
    signal(SIGPIPE, SIG_IGN);
    puts(endpoint_text(server_endpoint(server)).text);
    fflush(stdout);
    while (server_serve(server, 1, &problem))
        continue;
    server_stop(server);
    if (waiting_may_go_on(&(struct problem){0}))
        fail("%s", problem.text);
    return 0;
}

const struct command serve_command = {
    .name = "serve",
    .operands = "",
    .summary = "Serve the store to other hosts, and print its endpoint",
    .example = "reprise serve --listen tcp://0.0.0.0:7477 --allow clients.txt",
    .flags = FLAG(listen) | FLAG(allow) | FLAG(store),
    .run = serve,
};
