/* Describes the suspects, and reaches the verdict. */
#include "analysis/oom/diagnosis.h"

#include "analysis/heap/frozen_threads.h"
#include "analysis/oom/retained_set.h"
#include "base/printable.h"

#include <string.h>
#include <sys/param.h>

enum {
    FRAMES_REPORTED = 12,
    FEWEST_LEAKED_LOADERS = 3,
    /* In a run that did not fail, less growth than this is no finding. The JDK's own tables get more leeway. */
    LEAST_GROWTH_BYTES = 64 << 10,
    LEAST_LIBRARY_GROWTH_BYTES = 1 << 20,
    LEAST_THREAD_GROWTH = 8,
    /* For dumps. HotSpot takes no smaller -Xmx. */
    SMALLEST_HEAP_BYTES = 2 << 20,
    MANY_LOADERS = 64,
    MANY_THREADS = 1000,
};

static const char *const area_names[] = {"heap", "heap", "metaspace", "direct", "threads", "stack"};

enum area diagnosis_area(const char *message)
{
    message = message ? message : "";
    if (strstr(message, "Metaspace") || strstr(message, "Compressed class space"))
        return AREA_METASPACE;
    if (strcasestr(message, "direct buffer memory") || strstr(message, "direct memory"))
        return AREA_DIRECT;
    return strstr(message, "native thread") ? AREA_THREADS : AREA_HEAP;
}

static const struct holder *holder_of(const struct evidence *evidence, const struct suspect *suspect)
{
    return holders_at(&evidence->history->holders, suspect->holder);
}

/* An array that doubles grows seldom, but never shrinks. */
static bool grows_steadily(const struct history *history, const struct suspect *suspect, bool is_one_array)
{
    uint32_t rises = 0, late_rises = 0, falls = 0, middle = history_middle(history);
    for (uint32_t census = 1; census < history->count; census++) {
        int64_t change = suspect->amounts[census] - suspect->amounts[census - 1];
        bool is_rise = change > 0 && change * 16 >= suspect->growth;
        rises += is_rise;
        late_rises += is_rise && census > middle;
        falls += -change * 4 > suspect->amounts[census - 1];
    }
    return !falls && history->count > 4 &&
           (late_rises + 1 >= history->count - 1 - middle || (is_one_array && late_rises && rises > 1));
}

static bool is_finding(const struct evidence *evidence, const struct suspects *suspects, const struct suspect *suspect)
{
    const struct holder *holder = holder_of(evidence, suspect);
    bool is_library = holder->kind == HOLDER_VM || (holder->kind != HOLDER_EXECUTOR && names_is_library(holder->name));
    int64_t least = suspects->measure == MEASURE_THREADS   ? LEAST_THREAD_GROWTH
                    : suspects->measure == MEASURE_LOADERS ? FEWEST_LEAKED_LOADERS
                    : is_library                           ? LEAST_LIBRARY_GROWTH_BYTES
                                                           : LEAST_GROWTH_BYTES;
    if (suspect->growth < least)
        return false;
    struct retained_set retained = retained_set_of(evidence->ownership, suspects, suspect);
    return grows_steadily(evidence->history, suspect, retained.largest_bytes * 2 > (uint64_t)suspect->amount);
}

/* If nothing ran out, growth that is no finding does not count, and those suspects follow by their size. */
static void find_suspects(const struct evidence *evidence, enum measure measure, struct suspects *suspects)
{
    suspects_find(suspects, evidence->history, evidence->ownership, measure);
    if (evidence->area != AREA_NONE || !evidence->provenance)
        return;
    for (uint32_t i = 0; i < suspects->count; i++)
        if (!is_finding(evidence, suspects, &suspects->list[i]))
            suspects->list[i].urgency = 0;
    suspects_sort(suspects);
}

static bool has_finding(const struct evidence *evidence, enum measure measure)
{
    struct suspects suspects;
    find_suspects(evidence, measure, &suspects);
    bool found = suspects.count && is_finding(evidence, &suspects, suspects.list);
    suspects_free(&suspects);
    return found;
}

/* Thousands of virtual ones are nothing out of the ordinary. */
static size_t count_platform_threads(const struct heap_graph *graph)
{
    size_t count = 0;
    BUFFER_EACH (struct graph_thread, thread, &graph->threads)
        count += !frozen_threads_task(graph, thread->object);
    return count;
}

