/* The part of probes that serves PROBE_ARRIVAL: which bytecodes an instruction stands for. `filter` may be NULL. */
#pragma once

#include "vm/inspect/probes.h"
#include "vm/interp/instruction.h"

bool arrival_needs_probe(probe_filter filter, struct method *method, const struct instruction *at);

/* A probed branch is about to run. */
void arrival_note_branch(const union value *frame);
/* Whether that branch led straight here. Ask before any thread switch. */
bool arrival_is_by_jump(union value *frame, const struct instruction *at);

/* Tells the observers, if the filter wants one of the instruction's bytecodes. */
void arrival_report(probe_filter filter, union value *frame, const struct instruction *at, bool has_jumped);
