/* Native methods that take a few instructions. A native method costs no ticks, so doing it in place changes nothing. */
#pragma once

#include "vm/classes/class.h"

struct generator;

enum intrinsic_kind {
    INTRINSIC_NOTHING,
    INTRINSIC_SAME_BITS,
    INTRINSIC_CLASS,
    INTRINSIC_THREAD,
    INTRINSIC_IS_INSTANCE,
    INTRINSIC_REFERENT,
    INTRINSIC_ROOT,
    INTRINSIC_GET, /* these three are Unsafe's */
    INTRINSIC_PUT,
    INTRINSIC_SWAP,
};

struct intrinsic {
    const char *class_name, *names;
    enum intrinsic_kind kind;
    char type; /* as in struct op_properties */
};

/* The arguments of Unsafe's accessors. */
enum { UNSAFE_BASE = 1, UNSAFE_OFFSET = 2, UNSAFE_VALUE = 4 };

/* NULL if it has none. */
const struct intrinsic *intrinsic_for(const struct method *method);
/* In baseline code, for a call whose receiver has been checked. */
void intrinsic_generate(const struct intrinsic *intrinsic, struct generator *generator);
