/* The references that the machine holds outside the heap, and how C code adds its own. */
#pragma once

#include "vm/archive.h"
#include "vm/control/evaluation.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/values.h"

/* Makes a MACHINE_STATE variable a root for good. */
void roots_add_global(jref *slot);
/* Transfers such a variable, and makes it a root if it is restored with an object. */
void roots_transfer_global(struct archive *archive, jref *slot);

struct local_root {
    jref *slot;
    struct local_root *outer;
};

/* The running thread's innermost one. */
extern struct local_root *local_roots;

static inline void local_root_end(struct local_root *root)
{
    local_roots = root->outer;
}

/* Keeps a jref variable or parameter alive and up to date until the end of the scope. C leaves the order of a call's
 * arguments open, so never write f(rooted, may_collect()): store the result first. */
#define ROOTED(variable)                                                                                     \
    struct local_root variable##_root __attribute__((cleanup(local_root_end))) = {&(variable), local_roots}; \
    local_roots = &variable##_root
