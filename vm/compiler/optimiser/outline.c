/* A search finds the instructions that start blocks, a second one orders the blocks, and each edge that then goes
 * backwards must close a natural loop. */
#include "vm/compiler/optimiser/outline.h"

#include "vm/compiler/profile.h"

#define MOST_ROUNDS 1000.0F

struct outliner {
    struct ir_graph *graph;
    struct method *method;
    const struct translation *translation;
    struct outline outline;
    uint32_t start, most;
    bool *is_reached;
    struct outline_block **work;
    uint32_t work_count;
};

typedef void (*successor_visitor)(struct outliner *outliner, struct outline_block *from, uint32_t to,
                                  float probability);

static uint32_t index_of(const struct outliner *outliner, uint32_t instruction)
{
    return (uint32_t)((const struct instruction *)wide_pointer(instruction) - outliner->translation->code);
}

static uint32_t next_of(const struct outliner *outliner, uint32_t index)
{
    return index + 1 + op_is(outliner->translation->sites[index].op, KIND_CALL);
}

static bool ends_block(const struct site *site)
{
    enum op op = site->op;
    return op == OP_unresolved || outline_is_interpreted(site) || op_has_target(op) || !op_falls_through(op);
}

static void visit_successors(struct outliner *outliner, struct outline_block *from, uint32_t index,
                             successor_visitor visit)
{
    const struct instruction *at = &outliner->translation->code[index];
    const struct site *site = &outliner->translation->sites[index];
    if (outline_is_interpreted(site))
        return;
    enum op op = site->op;
    float taken = op_is(op, KIND_BRANCH) ? profile_taken(outliner->method, at) : op_is(op, KIND_JUMP) ? 1 : 0;
    if (taken > 0)
        visit(outliner, from, index_of(outliner, (uint32_t)at->x), taken);
    if (!ends_block(site) || (op_is(op, KIND_BRANCH) && taken < 1))
        visit(outliner, from, next_of(outliner, index), 1 - taken);
    if (!op_is(op, KIND_SWITCH))
        return;
    const struct switch_table *table = wide_pointer((uint32_t)at->x);
    float *shares = IR_NEW(outliner->graph, float, table->count + 1);
    profile_share_cases(outliner->method, at, shares);
    for (uint32_t i = 0; i <= table->count; i++)
        if (shares[i] > 0)
            visit(outliner, from, index_of(outliner, table->cases[i].target), shares[i]);
}

static void start_block(struct outliner *outliner, struct outline_block *from, uint32_t index, float probability)
{
    (void)from;
    (void)probability;
    if (outliner->outline.starting_at[index])
        return;
    struct outline_block *block = IR_NEW(outliner->graph, struct outline_block, 1);
    block->first = block->last = index;
    block->is_outer_loop = index < outliner->start && outliner->translation->sites[index].starts_loop;
    outliner->outline.starting_at[index] = block;
    if (!block->is_outer_loop)
        outliner->work[outliner->work_count++] = block;
}

static void find_starts(struct outliner *outliner)
{
    start_block(outliner, NULL, outliner->start, 1);
    while (outliner->work_count && outliner->outline.size <= outliner->most)
        for (uint32_t index = outliner->work[--outliner->work_count]->first; !outliner->is_reached[index];) {
            const struct site *site = &outliner->translation->sites[index];
            outliner->is_reached[index] = true;
            outliner->outline.size++;
            outliner->outline.needs_interpreter |= outline_is_interpreted(site);
            uint32_t next = next_of(outliner, index);
            if (ends_block(site) || outliner->translation->sites[next].starts_loop)
                visit_successors(outliner, NULL, index, start_block);
            else
                index = next;
        }
}

static void add_edge(struct outliner *outliner, struct outline_block *from, uint32_t index, float probability)
{
    struct outline_block *to = outliner->outline.starting_at[index];
    struct outline_edge *edge = IR_NEW(outliner->graph, struct outline_edge, 1);
    *edge = (struct outline_edge){from, to, probability, from->out, to->in};
    from->out = to->in = edge;
}

static void connect(struct outliner *outliner, struct outline_block *block)
{
    if (block->is_outer_loop)
        return;
    while (!ends_block(&outliner->translation->sites[block->last]) &&
           !outliner->outline.starting_at[next_of(outliner, block->last)])
        block->last = next_of(outliner, block->last);
    visit_successors(outliner, block, block->last, add_edge);
}

