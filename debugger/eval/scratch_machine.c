/* Makes, swaps and drops the copy. */
#include "debugger/eval/scratch_machine.h"

#include "debugger/core/checkpoint_ladder.h"
#include "debugger/core/ids.h"
#include "debugger/core/occurrences.h"
#include "replay/seeded_scheduler.h"
#include "replay/snapshots/checkpoint.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/bindings.h"
#include "vm/control/evaluation.h"
#include "vm/control/pausing.h"
#include "vm/inspect/stacks.h"
#include "vm/machine.h"

#include <errno.h>

enum { TICK_LIMIT = 500 * 1000 * 1000 };

static struct {
    struct replayer *replayer;
    struct world *classes;
    struct host_bindings replay_bindings;
    struct seeded_scheduler scheduler;
    struct checkpoint *original; /* NULL unless there is or was a copy */
    struct checkpoint *put_away; /* or NULL */
    struct checkpoint *copy;     /* NULL if it has changed since it was last saved */
    struct world *simulated;
    bool shows_copy, has_empty_class_path;
    uint32_t generation;
    uint64_t original_allocations;

    void (*task)(void *context);
    void *context;
    bool is_task_done;
} scratch;

static VECTOR(jref) kept MACHINE_STATE;

void scratch_machine_begin(struct replayer *replayer, struct world *classes)
{
    scratch.replayer = replayer;
    scratch.classes = classes;
}

static void visit_kept(root_visitor visit, void *context)
{
    for (uint32_t i = 0; i < kept.count; i++)
        root_visit(&kept.items[i], visit, context);
}

uint32_t scratch_machine_keep(jref object)
{
    if (scratch.shows_copy && object)
        vector_push(&kept, object);
    return ids_object_id(object);
}

static void restore(struct checkpoint *checkpoint)
{
    struct problem problem;
    if (!checkpoint_restore(checkpoint, scratch.replayer, &problem))
        ladder_give_up(&problem);
    ids_forget_addresses();
}

void scratch_machine_empty_class_path(void)
{
    scratch.has_empty_class_path = true;
}

static bool is_searching_class_path(void)
{
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);)
        if (walk.method->holder->name == SYMBOL("jdk/internal/loader/URLClassPath") ||
            walk.method->holder->name == SYMBOL("jdk/internal/loader/Resource"))
            return true;
    return false;
}

static void perform(struct world *world, struct world_call *call)
{
    (void)world;
    enum world_operation asked = call->operation;
    bool looks_for_file =
        asked == WORLD_file_mode || asked == WORLD_status || asked == WORLD_real_path || asked == WORLD_open;
    /* A jar that the run has open still lists its entries. */
    bool reads_jar = asked == WORLD_seek || asked == WORLD_read || asked == WORLD_read_at;
    if ((looks_for_file || reads_jar) && scratch.has_empty_class_path && is_searching_class_path())
        call->result = -ENOENT;
    else
        scratch.simulated->perform(scratch.simulated, call);
}

static void attach_simulation(void)
{
    static struct observer observer;
    observer.collected = occurrences_observer()->collected;
    scratch.replay_bindings = host_bindings;
    scratch.scheduler = seeded_scheduler(0);
    struct simulated_options options = {.host = scratch.classes, .printed = occurrences_pass_output};
    static struct world world;
    scratch.simulated = simulated_world(&options);
    world = *scratch.simulated;
    world.perform = perform;
    machine_attach(&world, &scratch.scheduler.scheduler, &observer);
    scratch.shows_copy = true;
}

static void make_copy(void)
{
    if (!scratch.original) {
        scratch.original = checkpoint_save(scratch.replayer);
        scratch.original_allocations = heap_allocation_count();
        scratch.generation++;
    }
    attach_simulation();
    int64_t wall = occurrences_wall_nanos();
    simulated_begin(wall ? wall : (int64_t)replayer_recording(scratch.replayer)->launch->started_millis * 1000000,
                    occurrences_steady_nanos());
    if (probe_kinds)
        probe_select(0, NULL);
    roots_add_source(visit_kept);
    scratch_machine_keep(occurrences_now.object);
}

static void put_back_original(void)
{
    restore(scratch.original);
    machine_attach(scratch.replay_bindings.world, scratch.replay_bindings.scheduler, scratch.replay_bindings.observers);
    scratch.shows_copy = false;
}

