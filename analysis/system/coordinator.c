/* A conservative simulation by discrete events. One node runs at a time: the one whose next event is the earliest. It
 * may run up to its next packet, and up to the earliest that another node could make one reach it. So the whole run
 * follows from the plan, and the time in which all nodes wait costs nothing. A node overshoots by at most a slice,
 * which is the same as a packet that is a little late. */
#include "analysis/system/coordinator.h"

#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "vm/control/perturbation.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    TURNS_BETWEEN_CHECKS = 256,
    LONGEST_TURN_NANOS = 50000000, /* so that a node that spins alone is seen to */
    RESTART_NANOS = 1000000000,    /* after an exit */
};

static const int64_t NEVER = INT64_MAX;
static struct envelope order, report;

void system_run_begin(struct system_run *run, const struct system *system)
{
    *run = (struct system_run){.system = system};
    for (uint32_t i = 0; i < system->count; i++)
        run->nodes[i] = (struct node_state){-1, .wake = system->nodes[i].start_nanos};
}

static struct buffer copy_of(const struct buffer *buffer)
{
    struct buffer copy = {0};
    buffer_append(&copy, buffer->data, buffer->length);
    return copy;
}

bool system_run_copy(struct system_run *into, const struct system_run *from)
{
    bool is_whole = true;
    *into = *from;
    for (struct node_state *node = into->nodes; node < into->nodes + into->system->count; node++) {
        node->disk = copy_of(&node->disk);
        if (node->channel >= 0)
            is_whole &= (node->channel = channel_fork(node->channel)) >= 0;
    }
    router_copy(&into->router, &from->router);
    into->occurrences = (struct key_map){0};
    for (size_t i = 0; i < from->occurrences.capacity; i++)
        if (from->occurrences.entries[i].key)
            *key_map_at(&into->occurrences, from->occurrences.entries[i].key) = from->occurrences.entries[i].value;
    into->outages = copy_of(&from->outages);
    into->last_output = copy_of(&from->last_output);
    return is_whole;
}

void system_run_free(struct system_run *run)
{
    for (struct node_state *node = run->nodes; run->system && node < run->nodes + run->system->count; node++) {
        if (node->channel >= 0)
            close(node->channel);
        buffer_free(&node->disk);
    }
    router_free(&run->router);
    key_map_free(&run->occurrences);
    buffer_free(&run->outages);
    buffer_free(&run->last_output);
    run->system = NULL;
}

static void conclude(struct system_run *run, uint32_t culprit, struct verdict verdict)
{
    if (run->has_ended)
        return;
    run->has_ended = true;
    run->culprit = culprit;
    run->verdict = verdict;
}

static uint64_t seed_of(const struct system_run *run, const struct director *director)
{
    return director->plan.is_late && !run->has_come_up ? 0 : director->plan.seed;
}

static void announce(const struct system_run *run, struct director *director, struct happening happening)
{
    if (director->hear)
        director->hear(director, run, &happening);
}

/* Sends the order and, if it has an answer, takes in the report. */
static bool command(struct system_run *run, struct director *director, uint32_t index, struct message message)
{
    struct node_state *node = &run->nodes[index];
    bool has_answer = message.kind == ORDER_GO || message.kind == ORDER_END;
    message.seed = seed_of(run, director);
    message.tells |= director->tells;
    order.message = message;
    if (!channel_send(node->channel, &order) || (has_answer && !channel_receive(node->channel, &report))) {
        conclude(run, index, verdict_of(VERDICT_UNSUPPORTED, 0, "its process ended unexpectedly"));
        return false;
    }
    if (!has_answer)
        return true;
    run->ticks += node->tick ? report.message.tick - node->tick : 0;
    node->tick = report.message.tick;
    node->now = report.message.now;
    struct timed_packet packet;
    const void *bytes;
    for (size_t place = 0; (bytes = envelope_next_packet(&report, &place, &packet));)
        router_send(&run->router, packet, bytes, message.seed);
    return true;
}

static void start_life(struct system_run *run, struct director *director, uint32_t index)
{
    struct node_state *node = &run->nodes[index];
    struct problem problem;
    node->channel = director->boot(director, index, ++node->life, &problem);
    if (node->channel < 0) {
        conclude(run, index, verdict_of(VERDICT_UNSUPPORTED, 0, "%s", problem.text));
        return;
    }
    node->now = node->wake;
    node->tick = 0;
    buffer_append(&order.body, node->disk.data, node->disk.length);
    command(run, director, index,
            (struct message){ORDER_BEGIN, node->now, .life = node->life, .fault.nanos = node->skew_nanos});
    announce(run, director, (struct happening){HAPPENED_START, .node = index});
}

/* Leaves the node's last words in the report. */
static void end_life(struct system_run *run, struct director *director, uint32_t index, struct message message)
{
    struct node_state *node = &run->nodes[index];
    message.kind = ORDER_END;
    message.now = MAX(run->now, node->now);
    message.learns = director->learn != NULL;
    if (command(run, director, index, message)) {
        struct span body = buffer_span(&report.body);
        size_t disk_bytes = (size_t)report.message.until;
        node->disk.length = 0;
        buffer_append(&node->disk, body.data, disk_bytes);
        if (director->learn && body.length > disk_bytes)
            director->learn(index, (struct span){body.data + disk_bytes, body.length - disk_bytes});
    }
    close(node->channel);
    node->channel = -1;
}

