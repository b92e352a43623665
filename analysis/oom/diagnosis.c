/* Finds the suspects, has each judged, and puts first the one that explains the run. */
#include "analysis/oom/diagnosis.h"

#include "analysis/heap/frozen_threads.h"
#include "analysis/oom/making_call.h"
#include "analysis/oom/native_findings.h"
#include "analysis/oom/own_code.h"
#include "analysis/oom/usage.h"
#include "base/printable.h"

#include <string.h>
#include <sys/param.h>

enum {
    /* When a leak of memory and one of descriptors are both found, so many bytes weigh as much as a descriptor. */
    DESCRIPTOR_BYTES = 32 << 10,
    /* For dumps. HotSpot takes no smaller -Xmx. */
    SMALLEST_HEAP_BYTES = 2 << 20,
    MANY_LOADERS = 64,
    MANY_THREADS = 1000,
};

static const char *const area_names[] = {"heap", "heap", "metaspace", "direct", "threads", "native", "descriptors"};

enum area diagnosis_area(const char *message)
{
    message = message ? message : "";
    if (strstr(message, "Metaspace") || strstr(message, "Compressed class space"))
        return AREA_METASPACE;
    if (strcasestr(message, "direct buffer memory") || strstr(message, "direct memory"))
        return AREA_DIRECT;
    if (strstr(message, "Unable to allocate") || strstr(message, "Map failed"))
        return AREA_NATIVE;
    return strstr(message, "native thread") ? AREA_THREADS : AREA_HEAP;
}

static bool has_leak(const struct evidence *evidence, enum measure measure, enum area area)
{
    struct suspects suspects;
    suspects_find(&suspects, evidence->history, evidence->ownership, measure);
    bool is_found = false;
    for (const struct suspect *suspect = suspects.list; !is_found && suspect < suspects.list + suspects.count;
         suspect++) {
        if (suspect->growth < finding_least_growth(evidence, measure, suspect))
            continue;
        struct oom_finding finding = finding_examine(evidence, &suspects, suspect, area);
        is_found = verdict_is_leak(verdict_on_growth(&finding.facts).verdict);
        finding_free(&finding);
    }
    suspects_free(&suspects);
    return is_found;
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
        return evidence->area == AREA_NATIVE ? AREA_HEAP : evidence->area;
    if (evidence->seen)
        return has_leak(evidence, MEASURE_THREADS, AREA_THREADS)     ? AREA_THREADS
               : has_leak(evidence, MEASURE_LOADERS, AREA_METASPACE) ? AREA_METASPACE
               : has_leak(evidence, MEASURE_DIRECT, AREA_DIRECT)     ? AREA_DIRECT
                                                                     : AREA_HEAP;
    const uint64_t *all = history_tally(evidence->history, 0, 0).amounts;
    return all[MEASURE_DIRECT] > 2 * all[MEASURE_HEAP]                          ? AREA_DIRECT
           : count_platform_threads(evidence->ownership->graph) >= MANY_THREADS ? AREA_THREADS
                                                                                : AREA_HEAP;
}

static enum measure measure_of(const struct evidence *evidence, enum area area)
{
    if (area == AREA_METASPACE)
        return evidence->seen ? MEASURE_METASPACE : MEASURE_LOADERS;
    return area == AREA_DIRECT ? MEASURE_DIRECT : area == AREA_THREADS ? MEASURE_THREADS : MEASURE_HEAP;
}

