/* Vector clocks, with the last write and the last reads of each location in shadow memory, as in FastTrack (Flanagan
 * and Freund, 2009).
 *
 * Clocks hold ticks, not counters, so an access's stamp also says when it was. A cell is void if its stamps are older
 * than its shadow, so neither an allocation nor a fresh start has to clear any.
 *
 * Most accesses are to an object that their thread has just made. Under PROBE_SPARES_NEW those go unheard, until the
 * thread's turn ends, or it has both stored such an object in an older one and released. Another thread can then race
 * with them only after a race on the reference, which is reported.
 *
 * The scheduler of virtual threads is Java code, whose queues would order any two threads that it has run. So a thread
 * is muted while it works for the scheduler: its accesses neither race nor order. The edges that are promised are
 * added instead, from a start and from an unpark. The scheduler's own threads are always muted, except that a carrier
 * announces a virtual thread's end with that thread's clock, which is how a join gets its edge. */
#include "analysis/races/detector.h"

#include "analysis/origin.h"
#include "analysis/races/benign.h"
#include "analysis/races/shadow.h"
#include "analysis/races/vector_clock.h"
#include "analysis/scheduler_work.h"
#include "base/buffer_items.h"
#include "base/problem.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/library.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/stacks.h"
#include "vm/machine.h"

#include <string.h>
#include <sys/param.h>

enum {
    READERS_KEPT = 8,
    LANES_SEARCHED = 64,
    MONITOR_OFFSET = offsetof(struct object, state),
    BENIGN_TAG = 1,
};

struct readers {
    struct stamp stamps[READERS_KEPT];
    uint32_t tags[READERS_KEPT];
};

struct thread_clock {
    bool exists;
    bool is_schedulers; /* the scheduler of virtual threads started it */
    bool may_be_muted;  /* otherwise its stack need not be looked at */
    bool has_parked;    /* a virtual thread, which has yet to learn what its unparkers knew */
    uint32_t lane, tenure;
    struct vector_clock clock;
    struct vector_clock published; /* up to where it has seen others' references through a reported race */
    const struct class *initialising;
};

struct lane_use {
    uint32_t lane, thread;
    uint32_t previous;   /* the lane's use before this one */
    uint64_t start, end; /* `end` is 0 while it runs, and once the lane has been handed on */
};

/* Items that are numbered, and used again. */
struct item_pool {
    struct buffer items, unused;
};

static struct {
    struct observer observer;
    struct race_options options;
    bool has_escape; /* a new object may have been stored in an older one */
    const struct method *last_accessor;
    uint32_t last_tag;
    uint64_t time_offset, latest_time, floor;
    struct buffer runners, tenures, latest_tenures; /* the last by lane */
    uint32_t lane_count;
    struct vector_clock departed; /* the threads that shutting down waits for */
    struct item_pool clocks, readers;
} detector;

static uint64_t now(void)
{
    /* A stamp's bits count from the first tick that is seen, which in a cut recording may be days into the run. */
    if (!detector.latest_time && !detector.floor)
        detector.time_offset = 1 - machine_tick();
    return detector.latest_time = machine_tick() + detector.time_offset;
}

static uint32_t stock_take(struct item_pool *stock, size_t size)
{
    if (stock->unused.length) {
        stock->unused.length -= sizeof(uint32_t);
        return *(uint32_t *)(stock->unused.data + stock->unused.length);
    }
    memset(buffer_extend(&stock->items, size), 0, size);
    return (uint32_t)(stock->items.length / size - 1);
}

static struct vector_clock *clock_of(const struct shadow_cell *cell)
{
    return &BUFFER_ITEMS(&detector.clocks.items, struct vector_clock)[cell->write_note];
}

static struct readers *readers_of(const struct shadow_cell *cell)
{
    return &BUFFER_ITEMS(&detector.readers.items, struct readers)[cell->read_note];
}

static uint32_t take_lane(const struct vector_clock *known)
{
    struct lane_use *tenures = BUFFER_ITEMS(&detector.tenures, struct lane_use);
    size_t count = BUFFER_COUNT(&detector.tenures, struct lane_use);
    for (size_t i = count; i-- > 0 && count - i <= LANES_SEARCHED;)
        if (tenures[i].end && tenures[i].end <= vector_clock_time(known, tenures[i].lane)) {
            tenures[i].end = 0;
            return tenures[i].lane;
        }
    BUFFER_PUSH(&detector.latest_tenures, uint32_t, 0);
    return detector.lane_count++ % (1 << LANE_BITS);
}

