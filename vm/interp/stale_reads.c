/* Asks the world what a read sees, and keeps the overwritten references that it may name.
 *
 * An answer may be forged, so a reference is given only to a read of the very location that once held it. */
#include "vm/interp/stale_reads.h"

#include "vm/compiler/compiler.h"
#include "vm/gc/pause.h"
#include "vm/interp/install.h"
#include "vm/interp/probe_report.h"
#include "vm/objects/object.h"
#include "vm/objects/roots.h"
#include "vm/observer.h"
#include "vm/world/answers.h"

/* Objects go by their numbers, so that being remembered keeps no holder alive. */
struct location_value {
    uint32_t holder;
    uint64_t offset;
    union value value;
};

static struct {
    struct {
        struct location_value overwritten;
        uint64_t pause; /* the next one, when it was kept */
    } kept[STALE_REFERENCE_PLACES];
    struct location_value lasting;
    uint32_t lasting_thread; /* or 0 */
    char lasting_type;
    bool has_roots;
} stale MACHINE_STATE;

static void visit_roots(root_visitor visit, void *context)
{
    for (size_t i = 0; heap_follows_script() && i < COUNT_OF(stale.kept); i++)
        root_visit(&stale.kept[i].overwritten.value.ref, visit, context);
    if (stale.lasting_thread && stale.lasting_type == 'L')
        root_visit(&stale.lasting.value.ref, visit, context);
}

void stale_reads_ask_everywhere(void)
{
    if (probe_kinds & PROBE_EVERY_STALE_READ)
        return;
    probe_kinds |= PROBE_EVERY_STALE_READ;
    install_probes_everywhere();
    compiler_discard();
}

void stale_reads_undo_store(jref holder)
{
    object_write(holder, stale.lasting.offset, stale.lasting_type, stale.lasting.value);
}

/* A native's access has the tick of the bytecode after its call, so the request tells the two apart. */
static struct world_call ask(enum world_operation operation, const struct access *access)
{
    struct world_call call = {.operation = operation,
                              .arguments = {object_at(access->holder)->number, (int64_t)access->offset,
                                            (int64_t)access->bytes, !access->field}};
    world_perform_quietly(&call);
    return call;
}

static bool is_location_of(const struct location_value *remembered, const struct access *access)
{
    return remembered->holder == object_at(access->holder)->number && remembered->offset == access->offset;
}

static struct location_value location_with(const struct access *access, union value value)
{
    return (struct location_value){object_at(access->holder)->number, access->offset, value};
}

void stale_keep_overwritten(const struct access *access)
{
    if (!access->holder || access->type != 'L')
        return;
    struct world_call call = ask(WORLD_keep_reference, access);
    if (!call.result)
        return;
    if ((uint64_t)call.result > STALE_REFERENCE_PLACES)
        world_refuse_answer(&call);
    if (!stale.has_roots)
        roots_add_source(visit_roots);
    stale.has_roots = true;
    stale.kept[call.result - 1].overwritten = location_with(access, object_peek(access->holder, access->offset, 'L'));
    stale.kept[call.result - 1].pause = pause_number();
}

static union value value_of(const struct world_call *call, const struct access *access, uint64_t answered)
{
    if (access->type != 'L' || !answered)
        return value_load(&answered, access->type);
    if (answered > STALE_REFERENCE_PLACES || !is_location_of(&stale.kept[answered - 1].overwritten, access) ||
        (!heap_follows_script() && stale.kept[answered - 1].pause != pause_number()))
        world_refuse_answer(call);
    return stale.kept[answered - 1].overwritten.value;
}

/* Narrows `*access` to the one value that the answer is about. */
static union value take_stale_value(const struct world_call *call, struct access *access)
{
    struct stale_answer answer;
    world_take_answer(call, &answer, sizeof answer);
    uint64_t distance = (uint64_t)answer.offset - access->offset;
    if (distance >= access->bytes || distance % value_bytes(access->type))
        world_refuse_answer(call);
    access->offset += distance;
    access->bytes = value_bytes(access->type);
    struct missed_store miss = {access, value_of(call, access, answer.value), (uint32_t)answer.thread,
                                answer.store_tick, .is_lasting = call->result == STALE_LASTING};
    OBSERVE(missing, &miss);
    return miss.seen;
}

bool stale_read(const struct access *access, union value *seen)
{
    if (!access->holder)
        return false;
    struct world_call call = ask(WORLD_stale_read, access);
    if (call.result == STALE_NONE) {
        *seen = stale.lasting.value;
        return stale.lasting_thread == current_thread->id && is_location_of(&stale.lasting, access) &&
               stale.lasting_type == access->type;
    }
    if (call.result == STALE_CATCHES_UP) {
        stale.lasting_thread = 0;
        return false;
    }
    if (call.result != STALE_ONCE && call.result != STALE_LASTING)
        world_refuse_answer(&call);
    struct access read = *access;
    *seen = take_stale_value(&call, &read);
    if (call.result == STALE_LASTING) {
        stale.lasting = location_with(access, *seen);
        stale.lasting_thread = current_thread->id;
        stale.lasting_type = access->type;
    }
    return true;
}

bool stale_update_fails(const struct access *access)
{
    if (!access->holder)
        return false;
    struct world_call call = ask(WORLD_stale_read, access);
    if (call.result != STALE_NONE && call.result != STALE_FAILS)
        world_refuse_answer(&call);
    if (call.result)
        OBSERVE(missing, &(struct missed_store){.access = access, .is_failed_update = true});
    return call.result;
}

void stale_amend_copy(jref source, int32_t from, jref target, int32_t to, int32_t count)
{
    const struct access all = probe_describe_elements(source, from, count, false);
    for (struct world_call call; count && (call = ask(WORLD_stale_read, &all)).result;) {
        if (call.result != STALE_ONCE)
            world_refuse_answer(&call);
        struct access one = all;
        union value seen = take_stale_value(&call, &one);
        uint64_t first = probe_describe_elements(target, to, count, true).offset;
        object_write(target, first + (one.offset - all.offset), all.type, seen);
    }
}