/* The failing thread's frames, from the program's own first one on, and with the user's innermost. */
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
    bool has_users = false;
    for (uint32_t i = first < thread->frame_count ? first : 0; i < thread->frame_count; i++) {
        const char *class = graph->classes[frames[i].class].name;
        if (strchr(class, '/') || strcmp(class, "java.lang.OutOfMemoryError") == 0)
            continue;
        bool is_first_of_users = !has_users && own_code_has(class);
        has_users |= is_first_of_users;
        if (is_first_of_users && json_array_size(stack) == FRAMES_REPORTED)
            json_array_remove(stack, FRAMES_REPORTED - 1);
        if (json_array_size(stack) == FRAMES_REPORTED)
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
    if (!evidence->seen)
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
    if (evidence->seen)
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

static struct oom_finding *first_finding(const struct diagnosis *diagnosis)
{
    return diagnosis->findings.length ? BUFFER_ITEMS(&diagnosis->findings, struct oom_finding) : NULL;
}

static void put_first(struct diagnosis *diagnosis, struct oom_finding *finding)
{
    struct oom_finding moved = *finding, *first = BUFFER_ITEMS(&diagnosis->findings, struct oom_finding);
    memmove(first + 1, first, (finding - first) * sizeof moved);
    *first = moved;
}

void diagnosis_create(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    *diagnosis = (struct diagnosis){evidence, .area = choose_area(evidence)};
    struct suspects *suspects = &diagnosis->suspects;
    suspects_find(suspects, evidence->history, evidence->ownership, measure_of(evidence, diagnosis->area));
    diagnosis->is_huge_allocation = is_one_huge_allocation(evidence, suspects);
    if (diagnosis->is_huge_allocation)
        return;
    for (const struct suspect *suspect = suspects->list; suspect < suspects->list + suspects->count; suspect++)
        if (suspect == suspects->list || suspect->urgency > 0 ||
            holders_at(&evidence->history->holders, suspect->holder)->kind != HOLDER_VM)
            BUFFER_PUSH(&diagnosis->findings, struct oom_finding,
                        finding_examine(evidence, suspects, suspect, diagnosis->area));
    if (!evidence->seen)
        return;
    native_findings_add(&diagnosis->findings, evidence);
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings)
        if (finding->explains_error) {
            put_first(diagnosis, finding);
            break;
        }
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings)
        finding_free(finding);
    buffer_free(&diagnosis->findings);
    suspects_free(&diagnosis->suspects);
}

/* A holder that fills most of the heap for nothing, so that what came last may be innocent; or NULL. */
static struct oom_finding *find_dead_weight(const struct diagnosis *diagnosis)
{
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings)
        if (diagnosis->evidence->area == AREA_HEAP && finding->facts.share > 0.5 &&
            facts_show_dead_weight(&finding->facts))
            return finding;
    return NULL;
}

bool diagnosis_needs_more_probes(const struct diagnosis *diagnosis)
{
    bool has_run_out = diagnosis->evidence->area != AREA_NONE;
    BUFFER_EACH (const struct oom_finding, finding, &diagnosis->findings) {
        bool is_leak = verdict_is_leak(verdict_on_growth(&finding->facts).verdict);
        if (!finding->suspect || !(has_run_out ? finding->suspect->urgency > 0 : is_leak))
            continue;
        return !finding->origin.allocated_at || !finding->origin.stored_at ||
               (!has_run_out && finding->facts.has_paused) || find_dead_weight(diagnosis);
    }
    return find_dead_weight(diagnosis);
}

bool diagnosis_choose_calls(const struct diagnosis *diagnosis)
{
    const struct evidence *evidence = diagnosis->evidence;
    const struct oom_finding *first = first_finding(diagnosis);
    if (evidence->area != AREA_HEAP || !first || !first->suspect || first->facts.kind != VERDICT_LEAK ||
        first->facts.share < 0.5)
        return false;
    /* What a library has gathered since the start of the run is not one request's. */
    bool is_late = first->is_users || first->suspect->amounts[0] * 16 < first->amount;
    return is_late && making_call_choose(evidence, first->retained.pile, first->is_users);
}

static void find_later_reads(struct diagnosis *diagnosis)
{
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings)
        if (finding->specimens.length)
            usage_find_reading(&finding->facts, diagnosis->evidence->seen, &finding->specimens);
}

static double weight_of(const struct oom_finding *finding)
{
    double amount = finding->suspect ? finding->growth : MAX(finding->growth, finding->amount / 2);
    return finding->area == AREA_DESCRIPTORS ? amount * DESCRIPTOR_BYTES : amount;
}

static int rank_of(const struct oom_finding *finding)
{
    enum oom_verdict verdict = finding->judgement.verdict;
    return verdict == VERDICT_NONE ? 0 : verdict == VERDICT_UNDECIDED ? 1 : 2;
}

/* Leaks, then the undecided, and then the rest by their size. Threads and loaders weigh more than their bytes. */
static bool comes_before(const struct oom_finding *finding, const struct oom_finding *other)
{
    if (rank_of(finding) != rank_of(other))
        return rank_of(finding) > rank_of(other);
    if (!rank_of(finding))
        return finding->area == other->area && finding->amount > other->amount;
    return !finding->suspect && other->area != AREA_THREADS && other->area != AREA_METASPACE &&
           weight_of(finding) > weight_of(other);
}

