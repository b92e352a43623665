/* The internal form of a method: directly threaded instructions over the registers of a frame.
 *
 * A register is a slot of the frame: the locals, then the operand stack, numbered as in the class file. Loads,
 * constants and most stores are folded into the operands of the instructions that use them. */
#pragma once

#include "vm/arena/arena.h"

/* A family has one operation for each row, in this order, so a member is found by adding to the first. */
// clang-format off
#define INTEGER_ARITHMETIC(X, ...)                                                                      \
    X(add, __VA_ARGS__) X(sub, __VA_ARGS__) X(mul, __VA_ARGS__) X(div, __VA_ARGS__) X(rem, __VA_ARGS__) \
    X(shl, __VA_ARGS__) X(shr, __VA_ARGS__) X(ushr, __VA_ARGS__)                                        \
    X(and, __VA_ARGS__) X(or, __VA_ARGS__) X(xor, __VA_ARGS__)
#define CONDITIONS(X, ...)                                              \
    X(eq, ==, __VA_ARGS__) X(ne, !=, __VA_ARGS__) X(lt, <, __VA_ARGS__) \
    X(ge, >=, __VA_ARGS__) X(gt, >, __VA_ARGS__) X(le, <=, __VA_ARGS__)
// clang-format on

#define ARITHMETIC_OPS(name, X) X(i##name) X(i##name##_k) X(l##name) X(l##name##_k)
#define BRANCH_OPS(name, test, X) X(if_i##name) X(if_i##name##_k) X(if_l##name) X(if_l##name##_k)
#define GET_OPS(X, stem) X(stem##_byte) X(stem##_char) X(stem##_short) X(stem##_32) X(stem##_64)
#define BARRIER_OPS(X, stem) X(stem##_ref) X(stem##_ref_cards) X(stem##_ref_call)
#define PUT_OPS(X, stem) X(stem##_boolean) X(stem##_8) X(stem##_16) X(stem##_32) X(stem##_64) BARRIER_OPS(X, stem)
#define CALL_OPS(X, stem) X(stem##_0) X(stem##_1) X(stem##_2) X(stem##_3) X(stem##_4) X(stem##_n)

/* Operands: a is the result, or the value that is stored; b and c are the inputs; x and y are constants. A suffix _k
 * means that the second input is the constant x or, in a branch, b. A branch tests a against b, goes to x, and adds y
 * to the budget. */
// clang-format off
#define OPS(X)                                                                                                  \
    X(move) X(constant) X(load_cell)                                                                            \
    INTEGER_ARITHMETIC(ARITHMETIC_OPS, X)                                                                       \
    X(fadd) X(dadd) X(fsub) X(dsub) X(fmul) X(dmul) X(fdiv) X(ddiv) X(frem) X(drem)                             \
    X(ineg) X(lneg) X(fneg) X(dneg)                                                                             \
    X(i2l) X(i2f) X(i2d) X(l2i) X(l2f) X(l2d) X(f2i) X(f2l) X(f2d) X(d2i) X(d2l) X(d2f) X(i2b) X(i2c) X(i2s)    \
    X(lcmp) X(fcmpl) X(fcmpg) X(dcmpl) X(dcmpg)                                                                 \
    CONDITIONS(BRANCH_OPS, X) X(jump) X(table_switch) X(lookup_switch)                                          \
    GET_OPS(X, get_field) X(get_referent) PUT_OPS(X, put_field)                                                 \
    GET_OPS(X, get_static) PUT_OPS(X, put_static)                                                               \
    GET_OPS(X, get_element) PUT_OPS(X, put_element) X(array_length)                                             \
    X(new_object) X(new_reference) X(new_array) X(new_array_slowly) X(new_nested_array)                         \
    X(check_cast) X(instance_of) X(throw) X(monitor_enter) X(monitor_exit)                                      \
    CALL_OPS(X, call_static) CALL_OPS(X, call_direct) CALL_OPS(X, call_virtual) CALL_OPS(X, call_interface)     \
    CALL_OPS(X, call_linked)                                                                                    \
    X(return_value) X(return_void) X(return_unlocking)                                                          \
    X(lock_method) X(register_finalizer)                                                                        \
    X(unresolved) X(unresolved_type_test) X(trap) X(probe) X(warm) X(compiled) X(operands)                      \
    STUB_OPS(X)

/* Each of these is the whole code of a method that has no translation. */
#define STUB_OPS(X)                                                                                             \
    X(translate) X(bind_native) X(native) X(synchronized_native) X(abstract) X(forward)                         \
    X(invoke_basic) X(link_to_direct) X(link_to_dispatched) X(leave)
// clang-format on

#define OP_ENUMERATOR(name) OP_##name,
enum op { OPS(OP_ENUMERATOR) OP_COUNT };
#undef OP_ENUMERATOR

/* The members of an ARITHMETIC_OPS or BRANCH_OPS family. */
enum { WITH_CONSTANT = 1, ON_LONGS = 2, FAMILY_SIZE = 4 };

static inline bool op_is_switch(enum op op)
{
    return op == OP_table_switch || op == OP_lookup_switch;
}

static inline bool op_is_call(enum op op)
{
    return op >= OP_call_static_0 && op <= OP_call_linked_n;
}

static inline bool op_is_return(enum op op)
{
    return op >= OP_return_value && op <= OP_return_unlocking;
}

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

enum { CALL_DIRECT_ARGUMENTS = 4 };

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

struct switch_case {
    int32_t key;
    uint32_t target;
    int32_t ticks; /* added to the budget */
};

/* x of a switch. cases[count] is the default. */
struct switch_table {
    uint32_t count;
    struct switch_case cases[];
};

/* The address of each operation's handler. */
extern uint32_t op_handlers[OP_COUNT];

/* A lone instruction that runs one of STUB_OPS. */
struct instruction *instruction_stub(enum op op);

/* Stubs are ordinary variables, which lie below the CODE arena. */
static inline bool instruction_is_stub(const struct instruction *instruction)
{
    return (uintptr_t)instruction < ARENA_CODE_START;
}
