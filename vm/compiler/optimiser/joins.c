/* Chooses the placement where ways meet. After a branch it is that of the commonest way, and the others conform. At a
 * loop's header the registers go to what the loop uses most. */
#include "vm/compiler/optimiser/placement.h"

enum { SMALL_LOOP_NODES = 30, PLAIN_FOR_SMALL_LOOP = 9, PLAIN_FOR_LARGE_LOOP = 7, VECTORS_FOR_LOOP = 11 };

#define MINOR_WAY 0.2F /* of the commonest's frequency */

static struct ir_node *value_on_way(const struct ir_block *block, struct ir_node *value, uint32_t way)
{
    return value && value->kind == IR_phi && value->block == block ? value->inputs[way] : value;
}

static void conform_way(struct allocator *allocator, const struct ir_block *block, uint32_t way,
                        struct ir_node *const *placement)
{
    struct ir_node **wanted = allocator->wanted;
    for (uint32_t location = 0; location < FIRST_SLOT + allocator->graph->extent; location++)
        wanted[location] = value_on_way(block, placement[location], way);
    allocator->node = block->predecessors[way]->last;
    allocator->held = block->predecessors[way]->exit_facts;
    placement_conform(allocator, wanted);
}

/* In the slot where it is, else at home, else in a slot for spilling. */
static void give_slot(struct allocator *allocator, struct ir_node **placement, struct ir_node *value, uint32_t present)
{
    uint32_t location = present;
    if (location == NOWHERE || placement[location])
        location = value->home == NOWHERE ? NOWHERE : FIRST_SLOT + value->home;
    if (location == NOWHERE || placement[location])
        for (location = allocator->first_spill; location < allocator->location_count && placement[location];)
            location++;
    placement[placement_claim(allocator, location)] = value;
}

static bool give_register(struct ir_node **placement, struct ir_node *value, uint32_t preferred, uint32_t allowed)
{
    allowed &= registers_of_kind(value->is_vector);
    for (uint32_t rest = allowed; rest; rest &= rest - 1)
        allowed &= placement[__builtin_ctz(rest)] ? ~(rest & -rest) : ~0U;
    if (!allowed)
        return false;
    allowed = preferred < FIRST_SLOT && allowed >> preferred & 1 ? 1U << preferred
              : allowed & ~SCRATCH_REGISTERS                     ? allowed & ~SCRATCH_REGISTERS
                                                                 : allowed;
    placement[__builtin_ctz(allowed)] = value;
    if (value->kind == IR_phi)
        value->result = (uint16_t)__builtin_ctz(allowed);
    return true;
}

/* Whether each way that counts has the value there already. */
static bool is_agreed(const struct ir_block *block, const struct ir_block *commonest, uint32_t location,
                      struct ir_node *value)
{
    for (uint32_t way = 0; way < block->predecessor_count; way++) {
        const struct ir_block *before = block->predecessors[way];
        if (((struct ir_node **)before->exit_facts)[location] != value_on_way(block, value, way) &&
            before->frequency >= commonest->frequency * MINOR_WAY)
            return false;
    }
    return true;
}