/* Where to look. If nothing ran out, that is where something grows; and in a dump, where there is far too much. */
static enum area choose_area(const struct evidence *evidence)
{
    if (evidence->area != AREA_NONE)
        return evidence->area;
    if (evidence->provenance)
        return has_finding(evidence, MEASURE_THREADS)   ? AREA_THREADS
               : has_finding(evidence, MEASURE_LOADERS) ? AREA_METASPACE
               : has_finding(evidence, MEASURE_DIRECT)  ? AREA_DIRECT
                                                        : AREA_HEAP;
    const uint64_t *all = history_tally(evidence->history, 0, 0).amounts;
    return all[MEASURE_DIRECT] > 2 * all[MEASURE_HEAP]                          ? AREA_DIRECT
           : count_platform_threads(evidence->ownership->graph) >= MANY_THREADS ? AREA_THREADS
                                                                                : AREA_HEAP;
}

static enum measure measure_of(const struct evidence *evidence, enum area area)
{
    if (area == AREA_METASPACE)
        return evidence->provenance ? MEASURE_METASPACE : MEASURE_LOADERS;
    return area == AREA_DIRECT ? MEASURE_DIRECT : area == AREA_THREADS ? MEASURE_THREADS : MEASURE_HEAP;
}

static bool leaks_loaders(const struct evidence *evidence, const struct suspect *suspect)
{
    const struct history *history = evidence->history;
    uint64_t now = history_tally(history, history->count - 1, suspect->holder).amounts[MEASURE_LOADERS];
    uint64_t before = history_tally(history, history_middle(history), suspect->holder).amounts[MEASURE_LOADERS];
    return now >= FEWEST_LEAKED_LOADERS && (history->count == 1 || now * 3 >= before * 4 + 3);
}

struct finding {
    const char *verdict;
    bool yields_to_release; /* if more heap sees it released, the heap was too small */
    struct retained_set retained;
    struct object_origin origin;
};

static struct finding examine(const struct evidence *evidence, const struct suspects *suspects,
                              const struct suspect *suspect)
{
    struct finding finding = {"leak", true, retained_set_of(evidence->ownership, suspects, suspect), {0}};
    const struct retained_set *retained = &finding.retained;
    enum holder_kind kind = holder_of(evidence, suspect)->kind;
    enum measure subject = MEASURE_HEAP;
    if (suspects->measure == MEASURE_DIRECT) {
        finding.verdict = "direct-memory";
        subject = MEASURE_DIRECT;
    } else if (suspects->measure == MEASURE_THREADS || suspect->is_crowd) {
        finding.verdict = "thread-leak";
        subject = MEASURE_THREADS;
    } else if (suspects->measure != MEASURE_HEAP || (retained->loader && leaks_loaders(evidence, suspect))) {
        finding.verdict = "loader-leak";
        subject = retained->loaders > 1 ? MEASURE_LOADERS : MEASURE_HEAP;
    } else if (kind == HOLDER_FINALIZER || retained->shape == SHAPE_CLEANER) {
        finding.verdict = "finalizer-backlog";
        finding.yields_to_release = false;
    } else if (kind == HOLDER_EXECUTOR || retained->shape == SHAPE_BLOCKING_QUEUE) {
        finding.verdict = "queue-backlog";
        finding.yields_to_release = false;
    }
    if (evidence->provenance)
        finding.origin =
            provenance_origin(evidence->provenance, evidence->ownership, suspects, suspect, retained->pile, subject);
    if (strcmp(finding.verdict, "leak") == 0 && retained->shape == SHAPE_QUEUE && finding.origin.is_drained)
        finding.verdict = "queue-backlog";
    return finding;
}

/* The variable or ThreadLocal in which its threads keep the most; NULL if they keep little in any. */
static json_t *describe_largest_within(const struct evidence *evidence, const struct suspect *suspect)
{
    enum { LEAST_SHARE = 10 };
    const struct holding *all = BUFFER_ITEMS(&evidence->ownership->holdings, struct holding), *largest = NULL;
    BUFFER_EACH (const struct holding, each, &evidence->ownership->holdings)
        if (each->outer && all[each->outer].holder == suspect->holder &&
            each->tally.amounts[MEASURE_HEAP] * LEAST_SHARE >= all[each->outer].tally.amounts[MEASURE_HEAP] &&
            (!largest || each->tally.amounts[MEASURE_HEAP] > largest->tally.amounts[MEASURE_HEAP]))
            largest = each;
    if (!largest)
        return NULL;
    return json_pack("{so sI}", "holder",
                     printable_json(holders_at(&evidence->history->holders, largest->holder)->name), "bytes",
                     (json_int_t)largest->tally.amounts[MEASURE_HEAP]);
}

