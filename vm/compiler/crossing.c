/* Writes the stubs. */
#include "vm/compiler/crossing.h"

#include "vm/arena/failure.h"
#include "vm/compiler/locking.h"
#include "vm/compiler/lookup.h"
#include "vm/compiler/profile.h"
#include "vm/interp/clock.h"
#include "vm/linking/call_site.h"

enum { RED_ZONE_BYTES = 128, STACK_ALIGNMENT = 16 };

#define CROSSING at_offset(RSP, 16)
#define CROSSING_FIELD(base, field) at_offset(base, offsetof(struct crossing, field))

static const enum reg kept_by_c[] = {RBX, RBP, R12, R13, R14, R15}, lost_to_c[] = {RSI, RDI, R8, R9, R10, R11};

static void push_all(const enum reg *registers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        x86_unary(X86_PUSH, in_register(registers[i]));
}

static void pop_all(const enum reg *registers, size_t count)
{
    while (count-- > 0)
        x86_unary(X86_POP, in_register(registers[count]));
}

static void move_c_stack(int32_t bytes)
{
    x86(X86_LEA | X86_WIDE, RSP, at_offset(RSP, bytes));
}

void crossing_emit_arrival(void)
{
    x86_unary(X86_POP, HEADER_FIELD(0, resume));
    x86(X86_STORE, RAX, HEADER_FIELD(0, method));
}

void crossing_emit_return(void)
{
    x86_unary(X86_PUSH, HEADER_FIELD(0, resume));
    x86_return();
}

void crossing_emit_help(const void *function)
{
    x86_load_constant(RCX, (uintptr_t)function);
    x86_call(stub_address(STUB_HELP));
}

static void leave_for(enum crossing_cause cause)
{
    x86_load_constant(RCX, cause);
    x86_jump(ALWAYS, stub_address(STUB_LEAVE));
}

static void write_return_to_interpreter(void)
{
    leave_for(CROSSING_RETURN);
}

static void write_call_interpreter(void)
{
    crossing_emit_arrival();
    leave_for(CROSSING_CALL);
}

/* As the interpreter's OP_native. */
static void write_call_native(void)
{
    crossing_emit_arrival();
    x86(X86_LOAD | X86_WIDE, RCX, ACTIVATION);
    x86(X86_STORE | X86_WIDE, FRAME, at_offset(RCX, offsetof(struct activation, frame)));
    x86_store_constant(X86_WIDE, at_offset(RCX, offsetof(struct activation, at)),
                       (int32_t)narrow_pointer(instruction_stub(OP_native)));
    x86(X86_STORE | X86_WIDE, BUDGET, at_address(&machine_clock.remaining));
    x86_move(RDI, FRAME);
    x86_unary(X86_CALL, at_offset(RAX, offsetof(struct method, native)));
    x86(X86_LOAD | X86_WIDE, BUDGET, at_address(&machine_clock.remaining));
    x86(X86_LOAD | X86_WIDE, RCX, at_address(&current_thread));
    x86_with_constant(X86_CMP, at_offset(RCX, offsetof(struct thread, exception)), 0);
    uint8_t *threw = x86_jump(IF_NOT_EQUAL, NULL);
    crossing_emit_return();
    x86_aim_here(threw);
    leave_for(CROSSING_THROW);
}

static void write_call_handle(void)
{
    x86_move(RDI, RAX);
    x86_move(RSI, FRAME);
    x86_unary(X86_PUSH, in_register(RAX));
    x86_call(call_site_known_target);
    x86_unary(X86_POP, in_register(RCX));
    x86(X86_TEST | X86_WIDE, RAX, in_register(RAX));
    x86(X86_MOVE_IF + IF_EQUAL, RAX, in_register(RCX));
    x86_jump(IF_EQUAL, stub_address(STUB_CALL_INTERPRETER));
    x86_unary(X86_JUMP, at_offset(RAX, offsetof(struct method, compiled_entry)));
}

static void write_enter(void)
{
    move_c_stack(-RED_ZONE_BYTES);
    push_all(kept_by_c, COUNT_OF(kept_by_c));
    x86(X86_STORE | X86_WIDE, RSI, CROSSING_FIELD(RDI, back));
    x86(X86_STORE | X86_WIDE, RSP, CROSSING_FIELD(RDI, c_stack));
    x86_with_constant(X86_AND | X86_WIDE, in_register(RSP), -STACK_ALIGNMENT);
    push_all((const enum reg[]){RDI, RDI}, 2); /* twice, for the alignment */
    x86_unary(X86_PUSH, CROSSING_FIELD(RDI, activation));
    x86_unary(X86_PUSH, CROSSING_FIELD(RDI, stack_limit));
    x86(X86_LOAD | X86_WIDE, RAX, CROSSING_FIELD(RDI, rax));
    x86(X86_LOAD | X86_WIDE, FRAME, CROSSING_FIELD(RDI, frame));
    x86(X86_LOAD | X86_WIDE, BUDGET, CROSSING_FIELD(RDI, budget));
    x86_unary(X86_JUMP, CROSSING_FIELD(RDI, code));
}

