/* Entering the interpreter from C, and the stubs that methods start with. */
#include "vm/interp/interpreter.h"

#include "vm/classfile/descriptor.h"
#include "vm/classlib/library.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/crossing.h"
#include "vm/interp/handlers.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"

#include <string.h>

uint32_t op_handlers[OP_COUNT] MACHINE_STATE;

static struct instruction stubs[OP_COUNT] MACHINE_STATE;

/* What the outermost frame of an activation returns to. */
static struct {
    struct call call;
    struct instruction leave;
} call_from_c MACHINE_STATE;

struct instruction *instruction_stub(enum op op)
{
    return &stubs[op];
}

void interpreter_initialise(void)
{
    handlers_run(NULL);
    for (enum op op = 0; op < OP_COUNT; op++)
        if (op_is(op, KIND_STUB))
            instruction_stub(op)->handler = op_handlers[op];
    call_from_c.call.frame_slots = 1 + FRAME_HEADER_SLOTS;
    compiler_initialise();
    call_from_c.leave.handler = op_handlers[OP_leave];
}

void interpreter_prepare_method(struct method *method)
{
    method->argument_slots =
        (uint16_t)(descriptor_parameter_slots(method->descriptor->text) + !(method->access & ACC_STATIC));
    method->compiled_entry = stub_address(STUB_CALL_INTERPRETER);
    bool is_native = method->access & ACC_NATIVE || library_replaces(method);
    method->entry = instruction_stub(method->access & ACC_ABSTRACT ? OP_abstract
                                     : is_native                   ? OP_bind_native
                                                                   : OP_translate);
}

void interpreter_forward_method(struct method *method, struct method *successor)
{
    method->successor = successor;
    method->entry = instruction_stub(OP_forward);
    method->compiled_entry = stub_address(STUB_CALL_INTERPRETER);
    method->tick_length = 0;
}

static union value *place_outermost_frame(void)
{
    union value *result = frame_stack_top(), *frame = result + 1 + FRAME_HEADER_SLOTS;
    *result = NO_VALUE;
    *frame_header(frame) =
        (struct frame_header){.call = narrow_pointer(&call_from_c), .resume = stub_address(STUB_RETURN_TO_INTERPRETER)};
    return frame;
}

union value interpreter_run(struct method *method, const union value *args, bool is_resumable)
{
    if (!call_depth_enter())
        return NO_VALUE;
    struct thread *thread = current_thread;
    union value *frame = place_outermost_frame();
    if (method->argument_slots)
        memcpy(frame, args, method->argument_slots * sizeof *args);
    frame_header(frame)->method = narrow_pointer(method);
    struct activation activation = {.frame = frame,
                                    .at = method->entry,
                                    .outermost = frame,
                                    .is_resumable = is_resumable,
                                    .outer = thread->activation};
    thread->activation = &activation;
    handlers_run(&activation);
    thread->activation = activation.outer;
    call_depth_leave();
    return frame[-1 - FRAME_HEADER_SLOTS];
}

static union value run_frames(struct activation activation, void (*thaw)(struct activation *activation))
{
    if (!call_depth_enter())
        return NO_VALUE;
    struct thread *thread = current_thread;
    activation.outermost = place_outermost_frame();
    activation.outer = thread->activation;
    thread->activation = &activation;
    thaw(&activation);
    handlers_run(&activation);
    thread->activation = activation.outer;
    call_depth_leave();
    return activation.outermost[-1 - FRAME_HEADER_SLOTS];
}

void interpreter_resume(void (*thaw)(struct activation *activation))
{
    run_frames((struct activation){.is_thawed = true}, thaw);
}

union value interpreter_reenter(void)
{
    return run_frames((struct activation){.is_resumable = true}, reentry->thaw);
}
