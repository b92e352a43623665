/* Reads the observations off a sample of a suspect's objects. */
#include "analysis/oom/usage.h"

#include "analysis/heap/jdk_fields.h"
#include "analysis/heap/machine_graph.h"

#include <string.h>
#include <sys/param.h>

enum {
    SPECIMENS = 16 << 10,
    FEWEST_TO_JUDGE = 32, /* fewer objects say nothing of reading or removal */
    FEWEST_FOR_RATES = 256,
    MOST_SEARCHED_FOR_OLDEST = 2 << 20,
    LONGEST_CLIMB = 24,
    MOST_POOLS = 4,
    LARGEST_POOL = 10000, /* a cached pool's limit is only that of an int */
};

static const double LEAST_READ_SHARE = 0.03, LEAST_REMOVED_SHARE = 0.125;

static uint32_t number_of(const struct heap_graph *graph, object_number object)
{
    return object_at(machine_graph_reference(graph, object))->number;
}

static bool is_part_of_collection(const struct graph_class *class)
{
    const char *last = strrchr(class->name, '.');
    return class->element == 'L' ||
           (last && names_is_library(class->name) && (strstr(last, "Node") || strstr(last, "Entry")));
}

static struct specimen specimen_of(const struct heap_graph *graph, object_number object, bool is_oldest)
{
    object_number class = is_part_of_collection(graph_class_of(graph, object)) ? 0 : graph_class_number(graph, object);
    return (struct specimen){object, number_of(graph, object), class, is_oldest};
}

/* What leads to the pile is read all the time, and may be of the same class as its entries. */
static void take_oldest(struct buffer *specimens, const struct ownership *ownership, const struct buffer *objects,
                        object_number pile)
{
    const struct heap_graph *graph = ownership->graph;
    struct key_map oldest = {0}, above = {0};
    while (pile && above.count < LONGEST_CLIMB && (pile = spanning_parent(&ownership->tree, pile)))
        *key_map_at(&above, pile) = 1;
    BUFFER_EACH (object_number, object, objects) {
        if (key_map_get(&above, *object))
            continue;
        uint64_t *known = key_map_at(&oldest, graph_class_number(graph, *object));
        *known = *known && number_of(graph, *known) < number_of(graph, *object) ? *known : *object;
    }
    for (size_t i = 0; i < oldest.capacity; i++)
        if (oldest.entries[i].key)
            BUFFER_PUSH(specimens, struct specimen, specimen_of(graph, oldest.entries[i].value, true));
    key_map_free(&oldest);
    key_map_free(&above);
}

void usage_take_specimens(struct buffer *specimens, const struct ownership *ownership, const struct buffer *objects,
                          object_number pile)
{
    size_t count = BUFFER_COUNT(objects, object_number), stride = count / SPECIMENS + 1;
    for (size_t start = 0; start < count; start += stride) {
        /* Entries of one shape repeat, so a fixed stride could meet one class only. */
        size_t place = start + (start * 0x9e3779b97f4a7c15U >> 40) % MIN(stride, count - start);
        object_number object = BUFFER_ITEMS(objects, object_number)[place];
        BUFFER_PUSH(specimens, struct specimen, specimen_of(ownership->graph, object, false));
    }
    if (count <= MOST_SEARCHED_FOR_OLDEST)
        take_oldest(specimens, ownership, objects, pile);
}

static double share_born_by(const struct buffer *specimens, uint64_t allocations)
{
    double count = 0, all = 0;
    BUFFER_EACH (struct specimen, specimen, specimens) {
        count += !specimen->is_oldest && specimen->number <= allocations;
        all += !specimen->is_oldest;
    }
    return count / all;
}

/* A table that grows may copy its nodes, so the entries' own objects count if they are the greater part. */
static double share_kept_since(const struct buffer *specimens, uint64_t allocations)
{
    size_t count = 0, all = 0;
    BUFFER_EACH (struct specimen, specimen, specimens) {
        count += specimen->class && !specimen->is_oldest && specimen->number <= allocations;
        all += specimen->class && !specimen->is_oldest;
    }
    double of_all = share_born_by(specimens, allocations);
    return all * 2 > BUFFER_COUNT(specimens, struct specimen) ? MAX(of_all, (double)count / all) : of_all;
}

/* The share that had been born after so many eighths of the run. */
static double share_by_eighth(const struct observations *seen, const struct buffer *specimens, uint32_t eighths)
{
    return share_born_by(specimens, seen->milestones[MIN(eighths * MILESTONES_A_CENSUS, seen->milestone_count) - 1]);
}

/* How many objects it had at a census, as a share of those that it has now. */
static double share_held_at(const struct history *history, const struct suspect *suspect,
                            const struct retained_set *retained, uint32_t census)
{
    uint64_t now = history_tally(history, history->count - 1, suspect->holder).amounts[MEASURE_OBJECTS];
    /* A tally includes the suspects within it. */
    if (retained->objects * 5 < now * 4)
        return (double)suspect->amounts[census] / suspect->amount;
    return (double)history_tally(history, census, suspect->holder).amounts[MEASURE_OBJECTS] / now;
}

