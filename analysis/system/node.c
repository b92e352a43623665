/* A node's machine stands in the simulated world, and this stands between the two.
 *
 * The machine boots alone, up to the program's first class. There a life begins: it gets its disk, and its clocks are
 * set. Since all before that is alike in every life, a copy of the booted process does for a boot. From then on it
 * reports each telling moment, and whenever its time would pass what it was granted; and it obeys orders until it is
 * told to go on.
 *
 * A life that has ended still runs to the next poll, so that a recorder can close its recording. Nothing that it does
 * then gets out. */
#include "analysis/system/node.h"

#include "analysis/hunt/deadlocks.h"
#include "analysis/hunt/uncaught.h"
#include "analysis/hunt/warmup.h"
#include "analysis/origin.h"
#include "analysis/system/channel.h"
#include "analysis/system/last_words.h"
#include "analysis/system/moments.h"
#include "analysis/system/pinning.h"
#include "analysis/system/stalls.h"
#include "base/buffer_items.h"
#include "replay/log/recorder.h"
#include "replay/seeded_scheduler.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/control/perturbation.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/options.h"
#include "vm/launch/prelink.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHANNEL = 3,
    MAIN_THREAD = 1,
    OUTPUT_KEPT = 1500,
    LONGEST_LINE = 1 << 16,
    LAST_WORDS_TICKS = 5000000, /* for printing the exception that ends a trial */
};

static const int64_t NEVER = INT64_MAX, STEADY_START_NANOS = 1000000000000;

static struct {
    struct node_options options;
    struct world world, *simulated;
    struct observer observer;
    struct seeded_scheduler seeded;
    struct envelope order, report;
    struct buffer output, lines[2];

    bool has_begun, tells, is_over;
    bool has_lost_main;  /* to a known exception */
    struct verdict exit; /* see last_words_of_exit */
    uint32_t life;
    uint64_t seed, halting_tick;
    enum perturbation_halt halt;
    int64_t origin; /* the trial's time, less the world's */
    int64_t horizon, frozen_until, full_until, failing_until;
} node;

static int64_t now(void)
{
    return node.origin + simulated_elapsed();
}

static void advance_to(int64_t time)
{
    simulated_advance(MAX(time - now(), 0));
}

static void send_packet(const struct packet *packet, const void *bytes)
{
    if (node.is_over)
        return;
    envelope_add_packet(&node.report, (struct timed_packet){*packet, now()}, bytes);
    moments_note_packet(packet, bytes);
    node.horizon = 0;
}

static int refuse_write(bool grows)
{
    return now() < node.failing_until ? EIO : grows && now() < node.full_until ? ENOSPC : 0;
}

static void send_report(struct message message)
{
    message.now = now();
    message.tick = machine_tick();
    node.report.message = message;
    if (!channel_send(CHANNEL, &node.report))
        _exit(0);
}

static int64_t perform_unseen(enum world_operation operation, int64_t first, int64_t second, int64_t third,
                              struct span input)
{
    struct world_call call = {operation, {first, second, third}, .inputs = {{input.data, input.length}}};
    node.simulated->perform(node.simulated, &call);
    return call.result;
}

static void seed_disk(void)
{
    BUFFER_EACH (const struct seed_file, file, &node.options.system->nodes[node.options.node].files) {
        struct span path = {(const uint8_t *)file->path, strlen(file->path)};
        bool is_folder = S_ISDIR(file->mode);
        int64_t result = is_folder ? perform_unseen(WORLD_make_directory, WORLD_CURRENT_DIRECTORY, file->mode, 0, path)
                                   : perform_unseen(WORLD_open, WORLD_CURRENT_DIRECTORY, O_WRONLY | O_CREAT | O_TRUNC,
                                                    file->mode, path);
        if (result < 0 && !(is_folder && result == -EEXIST))
            simulated_refuse("the file %s on its disk (%s)", file->path, strerror((int)-result));
        if (!is_folder) {
            perform_unseen(WORLD_write, result, 0, 0, buffer_span(&file->content));
            perform_unseen(WORLD_close, result, 0, 0, (struct span){0});
        }
    }
    simulated_disk_sync_all();
}

static void begin_life(const struct message *order)
{
    node.has_begun = true;
    node.life = order->life;
    node.seed = ~order->seed;
    node.origin = order->now - simulated_elapsed();
    /* Programs seed their random numbers from the steady clock, which starts anew at each boot. */
    int64_t uptime = (int64_t)(origin_mix(node.options.node + 1, node.life) % (uint64_t)STEADY_START_NANOS);
    simulated_shift_clocks(node.options.system->wall_nanos + order->now + order->fault.nanos - simulated_wall_nanos(),
                           uptime);
    simulated_begin_life(node.life);
    simulated_disk_mount(buffer_span(&node.order.body));
    if (node.life == 1)
        seed_disk();
}

