/* Java's operators on primitives, with its promotions. Each is false if the operands do not suit the operator. */
#pragma once

#include "base/problem.h"
#include "debugger/eval/datum.h"

bool operators_unary(char name, struct datum operand, struct datum *result, struct problem *problem);
bool operators_binary(const char *name, struct datum left, struct datum right, struct datum *result,
                      struct problem *problem);