static json_t *describe(const struct evidence *evidence, const struct suspects *suspects, const struct suspect *suspect,
                        const struct finding *finding)
{
    const struct ownership *ownership = evidence->ownership;
    const struct retained_set *retained = &finding->retained;
    bool pins_loaders = strcmp(finding->verdict, "loader-leak") == 0 && retained->loader;
    bool counts_things = suspects->measure == MEASURE_THREADS || suspects->measure == MEASURE_LOADERS;
    json_t *report = json_pack(
        "{so sI sf sI so so}", "holder", printable_json(holder_of(evidence, suspect)->name), "retained_bytes",
        (json_int_t)(counts_things ? retained->heap_bytes : (uint64_t)suspect->amount), "share",
        (double)suspect->amount / MAX(suspects->total, 1), "objects", (json_int_t)retained->objects, "path",
        names_path(ownership->graph, &ownership->tree, pins_loaders ? retained->loader : retained->pile, pins_loaders),
        "classes", retained_set_classes(ownership, suspects, suspect));
    if (retained->threads)
        json_object_set_new(report, "threads", json_integer(retained->threads));
    if (retained->threads > 1 && holder_of(evidence, suspect)->kind == HOLDER_THREADS)
        json_object_set_new(report, "threads_hold", describe_largest_within(evidence, suspect) ?: json_null());
    if (pins_loaders)
        json_object_set_new(report, "loaders", retained_set_loaders(ownership, suspects, suspect));
    if (!evidence->provenance)
        return report;
    /* Threads are counted, so their bytes are in proportion. */
    double unit = counts_things ? (double)retained->heap_bytes / suspect->amount : 1;
    json_t *growth = json_array();
    for (uint32_t census = 0; census < evidence->history->count; census++)
        json_array_append_new(growth, json_pack("{sIsI}", "tick", (json_int_t)evidence->history->ticks[census], "bytes",
                                                (json_int_t)(suspect->amounts[census] * unit)));
    const struct call_stacks *stacks = &evidence->provenance->stacks;
    json_object_update_new(
        report, json_pack("{sI so so so}", "growth_bytes", (json_int_t)(suspect->growth * unit), "history", growth,
                          "allocated_at", call_stacks_own(stacks, finding->origin.allocated_at, FRAMES_REPORTED),
                          "stored_at", call_stacks_own(stacks, finding->origin.stored_at, FRAMES_REPORTED)));
    return report;
}

/* The failing thread's frames, from the program's own first one on. */
static json_t *failing_stack(const struct evidence *evidence, char **method)
{
    const struct heap_graph *graph = evidence->ownership->graph;
    json_t *stack = json_array();
    if (!evidence->thread)
        return stack;
    const struct graph_thread *thread = &BUFFER_ITEMS(&graph->threads, struct graph_thread)[evidence->thread - 1];
    const struct graph_frame *frames = BUFFER_ITEMS(&graph->frames, struct graph_frame) + thread->first_frame;
    uint32_t first = 0;
    while (first < thread->frame_count && names_is_library(graph->classes[frames[first].class].name))
        first++;
    for (uint32_t i = first < thread->frame_count ? first : 0;
         i < thread->frame_count && json_array_size(stack) < FRAMES_REPORTED; i++) {
        const char *class = graph->classes[frames[i].class].name;
        if (strchr(class, '/') || strcmp(class, "java.lang.OutOfMemoryError") == 0)
            continue;
        if (method && !*method)
            *method = names_format("%s.%s", class, frames[i].method);
        json_array_append_new(stack, names_take_json(names_frame(graph, &frames[i])));
    }
    return stack;
}

/* Only the message has the request and the limit. */
static bool is_one_huge_buffer(const struct evidence *evidence, const struct suspects *suspects)
{
    const char *request = strstr(evidence->message, "reserve "), *limit = strstr(evidence->message, "limit: ");
    if (!request || !limit)
        return false;
    uint64_t bytes = strtoull(strchr(request, ' '), NULL, 10);
    return bytes >= strtoull(strchr(limit, ' '), NULL, 10) / 2 && suspects->total < bytes / 4;
}

