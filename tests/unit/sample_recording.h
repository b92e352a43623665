/* Recordings of made-up events, for testing the store without a machine. One seed always gives the same events. */
#pragma once

#include "store/check.h"
#include "store/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_OUTPUT_LIMIT = 9000, SAMPLE_SHARED_BYTES = 100 };

struct sample {
    unsigned random;
    Event event;
    WorldEvent world;
    uint8_t output[SAMPLE_OUTPUT_LIMIT];
};

static inline const Event *sample_next(struct sample *sample, size_t longest_output)
{
    uint64_t tick = sample->event.tick + ((uint64_t)rand_r(&sample->random) >> rand_r(&sample->random) % 32);
    sample->world = (WorldEvent)WORLD_EVENT__INIT;
    sample->world.result = rand_r(&sample->random) - RAND_MAX / 2;
    sample->world.has_output = true;
    sample->world.output = (ProtobufCBinaryData){1 + rand_r(&sample->random) % longest_output, sample->output};
    for (size_t i = 0; i < sample->world.output.len; i++)
        sample->output[i] = rand_r(&sample->random);
    sample->event = (Event)EVENT__INIT;
    sample->event.tick = tick;
    sample->event.kind_case = EVENT__KIND_WORLD;
    sample->event.world = &sample->world;
    return &sample->event;
}

static inline void sample_ignore_stop(const char *reason)
{
    (void)reason;
}

static inline bool sample_create(struct store *store, unsigned seed, struct recording_key *key, Summary *summary)
{
    static char name[32];
    struct problem problem;
    Launch launch = LAUNCH__INIT;
    launch.collector = "serial";
    *summary = (Summary)SUMMARY__INIT;
    snprintf(summary->name = name, sizeof name, "sample%u", seed);
    *key = (struct recording_key){0};
    memcpy(key->id, &seed, sizeof seed);
    return store_create(store, key, summary, &launch, &problem);
}

/* False if not all of it was stored. */
static inline bool sample_record(struct store *store, unsigned seed, size_t events, size_t longest_output,
                                 struct recording_key *key)
{
    struct problem problem;
    Summary summary;
    if (!sample_create(store, seed, key, &summary))
        return false;
    struct writer *writer =
        writer_start(store, key, UINT64_MAX, (struct retention_goal){0}, sample_ignore_stop, &problem);
    struct sample sample = {.random = seed};
    for (summary.events = 1; summary.events <= events; summary.events++) {
        const Event *event = sample_next(&sample, longest_output);
        writer_append(writer, event, event->world->output.len >= SAMPLE_SHARED_BYTES, &summary);
    }
    return writer_finish(writer);
}
