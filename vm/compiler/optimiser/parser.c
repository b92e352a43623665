/* Turns control flow into blocks and phis.
 *
 * Blocks are parsed in the outline's order, so all forward ways into one are known when it is reached. A loop's header
 * gets a phi for each register that the loop writes. A way that has never been taken becomes a check. */
#include "vm/compiler/optimiser/parser.h"

#include "vm/classes/loader.h"
#include "vm/classfile/descriptor.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/profile.h"
#include "vm/compiler/space.h"
#include "vm/interp/frame_shape.h"

#include <string.h>

enum { MOST_INSTRUCTIONS = 6000, MOST_NODES = 30000, MOST_COPIES = 2 };

static const struct translation *translation_of(const struct parser *parser)
{
    return parser->scope->method->translation;
}

void parser_go_to(struct parser *parser, struct instruction *at)
{
    parser->at = at;
    parser->site = translation_site(translation_of(parser), at);
    parser->state = NULL;
}

static void forget_from(struct parser *parser, uint32_t first)
{
    for (uint32_t i = first; i < translation_of(parser)->registers; i++)
        parser->slots[i] = NULL;
}

struct ir_state *parser_state(struct parser *parser)
{
    if (parser->state)
        return parser->state;
    uint32_t count = parser->site->live;
    forget_from(parser, count);
    while (count && !parser->slots[count - 1])
        count--;
    struct ir_state *state = ir_allocate(parser->graph, sizeof *state + count * sizeof *state->slots);
    *state =
        (struct ir_state){.scope = parser->scope, .at = parser->at, .caller = parser->caller_state, .count = count};
    memcpy(state->slots, parser->slots, count * sizeof *state->slots);
    return parser->state = state;
}

static bool is_root(const struct parser *parser, uint32_t number)
{
    const uint32_t *words = translation_of(parser)->registers <= SITE_INLINE_ROOTS ? &parser->site->roots
                                                                                   : wide_pointer(parser->site->roots);
    return words[number / 32] >> number % 32 & 1;
}

void parser_keep_roots(struct parser *parser, uint32_t end)
{
    forget_from(parser, end);
    parser->state = NULL;
    for (uint32_t i = 0; i < end && i < translation_of(parser)->registers; i++) {
        struct ir_node *value = parser->slots[i];
        bool is_reference = value && value->value == REFERENCE;
        if (!is_root(parser, i))
            parser->slots[i] = is_reference ? NULL : value;
        else if (!is_reference && !(value && ir_is_constant(value, 0)))
            parser->graph->refusal = "a root holds no reference";
    }
}

struct ir_node *parser_use(struct parser *parser, uint32_t number)
{
    if (parser->slots[number])
        return parser->slots[number];
    parser->graph->refusal = "an operand has no value";
    return ir_constant(parser->graph, 0);
}

struct ir_node *parser_cell(struct parser *parser, const struct class *owner, const jref *cell)
{
    const struct class *outermost = parser->graph->version->method->holder;
    struct ir_node *node = ir_cell(parser->graph, cell);
    node->may_die |=
        owner != outermost &&
        (owner->is_hidden || (owner->loader->kind > LOADER_APPLICATION && owner->loader != outermost->loader));
    return node;
}

void parser_define(struct parser *parser, uint32_t number, struct ir_node *value)
{
    uint32_t slot = parser->scope->base + number;
    parser->slots[number] = value;
    if (value && slot < value->home && value->kind != IR_parameter && value->kind != IR_phi)
        value->home = (uint16_t)slot;
}

static uint8_t *marks_of(const struct parser *parser)
{
    return &profile_of(parser->scope->method)->marks[parser->at - translation_of(parser)->code];
}

bool parser_is_marked(const struct parser *parser, unsigned mark)
{
    return *marks_of(parser) & mark;
}

bool parser_may_not_trust_samples(const struct parser *parser)
{
    return profile_of(parser->graph->version->method)->has_misleading_samples;
}

static struct ir_node *append(struct parser *parser, struct ir_node *node)
{
    node->spent = parser->anchor - (int32_t)parser->site->rest;
    if (node->cause != EXIT_NEVER) {
        node->state = parser_state(parser);
        node->marks = marks_of(parser);
    }
    ir_append(parser->block, node);
    return node;
}

