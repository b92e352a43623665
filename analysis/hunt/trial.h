/* One run of the program in the simulated world, from where the machine is paused to its end or its failure.
 *
 * The trial is the machine's scheduler, and stands between it and the world. At each moment it asks a decider, and logs
 * what departs from the plain run; so the log of any trial is a plan that repeats it. A process runs one at a time. */
#pragma once

#include "analysis/hunt/plan.h"
#include "analysis/hunt/verdict.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/inspect/probes.h"
#include "vm/machine.h"

/* What holds for every trial of a hunt. */
struct trial_rules {
    unsigned variations;
    int64_t timeout_nanos; /* by how much timeouts may overtake runnable threads in one trial */
    int64_t sleep_nanos;   /* and sleeps: see sleeps.h */
    uint64_t max_ticks;
    /* Unless it is 0, a trial that passes max_ticks goes on without points, and hangs only once it has passed this. */
    uint64_t confirming_ticks;
    bool is_limit_given; /* by the user, so no hang is confirmed */
    bool is_test;
    bool fails_on_race;
    bool watches_races;                                       /* in every trial, not only in those that learn */
    uint64_t long_turn_ticks;                                 /* how far into a trial with long turns they last */
    int skipping_status;                                      /* the exit status of a run that tested nothing, or 0 */
    const char *fail_on_throw;                                /* a class, or NULL */
    bool (*is_failing_line)(const char *line, size_t length); /* or NULL */
    bool (*is_over)(void);                                    /* asked now and then; may be NULL */
};

extern struct trial_rules trial_rules;

struct decider {
    /* May call trial_vary. */
    void (*vary)(struct decider *decider, const struct choice_point *moment);
    /* Returns one of `threads`, of which there are several; `usual` is what the plain run takes. They are the runnable
     * ones, less the current one if it must give way; or the waiters of a notify. */
    uint32_t (*pick)(struct decider *decider, const struct choice_point *moment, const uint32_t *threads,
                     uint32_t count, uint32_t usual);
    /* Told of the thread that goes on from each moment. May be NULL. */
    void (*picked)(struct decider *decider, const struct choice_point *moment, uint32_t thread);
    /* At a question: returns the argument, below `bound`, of a choice of this kind; 0 for none. */
    uint32_t (*answer)(struct decider *decider, const struct choice_point *moment, enum choice_kind kind,
                       uint32_t bound);
    bool holds_woken; /* `answer` is asked about a hold at each wake, too */
};

/* Makes a choice other than of a thread to run or notify. False if it is not possible now. */
bool trial_vary(enum choice_kind kind, uint32_t argument);

/* For an observer that has seen a failure. May not return. */
void trial_fail(struct verdict verdict);

/* Follows a trial as it happens. */
struct trial_listener {
    void (*chose)(const struct choice *choice);
    /* The current thread is about to give way; `point` is NULL unless it is at one. */
    void (*switches)(const struct choice_point *moment, const struct probe_point *point);
    /* `exception` is 0 unless it is one. */
    void (*failed)(const struct verdict *verdict, jref exception);
};

/* When a trial read the clock of the day: for a sample of the readings, an instant between it and the one before, in
 * nanoseconds from the trial's start. */
struct clock_readings {
    uint64_t count;
    int64_t gaps[16];
};

/* A run that is hurried by less does not work until a timer stops it. */
enum { TRIAL_LITTLE_HURRY_NANOS = 500000000 };

struct trial {
    struct decider *decider;               /* NULL for the plain run */
    struct observer *observer;             /* or NULL; the first of a chain */
    bool learns;                           /* see points.h; the stage must have been set for that */
    bool hides_stalls;                     /* see sleeps.h */
    const struct trial_listener *narrator; /* with one, a failure halts the machine as a recording needs */
    /* Comes before each decision, and may hold threads. Returns the tick by which it wants another. May be NULL. */
    uint64_t (*direct)(const struct schedule_question *question);

    /* Its results. The plan's setting is the caller's. */
    struct plan plan;
    struct verdict verdict;
    enum machine_outcome outcome;
    uint64_t ticks; /* with a charge for each jump of the clock */
    uint64_t cost;  /* in ticks that take as long */
    int64_t hurried_nanos;
    uint64_t moments, collections;
    uint32_t threads; /* that ran, other than the JDK's own */
    bool has_started_threads;
    uint32_t last_thread;  /* the highest id among them */
    uint32_t slices_ended; /* preemptions that only fairness made */
    struct clock_readings readings;
    bool is_overlong;                      /* it passed max_ticks */
    bool has_long_sleep, has_long_timeout; /* too long to overtake a thread */
};

/* What the machine must be attached to, directly or through a recorder. `world` is the simulated one. */
struct world *trial_world(struct world *world);
struct scheduler *trial_scheduler(void);
struct observer *trial_observer(void);
/* For struct simulated_options. */
uint32_t trial_answer(enum simulated_freedom freedom, uint32_t bound);

/* Runs the machine plainly, with no eye for failures, until one of `observers` pauses it or it ends. */
enum machine_outcome trial_approach(struct observer *observers);
/* Has the paused machine's thread do some work, for which no time passes and no other thread runs unless it blocks.
 * The machine then pauses again. */
enum machine_outcome trial_prepare(void (*work)(void));
/* Threads that start from now on are the program's. */
void trial_note_program_start(void);
bool trial_is_programs(const struct thread *thread);
/* A number that changes whenever that thread runs again. */
uint64_t trial_last_turn(uint32_t thread);

/* Of a thread that has become runnable, and has not run since. */
enum trial_waker { WOKEN_BY_THREAD, WOKEN_BY_DESCRIPTOR, WOKEN_OTHERWISE } trial_waker_of(uint32_t thread);

void trial_run(struct trial *trial);
