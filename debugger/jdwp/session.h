/* What a debugger has asked of the run: which threads it holds, and in which direction they are to go.
 *
 * The recording decides which thread runs, so all move or none does. They move when none is suspended, or when the one
 * that stopped last or that has a step to make is resumed. */
#pragma once

#include "replay/log/replayer.h"

struct session {
    struct replayer *replayer;
    int socket;
    bool is_running, is_backward, holds_events, has_left;
    uint32_t stopped_thread; /* the id of its object, as all threads here */
};

extern struct session session;

/* `thread` is 0 for all. */
void session_suspend(uint32_t thread);
void session_resume(uint32_t thread, bool has_step);
uint32_t session_suspend_count(uint32_t thread);

/* A message for the user, on standard error. */
void session_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
