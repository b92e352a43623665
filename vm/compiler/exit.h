/* Exits: compiled code has no slow paths. Whatever throws, collects, blocks, resolves or stops is left to the
 * interpreter, which runs the same instruction again from the state before it. */
#pragma once

#include "vm/compiler/crossing.h"
#include "vm/compiler/inlining.h"

struct values;

enum exit_cause {
    EXIT_NEVER, /* the optimiser's word for a node without one */
    EXIT_PLAIN,
    /* From baseline code. */
    EXIT_STALE, /* a guess was wrong */
    EXIT_HOT,
    /* From optimised code. All but the first are wrong guesses. */
    EXIT_TO_OUTER_LOOP,
    EXIT_NOT_YET_RUN,
    EXIT_UNLIKELY_WAY,
    EXIT_WRONG_GUESS,
    EXIT_TO_NATIVE, /* for what only the native method itself can do */
    EXIT_HOISTED,
    EXIT_OTHER_RECEIVER,
    EXIT_OTHER_SAMPLE,
};

/* UNSTORED_HIGH_HALF adds to the constant before it. A cell is the address of a root. */
enum unstored_source { UNSTORED_REGISTER, UNSTORED_SLOT, UNSTORED_CONSTANT, UNSTORED_HIGH_HALF, UNSTORED_CELL };

/* A slot that does not hold its value yet. Vector registers are numbered after the others. */
struct unstored {
    uint32_t slot : 29;
    enum unstored_source source : 3;
    uint32_t datum;
};

struct unstored_list {
    uint32_t next, count;
    struct unstored items[];
};

/* No exit describes more, beside its constants. */
enum { EXIT_MOST_SLOTS = 768 };

struct exit {
    uint32_t scope, at, unstored, version, marks, code; /* narrow pointers; all but the first two may be null */
    int32_t offset;                                     /* the interpreter's budget minus BUDGET */
    uint16_t cause, probe_stage;
};

/* Of the instructions until optimised code exits for a test's sake. */
extern int32_t exit_countdown;

/* Returns how many items it took. */
uint32_t exit_describe_constant(struct unstored *items, uint32_t slot, uint64_t bits);
/* Returns code that leaves for the interpreter as the exit says. */
const void *exit_code(struct exit *exit);
/* The same at a step of the baseline compiler. */
const void *exit_write(const struct step *step, const struct values *values, enum exit_cause cause);

/* Where the interpreter goes on. */
struct resumption {
    union value *frame;
    struct instruction *at;
    int64_t budget;
    enum probe_stage probe_stage;
    bool may_come_back; /* at once, without running that instruction */
};

/* Completes the frames after a CROSSING_EXIT, and then may compile or discard code. */
struct resumption exit_take(const struct crossing *crossing);
