/* Weighs the ledger's sites, and looks in the heap for the owners of their blocks. */
#include "analysis/oom/native_findings.h"

#include "analysis/heap/jdk_fields.h"
#include "analysis/heap/machine_graph.h"
#include "analysis/oom/usage.h"
#include "base/printable.h"
#include "vm/gc/statistics.h"

#include <string.h>
#include <sys/param.h>

enum {
    LEAST_GROWTH_BYTES = 1 << 20,
    LEAST_DESCRIPTOR_GROWTH = 16,
    /* What is left to the collector matters at so many times the least growth. */
    PEAK_FACTOR_BYTES = 16,
    PEAK_FACTOR_DESCRIPTORS = 4,
    FEWEST_BLOCKS = 8,
    MOST_FINDINGS = 4,
};

#define NATIVE_WORD(name, word) word,
static const char *const kind_words[] = {NATIVE_KINDS(NATIVE_WORD)};
#undef NATIVE_WORD

static int64_t total_of(const struct native_ledger *ledger, enum native_kind kind)
{
    int64_t total = 0;
    BUFFER_EACH (struct native_site, site, &ledger->sites)
        total += site->kind == kind && !site->is_jdk_image ? site->amount : 0;
    return total;
}

static int64_t total_bytes(const struct native_ledger *ledger)
{
    int64_t total = 0;
    for (enum native_kind kind = 0; kind < NATIVE_DESCRIPTOR; kind++)
        total += total_of(ledger, kind);
    return total;
}

json_t *native_findings_totals(const struct evidence *evidence)
{
    const struct native_ledger *ledger = &evidence->seen->ledger;
    json_int_t stacks = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        stacks += thread->is_virtual ? 0 : (char *)thread->stack_limit - (char *)thread->stack_base;
    json_t *totals = json_object();
    for (enum native_kind kind = 0; kind < NATIVE_DESCRIPTOR; kind++) {
        char *key = names_format("%s_bytes", kind_words[kind]);
        json_object_set_new(totals, key, json_integer(total_of(ledger, kind)));
        free(key);
    }
    json_object_update_new(totals, json_pack("{sI sI sI}", "stack_bytes", stacks, "metaspace_bytes",
                                             (json_int_t)heap_statistics().metaspace.committed, "descriptors",
                                             (json_int_t)total_of(ledger, NATIVE_DESCRIPTOR)));
    json_object_set_new(totals, "native_calls", json_integer((json_int_t)ledger->native_calls));
    return totals;
}

/* The block that the object was made with, has the address of, or is the FileDescriptor of; or NULL. */
static const struct native_block *block_of(const struct heap_graph *graph, const struct native_ledger *ledger,
                                           const struct key_map *makers, object_number object, uint32_t site)
{
    const struct graph_class *class = graph_class_of(graph, object);
    if (class->element || graph_is_class(graph, object))
        return NULL;
    uint64_t address = key_map_get(makers, object_at(machine_graph_reference(graph, object))->number);
    if (address)
        return native_ledger_find(ledger, (int64_t)address);
    bool is_descriptor = native_ledger_site(ledger, site)->kind == NATIVE_DESCRIPTOR;
    for (const struct graph_field *field = class->fields; field < class->fields + class->field_count; field++) {
        bool may_name_it =
            is_descriptor ? field->type == 'I' && strcmp(field->name, JDK_DESCRIPTOR_NUMBER) == 0 : field->type == 'J';
        const struct native_block *block =
            may_name_it
                ? native_ledger_find(ledger,
                                     (int64_t)graph_read(graph, graph_data(graph, object) + field->offset, field->type))
                : NULL;
        if (block && block->site == site)
            return block;
    }
    return NULL;
}

/* A cleaner's action knows the block too, but does not keep it in use. */
static bool is_kept_by_cleaner(const struct ownership *ownership, object_number object)
{
    enum { LONGEST_CLIMB = 4 };
    for (int steps = 0; object && steps < LONGEST_CLIMB; steps++, object = spanning_parent(&ownership->tree, object))
        if (graph_class_of(ownership->graph, object)->strength >= STRENGTH_FINAL)
            return true;
    return false;
}

/* For each of the site's blocks, the live object with the best path. */
static void find_owners(struct buffer *owners, const struct evidence *evidence, uint32_t site)
{
    const struct ownership *ownership = evidence->ownership;
    const struct native_ledger *ledger = &evidence->seen->ledger;
    struct key_map makers = {0}, owned = {0};
    BUFFER_EACH (struct native_block, block, &ledger->blocks)
        if (block->amount && block->site == site && block->maker)
            *key_map_at(&makers, block->maker) = block->address;
    for (uint32_t i = 0; i < ownership->tree.count; i++) {
        object_number object = ownership->tree.order[i];
        const struct native_block *block = block_of(ownership->graph, ledger, &makers, object, site);
        if (block && !is_kept_by_cleaner(ownership, object) && !(*key_map_at(&owned, block->address))++)
            BUFFER_PUSH(owners, object_number, object);
    }
    key_map_free(&makers);
    key_map_free(&owned);
}

