/* What each local and operand of a frame is at an instruction, and where the translated code keeps it. */
#pragma once

#include "vm/interp/emitter.h"

struct slot_shape {
    uint16_t type; /* enum slot_type */
    struct operand operand;
};

struct frame_shape {
    uint32_t instruction; /* its index in the translation */
    uint32_t count;       /* the locals, and then the operand stack */
    struct slot_shape *slots;
};

/* Translates the method once more to find out. The caller frees `slots` with meta_free. */
struct frame_shape frame_shape_at(struct method *method, const struct instruction *at);