struct ir_node *parser_add(struct parser *parser, const struct ir_node *model, struct ir_node *const *inputs)
{
    struct ir_node *node = ir_make(parser->graph, model, inputs);
    struct ir_node *folded = folding_apply(parser->graph, node, parser->block);
    return folded == node ? append(parser, node) : folded;
}

void parser_check(struct parser *parser, struct ir_node *left, enum condition condition, struct ir_node *right,
                  enum exit_cause cause)
{
    ADD(parser, IR_INPUTS(left, right), .kind = IR_check, .type = 'I', .operation = condition, .cause = cause);
}

void parser_check_not_null(struct parser *parser, struct ir_node *object)
{
    if (!ir_known(object, parser->block).may_be_null)
        return;
    parser_check(parser, object, IF_NOT_EQUAL, ir_constant(parser->graph, 0), EXIT_PLAIN);
    ir_learn(parser->graph, object, (struct ir_fact){.block = parser->block});
}

static struct ir_block *new_block(struct ir_graph *graph, struct ir_block *dominator, uint32_t predecessors)
{
    struct ir_block *block = IR_NEW(graph, struct ir_block, 1);
    block->dominator = dominator;
    block->depth = dominator ? dominator->depth + 1 : 0;
    block->predecessors = IR_NEW(graph, struct ir_block *, predecessors);
    return block;
}

static void finish(struct ir_graph *graph, struct ir_block *block, int32_t ticks, uint32_t successors)
{
    block->ticks = block->last->spent = ticks;
    block->successor_count = successors;
    block->successors = IR_NEW(graph, struct ir_block *, successors);
    block->id = graph->block_count++;
    block->previous = graph->last;
    *(graph->last ? &graph->last->next : &graph->first) = block;
    graph->last = block;
}

static void jump(struct ir_graph *graph, struct ir_block *from, int32_t ticks, struct ir_block *to)
{
    ir_append(from, ir_make(graph, &(struct ir_node){.kind = IR_jump}, NULL));
    finish(graph, from, ticks, 1);
    from->successors[0] = to;
    to->predecessors[to->predecessor_count++] = from;
}

/* Ends the block with a node that has a new block for each successor. Those count from the present instruction. */
static struct ir_block **fork_block(struct parser *parser, struct ir_node *last, uint32_t count, const float *shares)
{
    struct ir_block *block = parser->block;
    finish(parser->graph, block, append(parser, last)->spent, count);
    for (uint32_t i = 0; i < count; i++) {
        struct ir_block *successor = block->successors[i] = new_block(parser->graph, block, 1);
        successor->predecessors[successor->predecessor_count++] = block;
        successor->frequency = block->frequency * shares[i];
    }
    parser->block = NULL;
    parser->anchor = (int32_t)parser->site->rest;
    return block->successors;
}

void parser_end(struct parser *parser, const struct ir_node *model, struct ir_node *const *inputs)
{
    fork_block(parser, ir_make(parser->graph, model, inputs), 0, NULL);
}

static void parser_exit(struct parser *parser, enum exit_cause cause)
{
    parser_end(parser, &(struct ir_node){.kind = IR_exit, .cause = cause}, NULL);
}

struct ir_block **parser_branch(struct parser *parser, struct ir_node *branch, float probability)
{
    return fork_block(parser, branch, 2, (const float[]){probability, 1 - probability});
}

void parser_leave(struct parser *parser, struct way_in **list, struct ir_node *const *slots, uint32_t count)
{
    struct way_in *way = IR_NEW(parser->graph, struct way_in, 1);
    *way = (struct way_in){parser->block, parser->anchor, IR_NEW(parser->graph, struct ir_node *, count), *list};
    memcpy(way->slots, slots, count * sizeof *slots);
    *list = way;
    parser->block = NULL;
}

static struct ir_block *common_dominator(struct ir_block *left, struct ir_block *right)
{
    while (left != right)
        if (left->depth > right->depth)
            left = left->dominator;
        else
            right = right->dominator;
    return left;
}