static void write_exit(void)
{
    x86_unary(X86_PUSH, in_register(RAX));
    x86(X86_LOAD | X86_WIDE, RAX, at_offset(RSP, CROSSING.displacement + (int64_t)sizeof(void *)));
    for (enum reg reg = RAX; reg < REGISTER_COUNT; reg++) {
        if ((PLAIN_REGISTERS | 1U << RCX | 1U << RDX) >> reg & 1)
            x86(X86_STORE | X86_WIDE, reg, CROSSING_FIELD(RAX, values[reg]));
        x86(X86_FROM_VECTOR | X86_WIDE, reg, CROSSING_FIELD(RAX, values[REGISTER_COUNT + reg]));
    }
    x86_unary(X86_POP, in_register(RAX));
    leave_for(CROSSING_EXIT);
}

static void write_leave(void)
{
    x86(X86_LOAD | X86_WIDE, RDX, CROSSING);
    x86(X86_STORE | X86_WIDE, RAX, CROSSING_FIELD(RDX, rax));
    x86(X86_STORE | X86_WIDE, RCX, CROSSING_FIELD(RDX, cause));
    x86(X86_STORE | X86_WIDE, FRAME, CROSSING_FIELD(RDX, frame));
    x86(X86_STORE | X86_WIDE, BUDGET, CROSSING_FIELD(RDX, budget));
    x86(X86_LOAD | X86_WIDE, RSP, CROSSING_FIELD(RDX, c_stack));
    pop_all(kept_by_c, COUNT_OF(kept_by_c));
    move_c_stack(RED_ZONE_BYTES);
    x86_unary(X86_JUMP, CROSSING_FIELD(RDX, back));
}

static void write_help(void)
{
    push_all(lost_to_c, COUNT_OF(lost_to_c));
    move_c_stack(-(int32_t)sizeof(void *));
    x86_move(RDI, RAX);
    x86_move(RSI, RDX);
    x86_unary(X86_CALL, in_register(RCX));
    move_c_stack(sizeof(void *));
    pop_all(lost_to_c, COUNT_OF(lost_to_c));
    x86_return();
}

static void write_help_keeping_vectors(void)
{
    enum { KEPT = REGISTER_COUNT - 1 }; /* the last is scratch, and an odd number aligns the stack */
    move_c_stack(-KEPT * (int32_t)sizeof(double));
    for (uint32_t i = 0; i < KEPT; i++)
        x86(X86_FROM_VECTOR | X86_WIDE, i, at_offset(RSP, (int64_t)(i * sizeof(double))));
    x86_call(stub_address(STUB_HELP));
    for (uint32_t i = 0; i < KEPT; i++)
        x86(X86_TO_VECTOR | X86_WIDE, i, at_offset(RSP, (int64_t)(i * sizeof(double))));
    move_c_stack(KEPT * sizeof(double));
    x86_return();
}

void crossing_write_stubs(void)
{
    static void (*const writers[STUB_COUNT])(void) = {[STUB_RETURN_TO_INTERPRETER] = write_return_to_interpreter,
                                                      [STUB_CALL_INTERPRETER] = write_call_interpreter,
                                                      [STUB_CALL_NATIVE] = write_call_native,
                                                      [STUB_CALL_HANDLE] = write_call_handle,
                                                      [STUB_ENTER] = write_enter,
                                                      [STUB_RESUME] = crossing_emit_return,
                                                      [STUB_EXIT] = write_exit,
                                                      [STUB_LEAVE] = write_leave,
                                                      [STUB_HELP] = write_help,
                                                      [STUB_HELP_KEEPING_VECTORS] = write_help_keeping_vectors,
                                                      [STUB_LOOK_UP] = lookup_write_stub,
                                                      [STUB_COUNT_RECEIVER] = profile_write_stub,
                                                      [STUB_LOCK] = locking_write_lock,
                                                      [STUB_UNLOCK] = locking_write_unlock,
                                                      [STUB_UNLOCK_FRAME] = locking_write_unlock_frame};
    arena_use((void *)ARENA_COMPILED_START, (size_t)STUB_COUNT * STUB_BYTES);
    for (enum stub stub = 0; stub < STUB_COUNT; stub++) {
        x86_cursor = (uint8_t *)stub_address(stub);
        writers[stub]();
        INVARIANT(x86_cursor <= (const uint8_t *)stub_address(stub + 1));
    }
}
