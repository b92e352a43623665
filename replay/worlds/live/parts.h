/* How live.c sets up and takes down the parts of the live world, and the little that those parts ask of one another. */
#pragma once

#include "replay/worlds/live/live_world.h"

#include <sys/stat.h>

void live_descriptors_create(struct live_world *world);
void live_descriptors_destroy(struct live_world *world);

/* False with a reason in `error`. */
bool live_classes_create(struct live_world *world, const char *java_home, char *error, size_t error_size);
void live_classes_destroy(struct live_world *world);

void live_mappings_destroy(struct live_world *world);
/* The world's mapping_holds. */
bool live_mapping_holds(struct world *world, int64_t number, int64_t offset, uint64_t word);

/* Ends the waits for locks through a descriptor that is about to be closed or replaced. */
void live_locks_abandon(struct live_world *world, int64_t descriptor);

/* Fills in the world's watch, unwatch and poll. False with errno set. */
bool live_watches_create(struct live_world *world);
void live_watches_destroy(struct live_world *world);
/* To be called before the host's descriptor behind a number is closed or replaced. Its watches become ready. */
void live_watches_detach(struct live_world *world, int descriptor);

/* False with errno set. */
bool live_signals_create(void);
void live_signals_destroy(void);
/* A host descriptor that is readable after a signal has arrived, until live_signals_quiet. */
int live_signals_bell(void);
void live_signals_quiet(void);
/* Stores up to `capacity` of the signals that have arrived, and returns how many. Makes no system call. */
size_t live_signals_take(struct world_wake *wakes, size_t capacity);

/* visitors.c */
size_t live_visitors_take(struct world_wake *wakes, size_t capacity);

int64_t live_steady_nanos(void);
int64_t live_wall_nanos(void);

void live_output_identity(struct live_world *world, struct world_call *call, const struct stat *status);
