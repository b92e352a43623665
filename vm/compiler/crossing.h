/* How control passes between the interpreter and compiled code, and between compiled methods.
 *
 * Both use the same Java frames, and compiled code keeps nothing on the C stack: a callee moves its return address to
 * its frame's header, and pushes it again to return. So the processor still predicts returns, and compiled code can
 * leave for the interpreter anywhere. Across a call or a return, BUDGET is the number of ticks before the next stop,
 * RAX is the callee or its result, and FRAME is the callee's. */
#pragma once

#include "vm/compiler/x86.h"
#include "vm/interp/frame.h"

/* RAX, RCX and RDX are scratch, and the plain registers hold Java values. */
#define FRAME RBP
#define BUDGET R12
#define PLAIN_REGISTERS                                                                                        \
    (1U << RBX | 1U << RSI | 1U << RDI | 1U << R8 | 1U << R9 | 1U << R10 | 1U << R11 | 1U << R13 | 1U << R14 | \
     1U << R15)

/* Between its arrival and its return, every method has the same C stack pointer, and these lie there. */
#define STACK_LIMIT at_offset(RSP, 0)
#define ACTIVATION at_offset(RSP, 8)

/* Code that all compiled methods share. */
enum stub {
    STUB_RETURN_TO_INTERPRETER, /* the return address of a frame whose caller is interpreted */
    STUB_CALL_INTERPRETER,      /* the compiled entry of a method that has none of its own */
    STUB_CALL_NATIVE,
    STUB_CALL_HANDLE, /* the primitives of method handles */
    STUB_ENTER,       /* from the interpreter: loads the registers and goes in */
    STUB_RESUME,      /* returns from FRAME */
    STUB_EXIT,        /* to the interpreter, as the struct exit in RAX says */
    STUB_LEAVE,
    STUB_HELP, /* RAX = (the C function in RCX)(RAX, RDX), which must not collect; changes only the scratch */
    STUB_HELP_KEEPING_VECTORS,
    STUB_LOOK_UP,        /* RAX = what the class in RAX gives for the selector in RDX; see lookup.h */
    STUB_COUNT_RECEIVER, /* the class in RAX, in the struct receivers at RDX */
    STUB_LOCK,           /* these three: see locking.h */
    STUB_UNLOCK,
    STUB_UNLOCK_FRAME,
    STUB_COUNT,
};

enum { STUB_BYTES = 320 };

static inline const void *stub_address(enum stub stub)
{
    return (const char *)ARENA_COMPILED_START + (size_t)stub * STUB_BYTES;
}

/* Why compiled code came back. */
enum crossing_cause { CROSSING_EXIT, CROSSING_CALL, CROSSING_RETURN, CROSSING_THROW };

struct crossing {
    uint64_t rax, cause; /* an enum crossing_cause */
    union value *frame;
    int64_t budget;
    const void *code; /* where to go in */
    const union value *stack_limit;
    struct activation *activation;
    const void *c_stack, *back;
    uint64_t values[2 * REGISTER_COUNT]; /* the registers of both kinds, at an exit */
};

/* Runs compiled code until it comes back. It jumps, since a call would put the processor's
 * stack of return addresses out of step. */
static inline __attribute__((always_inline)) void crossing_run(struct crossing *crossing)
{
    const void *enter = stub_address(STUB_ENTER);
    __asm__ volatile("lea 1f(%%rip), %%rsi; jmp *%%rax; 1:"
                     : "+D"(crossing), "+a"(enter)
                     :
                     : "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5",
                       "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory",
                       "cc");
}

/* A field of the header of the frame that starts `slots` above FRAME. */
#define HEADER_FIELD(slots, field)                                                          \
    at_offset(FRAME, ((int64_t)(slots)-FRAME_HEADER_SLOTS) * (int64_t)sizeof(union value) + \
                         (int64_t)offsetof(struct frame_header, field))

void crossing_write_stubs(void);
/* The first and the last instructions of every method, with the callee in RAX for the first. */
void crossing_emit_arrival(void);
void crossing_emit_return(void);
void crossing_emit_help(const void *function);
