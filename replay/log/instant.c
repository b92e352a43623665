/* Finds what a WHEN stands for, from the events alone. */
#include "replay/log/instant.h"

#include "replay/log/events.h"
#include "replay/log/replayer.h"
#include "store/window.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum { DAY_SECONDS = 24 * 60 * 60 };

/* What follows the decimal number that `text` starts with, or NULL. */
static const char *parse_amount(const char *text, long double *amount)
{
    char *end;
    *amount = strtold(text, &end);
    return isdigit((unsigned char)*text) && end == text + strspn(text, "0123456789.") ? end : NULL;
}

static bool is_whole_number(const char *text, long double *amount)
{
    return text[strspn(text, "0123456789")] == '\0' && parse_amount(text, amount);
}

static bool parse_duration(const char *text, long double *millis)
{
    static const struct {
        const char *name;
        unsigned millis;
    } units[] = {{"ms", 1}, {"s", 1000}, {"m", 60 * 1000}, {"h", 60 * 60 * 1000}};
    const char *unit = text[0] == '+' ? parse_amount(text + 1, millis) : NULL;
    for (size_t i = 0; unit && i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].name) == 0) {
            *millis *= units[i].millis;
            return true;
        }
    return false;
}

static int second_of_day(const struct tm *time)
{
    return (time->tm_hour * 60 + time->tm_min) * 60 + time->tm_sec;
}

/* The first time that the local clock showed this during or after the second in which the recording begins. */
static bool parse_time_of_day(const char *text, const struct recording *recording, long double *millis)
{
    const Launch *launch = recording->launch;
    uint64_t first_millis = window_first_millis(recording->summary);
    time_t start = (launch->started_millis + first_millis) / 1000;
    struct tm first, wanted = {0};
    const char *rest = localtime_r(&start, &first) ? strptime(text, "%H:%M:%S", &wanted) : NULL;
    if (!rest || *rest)
        return false;
    /* Not mktime, which reads the zone's file again: the debugger asks from inside the sandbox. */
    time_t then = start + (second_of_day(&wanted) - second_of_day(&first) + DAY_SECONDS) % DAY_SECONDS;
    if (localtime_r(&then, &wanted))
        then = MAX(then - (wanted.tm_gmtoff - first.tm_gmtoff), start);
    *millis = then == start ? first_millis : then * 1000.0L - launch->started_millis;
    return true;
}

/* Moves on to the next event that has a time. */
static bool advance(struct instant_clock *clock, struct problem *problem)
{
    const struct chunk_source *source = clock->reader.source;
    if (clock->after_tick < source->first_tick) {
        clock->before_tick = clock->after_tick = source->first_tick;
        clock->before_millis = clock->after_millis = source->first_millis;
        return true;
    }
    while (event_reader_next(&clock->reader, problem)) {
        const Event *event = clock->reader.event;
        if (!event)
            return problem_set(problem, "the recording's events end before its time does");
        const PollEvent *poll = event_poll(event);
        if (!poll && event->kind_case != EVENT__KIND_END)
            continue;
        clock->before_tick = clock->after_tick;
        clock->before_millis = clock->after_millis;
        clock->after_tick = event->tick;
        clock->after_millis = poll ? poll->millis : event->end->millis;
        return true;
    }
    return false;
}

static uint64_t interpolate(long double at, uint64_t before, uint64_t after, uint64_t low, uint64_t high)
{
    return after > before && high > low ? low + (at - before) / (after - before) * (high - low) : low;
}

/* Between two events that have a time, ticks are taken to pass evenly; before a wake from idleness they stand still. */
bool instant_clock_tick(struct instant_clock *clock, long double millis, uint64_t *tick, struct problem *problem)
{
    while (clock->after_millis < millis)
        if (!advance(clock, problem))
            return false;
    *tick = interpolate(millis, clock->before_millis, clock->after_millis, clock->before_tick, clock->after_tick);
    return true;
}

