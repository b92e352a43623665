/* Decides which instructions are probed, and describes them to the observers. */
#include "vm/interp/probing.h"

#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"
#include "vm/compiler/compiler.h"
#include "vm/interp/arrival.h"
#include "vm/interp/clock.h"
#include "vm/interp/frame.h"
#include "vm/interp/install.h"
#include "vm/interp/probe_report.h"
#include "vm/interp/stale_reads.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/scheduling.h"

enum { ACCESSES = PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE };

unsigned probe_kinds MACHINE_STATE;
uint32_t probe_first_new MACHINE_STATE;
static probe_filter chosen MACHINE_STATE;
static bool has_told_all MACHINE_STATE; /* only from probe_pass_compiled to the exit that follows it */

void probe_select(unsigned kinds, probe_filter filter)
{
    probe_kinds = kinds | (probe_kinds & PROBE_EVERY_STALE_READ);
    chosen = filter;
    install_probes_everywhere();
    compiler_discard();
}

static enum probe_kind kind_of_access(const struct access *access)
{
    return !access->write ? PROBE_READ : access->type == 'L' ? PROBE_WRITE_REFERENCE : PROBE_WRITE;
}

bool probe_may_spare(const struct access *access)
{
    const struct field *field = access->field;
    if (!(probe_kinds & PROBE_SPARES_NEW) || access->ordered || (field && field->access & ACC_STATIC))
        return false;
    return !field || !access->write || (!(field->access & ACC_FINAL) && field->holder->loader->kind == LOADER_BOOT);
}

static bool is_spared(const struct access *access)
{
    return probe_may_spare(access) && access->holder && probe_is_new(access->holder);
}

