/* What the compiler knows of the frames' slots at one place in the code: which are in registers or constant, and which
 * have not been stored yet. Slots are numbered from the outermost frame. No function here changes the flags. */
#pragma once

#include "vm/compiler/x86.h"

struct class;

struct known_slot {
    uint32_t slot;
    uint8_t reg; /* or NO_REGISTER */
    bool is_constant, is_unstored, is_not_null;
    uint64_t bits;       /* of a constant */
    struct class *class; /* exactly, or NULL */
};

enum { MOST_KNOWN_SLOTS = 24 };

struct values {
    uint32_t count;
    int32_t offset;                            /* the interpreter's budget minus BUDGET */
    uint16_t headers_stored;                   /* the inlined frames up to this depth have their headers */
    uint16_t pinned;                           /* a bit for each register that the present instruction uses */
    struct known_slot known[MOST_KNOWN_SLOTS]; /* the most recently used last */
};

struct place_operand values_home(uint32_t slot);

/* All zero but for the slot and NO_REGISTER if nothing is known. */
struct known_slot values_peek(const struct values *values, uint32_t slot);
/* A register that holds the slot's value, and must not be changed. */
enum reg values_use(struct values *values, uint32_t slot);
/* A register that holds nothing. */
enum reg values_spare(struct values *values);
/* Gives `value.slot` a new value, which is in a register or constant. */
void values_define(struct values *values, struct known_slot value);
void values_copy(struct values *values, uint32_t to, uint32_t from);
/* Notes that the reference in a register is not null, and its class unless that is NULL. */
void values_learn(struct values *values, enum reg reg, struct class *class);

/* Stores the value of one slot in the home of another. May use RAX. */
void values_store_as(const struct values *values, uint32_t to, uint32_t from);
/* Stores all that is unstored below `end`. */
void values_store(struct values *values, uint32_t end);
/* Forgets the slots from `first` on, stored or not. */
void values_drop(struct values *values, uint32_t first);
void values_drop_between(struct values *values, uint32_t first, uint32_t end);
/* Keeps what is also true of `other`. Neither may have anything unstored. */
void values_intersect(struct values *values, const struct values *other);
