/* Takes turns between the debugger's commands and the run. */
#include "debugger/jdwp/server.h"

#include "debugger/core/travel.h"
#include "debugger/eval/scratch_machine.h"
#include "debugger/jdwp/commands.h"
#include "debugger/jdwp/events.h"
#include "debugger/jdwp/requests.h"
#include "debugger/jdwp/session.h"

#include <inttypes.h>
#include <poll.h>

#define JDWP_ROW(set, number, function, machine) {set, number, machine, jdwp_##function},
static const struct {
    uint8_t set, number;
    enum { EITHER, SUBJECT, ORIGINAL } machine;
    void (*run)(struct exchange *exchange);
} commands[] = {JDWP_COMMANDS(JDWP_ROW)};

static bool are_probes_current, has_died;

bool jdwp_has_command(void)
{
    return session.replayer && poll(&(struct pollfd){session.socket, POLLIN, 0}, 1, 0) > 0;
}

static bool is_subject_in_copy(const struct exchange *exchange)
{
    struct exchange peek = *exchange;
    return wire_take(&peek, 4);
}

static void answer(struct exchange *exchange)
{
    size_t i = 0;
    while (i < COUNT_OF(commands) && (commands[i].set != exchange->set || commands[i].number != exchange->command))
        i++;
    if (i == COUNT_OF(commands)) {
        session_say("the debugger sent command %d of set %d, which JDWP does not have", exchange->command,
                    exchange->set);
        wire_fail(exchange, JDWP_NOT_IMPLEMENTED);
    } else {
        if (commands[i].machine == ORIGINAL || (commands[i].machine == SUBJECT && !is_subject_in_copy(exchange)))
            scratch_machine_show_original();
        commands[i].run(exchange);
    }
    if (exchange->error == JDWP_ILLEGAL_ARGUMENT)
        session_say("the debugger sent a malformed packet: command %d of set %d", exchange->command, exchange->set);
    wire_send_reply(session.socket, exchange);
}

static void run_backward(void)
{
    are_probes_current = has_died = false;
    struct census before = events_take_census();
    enum travel_outcome outcome = travel_backward(requests_watchers(true), travel_launch_tick());
    if (outcome == TRAVEL_EXHAUSTED)
        travel_to_start();
    events_send_changes(&before);
    if (outcome == TRAVEL_STOPPED)
        events_send_hits();
    if (outcome != TRAVEL_EXHAUSTED)
        return;
    events_end_steps();
    session.is_running = false;
    session_say("back at the start of the program; if the debugger shows it running, suspend it");
}

static void run_forward(void)
{
    if (has_died) {
        session.has_left = true;
        return;
    }
    enum travel_outcome outcome =
        are_probes_current && !requests_have_changed()
            ? travel_onward()
            : travel_forward((struct subscription){requests_watchers(false), events_send_hits, .prints = true});
    are_probes_current = true;
    if (outcome != TRAVEL_EXHAUSTED)
        return;
    session_say("the recording ends at tick %" PRIu64 "; digest %016" PRIx64, travel_end().tick,
                replayer_progress(session.replayer).digest);
    events_send_death();
    has_died = true;
}

bool jdwp_serve(struct replayer *replayer, int socket)
{
    static struct exchange exchange;
    session = (struct session){.replayer = replayer, .socket = socket};
    events_send_start();
    while (!session.has_left) {
        if (session.is_running && !session.holds_events && !jdwp_has_command()) {
            scratch_machine_discard();
            events_send_lost_classes();
            (session.is_backward ? run_backward : run_forward)();
            continue;
        }
        enum wire_receipt receipt = wire_receive(socket, &exchange);
        if (receipt == WIRE_MALFORMED)
            session_say("the debugger sent a malformed packet, whose length is wrong");
        if (receipt == WIRE_MALFORMED || receipt == WIRE_CLOSED)
            return has_died;
        if (receipt == WIRE_COMMAND)
            answer(&exchange);
    }
    return true;
}
