/* A table of the stacks at which things happened in the machine, each kept once and numbered from 1. All zero is the
 * empty table. It keeps words, which outlast the unloading of a class; but add nothing once a snapshot is restored. */
#pragma once

#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/inspect/stacks.h"

#include <jansson.h>

enum { CALL_STACK_LIMIT = 1024 };

struct call_stacks {
    struct buffer stacks, frames;
    struct key_map stacks_by_hash, frames_by_place;
    uint64_t unloaded; /* classes, when the maps were begun: another method may take the address of one that is gone */
};

/* At most `depth` of the innermost frames of the running thread that a stack trace would show. */
uint32_t call_stacks_capture(struct call_stacks *stacks, uint32_t depth);
/* The same frames, as those of a task that was submitted at another stack. */
uint32_t call_stacks_join(struct call_stacks *stacks, uint32_t stack, uint32_t submitter);
/* 0 if it has none. */
uint32_t call_stacks_submitter(const struct call_stacks *stacks, uint32_t stack);
/* The innermost of its frames that is the user's (see own_code.h), or NULL. */
json_t *call_stacks_users_frame(const struct call_stacks *stacks, uint32_t stack);
uint32_t call_stacks_count(const struct call_stacks *stacks);
void call_stacks_free(struct call_stacks *stacks);

/* `this` of a frame; 0 if it has none. */
jref call_frame_receiver(const struct stack_walk *walk);
/* Class.method(File.java:12) */
json_t *call_frame_json(struct method *method, uint32_t offset);
/* An array of those, from the innermost out. Empty for stack 0. */
json_t *call_stacks_whole(const struct call_stacks *stacks, uint32_t stack);
/* At most `limit` of them, from the program's own first frame on, if it has one. The user's innermost frame is always
 * among them, unless the limit is 1. */
json_t *call_stacks_own(const struct call_stacks *stacks, uint32_t stack, size_t limit);