static struct ir_node *new_phi(struct parser *parser, struct ir_block *block, uint32_t number, uint32_t capacity)
{
    struct ir_node *phi = ir_make(parser->graph, &(struct ir_node){.kind = IR_phi, .value = PRIMITIVE}, NULL);
    phi->inputs = IR_NEW(parser->graph, struct ir_node *, capacity);
    phi->home = (uint16_t)(parser->scope->base + number);
    ir_append(block, phi);
    return phi;
}

/* NULL if a way brings no value, or one brings a reference and another a number. */
static struct ir_node *merge_slot(struct parser *parser, const struct way_in *ways, uint32_t number)
{
    bool differs = false, has_reference = false, has_number = false;
    for (const struct way_in *way = ways; way; way = way->next) {
        const struct ir_node *value = way->slots[number];
        if (!value)
            return NULL;
        differs |= value != ways->slots[number];
        has_reference |= value->value == REFERENCE;
        has_number |= value->value == PRIMITIVE && !ir_is_constant(value, 0);
    }
    if (!differs || (has_reference && has_number))
        return differs ? NULL : ways->slots[number];
    struct ir_node *phi = new_phi(parser, parser->block, number, parser->block->predecessor_count);
    phi->value = has_reference ? REFERENCE : PRIMITIVE;
    struct ir_fact common = ir_known(ways->slots[number], ways->block);
    for (const struct way_in *way = ways; way; way = way->next) {
        struct ir_fact known = ir_known(way->slots[number], way->block);
        common.may_be_null |= known.may_be_null;
        common.class = known.class == common.class ? known.class : NULL;
        common.is_exact &= known.is_exact && common.class;
        phi->inputs[phi->input_count++] = way->slots[number];
    }
    if (common.class || !common.may_be_null)
        ir_learn(parser->graph, phi, common);
    return phi;
}

struct ir_node **parser_join(struct parser *parser, struct way_in *ways, uint32_t count, int32_t rest)
{
    parser->block = ways ? ways->block : NULL;
    if (!ways || !ways->next) {
        parser->anchor = ways ? ways->anchor : 0;
        return ways ? ways->slots : NULL;
    }
    uint32_t way_count = 0;
    struct ir_block *dominator = ways->block;
    for (const struct way_in *way = ways; way; way = way->next, way_count++)
        dominator = common_dominator(dominator, way->block);
    parser->block = new_block(parser->graph, dominator, way_count);
    parser->anchor = rest;
    for (const struct way_in *way = ways; way; way = way->next) {
        jump(parser->graph, way->block, way->anchor - rest, parser->block);
        parser->block->frequency += way->block->frequency;
    }
    for (uint32_t i = 0; i < count; i++)
        ways->slots[i] = merge_slot(parser, ways, i);
    return ways->slots;
}

static void begin_loop(struct parser *parser, struct outline_block *source)
{
    uint32_t capacity = 1;
    for (const struct outline_edge *edge = source->in; edge; edge = edge->next_in)
        capacity++;
    parser_keep_roots(parser, parser->site->live);
    struct ir_block *header = source->header = new_block(parser->graph, parser->block, capacity);
    header->frequency = parser->block->frequency * source->rounds;
    header->loop = IR_NEW(parser->graph, struct ir_loop, 1);
    *header->loop = (struct ir_loop){.header = header, .entry_state = parser_state(parser)};
    jump(parser->graph, parser->block, parser->anchor - (int32_t)parser->site->rest, header);
    for (uint32_t i = 0; i < parser->site->live; i++)
        if (parser->slots[i] && source->is_written[i]) {
            struct ir_node *phi = new_phi(parser, header, i, capacity);
            phi->value = is_root(parser, i) ? REFERENCE : PRIMITIVE;
            phi->inputs[phi->input_count++] = parser->slots[i];
            parser->slots[i] = phi;
        }
    parser->block = header;
    parser->anchor = (int32_t)parser->site->rest;
    parser->state = NULL;
    ADD(parser, NULL, .kind = IR_check_budget, .cause = EXIT_PLAIN);
}

