/* Each stub does what vm/threads/monitor.c does for a monitor without queues that is the last in its thread's list,
 * while no effects are probed. For all else it calls that. */
#include "vm/compiler/locking.h"

#include "vm/compiler/sequences.h"
#include "vm/interp/probing.h"
#include "vm/threads/monitor.h"

#define THREAD_FIELD(field) at_offset(RCX, offsetof(struct thread, field))
/* RSI points just past the thread's last lock. */
#define LOCK_FIELD(index, field) \
    at_offset(RSI, (index) * (int64_t)sizeof(struct held_lock) + (int64_t)offsetof(struct held_lock, field))

enum { LOCK_SHIFT = 4 };
_Static_assert(sizeof(struct held_lock) == 1 << LOCK_SHIFT, "a lock is found by a shift");

static const enum reg borrowed[] = {RSI, RDI};

static struct place_operand state_of(enum reg object)
{
    return in_object(object, offsetof(struct object, state));
}

static void give_back(void)
{
    for (size_t i = COUNT_OF(borrowed); i-- > 0;)
        x86_unary(X86_POP, in_register(borrowed[i]));
}

/* Returns the way to the C function. Leaves the number of locks in RDI. */
static const void *begin(const void *function)
{
    uint8_t *start = x86_jump(ALWAYS, NULL);
    const void *slow = x86_cursor;
    give_back();
    x86_load_constant(RCX, (uintptr_t)function);
    x86_jump(ALWAYS, stub_address(STUB_HELP_KEEPING_VECTORS));
    x86_aim_here(start);
    for (size_t i = 0; i < COUNT_OF(borrowed); i++)
        x86_unary(X86_PUSH, in_register(borrowed[i]));
    x86(X86_LOAD, RCX, at_address(&probe_kinds));
    x86_with_constant(X86_AND, in_register(RCX), PROBES_OF_EFFECTS);
    x86_jump(IF_NOT_EQUAL, slow);
    x86(X86_LOAD | X86_WIDE, RCX, at_address(&current_thread));
    x86(X86_LOAD, RDI, THREAD_FIELD(locks.count));
    x86_move(RSI, RDI);
    x86_shift(X86_SHIFT_LEFT | X86_WIDE, RSI, LOCK_SHIFT);
    x86(X86_ADD | X86_WIDE, RSI, THREAD_FIELD(locks.items));
    return slow;
}

static void succeed(void)
{
    give_back();
    x86_load_constant(RAX, true);
    x86_return();
}

void locking_write_lock(void)
{
    const void *slow = begin(monitor_try_enter);
    x86(X86_CMP, RDI, THREAD_FIELD(locks.capacity));
    x86_jump(IF_NOT_BELOW, slow);
    x86_with_constant(X86_CMP, THREAD_FIELD(slot), HAS_QUEUES);
    x86_jump(IF_NOT_BELOW, slow);
    x86(X86_LOAD, RDI, state_of(RAX));
    x86_with_constant(X86_AND, in_register(RDI), LOCK_BITS);
    uint8_t *is_free = x86_jump(IF_EQUAL, NULL);
    x86_shift(X86_SHIFT_RIGHT, RDI, OBJECT_COLLECTOR_BITS);
    x86(X86_SUB, RDI, THREAD_FIELD(slot));
    x86_jump(IF_NOT_EQUAL, slow);
    uint8_t *is_held_again = x86_jump(ALWAYS, NULL);
    x86_aim_here(is_free);
    x86(X86_LOAD, RDI, THREAD_FIELD(slot));
    x86_shift(X86_SHIFT_LEFT, RDI, OBJECT_COLLECTOR_BITS);
    x86(X86_OR, RDI, state_of(RAX));
    x86(X86_STORE, RDI, state_of(RAX));
    x86_load_constant(RDI, true);
    x86_aim_here(is_held_again);
    x86(X86_STORE, RAX, LOCK_FIELD(0, object));
    x86(X86_STORE, RDI, LOCK_FIELD(0, outermost));
    x86(X86_STORE | X86_WIDE, RDX, LOCK_FIELD(0, frame));
    x86_unary(X86_INCREMENT, THREAD_FIELD(locks.count));
    succeed();
}

static void leave_last_lock(const void *slow)
{
    x86_with_constant(X86_CMP | X86_BYTES, LOCK_FIELD(-1, outermost), false);
    uint8_t *stays_held = x86_jump(IF_EQUAL, NULL);
    x86(X86_LOAD, RSI, LOCK_FIELD(-1, object));
    x86(X86_LOAD, RDI, state_of(RSI));
    x86_with_constant(X86_AND, in_register(RDI), HAS_QUEUES << OBJECT_COLLECTOR_BITS);
    x86_jump(IF_NOT_EQUAL, slow);
    x86_with_constant(X86_AND, state_of(RSI), ~LOCK_BITS);
    x86_aim_here(stays_held);
    x86_unary(X86_DECREMENT, THREAD_FIELD(locks.count));
    succeed();
}

void locking_write_unlock(void)
{
    const void *slow = begin(monitor_exit);
    x86(X86_TEST, RDI, in_register(RDI));
    x86_jump(IF_EQUAL, slow);
    x86(X86_CMP, RAX, LOCK_FIELD(-1, object));
    x86_jump(IF_NOT_EQUAL, slow);
    leave_last_lock(slow);
}

/* The interpreter notes the last return of a thread. */
static bool unlock_frame(uint32_t count, const union value *frame)
{
    return frame != current_thread->activation->outermost && monitor_try_exit_frame(count, frame);
}

void locking_write_unlock_frame(void)
{
    const void *slow = begin(unlock_frame);
    x86(X86_LOAD | X86_WIDE, RDI, THREAD_FIELD(activation));
    x86(X86_CMP | X86_WIDE, RDX, at_offset(RDI, offsetof(struct activation, outermost)));
    x86_jump(IF_EQUAL, slow);
    /* The lock below those that it is to leave must be another frame's. */
    x86(X86_CMP, RAX, THREAD_FIELD(locks.count));
    x86_jump(IF_ABOVE, slow);
    uint8_t *has_no_other = x86_jump(IF_EQUAL, NULL);
    x86_multiply_by(X86_WIDE, RDI, in_register(RAX), -(int32_t)sizeof(struct held_lock));
    x86(X86_CMP | X86_WIDE, RDX, at_index(RSI, RDI, 0, LOCK_FIELD(-1, frame).displacement));
    x86_jump(IF_EQUAL, slow);
    x86_aim_here(has_no_other);
    x86(X86_TEST, RAX, in_register(RAX));
    uint8_t *has_one = x86_jump(IF_NOT_EQUAL, NULL);
    succeed();
    x86_aim_here(has_one);
    x86(X86_CMP | X86_WIDE, RDX, LOCK_FIELD(-1, frame));
    x86_jump(IF_NOT_EQUAL, slow);
    leave_last_lock(slow);
}
