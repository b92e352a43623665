/* Gives libFuzzer's inputs to both ends of the wire. An input is a series of frames, each a message. They are served as
 * requests, with a delivery's checksum put right, as a forger would; and they are a server's answers to `pull` and to
 * `results`. `REPRISE_SEED_FILE=FILE` writes first inputs to FILE-requests, FILE-pull and FILE-results. The store is in
 * the working directory, which should be in memory.
 *
 * links: base store cluster analysis/gc/chart */
#include "base/buffer_items.h"
#include "cluster/network/service.h"
#include "cluster/network/transfer.h"
#include "cluster/sweep/plots.h"
#include "cluster/sweep/recommendation.h"
#include "tests/unit/sample_recording.h"

#include <limits.h>
#include <xxhash.h>

/* More only makes a run slow. */
enum { CELLS_SHOWN_LIMIT = 300 };

static struct store *store;
static struct problem problem;

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "%s\n", problem.text);
    abort();
}

/* Fails for a recording that got in and has damaged the store's own bookkeeping. */
static void empty_store(void)
{
    LOCAL_BUFFER(keys);
    require(store_list(store, &keys, &problem));
    BUFFER_EACH (struct recording_key, key, &keys)
        require(store_remove(store, key, &problem));
}

static void serve(struct span frames)
{
    LOCAL_BUFFER(reply);
    for (struct span frame; span_take_frame(&frames, &frame);) {
        StoreRequest *request = wire_unpack(frame, &store_request__descriptor, &problem);
        if (!request)
            continue;
        if (request->kind_case == STORE_REQUEST__KIND_DELIVER)
            request->deliver->checksum = XXH3_64bits(request->deliver->chunks.data, request->deliver->chunks.len);
        service_answer(store, request, &reply);
        store_request__free_unpacked(request, NULL);
        LOCAL_REPLY(decoded) = wire_unpack(buffer_span(&reply), &store_reply__descriptor, &problem);
        require(decoded != NULL);
    }
}

/* A server that answers with the next frame, whatever it is asked. */
struct script {
    struct peer peer;
    struct span frames;
};

static bool recite(struct peer *peer, const StoreRequest *request, struct buffer *reply, struct problem *failure)
{
    (void)request;
    struct span frame;
    if (!span_take_frame(&((struct script *)peer)->frames, &frame))
        return problem_set(failure, "it has no more to say");
    buffer_append(reply, frame.data, frame.length);
    return true;
}

static void show_results(struct peer *server)
{
    struct result_table results;
    if (!result_table_open(&results, server, "last", &problem))
        return;
    if (results.cell_count <= CELLS_SHOWN_LIMIT &&
        result_table_refresh(&results, result_table_all(&results), &problem)) {
        FILE *nowhere = fopen("/dev/null", "w");
        json_t *rows = rows_of_ledger(&results);
        struct goal goal = ranking_goal_of(results.experiment);
        recommendation_mark(rows, &goal);
        rows_write_csv(rows, nowhere);
        for (size_t i = 0; plots_name(i); i++)
            plots_write(i, rows, nowhere);
        json_decref(rows);
        fclose(nowhere);
    }
    result_table_close(&results);
}

/* Another store as a server, with a copy of what it is asked and what it answers. */
struct tap {
    struct peer peer;
    struct buffer requests, replies;
};

static bool overhear(struct peer *peer, const StoreRequest *request, struct buffer *reply, struct problem *failure)
{
    (void)failure;
    struct tap *tap = (struct tap *)peer;
    wire_pack(&request->base, reply);
    buffer_append_frame(&tap->requests, reply->data, reply->length);
    service_answer(peer->store, request, reply);
    buffer_append_frame(&tap->replies, reply->data, reply->length);
    return true;
}

static void write_seed(const char *stem, const char *kind, struct buffer *frames)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s-%s", stem, kind);
    FILE *seed = fopen(path, "wb");
    require(seed && fwrite(frames->data, frames->length, 1, seed) && !fclose(seed));
    buffer_free(frames);
}

