/* The handler of every operation, in one function so that the hot state stays in registers.
 *
 * That state is `pc`, `fp` and `budget`. Before anything that can throw, collect, run Java or switch threads, SAVE
 * writes it back; a handler that saved ends in one of the `resume` labels, never in NEXT. See clock.h for the budget.
 */
#include "vm/interp/handlers.h"

#include "vm/compiler/compiler.h"
#include "vm/compiler/exit.h"
#include "vm/interp/arithmetic.h"
#include "vm/interp/clock.h"
#include "vm/interp/faults.h"
#include "vm/interp/install.h"
#include "vm/interp/probing.h"
#include "vm/interp/quicken.h"
#include "vm/interp/shortcut.h"
#include "vm/launch/boot.h"
#include "vm/linking/call_site.h"
#include "vm/linking/resolve.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/monitor.h"
#include "vm/threads/scheduling.h"

#include <math.h>

static int32_t rest_at(union value *frame, const struct instruction *at)
{
    const struct translation *translation = frame_translation(frame, at);
    return translation ? (int32_t)translation_site(translation, at)->rest : 0;
}

static __attribute__((noinline)) void save(struct activation *activation, union value *frame, struct instruction *at,
                                           int64_t budget)
{
    activation->frame = frame;
    activation->at = at;
    machine_clock.remaining = budget + rest_at(frame, at);
}