static void suffer(const struct system_fault *fault, int64_t from)
{
    int64_t end = from + fault->nanos;
    if (fault->kind == FAULT_PAUSE)
        node.frozen_until = MAX(node.frozen_until, end);
    else if (fault->kind == FAULT_STALL)
        stalls_hold(fault->argument, end);
    else if (fault->kind == FAULT_SKEW)
        simulated_shift_clocks(fault->nanos, 0);
    else
        *(fault->kind == FAULT_DISK_FULL ? &node.full_until : &node.failing_until) = end;
}

static void end_life(const struct message *order)
{
    if (order->is_fault && order->fault.kind == FAULT_POWER) {
        simulated_disk_cut_power(&node.report.body, order->fault.argument, moments_note_loss);
        moments_describe_losses(&node.report.text);
    } else if (order->is_fault) {
        simulated_close_connections();
        simulated_disk_save(&node.report.body);
    } else if (order->tells) {
        moments_describe_main_thread(&node.report.text);
    }
    int64_t disk_bytes = (int64_t)node.report.body.length;
    if (order->learns) {
        warmup_note_end();
        const char *entries = strchr(strstr(warmup_option(), "Prelink"), '=') + 1;
        buffer_append(&node.report.body, entries, strlen(entries));
    }
    send_report((struct message){REPORT_GONE, .until = disk_bytes});
    if (!node.options.name)
        _exit(0);
    node.is_over = true;
    node.halt = (enum perturbation_halt)order->status;
    node.halting_tick = machine_tick() + (node.halt == PERTURB_HALT_FAILED ? LAST_WORDS_TICKS : 0);
    machine_end_slice_at(machine_tick());
}

static void take_turn(const struct message *order)
{
    struct timed_packet each;
    node.horizon = order->until;
    node.tells = order->tells;
    if (node.seed != order->seed)
        node.seeded = seeded_scheduler(origin_mix(origin_mix(order->seed, node.options.node), node.life));
    node.seed = order->seed;
    const void *bytes;
    for (size_t place = 0; (bytes = envelope_next_packet(&node.order, &place, &each));)
        simulated_deliver(&each.packet, bytes);
}

static void fork_for(int channel)
{
    if (fork() == 0)
        dup2(channel, CHANNEL);
    close(channel);
}

/* Until it is this node's turn again, or its life is over. */
static void obey(void)
{
    for (const struct message *order = &node.order.message; !node.is_over;) {
        if (!channel_receive(CHANNEL, &node.order))
            _exit(0);
        pinning_follow(order->processor);
        if (order->kind == ORDER_FORK) {
            fork_for(node.order.descriptor);
        } else if (order->kind == ORDER_BEGIN) {
            begin_life(order);
        } else if (order->kind == ORDER_FAULT) {
            suffer(&order->fault, order->now);
        } else if (order->kind == ORDER_END) {
            advance_to(order->now);
            end_life(order);
        } else {
            advance_to(order->now);
            take_turn(order);
            /* The kernel of a paused process still answers. */
            if (now() >= node.frozen_until)
                return;
            send_report((struct message){REPORT_WAITS, .until = node.frozen_until});
        }
    }
}

static void exchange(struct message message)
{
    if (node.is_over)
        return;
    send_report(message);
    obey();
}

static void report_verdict(struct message message, const struct verdict *verdict)
{
    if (node.is_over)
        return;
    buffer_append(&node.report.body, verdict, sizeof *verdict);
    buffer_append(&node.report.text, node.output.data, node.output.length);
    exchange(message);
}

static void fail(struct verdict verdict)
{
    report_verdict((struct message){.kind = REPORT_FAILED}, &verdict);
}

static bool is_known(const struct verdict *verdict)
{
    BUFFER_EACH (char *, text, &node.options.system->known)
        if (strstr(verdict->message, *text))
            return true;
    return false;
}

/* Returns whether it was known. */
static bool fail_unless_known(struct verdict verdict)
{
    if (is_known(&verdict))
        return true;
    fail(verdict);
    return false;
}

