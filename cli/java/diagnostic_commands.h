/* The answers to jcmd, jstack, jmap and jinfo. */
#pragma once

#include "cli/java/attach_socket.h"

bool diagnostic_asks_for_collection(const struct attach_request *request);

/* Prints the status and the answer. For a copy of the process that ends afterwards: it frees nothing. */
void diagnostic_answer(const struct attach_request *request);
