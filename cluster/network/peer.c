/* Asking a store. */
#include "cluster/network/peer.h"

#include "cluster/network/service.h"

static bool exchange_directly(struct peer *peer, const StoreRequest *request, struct buffer *reply,
                              struct problem *problem)
{
    (void)problem;
    service_answer(peer->store, request, reply);
    return true;
}

struct peer peer_of_store(struct store *store)
{
    return (struct peer){exchange_directly, .store = store};
}

StoreReply *peer_ask(struct peer *peer, const StoreRequest *request, struct problem *problem)
{
    LOCAL_BUFFER(frame);
    if (!peer->exchange(peer, request, &frame, problem))
        return NULL;
    StoreReply *reply = wire_unpack(buffer_span(&frame), &store_reply__descriptor, problem);
    if (reply && !reply->refusal)
        return reply;
    if (reply)
        problem_set(problem, "%s", reply->refusal);
    if (peer->address)
        problem_set(problem, "%s: %s", peer->address, problem->text);
    peer_free_reply(&reply);
    return NULL;
}

bool peer_tell(struct peer *peer, const StoreRequest *request, struct problem *problem)
{
    LOCAL_REPLY(reply) = peer_ask(peer, request, problem);
    return reply != NULL;
}

void peer_free_reply(StoreReply **reply)
{
    store_reply__free_unpacked(*reply, NULL);
    *reply = NULL;
}