/* A slot that comes back with nothing, or with a reference that is no root there, is never read. */
static void close_loop(struct parser *parser, const struct outline_block *source)
{
    for (struct ir_node *phi = source->header->first; phi->kind == IR_phi; phi = phi->next) {
        struct ir_node *value = parser->slots[phi->home - parser->scope->base];
        bool fits = value && (value->value == phi->value || ir_is_constant(value, 0));
        if (!fits && phi->value == REFERENCE)
            parser->graph->refusal = "a loop loses a reference";
        phi->inputs[phi->input_count++] = fits ? value : ir_constant(parser->graph, 0);
    }
    int32_t rest = (int32_t)translation_of(parser)->sites[source->first].rest;
    jump(parser->graph, parser->block, parser->anchor - rest, source->header);
    parser->block = NULL;
}

/* Goes to an instruction, with the interpreter's budget changed by `ticks`. Leaves the slots and the anchor alone. */
static void go_on_at(struct parser *parser, const struct instruction *target, int32_t ticks)
{
    struct outline_block *source = parser->outline.starting_at[target - translation_of(parser)->code];
    parser->anchor -= ticks;
    if (source->header)
        close_loop(parser, source);
    else
        parser_leave(parser, &source->ways_in, parser->slots, translation_of(parser)->registers);
    parser->anchor += ticks;
}

/* The processor takes an unordered pair for "below", so each test is put as "above" or as its negation. */
static void test_floats_directly(struct ir_node *branch, const struct ir_node *comparison)
{
    enum condition condition = comparison->operation ? x86_mirrored(branch->operation) : branch->operation;
    branch->type = comparison->type;
    branch->inputs[0] = comparison->inputs[comparison->operation];
    branch->inputs[1] = comparison->inputs[!comparison->operation];
    branch->operation = condition == IF_GREATER       ? IF_ABOVE
                        : condition == IF_NOT_GREATER ? IF_NOT_ABOVE
                        : condition == IF_LESS        ? IF_BELOW
                                                      : IF_NOT_BELOW;
}

static struct ir_node *make_branch(struct parser *parser)
{
    const struct op_properties *op = &op_properties[parser->site->op];
    int64_t constant = (int16_t)parser->at->b;
    struct ir_node *left = parser_use(parser, parser->at->a);
    struct ir_node *right = op->with_constant
                                ? ir_constant(parser->graph, op->type == 'J' ? (uint64_t)constant : (uint32_t)constant)
                                : parser_use(parser, parser->at->b);
    struct ir_node *branch = ir_make(
        parser->graph, &(struct ir_node){.kind = IR_branch, .type = op->type, .operation = x86_condition(op->test)},
        IR_INPUTS(left, right));
    if (left == parser->block->last && left->kind == IR_compare && ir_is_floating_type(left->type) &&
        ir_is_constant(right, 0) && op->test != TEST_eq && op->test != TEST_ne)
        test_floats_directly(branch, left);
    return folding_apply(parser->graph, branch, parser->block);
}

static void learn_from(struct parser *parser, const struct ir_node *branch, enum condition holding)
{
    struct ir_node *left = branch->inputs[0];
    if (holding != IF_NOT_EQUAL || !ir_is_constant(branch->inputs[1], 0))
        return;
    if (left->value == REFERENCE)
        ir_learn(parser->graph, left, (struct ir_fact){.block = parser->block});
    else if (left->kind == IR_is_instance)
        ir_learn(parser->graph, left->inputs[0],
                 (struct ir_fact){.block = parser->block, .class = (struct class *)left->pointer});
}

static void take_way(struct parser *parser, const struct ir_node *branch, enum condition holding, bool is_taken)
{
    learn_from(parser, branch, holding);
    go_on_at(parser, is_taken ? wide_pointer((uint32_t)parser->at->x) : parser->at + 1, is_taken ? parser->at->y : 0);
}

static void parse_branch(struct parser *parser)
{
    struct ir_node *branch = make_branch(parser);
    enum condition condition = branch->operation;
    float taken = profile_taken(parser->scope->method, parser->at);
    int outcome = folding_decide(branch, parser->block);
    if (outcome >= 0 && taken == (float)!outcome) {
        parser_exit(parser, EXIT_UNLIKELY_WAY);
    } else if (outcome >= 0) {
        take_way(parser, branch, ALWAYS, outcome);
    } else if (taken == 0 || taken == 1) {
        branch->kind = IR_check;
        branch->operation = condition ^ (taken == 0);
        branch->cause = EXIT_UNLIKELY_WAY;
        take_way(parser, branch, append(parser, branch)->operation, taken == 1);
    } else {
        struct ir_block **successors = parser_branch(parser, branch, taken);
        for (uint32_t i = 0; i < 2; i++) {
            parser->block = successors[i];
            take_way(parser, branch, condition ^ i, i == 0);
        }
    }
}

