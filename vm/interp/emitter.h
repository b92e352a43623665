/* Builds a method's instructions, keeping track of where each value of the operand stack really is.
 *
 * A value that was only loaded or is a constant stays where it is until something forces it into its own register. */
#pragma once

#include "vm/interp/flow.h"
#include "vm/interp/translation.h"

struct frame_shape;

struct operand {
    bool is_constant;
    uint16_t source; /* its own register, a local, or a lower stack register that holds its own value */
    uint64_t bits;
};

/* A word that must get the address of a label. */
struct fixup {
    uint32_t *word; /* or NULL for the x of `instruction` */
    uint32_t instruction;
    struct place target;
};

struct emitter {
    struct method *method;
    struct flow *flow;
    struct flow_state *state; /* before the node at `place` */
    struct place place;
    struct operand *operands; /* by register */
    int32_t *context_rest;    /* by context: the `rest` of node 0, were it there */
    uint32_t **labels;        /* by context and node: an index in `code` */
    uint32_t result_of;       /* the last instruction, if its result may still be sent elsewhere; or UINT32_MAX */
    bool result_of_call;
    bool stores_local_zero;
    struct frame_shape *shape; /* to fill in, instead of giving the method a translation; or NULL */
    uint32_t last_roots;
    uint16_t uncovered; /* no instruction stands for the bytecodes from this offset on yet */
    VECTOR(struct instruction) code;
    VECTOR(struct site) sites;
    VECTOR(struct fixup) fixups;
    VECTOR(void *) parts;
};

enum site_kind {
    SITE_PLAIN, /* cannot collect; has a root map only if it stands for a bytecode, where a debugger may stop */
    SITE_SAFE,  /* can throw or collect, so has a root map */
    SITE_STOP,  /* also a stop point */
};

void emitter_begin(struct emitter *emitter, struct method *method, struct flow *flow);
/* Gives the method its translation, and frees the rest. */
void emitter_finish(struct emitter *emitter);

/* Starts the code of a label, with every operand in its own register. */
void emitter_start_label(struct emitter *emitter, struct place place);
/* Starts code that runs once, before the first node. */
void emitter_start_prologue(struct emitter *emitter);

int32_t emitter_rest(const struct emitter *emitter, struct place place);
/* From one frame of this method to the next. Counted from the class file, so it decides the stack's depth. */
uint16_t emitter_frame_slots(const struct emitter *emitter);

/* The result is valid until the next instruction is emitted. */
struct instruction *emit(struct emitter *emitter, enum op op, enum site_kind kind, struct instruction operands);
/* As emit, with `a` the stack register `result`, which then holds its own value. */
struct instruction *emit_result(struct emitter *emitter, enum op op, enum site_kind kind, uint32_t result,
                                struct instruction operands);
/* Emits a branch whose own bytecode costs `ticks`. */
void emit_branch(struct emitter *emitter, enum op op, struct instruction operands, struct place target, int32_t ticks);

/* A register that holds the operand at `position`, which for a constant takes an instruction. */
uint16_t emitter_register(struct emitter *emitter, uint32_t position);
/* Forces the operands from `first` up to `end` into their own registers. */
void emitter_settle(struct emitter *emitter, uint32_t first, uint32_t end);
/* Forces out the operands below `end` that still read `local`. */
void emitter_release_local(struct emitter *emitter, uint32_t local, uint32_t end);
void emitter_store(struct emitter *emitter, uint32_t local, uint32_t slots);
void emitter_shuffle(struct emitter *emitter, struct shuffle shuffle);

/* Makes a block a part of the translation, and returns it. */
void *emitter_own(struct emitter *emitter, void *block);
