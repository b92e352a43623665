/* Tells the debugger what has happened, and suspends threads as its requests say. */
#pragma once

#include "base/bytes.h"

void events_send_start(void);
/* For the requests that have hit where the machine is. Returns whether it must pause there. */
bool events_send_hits(void);
/* Ends the steps where the machine is, since it cannot go further. */
void events_end_steps(void);
void events_send_death(void);

/* Going back undoes classes and threads, and brings ended threads to life. The first function notes which there are,
 * and the second reports the differences and frees the note. */
struct census {
    struct buffer threads, classes, texts;
};

struct census events_take_census(void);
void events_send_changes(struct census *before);

/* A call may load classes in its copy of the machine. The first reports those as prepared in its thread, and suspends
 * nothing. The second reports them as unloaded, if that copy has been thrown away. */
void events_send_evaluated_classes(uint32_t thread_id);
void events_send_lost_classes(void);
