/* Which objects the program comes back to: those that it reads once they are old. An object is read when any code loads
 * a reference to it, or the user's code one of its fields or elements.
 *
 * It goes by an object's number, which no collection changes. What a table reads in order to find or move its entries
 * does not count. It hears only of the places that reuse_wants, under PROBE_READ. */
#pragma once

#include "base/bytes.h"
#include "base/key_map.h"
#include "vm/inspect/probes.h"
#include "vm/observer.h"

struct reuse {
    struct observer observer;
    struct buffer marks; /* a bit for each number */
    struct key_map readers;
    uint32_t old_count;   /* the numbers below it are old */
    bool ignores_library; /* the caller's, for the next probe_select */
};

void reuse_create(struct reuse *reuse, struct observer *rest);
void reuse_clear(struct reuse *reuse);
/* The first so many objects of the run are old from now on. */
void reuse_age(struct reuse *reuse, uint64_t count);
bool reuse_wants(struct reuse *reuse, struct method *method, uint32_t offset, const struct field *field);

static inline bool reuse_has(const struct reuse *reuse, uint32_t number)
{
    return number < reuse->old_count && reuse->marks.data[number / 8] >> number % 8 & 1;
}
