/* The lines have HotSpot's columns and its numbers for the tiers, but begin with thousands of ticks. */
#include "vm/compiler/report.h"

#include "vm/compiler/compiler.h"
#include "vm/interp/clock.h"
#include "vm/observer.h"
#include "vm/tiers.h"

#include <stdio.h>

enum { BASELINE_LEVEL = 1, PROFILING_LEVEL = 3, OPTIMISED_LEVEL = 4 };

struct tier_statistics tier_statistics MACHINE_STATE;

static void print_line(struct method *method, uint32_t start, int level, const char *ending)
{
    if (!compiler_settings.prints)
        return;
    LOCAL_TEXT(loop);
    if (start)
        text_printf(&loop, " @ %u", method->translation->sites[start].first);
    observe_log(1, "%7lu %4lu %c%c%c     %d       %s::%s%s (%u bytes)%s\n", clock_tick() / 1000,
                tier_statistics.compiled, start ? '%' : ' ', method->access & ACC_SYNCHRONIZED ? 's' : ' ',
                method->info->handler_count ? '!' : ' ', level, class_external_name(method->holder), method->name->text,
                text_chars(&loop), method->info->code_length, ending);
}

static void announce(struct method *method, const void *start, size_t bytes, const char *tier)
{
    tier_statistics.compiled++;
    if (!tier_settings.code_written)
        return;
    LOCAL_TEXT(name);
    text_printf(&name, "%s::%s [%s]", class_external_name(method->holder), method->name->text, tier);
    tier_settings.code_written(start, bytes, text_chars(&name));
}

void report_baseline(struct method *method, const void *start, size_t bytes)
{
    announce(method, start, bytes, "baseline");
    print_line(method, 0, profile_is_kept() ? PROFILING_LEVEL : BASELINE_LEVEL, "");
}

void report_version(const struct version *version, const char *refusal)
{
    LOCAL_TEXT(ending);
    if (refusal) {
        tier_statistics.refused++;
        (void)snprintf(tier_statistics.last_refused, sizeof tier_statistics.last_refused, "%s %s",
                       version->method->holder->name->text, version->method->name->text);
        text_printf(&ending, "   COMPILE SKIPPED: %s", refusal);
    } else {
        tier_statistics.optimised++;
        announce(version->method, version->entry, version->bytes, version->start ? "optimised loop" : "optimised");
    }
    print_line(version->method, version->start, OPTIMISED_LEVEL, text_chars(&ending));
}

void report_retirement(const struct version *version)
{
    tier_statistics.retired++;
    print_line(version->method, version->start, OPTIMISED_LEVEL, "   made not entrant");
}
