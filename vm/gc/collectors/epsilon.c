/* epsilon: never collects. It shows what a program costs with no collector at all.
 *
 * Allocation bumps a pointer until the heap is full. No object moves or dies, so no collection clears a reference. */
#include "vm/gc/spaces/single_space.h"

static void collect(const struct collection_request *request)
{
    (void)request;
}

const struct collector epsilon_collector = {
    .name = "epsilon",
    .title = "Epsilon",
    .managers = {"Epsilon Heap"},
    .pool = "Epsilon Heap",
    .create = single_space_create,
    .allocate = single_space_allocate,
    .give_back = single_space_give_back,
    .collect = collect,
    .describe = single_space_describe,
    .holds = single_space_holds,
};
