/* Gathers the facts about a suspect in the heap, and describes it. */
#include "analysis/oom/finding.h"

#include "analysis/oom/making_call.h"
#include "analysis/oom/own_code.h"
#include "analysis/oom/usage.h"
#include "base/printable.h"

#include <string.h>
#include <sys/param.h>

enum {
    FEWEST_LEAKED_LOADERS = 3,
    MANY_LEAKED_LOADERS = 12,
    /* In a run that did not fail, less growth than this is no finding. The JDK's own tables get more leeway. */
    LEAST_GROWTH_BYTES = 64 << 10,
    LEAST_LIBRARY_GROWTH_BYTES = 1 << 20,
    LEAST_THREAD_GROWTH = 8,
    LEAST_FORGOTTEN_BYTES = 1 << 20,
    FEWEST_FORGOTTEN = 64,
};

static const struct holder *holder_of(const struct evidence *evidence, const struct suspect *suspect)
{
    return holders_at(&evidence->history->holders, suspect->holder);
}

int64_t finding_least_growth(const struct evidence *evidence, enum measure measure, const struct suspect *suspect)
{
    const struct holder *holder = holder_of(evidence, suspect);
    bool is_library = holder->kind == HOLDER_VM || (holder->kind != HOLDER_EXECUTOR && names_is_library(holder->name));
    /* It would have used up its leeway in the whole run. */
    if (evidence->seen && evidence->seen->cut_tick && suspect->amount >= (int64_t)2 * LEAST_LIBRARY_GROWTH_BYTES)
        is_library = false;
    return measure == MEASURE_THREADS                  ? LEAST_THREAD_GROWTH
           : measure == MEASURE_LOADERS                ? FEWEST_LEAKED_LOADERS
           : is_library && evidence->area == AREA_NONE ? LEAST_LIBRARY_GROWTH_BYTES
                                                       : LEAST_GROWTH_BYTES;
}

static bool leaks_loaders(const struct evidence *evidence, const struct suspect *suspect)
{
    const struct history *history = evidence->history;
    uint64_t now = history_tally(history, history->count - 1, suspect->holder).amounts[MEASURE_LOADERS];
    uint64_t before = history_tally(history, history->middle, suspect->holder).amounts[MEASURE_LOADERS];
    return now >= FEWEST_LEAKED_LOADERS && (history->count == 1 || now * 3 >= before * 4 + 3);
}

static enum oom_verdict kind_of(const struct evidence *evidence, enum measure measure,
                                const struct oom_finding *finding)
{
    enum holder_kind kind = holder_of(evidence, finding->suspect)->kind;
    if (measure == MEASURE_DIRECT)
        return VERDICT_DIRECT_MEMORY;
    if (measure == MEASURE_THREADS || finding->suspect->is_crowd)
        return VERDICT_THREAD_LEAK;
    if (measure != MEASURE_HEAP || (finding->retained.loader && leaks_loaders(evidence, finding->suspect)))
        return VERDICT_LOADER_LEAK;
    if (kind == HOLDER_FINALIZER || finding->retained.shape == SHAPE_CLEANER)
        return VERDICT_FINALIZER_BACKLOG;
    return kind == HOLDER_EXECUTOR || finding->retained.shape == SHAPE_BLOCKING_QUEUE ? VERDICT_QUEUE_BACKLOG
                                                                                      : VERDICT_LEAK;
}

static enum growth find_growth(const struct evidence *evidence, enum measure measure, const struct oom_finding *finding,
                               bool is_one_array)
{
    const struct history *history = evidence->history;
    const struct suspect *suspect = finding->suspect;
    int64_t least = finding_least_growth(evidence, measure, suspect);
    enum growth growth = growth_of(history, suspect->amounts, least, is_one_array);
    if (finding->facts.kind == VERDICT_LOADER_LEAK) {
        int64_t loaders[CENSUS_LIMIT] = {0};
        for (uint32_t census = 0; census < history->count; census++)
            loaders[census] = (int64_t)history_tally(history, census, suspect->holder).amounts[MEASURE_LOADERS];
        enum growth of_loaders = growth_of(history, loaders, FEWEST_LEAKED_LOADERS, false);
        return MAX(growth, of_loaders);
    }
    /* Frameworks set up much on first use. */
    bool is_slight = measure == MEASURE_HEAP && !finding->is_users && suspect->growth < LEAST_LIBRARY_GROWTH_BYTES;
    return growth == GROWTH_BEGINNING && is_slight && evidence->area == AREA_NONE ? GROWTH_LEVEL : growth;
}

