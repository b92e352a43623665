/* Checks the shape of the world's answers before the machine relies on it. */
#include "vm/world/answers.h"

#include "vm/arena/failure.h"

#include <string.h>

_Noreturn void world_refuse_answer(const struct world_call *call)
{
    machine_fail("the world's answer to %s is malformed: result %ld, with %zu bytes",
                 world_operation_info[call->operation].name, call->result, call->output.length);
}

void world_take_answer(const struct world_call *call, void *answer, size_t size)
{
    if (call->output.length != size)
        world_refuse_answer(call);
    if (size)
        memcpy(answer, call->output.data, size);
}

size_t world_take_texts(const struct world_call *call, struct text *texts)
{
    const char *bytes = call->output.data;
    size_t length = call->output.length, count = 0;
    if (length == 0)
        return 0;
    if (bytes[length - 1] != 0)
        world_refuse_answer(call);
    for (size_t at = 0; at < length; at += strlen(bytes + at) + 1)
        count++;
    text_append(texts, bytes, length);
    return count;
}

int world_take_descriptor(int64_t result)
{
    if (result >= WORLD_DESCRIPTOR_LIMIT || result < -INT32_MAX)
        machine_fail("the world answered with the impossible descriptor %ld", result);
    return (int)result;
}