/* Earlier pointers to runners are void. */
static struct thread_clock *add_runner(uint32_t thread, struct vector_clock known)
{
    while (BUFFER_COUNT(&detector.runners, struct thread_clock) <= thread)
        BUFFER_PUSH(&detector.runners, struct thread_clock, {0});
    struct thread_clock *runner = &BUFFER_ITEMS(&detector.runners, struct thread_clock)[thread];
    *runner = (struct thread_clock){.exists = true, .lane = take_lane(&known), .clock = known};
    uint32_t *latest = &BUFFER_ITEMS(&detector.latest_tenures, uint32_t)[runner->lane];
    runner->tenure = BUFFER_COUNT(&detector.tenures, struct lane_use);
    BUFFER_PUSH(&detector.tenures, struct lane_use, {runner->lane, thread, *latest, now(), 0});
    *latest = runner->tenure;
    return runner;
}

static inline struct thread_clock *runner_of(const struct thread *thread)
{
    struct thread_clock *runners = BUFFER_ITEMS(&detector.runners, struct thread_clock);
    if (thread->id < BUFFER_COUNT(&detector.runners, struct thread_clock) && runners[thread->id].exists)
        return &runners[thread->id];
    struct thread_clock *runner = add_runner(thread->id, (struct vector_clock){0});
    runner->is_schedulers = virtual_scheduler_is_carrier(thread);
    runner->may_be_muted = true;
    return runner;
}

static inline struct thread_clock *running(void)
{
    return runner_of(current_thread);
}

static struct race_side side_of(struct stamp stamp, bool write, uint32_t tag)
{
    const struct lane_use *tenures = BUFFER_ITEMS(&detector.tenures, struct lane_use);
    const struct lane_use *tenure = &tenures[BUFFER_ITEMS(&detector.latest_tenures, uint32_t)[stamp.lane]];
    while (tenure->start > stamp.time)
        tenure = &tenures[tenure->previous];
    return (struct race_side){tenure->thread, stamp.time - detector.time_offset, write, tag};
}

static void drop_write(struct shadow_cell *cell)
{
    if (cell->write.has_more) {
        vector_clock_clear(clock_of(cell));
        BUFFER_PUSH(&detector.clocks.unused, uint32_t, cell->write_note);
    }
    cell->write = (struct stamp){0};
}

static void drop_reads(struct shadow_cell *cell)
{
    if (cell->read.has_more)
        BUFFER_PUSH(&detector.readers.unused, uint32_t, cell->read_note);
    cell->read = (struct stamp){0};
}

static inline struct shadow *shadow_of(jref holder)
{
    return shadow_find(holder, detector.floor) ?: shadow_adopt(holder, now());
}

static inline struct shadow_cell *cell_at(jref holder, uint64_t offset)
{
    struct shadow *shadow = shadow_of(holder);
    struct shadow_cell *cell = shadow_cell(shadow, offset);
    uint64_t oldest = shadow->since;
    if (cell->write.time < oldest && cell->write.time)
        drop_write(cell);
    if (cell->read.time < oldest && cell->read.time)
        drop_reads(cell);
    return cell;
}

/* An access to one location. */
struct touch {
    const struct access *access;
    uint64_t offset;
    struct thread_clock *runner;
    struct stamp stamp;
    uint32_t tag;
};

static inline bool is_unordered(const struct thread_clock *runner, struct stamp earlier)
{
    return earlier.lane != runner->lane && earlier.time > vector_clock_time(&runner->clock, earlier.lane);
}

static bool is_the_librarys(jref object)
{
    return !origin_is_program(class_of(object)) && class_of(object)->kind != CLASS_MIRROR;
}

/* A final field makes what it leads to safe to read, however its holder was published. The library's objects and arrays
 * are taken to be reached that way, since the race on the reference has been reported. */
static bool follows_from_publication(const struct touch *touch, struct stamp write)
{
    jref holder = touch->access->holder;
    return write.time <= vector_clock_time(&touch->runner->published, write.lane) &&
           (shadow_of(holder)->is_behind_final || is_the_librarys(holder));
}

static __attribute__((noinline)) void conflict(const struct touch *touch, const struct shadow_cell *cell,
                                               struct stamp earlier, bool is_write, uint32_t tag)
{
    const struct access *access = touch->access;
    struct race race = {.holder = access->holder,
                        .offset = touch->offset,
                        .is_monitor = touch->offset == MONITOR_OFFSET,
                        .is_ordered = access->ordered && earlier.is_ordered};
    bool is_element = class_is_array(class_of(access->holder));
    if ((race.is_ordered && !detector.options.reports_contention) ||
        (is_write && !access->write && !race.is_ordered && follows_from_publication(touch, earlier)))
        return;
    race.field = access->field || is_element ? access->field : layout_field_at(access->holder, touch->offset);
    if (!race.is_monitor)
        race.is_benign = race.field ? benign_field(race.field, class_of(access->holder))
                                    : !is_element || (tag | touch->tag) & BENIGN_TAG || earlier.has_more;
    race.earlier = side_of(earlier, is_write, tag);
    race.later = (struct race_side){current_thread->id, machine_tick(), access->write, touch->tag};
    detector.options.found(&race);

