/* The frames of one activation as two arrays: references, which any collector traces as it does any array, and words.
 *
 * The innermost frame must be entering a monitor, or be that of a native method whose only reference is its receiver.
 * Nothing here collects. */
#pragma once

#include "vm/interp/frame.h"

struct frozen_size {
    uint32_t references, words;
};

struct frozen_size frozen_frames_measure(const struct activation *activation);
/* The arrays are an Object[] and an int[], of at least that size. */
void frozen_frames_pack(const struct activation *activation, jref references, jref words);

/* How many slots of a stack they take, from the outermost frame on. */
uint32_t frozen_frames_extent(jref words);
/* Lays them out from the activation's `outermost` on, and sets its `frame` and `at`. Changes neither array. */
void frozen_frames_unpack(struct activation *activation, jref references, jref words);