void probe_report(const struct access *access)
{
    if (probe_kinds & kind_of_access(access) && !is_spared(access))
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
    if (count <= 0 || !(probe_kinds & ACCESSES))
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

static unsigned point_reasons(struct method *method, const struct instruction *at, enum op op)
{
    if (!(probe_kinds & ~PROBE_ARRIVAL) || !translation_site(method->translation, at)->stop_point)
        return 0;
    const struct method *callee = fixed_callee(at, op);
    bool may_lock = op_is(op, KIND_CALL) && (!callee || callee->access & ACC_SYNCHRONIZED);
    return (is_selected(kind_of(op), method, at, op) ? PROBED_ITSELF : 0) |
           (may_lock && is_selected(PROBE_LOCK, method, at, op) ? PROBED_AS_LOCK : 0);
}

static bool asks_unprobed(enum op op)
{
    return probe_kinds & PROBE_EVERY_STALE_READ && kind_of(op) & (PROBE_READ | PROBE_WRITE_REFERENCE);
}

unsigned probe_reasons(struct method *method, const struct instruction *at, enum op op)
{
    bool has_other = asks_unprobed(op) || (probe_kinds & PROBE_ARRIVAL && arrival_needs_probe(chosen, method, at));
    return point_reasons(method, at, op) | (has_other ? PROBED_OTHERWISE : 0);
}

static void prepare_access(struct access *access, struct method *method, const struct instruction *at, enum op op)
{
    const struct field *field = field_at(method, at, op);
    access->write = op_is(op, KIND_WRITE);
    if (!field)
        return;
    access->field = field;
    access->offset = field->offset;
    access->type = (char)(descriptor_is_reference(field->descriptor->text[0]) ? 'L' : field->descriptor->text[0]);
    access->bytes = value_bytes(access->type);
    access->mode = translation_site(method->translation, at)->mode;
    access->ordered = access->mode != MODE_PLAIN;
}

void probe_prepare(struct prepared_probe *probe, struct method *method, const struct instruction *at, enum op op)
{
    const struct site *site = translation_site(method->translation, at);
    *probe = (struct prepared_probe){{kind_of(op), method, site->offset, .callee = fixed_callee(at, op)},
                                     at,
                                     op,
                                     site->op == op ? site->probed : probe_reasons(method, at, op)};
    if (probe->point.kind & ACCESSES)
        prepare_access(&probe->point.access, method, at, op);
}

/* False if it is about to throw instead. */
static inline bool complete_access(struct access *access, const union value *frame, const struct instruction *at)
{
    const struct field *field = access->field;
    jref holder = access->holder = field && field->access & ACC_STATIC ? field->holder->mirror : frame[at->b].ref;
    if (!holder || (!field && (uint32_t)frame[at->c].i >= (uint32_t)array_length(holder)))
        return false;
    if (!field) {
        const struct class *class = class_of(holder);
        access->offset = ARRAY_HEADER_BYTES + ((uint64_t)frame[at->c].i << class->element_shift);
        access->bytes = 1U << class->element_shift;
        access->type = (char)(class->component->primitive ? class->component->primitive : 'L');
    }
    if (access->write)
        access->value = frame[at->a];
    return true;
}

static struct method *interface_callee(const struct probe_point *point, const struct instruction *at)
{
    if (((const struct call *)at)->cached_class == object_at(point->object)->class)
        return wide_pointer((uint32_t)at->x);
    const struct classfile *file = point->method->holder->file;
    uint16_t member = read_u2(point->method->info->code + point->offset + 1);
    return dispatch_find_instance_method(class_of(point->object), constant_member_name(file, member),
                                         constant_member_descriptor(file, member));
}

static bool complete_call(struct probe_point *point, const union value *frame, const struct prepared_probe *probe)
{
    const struct instruction *at = probe->at;
    if (op_has_receiver(probe->op)) {
        point->object = frame[at->a].ref;
        if (!point->object)
            return false;
        if (op_properties[probe->op].dispatch == BY_virtual)
            point->callee = class_of(point->object)->vtable[at->x];
        else if (op_properties[probe->op].dispatch == BY_interface)
            point->callee = interface_callee(point, at);
    }
    if (point->callee && point->callee->access & ACC_SYNCHRONIZED && probe->reasons & PROBED_AS_LOCK) {
        point->kind = PROBE_LOCK;
        point->object = point->callee->access & ACC_STATIC ? point->callee->holder->mirror : point->object;
        return true;
    }
    return probe->reasons & PROBED_ITSELF;
}

/* False if there is nothing to tell. */
static inline bool complete(struct probe_point *point, const union value *frame, const struct prepared_probe *probe)
{
    *point = probe->point;
    if (!(probe->reasons & (PROBED_ITSELF | PROBED_AS_LOCK)))
        return false;
    if (point->kind & ACCESSES)
        return complete_access(&point->access, frame, probe->at);
    if (point->kind == PROBE_CALL)
        return complete_call(point, frame, probe);
    if (point->kind & (PROBE_LOCK | PROBE_UNLOCK | PROBE_THROW)) {
        point->object = frame[probe->at->b].ref;
        return point->object;
    }
    return true;
}

static bool describe(struct probe_point *point, union value *frame, const struct instruction *at, enum op op)
{
    struct prepared_probe probe;
    probe_prepare(&probe, frame_method(frame), at, op);
    return complete(point, frame, &probe);
}

bool probe_pass_compiled(const struct prepared_probe *probe, union value *frame)
{
    struct probe_point point;
    if (!complete(&point, frame, probe))
        return true;
    uint64_t stop = machine_clock.stop;
    OBSERVE(approaching, &point);
    has_told_all = machine_clock.stop == stop;
    if (has_told_all && point.access.bytes)
        OBSERVE(accessing, &point.access);
    return machine_clock.stop == stop;
}

void probe_pass_access(const struct prepared_probe *probe, union value *frame)
{
    struct access access = probe->point.access;
    if (complete_access(&access, frame, probe->at))
        OBSERVE(accessing, &access);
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

/* One that allocates in C, where observers hear of it. */
static enum op heard_form(enum op op)
{
    return op == OP_new_object ? OP_new_reference : op == OP_new_array ? OP_new_array_slowly : op;
}

enum op probe_pass(union value *frame, const struct instruction *at, enum op op, enum probe_stage stage)
{
    if (stage == PROBE_TOLD || (stage == PROBE_ANNOUNCED && has_told_all))
        return heard_form(op);
    struct method *method = frame_method(frame);
    bool has_jumped = probe_kinds & PROBE_ARRIVAL && arrival_is_by_jump(frame, at);
    struct probe_point point;
    bool goes_ahead = describe(&point, frame, at, op);
    if (goes_ahead && stage != PROBE_ANNOUNCED)
        OBSERVE(approaching, &point);
    bool stops = machine_clock.remaining <= 0 && translation_site(method->translation, at)->stop_point;
    if (stops)
        scheduling_reach_stop();
    bool may_arrive = probe_kinds & PROBE_ARRIVAL && !exception_pending();
    if (may_arrive && stage == PROBE_UNTOLD)
        arrival_report(chosen, frame, at, has_jumped);
    /* Meanwhile objects may have moved, and a debugger may have chosen other probes. */
    if (stops || may_arrive)
        goes_ahead = !exception_pending() && describe(&point, frame, at, op);
    if (kind_of(op) == PROBE_BRANCH)
        arrival_note_branch(frame);
    bool accesses = goes_ahead && point.access.bytes;
    if (accesses && !is_spared(&point.access))
        OBSERVE(accessing, &point.access);
    else if (asks_unprobed(op) && !exception_pending())
        accesses = complete_access(&point.access, frame, at);
    if (accesses && stale_reads_are_asked() && reads_stale(&point.access, &frame[at->a]))
        return OP_skip;
    return heard_form(op);
}