    /* Where the library reads plainly, fences that natives do not report supply the order. */
    if (is_write && !access->write && race.is_benign && earlier.has_more)
        vector_clock_join(&touch->runner->clock, clock_of(cell));
    else if (is_write && !access->write && !race.is_ordered && access->type == 'L')
        vector_clock_advance(race.is_benign ? &touch->runner->clock : &touch->runner->published, earlier.lane,
                             earlier.time);
}

static __attribute__((noinline)) void add_reader(struct shadow_cell *cell, const struct touch *touch)
{
    if (!cell->read.has_more) {
        struct readers first = {{cell->read}, {cell->read_note}};
        cell->read_note = stock_take(&detector.readers, sizeof first);
        *readers_of(cell) = first;
    }
    struct readers *readers = readers_of(cell);
    size_t chosen = 0;
    for (size_t i = 0; i < READERS_KEPT; i++) {
        if (!is_unordered(touch->runner, readers->stamps[i])) {
            chosen = i;
            break;
        }
        chosen = readers->stamps[i].time < readers->stamps[chosen].time ? i : chosen;
    }
    readers->stamps[chosen] = cell->read = touch->stamp;
    readers->tags[chosen] = touch->tag;
    cell->read.has_more = true;
}

static void age_new_objects(void)
{
    probe_first_new = (uint32_t)heap_allocation_count() + 1;
    detector.has_escape = false;
    detector.last_accessor = NULL;
}

static void release(struct shadow_cell *cell, const struct touch *touch)
{
    if (detector.has_escape)
        age_new_objects();
    if (!cell->write.has_more)
        cell->write_note = stock_take(&detector.clocks, sizeof(struct vector_clock));
    vector_clock_join(clock_of(cell), &touch->runner->clock);
    vector_clock_advance(clock_of(cell), touch->runner->lane, touch->stamp.time);
    cell->write = touch->stamp;
    cell->write.has_more = true;
}

static void acquire(jref holder, uint64_t offset)
{
    const struct shadow_cell *cell = cell_at(holder, offset);
    if (cell->write.has_more)
        vector_clock_join(&running()->clock, clock_of(cell));
}

static __attribute__((noinline)) bool find_whether_muted(struct thread_clock *runner)
{
    unsigned roles = scheduler_work_roles();
    if (roles & ~(1U << SCHEDULER_RETIRES))
        return true;
    runner->may_be_muted = roles != 0;
    if (runner->has_parked)
        acquire(current_thread->object, LIBRARY_FIELD(thread_link));
    runner->has_parked = false;
    return runner->is_schedulers && !roles;
}

static inline bool is_muted(void)
{
    struct thread_clock *runner = running();
    return runner->may_be_muted ? find_whether_muted(runner) : runner->is_schedulers;
}

static inline void touch_cell(const struct touch *touch)
{
    const struct access *access = touch->access;
    struct shadow_cell *cell = cell_at(access->holder, touch->offset);
    if (is_unordered(touch->runner, cell->write))
        conflict(touch, cell, cell->write, true, cell->write.has_more ? 0 : cell->write_note);
    if (!access->write) {
        if (access->ordered && cell->write.has_more)
            vector_clock_join(&touch->runner->clock, clock_of(cell));
        if (access->ordered && !detector.options.reports_contention)
            return;
        if (cell->read.has_more || is_unordered(touch->runner, cell->read)) {
            add_reader(cell, touch);
        } else {
            cell->read = touch->stamp;
            cell->read_note = touch->tag;
        }
        return;
    }
    for (size_t i = 0; cell->read.has_more && i < READERS_KEPT; i++)
        if (is_unordered(touch->runner, readers_of(cell)->stamps[i]))
            conflict(touch, cell, readers_of(cell)->stamps[i], false, readers_of(cell)->tags[i]);
    if (!cell->read.has_more && is_unordered(touch->runner, cell->read))
        conflict(touch, cell, cell->read, false, cell->read_note);
    drop_reads(cell);
    if (access->ordered) {
        release(cell, touch);
    } else {
        drop_write(cell);
        cell->write = touch->stamp;
        cell->write_note = touch->tag;
    }
}

