/* Makes nodes, and answers questions about them. */
#include "vm/compiler/optimiser/graph.h"

#include "vm/gc/barriers.h"

#include <string.h>

#ifdef UNDER_ASAN
enum { CHUNK_BYTES = 1 }; /* so that each allocation has bounds of its own */
#else
enum { CHUNK_BYTES = 60 << 10 };
#endif

struct ir_chunk {
    struct ir_chunk *next;
    char bytes[];
};

void *ir_allocate(struct ir_graph *graph, size_t bytes)
{
    bytes = align_up(bytes, sizeof(void *));
    if (bytes >= (size_t)(graph->memory.end - graph->memory.top)) {
        size_t size = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        struct ir_chunk *chunk = meta_allocate(sizeof *chunk + size);
        chunk->next = graph->memory.chunks;
        graph->memory.chunks = chunk;
        graph->memory.top = chunk->bytes;
        graph->memory.end = chunk->bytes + size;
    }
    graph->memory.top += bytes;
    return graph->memory.top - bytes;
}

void ir_free(struct ir_graph *graph)
{
    while (graph->memory.chunks) {
        struct ir_chunk *chunk = graph->memory.chunks;
        graph->memory.chunks = chunk->next;
        meta_free(chunk);
    }
}

struct ir_node *ir_make(struct ir_graph *graph, const struct ir_node *model, struct ir_node *const *inputs)
{
    struct ir_node *node = IR_NEW(graph, struct ir_node, 1);
    *node = *model;
    node->id = graph->node_count++;
    node->home = node->result = NOWHERE;
    while (inputs && inputs[node->input_count])
        node->input_count++;
    node->inputs = IR_NEW(graph, struct ir_node *, node->input_count);
    for (uint32_t i = 0; i < node->input_count; i++)
        node->inputs[i] = inputs[i];
    return node;
}

static struct ir_node *find_floating(struct ir_graph *graph, enum ir_kind kind, uint64_t bits)
{
    struct ir_node **place = &graph->floating[(bits * 0x9e3779b97f4a7c15U >> 32) % COUNT_OF(graph->floating)];
    while (*place && ((*place)->kind != kind || (*place)->number != (int64_t)bits))
        place = &(*place)->next;
    if (!*place)
        *place = ir_make(
            graph,
            &(struct ir_node){.kind = kind, .value = kind == IR_cell ? REFERENCE : PRIMITIVE, .number = (int64_t)bits},
            NULL);
    return *place;
}

struct ir_node *ir_constant(struct ir_graph *graph, uint64_t bits)
{
    return find_floating(graph, IR_constant, bits);
}

struct ir_node *ir_cell(struct ir_graph *graph, const jref *cell)
{
    struct ir_node *node = find_floating(graph, IR_cell, (uintptr_t)cell);
    if (*cell && !node->sample) {
        node->sample = *cell;
        ir_learn(graph, node, (struct ir_fact){.class = class_of(*cell), .is_exact = true});
    }
    return node;
}

void ir_append(struct ir_block *block, struct ir_node *node)
{
    node->block = block;
    node->previous = block->last;
    node->next = NULL;
    *(block->last ? &block->last->next : &block->first) = node;
    block->last = node;
}

void ir_insert_before(struct ir_node *next, struct ir_node *node)
{
    node->block = next->block;
    node->previous = next->previous;
    node->next = next;
    *(next->previous ? &next->previous->next : &next->block->first) = node;
    next->previous = node;
}

void ir_remove(struct ir_node *node)
{
    *(node->previous ? &node->previous->next : &node->block->first) = node->next;
    *(node->next ? &node->next->previous : &node->block->last) = node->previous;
}

static bool has_slow_barrier(const struct ir_node *node)
{
    bool loads = node->kind != IR_store && node->kind != IR_unsafe_store;
    bool stores = node->kind != IR_load && node->kind != IR_unsafe_load;
    return node->type == 'L' && ((loads && barriers.resolve) || (stores && barriers.before_store));
}

unsigned ir_traits(const struct ir_node *node)
{
#define TRAITS(name, traits) traits,
    static const uint8_t of_kind[] = {IR_KINDS(TRAITS)};
    unsigned traits = of_kind[node->kind];
    switch (node->kind) {
    case IR_integer: {
        bool divides = node->operation == ARITHMETIC_div || node->operation == ARITHMETIC_rem;
        bool shifts = node->operation >= ARITHMETIC_shl && node->operation <= ARITHMETIC_ushr;
        return traits | (divides || (shifts && node->inputs[1]->kind != IR_constant) ? IR_SCRATCH : 0);
    }
    case IR_is_instance:
    case IR_check_cast:
        return traits | (((const struct class *)node->pointer)->depth < CLASS_DISPLAY_SIZE ? 0 : IR_SCRATCH);
    case IR_load:
    case IR_store:
    case IR_unsafe_load:
    case IR_unsafe_store:
    case IR_unsafe_swap:
        return traits | (has_slow_barrier(node) ? IR_SCRATCH | IR_HELPED : 0);
    default:
        return traits;
    }
}

uint64_t ir_written(const struct ir_node *node)
{
    switch (node->kind) {
    case IR_store:
        return 1UL << node->alias;
    case IR_leaf:
        return (uint64_t)node->number;
    case IR_unsafe_store:
    case IR_unsafe_swap:
    case IR_vector_loop:
    case IR_call:
        return ~(1UL << ALIAS_FIXED);
    default:
        return 0;
    }
}

bool ir_loop_has(const struct ir_loop *loop, const struct ir_block *block)
{
    const struct ir_loop *around = block ? block->loop : NULL;
    while (around && around != loop)
        around = around->outer;
    return around;
}

static bool holds_in(const struct ir_fact *fact, const struct ir_block *block)
{
    while (fact->block && block && block->depth > fact->block->depth)
        block = block->dominator;
    return !fact->block || block == fact->block;
}

struct ir_fact ir_known(const struct ir_node *object, const struct ir_block *block)
{
    struct ir_fact known = {.may_be_null = true};
    for (const struct ir_fact *fact = object->facts; fact; fact = fact->next) {
        if (!holds_in(fact, block))
            continue;
        known.may_be_null &= fact->may_be_null;
        if (fact->class && !known.is_exact &&
            (fact->is_exact || !known.class || class_is_subtype(fact->class, known.class))) {
            known.class = fact->class;
            known.is_exact = fact->is_exact;
        }
    }
    return known;
}

void ir_learn(struct ir_graph *graph, struct ir_node *object, struct ir_fact fact)
{
    if (object->kind == IR_constant)
        return;
    const struct class *element = fact.class ? class_element(fact.class) : NULL;
    fact.is_exact |= element && (element->primitive || element->access & ACC_FINAL);
    fact.next = object->facts;
    object->facts = memcpy(IR_NEW(graph, struct ir_fact, 1), &fact, sizeof fact);
}
