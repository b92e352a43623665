/* What the coordinator and a node's process say to each other. Times are nanoseconds since the trial began. */
#pragma once

#include "analysis/hunt/verdict.h"
#include "analysis/system/fault.h"
#include "replay/worlds/simulated/network.h"

enum message_kind {
    /* Orders, which a node waits for whenever it is not its turn. */
    ORDER_FORK,  /* the copy takes its orders from the descriptor that comes along; no answer */
    ORDER_BEGIN, /* a life, with the disk as its body; no answer */
    ORDER_FAULT, /* no answer */
    ORDER_GO,
    ORDER_END, /* by the fault, or because the trial is over; the answer is REPORT_GONE */
    /* Reports. */
    REPORT_READY,  /* it has booted up to the program's first class */
    REPORT_WAITS,  /* until `until`, or a packet */
    REPORT_MOMENT, /* the text says what it did, if it was told to tell */
    REPORT_EXITED, /* with what a failure has, in case that it is one */
    REPORT_FAILED, /* the body is a struct verdict, and the text its last output */
    REPORT_GONE, /* the body is `until` bytes of disk and then, if it learns, what to link ahead; the text says what was
                    lost or where it was */
};

struct message {
    enum message_kind kind;
    int64_t now;
    int64_t until; /* in an order: how far it may run without asking */
    uint64_t tick;
    uint64_t seed;
    uint32_t life;
    int processor;             /* the sender's: see pinning.h */
    int status;                /* of an exit; in ORDER_END, an enum perturbation_halt */
    bool tells;                /* an order wants texts */
    bool learns;               /* ORDER_END wants the classes that were used */
    bool is_known;             /* an exit is a known failure, or comes from one */
    bool is_fault;             /* ORDER_END comes from `fault` */
    struct system_fault fault; /* REPORT_MOMENT has only its moment; in ORDER_BEGIN, `nanos` is the clock's skew */
    uint32_t lengths[3];
};

/* In a message's packets, each is followed by its bytes. */
struct timed_packet {
    struct packet packet;
    int64_t time; /* at which it was sent */
};

struct envelope {
    struct message message;
    struct buffer packets, body, text;
    int descriptor; /* that came with an ORDER_FORK */
};

void envelope_add_packet(struct envelope *envelope, struct timed_packet packet, const void *bytes);
/* Returns the next one's bytes, or NULL. Start with `*place` 0. */
const void *envelope_next_packet(const struct envelope *envelope, size_t *place, struct timed_packet *packet);
/* The text, with a zero byte at its end. */
const char *envelope_text(struct envelope *envelope);

/* Each is false if the other process has gone. The first empties the envelope. */
bool channel_send(int channel, struct envelope *envelope);
bool channel_receive(int channel, struct envelope *envelope);
/* Has the node fork, and returns the channel to the copy, or -1. */
int channel_fork(int channel);