static void perform(struct world *world, struct world_call *call)
{
    (void)world;
    moments_begin_call();
    node.simulated->perform(node.simulated, call);
    struct message report = {REPORT_MOMENT, .until = 0};
    if (!node.has_begun || node.is_over ||
        !moments_end_call(call, &report.fault.moment, node.tells ? &node.report.text : NULL))
        return;
    /* Packets that arrive meanwhile may move what the answer points to. */
    static struct buffer answer;
    answer.length = 0;
    buffer_append(&answer, call->output.data, call->output.length);
    call->output.data = answer.data;
    exchange(report);
    if (stalls_is_held(current_thread, now()))
        machine_end_slice_at(machine_tick());
}

/* Until then, or until a packet or a fault has come. */
static void wait_until(int64_t time)
{
    if (time <= node.horizon)
        advance_to(time);
    else
        exchange((struct message){REPORT_WAITS, .until = time});
}

static size_t poll_world(struct world *world, enum world_poll where, int64_t patience_nanos, struct world_wake *wakes,
                         size_t capacity)
{
    (void)world;
    if (!node.has_begun)
        return node.simulated->poll(node.simulated, where, patience_nanos, wakes, capacity);
    if (now() > node.horizon && where != WORLD_POLL_IDLE)
        exchange((struct message){REPORT_WAITS, .until = now()});
    for (size_t count = 0;;) {
        if (node.is_over) {
            bool halts = where == WORLD_POLL_IDLE || machine_tick() >= node.halting_tick;
            wakes[0] = (struct world_wake){WORLD_WAKE_HALT, node.halt};
            return halts;
        }
        count += node.simulated->poll(node.simulated, WORLD_POLL_YIELD, 0, wakes + count, capacity - count);
        int64_t release = stalls_first_release(wakes, count, now());
        if (release ? count == capacity : count || where != WORLD_POLL_IDLE)
            return count;
        int64_t deadline = simulated_next_deadline();
        wait_until(MIN(deadline < 0 ? NEVER : now() + deadline, release ?: NEVER));
    }
}

static void watch(struct world *world, const struct world_watch *watch)
{
    (void)world;
    node.simulated->watch(node.simulated, watch);
}

static void unwatch(struct world *world, uint32_t thread)
{
    (void)world;
    node.simulated->unwatch(node.simulated, thread);
}

static struct schedule_answer choose(struct scheduler *scheduler, const struct schedule_question *question)
{
    (void)scheduler;
    struct schedule_question narrowed = stalls_narrow(question, now());
    return node.seeded.scheduler.choose(&node.seeded.scheduler, &narrowed);
}

static void note_output(int descriptor, const char *bytes, size_t length)
{
    buffer_append(&node.output, bytes, length);
    if (node.output.length > OUTPUT_KEPT) {
        memmove(node.output.data, node.output.data + node.output.length - OUTPUT_KEPT, OUTPUT_KEPT);
        node.output.length = OUTPUT_KEPT;
    }
    struct buffer *line = &node.lines[descriptor == STDERR_FILENO];
    for (size_t i = 0; node.options.system->is_failing_line && node.has_begun && i < length; i++) {
        if (bytes[i] != '\n' && line->length < LONGEST_LINE) {
            buffer_append(line, bytes + i, 1);
            continue;
        }
        if (node.options.system->is_failing_line((const char *)line->data ?: "", line->length))
            fail_unless_known(verdict_of(VERDICT_OUTPUT, 0, "%.*s", (int)line->length, line->data));
        line->length = 0;
    }
}

static void on_logged(struct observer *observer, int descriptor, const char *text, size_t length)
{
    (void)observer;
    note_output(descriptor, text, length);
}

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    if (event->kind != CLASS_EVENT_INIT || prelink_is_running() || event->class->is_hidden ||
        !origin_is_program(event->class))
        return;
    observer->class_changed = NULL;
    if (!node.options.prelink)
        warmup_note_start();
    exchange((struct message){.kind = REPORT_READY});
    machine_end_slice_at(machine_tick());
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    const char *class = node.options.system->fail_on_throw;
    if (node.has_begun && class && verdict_exception_is(exception, class))
        fail_unless_known(last_words_place(verdict_of_exception(exception, "thrown"), exception));
}

static void on_uncaught(struct observer *observer, jref exception)
{
    (void)observer;
    struct verdict verdict = uncaught_judge(exception, false);
    if (node.has_begun && verdict_is_failure(&verdict) && !verdict.may_be_intended)
        node.has_lost_main |=
            fail_unless_known(last_words_place(verdict, exception)) && current_thread->id == MAIN_THREAD;
}

static void on_ending(struct observer *observer, bool by_exit)
{
    (void)observer;
    if (by_exit && !node.is_over && !node.exit.message[0])
        node.exit = last_words_of_exit();
}

