/* Windows, and the report of how a replay ended. */
#include "cli/cluster/measuring.h"

#include "cli/output.h"
#include "cli/store_operands.h"
#include "store/window.h"
#include "vm/machine.h"

#include <string.h>

enum { CAUSE_BYTES_LIMIT = 600 };

static bool resolve(const char *when, struct store *store, const struct recording *recording, uint64_t *tick,
                    struct problem *problem)
{
    struct stored_chunks chunks = store_chunks(store, recording);
    struct instant instant;
    if (!*when)
        return true;
    if (!instant_resolve(when, recording, &chunks.source, &instant, problem))
        return false;
    *tick = instant.tick;
    return instant.kind != INSTANT_THROW ||
           problem_set(problem, "a window takes a tick, 50%%, +90s, 14:03:20 or gc:N, and not \"%.80s\"", when);
}

bool measuring_window(const char *text, struct store *store, const struct recording *recording,
                      struct tick_window *window, struct problem *problem)
{
    *window = (struct tick_window){window_first_tick(recording->summary), REPLAY_TO_THE_END};
    if (!text)
        return true;
    const char *dots = strstr(text, "..");
    char from[80];
    snprintf(from, sizeof from, "%.*s", (int)(dots ? (size_t)(dots - text) : strlen(text)), text);
    if (!resolve(from, store, recording, &window->from, problem) ||
        !resolve(dots ? dots + 2 : "", store, recording, &window->to, problem))
        return false;
    if (window->to >= recording->summary->ticks)
        window->to = REPLAY_TO_THE_END;
    return (window->from < window->to && window->from < recording->summary->ticks) ||
           problem_set(problem, "the window %.80s has none of the ticks of \"%s\"", text, recording->summary->name);
}

struct tick_window measuring_given_window(const struct invocation *invocation)
{
    struct tick_window window;
    struct problem problem;
    if (!measuring_window(invocation->flags[FLAG_window], operand_store(invocation), operand_recording(invocation, 0),
                          &window, &problem))
        fail("%s", problem.text);
    return window;
}

json_t *measuring_outcome(const struct replayer *replayer, enum replay_outcome outcome)
{
    static const char *const words[] = {[REPLAY_SAME] = "same",
                                        [REPLAY_OUT_OF_MEMORY] = "out-of-memory",
                                        [REPLAY_DIVERGED] = "diverged",
                                        [REPLAY_FAILED] = "failed"};
    json_t *report = json_pack("{ss}", "outcome", words[outcome]);
    struct replay_progress progress = replayer_progress(replayer);
    if (outcome == REPLAY_OUT_OF_MEMORY) {
        double share = (double)machine_tick() / (replayer_recording(replayer)->summary->ticks + 1);
        json_object_set_new(report, "cause", json_sprintf("the heap ran out at %.0f%% of the run", 100 * share));
    } else if (outcome != REPLAY_SAME) {
        const char *message = replayer_message(replayer);
        json_object_set_new(report, "cause", printable_json_bytes(message, strnlen(message, CAUSE_BYTES_LIMIT)));
        return report;
    }
    json_object_set_new(report, "ticks", json_integer(outcome == REPLAY_SAME ? progress.ticks : machine_tick()));
    json_object_set_new(report, "digest",
                        printable_json_hex(outcome == REPLAY_SAME ? progress.digest : machine_digest()));
    return report;
}

int measuring_conclude(const struct replaying *replaying, const struct replayer *replayer, enum replay_outcome outcome,
                       json_t *report, void (*print)(json_t *report))
{
    if (replaying->invocation->flags[FLAG_json]) {
        json_dumpf(report, stdout, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
        putchar('\n');
    } else {
        print(report);
    }
    json_decref(report);
    if (outcome == REPLAY_DIVERGED || outcome == REPLAY_FAILED)
        fail("%s", replayer_message(replayer));
    return outcome == REPLAY_SAME ? 0 : 1;
}
