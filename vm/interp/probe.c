/* Decides which instructions are probed, and describes them to the observers. */
#include "vm/interp/probing.h"

#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"
#include "vm/compiler/compiler.h"
#include "vm/interp/arrival.h"
#include "vm/interp/clock.h"
#include "vm/interp/frame.h"
#include "vm/interp/probe_report.h"
#include "vm/interp/stale_reads.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/scheduling.h"

unsigned probe_kinds MACHINE_STATE;
static probe_filter chosen MACHINE_STATE;

void probe_select(unsigned kinds, probe_filter filter)
{
    probe_kinds = kinds | (probe_kinds & PROBE_EVERY_STALE_READ);
    chosen = filter;
    compiler_discard();
}

static enum probe_kind kind_of_access(const struct access *access)
{
    return !access->write ? PROBE_READ : access->type == 'L' ? PROBE_WRITE_REFERENCE : PROBE_WRITE;
}

void probe_report(const struct access *access)
{
    if (probe_kinds & kind_of_access(access))
        OBSERVE(accessing, access);
}

void probe_report_fence(enum access_mode mode)
{
    if (probe_kinds & PROBE_STALE_READS)
        OBSERVE(fencing, mode);
}

void probe_report_look(jref object)
{
    if (probe_kinds & PROBE_STALE_READS)
        OBSERVE(looking, object);
}

struct access probe_describe_elements(jref array, int32_t first, int32_t count, bool write)
{
    const struct class *class = class_of(array);
    return (struct access){.holder = array,
                           .offset = ARRAY_HEADER_BYTES + ((uint64_t)first << class->element_shift),
                           .bytes = (uint64_t)count << class->element_shift,
                           .type = (char)(class->component->primitive ? class->component->primitive : 'L'),
                           .write = write};
}

void probe_report_elements(jref array, int32_t first, int32_t count, bool write)
{
    if (count <= 0 || !(probe_kinds & (PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE)))
        return;
    struct access access = probe_describe_elements(array, first, count, write);
    access.is_copy = true;
    probe_report(&access);
}

static const struct field *field_at(const struct method *method, const struct instruction *at, enum op op)
{
    if (op_properties[op].location != IN_field && op_properties[op].location != IN_static)
        return NULL;
    const uint8_t *bytecode = method->info->code + translation_site(method->translation, at)->offset;
    return method->holder->resolved[read_u2(bytecode + 1)].field;
}

static struct method *fixed_callee(const struct instruction *at, enum op op)
{
    return op_is(op, KIND_CALL) && !op_selects_callee(op) ? wide_pointer((uint32_t)at->x) : NULL;
}

/* 0 for an operation that has no probe. */
static enum probe_kind kind_of(enum op op)
{
    switch (op_properties[op].kind) {
    case KIND_READ:
        return PROBE_READ;
    case KIND_WRITE:
        return op_properties[op].type == 'L' ? PROBE_WRITE_REFERENCE : PROBE_WRITE;
    case KIND_ALLOCATION:
        return PROBE_ALLOCATION;
    case KIND_BRANCH:
    case KIND_JUMP:
    case KIND_SWITCH:
        return PROBE_BRANCH;
    case KIND_CALL:
        return PROBE_CALL;
    case KIND_THROW:
        return PROBE_THROW;
    case KIND_LOCKING:
        /* A synchronized method's lock is probed at its call, which is a stop point. */
        return op == OP_monitor_enter ? PROBE_LOCK : op == OP_monitor_exit ? PROBE_UNLOCK : 0;
    default:
        return 0;
    }
}

static bool is_selected(enum probe_kind kind, struct method *method, const struct instruction *at, enum op op)
{
    return probe_kinds & kind && (!chosen || chosen(kind, method, translation_site(method->translation, at)->offset,
                                                    field_at(method, at, op), fixed_callee(at, op)));
}

static bool is_point_wanted(struct method *method, const struct instruction *at, enum op op)
{
    if (!(probe_kinds & ~PROBE_ARRIVAL) || !translation_site(method->translation, at)->stop_point)
        return false;
    const struct method *callee = fixed_callee(at, op);
    bool may_lock = op_is(op, KIND_CALL) && (!callee || callee->access & ACC_SYNCHRONIZED);
    return is_selected(kind_of(op), method, at, op) || (may_lock && is_selected(PROBE_LOCK, method, at, op));
}

static bool asks_unprobed(enum op op)
{
    return probe_kinds & PROBE_EVERY_STALE_READ && kind_of(op) & (PROBE_READ | PROBE_WRITE_REFERENCE);
}

bool probe_is_wanted(struct method *method, const struct instruction *at, enum op op)
{
    return is_point_wanted(method, at, op) || asks_unprobed(op) ||
           (probe_kinds & PROBE_ARRIVAL && arrival_needs_probe(chosen, method, at));
}

