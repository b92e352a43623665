/* Global value numbering, in one walk through the blocks.
 *
 * An earlier node stands for a later one if it dominates it and, unless it is a check, no call can come between: each
 * stretch between calls has its own *epoch*. Memory has a *version* for each alias class, which is the last node that
 * may have changed it. A load looks back past the stores that cannot be to its place, and takes the value of one that
 * is. That is also all that there is to escape analysis: a new object must be made, since the heap counts it, but its
 * fields need not be read. */
#include "vm/compiler/optimiser/passes.h"

#include <string.h>

enum { STORES_TO_LOOK_PAST = 16 };

struct numbering {
    struct ir_graph *graph;
    struct ir_node **table;
    uint32_t mask, epochs;
    struct ir_block *block;
    const struct ir_node **memory; /* the versions */
    bool owns_memory;
};

static struct ir_node **bucket_of(const struct numbering *numbering, const struct ir_node *node)
{
    uint64_t hash = node->kind + (uint64_t)node->number * 31 + (uintptr_t)node->pointer;
    for (uint32_t i = 0; i < node->input_count; i++)
        hash = (hash + node->inputs[i]->id) * 0x9e3779b97f4a7c15U;
    return &numbering->table[(hash >> 32) & numbering->mask];
}

/* A type test's `operation` says only whether it must look for null. */
static bool is_alike(const struct ir_node *left, const struct ir_node *right)
{
    bool is_type_test = left->kind == IR_check_cast || left->kind == IR_is_instance;
    return left->kind == right->kind && left->type == right->type && left->number == right->number &&
           (is_type_test || left->operation == right->operation) && left->pointer == right->pointer &&
           left->version == right->version && left->alias == right->alias && left->input_count == right->input_count &&
           memcmp(left->inputs, right->inputs, left->input_count * sizeof *left->inputs) == 0;
}

static struct ir_node *find(const struct numbering *numbering, const struct ir_node *node)
{
    for (struct ir_node *other = *bucket_of(numbering, node); other; other = other->link)
        if (is_alike(other, node) && ir_dominates(other->block, numbering->block) &&
            (other->value == NO_RESULT || other->stamp == numbering->block->epoch))
            return other;
    return NULL;
}

static void remember(struct numbering *numbering, struct ir_node *node)
{
    struct ir_node **bucket = bucket_of(numbering, node);
    node->stamp = numbering->block->epoch;
    node->link = *bucket;
    *bucket = node;
}

static void set_versions(struct numbering *numbering, uint64_t classes, const struct ir_node *version)
{
    if (classes && !numbering->owns_memory) {
        numbering->memory = memcpy(IR_NEW(numbering->graph, const struct ir_node *, ALIAS_COUNT), numbering->memory,
                                   ALIAS_COUNT * sizeof *numbering->memory);
        numbering->owns_memory = true;
    }
    for (; classes; classes &= classes - 1)
        numbering->memory[__builtin_ctzl(classes)] = version;
}

/* Nodes are numbered in the order in which they were parsed. */
static bool is_newer_object(const struct ir_node *object, const struct ir_node *other)
{
    return object->kind == IR_allocate && (other->id < object->id || (other->kind == IR_allocate && other != object));
}

static bool are_apart(const struct ir_node *load, const struct ir_node *store)
{
    bool has_fixed_offsets = load->input_count == 1 && store->input_count == 2;
    return (has_fixed_offsets && load->number != store->number) || is_newer_object(load->inputs[0], store->inputs[0]) ||
           is_newer_object(store->inputs[0], load->inputs[0]);
}

/* Returns what a store has left in the place, or sets the load's version and returns the load. */
static struct ir_node *look_back(const struct numbering *numbering, struct ir_node *load)
{
    const struct ir_node *version = numbering->memory[load->alias];
    for (uint32_t i = 0; i < STORES_TO_LOOK_PAST && version && version->kind == IR_store && are_apart(load, version);
         i++)
        version = version->version;
    load->version = version;
    bool is_whole = load->type == 'I' || load->type == 'J' || load->type == 'L';
    bool is_there = version && version->kind == IR_store && version->type == load->type &&
                    version->number == load->number && version->input_count == load->input_count + 1 &&
                    memcmp(version->inputs, load->inputs, load->input_count * sizeof *load->inputs) == 0;
    return is_whole && is_there ? version->inputs[load->input_count] : load;
}

static struct ir_node *sole_input(const struct ir_node *phi)
{
    struct ir_node *found = NULL;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        struct ir_node *input = ir_resolve(phi->inputs[i]);
        if (input != phi && found && input != found)
            return NULL;
        found = input == phi ? found : input;
    }
    return found;
}

/* The check that passes just when the branch goes this way. */
static struct ir_node *check_for_way(const struct numbering *numbering, const struct ir_node *branch, bool is_second)
{
    struct ir_node *check =
        ir_make(numbering->graph,
                &(struct ir_node){.kind = IR_check, .type = branch->type, .operation = branch->operation ^ is_second},
                IR_INPUTS(branch->inputs[0], branch->inputs[1]));
    check->block = numbering->block;
    return check;
}

