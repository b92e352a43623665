/* A contiguous space that is filled from its start. */
#pragma once

#include "vm/gc/collector.h"

struct bump_space {
    uintptr_t start, top, end;
    uintptr_t declared; /* memory up to here may be written; it grows with use, so that snapshots stay small */
};

struct bump_space bump_space_at(uintptr_t start, size_t capacity);

static inline size_t bump_used(const struct bump_space *space)
{
    return space->top - space->start;
}

static inline size_t bump_free(const struct bump_space *space)
{
    return space->end - space->top;
}

static inline size_t bump_capacity(const struct bump_space *space)
{
    return space->end - space->start;
}

static inline bool bump_holds(const struct bump_space *space, struct extent extent)
{
    return extent.start >= space->start && extent.end <= space->top;
}

/* Lets the next `bytes` after the top be written, as far as the space goes. */
void bump_prepare(struct bump_space *space, size_t bytes);

/* At least `least` bytes and at most `most`, or the empty extent. */
struct extent bump_take(struct bump_space *space, size_t least, size_t most);

/* Takes back the end of the last extent. */
static inline void bump_give_back(struct bump_space *space, struct extent unused)
{
    space->top = unused.start;
}

/* Declares everything from `top` on free. */
void bump_cut(struct bump_space *space, uintptr_t top);

/* Rounds up to chunks and to what is in use. Memory past the new end goes back to the host. */
void bump_resize(struct bump_space *space, size_t capacity);

/* For the space that the policy sizes: grows it so that so many bytes are free, if its maximum allows that. */
void bump_grow_for(struct bump_space *space, size_t bytes);

/* The space as a memory pool. */
struct heap_pool bump_pool(const struct bump_space *space, const char *name, size_t max);