/* False if it is about to throw instead. */
static bool describe_access(struct access *access, union value *frame, const struct instruction *at, enum op op)
{
    const struct field *field = field_at(frame_method(frame), at, op);
    jref holder = field && field->access & ACC_STATIC ? field->holder->mirror : frame[at->b].ref;
    if (!holder || (!field && (uint32_t)frame[at->c].i >= (uint32_t)array_length(holder)))
        return false;
    if (field) {
        char type = (char)(descriptor_is_reference(field->descriptor->text[0]) ? 'L' : field->descriptor->text[0]);
        enum access_mode mode = translation_site(frame_method(frame)->translation, at)->mode;
        *access = (struct access){.holder = holder,
                                  .offset = field->offset,
                                  .bytes = value_bytes(type),
                                  .field = field,
                                  .type = type,
                                  .write = op_is(op, KIND_WRITE),
                                  .ordered = mode != MODE_PLAIN,
                                  .mode = mode};
    } else {
        *access = probe_describe_elements(holder, frame[at->c].i, 1, op_is(op, KIND_WRITE));
    }
    if (access->write)
        access->value = frame[at->a];
    return true;
}

static bool describe_call(struct probe_point *point, union value *frame, const struct instruction *at, enum op op)
{
    point->callee = fixed_callee(at, op);
    if (op_has_receiver(op)) {
        point->object = frame[at->a].ref;
        if (!point->object)
            return false;
        if (op_properties[op].dispatch == BY_virtual)
            point->callee = class_of(point->object)->vtable[at->x];
        else if (op_properties[op].dispatch == BY_interface &&
                 ((struct call *)at)->cached_class == object_at(point->object)->class)
            point->callee = wide_pointer((uint32_t)at->x);
    }
    bool locks = point->callee && point->callee->access & ACC_SYNCHRONIZED;
    if (locks && is_selected(PROBE_LOCK, point->method, at, op)) {
        point->kind = PROBE_LOCK;
        point->object = point->callee->access & ACC_STATIC ? point->callee->holder->mirror : point->object;
        return true;
    }
    return is_selected(PROBE_CALL, point->method, at, op);
}

static bool describe(struct probe_point *point, union value *frame, const struct instruction *at, enum op op)
{
    struct method *method = frame_method(frame);
    *point = (struct probe_point){
        .kind = kind_of(op), .method = method, .offset = translation_site(method->translation, at)->offset};
    if (point->kind & (PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE))
        return describe_access(&point->access, frame, at, op);
    if (point->kind == PROBE_CALL)
        return describe_call(point, frame, at, op);
    if (point->kind & (PROBE_LOCK | PROBE_UNLOCK | PROBE_THROW)) {
        point->object = frame[at->b].ref;
        return point->object;
    }
    return true;
}

/* Whether the read is done with. */
static bool reads_stale(const struct access *access, union value *result)
{
    union value seen;
    if (access->write)
        stale_keep_overwritten(access);
    if (access->write || !stale_read(access, &seen))
        return false;
    *result = seen;
    return true;
}

enum op probe_pass(union value *frame, const struct instruction *at, enum op op, bool arrives)
{
    struct method *method = frame_method(frame);
    /* Mostly a probe has just one reason, which saves asking the filter again. */
    bool is_point = !(probe_kinds & (PROBE_ARRIVAL | PROBE_EVERY_STALE_READ)) || is_point_wanted(method, at, op);
    bool has_jumped = probe_kinds & PROBE_ARRIVAL && arrival_is_by_jump(frame, at);
    struct probe_point point;
    bool goes_ahead = is_point && describe(&point, frame, at, op);
    if (goes_ahead)
        OBSERVE(approaching, &point);
    bool stops = machine_clock.remaining <= 0 && translation_site(method->translation, at)->stop_point;
    if (stops)
        scheduling_reach_stop();
    bool may_arrive = probe_kinds & PROBE_ARRIVAL && !exception_pending();
    if (may_arrive && arrives)
        arrival_report(chosen, frame, at, has_jumped);
    /* Meanwhile objects may have moved, and a debugger may have chosen other probes. */
    if (stops || may_arrive)
        goes_ahead = !exception_pending() && is_point_wanted(method, at, op) && describe(&point, frame, at, op);
    if (kind_of(op) == PROBE_BRANCH)
        arrival_note_branch(frame);
    bool accesses = goes_ahead && point.access.bytes;
    if (accesses)
        OBSERVE(accessing, &point.access);
    else if (asks_unprobed(op) && !exception_pending())
        accesses = describe_access(&point.access, frame, at, op);
    if (accesses && stale_reads_are_asked() && reads_stale(&point.access, &frame[at->a]))
        return OP_skip;
    return op == OP_new_object ? OP_new_reference : op == OP_new_array ? OP_new_array_slowly : op;
}
