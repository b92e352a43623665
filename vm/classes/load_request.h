/* What each thread is in the middle of loading, so that a definition knows its cause and a cycle is noticed. */
#pragma once

#include "vm/classes/class_events.h"

/* Lives on the C stack between the calls of begin and end. */
struct load_request {
    const struct symbol *name;
    struct loader *defining; /* set while this loader resolves the class's supertypes; NULL while a loader is asked */
    struct class_cause cause;

    struct thread *thread;
    struct load_request *older;
};

void load_request_begin(struct load_request *request);
void load_request_end(struct load_request *request);

/* Whether this thread is already resolving the supertypes of such a class. */
bool load_request_is_defining(const struct loader *loader, const struct symbol *name);
/* The cause of this thread's first open request for the name, or else the place where it is. */
struct class_cause load_request_cause(const struct symbol *name);
