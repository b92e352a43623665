/* Reaches servers, and copies recordings to and from them. */
#include "cli/cluster/connecting.h"

#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"

#include <inttypes.h>

enum { PATIENCE_SECONDS = 120 };

struct endpoint connecting_endpoint(const char *text)
{
    struct endpoint endpoint;
    struct problem problem;
    if (!endpoint_parse(text, &endpoint, &problem))
        fail("%s", problem.text);
    return endpoint;
}

struct peer *connecting_client(const struct invocation *invocation, const char *endpoint)
{
    struct client_options options = {connecting_endpoint(endpoint), operand_store_path(invocation),
                                     .patience_seconds = flag_number(invocation, FLAG_patience, PATIENCE_SECONDS)};
    struct problem problem;
    struct peer *peer = client_connect(&options, &problem);
    if (!peer)
        fail("%s", problem.text);
    return peer;
}

struct peer *connecting_keeper(const struct invocation *invocation)
{
    static struct peer own, *keeper = &own;
    if (invocation->flags[FLAG_server])
        keeper = connecting_client(invocation, invocation->flags[FLAG_server]);
    else
        own = peer_of_store(operand_store(invocation));
    return keeper;
}

static void show_transfer(const struct transfer *transfer)
{
    progress_show(transfer->chunks_there, transfer->chunk_count, "chunks");
}

void connecting_transfer(struct transfer *transfer, const char *reference)
{
    struct problem problem;
    transfer->advanced = transfer->follows ? NULL : show_transfer;
    bool done = transfer_run(transfer, reference, &problem);
    progress_end();
    if (!done)
        fail("cannot copy \"%s\": %s%s", *transfer->name ? transfer->name : reference, problem.text,
             transfer->chunks_sent ? "\nWhat has arrived is kept, and another attempt goes on from there." : "");
}

int connecting_copy(const struct invocation *invocation, bool pushes)
{
    size_t count = invocation->operand_count - 1;
    connecting_endpoint(invocation->operands[count]);
    struct peer own = peer_of_store(operand_store(invocation));
    for (size_t i = 0; pushes && i < count; i++)
        operand_key(invocation, i);
    struct peer *server = connecting_client(invocation, invocation->operands[count]);
    json_t *copies = json_array();
    for (size_t i = 0; i < count; i++) {
        struct transfer transfer = {pushes ? &own : server, pushes ? server : &own,
                                    .follows = invocation->flags[FLAG_follow]};
        connecting_transfer(&transfer, invocation->operands[i]);
        json_array_append_new(copies,
                              json_pack("{so sI sI sI}", "name", printable_json(transfer.name), "chunks",
                                        (json_int_t)transfer.chunks_sent, "blobs", (json_int_t)transfer.blobs_sent,
                                        "bytes", (json_int_t)transfer.bytes_sent));
        if (invocation->flags[FLAG_json])
            continue;
        printable_print(stdout, transfer.name);
        printf(": %s %" PRIu64 " of %" PRIu64 " chunks and %" PRIu64 " blobs, %s\n", pushes ? "sent" : "received",
               transfer.chunks_sent, transfer.chunk_count, transfer.blobs_sent, output_size(transfer.bytes_sent).text);
    }
    client_close(server);
    invocation->flags[FLAG_json] ? output_json(copies) : json_decref(copies);
    return 0;
}
