/* The call of the program's that the running thread is in. For a class that is safe to share, that call is what a
 * reader can act on, and not the accesses that it is made of. */
#pragma once

#include "vm/inspect/classes.h"

enum library_call_kind {
    LIBRARY_CALL_NONE,    /* the program's own code runs, or a class that it must guard itself, such as ArrayList */
    LIBRARY_CALL_SAFE,    /* a class that looks after its own threads runs for the program */
    LIBRARY_CALL_UNASKED, /* it runs to load, link or initialise something, or for a framework or an unsafe class */
};

struct library_call {
    enum library_call_kind kind;
    /* The rest is for a safe one. */
    struct method *callee, *caller;
    uint32_t offset;
};

struct library_call library_call_find(void);
void library_call_describe(struct text *text, const struct library_call *call);
/* The same for all calls from one place; 0 unless it is a safe one. */
uint64_t library_call_key(const struct library_call *call);