/* The node's `pointer` is the table, and its `version` has the successor of each case. Cases that have never been
 * taken share the first, which exits. */
static void parse_switch(struct parser *parser)
{
    struct ir_graph *graph = parser->graph;
    const struct switch_table *table = wide_pointer((uint32_t)parser->at->x);
    float *case_shares = IR_NEW(graph, float, table->count + 1), *shares = IR_NEW(graph, float, table->count + 2);
    uint32_t *ways = IR_NEW(graph, uint32_t, table->count + 1), way_count = 1;
    const struct switch_case **chosen = IR_NEW(graph, const struct switch_case *, table->count + 2);
    profile_share_cases(parser->scope->method, parser->at, case_shares);
    for (uint32_t i = 0; i <= table->count; i++) {
        if (case_shares[i] == 0)
            continue;
        for (ways[i] = 1; ways[i] < way_count && !switch_cases_agree(chosen[ways[i]], &table->cases[i]);)
            ways[i]++;
        way_count += ways[i] == way_count;
        chosen[ways[i]] = &table->cases[i];
        shares[ways[i]] += case_shares[i];
    }
    struct ir_node *node = ir_make(
        graph,
        &(struct ir_node){
            .kind = IR_switch, .operation = parser->site->op == OP_table_switch, .pointer = table, .version = ways},
        IR_INPUTS(parser_use(parser, parser->at->a)));
    struct ir_block **successors = fork_block(parser, node, way_count, shares);
    parser->block = successors[0];
    parser_exit(parser, EXIT_UNLIKELY_WAY);
    for (uint32_t way = 1; way < way_count; way++) {
        parser->block = successors[way];
        go_on_at(parser, wide_pointer(chosen[way]->target), chosen[way]->ticks);
    }
}

/* A loop's header has room for only one way from each block. */
static bool begins_loop(const struct parser *parser, const struct instruction *at)
{
    const struct outline_block *source = parser->outline.starting_at[at - translation_of(parser)->code];
    return source && source->is_written;
}

bool parser_should_split(const struct parser *parser, const struct way_in *ways, uint32_t slot)
{
    enum op op = parser->site->op;
    bool is_branch = op_is(op, KIND_BRANCH) && op_properties[op].with_constant &&
                     !begins_loop(parser, wide_pointer((uint32_t)parser->at->x)) &&
                     !begins_loop(parser, parser->at + 1);
    if (!ways || !ways->next || !(is_branch || (op == OP_return_value && parser->scope->caller)))
        return false;
    uint32_t constants = 0, others = 0;
    for (const struct way_in *way = ways; way; way = way->next)
        *(way->slots[slot] && way->slots[slot]->kind == IR_constant ? &constants : &others) += 1;
    return constants && others <= MOST_COPIES;
}

void parse_instruction(struct parser *parser)
{
    enum op op = parser->site->op;
    enum op_kind kind = op_properties[op].kind;
    if (compiler_settings.exit_every && kind != KIND_MOVE && kind != KIND_CONSTANT)
        ADD(parser, NULL, .kind = IR_forced_exit, .cause = EXIT_PLAIN);
    if (op == OP_unresolved)
        parser_exit(parser, EXIT_NOT_YET_RUN);
    else if (outline_is_interpreted(parser->site) || kind == KIND_THROW)
        parser_exit(parser, EXIT_PLAIN);
    else if (kind == KIND_BRANCH)
        parse_branch(parser);
    else if (kind == KIND_JUMP)
        go_on_at(parser, wide_pointer((uint32_t)parser->at->x), parser->at->y);
    else if (kind == KIND_SWITCH)
        parse_switch(parser);
    else if (kind == KIND_CALL)
        parse_call(parser);
    else if (kind == KIND_RETURN)
        parse_return(parser);
    else
        parse_operation(parser);
}