static const struct switch_case *find_case(const struct switch_table *table, int32_t key)
{
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (table->cases[middle].key == key)
            return &table->cases[middle];
        if (table->cases[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return &table->cases[table->count];
}

/* The compiler inlines a call that has had one target. */
static void note_other_target(union value *frame, const struct instruction *at)
{
    const struct translation *translation = frame_method(frame)->translation;
    struct site *site = &translation->sites[at - translation->code];
    if (site->targets_seen < 2)
        site->targets_seen++;
}

static jref lock_of(union value *frame)
{
    const struct method *method = frame_method(frame);
    return method->access & ACC_STATIC ? method->holder->mirror : frame[0].ref;
}

// clang-format off
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define A fp[pc->a]
#define B fp[pc->b]
#define C fp[pc->c]
#define X_POINTER wide_pointer((uint32_t)pc->x)
#define CALL ((struct call *)pc)

#define DISPATCH goto *wide_pointer(pc->handler)
#define NEXT { pc++; DISPATCH; }
#define SAVE save(activation, fp, pc, budget)
/* Whoever hears of a monitor's new owner may walk the stack and read the clock. */
#define SAVE_FOR_LOCKING if (UNLIKELY(probe_kinds & PROBE_MONITORS)) SAVE
#define THROW(how) { SAVE; how; goto threw; }
#define CHECK_NULL(ref) if (UNLIKELY(!(ref))) goto null_pointer

/* Ends everything that changed the budget. */
#define CHARGE_AND_DISPATCH(ticks) { budget += (ticks); if (UNLIKELY(budget < 0)) goto stop_is_near; DISPATCH; }
#define JUMP(target, ticks) { int32_t charge = (ticks); pc = wide_pointer((uint32_t)(target)); CHARGE_AND_DISPATCH(charge) }

#define COMPUTE(name, result) op_##name: A = (result); NEXT

#define DIVIDES(name) (ARITHMETIC_##name == ARITHMETIC_div || ARITHMETIC_##name == ARITHMETIC_rem)
#define ARITHMETIC_HANDLERS(name, unused)                                  \
    op_i##name: if (DIVIDES(name) && C.i == 0) goto division_by_zero;      \
        A = int_value(java_i##name(B.i, C.i)); NEXT                        \
    op_l##name: if (DIVIDES(name) && C.j == 0) goto division_by_zero;      \
        A = long_value(java_l##name(B.j, C.j)); NEXT                       \
    COMPUTE(i##name##_k, int_value(java_i##name(B.i, pc->x)))              \
    COMPUTE(l##name##_k, long_value(java_l##name(B.j, pc->x)))

#define BRANCH(name, condition) op_##name: if (condition) JUMP(pc->x, pc->y) NEXT
#define BRANCH_HANDLERS(name, test, unused)                                \
    BRANCH(if_i##name, A.i test B.i)                                       \
    BRANCH(if_l##name, A.j test B.j)                                       \
    BRANCH(if_i##name##_k, A.i test (int16_t)pc->b)                        \
    BRANCH(if_l##name##_k, A.j test (int16_t)pc->b)

/* Each of these checks an access, and declares `holder` and `place`. */
#define LOCATE_field(type)                                                 \
    jref holder = B.ref;                                                   \
    CHECK_NULL(holder);                                                    \
    type *place = &OBJECT_FIELD(type, holder, (uint32_t)pc->x)
#define LOCATE_static(type)                                                \
    jref holder = *(jref *)wide_pointer((uint32_t)pc->y);                  \
    type *place = &OBJECT_FIELD(type, holder, (uint32_t)pc->x)
#define LOCATE_element(type)                                               \
    jref holder = B.ref;                                                   \
    uint32_t index = (uint32_t)C.i;                                        \
    CHECK_NULL(holder);                                                    \
    if (UNLIKELY(index >= (uint32_t)array_length(holder))) goto bad_index; \
    type *place = (type *)array_elements(holder) + index

#define GET(where, suffix, type, widen) op_get_##where##_##suffix: { LOCATE_##where(type); A = widen(*place); NEXT }
#define GET_HANDLERS(where)                                                \
    GET(where, byte, int8_t, int_value)                                    \
    GET(where, char, uint16_t, int_value)                                  \
    GET(where, short, int16_t, int_value)                                  \
    GET(where, 32, int32_t, int_value)                                     \
    GET(where, 64, int64_t, long_value)                                    \
    op_get_##where##_ref: { LOCATE_##where(jref); A = ref_value(heap_load(place)); NEXT }

/* bastore serves boolean arrays too; x is their class. */
#define BYTE_MASK_field 0xff
#define BYTE_MASK_static 0xff
#define BYTE_MASK_element (object_at(holder)->class == (uint32_t)pc->x ? 1 : 0xff)

#define CHECK_STORE_field
#define CHECK_STORE_static
#define CHECK_STORE_element                                                                \
    if (A.ref && UNLIKELY(!class_is_subtype(class_of(A.ref), class_of(holder)->component))) \
        goto bad_array_store

#define PUT(where, suffix, type, value) op_put_##where##_##suffix: { LOCATE_##where(type); *place = (type)(value); NEXT }
#define PUT_REFERENCE(where)                                               \
    op_put_##where##_ref: {                                                \
        LOCATE_##where(jref);                                              \
        CHECK_STORE_##where;                                               \
        heap_store(holder, place, A.ref);                                  \
        NEXT                                                               \
    }
#define PUT_HANDLERS(where)                                                \
    PUT(where, boolean, uint8_t, A.i & 1)                                  \
    PUT(where, 8, uint8_t, A.i & BYTE_MASK_##where)                        \
    PUT(where, 16, uint16_t, A.i)                                          \
    PUT(where, 32, int32_t, A.i)                                           \
    PUT(where, 64, int64_t, A.j)                                           \
    PUT_REFERENCE(where)

/* Each of these sets `target`. */
#define SELECT_static target = X_POINTER
#define SELECT_linked if (UNLIKELY(!A.ref) && CALL->cached_class) goto null_pointer; target = X_POINTER
#define SELECT_direct CHECK_NULL(A.ref); target = X_POINTER
#define SELECT_virtual                                                     \
    CHECK_NULL(A.ref);                                                     \
    target = class_of(A.ref)->vtable[(uint32_t)pc->x];                     \
    if (UNLIKELY(narrow_pointer(target) != CALL->link)) {                  \
        CALL->link = narrow_pointer(target);                               \
        note_other_target(fp, pc);                                         \
    }
#define SELECT_interface                                                   \
    CHECK_NULL(A.ref);                                                     \
    if (UNLIKELY(object_at(A.ref)->class != CALL->cached_class))           \
        goto interface_cache_missed;                                       \
    target = X_POINTER

#define COPY_0
#define COPY_1 callee[0] = A
#define COPY_2 COPY_1; callee[1] = B
#define COPY_3 COPY_2; callee[2] = C
#define COPY_4 COPY_3; callee[3] = fp[pc->d]
#define COPY_n                                                             \
    const uint16_t *sources = wide_pointer((uint32_t)pc->y);               \
    for (uint32_t i = 0, count = pc->b; i < count; i++)                    \
        callee[i] = fp[sources[i]]

#define CALL_HANDLER(kind, arity, slots)                                                                  \
    op_call_##kind##_##arity: {                                                                           \
        struct method *target;                                                                            \
        SELECT_##kind;                                                                                    \
        union value *callee = fp + CALL->frame_slots;                                                     \
        if (UNLIKELY(callee > stack_limit))                                                               \
            goto stack_overflow;                                                                          \
        COPY_##arity;                                                                                     \
        if (BY_##kind == BY_linked)                                                                       \
            callee[slots] = ref_value(*(jref *)wide_pointer(CALL->link));                                 \
        frame_header(callee)->call = narrow_pointer(pc);                                                  \
        frame_header(callee)->method = narrow_pointer(target);                                            \
        frame_header(callee)->resume = stub_address(STUB_RETURN_TO_INTERPRETER);                           \
        int32_t charge = CALL->rest - target->tick_length;                                                \
        fp = callee;                                                                                      \
        pc = target->entry;                                                                               \
        CHARGE_AND_DISPATCH(charge)                                                                       \
    }
#define CALL_HANDLERS(kind)                                                                               \
    CALL_HANDLER(kind, 0, 0) CALL_HANDLER(kind, 1, 1) CALL_HANDLER(kind, 2, 2)                            \
    CALL_HANDLER(kind, 3, 3) CALL_HANDLER(kind, 4, 4) CALL_HANDLER(kind, n, pc->b)

#define RUN_COMPILED(address, compiled_budget) {                           \
        crossing.code = wide_pointer((uintptr_t)(address));                \
        crossing.budget = (compiled_budget);                               \
        goto run_compiled;                                                 \
    }

/* `unspent` is what the method would still have cost, had it run on to the end of its code. */
#define RETURN(unspent, result, deliver) {                                 \
        if (frame_header(fp)->resume != stub_address(STUB_RETURN_TO_INTERPRETER)) { \
            crossing.rax = (result).bits;                                  \
            RUN_COMPILED(stub_address(STUB_RESUME), budget + (unspent))    \
        }                                                                  \
        struct call *call = wide_pointer(frame_header(fp)->call);          \
        int32_t charge = (unspent) - call->rest;                           \
        fp -= call->frame_slots;                                           \
        deliver;                                                           \
        pc = (struct instruction *)(call + 1);                             \
        CHARGE_AND_DISPATCH(charge)                                        \
    }
#define RETURN_VALUE(unspent, expression) { union value returned = (expression); RETURN(unspent, returned, fp[call->result] = returned) }

/* Lets another method have the frame of a stub. */
#define BECOME(expression) {                                               \
        struct method *successor = (expression);                           \
        frame_header(fp)->method = narrow_pointer(successor);              \
        pc = successor->entry;                                             \
        CHARGE_AND_DISPATCH(-successor->tick_length)                       \
    }

#define HANDLER_ADDRESS(name, ...) &&op_##name,

/* NOLINTNEXTLINE(readability-function-size): threaded code needs all its labels in one function */
void handlers_run(struct activation *activation)
{
    if (!activation) {
        static const void *const addresses[OP_COUNT] = {OPS(HANDLER_ADDRESS)};
        for (size_t op = 0; op < OP_COUNT; op++)
            op_handlers[op] = narrow_pointer(addresses[op]);
        return;
    }
    const union value *const stack_limit = current_thread->stack_limit;
    union value *fp = activation->frame;
    struct instruction *pc = activation->at;
    int64_t budget = machine_clock.remaining;
    struct crossing crossing;
    if (UNLIKELY(activation->is_thawed)) {
        if (!instruction_is_stub(pc))
            goto waited;
        if (exception_pending())
            goto unwind;
        RETURN_VALUE(0, NO_VALUE)
    }
    if (UNLIKELY(activation->stance != RUNNING)) {
        budget -= rest_at(fp, pc);
        if (activation->stance == IN_NATIVE)
            DISPATCH;
        if (activation->stance == INITIALISING)
            goto op_unresolved;
        if (activation->stance == STOPPED)
            goto stopped;
        monitor_enter_or_unmount(0);
        goto waited;
    }
    CHARGE_AND_DISPATCH(-frame_method(fp)->tick_length)

    /* Values and arithmetic. */
    COMPUTE(move, B)
    COMPUTE(constant, (union value){.bits = pc->wide})
    COMPUTE(load_cell, ref_value(*(jref *)X_POINTER))
    INTEGER_ARITHMETIC(ARITHMETIC_HANDLERS, )
    COMPUTE(fadd, float_value(java_fadd(B.f, C.f)))
    COMPUTE(dadd, double_value(java_dadd(B.d, C.d)))
    COMPUTE(fsub, float_value(B.f - C.f))
    COMPUTE(dsub, double_value(B.d - C.d))
    COMPUTE(fmul, float_value(java_fmul(B.f, C.f)))
    COMPUTE(dmul, double_value(java_dmul(B.d, C.d)))
    COMPUTE(fdiv, float_value(B.f / C.f))
    COMPUTE(ddiv, double_value(B.d / C.d))
    COMPUTE(frem, float_value(fmodf(B.f, C.f)))
    COMPUTE(drem, double_value(java_drem(B.d, C.d)))
    COMPUTE(ineg, int_value(java_isub(0, B.i)))
    COMPUTE(lneg, long_value(java_lsub(0, B.j)))
    COMPUTE(fneg, int_value(B.i ^ INT32_MIN))
    COMPUTE(dneg, long_value(B.j ^ INT64_MIN))
    COMPUTE(i2l, long_value(B.i))
    COMPUTE(i2f, float_value((float)B.i))
    COMPUTE(i2d, double_value(B.i))
    COMPUTE(l2i, int_value(B.i))
    COMPUTE(l2f, float_value((float)B.j))
    COMPUTE(l2d, double_value((double)B.j))
    COMPUTE(f2i, int_value(java_d2i(B.f)))
    COMPUTE(f2l, long_value(java_d2l(B.f)))
    COMPUTE(f2d, double_value(B.f))
    COMPUTE(d2i, int_value(java_d2i(B.d)))
    COMPUTE(d2l, long_value(java_d2l(B.d)))
    COMPUTE(d2f, float_value((float)B.d))
    COMPUTE(i2b, int_value((int8_t)B.i))
    COMPUTE(i2c, int_value((uint16_t)B.i))
    COMPUTE(i2s, int_value((int16_t)B.i))
    COMPUTE(lcmp, int_value((B.j > C.j) - (B.j < C.j)))
    COMPUTE(fcmpl, int_value(java_compare(B.f, C.f, -1)))
    COMPUTE(fcmpg, int_value(java_compare(B.f, C.f, 1)))
    COMPUTE(dcmpl, int_value(java_compare(B.d, C.d, -1)))
    COMPUTE(dcmpg, int_value(java_compare(B.d, C.d, 1)))

    /* Branches. */
    CONDITIONS(BRANCH_HANDLERS, )
op_jump:
    JUMP(pc->x, pc->y)
op_table_switch: {
    const struct switch_table *table = X_POINTER;
    uint32_t index = (uint32_t)A.i - (uint32_t)table->cases[0].key;
    const struct switch_case *chosen = &table->cases[index < table->count ? index : table->count];
    JUMP(chosen->target, chosen->ticks)
}
op_lookup_switch: {
    const struct switch_case *chosen = find_case(X_POINTER, A.i);
    JUMP(chosen->target, chosen->ticks)
}

    /* Fields and elements. */
    GET_HANDLERS(field)
    GET_HANDLERS(static)
    GET_HANDLERS(element)
    PUT_HANDLERS(field)
    PUT_HANDLERS(static)
    PUT_HANDLERS(element)
op_get_referent:
    CHECK_NULL(B.ref);
    SAVE;
    A = ref_value(heap_read_referent(B.ref));
    goto resume_after;
op_array_length:
    CHECK_NULL(B.ref);
    A = int_value(array_length(B.ref));
    NEXT

    /* Allocation. */
    jref made;
op_new_object:
    made = heap_try_allocate((uint32_t)pc->y);
    if (UNLIKELY(!made))
        goto op_new_reference;
    object_at(made)->class = (uint32_t)pc->x;
    A = ref_value(made);
    NEXT
op_new_reference:
    SAVE;
    made = object_new(X_POINTER);
    goto allocated;
op_new_array:
    if (B.i >= 0 && (made = heap_try_allocate(array_bytes(X_POINTER, B.i)))) {
        object_at(made)->class = (uint32_t)pc->x;
        ((struct array *)object_at(made))->length = B.i;
        A = ref_value(made);
        NEXT
    }
op_new_array_slowly:
    SAVE;
    made = array_new(X_POINTER, B.i);
    goto allocated;
op_new_old_object:
    heap_pretenure_next();
    goto op_new_reference;
op_new_old_array:
    heap_pretenure_next();
    goto op_new_array_slowly;
op_new_nested_array:
    SAVE;
    made = array_new_nested(X_POINTER, pc->c, &B);
allocated:
    if (!made)
        goto threw;
    A = ref_value(made);
    goto resume_after;

    /* Types. A cast remembers in y the last class that passed. */
op_check_cast:
    if (B.ref && UNLIKELY(object_at(B.ref)->class != (uint32_t)pc->y)) {
        if (UNLIKELY(!class_is_subtype(class_of(B.ref), X_POINTER)))
            THROW(throw_class_cast(class_of(B.ref), X_POINTER))
        pc->y = (int32_t)object_at(B.ref)->class;
    }
    NEXT
    COMPUTE(instance_of, bool_value(B.ref && class_is_subtype(class_of(B.ref), X_POINTER)))

    /* Monitors. */
op_monitor_enter:
    CHECK_NULL(B.ref);
    SAVE_FOR_LOCKING;
    if (monitor_try_enter(B.ref, fp))
        NEXT
    SAVE;
    monitor_enter_or_unmount(B.ref);
    goto waited;
op_monitor_exit:
    CHECK_NULL(B.ref);
    SAVE_FOR_LOCKING;
    if (UNLIKELY(!monitor_exit(B.ref)))
        THROW(fault_monitor_state())
    NEXT
op_lock_method:
    SAVE_FOR_LOCKING;
    if (monitor_try_enter(lock_of(fp), fp))
        NEXT
    SAVE;
    monitor_enter_or_unmount(lock_of(fp));
waited:
    if (exception_pending())
        goto unwind;
    goto resume_after;

    /* Calls and returns. A return masks its value with y, which narrows booleans and chars. */
    CALL_HANDLERS(static)
    CALL_HANDLERS(direct)
    CALL_HANDLERS(virtual)
    CALL_HANDLERS(interface)
    CALL_HANDLERS(linked)
interface_cache_missed: {
    const struct call_target *link = wide_pointer(CALL->link);
    SAVE;
    struct method *selected = select_interface_method(class_of(A.ref), link->named, link->method);
    if (!selected)
        goto threw;
    note_other_target(fp, pc);
    CALL->cached_class = object_at(A.ref)->class;
    pc->x = (int32_t)narrow_pointer(selected);
    goto run_plain;
}
op_return_unlocking:
    if (UNLIKELY(fp == activation->outermost && !activation->outer)) {
        SAVE;
        boot_note_last_return(frame_method(fp));
        budget = machine_clock.remaining - rest_at(fp, pc);
    }
    SAVE_FOR_LOCKING;
    if (UNLIKELY(monitor_exit_frame(fp) != !!(frame_method(fp)->access & ACC_SYNCHRONIZED)))
        THROW(fault_monitor_state())
    RETURN_VALUE(pc->x, long_value(A.j & pc->y))
op_return_value:
    RETURN_VALUE(pc->x, long_value(A.j & pc->y))
op_return_void:
    RETURN(pc->x, NO_VALUE, )
op_shortcut: {
    SAVE;
    struct leaf_attempt attempt = ((const struct shortcut *)X_POINTER)->attempt(fp);
    if (!attempt.is_done)
        goto resume_after;
    budget = machine_clock.remaining;
    RETURN_VALUE(0, attempt.result)
}
op_register_finalizer:
    if (!class_of(fp[0].ref)->has_finalizer)
        NEXT
    SAVE;
    object_register_finalizer(fp[0].ref);
    if (exception_pending())
        goto unwind;
    goto resume_after;

    /* Stubs. Their frames hold just the arguments, and cost no ticks. */
op_leave:
    machine_clock.remaining = budget;
    return;
op_translate:
    SAVE;
    if (!translate(frame_method(fp)))
        goto unwind;
    BECOME(frame_method(fp))
op_bind_native: {
    struct method *method = frame_method(fp);
    SAVE;
    if (!install_native(method, native_bind(method)))
        goto unwind;
    budget = machine_clock.remaining;
    BECOME(method)
}
op_native: {
    activation->frame = fp;
    activation->at = pc;
    machine_clock.remaining = budget;
    union value result = frame_method(fp)->native(fp);
    if (UNLIKELY(exception_pending()))
        goto unwind;
    budget = machine_clock.remaining;
    RETURN_VALUE(0, result)
}
op_synchronized_native: {
    SAVE;
    monitor_enter(lock_of(fp), fp);
    union value result = frame_method(fp)->native(fp);
    if (exception_pending())
        goto unwind;
    monitor_exit_frame(fp);
    budget = machine_clock.remaining;
    RETURN_VALUE(0, result)
}
op_forward:
    BECOME(frame_method(fp)->successor)
op_abstract:
    SAVE;
    throw_abstract_method(class_of(fp[0].ref), frame_method(fp));
    goto unwind;

    /* The primitives of method handles. All but the first find a MemberName after the arguments. */
#define MEMBER_NAME fp[frame_method(fp)->argument_slots - 1].ref
op_invoke_basic:
    BECOME(call_site_handle_entry(fp[0].ref))
op_link_to_direct:
    if (UNLIKELY(!(call_site_member_method(MEMBER_NAME)->access & ACC_STATIC) && !fp[0].ref))
        goto null_receiver;
    BECOME(call_site_member_method(MEMBER_NAME))
op_link_to_dispatched: {
    if (UNLIKELY(!fp[0].ref))
        goto null_receiver;
    SAVE;
    struct method *selected = call_site_select(MEMBER_NAME, class_of(fp[0].ref));
    if (!selected)
        goto unwind;
    BECOME(selected)
}
null_receiver:
    SAVE;
    throw_null_pointer();
    goto unwind;

    /* First runs. A type is not resolved for the sake of a null. */
op_unresolved_type_test:
    if (!B.ref) {
        A = bool_value(false);
        NEXT
    }
    enum op chosen_op;
op_unresolved:
    SAVE;
    chosen_op = quicken(frame_method(fp), pc);
    if (exception_pending())
        goto threw;
    if (probe_reasons(frame_method(fp), pc, chosen_op)) {
        chosen_op = probe_pass(fp, pc, chosen_op, PROBE_RESOLVED);
        goto run_chosen;
    }
    /* The Java code that resolution ran may have passed the stop. */
    if (machine_clock.remaining <= 0 && translation_site(frame_method(fp)->translation, pc)->stop_point) {
        scheduling_reach_stop();
        if (!exception_pending() && probe_reasons(frame_method(fp), pc, chosen_op))
            chosen_op = probe_pass(fp, pc, chosen_op, PROBE_RESOLVED);
    }
    goto run_chosen;
op_operands:
op_probe:
    SAVE;
    chosen_op = probe_pass(fp, pc, translation_site(frame_method(fp)->translation, pc)->op, PROBE_UNTOLD);
run_chosen:
    if (exception_pending())
        goto threw;
    budget = machine_clock.remaining - rest_at(fp, pc);
    if (budget < 0)
        clock_place_trap(frame_method(fp)->translation, pc + 1, budget);
    goto *wide_pointer(op_handlers[chosen_op]);
op_skip:
    NEXT

    /* Compiled code. */
op_warm:
    activation->frame = fp; /* in case all code is discarded */
    if (compiler_warm(frame_method(fp)))
        DISPATCH;
run_plain: {
    const struct site *site = translation_site(frame_method(fp)->translation, pc);
    goto *wide_pointer(op_handlers[site->probed ? OP_probe : site->op]);
}
op_compiled: {
    const struct translation *translation = frame_method(fp)->translation;
    const struct compiled_entry *entry = &translation->entries[pc - translation->code];
    if (budget < entry->offset || fp + translation->extent > stack_limit)
        goto run_plain;
    RUN_COMPILED(entry->address, budget - entry->offset)
}
run_compiled:
    crossing.activation = activation;
    crossing.frame = fp;
    crossing.stack_limit = stack_limit;
    crossing_run(&crossing);
    fp = crossing.frame;
    budget = crossing.budget;
    if (crossing.cause == CROSSING_CALL)
        BECOME(frame_method(fp))
    if (crossing.cause == CROSSING_RETURN)
        RETURN_VALUE(0, (union value){.bits = crossing.rax})
    if (crossing.cause == CROSSING_THROW)
        goto unwind;
    struct resumption resumption = exit_take(&crossing);
    fp = resumption.frame;
    pc = resumption.at;
    budget = resumption.budget;
    /* The frame and the clock were saved for the observers. */
    if (resumption.probe_stage != PROBE_UNTOLD) {
        chosen_op = probe_pass(fp, pc, translation_site(frame_method(fp)->translation, pc)->op, resumption.probe_stage);
        goto run_chosen;
    }
    if (budget >= 0 && pc->handler == op_handlers[OP_compiled] && !resumption.may_come_back)
        goto run_plain;
    CHARGE_AND_DISPATCH(0)

    /* Stopping. A trap can be stale, left from before the budget grew or by another thread. */
op_trap:
    clock_remove_trap();
    if (translation_site(frame_method(fp)->translation, pc)->probed)
        goto op_probe;
    SAVE;
    if (machine_clock.remaining <= 0) {
    stopped:
        scheduling_reach_trap();
        if (exception_pending())
            goto threw;
    }
    budget = machine_clock.remaining - rest_at(fp, pc);
    CHARGE_AND_DISPATCH(0)
resume_after:
    budget = machine_clock.remaining - rest_at(fp, pc);
    pc++;
    CHARGE_AND_DISPATCH(0)
stop_is_near:
    clock_place_trap(frame_translation(fp, pc), pc, budget);
    DISPATCH;

    /* Exceptions. The bytecode that throws counts as executed. */
op_throw:
    CHECK_NULL(B.ref);
    THROW(throw_object(B.ref))
null_pointer:
    THROW(throw_null_pointer())
bad_index:
    THROW(fault_index(B.ref, C.i))
bad_array_store:
    THROW(fault_array_store(A.ref))
division_by_zero:
    THROW(fault_division())
stack_overflow:
    THROW(throw_stack_overflow())
threw:
    machine_clock.remaining--;
unwind: {
    int32_t rest = frame_unwind(activation);
    if (rest < 0)
        return;
    fp = activation->frame;
    pc = activation->at;
    budget = machine_clock.remaining;
    CHARGE_AND_DISPATCH(-rest)
}
}
// clang-format on
