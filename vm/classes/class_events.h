/* Tells observers, and -verbose:class, what happens to classes and why. Nothing here collects. */
#pragma once

#include "vm/classes/class.h"
#include "vm/inspect/loaders.h"
#include "vm/observer.h"

/* Why something happens to a class: for another class, or else for the bytecode or native method that is running. */
struct class_cause {
    const char *purpose; /* such as "superclass of"; or NULL */
    struct class *subject;
    struct method *method; /* NULL if no Java is running */
    uint32_t offset;
};

/* The running thread's innermost frame. */
struct class_cause class_cause_here(void);

void class_event(enum class_event_kind kind, struct class *class, const char *source, struct class_cause cause);
void class_event_step(enum class_step_kind kind, const struct symbol *name, const struct loader *loader,
                      struct class *by);
