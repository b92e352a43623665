/* Taking the world's answers apart. One that is malformed ends the machine. Nothing here collects. */
#pragma once

#include "vm/arena/text.h"
#include "vm/world/world.h"

/* Copies an answer of fixed size. An answer of another size, which only a forged recording holds, ends the machine. */
void world_take_answer(const struct world_call *call, void *answer, size_t size);
/* A result that is a new descriptor or a failure, checked in the same way. */
int world_take_descriptor(int64_t result);
/* Appends a call's output, which is texts that each end in a zero byte, and returns how many there are. */
size_t world_take_texts(const struct world_call *call, struct text *texts);

_Noreturn void world_refuse_answer(const struct world_call *call);
