/* The whole life of the classes of one name, gathered while a recording is replayed. */
#pragma once

#include "vm/observer.h"

#include <jansson.h>

struct class_history {
    struct observer observer;
    const char *name; /* dotted */
    /* Objects with tick, event, class, loader, thread, source, cause and stack. The caller releases the array. */
    json_t *steps;
};

/* Hand `history->observer` to the replay. A hidden class also answers to its name without the /0x... at the end. */
void class_history_begin(struct class_history *history, const char *name);