/* A leak beside entries that come and go leaves some from every part of the run. A cache that expires does not. */
static bool leaves_trail(const struct observations *seen, const struct buffer *specimens, double late_growth)
{
    double before = 0;
    for (uint32_t eighths = 1; eighths <= CENSUS_LIMIT / 2; eighths++) {
        double share = share_by_eighth(seen, specimens, eighths);
        if (share <= before || (share - before) * 12 < late_growth)
            return false;
        before = share;
    }
    return true;
}

static enum removal find_removal(const struct facts *facts, const struct evidence *evidence,
                                 const struct suspect *suspect, const struct retained_set *retained,
                                 const struct buffer *specimens)
{
    const struct history *history = evidence->history;
    /* In the last part of a long run, only a small part of it can have been replaced. */
    double least = LEAST_REMOVED_SHARE * MAX(1 - facts->earlier_share, 0.25);
    bool has_lost = false;
    for (uint32_t census = 0; census + 1 < history->count; census++) {
        double held = share_held_at(history, suspect, retained, census);
        double lost = held - share_kept_since(specimens, evidence->seen->census_allocations[census]);
        has_lost |= lost >= least || (lost >= least / 2 && lost * 2 > held);
    }
    if (!has_lost)
        return REMOVAL_NONE;
    if (facts_predate_recording(facts))
        return REMOVAL_OLDEST;
    double late_growth = 1 - share_held_at(history, suspect, retained, history->middle);
    return leaves_trail(evidence->seen, specimens, late_growth) ? REMOVAL_SOME : REMOVAL_OLDEST;
}

double usage_earlier_share(const struct observations *seen, const struct buffer *specimens)
{
    return seen->cut_tick && observations_know_ages(seen) ? share_born_by(specimens, seen->cut_allocations) : 0;
}

void usage_find_turnover(struct facts *facts, const struct evidence *evidence, const struct suspect *suspect,
                         const struct retained_set *retained, const struct buffer *specimens)
{
    const struct observations *seen = evidence->seen;
    if (retained->objects < FEWEST_TO_JUDGE || !observations_know_ages(seen) ||
        seen->milestone_count < MILESTONE_LIMIT / 2)
        return;
    facts->removal = find_removal(facts, evidence, suspect, retained, specimens);
    double recent = (1 - facts->earlier_share) * MIN(retained->objects, (uint64_t)SPECIMENS);
    if (facts->growth != GROWTH_STEADY || facts->removal != REMOVAL_NONE || recent < FEWEST_FOR_RATES)
        return;
    double half = share_by_eighth(seen, specimens, 4), second_quarter = half - share_by_eighth(seen, specimens, 2);
    double last_quarter = 1 - share_by_eighth(seen, specimens, 6);
    double at_the_end =
        1 - share_born_by(specimens, seen->milestones[MIN(seen->milestone_count - 1, MILESTONE_LIMIT - 1U) - 1]);
    facts->has_paused = at_the_end * MILESTONE_LIMIT * 4 < 1 - half;
    if (last_quarter > 0.75)
        facts->growth = GROWTH_BEGINNING;
    else if (last_quarter * 2 < second_quarter)
        facts->growth = last_quarter * 16 < second_quarter ? GROWTH_STOPPED : GROWTH_SLOWING;
}

/* An entry may be many objects, of which a reader needs just one. So the class counts that is read most, among those
 * of which there are many. */
void usage_find_reading(struct facts *facts, const struct observations *seen, const struct buffer *specimens)
{
    struct key_map counts = {0}; /* by class: those that were read, over those that are old */
    uint32_t most = 0;
    BUFFER_EACH (struct specimen, specimen, specimens) {
        if (!specimen->class || specimen->is_oldest || specimen->number >= seen->reuse.old_count)
            continue;
        uint64_t *count = key_map_at(&counts, specimen->class);
        *count += (uint64_t)reuse_has(&seen->reuse, specimen->number) << 32 | 1;
        most = MAX(most, (uint32_t)*count);
    }
    facts->probed_share = seen->probed_share;
    facts->read_share = 0;
    facts->reading = most < FEWEST_TO_JUDGE ? READING_UNKNOWN : READING_NONE;
    for (size_t i = 0; i < counts.capacity && most >= FEWEST_TO_JUDGE; i++) {
        uint32_t old = counts.entries[i].value, read = counts.entries[i].value >> 32;
        if (!counts.entries[i].key || old * 4 < most)
            continue;
        facts->read_share = MAX(facts->read_share, (double)read / old);
        if (read * 4 >= FEWEST_TO_JUDGE && read >= old * LEAST_READ_SHARE * MAX(seen->probed_share, 0.25))
            facts->reading = READING_SOME;
    }
    BUFFER_EACH (struct specimen, specimen, specimens)
        if (specimen->is_oldest && specimen->class && facts->reading == READING_NONE &&
            (uint32_t)key_map_get(&counts, specimen->class) * 4 >= most && reuse_has(&seen->reuse, specimen->number))
            facts->reading = READING_OLDEST;
    key_map_free(&counts);
}

