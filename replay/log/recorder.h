/* The recorder: wraps a world and a scheduler, passes every question on to them, and logs the answers.
 *
 * Its mirror image is replay/log/replayer.h. */
#pragma once

#include "store/retention.h"
#include "store/store.h"
#include "vm/machine.h"

struct recorder;

struct recorder_options {
    const char *name;   /* copied; NULL to derive one from `program` and the id */
    bool may_vary_name; /* a name that is taken then gets half the id too */
    const char *program;
    const char *group; /* or NULL */
    char *const *command;
    size_t command_length;
    const struct machine_launch *launch;

    uint64_t max_bytes;
    struct retention_goal keep;
    /* Told once, maybe from another thread, why no checkpoint can be taken, so that the oldest part stays. */
    void (*cannot_drop)(const char *reason);
    /* Told, maybe from another thread, that the recording ends early and why. The program runs on. */
    void (*stopped)(const char *reason);

    struct world *world;
    struct scheduler *scheduler;
    struct observer *observers;
};

/* For a machine that has been created and has not run. Adds the recording to the store, which it takes over until
 * recorder_finish, and attaches itself to the machine. */
struct recorder *recorder_start(struct store *store, const struct recorder_options *options, struct problem *problem);

/* As machine_run to the end, taking the portable checkpoints that let the oldest part be dropped. */
enum machine_outcome recorder_run(struct recorder *recorder);

/* For what happened without the recorder's hearing of it. `digest` is the machine's at that event. */
void recorder_append(struct recorder *recorder, const Event *event, uint64_t digest);
void recorder_count_threads(struct recorder *recorder, uint64_t count);

/* Keeps a copy of what a hunt has to say about this run. */
void recorder_set_finding(struct recorder *recorder, const char *json);

const struct recording_key *recorder_key(const struct recorder *recorder);

/* Logs how the machine ended, commits, gives the recording's key and frees the recorder. False if the recording had
 * ended early. */
bool recorder_finish(struct recorder *recorder, enum machine_outcome outcome, struct recording_key *key);
