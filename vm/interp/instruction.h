/* The internal form of a method: directly threaded instructions over the registers of a frame.
 *
 * A register is a slot of the frame: the locals, then the operand stack, numbered as in the class file. Loads,
 * constants and most stores are folded into the operands of the instructions that use them. */
#pragma once

#include "vm/arena/arena.h"
#include "vm/interp/operations.h"

/* a is the result, or the value that is stored; b and c are the inputs; x and y are constants. An operation's suffix _k
 * means that the second input is the constant x or, in a branch, b. A branch tests a against b, goes to x, and adds y
 * to the budget. */
struct instruction {
    uint32_t handler; /* the address of its code */
    uint16_t a, b;
    union {
        struct {
            union {
                struct {
                    uint16_t c, d;
                };
                int32_t y;
            };
            int32_t x;
        };
        uint64_t wide; /* the value of OP_constant */
    };
};

/* A call takes the room of two instructions. It copies its arguments straight from the registers a, b, c and d to the
 * new frame; with more than four slots, a is still the first, b is their number and y points to the list of all.
 * x is the method, or a virtual call's index in the vtable. */
struct call {
    struct instruction head;
    uint16_t frame_slots; /* from the caller's frame to the callee's */
    uint16_t result;      /* register */
    int32_t rest;         /* ticks from after the call to the end of the caller's code */
    uint32_t
        cached_class; /* interface calls: x is the method for this class; linked calls: whether there is a receiver */
    uint32_t link;    /* interface calls: struct call_target; linked: the appendix's cell; virtual: the last callee */
};

/* The register of one of the `count` slots of a call's arguments. */
static inline uint32_t call_argument(const struct instruction *call, uint32_t count, uint32_t index)
{
    if (count > CALL_DIRECT_ARGUMENTS)
        return ((const uint16_t *)wide_pointer((uint32_t)call->y))[index];
    return (const uint16_t[]){call->a, call->b, call->c, call->d}[index];
}

struct switch_case {
    int32_t key;
    uint32_t target;
    int32_t ticks; /* added to the budget */
};

/* Two labels lead to one instruction if the bytecodes between them need none, but those still take ticks. */
static inline bool switch_cases_agree(const struct switch_case *left, const struct switch_case *right)
{
    return left->target == right->target && left->ticks == right->ticks;
}

/* x of a switch. cases[count] is the default. */
struct switch_table {
    uint32_t count;
    struct switch_case cases[];
};

/* The address of each operation's handler. */
extern uint32_t op_handlers[OP_COUNT];

/* A lone instruction that runs an operation of KIND_STUB. */
struct instruction *instruction_stub(enum op op);

/* Stubs are ordinary variables, which lie below the CODE arena. */
static inline bool instruction_is_stub(const struct instruction *instruction)
{
    return (uintptr_t)instruction < ARENA_CODE_START;
}
