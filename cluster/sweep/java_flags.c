/* What HotSpot makes of the heap's options. e2e/test_advice asks each JDK about every one. */
#include "cluster/sweep/java_flags.h"

#include "base/bytes.h"
#include "cluster/report.h"
#include "cluster/sweep/cells.h"
#include "vm/launch/option_syntax.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { MARGIN_DIVISOR = 3, MARGIN_BYTES = 8 << 20, NEVER = INT_MAX, LEAST_REGIONS = 10 };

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
    {"G1Pacing", .since = NEVER},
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

static bool is_known(const json_t *row, const char *option)
{
    unsigned jdk = (unsigned)fmin(fmax(report_number(row, "jdk"), 0), NEVER - 1);
    struct exception known = exception_for(option);
    return jdk >= known.since && (!known.gone || jdk < known.gone);
}

static bool chooses_collector(const char *option)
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

bool java_flags_sizes_heap(const char *option)
{
    return starts_with(option, "-Xms") || starts_with(option, "-Xmx") || starts_with(name_in(option), "MaxHeapSize=") ||
           starts_with(name_in(option), "InitialHeapSize=");
}

bool java_flags_replace(const json_t *row, const char *option)
{
    return chooses_collector(option) || java_flags_sizes_heap(option) || !is_known(row, option) ||
           starts_with(option, "-Xlog") || option_is_among(option, report_text(row, "recorded_flags"));
}

/* The size that the option gives, if it starts so; or 0. */
static double size_in(const char *option, const char *start)
{
    uint64_t size;
    return starts_with(option, start) && option_parse_size(option + strlen(start), &size) ? (double)size : 0;
}

/* A replay forgets the young generation's sizes then, and `java` refuses the last. */
static bool is_for_a_larger_heap(const json_t *row, const char *option)
{
    return size_in(option, "-Xmn") + size_in(option, "-XX:NewSize=") + size_in(option, "-XX:MaxNewSize=") +
               size_in(option, "-XX:SoftMaxHeapSize=") >=
           report_number(row, "heap_bytes");
}

/* It is for a collector that HotSpot lacks, or for a habit, and so can be left out of the flags of a row that it has.
 */
static bool is_idle(const char *option)
{
    return starts_with(name_in(option), "CMS") || starts_with(name_in(option), "UseCMS") ||
           starts_with(name_in(option), "CollectCycles") || starts_with(name_in(option), "G1Pacing");
}

/* Appends the flags that are in force, each after a space, and a zero. */
static void gather_flags(const json_t *row, bool is_for_java, struct buffer *flags)
{
    for (int is_own = 0; is_own < 2; is_own++) {
        LOCAL_BUFFER(all);
        const char *text = report_text(row, is_own ? "flags" : "recorded_flags");
        buffer_append(&all, text, strlen(text) + 1);
        for (char *rest = (char *)all.data, *flag; (flag = strsep(&rest, " "));) {
            if (!*flag || (is_for_java && is_idle(flag)) ||
                (!is_own && (is_for_a_larger_heap(row, flag) || (is_for_java && !is_known(row, flag)))))
                continue;
            buffer_append(flags, " ", 1);
            buffer_append(flags, flag, strlen(flag));
        }
    }
    buffer_append(flags, "", 1);
}

/* Whether `java` starts with the row's flags. `unlocks` gets the options that have to come before them. */
static bool check_flags(const json_t *row, const char *unlocks[2])
{
    LOCAL_BUFFER(flags);
    gather_flags(row, true, &flags);
    double heap = report_number(row, "heap_bytes");
    bool starts = true;
    for (char *rest = (char *)flags.data, *flag; (flag = strsep(&rest, " "));) {
        const char *unlock = exception_for(flag).unlocked_by;
        double region = size_in(flag, "-XX:G1HeapRegionSize=") + size_in(flag, "-XX:ShenandoahRegionSize=");
        starts &=
            is_known(row, flag) && region * LEAST_REGIONS <= heap && size_in(flag, "-XX:SoftMaxHeapSize=") <= heap;
        if (unlock)
            unlocks[unlock == diagnostic] = unlock;
    }
    return starts;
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
static json_t *join(const char *const parts[3], double heap_bytes, const json_t *row, bool is_for_java)
{
    LOCAL_BUFFER(start);
    for (size_t i = 0; i < 3; i++) {
        buffer_append(&start, parts[i] ?: "", strlen(parts[i] ?: ""));
        buffer_append(&start, " ", parts[i] && *parts[i]);
    }
    buffer_append(&start, "", 1);
    LOCAL_BUFFER(gathered);
    gather_flags(row, is_for_java, &gathered);
    const char *flags = (const char *)gathered.data;
    char initial[64] = "";
    if (!strstr(flags, "-Xms") && !strstr(flags, ":InitialHeapSize"))
        snprintf(initial, sizeof initial, "-Xms%.0fm ", heap_bytes / mebibyte);
    return json_sprintf("%s%s-Xmx%.0fm%s", (char *)start.data, initial, heap_bytes / mebibyte, flags);
}

json_t *java_flags_of(const json_t *row)
{
    const char *parts[3] = {[2] = collector_option(row)};
    check_flags(row, parts);
    return join(parts, fmax(report_number(row, "heap_bytes"), java_flags_safe_heap(row)), row, true);
}

json_t *java_flags_for_reprise(const json_t *row)
{
    const char *policy = report_text(row, "policy");
    char collector[80];
    snprintf(collector, sizeof collector, "-XX:Collector=%.40s", report_text(row, "collector"));
    return join((const char *[]){*policy ? "--policy" : NULL, policy, collector}, report_number(row, "heap_bytes"), row,
                false);
}
