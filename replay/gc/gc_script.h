/* Gives the heap what a recording's collector made visible, so that the execution recurs under another collector. */
#pragma once

#include "store/chunk.h"

/* After machine_create. `last_reads` has a uint64_t for each reference, as heap_survey_result gives them; without them
 * each referent is held until the recording clears it. False if the recording is damaged. */
bool gc_script_follow(struct chunk_source *source, struct span last_reads, struct problem *problem);
