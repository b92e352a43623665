/* Adds idle time to the modelled clock, and turns it into dates. */
#include "vm/gc/uptime.h"

#include "vm/archive.h"
#include "vm/bindings.h"
#include "vm/gc/accounts.h"
#include "vm/gc/collector.h"
#include "vm/world/world.h"

enum { NANOS_PER_MILLI = 1000000, SECONDS_PER_DAY = 24 * 60 * 60, DAYS_PER_400_YEARS = 146097 };

static uint64_t idle_nanos MACHINE_STATE;

static struct world_time world_time(void)
{
    struct world *world = host_bindings.world;
    return world && world->time ? world->time(world) : (struct world_time){0};
}

uint64_t uptime_nanos(void)
{
    return heap_modelled_time() + idle_nanos;
}

void uptime_note_stall(uint64_t nanos)
{
    idle_nanos += nanos;
    accounts.stalled_nanos += nanos;
}

uint64_t costs_woken_nanos(void)
{
    return world_time().woken * NANOS_PER_MILLI;
}

void uptime_note_wake(void)
{
    uint64_t woken = costs_woken_nanos();
    idle_nanos += woken - size_min(woken, uptime_nanos());
}

uint64_t uptime_epoch_millis(void)
{
    return world_time().started + uptime_nanos() / NANOS_PER_MILLI;
}

static uint64_t days_of_month(uint64_t year, uint64_t month)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month] + (uint64_t)(month == 1 && is_leap);
}

/* The C library's calendar reads the host's time zone, which the machine may not. */
void uptime_print_date(struct text *text)
{
    uint64_t millis = uptime_epoch_millis(), day = millis / 1000 / SECONDS_PER_DAY,
             second = millis / 1000 % SECONDS_PER_DAY;
    uint64_t year = 1970 + day / DAYS_PER_400_YEARS * 400, month = 0;
    for (day %= DAYS_PER_400_YEARS; day >= days_of_month(year, month);) {
        day -= days_of_month(year, month);
        month = (month + 1) % 12;
        year += month == 0;
    }
    text_printf(text, "%04lu-%02lu-%02luT%02lu:%02lu:%02lu.%03lu+0000", year, month + 1, day + 1, second / 3600,
                second / 60 % 60, second % 60, millis % 1000);
}

ARCHIVE_PART(uptime)
{
    ARCHIVE_NUMBER(archive, idle_nanos);
}
