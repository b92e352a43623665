/* The side of probes that the two tiers see. `op` is what the instruction does when it is not probed. */
#pragma once

#include "vm/inspect/probes.h"
#include "vm/interp/instruction.h"

enum probe_reason {
    PROBED_ITSELF = 0x1,
    PROBED_AS_LOCK = 0x2, /* a call, if its callee turns out to be synchronized */
    PROBED_OTHERWISE = 0x4,
};

/* The kinds that hear of what instructions and natives do. An arrival only needs its instruction to be interpreted. */
enum { PROBES_OF_EFFECTS = ~PROBE_ARRIVAL };

/* The set of them; empty if the instruction needs no probe. */
unsigned probe_reasons(struct method *method, const struct instruction *at, enum op op);

/* How far an instruction has come with its probe. */
enum probe_stage {
    PROBE_UNTOLD,
    PROBE_RESOLVED,  /* it has begun, by resolving its operands */
    PROBE_ANNOUNCED, /* compiled code has told of its approach, and an observer has moved the stop */
    PROBE_TOLD,      /* compiled code has told all, and could then not run it */
};

/* Tells the observers the rest, and stops there if the stop is due. Returns the operation to run, unless an exception
 * is pending. */
enum op probe_pass(union value *frame, const struct instruction *at, enum op op, enum probe_stage stage);

static inline bool probes_are_compiled(void)
{
    return (probe_kinds & (PROBE_FROM_COMPILED | PROBE_ALLOCATION | PROBE_ARRIVAL | PROBE_STALE_READS |
                           PROBE_EVERY_STALE_READ)) == PROBE_FROM_COMPILED;
}

/* What is known of a probed instruction before it runs. */
struct prepared_probe {
    struct probe_point point;
    const struct instruction *at;
    enum op op;
    unsigned reasons;
};

void probe_prepare(struct prepared_probe *probe, struct method *method, const struct instruction *at, enum op op);
/* For compiled code, whose frames and clock are stored. False if it must exit, as PROBE_ANNOUNCED. */
bool probe_pass_compiled(const struct prepared_probe *probe, union value *frame);
/* The same for an access under PROBE_SPARES_NEW, after which the code always goes on. */
void probe_pass_access(const struct prepared_probe *probe, union value *frame);
/* Whether the access goes untold if its holder is new. */
bool probe_may_spare(const struct access *access);
