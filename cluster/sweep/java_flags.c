/* What HotSpot makes of the heap's options. e2e/test_advice asks each JDK about every one. */
#include "cluster/sweep/java_flags.h"

#include "base/bytes.h"
#include "cluster/report.h"
#include "cluster/sweep/cells.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { MARGIN_DIVISOR = 3, MARGIN_BYTES = 8 << 20, NEVER = INT_MAX };

static const double mebibyte = 1 << 20;
static const char experimental[] = "-XX:+UnlockExperimentalVMOptions", diagnostic[] = "-XX:+UnlockDiagnosticVMOptions";

static const struct {
    const char *name, *option;
} collectors[] = {{"serial", "-XX:+UseSerialGC"},
                  {"parallel", "-XX:+UseParallelGC"},
                  {"g1", "-XX:+UseG1GC"},
                  {"shenandoah", "-XX:+UseShenandoahGC"}};

/* The first row whose `start` begins a flag's name and value counts. All others are in every version, unlocked. */
static const struct exception {
    const char *start, *unlocked_by;
    unsigned since, gone;
} exceptions[] = {
    {"Collect", .since = NEVER},
    {"Cost=", .since = NEVER},
    {"CMS", .since = NEVER},
    {"UseCMS", .since = NEVER},
    {"ScavengeBeforeFullGC", .gone = 23},
    {"VerifyBeforeGC", .unlocked_by = diagnostic},
    {"VerifyAfterGC", .unlocked_by = diagnostic},
    {"G1NewSizePercent", .unlocked_by = experimental},
    {"G1MaxNewSizePercent", .unlocked_by = experimental},
    {"G1MixedGCLiveThresholdPercent", .unlocked_by = experimental},
    {"G1OldCSetRegionThresholdPercent", .unlocked_by = experimental},
    {"ShenandoahGCMode=generational", .since = 25},
    {"ShenandoahGCMode=passive", .unlocked_by = diagnostic},
    {"ShenandoahGCMode=iu", experimental, .gone = 24},
    {"ShenandoahGCHeuristics=aggressive", .unlocked_by = diagnostic},
    {"ShenandoahGC", .since = 0},
    {"ShenandoahDegeneratedGC", .unlocked_by = diagnostic},
    {"Shenandoah", .unlocked_by = experimental},
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *name_in(const char *option)
{
    const char *name = starts_with(option, "-XX:") ? option + strlen("-XX:") : "";
    return name + (*name == '+' || *name == '-');
}

static struct exception exception_for(const char *option)
{
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
        if (starts_with(name_in(option), exceptions[i].start))
            return exceptions[i];
    return (struct exception){0};
}

bool java_flags_knows(const char *option, unsigned jdk)
{
    struct exception known = exception_for(option);
    return jdk >= known.since && (!known.gone || jdk < known.gone);
}

bool java_flags_chooses_collector(const char *option)
{
    static const char *const names[] = {"Serial", "Parallel",   "ParallelOld", "ParNew", "ConcMarkSweep",
                                        "G1",     "Shenandoah", "Z",           "Epsilon"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char whole[32];
        snprintf(whole, sizeof whole, "Use%sGC", names[i]);
        if (strcmp(name_in(option), whole) == 0)
            return true;
    }
    return starts_with(name_in(option), "Collector=");
}

static const char *collector_option(const json_t *row)
{
    for (size_t i = 0; i < sizeof collectors / sizeof *collectors; i++)
        if (strcmp(collectors[i].name, report_text(row, "collector")) == 0)
            return collectors[i].option;
    return NULL;
}

/* Whether all of the row's flags are known. `unlocks` gets the options that have to come before them. */
static bool check_flags(const json_t *row, const char *unlocks[2])
{
    LOCAL_BUFFER(flags);
    buffer_append(&flags, report_text(row, "flags"), strlen(report_text(row, "flags")) + 1);
    bool are_known = true;
    for (char *rest = (char *)flags.data, *flag; (flag = strsep(&rest, " "));) {
        const char *unlock = exception_for(flag).unlocked_by;
        are_known &= java_flags_knows(flag, (unsigned)fmin(fmax(report_number(row, "jdk"), 0), NEVER - 1));
        if (unlock)
            unlocks[unlock == diagnostic] = unlock;
    }
    return are_known;
}

bool java_flags_exist(const json_t *row)
{
    return collector_option(row) && !*report_text(row, "policy") && check_flags(row, (const char *[2]){0});
}

double java_flags_safe_heap(const json_t *row)
{
    /* Without either, all that is known is that this heap was enough. */
    double need = fmax(report_number(row, "smallest_heap_bytes"), report_number(row, "peak_live_bytes"));
    need = need > 0 ? need : report_number(row, "heap_bytes");
    return ceil((need + need / MARGIN_DIVISOR + MARGIN_BYTES) / HEAP_STEP_BYTES) * HEAP_STEP_BYTES;
}

/* Each part that is not empty, with spaces between them; then the heap and the row's flags. */
static json_t *join(const char *const parts[3], double heap_bytes, const json_t *row)
{
    LOCAL_BUFFER(start);
    for (size_t i = 0; i < 3; i++) {
        buffer_append(&start, parts[i] ?: "", strlen(parts[i] ?: ""));
        buffer_append(&start, " ", parts[i] && *parts[i]);
    }
    buffer_append(&start, "", 1);
    const char *flags = report_text(row, "flags");
    char initial[64] = "";
    if (!strstr(flags, "-Xms") && !strstr(flags, ":InitialHeapSize"))
        snprintf(initial, sizeof initial, "-Xms%.0fm ", heap_bytes / mebibyte);
    return json_sprintf("%s%s-Xmx%.0fm%s%s", (char *)start.data, initial, heap_bytes / mebibyte, *flags ? " " : "",
                        flags);
}

json_t *java_flags_of(const json_t *row)
{
    const char *parts[3] = {[2] = collector_option(row)};
    check_flags(row, parts);
    return join(parts, fmax(report_number(row, "heap_bytes"), java_flags_safe_heap(row)), row);
}

json_t *java_flags_for_reprise(const json_t *row)
{
    const char *policy = report_text(row, "policy");
    char collector[80];
    snprintf(collector, sizeof collector, "-XX:Collector=%.40s", report_text(row, "collector"));
    return join((const char *[]){*policy ? "--policy" : NULL, policy, collector}, report_number(row, "heap_bytes"),
                row);
}