static void decide_branch(const struct numbering *numbering, struct ir_node *branch)
{
    int outcome = folding_decide(branch, numbering->block);
    for (int way = 0; way < 2 && outcome < 0; way++) {
        struct ir_node check = {.kind = IR_check,
                                .type = branch->type,
                                .operation = branch->operation ^ way,
                                .input_count = 2,
                                .inputs = branch->inputs};
        outcome = find(numbering, &check) ? !way : -1;
    }
    if (outcome < 0)
        return;
    branch->inputs[0] = branch->inputs[1] = ir_constant(numbering->graph, 0);
    branch->type = 'I';
    branch->operation = outcome ? IF_EQUAL : IF_NOT_EQUAL;
}

/* Returns what stands for the node: itself, another, or nothing. Only what is true of a value everywhere is used, since
 * a fact about a block may come from a check that is further on in it. */
static struct ir_node *number(struct numbering *numbering, struct ir_node *node)
{
    if (node->kind == IR_phi)
        return sole_input(node) ? sole_input(node) : node;
    for (uint32_t i = 0; i < node->input_count; i++)
        node->inputs[i] = ir_resolve(node->inputs[i]);
    struct ir_node *folded =
        node->kind == IR_load ? look_back(numbering, node) : folding_apply(numbering->graph, node, NULL);
    if (folded != node)
        return folded;
    numbering->block->is_ruled_out |= node->kind == IR_check && folding_decide(node, NULL) == 0;
    if (node->kind == IR_load || ir_traits(node) & (IR_PURE | IR_CHECK)) {
        struct ir_node *earlier = find(numbering, node);
        if (!earlier)
            remember(numbering, node);
        return earlier ? earlier : node;
    }
    if (node->kind == IR_branch)
        decide_branch(numbering, node);
    else if (node->kind == IR_store)
        node->version = numbering->memory[node->alias];
    else if (node->kind == IR_call)
        numbering->block->epoch = ++numbering->epochs;
    set_versions(numbering, ir_written(node), node);
    return node;
}

static bool is_ruled_out(const struct ir_block *block)
{
    for (uint32_t i = 0; i < (ir_is_header(block) ? 1 : block->predecessor_count); i++) {
        const struct ir_block *before = block->predecessors[i];
        bool turns_away =
            before->last->kind == IR_branch && folding_decide(before->last, NULL) == (before->successors[1] == block);
        if (!before->is_ruled_out && !turns_away)
            return false;
    }
    return true;
}

/* Where versions meet, the block's last node stands for the new one. */
static void enter_block(struct numbering *numbering, struct ir_block *block)
{
    const struct ir_block *first = block->predecessors[0];
    numbering->memory = first->exit_facts;
    numbering->owns_memory = false;
    block->epoch = first->epoch;
    block->is_ruled_out = is_ruled_out(block);
    uint64_t differing = ir_is_header(block) ? block->loop->written : 0;
    bool may_follow_call = ir_is_header(block) && block->loop->has_calls;
    for (uint32_t i = 1; i < block->predecessor_count && !ir_is_header(block); i++) {
        const struct ir_node **other = block->predecessors[i]->exit_facts;
        may_follow_call |= block->predecessors[i]->epoch != first->epoch;
        for (uint32_t alias = 0; other != numbering->memory && alias < ALIAS_COUNT; alias++)
            differing |= (uint64_t)(other[alias] != numbering->memory[alias]) << alias;
    }
    if (may_follow_call)
        block->epoch = ++numbering->epochs;
    set_versions(numbering, differing, block->last);
    if (first->last->kind == IR_branch)
        remember(numbering, check_for_way(numbering, first->last, first->successors[1] == block));
}

static void resolve_slots(struct ir_state *state)
{
    EACH_SLOT (slot, state)
        *slot = ir_resolve(*slot);
}

static void resolve_everywhere(struct ir_graph *graph)
{
    EACH_BLOCK (block, graph) {
        if (ir_is_header(block))
            resolve_slots(block->loop->entry_state);
        const struct ir_state *last = NULL;
        EACH_NODE (node, block) {
            for (uint32_t i = 0; i < node->input_count; i++)
                node->inputs[i] = ir_resolve(node->inputs[i]);
            resolve_slots(node->arguments);
            if (node->state && node->state != last)
                resolve_slots(node->state);
            last = node->state ? node->state : last;
        }
    }
}

void numbering_run(struct ir_graph *graph)
{
    struct numbering numbering = {.graph = graph, .mask = UINT32_MAX >> __builtin_clz(graph->node_count)};
    numbering.table = IR_NEW(graph, struct ir_node *, numbering.mask + 1);
    numbering.memory = IR_NEW(graph, const struct ir_node *, ALIAS_COUNT);
    graph->first->epoch = 0;
    EACH_BLOCK (block, graph) {
        numbering.block = block;
        if (block->predecessor_count)
            enter_block(&numbering, block);
        EACH_NODE (node, block) {
            struct ir_node *standing = number(&numbering, node);
            if (standing == node)
                continue;
            node->replacement = standing;
            ir_remove(node);
        }
        block->exit_facts = numbering.memory;
    }
    resolve_everywhere(graph);
}