/* The innermost holding that has most of the owners, and is not itself one of as many; or 0. */
static uint32_t find_holding(const struct ownership *ownership, const struct buffer *owners, object_number *example)
{
    const struct holding *holdings = BUFFER_ITEMS(&ownership->holdings, struct holding);
    size_t count = BUFFER_COUNT(owners, object_number);
    struct key_map votes = {0};
    uint32_t winner = 0;
    BUFFER_EACH (object_number, owner, owners) {
        uint32_t holding = ownership->holding_of[*owner];
        while (holdings[holding].outer && holdings[holding].tally.references * 4 > count)
            holding = holdings[holding].outer;
        if (++*key_map_at(&votes, holding) * 2 > count && !winner) {
            winner = holding;
            *example = *owner;
        }
    }
    key_map_free(&votes);
    return winner;
}

struct block_counts {
    uint64_t open, old, used_later;
};

static struct block_counts count_blocks(const struct native_ledger *ledger, uint32_t site)
{
    struct block_counts counts = {0};
    BUFFER_EACH (struct native_block, block, &ledger->blocks) {
        if (!block->amount || block->site != site)
            continue;
        counts.open++;
        counts.old += block->census + 2U < ledger->censuses;
        counts.used_later += block->census + 2U < ledger->censuses && block->is_used_later;
    }
    return counts;
}

/* Class.method, of the user's innermost frame if there is one. */
static json_t *name_method(const json_t *report)
{
    const char *frame = json_string_value(json_object_get(report, "own_frame")
                                              ?: json_array_get(json_object_get(report, "allocated_at"), 0))
                            ?: "?";
    return names_json("%.*s", (int)strcspn(frame, "("), frame);
}

/* If no holder keeps the blocks, the method that took them answers for them. */
static void find_holder(struct oom_finding *finding, const struct evidence *evidence, uint32_t site, uint64_t blocks)
{
    const struct ownership *ownership = evidence->ownership;
    LOCAL_BUFFER(owners);
    if (!native_ledger_site(&evidence->seen->ledger, site)->is_of_parts)
        find_owners(&owners, evidence, site);
    object_number example = 0;
    /* A zlib stream is several blocks. */
    bool are_kept = owners.length && BUFFER_COUNT(&owners, object_number) * FEWEST_BLOCKS >= blocks;
    uint32_t holding = are_kept ? find_holding(ownership, &owners, &example) : 0;
    if (!holding) {
        json_object_update_new(finding->report, json_pack("{so s[]}", "holder", name_method(finding->report), "path"));
        return;
    }
    uint32_t holder = BUFFER_ITEMS(&ownership->holdings, struct holding)[holding].holder;
    json_object_update_new(finding->report,
                           json_pack("{so so}", "holder",
                                     printable_json(holders_at(&evidence->history->holders, holder)->name), "path",
                                     names_path(ownership->graph, &ownership->tree, example, false)));
    finding->facts.is_left_to_collector = false;
    finding->facts.eviction_check = usage_find_eviction(evidence, example, &finding->specimens);
    if (finding->area == AREA_DESCRIPTORS)
        return;
    usage_take_specimens(&finding->specimens, ownership, &owners, 0);
    usage_find_reading(&finding->facts, evidence->seen, &finding->specimens);
}

static void describe(struct oom_finding *finding, const struct evidence *evidence, const struct native_site *site,
                     uint64_t blocks)
{
    bool has_bytes = site->kind != NATIVE_DESCRIPTOR;
    json_t *history = json_array();
    for (uint32_t census = 0; census < evidence->history->count; census++)
        json_array_append_new(history,
                              json_pack("{sI sI so*}", "tick", (json_int_t)evidence->history->ticks[census], "bytes",
                                        (json_int_t)(has_bytes ? site->amounts[census] : 0), "descriptors",
                                        has_bytes ? NULL : json_integer(site->amounts[census])));
    finding->report =
        json_pack("{ss sI sf sI s[] sI so sI}", "kind", kind_words[site->kind], "retained_bytes",
                  (json_int_t)(has_bytes ? site->amount : 0), "share", finding->facts.share, "objects",
                  (json_int_t)blocks, "classes", "growth_bytes", (json_int_t)(has_bytes ? finding->growth : 0),
                  "history", history, has_bytes ? "peak_bytes" : "peak_descriptors", (json_int_t)site->peak);
    if (!has_bytes)
        json_object_set_new(finding->report, "descriptors", json_integer(site->amount));
    finding->origin.allocated_at = site->stack;
    finding_describe_origin(finding, &evidence->seen->provenance.stacks);
}

