/* Taking portable checkpoints along a replay, for --from and --checkpoints. */
#pragma once

#include "cli/flags.h"
#include "store/amended.h"

/* The recording of the invocation's operand, with what those flags ask for. Exits with a message if it cannot. */
void checkpointing_amend(const struct invocation *given, size_t operand, struct amended *amended);
void checkpointing_close(struct amended *amended);
