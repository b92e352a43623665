/* Derives the keys, and checks requests against the sweep. */
#include "cluster/network/task_keys.h"

#include "base/buffer_items.h"

#include <sodium.h>
#include <string.h>

struct key_pair task_keys_for(const struct key *server_secret, const char *sweep_id)
{
    char purpose[sizeof "tasks of " + sizeof(struct sweep_id)];
    snprintf(purpose, sizeof purpose, "tasks of %s", sweep_id);
    struct key_pair keys;
    crypto_generichash(keys.secret.bytes, sizeof keys.secret, (const uint8_t *)purpose, strlen(purpose),
                       server_secret->bytes, sizeof *server_secret);
    crypto_scalarmult_base(keys.public.bytes, keys.secret.bytes);
    return keys;
}

bool task_keys_find(struct store *store, const struct key *server_secret, const struct key *key, struct sweep_id *id)
{
    LOCAL_BUFFER(sweeps);
    sweeps_list(store, &sweeps, &(struct problem){0});
    bool is_found = false;
    BUFFER_EACH (Sweep *, each, &sweeps) {
        struct sweep_id its = sweep_id_of((*each)->experiment);
        struct key_pair keys = task_keys_for(server_secret, its.text);
        if (sodium_memcmp(&keys.public, key, sizeof *key) == 0) {
            *id = its;
            is_found = true;
        }
        sweep__free_unpacked(*each, NULL);
    }
    return is_found;
}

static bool has_recording(struct store *store, const char *sweep_id, struct span id)
{
    Sweep *sweep = sweeps_find(store, sweep_id, &(struct problem){0});
    bool is_found = false;
    for (size_t i = 0; sweep && i < sweep->experiment->n_subjects; i++) {
        ProtobufCBinaryData own = sweep->experiment->subjects[i]->id;
        is_found |= id.length && own.len == id.length && memcmp(own.data, id.data, id.length) == 0;
    }
    sweep__free_unpacked(sweep, NULL);
    return is_found;
}

static bool is_permitted(struct store *store, const char *sweep_id, const StoreRequest *request)
{
    struct recording_key key;
    switch (request->kind_case) {
    case STORE_REQUEST__KIND_FIND_SWEEP:
        return strcmp(request->find_sweep, sweep_id) == 0;
    case STORE_REQUEST__KIND_FIND_RECORDING:
        return store_find(store, request->find_recording, &key, &(struct problem){0}) &&
               has_recording(store, sweep_id, (struct span){key.id, sizeof key.id});
    case STORE_REQUEST__KIND_READ_CHUNKS:
        return has_recording(store, sweep_id, wire_span(request->read_chunks->id));
    /* These name what they want by its hash. */
    case STORE_REQUEST__KIND_READ_BLOBS:
    case STORE_REQUEST__KIND_GET_RESULTS:
    case STORE_REQUEST__KIND_PUT_RESULT:
    case STORE_REQUEST__KIND_HELLO:
        return true;
    default:
        return false;
    }
}

bool task_keys_permit(struct store *store, const char *sweep_id, const StoreRequest *request, struct problem *problem)
{
    return is_permitted(store, sweep_id, request) ||
           problem_set(problem, "this key is only for the tasks of the sweep %s", sweep_id);
}
