/* reprise work: one task of a sweep or a hunt, on a node that has nothing but this program. It may be run any number of
 * times. */
#include "base/scratch_directory.h"
#include "base/waiting.h"
#include "cli/cluster/connecting.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cluster/hunt_task.h"
#include "cluster/sweep/local_executor.h"
#include "replay/snapshots/snapshot.h"
#include "store/sweeps.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* Long enough for a server's host to restart. */
enum { PATIENCE_SECONDS = 600 };

/* The sweep brings code to run, its policies. Its id is their hash, so the server cannot put others in their place. */
static void check_sweep(const Sweep *sweep, const char *id)
{
    if (strcmp(sweep_id_of(sweep->experiment).text, id) != 0)
        fail("work takes a sweep's id, which `reprise sweep --server` prints; that of \"%s\" is now %s", sweep->name,
             sweep_id_of(sweep->experiment).text);
    if (sweep->experiment->build != snapshot_build())
        fail("the sweep is for build %016" PRIx64 " of reprise, and this is build %016" PRIx64
             "; copy the program that started it to this node",
             sweep->experiment->build, snapshot_build());
}

static bool fetch_recordings(const struct result_table *results, struct cell_range range, struct store *store,
                             struct problem *problem)
{
    struct peer own = peer_of_store(store);
    const Experiment__Subject *fetched = NULL;
    for (size_t i = range.first; i < range.end; i++) {
        const Experiment__Subject *subject = results->reports[i] ? fetched : cells_at(results->experiment, i).subject;
        struct transfer transfer = {results->peer, .to = &own};
        if (subject == fetched)
            continue;
        if (!transfer_run(&transfer, cells_recording_id(subject).text, problem))
            return false;
        if (transfer.chunk_count != subject->chunks)
            return problem_set(problem, "the server's copy of \"%s\" is not as long as the sweep's", subject->name);
        fetched = subject;
    }
    return true;
}

static bool run_in_new_store(struct result_table *results, struct cell_range range, size_t jobs,
                             struct problem *problem)
{
    struct scratch scratch;
    if (!scratch_create(&scratch, problem))
        return false;
    struct store *store = store_open(scratch.path, problem);
    bool done =
        store && fetch_recordings(results, range, store, problem) &&
        local_executor_run(results, range, &(struct local_executor_options){scratch.path, .jobs = jobs}, problem);
    if (store)
        store_close(store);
    scratch_remove(&scratch);
    return done;
}

static bool work_on_sweep(const struct invocation *invocation, struct peer *server, struct job_part part, size_t jobs,
                          struct problem *problem)
{
    struct result_table results;
    if (!result_table_open(&results, server, invocation->operands[0], problem))
        return false;
    check_sweep(results.sweep, invocation->operands[0]);
    struct cell_range range = cells_part(results.experiment, invocation->flags[FLAG_searches], part.index, part.count);
    bool done = result_table_refresh(&results, range, problem);
    size_t missing = result_table_count_missing(&results, range);
    if (done)
        say("this part has %zu cells, %zu of them to run", range.end - range.first, missing);
    done = done && (!missing || run_in_new_store(&results, range, jobs, problem));
    result_table_close(&results);
    return done;
}

static bool work_on_hunt(const char *text, struct peer *server, struct job_part part, size_t jobs,
                         struct problem *problem)
{
    struct blob_id id;
    if (strlen(text) != 2 * sizeof id ||
        sodium_hex2bin(id.bytes, sizeof id, text, 2 * sizeof id, NULL, NULL, NULL) != 0)
        return problem_set(problem, "a hunt's id has 64 hexadecimal digits");
    return hunt_task_run(server, &id, part.index, part.count, jobs, problem);
}

static int work(const struct invocation *invocation)
{
    struct job_part part = flag_part(invocation);
    uint64_t jobs = flag_number(invocation, FLAG_work_jobs, 1);
    if (jobs < 1 || jobs > EXECUTOR_JOB_LIMIT)
        fail("--jobs needs a number from 1 to %d", EXECUTOR_JOB_LIMIT);
    struct client_options options = {connecting_endpoint(invocation->operands[1]), NULL,
                                     flag_number(invocation, FLAG_work_patience, PATIENCE_SECONDS),
                                     .awaits_server = true};
    struct problem problem;
    waiting_catch_signals();
    struct peer *server = client_connect(&options, &problem);
    if (!server ||
        !(invocation->flags[FLAG_work_hunt] ? work_on_hunt(invocation->operands[0], server, part, jobs, &problem)
                                            : work_on_sweep(invocation, server, part, jobs, &problem))) {
        waiting_pass_signal_on();
        fail("%s", problem.text);
    }
    client_close(server);
    return 0;
}

const struct command work_command = {
    .name = "work",
    .operands = "ID ENDPOINT",
    .summary = "Run a part of a server's sweep, as a cluster's task does",
    .example = "reprise work 9f2c0b6e51d4a7380c1e5f6a2b3d4e5f tcp://127.0.0.1:7477 --part 0/10",
    .flags = FLAG(part) | FLAG(searches) | FLAG(work_hunt) | FLAG(work_jobs) | FLAG(work_patience),
    .run = work,
};