bool instant_clock_millis(struct instant_clock *clock, uint64_t tick, uint64_t *millis, struct problem *problem)
{
    while (clock->after_tick < tick)
        if (!advance(clock, problem))
            return false;
    *millis = interpolate(tick, clock->before_tick, clock->after_tick, clock->before_millis, clock->after_millis);
    return true;
}

static bool find_collection(struct event_reader *reader, uint64_t number, uint64_t *tick, struct problem *problem)
{
    while (event_reader_next(reader, problem)) {
        if (!reader->event)
            return problem_set(problem, "the recording's events lack a collection that it counts");
        *tick = reader->event->tick;
        if (reader->event->kind_case == EVENT__KIND_GC && number-- == 0)
            return true;
    }
    return false;
}

static bool resolve(const char *when, const struct recording *recording, struct instant_clock *clock, uint64_t *tick,
                    struct problem *problem)
{
    const Summary *summary = recording->summary;
    const Checkpoint *start = window_start(summary);
    const char *run = start ? "part of the run that was kept" : "run";
    uint64_t first_tick = window_first_tick(summary), last_tick = MAX(first_tick, summary->ticks);
    long double amount;
    const char *suffix = parse_amount(when, &amount);
    if (suffix && (strcmp(suffix, "%") == 0 || is_whole_number(when, &amount))) {
        if (*suffix)
            amount = first_tick + amount * (last_tick - first_tick) / 100;
        *tick = amount <= last_tick ? amount : 0;
        return (amount >= first_tick && amount <= last_tick) ||
               problem_set(problem, "%s is outside the %s, which has the ticks %" PRIu64 " to %" PRIu64, when, run,
                           first_tick, last_tick);
    }
    if (strncasecmp(when, "gc:", 3) == 0 && is_whole_number(when + 3, &amount)) {
        uint64_t first = start ? start->collections_before : 0;
        if (amount >= first && amount < summary->collections)
            return find_collection(&clock->reader, amount - first, tick, problem);
        return problem_set(problem, "%s is outside the %s, which has %" PRIu64 " collections, numbered from %" PRIu64,
                           when, run, summary->collections - first, first);
    }
    if (parse_duration(when, &amount) || parse_time_of_day(when, recording, &amount)) {
        *tick = first_tick;
        if (amount >= window_first_millis(summary) && amount <= summary->millis)
            return instant_clock_tick(clock, amount, tick, problem);
        return problem_set(problem, "%s is outside the %s, which is recorded from +%.10gs to +%.3fs", when, run,
                           window_first_millis(summary) / 1000.0, summary->millis / 1000.0);
    }
    return problem_set(problem,
                       "\"%s\" is not an instant; give a tick, 50%%, +90s, 14:03:20, gc:N, throw:CLASS[:N], oom or end",
                       when);
}

static bool parse_throw(const char *text, struct instant *instant, struct problem *problem)
{
    size_t length = strcspn(text, ":");
    long double ordinal = 1;
    if (!length || length >= sizeof instant->class_name ||
        (text[length] && !(is_whole_number(text + length + 1, &ordinal) && ordinal >= 1 && ordinal <= INT64_MAX)))
        return problem_set(problem, "\"throw:%s\" is not an instant; give throw:CLASS, or throw:CLASS:N with N from 1",
                           text);
    instant->kind = INSTANT_THROW;
    instant->ordinal = ordinal;
    memcpy(instant->class_name, text, length);
    return true;
}

bool instant_resolve(const char *when, const struct recording *recording, struct chunk_source *source,
                     struct instant *instant, struct problem *problem)
{
    *instant = (struct instant){.kind = INSTANT_END, .tick = REPLAY_TO_THE_END};
    if (strcasecmp(when, "end") == 0)
        return true;
    if (strcasecmp(when, "oom") == 0)
        return parse_throw("java.lang.OutOfMemoryError", instant, problem);
    if (strncasecmp(when, "throw:", 6) == 0)
        return parse_throw(when + 6, instant, problem);
    instant->kind = INSTANT_TICK;
    struct instant_clock clock = {.reader.source = source};
    bool found = resolve(when, recording, &clock, &instant->tick, problem);
    event_reader_free(&clock.reader);
    return found;
}