/* An object above the holder may have other fields beside that one, so its count of entries must still be rising. Only
 * objects up to the number `youngest` count. */
static const char *check_above(const struct evidence *evidence, object_number object, uint64_t youngest)
{
    const struct ownership *ownership = evidence->ownership;
    const struct evictions *evictions = &evidence->seen->evictions;
    uint32_t holding = ownership->holding_of[object];
    for (uint32_t steps = 0; object && steps < LONGEST_CLIMB;
         steps++, object = spanning_parent(&ownership->tree, object)) {
        uint32_t number = number_of(ownership->graph, object);
        const char *check = number <= youngest ? evictions_check_of(evictions, number) : NULL;
        bool is_outside = ownership->holding_of[object] != holding;
        if (check && (!is_outside ||
                      key_map_get(&evictions->rises, number) > evidence->history->ticks[evidence->history->middle]))
            return check;
    }
    return NULL;
}

const char *usage_find_eviction(const struct evidence *evidence, object_number pile, const struct buffer *specimens)
{
    if (!evidence->seen->evictions.measured.count)
        return NULL;
    const char *check = check_above(evidence, pile, UINT64_MAX);
    if (check)
        return check;
    /* A cache may have segments. But entries that are each bounded, and come all the time, bound nothing. */
    size_t bounded = 0, count = BUFFER_COUNT(specimens, struct specimen);
    BUFFER_EACH (struct specimen, specimen, specimens) {
        const char *each =
            check_above(evidence, specimen->object, evidence->seen->census_allocations[evidence->history->middle]);
        check = each ?: check;
        bounded += each != NULL;
    }
    return bounded * 10 > count * 9 ? check : NULL;
}

static bool is_older_than_its_elements(const struct heap_graph *graph, object_number array)
{
    for (struct graph_edge edge = graph_edges(graph, array); graph_next_edge(&edge);)
        if (edge.index >= 0 && number_of(graph, edge.target) < number_of(graph, array))
            return false;
    return true;
}

int64_t usage_find_capacity(const struct ownership *ownership, object_number pile)
{
    const struct heap_graph *graph = ownership->graph;
    object_number owner = spanning_parent(&ownership->tree, pile);
    const char *name = graph_is_class(graph, owner) ? graph->classes[owner].name
                       : owner                      ? graph_class_of(graph, owner)->name
                                                    : "";
    if (strncmp(name, "java.util.concurrent.LinkedBlocking", 35) == 0) {
        int64_t capacity = graph_get_integer(graph, owner, JDK_QUEUE_CAPACITY);
        return capacity < INT32_MAX ? capacity : 0;
    }
    /* The JDK's other collections replace an array that is full. One of the program's may too, but has not yet. */
    bool is_fixed = graph_class_of(graph, pile)->element == 'L' &&
                    (strcmp(name, "java.util.concurrent.ArrayBlockingQueue") == 0 ||
                     (!names_is_library(name) && is_older_than_its_elements(graph, pile)));
    uint32_t length = graph_length(graph, pile);
    return is_fixed && graph->first_edges[pile + 1] - graph->first_edges[pile] < length ? length : 0;
}

bool usage_awaits_clearing(const struct heap_graph *graph, const struct buffer *specimens)
{
    size_t references = 0, clearable = 0;
    BUFFER_EACH (struct specimen, specimen, specimens) {
        enum graph_strength strength = graph_class_of(graph, specimen->object)->strength;
        if (strength != STRENGTH_SOFT && strength != STRENGTH_WEAK)
            continue;
        object_number referent = graph_get_object(graph, specimen->object, JDK_REFERENCE_REFERENT);
        references++;
        clearable += referent && (strength == STRENGTH_SOFT || !graph_is_live(graph, referent));
    }
    return clearable * 2 > references && clearable * 8 >= BUFFER_COUNT(specimens, struct specimen);
}

int64_t usage_find_pool_limit(const struct ownership *ownership, const struct retained_set *retained)
{
    const struct heap_graph *graph = ownership->graph;
    struct key_map threads = {0}, pools = {0};
    BUFFER_EACH (object_number, member, &retained->members)
        if (ownership_amount(ownership, *member, MEASURE_THREADS))
            *key_map_at(&threads, *member) = 1;
    uint64_t workers = 0;
    int64_t sum = 0;
    BUFFER_EACH (struct graph_root, root, &graph->roots) {
        object_number thread =
            root->frame ? BUFFER_ITEMS(&graph->threads, struct graph_thread)[root->thread - 1].object : 0;
        int64_t limit = key_map_get(&threads, thread) && root->variable && strcmp(root->variable, "this") == 0
                            ? graph_get_integer(graph, root->object, JDK_THREAD_POOL_LIMIT)
                            : 0;
        if (limit <= 0 || limit > LARGEST_POOL)
            continue;
        *key_map_at(&threads, thread) = 0;
        workers++;
        sum += (*key_map_at(&pools, root->object))++ ? 0 : limit;
    }
    bool is_bounded = workers * 4 > retained->threads * 3 && pools.count <= MOST_POOLS;
    key_map_free(&threads);
    key_map_free(&pools);
    return is_bounded ? sum : 0;
}
