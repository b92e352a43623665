/* What happens in the machine, as events. The recorder and the replayer both build them here: one appends the event,
 * and the other compares it with the recorded one. */
#pragma once

#include "store/recording.pb-c.h"
#include "vm/observer.h"
#include "vm/world/world.h"

/* An event of the running thread at this instant, which points to `body`: EVENT_NOW(END, end, &ending). */
#define EVENT_NOW(KIND, member, body)                  \
    ({                                                 \
        Event stamped = event_now(EVENT__KIND_##KIND); \
        stamped.member = (body);                       \
        stamped;                                       \
    })

Event event_now(Event__KindCase kind);

/* The request of a call, without an answer. It points into `call`. */
WorldEvent event_of_request(struct world_call *call);

/* Completes it, once the call has been performed. */
void event_add_answer(WorldEvent *request, const struct world_call *call);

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
