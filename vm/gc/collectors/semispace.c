/* semispace: copies all that lives from one half of the heap to the other. Every object moves in every collection.
 *
 * The copying is that of vm/gc/trace/scavenger.c. Between collections the reserve is empty, and it is made as large
 * as the half in use before each, so the copy always fits. */
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/single_space.h"
#include "vm/gc/trace/scavenger.h"

static struct bump_space reserve MACHINE_STATE;

static void create(void)
{
    single_space_create_part(2);
    reserve = bump_space_at(single_space.start + gc_flags.max_heap / 2, 0);
}

static void collect(const struct collection_request *request)
{
    pause_begin_full(request);
    struct bump_space from = single_space;
    size_t before = bump_used(&from);
    bump_resize(&reserve, bump_capacity(&from));
    bump_prepare(&reserve, before);
    scavenger_run(&(struct scavenge){
        .condemned = {from.start, from.top}, .to = &reserve, .clear_soft = request->urge == URGE_LAST_RESORT});
    bump_cut(&from, from.start);
    single_space = reserve;
    reserve = from;
    single_space_resize(before);
    bump_resize(&reserve, bump_capacity(&single_space));
    pause_end();
}

const struct collector semispace_collector = {
    .name = "semispace",
    .title = "Semispace",
    .managers = {"Semispace"},
    .pool = "Semispace Heap",
    .create = create,
    .allocate = single_space_allocate,
    .give_back = single_space_give_back,
    .collect = collect,
    .describe = single_space_describe,
    .holds = single_space_holds,
};