/* Keeps the order of equals, and leaves the first so many where they are. */
static void sort_findings(struct diagnosis *diagnosis, size_t fixed)
{
    struct oom_finding *list = BUFFER_ITEMS(&diagnosis->findings, struct oom_finding);
    for (size_t next = fixed; next < BUFFER_COUNT(&diagnosis->findings, struct oom_finding); next++) {
        struct oom_finding moved = list[next];
        size_t place = next;
        for (; place > fixed && comes_before(&moved, &list[place - 1]); place--)
            list[place] = list[place - 1];
        list[place] = moved;
    }
}

static bool are_filled_together(const struct oom_finding *one, const struct oom_finding *other)
{
    const char *first = json_string_value(json_object_get(one->report, "own_frame")),
               *second = json_string_value(json_object_get(other->report, "own_frame"));
    return first && second && strncmp(first, second, strcspn(first, "(") + 1) == 0;
}

/* A cache may be several structures. Until it evicts, nothing shows whether it empties them all. */
static struct judgement judge_among_others(const struct diagnosis *diagnosis, const struct oom_finding *finding)
{
    struct judgement judgement = verdict_on_growth(&finding->facts);
    BUFFER_EACH (const struct oom_finding, other, &diagnosis->findings)
        if (verdict_is_leak(judgement.verdict) && other != finding && facts_show_warming_up(&other->facts) &&
            other->facts.removal == REMOVAL_NONE && other->growth >= finding->growth &&
            are_filled_together(finding, other))
            return (struct judgement){
                VERDICT_UNDECIDED,
                "whether it is emptied along with the bounded holder that the same method fills: record a longer run"};
    return judgement;
}

static void judge_growth(struct diagnosis *diagnosis)
{
    bool has_leak = false;
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings)
        has_leak |=
            finding->facts.reading == READING_NONE && verdict_is_leak(verdict_on_growth(&finding->facts).verdict);
    if (has_leak && diagnosis->evidence->run_on) {
        diagnosis->evidence->run_on();
        find_later_reads(diagnosis);
    }
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings)
        finding->judgement = judge_among_others(diagnosis, finding);
    sort_findings(diagnosis, 0);
}

/* Whether the dead weight explains the failure better than what was growing at the end. */
static bool outweighs(const struct oom_finding *dead_weight, const struct oom_finding *last,
                      const struct more_heap *trial)
{
    enum more_heap_outcome outcome = trial ? trial->outcome : TRIAL_NEEDS_INPUT;
    if (outcome == TRIAL_RELEASED || outcome == TRIAL_STEADY || outcome == TRIAL_FINISHED)
        return true;
    return outcome != TRIAL_HEAP_BOUND && facts_show_dead_weight(&dead_weight->facts) &&
           !verdict_is_leak(verdict_on_growth(&last->facts).verdict);
}

/* Beside a leak, the others that filled the heap are judged as it is. Beside a heap that was merely too small they
 * may have been let go of as well. */
static struct judgement judge_other(const struct oom_finding *finding, const struct oom_finding *first)
{
    struct judgement judgement = verdict_on_growth(&finding->facts);
    if (!finding->suspect)
        return judgement;
    if (verdict_is_leak(first->judgement.verdict) && finding->facts.growth == GROWTH_STEADY &&
        !finding->facts.call.method)
        return verdict_on_failure(&finding->facts, NULL);
    bool was_relieved =
        first->judgement.verdict == VERDICT_HEAP_TOO_SMALL || first->judgement.verdict == VERDICT_OVERSIZED_REQUEST;
    if (was_relieved && verdict_is_leak(judgement.verdict))
        return (struct judgement){VERDICT_UNDECIDED, "whether it is released too: record a run with more memory"};
    return judgement;
}

/* Only the heap tells of what was taken outside it before a recording begins, and only of direct buffers. */
static struct judgement judge_outside_heap(const struct evidence *evidence, const struct oom_finding *first)
{
    enum { LITTLE_BYTES = 64 << 10 };
    bool is_bystander = !first->explains_error && (evidence->area == AREA_NATIVE ||
                                                   (evidence->area == AREA_DIRECT && first->amount < LITTLE_BYTES));
    if (evidence->seen->cut_tick && is_bystander)
        return (struct judgement){VERDICT_UNDECIDED,
                                  "what took the memory before the recording begins: keep more of the run"};
    return (struct judgement){.verdict = first->facts.kind};
}