/* One request is to blame if it is large for the heap, and is not the next size of an array that has been growing. */
static bool is_one_huge_allocation(const struct evidence *evidence, const struct suspects *suspects)
{
    const struct heap_graph *graph = evidence->ownership->graph;
    if (evidence->area == AREA_DIRECT)
        return is_one_huge_buffer(evidence, suspects);
    if (evidence->area != AREA_HEAP || !evidence->thread || graph->dump.cut_offset)
        return false;
    if (!evidence->provenance)
        return suspects->total < SMALLEST_HEAP_BYTES;
    if (!evidence->requested_bytes)
        return evidence->message && strstr(evidence->message, "exceeds VM limit");
    uint64_t largest = 0;
    GRAPH_EACH_OBJECT (object, graph)
        largest = graph_is_live(graph, object) ? MAX(largest, graph_bytes(graph, object)) : largest;
    bool grew_to_it = largest * 9 >= evidence->requested_bytes * 2;
    return evidence->requested_bytes * 2 >= evidence->limit_bytes && !grew_to_it;
}

static json_t *describe_huge_allocation(const struct evidence *evidence)
{
    char *method = NULL;
    json_t *stack = failing_stack(evidence, &method);
    json_t *report = json_pack("{so si sf s[O*]}", "holder", names_take_json(method ? method : names_format("?")),
                               "retained_bytes", 0, "share", 0.0, "path", json_array_get(stack, 0));
    if (evidence->provenance)
        json_object_update_new(report, json_pack("{si s[]}", "growth_bytes", 0, "stored_at"));
    json_object_set_new(report, "allocated_at", stack);
    return report;
}

static json_t *describe_trial(const struct more_heap *trial)
{
#define TRIAL_WORD(name, word) word,
    static const char *const words[] = {TRIAL_OUTCOMES(TRIAL_WORD)};
#undef TRIAL_WORD
    return json_pack("{ss sI sI so*}", "outcome", words[trial->outcome], "heap_bytes", (json_int_t)trial->heap_bytes,
                     "ticks", (json_int_t)trial->ticks, "reason",
                     *trial->reason ? printable_json(trial->reason) : NULL);
}

bool diagnosis_lacks_stacks(const struct evidence *evidence)
{
    struct suspects suspects;
    find_suspects(evidence, measure_of(evidence, choose_area(evidence)), &suspects);
    bool matters = suspects.count && suspects.list[0].urgency > 0 && !is_one_huge_allocation(evidence, &suspects) &&
                   (evidence->area != AREA_NONE || is_finding(evidence, &suspects, suspects.list));
    struct object_origin origin =
        matters ? examine(evidence, &suspects, suspects.list).origin : (struct object_origin){0};
    suspects_free(&suspects);
    return matters && (!origin.allocated_at || !origin.stored_at);
}

uint64_t diagnosis_late_onset(const struct evidence *evidence)
{
    enum { TRACE_SHARE = 16 };
    const struct history *history = evidence->history;
    struct suspects suspects;
    suspects_find(&suspects, history, evidence->ownership, measure_of(evidence, evidence->area));
    uint32_t quiet = 0; /* censuses at which neither has begun */
    while (evidence->area != AREA_NONE && suspects.count > 1 && suspects.list[1].urgency > 0 &&
           quiet + 1 < history->count && suspects.list[0].amounts[quiet] * TRACE_SHARE < suspects.list[0].amount &&
           suspects.list[1].amounts[quiet] * TRACE_SHARE < suspects.list[1].amount)
        quiet++;
    suspects_free(&suspects);
    return quiet >= CENSUS_LIMIT / 2 ? history->ticks[quiet - 1] : 0;
}

