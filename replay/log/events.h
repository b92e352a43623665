/* What happens in the machine, as events. The recorder and the replayer both build them here: one appends the event,
 * and the other compares it with the recorded one. */
#pragma once

#include "store/recording.pb-c.h"
#include "vm/machine.h"
#include "vm/observer.h"
#include "vm/world/world.h"

#include <sys/param.h>

/* An event of the running thread at this instant, which points to `body`: EVENT_NOW(END, end, &ending). */
#define EVENT_NOW(KIND, member, body)                             \
    ((Event){.base = PROTOBUF_C_MESSAGE_INIT(&event__descriptor), \
             .tick = machine_tick(),                              \
             .thread = machine_thread(),                          \
             .digest = (uint32_t)machine_digest(),                \
             .kind_case = EVENT__KIND_##KIND,                     \
             .member = (body)})

enum { INPUT_BYTES_KEPT = 200 };

/* The request of a call, without an answer. It points into `call`. Inline, since copying the result
 * would cost as much as building it. */
static inline WorldEvent event_of_request(struct world_call *call)
{
    WorldEvent request = WORLD_EVENT__INIT;
    request.operation = call->operation;
    request.arguments = call->arguments;
    request.n_arguments = sizeof call->arguments / sizeof *call->arguments;
    while (request.n_arguments && !call->arguments[request.n_arguments - 1])
        request.n_arguments--;
    /* What a program writes would be most of many a recording, and a replay gives all of it. */
    if (call->inputs[0].length && !(world_operation_info[call->operation].traits & (WORLD_PRINTS | WORLD_QUIET))) {
        request.has_input = true;
        request.input.data = (uint8_t *)call->inputs[0].data;
        request.input.len = MIN(call->inputs[0].length, (size_t)INPUT_BYTES_KEPT);
    }
    return request;
}

/* Completes it, once the call has been performed. */
static inline void event_add_answer(WorldEvent *request, const struct world_call *call)
{
    request->result = call->result;
    request->has_output = call->output.length > 0;
    request->output = (ProtobufCBinaryData){call->output.length, (uint8_t *)call->output.data};
}

/* The body of a wake or a check; NULL for other kinds. */
const PollEvent *event_poll(const Event *event);

/* False for the collector's decisions, which another collector or heap need not repeat. */
bool event_recurs_under_any_collector(const Event *event);

/* Whether the two are of one kind, on the same thread, at the same tick and with the same digest. */
bool event_is_at_same_place(const Event *a, const Event *b);
/* Whether two events of one kind, made by a decision_observer, stand for the same decision. */
bool event_is_same_decision(const Event *a, const Event *b);

/* Turns the machine's decisions, class events, collections and their effects, into events. */
struct decision_observer {
    struct observer observer;
    void (*decided)(struct decision_observer *self, const Event *event);
};

struct decision_observer decision_observer(void (*decided)(struct decision_observer *self, const Event *event));

/* From one of the interfaces that a struct embeds back to the struct. */
#define OWNER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
