/* Draws the bar over itself. */
#include "cli/progress.h"

#include "base/waiting.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

static const double redraw_seconds = 0.1;

static struct {
    double started, drawn; /* 0 while there is no bar */
    uint64_t done_at_start;
} bar;

void progress_show(uint64_t done, uint64_t total, const char *unit)
{
    double now = waiting_seconds();
    if (!total || now < bar.drawn + redraw_seconds || !isatty(STDERR_FILENO))
        return;
    if (!bar.started) {
        bar.started = now;
        bar.done_at_start = done;
    }
    bar.drawn = now;
    char filled[BAR_WIDTH + 1] = {0}, left[48] = "";
    for (size_t i = 0; i < BAR_WIDTH; i++)
        filled[i] = (double)i / BAR_WIDTH < (double)done / total ? '#' : '.';
    if (done > bar.done_at_start) {
        uint64_t seconds = (uint64_t)((now - bar.started) / (done - bar.done_at_start) * (total - done));
        snprintf(left, sizeof left, ", %" PRIu64 ":%02d:%02d left", seconds / 3600, (int)(seconds / 60 % 60),
                 (int)(seconds % 60));
    }
    fprintf(stderr, "\r[%s] %" PRIu64 " of %" PRIu64 " %s%s\033[K", filled, done, total, unit, left);
}

void progress_end(void)
{
    if (bar.started)
        fputs("\r\033[K", stderr);
    bar.started = bar.drawn = 0;
}