json_t *diagnosis_report(const struct evidence *evidence)
{
    enum area area = choose_area(evidence);
    struct suspects suspects;
    find_suspects(evidence, measure_of(evidence, area), &suspects);
    json_t *list = json_array();
    bool is_huge = is_one_huge_allocation(evidence, &suspects);
    struct finding first = {.verdict = area == AREA_DIRECT ? "direct-memory" : "none"};
    if (is_huge)
        json_array_append_new(list, describe_huge_allocation(evidence));
    for (uint32_t i = 0; i < suspects.count && !is_huge; i++) {
        if (i && holder_of(evidence, &suspects.list[i])->kind == HOLDER_VM && suspects.list[i].urgency <= 0)
            continue;
        struct finding finding = examine(evidence, &suspects, &suspects.list[i]);
        json_array_append_new(list, describe(evidence, &suspects, &suspects.list[i], &finding));
        first = i == 0 ? finding : first;
    }
    const char *verdict = is_huge ? "huge-allocation" : first.verdict;
    bool is_innocent = evidence->provenance ? suspects.count && !is_finding(evidence, &suspects, suspects.list)
                                            : area == AREA_HEAP && suspects.total < SMALLEST_HEAP_BYTES;
    if (evidence->area == AREA_NONE && is_innocent)
        verdict = "none";

    json_t *report =
        json_pack("{ss ss sb sb so* sI}", "area", area_names[area], "verdict", verdict, "ran_out",
                  evidence->area != AREA_NONE, "has_history", evidence->provenance != NULL, "message",
                  evidence->message ? printable_json(evidence->message) : NULL, "live_bytes",
                  (json_int_t)history_tally(evidence->history, evidence->history->count - 1, 0).amounts[MEASURE_HEAP]);
    if (evidence->limit_bytes)
        json_object_set_new(report, "heap_bytes", json_integer(evidence->limit_bytes));
    if (evidence->requested_bytes)
        json_object_set_new(report, "requested_bytes", json_integer(evidence->requested_bytes));
    if (evidence->thread) {
        struct graph_root thread = {.kind = ROOT_THREAD, .thread = evidence->thread};
        json_object_set_new(report, "failed_in", names_take_json(names_root(evidence->ownership->graph, &thread)));
        json_object_set_new(report, "failed_at", failing_stack(evidence, NULL));
    }
    json_object_set_new(report, "suspects", list);
    if (evidence->trial) {
        more_heap_try(evidence->trial, evidence->ownership, &suspects,
                      suspects.count && !is_huge ? suspects.list : NULL);
        json_object_set_new(report, "more_heap", describe_trial(evidence->trial));
        enum more_heap_outcome outcome = evidence->trial->outcome;
        if ((outcome == TRIAL_RELEASED || outcome == TRIAL_STEADY) && first.yields_to_release)
            json_object_set_new(report, "verdict", json_string("heap-too-small"));
    }
    suspects_free(&suspects);
    return report;
}

/* HotSpot marks the thread that ran out with a frame of the error's constructor. */
static uint32_t find_failing_thread(const struct heap_graph *graph)
{
    uint32_t place = 0;
    BUFFER_EACH (struct graph_thread, thread, &graph->threads) {
        place++;
        if (thread->frame_count &&
            strcmp(graph->classes[BUFFER_ITEMS(&graph->frames, struct graph_frame)[thread->first_frame].class].name,
                   "java.lang.OutOfMemoryError") == 0)
            return place;
    }
    return 0;
}

/* It is if the thread was defining a class, or if there are many loaders that hold little of the heap. */
static bool is_out_of_metaspace(const struct evidence *evidence)
{
    enum { LITTLE_BYTES = 16 << 10 };
    const struct heap_graph *graph = evidence->ownership->graph;
    const struct graph_thread *thread = &BUFFER_ITEMS(&graph->threads, struct graph_thread)[evidence->thread - 1];
    const struct graph_frame *frames = BUFFER_ITEMS(&graph->frames, struct graph_frame) + thread->first_frame;
    struct tally all = history_tally(evidence->history, 0, 0);
    uint64_t loaders = all.amounts[MEASURE_LOADERS];
    bool is_defining = thread->frame_count > 1 && strncmp(frames[1].method, "defineClass", 11) == 0;
    return (is_defining && loaders) || (loaders >= MANY_LOADERS && all.amounts[MEASURE_HEAP] / loaders < LITTLE_BYTES);
}

json_t *diagnosis_of_dump(const struct heap_graph *graph)
{
    struct history history = {0};
    struct ownership ownership;
    ownership_find(&ownership, graph, &history.holders);
    history_add_census(&history, &ownership, 0);
    struct evidence evidence = {&ownership, &history, .thread = find_failing_thread(graph)};
    /* A dump does not have the message, but only these two areas cause one. */
    if (evidence.thread)
        evidence.area = is_out_of_metaspace(&evidence) ? AREA_METASPACE : AREA_HEAP;
    json_t *report = diagnosis_report(&evidence);
    ownership_free(&ownership);
    history_free(&history);
    return report;
}
