/* Native methods that optimised code calls without a frame, and without storing its own. Such a function must not
 * collect, throw, block, run Java, walk the stack or read the clock. Optimised code runs only while nothing is probed.
 */
#pragma once

#include "vm/inspect/values.h"

/* What is returned by the part of a native that does its common case. If it is not done, nothing has changed. */
struct leaf_attempt {
    union value result;
    bool is_done;
};

#define ATTEMPT_DONE(value) ((struct leaf_attempt){(value), true})
#define ATTEMPT_FAILED ((struct leaf_attempt){NO_VALUE, false})

struct __attribute__((aligned(32))) leaf_entry {
    union value (*native)(union value *args);
    struct leaf_attempt (*attempt)(union value *args); /* or NULL, if the native itself keeps the rules */
    bool writes;                                       /* a field or an element */
};

#define LEAF(function, ...)                        \
    static const struct leaf_entry leaf_##function \
        __attribute__((used, section("leaf_table"))) = {.native = function, __VA_ARGS__}