uint32_t race_method_tag(const struct method *method)
{
    return (uint32_t)origin_method_key(method) << 1 | (benign_class(method->holder) ? BENIGN_TAG : 0);
}

static uint32_t accessor_tag(void)
{
    const struct method *method = stack_running_method();
    if (method->access & ACC_NATIVE)
        for (struct stack_walk walk = stack_walk(current_thread);
             stack_next(&walk) && origin_is_conduit(method = walk.method);)
            continue;
    if (method != detector.last_accessor)
        detector.last_tag = race_method_tag(detector.last_accessor = method);
    return detector.last_tag;
}

static struct touch touch_of(const struct access *access)
{
    struct thread_clock *runner = running();
    return (struct touch){access, access->offset, runner, {now(), runner->lane, access->ordered, false}, 0};
}

static void on_access(struct observer *observer, const struct access *access)
{
    (void)observer;
    if (!access->holder)
        return;
    if (access->write && access->type == 'L' && !probe_is_new(access->holder))
        detector.has_escape |= !access->field || (access->value.ref && probe_is_new(access->value.ref));
    if (access->field && access->field->access & ACC_FINAL) {
        if (access->type == 'L' && access->value.ref && !is_the_librarys(access->value.ref))
            shadow_of(access->value.ref)->is_behind_final = true;
        return;
    }
    if (is_muted())
        return;
    struct touch touch = touch_of(access);
    /* Every use of a class comes after its initialisation, so what that does races with nothing. */
    if (touch.runner->initialising && touch.runner->initialising->state != CLASS_INITIALISING)
        touch.runner->initialising = NULL;
    if (touch.runner->initialising && !access->ordered)
        return;
    const struct class *class = class_of(access->holder);
    if (access->field || !class_is_array(class)) {
        touch_cell(&touch);
        return;
    }
    touch.tag = accessor_tag();
    for (; touch.offset < access->offset + access->bytes; touch.offset += 1U << class->element_shift)
        touch_cell(&touch);
}

static void release_at(jref holder, uint64_t offset)
{
    struct access access = {holder, offset, .write = true, .ordered = true};
    struct touch touch = touch_of(&access);
    release(cell_at(holder, offset), &touch);
}

static void on_locking(struct observer *observer, jref object, bool takes)
{
    (void)observer;
    /* Threads take it as they start and end, which would order any two that did not overlap. */
    if (class_of(object)->name == SYMBOL("java/lang/ThreadGroup") || is_muted())
        return;
    if (!takes) {
        release_at(object, MONITOR_OFFSET);
        return;
    }
    struct access access = {object, MONITOR_OFFSET, .write = true, .ordered = true};
    struct touch touch = touch_of(&access);
    const struct shadow_cell *cell = cell_at(object, MONITOR_OFFSET);
    if (detector.options.reports_contention && is_unordered(touch.runner, cell->write))
        conflict(&touch, cell, cell->write, true, 0);
    acquire(object, MONITOR_OFFSET);
}

static bool is_thread_method(const struct method *method, const struct symbol *name)
{
    return method->name == name && method->holder->name == SYMBOL("java/lang/Thread");
}

static bool begins_shutdown(const struct method *caller, const struct method *callee)
{
    return callee->name == SYMBOL("runHooks") && caller->name == SYMBOL("shutdown") &&
           caller->holder->loader == loader_boot();
}

bool race_probe_filter(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                       struct method *callee)
{
    (void)offset;
    if (kind == PROBE_CALL && virtual_scheduler_role(method))
        return true;
    if (kind == PROBE_CALL)
        return callee && (is_thread_method(callee, SYMBOL("isAlive")) || begins_shutdown(method, callee) ||
                          callee->name == SYMBOL("getAndClearReferencePendingList"));
    return !field || !(field->access & ACC_FINAL) || kind == PROBE_WRITE_REFERENCE;
}

static void follow_scheduler(const struct probe_point *point)
{
    enum scheduler_step step = virtual_scheduler_step(point->method, point->callee);
    struct thread_clock *runner = running();
    runner->may_be_muted = true;
    bool is_handing_over = step == STEP_STARTS || step == STEP_UNPARKS;
    if (runner->has_parked && (is_handing_over || step == STEP_PARKS))
        acquire(current_thread->object, LIBRARY_FIELD(thread_link));
    runner->has_parked |= step == STEP_PARKS;
    if (is_handing_over && (runner->is_schedulers ? scheduler_work_roles() & 1U << SCHEDULER_RETIRES
                                                  : !(scheduler_work_roles() & 1U << SCHEDULER_POLLS)))
        release_at(point->object, LIBRARY_FIELD(thread_link));
}

