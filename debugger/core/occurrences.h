/* The debugger's observer: it turns the machine's callbacks into occurrences, offers them to the watchers, and pauses
 * the machine at the one that is wanted. */
#pragma once

#include "debugger/core/moment.h"
#include "vm/observer.h"

struct subscription {
    struct moment_watcher *watchers;
    /* Called at each occurrence that a watcher has hit; returns whether to pause. NULL always pauses. */
    bool (*on_hit)(void);
    const struct moment *goal; /* or NULL. The machine pauses there without asking the watchers */
    bool prints;               /* the program's output */
};

struct observer *occurrences_observer(void);

/* Selects the probes. Call it again after restoring a machine, and after any change to the watchers. */
void occurrences_set(struct subscription listening);

/* Where the machine is paused, or the occurrence that `on_hit` is called for. */
extern struct occurrence occurrences_now;

/* Called at each stale read while the subscription `prints`; or NULL. */
extern void (*occurrences_announce_stale_read)(const struct occurrence *occurrence);

/* Before running the machine. */
void occurrences_resume(void);
/* After it has run: whether an occurrence paused it. If not, occurrences_now becomes a moment of this kind. */
bool occurrences_has_paused(enum moment_kind otherwise);
/* How many occurrences there were since occurrences_resume. */
uint64_t occurrences_count(void);

/* Prints what the program writes to descriptor 1 or 2, after all that the debugger has printed. */
void occurrences_pass_output(int descriptor, const char *bytes, size_t length);
/* Gets it instead, unless it is NULL. */
extern void (*occurrences_output_sink)(int descriptor, const char *bytes, size_t length);

/* What the program's clocks last read; 0 if that was not heard. */
int64_t occurrences_wall_nanos(void);
int64_t occurrences_steady_nanos(void);