static void on_thread_changed(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    struct verdict verdict;
    if (node.has_begun && !takes_over && thread == current_thread && thread->state != THREAD_RUNNABLE &&
        deadlocks_find_closed(&verdict))
        fail(verdict);
}

static struct recorder *start_recorder(const struct machine_launch *launch, struct scheduler *scheduler)
{
    const struct system_node *described = &node.options.system->nodes[node.options.node];
    struct recorder_options recording = {node.options.name,
                                         .program = options.what,
                                         .group = node.options.group,
                                         .command = described->command,
                                         .command_length = described->command_length,
                                         .launch = launch,
                                         .max_bytes = UINT64_MAX,
                                         .world = &node.world,
                                         .scheduler = scheduler,
                                         .observers = &node.observer};
    struct problem problem;
    struct recorder *recorder =
        store_reopen(node.options.store, &problem) ? recorder_start(node.options.store, &recording, &problem) : NULL;
    if (!recorder) {
        fail(verdict_of(VERDICT_UNSUPPORTED, 0, "%s", problem.text));
        _exit(EXIT_REPRISE_FAILED);
    }
    recorder_set_finding(recorder, node.options.finding);
    return recorder;
}

static void report_ending(enum machine_outcome outcome)
{
    if (outcome == MACHINE_ABANDONED) {
        fail(verdict_of_refusal());
    } else if (outcome != MACHINE_EXITED) {
        fail(verdict_of(VERDICT_UNSUPPORTED, 0, "%s", machine_message()));
    } else {
        int status = machine_exit_status();
        struct verdict verdict = verdict_of(VERDICT_EXIT, origin_mix(node.exit.signature, (uint64_t)status),
                                            "it exited with status %d%s", status, node.exit.message);
        report_verdict(
            (struct message){REPORT_EXITED, .status = status, .is_known = node.has_lost_main || is_known(&verdict)},
            &verdict);
    }
}

static _Noreturn void live(void)
{
    static const char *names[MOST_NODES];
    static struct simulated_network network = {names, .send = send_packet};
    static struct simulated_disk disk = {.acted = moments_note_disk, .refuses = refuse_write};
    static struct scheduler scheduler = {choose};
    static struct machine_launch launch;
    const struct system *system = node.options.system;
    for (; network.count < system->count; network.count++)
        names[network.count] = system->nodes[network.count].name;
    network.own = node.options.node;
    disk.syncs_names = system->syncs_names;
    moments_begin(names);

    struct world *host = system->prepare(&system->nodes[network.own], node.options.prelink, &launch);
    launch.seed = network.own;
    node.simulated =
        simulated_world(&(struct simulated_options){host, .printed = note_output, .network = &network, .disk = &disk});
    node.world = (struct world){perform, watch, unwatch, poll_world, node.simulated->mapping_holds, NULL};
    node.seeded = seeded_scheduler(0);
    node.observer = (struct observer){.class_changed = on_class_changed,
                                      .thrown = on_thrown,
                                      .uncaught = on_uncaught,
                                      .thread_changed = on_thread_changed,
                                      .ending = on_ending,
                                      .logged = on_logged};
    machine_attach(&node.world, &scheduler, &node.observer);
    if (!machine_create(&launch)) {
        fail(verdict_of(VERDICT_UNSUPPORTED, 0, "%s", machine_message()));
        _exit(EXIT_REPRISE_FAILED);
    }
    simulated_begin(system->wall_nanos, STEADY_START_NANOS);
    struct recorder *recorder = node.options.name ? start_recorder(&launch, &scheduler) : NULL;
    enum machine_outcome outcome = machine_run();
    report_ending(outcome);
    struct recording_key key;
    _exit(recorder && !recorder_finish(recorder, outcome, &key) ? EXIT_REPRISE_FAILED : 0);
}

int node_spawn(const struct node_options *spawning, pid_t *process, struct problem *problem)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) {
        problem_set(problem, "cannot make a socket for a node: %s", strerror(errno));
        return -1;
    }
    fflush(NULL);
    if ((*process = store_fork(spawning->store, problem)) == 0) {
        /* It ends when its channel does, so it must hold no other's. */
        dup2(pair[1], CHANNEL);
        closefrom(CHANNEL + 1);
        signal(SIGINT, SIG_IGN);
        signal(SIGCHLD, SIG_IGN);
        pinning_release();
        node.options = *spawning;
        live();
    }
    close(pair[1]);
    if (*process < 0)
        close(pair[0]);
    return *process < 0 ? -1 : pair[0];
}
