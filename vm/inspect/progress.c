/* Takes only what the frame's site vouches for: all else is left over, and differs between the tiers. */
#include "vm/inspect/progress.h"

#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/interp/frame.h"

#include <string.h>

enum { FRAMES_TAKEN = 12, FRAMES_WITH_OBJECTS = 6, OBJECT_BYTES_TAKEN = 64, MIRROR_BYTES_TAKEN = 256 };

static uint64_t mix(uint64_t hash, uint64_t part)
{
    hash = (hash ^ part) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* Static fields are at the end of a mirror. */
static uint64_t mix_object(uint64_t hash, jref object)
{
    size_t size = object_size(object);
    bool is_mirror = class_of(object)->kind == CLASS_MIRROR;
    size_t start = is_mirror && size > MIRROR_BYTES_TAKEN ? size - MIRROR_BYTES_TAKEN : sizeof(struct object);
    size_t end = is_mirror || size < OBJECT_BYTES_TAKEN ? size : OBJECT_BYTES_TAKEN;
    for (size_t at = start; at < end; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)object_at(object) + at, sizeof word);
        hash = mix(hash, word);
    }
    return hash;
}

static uint64_t mix_frame(uint64_t hash, const struct stack_walk *walk, bool with_objects)
{
    struct frame_map map = stack_frame_map(walk);
    if (!map.references)
        return hash;
    const struct site *site = translation_site(walk->method->translation, walk->at);
    hash = mix(hash, (uintptr_t)walk->method->name->hash << 16 | site->offset);
    for (uint32_t locals = site->primitives; locals; locals &= locals - 1)
        hash = mix(hash, walk->frame[__builtin_ctz(locals)].bits);
    for (uint32_t i = 0; i < map.local_count; i++) {
        jref object = map.references[i / 32] >> i % 32 & 1 ? walk->frame[i].ref : 0;
        hash = object && with_objects ? mix_object(mix(hash, object), object) : mix(hash, object);
    }
    return with_objects ? mix_object(hash, walk->method->holder->mirror) : hash;
}

uint64_t stack_fingerprint(void)
{
    uint64_t hash = 1;
    struct stack_walk walk = stack_walk(current_thread);
    for (int depth = 0; depth < FRAMES_TAKEN && stack_next(&walk); depth++)
        hash = mix_frame(hash, &walk, depth < FRAMES_WITH_OBJECTS);
    return hash;
}