static bool was_stored_by_initialiser(const struct call_stacks *stacks, uint32_t stack)
{
    json_t *frames = call_stacks_whole(stacks, stack);
    bool is_initialiser = false;
    for (size_t i = 0; i < json_array_size(frames); i++)
        is_initialiser |= strstr(json_string_value(json_array_get(frames, i)), ".<clinit>(") != NULL;
    json_decref(frames);
    return is_initialiser;
}

static void find_facts(const struct evidence *evidence, const struct suspects *suspects, struct oom_finding *finding)
{
    const struct ownership *ownership = evidence->ownership;
    const struct retained_set *retained = &finding->retained;
    struct facts *facts = &finding->facts;
    enum measure subject = facts->kind == VERDICT_DIRECT_MEMORY                          ? MEASURE_DIRECT
                           : facts->kind == VERDICT_THREAD_LEAK                          ? MEASURE_THREADS
                           : facts->kind == VERDICT_LOADER_LEAK && retained->loaders > 1 ? MEASURE_LOADERS
                                                                                         : MEASURE_HEAP;
    finding->origin =
        provenance_origin(&evidence->seen->provenance, ownership, suspects, finding->suspect, retained, subject);
    if (facts->kind == VERDICT_LEAK && retained->shape == SHAPE_QUEUE && finding->origin.is_drained)
        facts->kind = VERDICT_QUEUE_BACKLOG;
    bool is_one_array = suspects->measure == MEASURE_HEAP && retained->largest_bytes * 2 > retained->heap_bytes;
    facts->growth = find_growth(evidence, suspects->measure, finding, is_one_array);
    facts->pins_many_loaders = facts->kind == VERDICT_LOADER_LEAK && retained->loaders >= MANY_LEAKED_LOADERS;
    if (facts->kind == VERDICT_THREAD_LEAK) {
        facts->pool_limit = usage_find_pool_limit(ownership, retained);
        return;
    }
    if (!retained->objects)
        return;
    usage_take_specimens(&finding->specimens, ownership, &retained->members, retained->pile);
    facts->earlier_share = usage_earlier_share(evidence->seen, &finding->specimens);
    facts->capacity = usage_find_capacity(ownership, retained->pile);
    facts->awaits_clearing =
        facts->kind == VERDICT_LEAK && usage_awaits_clearing(ownership->graph, &finding->specimens);
    facts->eviction_check =
        facts->is_backlog ? NULL : usage_find_eviction(evidence, retained->pile, &finding->specimens);
    if (facts->kind != VERDICT_LOADER_LEAK && !facts->is_backlog)
        facts->call = making_call_find(evidence, retained->pile, finding->is_users, &finding->specimens);
    /* The age and the readers of one array say nothing of its content; and a loader's objects are mostly classes'. */
    if (is_one_array || facts->kind == VERDICT_LOADER_LEAK) {
        finding->specimens.length = 0;
        return;
    }
    usage_find_turnover(facts, evidence, finding->suspect, retained, &finding->specimens);
    if (facts->removal == REMOVAL_NONE && finding->origin.is_drained)
        facts->removal = REMOVAL_SOME;
    usage_find_reading(facts, evidence->seen, &finding->specimens);
    facts->may_be_forgotten = finding->is_users && retained->objects >= FEWEST_FORGOTTEN &&
                              retained->heap_bytes >= LEAST_FORGOTTEN_BYTES &&
                              !was_stored_by_initialiser(&evidence->seen->provenance.stacks, finding->origin.stored_at);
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

static bool is_collection(const char *class_name)
{
    static const char *const packages[] = {"java.util",     "java.util.concurrent",      "java.util.concurrent.atomic",
                                           "java.lang.ref", "com.google.common.collect", "com.google.common.cache"};
    const char *dot = strrchr(class_name, '.');
    for (size_t i = 0; dot && i < sizeof packages / sizeof *packages; i++)
        if (strlen(packages[i]) == (size_t)(dot - class_name) &&
            strncmp(class_name, packages[i], dot - class_name) == 0)
            return true;
    return false;
}

/* A static field of the JDK's is only the way in. The field that has the growing collection says what grows. */
static json_t *name_holder(const struct evidence *evidence, const struct suspects *suspects,
                           const struct oom_finding *finding)
{
    const struct ownership *ownership = evidence->ownership;
    const struct heap_graph *graph = ownership->graph;
    const struct holder *holder = holder_of(evidence, finding->suspect);
    bool is_way_in = holder->kind == HOLDER_FIELD && names_is_library(holder->name) && !finding->facts.is_backlog;
    for (object_number object = finding->retained.pile, parent;
         is_way_in &&
         suspect_holds(suspects, finding->suspect, ownership, parent = spanning_parent(&ownership->tree, object));
         object = parent) {
        const struct graph_field *field = graph_edge_between(graph, parent, object).field;
        if (field && field->name[0] != '<' && !is_collection(graph->classes[field->declarer].name) &&
            is_collection(graph_class_of(graph, object)->name))
            return names_take_json(names_edge(graph, parent, object));
    }
    return printable_json(holder->name);
}

void finding_describe_origin(struct oom_finding *finding, const struct call_stacks *stacks)
{
    uint32_t allocated_at = finding->origin.allocated_at, stored_at = finding->origin.stored_at;
    uint32_t submitted_at = call_stacks_submitter(stacks, stored_at ?: allocated_at);
    const uint32_t by_relevance[] = {stored_at, stored_at ? submitted_at : 0, allocated_at, submitted_at};
    json_t *own = NULL;
    for (size_t i = 0; !own && i < sizeof by_relevance / sizeof *by_relevance; i++)
        own = call_stacks_users_frame(stacks, by_relevance[i]);
    json_object_update_new(
        finding->report,
        json_pack("{so so so* sO*}", "allocated_at", call_stacks_own(stacks, allocated_at, FRAMES_REPORTED),
                  "stored_at", call_stacks_own(stacks, stored_at, FRAMES_REPORTED), "submitted_at",
                  submitted_at ? call_stacks_own(stacks, submitted_at, FRAMES_REPORTED) : NULL, "own_frame", own));
}

static void describe(const struct evidence *evidence, const struct suspects *suspects, struct oom_finding *finding)
{
    const struct ownership *ownership = evidence->ownership;
    const struct suspect *suspect = finding->suspect;
    const struct retained_set *retained = &finding->retained;
    bool pins_loaders = finding->facts.kind == VERDICT_LOADER_LEAK && retained->loader;
    bool counts_things = suspects->measure == MEASURE_THREADS || suspects->measure == MEASURE_LOADERS;
    json_t *report = finding->report = json_pack(
        "{so sI sf sI so so}", "holder", name_holder(evidence, suspects, finding), "retained_bytes",
        (json_int_t)(counts_things ? retained->heap_bytes : (uint64_t)suspect->amount), "share", finding->facts.share,
        "objects", (json_int_t)retained->objects, "path",
        names_path(ownership->graph, &ownership->tree, pins_loaders ? retained->loader : retained->pile, pins_loaders),
        "classes", retained_set_classes(retained, ownership->graph));
    if (retained->threads)
        json_object_set_new(report, "threads", json_integer(retained->threads));
    if (retained->threads > 1 && holder_of(evidence, suspect)->kind == HOLDER_THREADS)
        json_object_set_new(report, "threads_hold", describe_largest_within(evidence, suspect) ?: json_null());
    if (pins_loaders)
        json_object_set_new(report, "loaders", retained_set_loaders(ownership, suspects, suspect));
    if (!evidence->seen)
        return;
    /* Threads are counted, so their bytes are in proportion. */
    double unit = counts_things ? (double)retained->heap_bytes / suspect->amount : 1;
    json_t *growth = json_array();
    for (uint32_t census = 0; census < evidence->history->count; census++)
        json_array_append_new(growth, json_pack("{sIsI}", "tick", (json_int_t)evidence->history->ticks[census], "bytes",
                                                (json_int_t)(suspect->amounts[census] * unit)));
    json_object_update_new(
        report, json_pack("{sI so}", "growth_bytes", (json_int_t)(suspect->growth * unit), "history", growth));
    finding_describe_origin(finding, &evidence->seen->provenance.stacks);
}

struct oom_finding finding_examine(const struct evidence *evidence, const struct suspects *suspects,
                                   const struct suspect *suspect, enum area area)
{
    struct oom_finding finding = {.suspect = suspect,
                                  .area = area,
                                  .amount = suspect->amount,
                                  .growth = suspect->growth,
                                  .is_users = own_code_has_frame(holder_of(evidence, suspect)->name),
                                  .retained = retained_set_of(evidence->ownership, suspects, suspect)};
    enum oom_verdict kind = kind_of(evidence, suspects->measure, &finding);
    finding.facts = (struct facts){.kind = kind,
                                   .share = (double)suspect->amount / MAX(suspects->total, 1),
                                   .is_backlog = kind == VERDICT_QUEUE_BACKLOG || kind == VERDICT_FINALIZER_BACKLOG};
    if (evidence->seen)
        find_facts(evidence, suspects, &finding);
    describe(evidence, suspects, &finding);
    buffer_free(&finding.retained.members);
    return finding;
}

void finding_free(struct oom_finding *finding)
{
    free(finding->facts.call.method);
    buffer_free(&finding->specimens);
    json_decref(finding->report);
}
