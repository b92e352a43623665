/* Ties arrivals at instructions to bytecodes.
 *
 * Most bytecodes have no instruction, and arrive with the next that has. Those just before a label do so only if the
 * label was not jumped to; likewise only then is offset 0 the method's entry. To tell, the jumps there are probed too.
 */
#include "vm/interp/arrival.h"

#include "vm/classfile/bytecode.h"
#include "vm/interp/clock.h"
#include "vm/interp/frame.h"
#include "vm/observer.h"

static uint64_t tick_after_branch MACHINE_STATE;
static const union value *frame_of_branch MACHINE_STATE;

static uint32_t next_offset(const struct method *method, uint32_t offset)
{
    return offset + bytecode_length(method->info->code, method->info->code_length, offset);
}

static bool falls_through(uint8_t opcode)
{
    return (opcode < BC_goto || opcode > BC_return) && opcode != BC_athrow && opcode < BC_goto_w;
}

/* The first bytecode that arrives with the instruction; past its own if none does. */
static uint32_t first_offset(const struct method *method, const struct site *site, bool has_jumped)
{
    if (site->first == 0 || site->first > site->offset)
        return site->first;
    const struct site *before = site - 1;
    bool follows = before->offset < site->first && falls_through(method->info->code[before->offset]);
    return follows && (!has_jumped || site->first == before->offset + 1) ? next_offset(method, before->offset)
                                                                         : site->first;
}

static bool wants_any(probe_filter filter, struct method *method, uint32_t first, uint32_t end)
{
    for (uint32_t offset = first; offset < end; offset = next_offset(method, offset))
        if (!filter || filter(PROBE_ARRIVAL, method, offset, NULL, NULL))
            return true;
    return false;
}

static bool must_know_of_jump(probe_filter filter, struct method *method, uint32_t target)
{
    const struct site *site = translation_site(method->translation, wide_pointer(target));
    return wants_any(filter, method, first_offset(method, site, false), site->first ? site->first : 1);
}

bool arrival_needs_probe(probe_filter filter, struct method *method, const struct instruction *at)
{
    if (filter && !filter(PROBE_ARRIVAL, method, PROBE_ANY_OFFSET, NULL, NULL))
        return false;
    const struct site *site = translation_site(method->translation, at);
    if (wants_any(filter, method, first_offset(method, site, false), site->offset + 1U))
        return true;
    if (op_has_target(site->op))
        return must_know_of_jump(filter, method, (uint32_t)at->x);
    if (!op_is(site->op, KIND_SWITCH))
        return false;
    const struct switch_table *table = wide_pointer((uint32_t)at->x);
    for (uint32_t i = 0; i <= table->count; i++)
        if (must_know_of_jump(filter, method, table->cases[i].target))
            return true;
    return false;
}

void arrival_note_branch(const union value *frame)
{
    frame_of_branch = frame;
    tick_after_branch = clock_tick() + 1;
}

bool arrival_is_by_jump(union value *frame, const struct instruction *at)
{
    const struct method *method = frame_method(frame);
    const struct site *site = translation_site(method->translation, at);
    uint64_t tick = tick_after_branch;
    for (uint32_t offset = first_offset(method, site, true); offset < site->offset; tick++)
        offset = next_offset(method, offset);
    return tick == clock_tick() && frame == frame_of_branch;
}

/* A return arrives with the first of its instructions, which may be one that makes or narrows the value. */
static union value value_returned(union value *frame, const struct instruction *at, const struct site *site)
{
    uint8_t opcode = frame_method(frame)->info->code[site->offset];
    if (opcode < BC_ireturn || opcode > BC_areturn)
        return NO_VALUE;
    return site->op == OP_constant ? (union value){.bits = at->wide}
                                   : frame[op_is(site->op, KIND_RETURN) ? at->a : at->b];
}

void arrival_report(probe_filter filter, union value *frame, const struct instruction *at, bool has_jumped)
{
    struct method *method = frame_method(frame);
    const struct site *site = translation_site(method->translation, at);
    struct arrival arrival = {method,
                              frame,
                              first_offset(method, site, has_jumped),
                              site->offset,
                              site->first == 0 && !has_jumped,
                              value_returned(frame, at, site)};
    if (wants_any(filter, method, arrival.first, arrival.last + 1))
        OBSERVE(arrived, &arrival);
}
