/* Reads lines such as "GC(3) Pause Young (Allocation Failure) 9M->2M(30M) 1.250ms". */
#include "cluster/sweep/hotspot_pauses.h"

#include "base/lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void hotspot_pauses_add(json_t *report, const char *log)
{
    double total = 0, longest = 0, count = 0;
    struct lines lines;
    struct problem ignored;
    if (!lines_open(&lines, log, &ignored))
        return;
    for (char *line; (line = lines_next(&lines));) {
        char *unit = line;
        double seconds = strstr(line, ") Pause ") ? strtod(strrchr(line, ' '), &unit) / 1e3 : -1;
        if (seconds < 0 || strcmp(unit, "ms") != 0)
            continue;
        count++;
        total += seconds;
        longest = fmax(longest, seconds);
    }
    lines_close(&lines, &ignored);
    json_object_update_new(report, json_pack("{sI sf sf}", "collections", (json_int_t)count, "gc_seconds", total,
                                             "max_pause_seconds", longest));
}