static void judge_failure(struct diagnosis *diagnosis)
{
    const struct evidence *evidence = diagnosis->evidence;
    struct oom_finding *first = first_finding(diagnosis), *dead_weight = find_dead_weight(diagnosis);
    if (evidence->trial) {
        more_heap_try(evidence->trial, evidence->ownership, &diagnosis->suspects,
                      first ? (dead_weight ?: first)->suspect : NULL);
        find_later_reads(diagnosis);
    }
    if (!first)
        return;
    if (dead_weight && outweighs(dead_weight, first, evidence->trial))
        put_first(diagnosis, dead_weight);
    first->judgement = evidence->area == AREA_HEAP ? verdict_on_failure(&first->facts, evidence->trial)
                                                   : judge_outside_heap(evidence, first);
    struct oom_finding *leak = NULL;
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings) {
        if (finding != first)
            finding->judgement = judge_other(finding, first);
        if (!leak && finding->suspect && verdict_is_leak(finding->judgement.verdict) &&
            finding->growth * 4 >= first->growth)
            leak = finding;
    }
    if (leak && first->judgement.verdict == VERDICT_UNDECIDED)
        put_first(diagnosis, leak);
    sort_findings(diagnosis, 1);
}

static enum oom_verdict judge(struct diagnosis *diagnosis)
{
    const struct evidence *evidence = diagnosis->evidence;
    if (evidence->seen)
        (evidence->area == AREA_NONE ? judge_growth : judge_failure)(diagnosis);
    const struct oom_finding *first = first_finding(diagnosis);
    if (diagnosis->is_huge_allocation)
        return VERDICT_HUGE_ALLOCATION;
    if (!first)
        return diagnosis->area == AREA_DIRECT ? VERDICT_DIRECT_MEMORY : VERDICT_NONE;
    if (evidence->seen)
        return first->judgement.verdict;
    bool is_innocent =
        evidence->area == AREA_NONE && diagnosis->area == AREA_HEAP && diagnosis->suspects.total < SMALLEST_HEAP_BYTES;
    return is_innocent ? VERDICT_NONE : first->facts.kind;
}

/* All that needs the machine as it is, which a trial does not leave it. */
static json_t *describe_instant(const struct diagnosis *diagnosis)
{
    const struct evidence *evidence = diagnosis->evidence;
    json_t *report = json_pack(
        "{sn sn sb sb so* sI}", "area", "verdict", "ran_out", evidence->area != AREA_NONE, "has_history",
        evidence->seen != NULL, "message", evidence->message ? printable_json(evidence->message) : NULL, "live_bytes",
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
    if (evidence->seen)
        json_object_update_new(report, json_pack("{so si}", "outside_heap", native_findings_totals(evidence),
                                                 "middle_census", (int)evidence->history->middle));
    if (evidence->seen && evidence->seen->cut_tick)
        json_object_set_new(report, "first_tick", json_integer(evidence->seen->cut_tick));
    json_object_set_new(report, "suspects",
                        diagnosis->is_huge_allocation ? json_pack("[o]", describe_huge_allocation(evidence))
                                                      : json_array());
    return report;
}

json_t *diagnosis_report(struct diagnosis *diagnosis)
{
    const struct evidence *evidence = diagnosis->evidence;
    json_t *report = describe_instant(diagnosis);
    enum oom_verdict verdict = judge(diagnosis);
    BUFFER_EACH (struct oom_finding, finding, &diagnosis->findings) {
        json_object_set_new(finding->report, "area", json_string(area_names[finding->area]));
        if (evidence->seen)
            json_object_update_new(finding->report,
                                   json_pack("{ss so ss*}", "verdict", verdict_word(finding->judgement.verdict),
                                             "evidence", facts_describe(&finding->facts), "would_decide",
                                             finding->judgement.would_decide));
        json_array_append(json_object_get(report, "suspects"), finding->report);
    }
    const struct oom_finding *first = first_finding(diagnosis);
    enum area area = evidence->area != AREA_NONE ? evidence->area : first ? first->area : diagnosis->area;
    json_object_update_new(report, json_pack("{ss ss si}", "area", area_names[area], "verdict", verdict_word(verdict),
                                             "more_suspects", (int)diagnosis->suspects.left_out));
    if (evidence->trial)
        json_object_set_new(report, "more_heap", describe_trial(evidence->trial));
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
    struct diagnosis diagnosis;
    diagnosis_create(&diagnosis, &evidence);
    json_t *report = diagnosis_report(&diagnosis);
    diagnosis_free(&diagnosis);
    ownership_free(&ownership);
    history_free(&history);
    return report;
}