#define EACH_LIVE_IN(value, allocator, block)                                                                          \
    for (uint32_t value##_word = 0; value##_word < (allocator)->graph->live_words; value##_word++)                     \
        for (uint64_t value##_bits = (block)->live_in[value##_word]; value##_bits; value##_bits &= value##_bits - 1)   \
            for (struct ir_node *value = (allocator)->values[value##_word * 64 + __builtin_ctzl(value##_bits)]; value; \
                 value = NULL)

struct ir_node **joins_merge(struct allocator *allocator, const struct ir_block *block)
{
    uint32_t main_way = 0;
    for (uint32_t way = 1; way < block->predecessor_count; way++)
        main_way = block->predecessors[way]->frequency > block->predecessors[main_way]->frequency ? way : main_way;
    const struct ir_block *commonest = block->predecessors[main_way];
    struct ir_node **held = commonest->exit_facts, **placement = placement_new(allocator);
    for (uint32_t location = 0; location < FIRST_SLOT + allocator->graph->extent; location++) {
        struct ir_node *value = held[location];
        bool is_live = value && lifetimes_has(block->live_in, value);
        if ((is_live && location < FIRST_SLOT) ||
            (value && (is_live || !value->block) && is_agreed(block, commonest, location, value)))
            placement[location] = value;
    }
    for (struct ir_node *phi = block->first; phi->kind == IR_phi; phi = phi->next) {
        uint32_t home = FIRST_SLOT + phi->home, present = placement_find(allocator, held, phi->inputs[main_way], 0);
        bool is_at_home = !placement[home] && is_agreed(block, commonest, home, phi);
        if (is_at_home)
            placement[home] = phi;
        bool wants_register = present < FIRST_SLOT || (phi->uses && !is_at_home);
        if (!(wants_register && give_register(placement, phi, present, UINT32_MAX)) && !is_at_home)
            give_slot(allocator, placement, phi, NOWHERE);
    }
    EACH_LIVE_IN (value, allocator, block)
        if (placement_find(allocator, placement, value, 0) == NOWHERE)
            give_slot(allocator, placement, value, placement_find(allocator, held, value, FIRST_SLOT));
    for (uint32_t way = 0; way < block->predecessor_count; way++)
        conform_way(allocator, block, way, placement);
    return placement;
}

struct weighed_values {
    struct ir_node **items;
    uint32_t count;
};

static void add_weight(struct weighed_values *candidates, struct ir_node *value, float weight)
{
    if (value->weight == 0)
        candidates->items[candidates->count++] = value;
    value->weight += weight + 1e-6F;
}

/* The heaviest first. Where calls are common, nothing but a phi would stay in a register for a round. */
static struct weighed_values weigh_uses(const struct allocator *allocator, const struct ir_loop *loop)
{
    const struct ir_block *header = loop->header;
    struct weighed_values candidates = {
        IR_NEW(allocator->graph, struct ir_node *, (size_t)(loop->node_count + 16) * IR_MOST_OPERANDS), 0};
    bool calls_often = loop->call_frequency > header->frequency / 2;
    for (struct ir_node *phi = header->first; phi->kind == IR_phi; phi = phi->next)
        add_weight(&candidates, phi, header->frequency);
    for (const struct ir_block *block = header; block != loop->last->next && !calls_often; block = block->next)
        for (const struct ir_node *node = block->first; node && ir_loop_has(loop, block); node = node->next)
            for (uint32_t i = 0; node->kind != IR_phi && i < node->input_count; i++) {
                struct ir_node *input = node->inputs[i];
                bool comes_in = !ir_loop_has(loop, input->block) || (input->kind == IR_phi && input->block == header);
                if (!comes_in || operand_is_immediate(node, i) || block->frequency < header->frequency / 10)
                    continue;
                if (!input->block)
                    input->is_vector = operand_is_vector(node, i);
                add_weight(&candidates, input, input->block ? block->frequency : block->frequency / 2);
            }
    for (uint32_t i = 1; i < candidates.count; i++)
        for (uint32_t j = i; j > 0 && candidates.items[j]->weight > candidates.items[j - 1]->weight; j--) {
            struct ir_node *lighter = candidates.items[j - 1];
            candidates.items[j - 1] = candidates.items[j];
            candidates.items[j] = lighter;
        }
    for (uint32_t i = 0; i < candidates.count; i++)
        candidates.items[i]->weight = 0;
    return candidates;
}

static void give_loop_registers(struct allocator *allocator, const struct ir_loop *loop, struct ir_node **placement)
{
    struct weighed_values candidates = weigh_uses(allocator, loop);
    struct ir_node **held = loop->header->predecessors[0]->exit_facts;
    uint32_t left[] = {loop->node_count < SMALL_LOOP_NODES ? PLAIN_FOR_SMALL_LOOP : PLAIN_FOR_LARGE_LOOP,
                       VECTORS_FOR_LOOP};
    uint32_t moved = 0;
    for (uint32_t i = 0; i < candidates.count; i++) {
        struct ir_node *value = candidates.items[i];
        if (!left[value->is_vector])
            continue;
        left[value->is_vector]--;
        uint32_t present = placement_find(allocator, held, value_on_way(loop->header, value, 0), 0);
        if (present >= FIRST_SLOT || !give_register(placement, value, present, 1U << present & ~SCRATCH_REGISTERS))
            candidates.items[moved++] = value;
    }
    for (uint32_t i = 0; i < moved; i++)
        give_register(placement, candidates.items[i], NOWHERE, ~SCRATCH_REGISTERS);
}

/* What does not change is stored before a large loop, so that its register can be given up for nothing; and before one
 * that calls, wherever the calls want it. */
struct ir_node **joins_begin_loop(struct allocator *allocator, struct ir_loop *loop)
{
    const struct ir_block *header = loop->header;
    struct ir_node **held = header->predecessors[0]->exit_facts, **placement = placement_new(allocator);
    struct ir_node *check = header->first;
    while (check->kind == IR_phi)
        check = check->next;
    if (loop->call_frequency > header->frequency / 10)
        placement_add_frames(allocator, placement, check->state);
    for (uint32_t location = FIRST_SLOT; location < FIRST_SLOT + allocator->graph->extent; location++)
        if (placement[location] && placement[location]->block == header)
            placement[location] = NULL;
    give_loop_registers(allocator, loop, placement);
    for (struct ir_node *phi = header->first; phi->kind == IR_phi; phi = phi->next)
        if (placement_find(allocator, placement, phi, 0) == NOWHERE)
            give_slot(allocator, placement, phi, NOWHERE);
    EACH_LIVE_IN (value, allocator, header) {
        uint32_t present = placement_find(allocator, held, value, FIRST_SLOT);
        bool wants_slot = loop->node_count >= SMALL_LOOP_NODES || (present != NOWHERE && !placement[present]);
        if (placement_find(allocator, placement, value, wants_slot ? FIRST_SLOT : 0) == NOWHERE)
            give_slot(allocator, placement, value, present);
    }
    conform_way(allocator, header, 0, placement);
    return loop->placement = placement;
}

void joins_close_loop(struct allocator *allocator, const struct ir_block *latch)
{
    const struct ir_block *header = latch->successors[0];
    for (uint32_t way = 1; way < header->predecessor_count; way++)
        if (header->predecessors[way] == latch)
            conform_way(allocator, header, way, header->loop->placement);
}
