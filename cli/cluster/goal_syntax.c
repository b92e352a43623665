/* Parses goals. */
#include "cli/cluster/goal_syntax.h"

#include "base/bytes.h"
#include "base/lines.h"
#include "cli/flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_amount(const char *text, const char *const *units, const double *scales, double *amount)
{
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; units[i]; i++)
        if (strcasecmp(unit + strspn(unit, " "), units[i]) == 0)
            *amount = number * scales[i];
    return *amount > 0 && isfinite(*amount);
}

static bool parse_bound(const char *name, const char *value, Experiment *experiment, struct problem *problem)
{
    static const char *const times[] = {"s", "ms", "us", NULL}, *const shares[] = {"%", NULL};
    static const double seconds[] = {1, 1e-3, 1e-6}, percent[] = {0.01};
    bool is_pause = strcasecmp(name, "pause") == 0 || strcasecmp(name, "pauses") == 0;
    double amount = 0;
    uint64_t bytes;
    if (is_pause || strcasecmp(name, "latency") == 0) {
        if (!parse_amount(value, times, seconds, &amount))
            return problem_set(problem, "%s needs a time such as 50ms, not \"%s\"", name, value);
        *(is_pause ? &experiment->most_pause_seconds : &experiment->most_latency_seconds) = amount;
    } else if (strcasecmp(name, "gc") == 0) {
        if (!parse_amount(value, shares, percent, &amount))
            return problem_set(problem, "gc needs a share of the time such as 5%%, not \"%s\"", value);
        experiment->most_gc_share = amount;
    } else if (strcasecmp(name, "heap") == 0) {
        if (!flags_parse_size(value, &bytes) || bytes < 1 << 20)
            return problem_set(problem, "heap needs a size such as 512m, not \"%s\"", value);
        experiment->most_heap_bytes = (double)bytes;
    } else {
        return problem_set(
            problem, "there is no bound on \"%s\"; there are pause, latency, heap and gc, with commas between them",
            name);
    }
    return true;
}

static bool parse_kind(const char *name, Experiment *experiment, struct problem *problem)
{
    const ProtobufCEnumDescriptor *goals = &experiment__goal__descriptor;
    for (const ProtobufCEnumValue *each = goals->values; each < goals->values + goals->n_values; each++)
        if (strcasecmp(each->name, name) == 0) {
            experiment->goal = each->value;
            return true;
        }
    return problem_set(problem,
                       "there is no goal \"%s\"; there are throughput, pause, latency and footprint, and bounds may "
                       "follow, as in 'footprint,pause<50ms'",
                       name);
}

bool goal_parse(const char *text, Experiment *experiment, struct problem *problem)
{
    LOCAL_BUFFER(copy);
    buffer_append(&copy, text, strlen(text) + 1);
    experiment->goal = EXPERIMENT__GOAL__throughput;
    experiment->most_pause_seconds = experiment->most_latency_seconds = 0;
    experiment->most_heap_bytes = experiment->most_gc_share = 0;
    size_t kinds = 0;
    for (char *rest = (char *)copy.data, *item; (item = strsep(&rest, ","));) {
        char *value = item, *name = lines_trim(strsep(&value, "<="));
        if (value ? !parse_bound(name, lines_trim(value + (*value == '=')), experiment, problem)
                  : *name && !parse_kind(name, experiment, problem))
            return false;
        kinds += !value && *name;
    }
    experiment->has_most_pause_seconds = experiment->most_pause_seconds > 0;
    experiment->has_most_latency_seconds = experiment->most_latency_seconds > 0;
    experiment->has_most_heap_bytes = experiment->most_heap_bytes > 0;
    experiment->has_most_gc_share = experiment->most_gc_share > 0;
    return kinds <= 1 ||
           problem_set(problem, "there is one goal, and the rest are bounds, as in 'footprint,pause<50ms'");
}