void scratch_machine_show_original(void)
{
    if (!scratch.shows_copy)
        return;
    if (!scratch.copy)
        scratch.copy = checkpoint_save(scratch.replayer);
    put_back_original();
}

bool scratch_machine_show_copy(void)
{
    if (scratch.copy && !scratch.shows_copy) {
        restore(scratch.copy);
        attach_simulation();
    }
    return scratch.shows_copy;
}

void scratch_machine_note_change(void)
{
    checkpoint_free(scratch.copy);
    scratch.copy = NULL;
}

bool scratch_machine_put_away(void)
{
    scratch_machine_show_original();
    scratch.put_away = scratch.copy;
    scratch.copy = NULL;
    return scratch.put_away;
}

void scratch_machine_take_back(void)
{
    if (scratch.shows_copy)
        put_back_original();
    checkpoint_free(scratch.copy);
    scratch.copy = scratch.put_away;
    scratch.put_away = NULL;
}

void scratch_machine_discard(void)
{
    scratch_machine_take_back();
    checkpoint_free(scratch.original);
    checkpoint_free(scratch.copy);
    scratch.original = scratch.copy = NULL;
}

/* What the thread was doing is never taken up again. */
static void run_task(void)
{
    scratch_machine_keep(exception_take());
    scheduling_suspend(current_thread, false);
    if (current_thread->state != THREAD_RUNNABLE)
        scheduling_wake(current_thread, WAKE_NOTIFIED);
    for (struct thread *other = thread_oldest(); other; other = other->younger)
        if (other != current_thread)
            scheduling_suspend(other, true);
    scratch.task(scratch.context);
    scratch.is_task_done = true;
    context_pause();
}

static bool explain(enum machine_outcome outcome, struct problem *problem)
{
    if (outcome == MACHINE_PAUSED)
        return problem_set(problem, "the call did not return within %d million bytecodes", TICK_LIMIT / 1000000);
    if (outcome == MACHINE_EXITED)
        return problem_set(problem, "the call ended the program");
    if (outcome == MACHINE_FAILED)
        return problem_set(problem, "the call made the machine fail: %s", machine_message());
    if (simulated_is_stuck() || !simulated_refusal())
        return problem_set(problem, "the call waits for another thread, and those stand still");
    return problem_set(problem, "the call needs what a replay does not have: %s", simulated_refusal());
}

/* An unmounted thread has no stacks, and a carrier's are in use, so another runs the task in its name. */
static struct thread *lender_for(const struct thread *thread)
{
    struct thread *lender = thread_is_unmounted(thread) ? thread_oldest() : thread_by_id(thread->id);
    while (lender && (!lender->object || thread_is_unmounted(lender)))
        lender = lender->younger;
    return lender && lender->mounted ? lender->mounted : lender;
}

bool scratch_machine_run(uint32_t thread_id, void (*task)(void *context), void *context, struct problem *problem)
{
    if (occurrences_now.moment.kind == MOMENT_END)
        return problem_set(problem, "nothing can be called once the program has ended; go back first");
    if (!scratch_machine_show_copy())
        make_copy();
    scratch_machine_note_change();
    const struct thread *asked = ids_thread(thread_id);
    struct thread *thread = asked && asked->object ? lender_for(asked) : NULL;
    if (!thread)
        return problem_set(problem, "that thread has ended");
    thread->current = asked->object;
    scratch.task = task;
    scratch.context = context;
    scratch.is_task_done = false;
    void *c_stack = thread->saved_c_stack;
    context_divert(thread, run_task);
    machine_pause_at(machine_tick() + TICK_LIMIT);
    enum machine_outcome outcome = machine_run();
    if (scratch.is_task_done) {
        thread->saved_c_stack = c_stack;
        return true;
    }
    explain(outcome, problem);
    scratch_machine_discard();
    return false;
}

uint32_t scratch_machine_generation_of(uint32_t id)
{
    uint32_t since_copying = id - (uint32_t)scratch.original_allocations - 1;
    bool is_new = scratch.shows_copy && since_copying < heap_allocation_count() - scratch.original_allocations;
    return is_new ? scratch.generation : 0;
}

uint32_t scratch_machine_generation(void)
{
    return scratch.original ? scratch.generation : 0;
}
