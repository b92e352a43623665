/* Asks the C library about each day of the coming year, in the program's zone and in a few that programs often name. */
#include "analysis/hunt/calendar.h"

#include "analysis/hunt/random.h"
#include "base/problem.h"

#include <string.h>
#include <time.h>

enum { HOUR = 3600, DAY = 24 * HOUR, WEEK_DAYS = 7, YEAR_DAYS = 366, FEBRUARY = 1, LEAP_DAY = 29 };

enum occasion { MIDNIGHT, WHOLE_HOUR, MONTH_END, YEAR_END, SUMMER_TIME, OCCASION_COUNT };

/* As POSIX spells rules, so that they need no database: UTC, central Europe, and the east of America and Australia. */
static const char *const common_zones[] = {"UTC0", "CET-1CEST,M3.5.0,M10.5.0/3", "EST5EDT,M3.2.0,M11.1.0",
                                           "AEST-10AEDT,M10.1.0,M4.1.0/3"};

/* Arrays of uint32_t: for the program's zone, and for the common ones. */
static struct buffer instants[2][OCCASION_COUNT];

static long offset_at(time_t instant)
{
    struct tm local;
    return localtime_r(&instant, &local) ? local.tm_gmtoff : 0;
}

static time_t find_change(time_t before, time_t after)
{
    while (after - before > 1) {
        time_t middle = before + (after - before) / 2;
        *(offset_at(middle) == offset_at(before) ? &before : &after) = middle;
    }
    return after;
}

/* The midnight at which a day begins; `day` is brought into its usual form. */
static time_t start_of(struct tm *day)
{
    *day = (struct tm){.tm_year = day->tm_year, .tm_mon = day->tm_mon, .tm_mday = day->tm_mday, .tm_isdst = -1};
    return mktime(day);
}

static void note(struct buffer *list, time_t instant)
{
    BUFFER_PUSH(list, uint32_t, (uint32_t)instant);
}

static void note_zone(time_t now, struct buffer *lists)
{
    struct tm day;
    tzset();
    localtime_r(&now, &day);
    /* From the day after tomorrow, so that the day before each is still to come. */
    day.tm_mday++;
    time_t last = start_of(&day);
    for (int count = 0; count < YEAR_DAYS; count++) {
        day.tm_mday++;
        time_t midnight = start_of(&day);
        if (count < WEEK_DAYS)
            note(&lists[MIDNIGHT], midnight);
        if (day.tm_mday == 1)
            note(&lists[day.tm_mon ? MONTH_END : YEAR_END], midnight);
        if (offset_at(last) != offset_at(midnight))
            note(&lists[SUMMER_TIME], find_change(last, midnight));
        last = midnight;
    }
    for (int year = day.tm_year; day.tm_mon != FEBRUARY || day.tm_mday != LEAP_DAY; year++) {
        day = (struct tm){.tm_year = year, .tm_mon = FEBRUARY, .tm_mday = LEAP_DAY};
        last = start_of(&day);
    }
    note(&lists[YEAR_END], last + DAY);
    /* One of them is midnight in whatever zone the program names. */
    for (time_t hour = 0; hour < DAY; hour += HOUR)
        note(&lists[WHOLE_HOUR], (now / DAY + 2) * DAY + hour);
}

void calendar_prepare(int64_t now, const char *zone)
{
    const char *given = getenv("TZ");
    char *own = given ? problem_require_memory(strdup(given)) : NULL;
    if (zone)
        setenv("TZ", zone, true);
    note_zone(now, instants[0]);
    for (size_t i = 0; i < COUNT_OF(common_zones); i++) {
        setenv("TZ", common_zones[i], true);
        note_zone(now, instants[1]);
    }
    if (own)
        setenv("TZ", own, true);
    else
        unsetenv("TZ");
    tzset();
    free(own);
}

uint32_t calendar_draw(uint64_t *random_state)
{
    uint64_t occasion = random_below(random_state, OCCASION_COUNT);
    const struct buffer *list = &instants[0][occasion];
    if (!list->length || !random_below(random_state, 3))
        list = &instants[1][occasion];
    return BUFFER_ITEMS(list, uint32_t)[random_below(random_state, BUFFER_COUNT(list, uint32_t))];
}