static void parse_block(struct parser *parser, struct outline_block *source)
{
    const struct translation *translation = translation_of(parser);
    parser_go_to(parser, &translation->code[source->first]);
    for (struct way_in *way = source->ways_in; way; way = way->next)
        for (uint32_t i = parser->site->live; i < translation->registers; i++)
            way->slots[i] = NULL;
    if (!source->is_written && !source->is_outer_loop && parser_should_split(parser, source->ways_in, parser->at->a)) {
        for (const struct way_in *way = source->ways_in; way; way = way->next) {
            parser->block = way->block;
            parser->anchor = way->anchor;
            parser->slots = way->slots;
            parser->state = NULL;
            parse_instruction(parser);
        }
        return;
    }
    parser->slots = parser_join(parser, source->ways_in, translation->registers, (int32_t)parser->site->rest);
    if (parser->block && source->is_outer_loop)
        parser_exit(parser, EXIT_TO_OUTER_LOOP);
    if (parser->block && source->is_written)
        begin_loop(parser, source);
    for (uint32_t index = source->first; parser->block;) {
        parser_go_to(parser, &translation->code[index]);
        if (index > source->last) {
            go_on_at(parser, parser->at, 0);
        } else {
            index += 1 + op_is(parser->site->op, KIND_CALL);
            parse_instruction(parser);
        }
    }
}

void parse_scope(struct parser *parser)
{
    struct ir_graph *graph = parser->graph;
    uint32_t end = parser->scope->base + translation_of(parser)->frame_slots;
    graph->frame_slots = end > graph->frame_slots ? end : graph->frame_slots;
    parser_leave(parser, &parser->outline.first->ways_in, parser->slots, translation_of(parser)->registers);
    for (struct outline_block *source = parser->outline.first; source && !graph->refusal; source = source->next) {
        parse_block(parser, source);
        if (graph->node_count > MOST_NODES)
            graph->refusal = "too many nodes";
    }
}

static void add_parameter(struct parser *parser, uint32_t number, bool is_reference)
{
    parser->slots[number] = ADD(parser, NULL, .kind = IR_parameter, .value = is_reference ? REFERENCE : PRIMITIVE);
    parser->slots[number]->home = (uint16_t)number;
}

static void add_arguments(struct parser *parser, const struct method *method)
{
    uint32_t number = 0;
    if (!(method->access & ACC_STATIC))
        add_parameter(parser, number++, true);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type)) {
        add_parameter(parser, number, descriptor_is_reference(*type));
        number += descriptor_slots(*type);
    }
}

static void add_live_slots(struct parser *parser, struct method *method)
{
    struct frame_shape shape = frame_shape_at(method, parser->at);
    for (uint32_t i = 0; i < shape.count && i < parser->site->live; i++)
        if (shape.slots[i].type != SLOT_DEAD)
            add_parameter(parser, i, is_root(parser, i));
    meta_free(shape.slots);
}

void parse_method(struct ir_graph *graph)
{
    struct method *method = graph->version->method;
    const struct translation *translation = method->translation;
    uint32_t start = graph->version->start;
    struct scope *scope = space_allocate(sizeof *scope);
    *scope = (struct scope){.method = method};
    struct parser parser = {.graph = graph,
                            .scope = scope,
                            .outline = outline_make(graph, method, start, MOST_INSTRUCTIONS),
                            .block = new_block(graph, NULL, 0),
                            .anchor = version_rest(graph->version),
                            .slots = IR_NEW(graph, struct ir_node *, translation->registers + 1)};
    if (parser.outline.size > MOST_INSTRUCTIONS || translation->frame_slots > EXIT_MOST_SLOTS)
        graph->refusal = "too large";
    else if (parser.outline.is_irreducible)
        graph->refusal = "a loop has two ways in";
    if (graph->refusal)
        return;
    parser.block->frequency = 1;
    parser_go_to(&parser, &translation->code[start]);
    if (start)
        add_live_slots(&parser, method);
    else
        add_arguments(&parser, method);
    if (!(method->access & ACC_STATIC) && !translation->stores_local_zero && parser.slots[0])
        ir_learn(graph, parser.slots[0], (struct ir_fact){0});
    ADD(&parser, NULL, .kind = IR_check_stack, .cause = EXIT_PLAIN);
    ADD(&parser, NULL, .kind = IR_check_budget, .cause = EXIT_PLAIN);
    parse_scope(&parser);
}
