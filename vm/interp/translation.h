/* A translated method, and what ties each of its instructions back to the class file. */
#pragma once

#include "vm/classes/class.h"
#include "vm/control/warming.h"
#include "vm/interp/instruction.h"

enum { SITE_INLINE_ROOTS = 32, SITE_PRIMITIVES = 16 };

/* The state just before an instruction. */
struct site {
    uint32_t rest : 28;      /* ticks from here to the end of the code, were it run straight through */
    uint32_t stop_point : 1; /* the machine may stop here */
    uint32_t starts_loop : 1;
    uint32_t targets_seen : 2; /* by a virtual or interface call, up to 2 */
    uint32_t roots;      /* a bit for each register that holds a reference; in larger frames, a pointer to such words */
    uint16_t op;         /* enum op; OP_operands for the second half of a call */
    uint16_t offset;     /* of the bytecode */
    uint16_t context;    /* which copy of a jsr subroutine; 0 outside them */
    uint16_t kept;       /* registers from here on are a call's arguments, which belong to the callee once it runs */
    uint16_t live;       /* registers from here on hold nothing, unless this is one of the moves of dup and its kin */
    uint16_t first;      /* it stands for the bytecodes from this offset up to `offset`: for none, if this is greater */
    uint16_t primitives; /* a bit for each of the first locals that holds a primitive */
    uint8_t mode;        /* enum access_mode, of an access to a field once that is resolved */
    uint8_t probed;      /* a set of enum probe_reason */
};

struct catch_entry {
    uint32_t instruction;
    int32_t rest;
};

/* A way into compiled code; see vm/compiler/inlining.h for the offset. */
struct compiled_entry {
    uint32_t address;
    int32_t offset;
};

struct translation {
    struct instruction *code;
    struct site *sites;          /* one for each instruction; `rest` never rises */
    struct catch_entry *catches; /* by context, then by the index in the method's exception table */
    VECTOR(void *) parts;        /* the other blocks that its instructions and sites own */
    uint32_t count;
    uint16_t stack_start; /* the register of the operand stack's bottom */
    uint16_t registers;
    uint16_t frame_slots; /* from one frame of this method to the next */
    bool stores_local_zero;

    /* The compiler's. */
    uint8_t compilations;
    uint32_t heat;
    uint32_t extent;                /* the highest frame that the compiled code makes, in slots above its own */
    struct compiled_entry *entries; /* by instruction, all zero where there is none; or NULL */
    struct method_profile *profile; /* or NULL */
};

static inline const struct site *translation_site(const struct translation *translation, const struct instruction *at)
{
    return &translation->sites[at - translation->code];
}