/* Direct buffers have their own limit, which forces a collection, and their holders are found in the heap. */
static bool weigh(struct oom_finding *finding, const struct evidence *evidence, const struct native_site *site)
{
    const struct native_ledger *ledger = &evidence->seen->ledger;
    if (site->kind == NATIVE_DIRECT || site->is_of_class_loading || site->is_jdk_image)
        return false;
    bool has_bytes = site->kind != NATIVE_DESCRIPTOR;
    int64_t least = has_bytes ? LEAST_GROWTH_BYTES : LEAST_DESCRIPTOR_GROWTH;
    int64_t total = !has_bytes ? total_of(ledger, NATIVE_DESCRIPTOR)
                    : evidence->area == AREA_DIRECT && site->kind == NATIVE_UNSAFE
                        ? total_of(ledger, NATIVE_UNSAFE) + total_of(ledger, NATIVE_DIRECT)
                        : total_bytes(ledger);
    *finding = (struct oom_finding){
        .area = has_bytes ? AREA_NATIVE : AREA_DESCRIPTORS,
        .amount = site->peak,
        .growth = site->amount - site->amounts[evidence->history->middle],
        .facts = {.kind = has_bytes ? VERDICT_NATIVE_MEMORY : VERDICT_DESCRIPTOR_LEAK,
                  .share = (double)site->amount / MAX(total, 1),
                  .growth = growth_of(evidence->history, site->amounts, least, false),
                  .removal = site->closed    ? REMOVAL_SOME
                             : site->cleaned ? REMOVAL_UNKNOWN
                                             : REMOVAL_NONE,
                  .is_left_to_collector =
                      site->cleaned > site->closed / 4 &&
                      site->peak >= least * (has_bytes ? PEAK_FACTOR_BYTES : PEAK_FACTOR_DESCRIPTORS)}};
    bool has_run_out =
        evidence->area == AREA_DIRECT ? site->kind == NATIVE_UNSAFE : has_bytes && evidence->area == AREA_NATIVE;
    finding->explains_error = has_run_out && site->amount * 3 > total;
    return finding->facts.is_left_to_collector || finding->facts.growth >= GROWTH_BEGINNING || finding->explains_error;
}

static int largest_first(const void *a, const void *b)
{
    const struct native_site *first = *(const struct native_site *const *)a,
                             *second = *(const struct native_site *const *)b;
    return first->peak != second->peak ? LARGER_FIRST(first->peak, second->peak) : LARGER_FIRST(second, first);
}

void native_findings_add(struct buffer *findings, const struct evidence *evidence)
{
    const struct native_ledger *ledger = &evidence->seen->ledger;
    LOCAL_BUFFER(sites);
    BUFFER_EACH (const struct native_site, site, &ledger->sites)
        BUFFER_PUSH(&sites, const struct native_site *, site);
    BUFFER_SORT(&sites, const struct native_site *, largest_first);
    uint32_t added[2] = {0};
    BUFFER_EACH (const struct native_site *, each, &sites) {
        struct oom_finding finding;
        if (!weigh(&finding, evidence, *each))
            continue;
        uint32_t site = *each - native_ledger_site(ledger, 0);
        struct block_counts blocks = count_blocks(ledger, site);
        bool is_few = blocks.open < FEWEST_BLOCKS && !finding.facts.is_left_to_collector && !(*each)->is_of_parts;
        if ((is_few && !finding.explains_error) || added[finding.area == AREA_NATIVE]++ >= MOST_FINDINGS)
            continue;
        finding.facts.may_replace_earlier =
            evidence->seen->cut_tick && ledger->strangers[(*each)->kind] * 2 > blocks.open;
        describe(&finding, evidence, *each, blocks.open);
        if (finding.area == AREA_DESCRIPTORS && blocks.old >= FEWEST_BLOCKS) {
            finding.facts.probed_share = 1;
            finding.facts.read_share = (double)blocks.used_later / blocks.old;
            finding.facts.reading = blocks.used_later * 4 > blocks.old ? READING_SOME : READING_NONE;
        }
        find_holder(&finding, evidence, site, blocks.open);
        BUFFER_PUSH(findings, struct oom_finding, finding);
    }
}