static void put_sample_sweep(struct peer *server, struct recording_key *key)
{
    static const char report[] =
        "{\"outcome\":\"same\",\"heap_bytes\":8388608,\"collections\":3,\"modelled_cost\":900,\"modelled_gc_cost\":70,"
        "\"cpu_seconds\":1.5,\"gc_cpu_seconds\":0.25,\"modelled_pauses\":[[0,1e-3],[100,2e-2]],"
        "\"modelled_utilisation\":[[0.001,0],[1,0.9]],\"hardware\":\"fast\"}";
    struct blob_id hash = {0};
    Experiment__Subject subject = {
        PROTOBUF_C_MESSAGE_INIT(&experiment__subject__descriptor), {sizeof key->id, key->id}, .name = "sample"};
    Experiment__Heap heap = {PROTOBUF_C_MESSAGE_INIT(&experiment__heap__descriptor), EXPERIMENT__HEAP__SIZE_FACTOR,
                             .factor = 2};
    Experiment__Policy policy = {PROTOBUF_C_MESSAGE_INIT(&experiment__policy__descriptor), "none",
                                 .hash = {sizeof hash, hash.bytes}};
    Experiment experiment = {PROTOBUF_C_MESSAGE_INIT(&experiment__descriptor), .n_subjects = 1,
                             .subjects = (Experiment__Subject *[]){&subject},  .n_collectors = 2,
                             .collectors = (char *[]){"serial", "immix"},      .n_heaps = 1,
                             .heaps = (Experiment__Heap *[]){&heap},           .n_policies = 1,
                             .policies = (Experiment__Policy *[]){&policy},    .repeat = 2};
    Sweep sweep = {PROTOBUF_C_MESSAGE_INIT(&sweep__descriptor), "sample", .experiment = &experiment};
    struct result_table results;
    require(peer_tell(server, REQUEST(PUT_SWEEP, put_sweep, &sweep), &problem) &&
            result_table_open(&results, server, "sample", &problem));
    for (size_t i = 0; i < results.cell_count; i++)
        require(result_table_put(&results, i, json_loads(report, 0, NULL), &problem));
    result_table_close(&results);
}

static void write_seeds(const char *stem)
{
    struct tap tap = {.peer = {overhear, .store = store_open("fuzz-seed-store", &problem)}};
    struct peer own = peer_of_store(store);
    struct recording_key key;
    require(tap.peer.store && sample_record(store, 1, 4, 200, &key) &&
            transfer_run(&(struct transfer){&own, .to = &tap.peer}, "last", &problem));
    empty_store();
    tap.replies.length = 0;
    require(transfer_run(&(struct transfer){&tap.peer, .to = &own}, "last", &problem));
    write_seed(stem, "pull", &tap.replies);
    put_sample_sweep(&tap.peer, &key);
    tap.replies.length = 0;
    show_results(&tap.peer);
    write_seed(stem, "results", &tap.replies);
    write_seed(stem, "requests", &tap.requests);
    store_close(tap.peer.store);
    empty_store();
}

/* Sweeps and results cannot be removed, so now and then the store begins anew. */
static void open_store(void)
{
    enum { RUNS_PER_STORE = 1000 };
    static unsigned runs;
    if (runs++ % RUNS_PER_STORE)
        return;
    if (store)
        store_close(store);
    remove("fuzz-store/data.mdb");
    remove("fuzz-store/lock.mdb");
    require((store = store_open("fuzz-store", &problem)) != NULL);
    if (runs == 1 && getenv("REPRISE_SEED_FILE"))
        write_seeds(getenv("REPRISE_SEED_FILE"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    open_store();
    struct span frames = {data, size};
    serve(frames);
    struct peer own = peer_of_store(store);
    struct script pulled = {{.exchange = recite}, frames}, shown = pulled;
    transfer_run(&(struct transfer){&pulled.peer, .to = &own}, "last", &problem);
    show_results(&shown.peer);
    empty_store();
    return 0;
}