/* The successor that lies furthest on is searched first, and so is listed last: that keeps a loop's blocks together. */
static struct outline_block *unvisited_successor(const struct outline_block *block)
{
    struct outline_block *found = NULL;
    for (const struct outline_edge *edge = block->out; edge; edge = edge->next_out)
        if (!edge->to->order && (!found || edge->to->first > found->first))
            found = edge->to;
    return found;
}

static void order_blocks(struct outliner *outliner)
{
    uint32_t order = UINT32_MAX;
    for (struct outline_block *next = outliner->outline.starting_at[outliner->start]; next || outliner->work_count;) {
        if (next) {
            next->order = 1;
            connect(outliner, next);
            outliner->work[outliner->work_count++] = next;
        }
        struct outline_block *block = outliner->work[outliner->work_count - 1];
        if ((next = unvisited_successor(block)))
            continue;
        block->order = order--;
        block->next = outliner->outline.first;
        outliner->outline.first = block;
        outliner->work_count--;
    }
}

static void note_writes(const struct outliner *outliner, const struct outline_block *block, bool *is_written)
{
    for (uint32_t index = block->first; index <= block->last; index = next_of(outliner, index)) {
        const struct instruction *at = &outliner->translation->code[index];
        enum op_kind kind = op_properties[outliner->translation->sites[index].op].kind;
        if (kind == KIND_CALL)
            is_written[((const struct call *)at)->result] = true;
        else if (kind <= KIND_COMPARISON || kind == KIND_READ || kind == KIND_FIXED_READ || kind == KIND_ALLOCATION ||
                 kind == KIND_TYPE_TEST)
            is_written[at->a] = true;
    }
}

/* Marks the blocks from which a backward edge to the header can be reached without passing it. */
static void mark_loop(struct outliner *outliner, struct outline_block *header)
{
    header->seen_for = header;
    outliner->work[outliner->work_count++] = header;
    while (outliner->work_count) {
        struct outline_block *block = outliner->work[--outliner->work_count];
        note_writes(outliner, block, header->is_written);
        for (struct outline_edge *edge = block->in; edge; edge = edge->next_in) {
            if (edge->from->order < header->order) {
                outliner->outline.is_irreducible |= block != header;
            } else if (edge->from->seen_for != header) {
                edge->from->seen_for = header;
                outliner->work[outliner->work_count++] = edge->from;
            }
        }
    }
}

/* Inner loops have theirs already. */
static float estimate_rounds(struct outline_block *header)
{
    float back = 0;
    header->frequency = 1;
    for (struct outline_block *block = header->next; block; block = block->next) {
        if (block->seen_for != header)
            continue;
        block->frequency = 0;
        for (const struct outline_edge *edge = block->in; edge; edge = edge->next_in)
            block->frequency += edge->from->order < block->order ? edge->from->frequency * edge->probability : 0;
        block->frequency *= block->is_written ? block->rounds : 1;
    }
    for (const struct outline_edge *edge = header->in; edge; edge = edge->next_in)
        back += edge->from->order >= header->order ? edge->from->frequency * edge->probability : 0;
    return back < 1 - 1 / MOST_ROUNDS ? 1 / (1 - back) : MOST_ROUNDS;
}

static void find_loops(struct outliner *outliner)
{
    struct outline_block **headers = IR_NEW(outliner->graph, struct outline_block *, outliner->outline.size + 1);
    uint32_t count = 0;
    for (struct outline_block *block = outliner->outline.first; block; block = block->next) {
        const struct outline_edge *edge = block->in;
        while (edge && edge->from->order < block->order)
            edge = edge->next_in;
        if (edge)
            headers[count++] = block;
    }
    while (count-- > 0) {
        headers[count]->is_written = IR_NEW(outliner->graph, bool, outliner->translation->registers);
        mark_loop(outliner, headers[count]);
        headers[count]->rounds = estimate_rounds(headers[count]);
    }
}

struct outline outline_make(struct ir_graph *graph, struct method *method, uint32_t start, uint32_t most)
{
    uint32_t count = method->translation->count;
    struct outliner outliner = {.graph = graph,
                                .method = method,
                                .translation = method->translation,
                                .outline.starting_at = IR_NEW(graph, struct outline_block *, count),
                                .start = start,
                                .most = most,
                                .is_reached = IR_NEW(graph, bool, count),
                                .work = IR_NEW(graph, struct outline_block *, count)};
    find_starts(&outliner);
    if (outliner.outline.size <= most) {
        order_blocks(&outliner);
        find_loops(&outliner);
    }
    return outliner.outline;
}
