/* Events to and from protobuf's wire format, quickly.
 *
 * protobuf-c interprets a descriptor for each message, which was half the time of a recorded System.nanoTime. The kinds
 * that come by the million are therefore spelled out here, with the very bytes that it would give; all others are left
 * to it. A field that is added to one of these messages must be added here, and the unit test fails until it is. */
#pragma once

#include "base/bytes.h"
#include "store/recording.pb-c.h"

/* Appends the event as a frame. */
void event_encode(struct buffer *into, const Event *event);

enum { DECODED_ARGUMENTS = 4, DECODED_WAKES = 4 };

/* Room for an event that needs no allocation. */
struct decoded_event {
    Event event;
    union {
        struct {
            WorldEvent world;
            int64_t arguments[DECODED_ARGUMENTS];
        };
        struct {
            PollEvent poll;
            PollEvent__Wake wakes[DECODED_WAKES], *wake_pointers[DECODED_WAKES];
        };
        SwitchEvent switch_;
    };
};

/* Fills in `into->event`, which then points into `into` and `frame`. False if the frame is left to event__unpack: it is
 * of a rare kind, laid out unusually, or damaged. */
bool event_decode(struct span frame, struct decoded_event *into);