static void crash(struct system_run *run, struct director *director, const struct system_fault *fault, int64_t end)
{
    end_life(run, director, fault->target,
             (struct message){.status = PERTURB_HALT_KILLED, .is_fault = true, .fault = *fault});
    run->nodes[fault->target].wake = MAX(end, run->nodes[fault->target].now);
    if (fault->kind == FAULT_POWER) {
        router_cut_power(&run->router, fault->target, run->now);
        router_cut(&run->router, UINT32_MAX, 1U << fault->target, end);
    }
}

bool system_run_admits(const struct system_run *run, const struct system_fault *fault)
{
    const struct system *system = run->system;
    enum node_deed moment = fault->moment.kind;
    uint32_t outages = 0;
    BUFFER_EACH (const int64_t, end, &run->outages)
        outages += *end > run->now;
    if (run->has_ended || (1U << fault->kind & FAULTS_OF_OUTAGE && outages >= system->at_once))
        return false;
    if (fault->kind == FAULT_DELAY || (fault->kind == FAULT_RESET && !fault->moment.endpoint))
        return moment == AFTER_SEND || moment == AFTER_CONNECT;
    if (fault->kind == FAULT_RESET || fault->kind == FAULT_PARTITION)
        return true;
    return run->nodes[fault->target].channel >= 0 && (!system->nodes[fault->target].is_driver || system->count == 1);
}

static void inflict(struct system_run *run, struct director *director, const struct system_fault *fault)
{
    int64_t end = run->now + (fault->kind == FAULT_SKEW ? 0 : fault->nanos);
    run->faults_end = MAX(run->faults_end, end);
    if (1U << fault->kind & FAULTS_OF_OUTAGE)
        BUFFER_PUSH(&run->outages, int64_t, end);
    BUFFER_PUSH(&director->plan.faults, struct system_fault, *fault);
    report.text.length = 0;
    switch (fault->kind) {
    case FAULT_DELAY:
        router_delay(&run->router, &fault->moment, fault->nanos);
        break;
    case FAULT_RESET:
        router_reset(&run->router, &fault->moment, run->now, fault->argument);
        break;
    case FAULT_PARTITION:
        router_cut(&run->router, fault->senders, fault->receivers, end);
        if (!fault->argument)
            router_cut(&run->router, fault->receivers, fault->senders, end);
        break;
    case FAULT_KILL:
    case FAULT_POWER:
        crash(run, director, fault, end);
        break;
    default:
        run->nodes[fault->target].skew_nanos += fault->kind == FAULT_SKEW ? fault->nanos : 0;
        command(run, director, fault->target, (struct message){ORDER_FAULT, run->now, .fault = *fault});
    }
    announce(run, director,
             (struct happening){HAPPENED_FAULT, fault->target, .fault = fault, .text = envelope_text(&report)});
}

static void pass_moment(struct system_run *run, struct director *director, uint32_t index)
{
    struct node_moment moment = report.message.fault.moment;
    moment.node = index;
    moment.occurrence = (uint32_t)++ * key_map_at(&run->occurrences, origin_mix(moment.site, index) | 1);
    run->now = run->nodes[index].wake = run->nodes[index].now;
    announce(run, director, (struct happening){HAPPENED_MOMENT, index, &moment, .text = envelope_text(&report)});
    bool may_strike = director->strike && (run->has_come_up || !director->plan.is_late);
    for (struct system_fault fault; may_strike && director->strike(director, run, &moment, &fault);)
        inflict(run, director, &fault);
    run->has_come_up |= moment.kind == AFTER_RECEIVE && run->system->nodes[index].is_driver;
}

static bool have_drivers_finished(const struct system_run *run)
{
    for (uint32_t i = 0; i < run->system->count; i++)
        if (run->system->nodes[i].is_driver && !run->nodes[i].has_finished)
            return false;
    return true;
}

static void conclude_as_reported(struct system_run *run, uint32_t index)
{
    run->last_output.length = 0;
    buffer_append(&run->last_output, report.text.data, report.text.length);
    conclude(run, index, *(const struct verdict *)report.body.data);
}

static void pass_exit(struct system_run *run, struct director *director, uint32_t index)
{
    const struct system_node *described = &run->system->nodes[index];
    struct node_state *node = &run->nodes[index];
    run->now = node->now;
    if (described->is_driver ? report.message.status != 0 : described->on_exit == EXIT_FAILS) {
        /* What follows would only be the known failure's echo. */
        if (report.message.is_known)
            conclude(run, index, (struct verdict){.kind = VERDICT_PASSED});
        conclude_as_reported(run, index);
        return;
    }
    announce(run, director, (struct happening){HAPPENED_EXIT, .node = index});
    end_life(run, director, index, (struct message){.is_fault = true, .fault.kind = FAULT_KILL});
    node->has_finished = described->is_driver || described->on_exit == EXIT_STAYS_DOWN;
    node->wake = node->has_finished ? NEVER : node->now + RESTART_NANOS;
    if (have_drivers_finished(run))
        conclude(run, index, (struct verdict){.kind = VERDICT_PASSED});
}