static void on_approaching(struct observer *observer, const struct probe_point *point)
{
    (void)observer;
    if (point->kind == PROBE_CALL && virtual_scheduler_role(point->method))
        follow_scheduler(point);
    if (point->kind != PROBE_CALL || !point->callee)
        return;
    if (is_thread_method(point->callee, SYMBOL("isAlive")) && !java_thread_is_virtual(point->object) &&
        !thread_of(point->object))
        acquire(point->object, MONITOR_OFFSET);
    if (begins_shutdown(point->method, point->callee))
        vector_clock_join(&running()->clock, &detector.departed);
    /* A collection stops every thread, so finalizers and cleaners come after all that went before it. */
    if (point->callee->name == SYMBOL("getAndClearReferencePendingList"))
        for (uint32_t lane = 0; lane < MIN(detector.lane_count, 1U << LANE_BITS); lane++)
            vector_clock_advance(&running()->clock, lane, now());
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    if (class_of(exception)->name == SYMBOL("java/lang/InterruptedException") && current_thread->object)
        acquire(current_thread->object, LIBRARY_FIELD(thread_interrupted));
}

static void on_thread_changed(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    (void)thread;
    if (takes_over)
        age_new_objects();
}

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    (void)observer;
    if (event->kind != CLASS_EVENT_INIT)
        return;
    struct thread_clock *runner = running();
    if (!runner->initialising || runner->initialising->state != CLASS_INITIALISING)
        runner->initialising = event->class;
}

static void on_thread_started(struct observer *observer, struct thread *thread)
{
    (void)observer;
    if (thread == current_thread)
        return;
    struct vector_clock known = {0};
    age_new_objects();
    if (thread->is_virtual) {
        const struct shadow_cell *start = cell_at(thread->object, LIBRARY_FIELD(thread_link));
        if (start->write.has_more)
            vector_clock_join(&known, clock_of(start));
        add_runner(thread->id, known);
        return;
    }
    bool is_schedulers = is_muted() && (running()->is_schedulers || scheduler_work_roles() != 1U << SCHEDULER_LISTS);
    vector_clock_join(&known, &running()->clock);
    vector_clock_advance(&known, running()->lane, now());
    add_runner(thread->id, known)->is_schedulers = is_schedulers;
}

static void free_runner(struct thread_clock *runner)
{
    vector_clock_clear(&runner->clock);
    vector_clock_clear(&runner->published);
    *runner = (struct thread_clock){0};
}

static void hand_clock_to_carrier(const struct thread *carrier)
{
    struct vector_clock known = {0};
    vector_clock_join(&known, &running()->clock);
    vector_clock_advance(&known, running()->lane, now());
    struct thread_clock *heir = runner_of(carrier);
    if (heir->is_schedulers)
        vector_clock_clear(&heir->clock);
    vector_clock_join(&heir->clock, &known);
    vector_clock_clear(&known);
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    if (thread->is_virtual) {
        hand_clock_to_carrier(thread->carrier);
    } else {
        release_at(thread->object, LIBRARY_FIELD(thread_link));
        release_at(java_thread_details(thread->object), LIBRARY_FIELD(thread_status));
    }
    if (!thread->daemon) {
        vector_clock_join(&detector.departed, &running()->clock);
        vector_clock_advance(&detector.departed, running()->lane, now());
    }
    /* The first thread goes on, to shut the machine down. */
    if (thread->id == 1)
        return;
    BUFFER_ITEMS(&detector.tenures, struct lane_use)[running()->tenure].end = now();
    free_runner(running());
}

void race_detector_forget(void)
{
    BUFFER_EACH (struct thread_clock, runner, &detector.runners)
        free_runner(runner);
    detector.runners.length = detector.tenures.length = detector.latest_tenures.length = detector.lane_count = 0;
    vector_clock_clear(&detector.departed);
    age_new_objects();
    detector.floor = detector.latest_time + 1;
    detector.time_offset = detector.floor - machine_tick();
}

struct observer *race_detector(const struct race_options *options)
{
    shadow_prepare();
    detector.options = *options;
    race_detector_forget();
    detector.observer = (struct observer){.accessing = on_access,
                                          .approaching = on_approaching,
                                          .locking = on_locking,
                                          .thrown = on_thrown,
                                          .thread_changed = on_thread_changed,
                                          .class_changed = on_class_changed,
                                          .thread_started = on_thread_started,
                                          .thread_ended = on_thread_ended};
    return &detector.observer;
}