/* A host whose process is not there refuses. */
static void bounce(struct system_run *run, uint32_t index)
{
    struct timed_packet each;
    router_deliver(&run->router, index, run->now, &order);
    for (size_t place = 0; envelope_next_packet(&order, &place, &each);)
        if (each.packet.kind <= PACKET_DATA)
            router_send(&run->router, (struct timed_packet){packet_reply(&each.packet, PACKET_RESET), run->now}, "", 0);
    order.packets.length = 0;
}

static void grant_turn(struct system_run *run, struct director *director, uint32_t index, int64_t horizon)
{
    struct node_state *node = &run->nodes[index];
    int64_t now = MAX(run->now, node->now);
    router_deliver(&run->router, index, now, &order);
    horizon = MIN(MIN(horizon, now + LONGEST_TURN_NANOS), router_next_arrival(&run->router, index) - 1);
    if (!command(run, director, index, (struct message){ORDER_GO, now, .until = horizon}))
        return;
    if (report.message.kind == REPORT_WAITS) {
        node->wake = report.message.until;
    } else if (report.message.kind == REPORT_MOMENT) {
        pass_moment(run, director, index);
    } else if (report.message.kind == REPORT_EXITED) {
        pass_exit(run, director, index);
    } else {
        run->now = node->now;
        conclude_as_reported(run, index);
    }
}

static void conclude_hang(struct system_run *run, struct verdict verdict)
{
    uint32_t driver = 0;
    while (!run->system->nodes[driver].is_driver || run->nodes[driver].has_finished)
        driver++;
    conclude(run, driver, verdict);
}

static void step(struct system_run *run, struct director *director)
{
    uint32_t chosen = 0;
    int64_t first = NEVER, second = NEVER;
    for (uint32_t i = 0; i < run->system->count; i++) {
        int64_t arrival = router_next_arrival(&run->router, i);
        int64_t due = MIN(run->nodes[i].wake, arrival == NEVER ? NEVER : MAX(arrival, run->nodes[i].now));
        second = MIN(second, MAX(first, due));
        chosen = due < first ? i : chosen;
        first = MIN(first, due);
    }
    if (first == NEVER) {
        conclude_hang(run, verdict_of(VERDICT_HANG, 0, "every node waits, and nothing is under way"));
    } else if (first > run->faults_end + director->patience_nanos) {
        run->now = run->faults_end + director->patience_nanos;
        conclude_hang(run, verdict_of(VERDICT_HANG, 0, "it had not finished %.0f s after the %s",
                                      (double)director->patience_nanos / 1e9,
                                      director->plan.faults.length ? "last fault had ended" : "start"));
    } else if (run->ticks > director->max_ticks) {
        conclude_hang(run, verdict_of(VERDICT_HANG, 1, "it had not finished when the nodes had run %" PRIu64 " ticks",
                                      director->max_ticks));
    } else {
        run->now = first;
        if (run->nodes[chosen].channel >= 0)
            grant_turn(run, director, chosen, second == NEVER ? NEVER : second + LEAST_LATENCY_NANOS);
        else if (run->nodes[chosen].wake == first)
            start_life(run, director, chosen);
        else
            bounce(run, chosen);
    }
}

/* A trial that is only counted needs none of this: its processes end with their channels. */
static void end_lives(struct system_run *run, struct director *director)
{
    enum verdict_kind kind = run->verdict.kind;
    for (uint32_t i = 0; i < run->system->count; i++) {
        if (run->nodes[i].channel < 0)
            continue;
        bool hangs = i == run->culprit && kind == VERDICT_HANG;
        enum perturbation_halt halt = i != run->culprit          ? PERTURB_HALT_KILLED
                                      : hangs                    ? PERTURB_HALT_HUNG
                                      : kind == VERDICT_DEADLOCK ? PERTURB_HALT_DEADLOCKED
                                                                 : PERTURB_HALT_FAILED;
        end_life(run, director, i, (struct message){.status = (int)halt, .tells = true});
        if (hangs && report.text.length)
            run->verdict = verdict_of(kind, run->verdict.signature, "%s; its main thread was at %s",
                                      run->verdict.message, envelope_text(&report));
    }
}

void system_run_on(struct system_run *run, struct director *director)
{
    for (uint64_t turn = 1; !run->has_ended && !(director->stops_when_up && run->has_come_up); turn++) {
        if (turn % TURNS_BETWEEN_CHECKS == 0 && director->is_over && director->is_over())
            conclude(run, 0, (struct verdict){.kind = VERDICT_CUT_SHORT});
        else
            step(run, director);
    }
    if (run->has_ended && (director->tells || director->learn))
        end_lives(run, director);
}
